"""Making strategies ready, asking each kind for its move, and noticing one that hangs."""

import ctypes
import functools
import itertools
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common import (
    TICK_SECONDS,
    Background,
    CancelledError,
    Floats,
    InputError,
    Line,
    Message,
    Result,
    StrategyError,
    WordedError,
    cancel_event,
    check_cancelled,
    describe_exception,
    notify_once,
    ticking,
    users_line,
)
from cardsim._engine import GameSetup, WatchedGame, is_compiling
from cardsim._strategies import (
    Asker,
    BaseStrategy,
    BatchView,
    CannotCompileError,
    Columns,
    CompiledMemory,
    CompiledStrategy,
    Move,
    Observations,
    View,
    ask,
    copier,
    draw_moves,
    inner_strategies,
    is_built_in,
    name_of,
    prepared_for,
)

Rows = NDArray[np.intp]
# Gives what the players to move can see in the games in these slots.
Look = Callable[[Rows], Observations]
PATIENT_SECONDS = 10


class Players(dict[tuple[object, int], tuple[int, Any]]):
    """By seated strategy and slot: the game there, and the copy that is playing it."""

    asked: int | None = None  # The slot that the strategy is thinking about.
    probabilities: Floats | None = None  # [games, moves]: the latest that were given.


class MisplayError(Exception):
    """A strategy failed in the game in `slot`. The table adds who, where and how to see it."""

    needs_batch = False  # It does not fail when it is given that game alone.

    def __init__(self, slot: int, problem: Message) -> None:
        self.slot = slot
        self.problem = problem


def raised(problem: BaseException, line: Line | None = None) -> Message:
    cause = describe_exception(problem, line)
    if isinstance(problem, WordedError) and cause.code == "common.about":
        return problem.message  # cardsim's own sentence, with no line of the user's to point at.
    return Message("strategy.raised", "it raised {cause}.", cause=cause)


class SeatedPlain:
    def __init__(self, strategy: Any) -> None:
        # A strategy that it holds may need these too.
        everyone = [strategy, *inner_strategies(strategy)]
        self.counts_cards = any(member.counts_cards for member in everyone)
        self.needs_history = any(member.needs_history for member in everyone)
        self.fresh_copy = copier(strategy)
        self.fresh_copy()  # What cannot be copied should fail before the first game.

    def answer(self, look: Look, slots: Rows, games: Rows, players: Players) -> Any:
        """The number of its move in each of these games."""
        columns = Columns(look(slots))
        moves = []
        cancel = cancel_event()
        for row, (slot, game) in enumerate(zip(slots.tolist(), games.tolist(), strict=True)):
            if cancel:
                check_cancelled()  # Slow decisions would add up over all the slots.
            player = players.get((self, slot))
            if player is None or player[0] != game:
                player = players[self, slot] = game, self.fresh_copy()
            view = View(columns, row)
            players.asked = slot
            try:
                move = player[1].choose(view)
                if isinstance(move, dict):
                    move = _drawn_move(move, view, players)
            except (Exception, SystemExit) as problem:
                raise MisplayError(slot, raised(problem)) from problem
            if type(move) is not Move or move not in view.legal_moves:
                raise MisplayError(
                    slot,
                    Message(
                        "strategy.not_a_move",
                        "it returned {given}, which is not one of view.legal_moves, nor a dict "
                        "of their probabilities.",
                        given=f"{move!r:.120}",
                    ),
                )
            moves.append(move.number)
        return moves


def _drawn_move(by_move: dict[Move, float], view: View, players: Players) -> Move:
    by_number = {move.number: move for move in view.legal_moves}
    legal = np.zeros((1, 2**view.rules.hand_size + view.rules.hand_size), bool)
    legal[0, list(by_number)], players.probabilities = True, np.zeros(legal.shape)
    for move, probability in by_move.items():
        if move not in view.legal_moves:
            raise ValueError(f"the key {move!r:.120} is not one of view.legal_moves")
        players.probabilities[0, move.number] = probability
    return by_number[draw_moves(players.probabilities, legal, view.random())[0]]


