"""Strategies made ready for a table, and how each kind that runs in Python is asked to move."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.context import cancel_event, check_cancelled
from cardsim._common.errors import (
    CancelledError,
    InputError,
    StrategyError,
    WordedError,
    describe_exception,
)
from cardsim._common.messages import Message
from cardsim._engine.scalar.setups import GameSetup
from cardsim._running.play.hanging import overseen
from cardsim._strategies.api.base import (
    BaseStrategy,
    BatchStrategy,
    CompiledStrategy,
    Strategy,
    copier,
    inner_strategies,
    name_of,
    prepared_copy,
)
from cardsim._strategies.api.batch_view import BatchView
from cardsim._strategies.api.plain_view import CardsByFace, Columns, Move, View
from cardsim._strategies.api.sights import Sights
from cardsim._strategies.compiling.memory import CompiledMemory
from cardsim._strategies.compiling.type_checks import CannotCompileError

Rows = NDArray[np.intp]
# Gives the sights of the games in these slots.
Look = Callable[[Rows], Sights]


class Players(dict[tuple[object, int], tuple[int, Strategy]]):
    """By seated strategy and slot: the game there, and the copy that is playing it."""

    asked: int | None = None  # The slot that the strategy is thinking about.


class MisplayError(Exception):
    """A strategy failed in the game in `slot`. The table adds who, where and how to see it."""

    def __init__(self, slot: int, problem: Message, is_alone: bool = True) -> None:
        self.slot, self.problem, self.is_alone = slot, problem, is_alone


def raised(problem: BaseException, line: tuple[str, int] | None = None) -> Message:
    """`line` is a file and a line number, for compiled code, which leaves no traceback."""
    cause = describe_exception(problem)
    if line:
        cause = Message(
            "common.at_line",
            "{problem} ({file}, line {line})",
            problem=cause,
            file=line[0],
            line=line[1],
        )
    if isinstance(problem, WordedError) and getattr(cause, "code", None) == "common.about":
        return problem.message  # cardsim's own sentence, with no line of the user's to point at.
    return Message("strategy.raised", "it raised {cause}.", cause=cause)


class _SeatedInPython:
    def __init__(self, strategy: Any, setup: GameSetup) -> None:
        # A strategy that it holds may need these too.
        everyone = [strategy, *inner_strategies(strategy)]
        self.counts_cards = any(member.counts_cards for member in everyone)
        self.needs_history = any(member.needs_history for member in everyone)
        self.fresh_copy, self._cards = copier(strategy), CardsByFace(setup)
        self.fresh_copy()  # What cannot be copied should fail before the first game.


class SeatedPlain(_SeatedInPython):
    def answer(self, look: Look, slots: Rows, games: Rows, players: Players) -> Any:
        columns, moves, cancel = Columns(look(slots), self._cards), [], cancel_event()
        for row, (slot, game) in enumerate(zip(slots.tolist(), games.tolist(), strict=True)):
            if cancel is not None:
                check_cancelled()  # Slow decisions would add up over all the slots.
            player = players.get((self, slot))
            if player is None or player[0] != game:
                player = players[self, slot] = game, self.fresh_copy()
            view, players.asked = View(columns, row), slot
            try:
                move = player[1].choose(view)
            except (Exception, SystemExit) as problem:
                raise MisplayError(slot, raised(problem)) from problem
            if type(move) is not Move or move not in view.legal_moves:
                given = repr(move)
                raise MisplayError(
                    slot,
                    Message(
                        "strategy.not_a_move",
                        "it returned {given}, which is not one of view.legal_moves.",
                        given=given if len(given) <= 120 else given[:117] + "...",
                    ),
                )
            moves.append(move.number)
        return moves


class SeatedBatch(_SeatedInPython):
    def answer(self, look: Look, slots: Rows, games: Rows, players: Players) -> Any:
        players.asked = int(slots[0])
        try:
            return self._ask(look, slots)
        except MisplayError as failure:
            raise self._narrowed(look, slots, failure) from failure.__cause__

    def _ask(self, look: Look, slots: Rows) -> Any:
        try:
            moves = np.asarray(self.fresh_copy().choose(BatchView(look(slots))))
        except (Exception, SystemExit) as problem:
            raise MisplayError(slots[0], raised(problem)) from problem
        if moves.shape != slots.shape or moves.dtype.kind not in "iu":
            raise MisplayError(
                slots[0],
                Message(
                    "strategy.bad_batch",
                    "it returned {kind} values of shape {shape}, not one whole move number for "
                    "each "
                    "game, shape {wanted}.",
                    kind=str(moves.dtype),
                    shape=str(moves.shape),
                    wanted=str(slots.shape),
                ),
            )
        return moves

    def _narrowed(self, look: Look, slots: Rows, failure: MisplayError) -> MisplayError:
        """The failure of a single game of the batch, found by halving."""
        if len(slots) == 1:
            return failure
        for half in np.array_split(slots, 2):
            try:
                self._ask(look, half)
            except MisplayError as smaller:
                return self._narrowed(look, half, smaller)
        return MisplayError(slots[0], failure.problem, is_alone=False)


Seated = SeatedPlain | SeatedBatch | CompiledMemory


def seat(strategy: BaseStrategy, setup: GameSetup) -> Seated:
    name = name_of(strategy)
    try:
        prepared = overseen(
            lambda: prepared_copy(strategy, setup.deck, setup.rules, setup.players),
            [strategy],
            lambda: Message(
                "strategy.preparing",
                "The strategy {name} has been in its prepare method",
                name=name,
            ),
        )
        if isinstance(prepared, CompiledStrategy):
            return CompiledMemory(prepared, setup)
        if isinstance(prepared, BatchStrategy):
            return SeatedBatch(prepared, setup)
        return SeatedPlain(prepared, setup)
    except (InputError, CancelledError):
        raise
    except CannotCompileError as problem:
        raise StrategyError(
            Message(
                "strategy.cannot_compile",
                "The strategy {name} cannot be compiled: {problem}\nCompiled code can use numbers, "
                "NumPy arrays, the view, and helper functions outside the class. Derive from "
                "cardsim.Strategy to write ordinary Python.",
                name=name,
                problem=problem.message,
            )
        ) from None
    except (Exception, SystemExit) as problem:
        raise StrategyError(
            Message(
                "strategy.cannot_prepare",
                "The strategy {name} could not be prepared: {cause}",
                name=name,
                cause=describe_exception(problem),
            )
        ) from problem
