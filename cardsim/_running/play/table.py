"""Playing a stretch of a run's games in this process."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.context import check_cancelled
from cardsim._common.errors import StrategyError
from cardsim._common.messages import Message
from cardsim._engine.compiling.bits import members
from cardsim._engine.compiling.structs import Struct, address, allocate, filled
from cardsim._engine.scalar import card_stats, driver
from cardsim._engine.scalar.decisions import Decision, Scribe, note_turn
from cardsim._engine.scalar.knowledge import attach_log
from cardsim._engine.scalar.legal import legal_moves_of
from cardsim._engine.scalar.setups import GameSetup, margin_units
from cardsim._engine.scalar.state import PASS, CardStats, Details, State, Watch
from cardsim._running.plan import Plan
from cardsim._running.play.hanging import overseeing, within_limit
from cardsim._running.play.seated_strategies import (
    MisplayError,
    Players,
    Rows,
    SeatedBatch,
    raised,
    seat,
)
from cardsim._strategies.api.base import is_built_in, name_of
from cardsim._strategies.api.sights import Sights
from cardsim._strategies.compiling.asking import Asker
from cardsim._strategies.compiling.memory import CompiledMemory
from cardsim._strategies.compiling.tracing import is_tracing, latest_line, tracing

# How many games are in play at once when a strategy runs in Python, and the memory they may take.
_BATCH_SLOTS, _PLAIN_SLOTS, _SLOT_BYTES = 2048, 256, 64 * 2**20
_FIRST_MOVES_PER_GAME = 48
# What another thread can signal. The second lets Python notice a Ctrl-C, or being cancelled.
STOP, CHECK_INTERRUPT = 1, 2


class Keep(NamedTuple):
    """What to keep of each game, beyond its outcome."""

    details: bool = False
    moves: bool = False
    logs: bool = False
    card_stats: bool = False  # It needs the details too.
    decisions: bool = False  # It needs a script, and compiled strategies.


@dataclass
class Chunk:
    """Consecutive games: their `Outcome` records, and whatever else was kept."""

    first_game: int
    outcomes: NDArray[Any]
    details: NDArray[Any] | None = None
    moves: NDArray[np.uint16] | None = None  # Every decision, one game after another.
    logs: list[NDArray[np.int32]] | None = None
    game_stats: NDArray[Any] | None = None
    uses: NDArray[np.int64] | None = None  # [cards, USES], over all the games.
    decisions: NDArray[Any] | None = None


def empty_chunk(plan: Plan, games: range, keep: Keep) -> Chunk:
    chunk, deck = Chunk(games.start, np.zeros(len(games), driver.Outcome.dtype)), plan.deck
    if keep.details:
        chunk.details = np.zeros(len(games), _by_attribute(Details, len(deck.attributes)))
    if keep.card_stats:
        chunk.game_stats = np.zeros(len(games), _by_attribute(CardStats, len(deck.attributes)))
        chunk.uses = np.zeros((len(deck), card_stats.USES), np.int64)
    if keep.logs:
        chunk.logs = [np.empty(0, np.int32)] * len(games)
    return chunk


class GameFailedError(StrategyError):
    """A strategy's failure in a game, with that game's seating and log up to the failure."""

    plan: Plan
    place: dict[str, Any]
    seating: list[int]
    log: NDArray[np.int32] | None

    def with_advice(self, advice: Message | None) -> StrategyError:
        """In place of how to see the game again."""
        failure = self.message.values["failure"]
        return StrategyError(
            Message("strategy.failed", "{failure}\n{advice}", failure=failure, advice=advice),
            self.game,
        )


class StoppedError(Exception):
    """The run was stopped from another thread."""


def heed(signal: NDArray[np.int64]) -> None:
    if signal[0] == STOP:
        raise StoppedError
    check_cancelled()
    signal[0] = 0


class Table:
    """A plan's strategies, prepared and compiled. Threads may share one."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.setup = setup = GameSetup(plan.deck, plan.rules, plan.players)
        driver.play_games.load()
        self.seated = [seat(strategy, setup) for strategy in plan.everyone]
        self.prepared: dict[object, Any] = {}  # The compiled strategies that Python ones ask.
        self.offsets, memory = [], b""
        for each in self.seated:
            is_compiled = isinstance(each, CompiledMemory)
            self.offsets.append(len(memory) if is_compiled else driver.IN_PYTHON)
            memory += each.fresh if isinstance(each, CompiledMemory) else b""
        self.fresh_memory = np.frombuffer(memory, np.uint8)
        self.is_compiled = driver.IN_PYTHON not in self.offsets
        has_batch = any(isinstance(each, SeatedBatch) for each in self.seated)

        self.slots = 1
        if not self.is_compiled:
            driver.look_at_games.load()
            if has_batch:
                driver.draw_numbers.load()
            affordable = _SLOT_BYTES // (setup.state_size + setup.watch_size + len(memory))
            self.slots = max(1, min(_BATCH_SLOTS if has_batch else _PLAIN_SLOTS, affordable))
        self.fewest_games = self.slots if has_batch else 1  # In a chunk.

    def play(
        self,
        games: range,
        keep: Keep,
        signal: NDArray[np.int64] | None = None,
        time_limit: float | None = None,
    ) -> Chunk:
        """Play these games, heeding what another thread puts in `signal[0]`."""
        player = ChunkPlayer(self, games, keep, allocate(np.int64) if signal is None else signal)
        if time_limit is not None:
            return within_limit(player.play, player.doing, time_limit)
        with overseeing(self.plan.everyone, player.doing):
            return player.play()