class SeatedBatch(SeatedPlain):
    def answer(self, look: Look, slots: Rows, games: Rows, players: Players) -> Any:
        players.asked = slots[0]
        try:
            return self._ask(look, slots, players)
        except MisplayError as misplay:
            if len(slots) > 1:
                # To find the game at fault, ask for each half. One of them should fail too.
                for half in np.array_split(slots, 2):
                    self.answer(look, half, games, players)
                misplay.needs_batch = True
            raise

    def _ask(self, look: Look, slots: Rows, players: Players) -> Any:
        try:
            view = BatchView(look(slots))
            moves = np.asarray(self.fresh_copy().choose(view))
            if moves.dtype.kind == "f" and moves.shape == view.legal.shape:
                players.probabilities = moves
                moves = draw_moves(moves, view._observations.legal(), view.random())
        except (Exception, SystemExit) as problem:
            raise MisplayError(slots[0], raised(problem)) from problem
        if moves.shape != slots.shape or moves.dtype.kind not in "iu":
            raise MisplayError(
                slots[0],
                Message(
                    "strategy.bad_batch",
                    "it returned {kind} values of shape {shape}, not one whole move number for "
                    "each game, shape {wanted}.",
                    kind=str(moves.dtype),
                    shape=str(moves.shape),
                    wanted=str(slots.shape),
                ),
            )
        return moves


Seated = SeatedPlain | CompiledMemory


def overseen(
    step: Callable[[], Result],
    strategies: Iterable[BaseStrategy],
    doing: Callable[[], Message],
    limit: float | None = None,
) -> Result:
    """Take the step. If `doing` stays the same, fail after `limit` seconds, or else say so once."""
    if not limit and all(map(is_built_in, strategies)):
        return step()
    thread = threading.current_thread()
    activity = None
    seconds = 0.0

    def look() -> None:
        nonlocal activity, seconds
        earlier = activity
        activity = doing()
        # Ticks are counted, since a clock would go on while the whole process is asleep.
        # Compiling a built-in that a strategy calls is not the strategy's fault.
        seconds = seconds + TICK_SECONDS if activity == earlier and not is_compiling() else 0
        if limit:
            check_cancelled()
        if seconds <= (limit or PATIENT_SECONDS):
            return
        if limit:
            overdue = Message(
                "strategy.overdue",
                "{doing} for over {seconds:g} s, which is the time limit. {line} Look "
                "for a loop that never ends, or raise {time_limit=}.",
                doing=activity,
                seconds=limit,
                line=_line_reached(thread),
            )
            raise StrategyError(overdue, activity.values["game"])
        notify_once(
            Message(
                "strategy.slow",
                "{doing} for {seconds} s. {line} To stop a run when a decision takes too "
                "long, set a limit such as {time_limit=10}.",
                doing=activity,
                seconds=PATIENT_SECONDS,
                line=_line_reached(thread),
            )
        )

    if not limit:
        with ticking(look):
            return step()
    # In another thread, so that it can be left behind.
    thread = playing = Background(step)
    try:
        return playing.result(look)
    finally:
        if not playing.is_over:  # This ends Python code. Compiled code is left to run.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(KeyboardInterrupt)
            )


def _line_reached(thread: threading.Thread) -> Message | None:
    stack = traceback.extract_stack(sys._current_frames().get(thread.ident or 0))
    # Outside the strategy's own method is only the caller's script.
    inside = itertools.dropwhile(lambda call: call.name not in ("choose", "prepare"), stack)
    if not (place := users_line(inside)):
        return None
    file, line = place
    return Message("strategy.at_line", "It is at line {line} of {file}.", file=file, line=line)


