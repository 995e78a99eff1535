"""A flat list of steps on numbered slots, each of which holds a value; and its machine code."""

import collections
import functools
import hashlib
import inspect
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir
from numba import types

from cardsim._common import AnyFunction, Line
from cardsim._engine import ENGINE_OPTIONS, State, compiled, entry_address
from cardsim._engine.compiling.numba_internals import (
    INT64,
    alloca_once,
    call_compiled,
    instruction,
    is_tracing,
    mark_place,
)

from ..api.compiled_view import VIEW_TYPE
from .meanings import Slot
from .runtime import containers, deciding
from .runtime.heap import STACK_BYTES, WORD, Head, Heap

_FLOAT = ir.DoubleType()


class Step(NamedTuple):
    """`action` is a function of `runtime` or of the numbered view, or one of these:

    "number": the target gets the number given.   "copy": it gets what the slot given holds.
    "label": the operand's label is here.   "jump": go to the label, if any slot given is 0.
    """

    action: str | AnyFunction
    targets: list[Slot]
    operands: list[Any]
    place: Line | None = None

    @property
    def name(self) -> object:
        return getattr(self.action, "__qualname__", self.action)


class Program:
    """The last step leaves the number of the move in its target."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.new_number = itertools.count().__next__  # For a slot or a label.

    def label(self, label: int) -> None:
        self.steps.append(Step("label", [], [label]))

    def jump(self, label: int, *unless: Slot) -> None:
        self.steps.append(Step("jump", [], [label, *unless]))

    def address(self) -> int:
        """Of its code, which is valid for the life of the process."""
        described = [
            (step.name, step.targets, step.operands, is_tracing.get() and step.place)
            for step in self.steps
        ]
        digest = hashlib.sha256(repr(described).encode()).hexdigest()[:32]

        @instruction(int, object, object)
        def run(builder: Any, strategy: Any, view: Any) -> Any:
            return _write(self.steps, builder, strategy, view)

        def entry(strategy: Any, view: Any) -> int:
            return run(strategy, view)

        signature = types.int64(Head.numba_type, VIEW_TYPE)
        return entry_address(entry, signature, digest, not is_tracing.get(), ENGINE_OPTIONS)


@functools.cache
def failure(kind: type[BaseException], text: str) -> Callable[..., None]:
    """An action that raises."""

    def fail(heap: Heap) -> None:
        raise kind(text)

    fail.__qualname__ = f"{kind.__name__}_{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return compiled(fail)


def _write(steps: list[Step], builder: Any, strategy: Any, view: Any) -> Any:
    slots: dict[Slot, Any] = collections.defaultdict(lambda: alloca_once(builder, _FLOAT))
    blocks: dict[int, Any] = collections.defaultdict(builder.append_basic_block)
    heap = builder.bitcast(alloca_once(builder, INT64, STACK_BYTES // WORD), view.type)
    supplied = {"self": (view, VIEW_TYPE), "heap": (heap, Heap.numba_type)}

    def call(action: AnyFunction, operands: list[Any]) -> list[Any]:
        """An action takes floats or checked whole numbers, after any heap or view."""
        arguments = []
        given = iter(operands)
        for name, parameter in inspect.signature(action).parameters.items():
            if name in supplied:
                arguments.append(supplied[name])
            elif parameter.annotation is int:
                (number,) = call(containers.whole, [next(given)])
                arguments.append((builder.fptosi(number, INT64), types.int64))
            else:
                arguments.append((next(given), types.float64))
        return call_compiled(builder, action, *map(list, zip(*arguments, strict=True)))

    takes = [Heap.numba_type, Head.numba_type, State.numba_type]
    call_compiled(builder, deciding.begin, [heap, strategy, view], takes)
    for action, targets, operands, place in steps:
        results = []
        match action, operands:
            case "number", [number]:
                results = [_FLOAT(number)]
            case "copy", [source]:
                results = [builder.load(slots[source])]
            case "label", [label]:
                builder.branch(blocks[label])
                builder.position_at_end(blocks[label])
            case "jump", [label, *tests]:
                test = builder.load(slots[tests[0]]) if tests else _FLOAT(0)
                onward = builder.append_basic_block()
                builder.cbranch(builder.fcmp_ordered("==", test, _FLOAT(0)), blocks[label], onward)
                builder.position_at_end(onward)
            case _ if callable(action):
                if is_tracing.get():
                    mark_place(builder, place)
                results = call(action, [builder.load(slots[operand]) for operand in operands])
        for target, result in zip(targets, results, strict=False):
            builder.store(result, slots[target])
    return builder.fptosi(builder.load(slots[steps[-1].targets[0]]), INT64)
