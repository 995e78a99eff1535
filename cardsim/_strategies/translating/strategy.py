"""The decorator, and the memory with which a decorated strategy starts a game."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numpy as np

from cardsim._common import Message, input_error
from cardsim._engine import GameSetup, address, filled, whole_lines

from ..api.base import BaseStrategy, CompiledStrategy, Strategy, attributes_of, is_strategy_class
from ..users_code import refusal
from .constants import Layout
from .library.functions import UNSET
from .library.view import TranslatedView
from .runtime.containers import remember
from .runtime.heap import CONSTANT, KEPT, Head, shift_references
from .sources import Sources
from .translator import no_such_name, translate
from .writer import Translation

Plain = TypeVar("Plain", bound=type[Strategy])
# By mode: the bytes by which what is stored on `self` may grow in a game.
_ROOM_TO_GROW = {"short": 2**15, "full": 2**19}
_COUNTING = {
    "CompiledView.maybe_in_stock",
    "CompiledView.maybe_in_hand",
    "CompiledView.maybe_in_pile",
    "CompiledView.is_located",
    "CompiledView.forced_fold",
}


def compiled(plain: Plain) -> Plain:
    """A class like this plain strategy's, which plays the same games many times as fast.

    Use it as a decorator. The class that is given is left as it was.
    """
    if not (is_strategy_class(plain) and issubclass(plain, Strategy)):
        raise input_error(
            "strategy.not_plain",
            "cardsim.compiled takes a class that is derived from cardsim.Strategy and has a choose "
            "method, not {given}.",
            given=repr(plain),
        )
    sources = Sources()
    for _, method in inspect.getmembers(plain, inspect.isfunction):
        sources.file_of(method)  # Now, since the file may be edited before it plays.
    members = {name: getattr(plain, name) for name in ("__module__", "__qualname__", "__doc__")}
    members |= {"choose": plain.choose, "_sources": sources}
    bases = (plain,) if issubclass(plain, CompiledStrategy) else (CompiledStrategy, plain)
    return cast(Plain, type(plain.__name__, bases, members))


def without_decorator(strategy: BaseStrategy) -> BaseStrategy:
    """A decorated strategy as Python plays it."""
    members = {"_kind": "plain", "__getattribute__": object.__getattribute__}
    twin: BaseStrategy = object.__new__(type(type(strategy).__name__, (type(strategy),), members))
    vars(twin).update(vars(strategy))
    return twin


class Translated:
    """`block` is its memory. `compile_inner` keeps that of each compiled strategy that it asks."""

    def __init__(
        self, strategy: BaseStrategy, setup: GameSetup, compile_inner: Callable[[Any], Any]
    ) -> None:
        def memory_of(inner: CompiledStrategy) -> tuple[int, int]:
            fresh = np.frombuffer(compile_inner(inner).fresh, np.uint8)
            return address(fresh), len(fresh)

        held = attributes_of(strategy)
        translation = Translation(strategy, cast(Sources, strategy._sources), memory_of)
        translate(translation, TranslatedView(setup))
        actions = {step.name for step in translation.program.steps}
        self.counts_cards = strategy.counts_cards and bool(actions & _COUNTING)

        on_self = [held.get(name, UNSET) for name in translation.on_self]
        shared = [held.get(name) for name in translation.on_self if name in strategy.shared]
        layout = Layout(list(translation.attributes), translation.constants + shared, on_self)
        for name in translation.attributes.keys() - layout.found_names:
            raise no_such_name(name, translation.first_reads[name])
        if layout.has_numpy and translation.sums_of_truths:
            problem = Message(
                "strategy.sum_of_truths",
                "two comparisons are added up, and with NumPy's numbers True + True is only True. "
                "Put int() round one",
            )
            raise refusal(problem, translation.sums_of_truths[0])

        self._constants, kept = (np.array(layout.words[space]) for space in (CONSTANT, KEPT))
        for words in (self._constants, kept):
            shift_references(words, len(words), CONSTANT, address(self._constants))
        is_assigned = remember.__name__ in actions
        may_grow = is_assigned or any(isinstance(value, Iterable) for value in on_self)
        capacity = kept.nbytes
        capacity += _ROOM_TO_GROW[setup.rules.mode] if may_grow else 0
        code = translation.program.address()
        head = filled(
            Head, code=code, constants=self._constants, capacity=capacity, used=kept.nbytes
        )
        size = whole_lines(head.nbytes + capacity)
        self.block = (head.tobytes() + kept.tobytes()).ljust(size, b"\0")