def seat(strategy: BaseStrategy, setup: GameSetup) -> Seated:
    name = name_of(strategy)
    try:
        prepared = overseen(
            lambda: prepared_for(strategy, setup),
            [strategy],
            lambda: Message(
                "strategy.preparing",
                "The strategy {name} has been in its prepare method",
                name=name,
            ),
        )
        if isinstance(prepared, CompiledStrategy) and prepared._kind == "compiled":
            return CompiledMemory(prepared, setup)
        return (SeatedBatch if prepared._kind == "batch" else SeatedPlain)(prepared)
    except (InputError, CancelledError):
        raise
    except CannotCompileError as problem:
        if strategy._sources:
            raise StrategyError(
                Message(
                    "strategy.cannot_translate",
                    "The strategy {name} cannot be compiled: {problem}\nWrite that another way, or "
                    "take off @cardsim.compiled.",
                    name=name,
                    problem=problem.message,
                )
            ) from None
        raise StrategyError(
            Message(
                "strategy.cannot_compile",
                "The strategy {name} cannot be compiled: {problem}\nCompiled code can use numbers, "
                "NumPy arrays, the view, and helper functions outside the class. Derive from "
                "cardsim.Strategy to write ordinary Python, and put @cardsim.compiled above it.",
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


def _observe(position: WatchedGame, counting: bool = True, history: bool = True) -> Observations:
    """What the seat to move sees."""
    logs = [position.log] if history else None
    states = np.array([position.address])
    return Observations(position.setup, states, counting, logs, Asker(position, {}))


def view_of(position: WatchedGame) -> View:
    return View(Columns(_observe(position)), 0)


class Adviser:
    """Asks a strategy for its move in a position, without making the move.

    Each answer comes from a fresh copy of the strategy, so asking again gives the same one.
    """

    has_changed_itself = False  # In any answer so far.
    probabilities: Floats  # By move number, behind the latest answer.

    def __init__(self, strategy: BaseStrategy, setup: GameSetup) -> None:
        self.name = name_of(strategy)
        # Prepared on first use: someone who wants no hints should not wait for a compiler.
        self._seated = functools.cache(lambda: seat(strategy, setup))

    def advise(self, position: WatchedGame) -> Move:
        seated = self._seated()
        setup = position.setup
        self.probabilities = np.zeros(setup.first_fold + setup.rules.hand_size)
        try:
            if isinstance(seated, CompiledMemory):
                seen = _observe(position, False, False)  # Compiled code reads the game itself.
                streams = seen.rows["stream"]["counter"].copy()
                (number,), has_changed = ask(
                    seated, seen, slice(1), streams, self.name, self.probabilities
                )
            else:
                seen = _observe(position, seated.counts_cards, seated.needs_history)
                only_game = np.zeros(1, np.intp)
                players = Players()
                (number,) = seated.answer(lambda slots: seen, only_game, only_game, players)
                if players.probabilities is not None:
                    self.probabilities[:] = players.probabilities[0]
                has_changed = any(
                    _pickled_memory(player) != _pickled_memory(seated.fresh_copy())
                    for _, player in players.values()  # A batch strategy leaves none.
                )
        except StrategyError:
            raise
        except Exception as problem:
            raise StrategyError(
                Message(
                    "strategy.adviser_failed",
                    "The strategy {name} failed: {problem}",
                    name=self.name,
                    problem=problem.problem
                    if isinstance(problem, MisplayError)
                    else raised(problem),
                )
            ) from problem
        self.has_changed_itself |= has_changed
        for move in Columns(seen).moves(0):
            if move.number == number:
                if not self.probabilities.any():
                    self.probabilities[number] = 1
                return move
        raise StrategyError(
            Message(
                "strategy.adviser_illegal_move",
                "The strategy {name} returned the illegal move {move}.",
                name=self.name,
                move=number,
            )
        )


def _pickled_memory(strategy: BaseStrategy) -> object:
    import cloudpickle

    own = {name: value for name, value in vars(strategy).items() if name not in strategy.shared}
    try:
        return cloudpickle.dumps(own)
    except Exception:  # Then it cannot be shown to be unchanged.
        return object()
