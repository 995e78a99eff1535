"""Writing steps for one function's call: values, choices, and the attributes of objects."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, get_args

import numpy as np

from cardsim._common import AnyFunction, Line, Message

from ..api.base import BaseStrategy
from ..api.compiled_view import CompiledView
from ..users_code import refusal
from .constants import fits_a_float
from .meanings import NOTHING, Known, Meaning, Pack, Slot, gets_used_up
from .program import Program, Step, failure
from .runtime import containers
from .sources import Sources


@dataclass
class Translation:
    """What all the calls in one strategy share. The dicts number what they hold, in order."""

    strategy: BaseStrategy
    sources: Sources
    memory_of: Callable[[Any], tuple[int, int]]  # The address and length of a compiled strategy's.
    program: Program = field(default_factory=Program)
    constants: list[Any] = field(default_factory=list)
    on_self: dict[str, int] = field(default_factory=dict)
    attributes: dict[str, int] = field(default_factory=dict)
    first_reads: dict[str, Line | None] = field(default_factory=dict)  # Of each attribute.
    flags: set[Meaning] = field(default_factory=set)  # The slots that surely hold 0 or 1.
    truths: set[Meaning] = field(default_factory=set)  # Those that may hold True or False.
    # NumPy's True + True is True, so a strategy may have NumPy's numbers or such sums, not both.
    sums_of_truths: list[Line | None] = field(default_factory=list)


class Writer:
    node: ast.AST  # The one in hand.

    def __init__(self, translation: Translation, caller: "Writer | None", file: str | None) -> None:
        """`file` is None in the library, whose mistakes are laid to the user's line."""
        self.translation = translation
        self.program = translation.program
        self.file = file
        # The nearest call of the user's own code.
        self.users: Writer = self if file or not caller else caller.users

    @property
    def place(self) -> Line | None:
        users = self.users
        return (users.file, getattr(users.node, "lineno", 0)) if users.file else None

    def unsupported(self) -> Exception:
        code = ast.unparse(self.users.node).splitlines()[0]
        problem = Message("strategy.unsupported", "`{code}` is not supported", code=code)
        return refusal(problem, self.place)

    def new_slot(self) -> Slot:
        return Slot(self.program.new_number())

    def run(self, action: AnyFunction, *operands: Meaning) -> Meaning:
        signature = inspect.signature(action)
        if len(operands) != len(signature.parameters.keys() - {"self", "heap"}):
            raise self.unsupported()
        returns = signature.return_annotation
        parts = get_args(returns)
        results = [self.new_slot() for _ in parts or [action]]
        slots = list(map(self.slot_of, operands))
        self.program.steps.append(Step(action, results, slots, self.place))
        if returns is bool:
            self.translation.flags.add(results[0])
        are_truths = self.translation.truths.issuperset(slots)
        if returns is bool or (are_truths and action.__qualname__ in ("and_", "or_", "xor")):
            self.translation.truths.add(results[0])
        if are_truths and action.__qualname__ == "add":
            self.translation.sums_of_truths.append(self.place)
        return Pack(tuple(results)) if parts else results[0]

    def fail(self, kind: Any, text: str) -> Meaning:
        self.run(failure(kind, text))
        return NOTHING

    def copy(self, meaning: Meaning, target: Slot | None = None) -> Slot:
        source = self.slot_of(meaning)
        target = target or self.new_slot()
        self.program.steps.append(Step("copy", [target], [source]))
        if source in self.translation.truths:
            self.translation.truths.add(target)
        return target

    def slot_of(self, meaning: Meaning) -> Slot:
        """Make it a value that the game can hold."""
        match meaning:
            case Slot():
                return meaning
            case Pack(items):
                slots = list(map(self.slot_of, items))
                made = self.run(containers.new_tuple, Known(len(items)))
                for index, slot in enumerate(slots):
                    self.run(containers.set_item, made, Known(index), slot)
                return self.slot_of(made)
            case Known(value) if is_data(value):
                if not fits_a_float(value) or isinstance(value, np.generic):
                    self.translation.constants.append(value)
                    number = Known(len(self.translation.constants) - 1)
                    return self.slot_of(self.run(containers.constant, number))
                slot = self.new_slot()
                self.program.steps.append(Step("number", [slot], [float(value)]))
                return slot
        raise refusal(
            Message(
                "strategy.cannot_be_stored",
                "a function, a strategy or the view can be named, called or passed to a helper, "
                "but not stored or chosen between",
            ),
            self.place,
        )

    def choice(
        self, test: Meaning, if_true: Callable[[], Meaning], if_false: Callable[[], Meaning]
    ) -> Meaning:
        """What is settled already leaves the other way untranslated."""
        match test:
            case Known(value) if isinstance(value, bool | None):
                return if_true() if value else if_false()
            case Pack(items):
                return if_true() if items else if_false()
            case _ if gets_used_up(test):  # Python takes even an empty generator as true.
                return if_true()
        otherwise = self.program.new_number()
        end = self.program.new_number()
        self._jump_unless(test, otherwise)
        result = self.copy(if_true())
        self.program.jump(end)
        self.program.label(otherwise)
        self.copy(if_false(), result)
        self.program.label(end)
        return result

    def repeat_while(self, test: Callable[[], Meaning], write_body: Callable[[], None]) -> None:
        top = self.program.new_number()
        end = self.program.new_number()
        self.program.label(top)
        self._jump_unless(test(), end)
        write_body()
        self.program.jump(top)
        self.program.label(end)

    def _jump_unless(self, test: Meaning, label: int) -> None:
        is_flag = isinstance(test, Slot) and test in self.translation.flags
        flag = test if is_flag else self.run(containers.truth, test)
        self.program.jump(label, self.slot_of(flag))


def is_data(value: object) -> bool:
    return not (callable(value) or isinstance(value, ModuleType | BaseStrategy | CompiledView))


def number_in(numbers: dict[str, int], name: str) -> Known:
    return Known(numbers.setdefault(name, len(numbers)))