class ChunkPlayer:
    """The memory for one chunk, and the loop that answers the driver when it pauses."""

    def __init__(self, table: Table, games: range, keep: Keep, signal: NDArray[Any]) -> None:
        self._table, setup, plan = table, table.setup, table.plan
        count = min(table.slots, len(games))
        counting = sum(each.counts_cards << entry for entry, each in enumerate(table.seated))
        remembering = sum(each.needs_history << entry for entry, each in enumerate(table.seated))
        # A stand-in shares the first seat.
        counting, remembering = (each | each >> plan.players for each in (counting, remembering))
        self._chunk = chunk = empty_chunk(plan, games, keep)
        if chunk.game_stats is not None and chunk.uses is not None:
            self._units, stats = margin_units(plan.deck), chunk.game_stats
            stats["note"] = card_stats.note_cards.address
            stats["uses"], stats["units"] = address(chunk.uses), address(self._units)
        self._players: list[Players] = [Players() for _ in table.seated]
        self._signal = signal

        self._slots = slots = allocate(driver.Slot.dtype, count)
        self._states = allocate(State.dtype, count, setup.state_size)
        self._memory = allocate(np.uint8, count, len(table.fresh_memory))
        slots["state"], slots["memory"] = _addresses(self._states), _addresses(self._memory)
        self._logs: list[NDArray[np.int32]] = []
        if counting or remembering or keep.logs:
            self._watches = allocate(Watch.dtype, count, setup.watch_size)
            slots["watch"] = _addresses(self._watches)
        if remembering or keep.logs:
            capacity = 4 * (len(plan.deck) + driver.LOG_MARGIN)
            capacity += plan.start.log_size if plan.start else 0
            self._logs = [attach_log(each, np.empty(capacity, np.int32)) for each in self._watches]

        self._job = allocate(driver.Job.dtype)
        self._job["offsets"][0, : len(table.offsets)] = table.offsets
        for name, value in {
            "setup": setup.address,
            "seed": plan.seed,
            "first_game": games.start,
            "next_game": games.start,
            "end_game": games.stop,
            "rotates": plan.seats == "rotate",
            "games_per_deal": plan.games_per_deal,
            "keeps_logs": keep.logs,
            "counting": counting,
            "remembering": remembering,
            "signal": address(signal),
            "outcomes": address(self._chunk.outcomes),
            "details": 0 if chunk.details is None else address(chunk.details),
            "details_size": 0 if chunk.details is None else chunk.details.itemsize,
            "game_stats": 0 if chunk.game_stats is None else address(chunk.game_stats),
            "card_stats_size": 0 if chunk.game_stats is None else chunk.game_stats.itemsize,
            "slots": address(slots),
            "slot_count": count,
            "fresh_memory": address(table.fresh_memory),
            "memory_size": len(table.fresh_memory),
            **self._unusual_fields(games, keep),
        }.items():
            self._job[name] = value
        self._moves: NDArray[np.int64] | None = None
        if keep.moves:
            self._attach_moves(np.empty(_FIRST_MOVES_PER_GAME * len(games), np.int64))

    def _unusual_fields(self, games: range, keep: Keep) -> dict[str, int]:
        plan, fields = self._table.plan, {}
        if plan.start:
            self._starter = plan.start.memory(plan)
            fields["starter"] = address(self._starter[0])
        if plan.stand_in:
            fields["stand_in"] = plan.stand_in.situations
        if script := plan.script:
            starts = script.starts[games.start - script.first_game :]
            fields |= {"script": address(script.moves), "script_starts": address(starts)}
            if keep.decisions:
                rows = self._chunk.decisions = np.zeros(
                    starts[len(games)] - starts[0], Decision.dtype
                )
                self._scribe = filled(Scribe, function=note_turn.address, rows=rows)
                fields["scribe"] = address(self._scribe)
        return fields

    def _attach_moves(self, moves: NDArray[np.int64]) -> None:
        self._moves = moves
        self._job["moves"], self._job["move_capacity"] = address(moves), len(moves)

    def play(self) -> Chunk:
        self.play_until_asked(None)
        if self._moves is not None:
            moves = self._moves[: self._job["move_count"][0]]
            if len(self._slots) > 1:
                moves = moves[np.argsort(moves >> driver.MOVE_BITS, kind="stable")]
            self._chunk.moves = moves.astype(np.uint16)
        return self._chunk

    def play_until_asked(self, entry: int | None) -> bool:
        """Play to the end, or until the game in slot 0 waits for the caller to `answer` for this
        place in the line-up. Returns whether it waits."""
        try:
            while self._advance():
                if self._slots["status"][0] == driver.WAITING and self._slots["mover"][0] == entry:
                    return True
                self._tend_paused_slots()
        except MisplayError as misplay:
            raise self._failure(misplay) from misplay.__cause__
        return False

    def answer(self, move: int) -> None:
        self._slots["move"][0], self._slots["status"][0] = move, driver.ANSWERED

    @property
    def decision_seed(self) -> int:
        """Of the random numbers that the strategy asked in slot 0 would get."""
        return int(self._states["decision_stream"]["counter"][0])

    def _advance(self) -> int:
        try:
            return driver.play_games(address(self._job))
        except Exception as problem:
            slot = int(self._job["current_slot"][0])
            raise MisplayError(slot, raised(problem, self._line_of_failure(slot))) from problem

    def _line_of_failure(self, slot: int) -> tuple[str, int] | None:
        """In compiled code. The game is played again, to find it."""
        plan, game = self._table.plan, int(self._slots["game"][slot])
        if is_tracing.get() or is_built_in(plan.everyone[self._slots["mover"][slot]]):
            return None
        with tracing():
            try:
                Table(plan).play(range(game, game + 1), Keep())
            except GameFailedError as failure:
                # Unless a seat that only the caller can answer for was asked first.
                if failure.place == self._place(slot):
                    return latest_line()
        return None

    def doing(self) -> Message:
        """For another thread to ask. It changes with every decision."""
        asked = [each.asked for each in self._players if each.asked is not None]
        slot = asked[0] if asked else int(self._job["current_slot"][0])
        return Message(
            "strategy.deciding",
            "The strategy {name} has been at one decision in game {game} (seat {seat}, round "
            "{round})",
            **self._place(slot),
            turn=int(self._states["turns"][slot]),
        )

    def _place(self, slot: int) -> dict[str, Any]:
        return {
            "name": name_of(self._table.plan.everyone[self._slots["mover"][slot]]),
            "game": int(self._slots["game"][slot]),
            "seat": int(self._states["seat"][slot]),
            "round": int(self._states["rounds"][slot]),
        }

    def _tend_paused_slots(self, left_waiting: int | None = None) -> None:
        """`left_waiting` is a place in the line-up that the caller answers for."""
        slots = self._slots
        status = slots["status"].copy()
        if self._moves is not None and driver.MOVES_FULL in status:
            self._attach_moves(np.tile(self._moves, 2))
            slots["status"][status == driver.MOVES_FULL] = driver.PLAYING
        for slot in np.flatnonzero(status > driver.WAITING).tolist():
            if status[slot] == driver.ILLEGAL:
                raise MisplayError(slot, self._illegal_move(slot))
            if status[slot] == driver.SIGNALLED:
                heed(self._signal)
                slots["status"][slot] = driver.PLAYING
            elif status[slot] == driver.LOG_FULL:
                self._logs[slot] = attach_log(self._watches[slot], np.tile(self._logs[slot], 2))
                slots["status"][slot] = driver.PLAYING
            elif status[slot] == driver.LOGGED and self._chunk.logs is not None:
                index = slots["game"][slot] - self._chunk.first_game
                self._chunk.logs[index] = self.log(slot).copy()
                slots["status"][slot] = driver.IDLE

        for entry, seated in enumerate(self._table.seated):
            if isinstance(seated, CompiledMemory) or entry == left_waiting:
                continue
            waiting = np.flatnonzero((status == driver.WAITING) & (slots["mover"] == entry))
            if len(waiting):
                look = functools.partial(self.look, seated.counts_cards, seated.needs_history)
                games = slots["game"][waiting]
                slots["move"][waiting] = seated.answer(look, waiting, games, self._players[entry])
                self._players[entry].asked = None
                slots["status"][waiting] = driver.ANSWERED

    def _illegal_move(self, slot: int) -> Message:
        move, first_fold = int(self._slots["move"][slot]), self._table.setup.first_fold
        meaning = None
        if move == PASS:
            meaning = Message("strategy.a_pass", "(a pass)")
        elif 0 < move < first_fold:
            meaning = Message("strategy.a_lay", "(a lay of slots [{slots}])", slots=members(move))
        elif 0 <= move - first_fold < self._table.plan.rules.hand_size:
            meaning = Message("strategy.a_fold", "(a fold of slot {slot})", slot=move - first_fold)
        legal = legal_moves_of(self._states[slot])
        listed = [*legal[:20], "..."] if len(legal) > 20 else legal
        return Message(
            "strategy.illegal_move",
            "it returned the illegal move {move} {meaning}; the legal ones were {legal}.",
            move=move,
            meaning=meaning,
            legal=listed,
        )

    def log(self, slot: int) -> NDArray[np.int32]:
        return self._logs[slot][: self._watches["log_size"][slot]]

    def look(self, counting: bool, remembering: bool, slots: Rows) -> Sights:
        logs = [self.log(slot) for slot in slots.tolist()] if remembering else None
        ask = Asker(self, self._table.prepared)
        return Sights(self._table.setup, self._slots["state"][slots], counting, logs, ask)

    def _failure(self, misplay: MisplayError) -> GameFailedError:
        plan, slot = self._table.plan, self._slots[misplay.slot]
        game = int(slot["game"])
        what = Message(
            "strategy.failed_in_game",
            "The strategy {name} failed in game {game} (seat {seat}, round {round}): {problem}",
            **self._place(misplay.slot),
            problem=misplay.problem,
        )
        advice = plan.how_to_replay(game)
        if not misplay.is_alone:
            advice = Message(
                "strategy.fails_only_in_batch",
                "It fails only when given several games together, so repeat this run to see it "
                "again. Each member of a batch view has a row for every game.",
            )
        failure = GameFailedError(
            Message("strategy.failed", "{failure}\n{advice}", failure=what, advice=advice), game
        )
        failure.plan, failure.place = plan, self._place(misplay.slot)
        failure.seating = slot["seating"][: plan.players].tolist()
        failure.log = self.log(misplay.slot).copy() if self._logs else None
        return failure


@functools.cache
def _by_attribute(struct: type[Struct], attributes: int) -> np.dtype[Any]:
    """The struct, with its trailing array of pairs as long as this deck needs."""
    *fields, (name, last) = [(name, struct.dtype[name]) for name in struct.dtype.names or ()]
    return np.dtype([*fields, (name, last.base, (attributes, 2))], align=True)


def _addresses(items: NDArray[Any]) -> NDArray[np.int64]:
    return address(items) + items.strides[0] * np.arange(len(items), dtype=np.int64)
