"""Playing a stretch of a run's games in this process."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, Data, Line, Message, Numbers, StrategyError, check_cancelled
from cardsim._engine import (
    CardStats,
    Details,
    GameSetup,
    State,
    Struct,
    Watch,
    address,
    allocate,
    attach_log,
    filled,
    legal_moves_of,
    margin_units,
)
from cardsim._engine.scalar import card_stats, driver
from cardsim._strategies import (
    Asker,
    CompiledMemory,
    Observations,
    is_built_in,
    line_of_failure,
    name_of,
)

from ..plan import Plan
from .seated_strategies import MisplayError, Players, Rows, SeatedBatch, overseen, raised, seat

# How many games are in play at once when a strategy runs in Python, and the memory they may take.
_BATCH_SLOTS = 2048
_PLAIN_SLOTS = 256
_SLOT_BYTES = 64 * 2**20
FIRST_MOVES_PER_GAME = 48
# What another thread can signal. The second lets Python notice a Ctrl-C, or being cancelled.
STOP = 1
CHECK_INTERRUPT = 2
Signal = Numbers  # One number, which compiled code looks at as it plays.
NO_SIGNAL = allocate(np.int64)


class Keep(NamedTuple):
    """What to keep of each game, beyond its outcome."""

    details: bool = False
    moves: bool = False
    logs: bool = False
    card_stats: bool = False  # It needs the details too.
    decisions: bool = False  # It needs a script, and compiled strategies.


@dataclass
class Chunk:
    """Consecutive games: their `Outcome` records, and whatever else was kept. The rest is None."""

    first_game: int
    outcomes: AnyArray
    logs: list[NDArray[np.int32]] | None = None
    details: Any = None
    game_stats: Any = None
    uses: Any = None  # [cards, USES], over all the games.
    moves: Any = None  # Every decision's move, one game after another.
    decisions: Any = None
    stories: Any = None  # A variant's games, packed, in place of logs and moves.
    games: "Chunk | None" = None  # If these are matches: the games that they are made of.

    @classmethod
    def empty(cls, plan: Plan, games: range, keep: Keep) -> Self:
        count = len(games)
        attributes = len(plan.deck.attributes)
        chunk = cls(games.start, np.zeros(count, driver.Outcome.dtype))
        if keep.logs:
            chunk.logs = [np.empty(0, np.int32)] * count
        if keep.details:
            chunk.details = np.zeros(count, _by_attribute(Details, attributes))
        if keep.card_stats:
            chunk.game_stats = np.zeros(count, _by_attribute(CardStats, attributes))
            chunk.uses = np.zeros((len(plan.deck), card_stats.USES), np.int64)
        return chunk

    def new_job(self, struct: type[Struct], plan: Plan, **more: Any) -> AnyArray:
        """What either engine's driver is told: which games to play, and where to put them."""
        return filled(
            struct,
            seed=plan.seed,
            first_game=self.first_game,
            rotates=plan.seats == "rotate",
            deals_per_order=plan.deals_per_order,
            games_per_deal=plan.games_per_deal,
            outcomes=self.outcomes,
            details=self.details,
            details_size=getattr(self.details, "itemsize", 0),
            game_stats=self.game_stats,
            card_stats_size=getattr(self.game_stats, "itemsize", 0),
            **more,
        )


class GameFailedError(StrategyError):
    """A strategy's failure in a game, with that game's seating and log up to the failure."""

    game: int
    plan: Plan | None = None  # If the game can be played again alone.
    place: Data
    seating: list[int]
    log: list[int]  # Empty unless logs were kept.

    def with_advice(self, advice: Message | None) -> Self:
        """On how to see the game again."""
        self.message = self.message.with_values(advice=advice)
        return self


class StoppedError(Exception):
    """The run was stopped from another thread."""


def heed(signal: Signal) -> None:
    if signal[0] == STOP:
        raise StoppedError
    check_cancelled()
    signal[0] = 0


class Table:
    """A plan's strategies, prepared and compiled. Threads may share one."""

    slots = 1  # How many games are in play at once.
    fewest_games = 1  # In a chunk.

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.setup = setup = GameSetup(plan.deck, plan.rules, plan.players)
        if plan.variant:
            setup.variant = plan.variant.name
        else:
            driver.play_games.load()
        self.seated = [seat(strategy, setup) for strategy in plan.everyone]
        self.prepared: dict[object, Any] = {}  # The compiled strategies that Python ones ask.
        self.offsets = []
        memory = b""
        for seated in self.seated:
            if isinstance(seated, CompiledMemory):
                self.offsets.append(len(memory))
                memory += seated.fresh
            else:
                self.offsets.append(driver.IN_PYTHON)
        self.fresh_memory = np.frombuffer(memory, np.uint8)

        if driver.IN_PYTHON in self.offsets:
            driver.look_at_games.load()
            affordable = _SLOT_BYTES // (setup.state_size + setup.watch_size + len(memory)) or 1
            self.slots = min(_PLAIN_SLOTS, affordable)
            if SeatedBatch in map(type, self.seated):
                driver.draw_numbers.load()
                self.slots = self.fewest_games = min(_BATCH_SLOTS, affordable)

    def play(
        self, games: range, keep: Keep, signal: Signal = NO_SIGNAL, time_limit: float | None = None
    ) -> Chunk:
        """Play these games, heeding what another thread puts in `signal[0]`."""
        player = ChunkPlayer(self, games, keep, signal)
        return overseen(player.play, self.plan.everyone, player.doing, time_limit)


class ChunkPlayer:
    """The memory for one chunk, and the loop that answers the driver when it pauses."""

    def __init__(self, table: Table, games: range, keep: Keep, signal: Signal = NO_SIGNAL) -> None:
        setup = table.setup
        plan = table.plan
        self._table = table
        self._signal = signal
        self._players = Players()
        self._chunk = chunk = Chunk.empty(plan, games, keep)
        if keep.card_stats:
            self._units = margin_units(plan.deck)
            stats = chunk.game_stats
            stats["note"] = card_stats.note_cards.address
            stats["uses"] = address(chunk.uses)
            stats["units"] = address(self._units)

        counting = remembering = 0  # Sets of places in the line-up.
        for entry, seated in enumerate(table.seated):
            places = 1 << entry | 1 << (entry % plan.players)  # A stand-in shares the first.
            if seated.counts_cards:
                counting |= places
            if seated.needs_history:
                remembering |= places

        count = min(table.slots, len(games))
        self._slots = slots = allocate(driver.Slot.dtype, count)
        self._states = allocate(State.dtype, count, setup.state_size)
        self._memory = allocate(np.uint8, count, len(table.fresh_memory))
        slots["state"] = _addresses(self._states)
        slots["memory"] = _addresses(self._memory)
        self._logs = []
        if counting or remembering or keep.logs:
            self._watches = allocate(Watch.dtype, count, setup.watch_size)
            slots["watch"] = _addresses(self._watches)
        if remembering or keep.logs:
            capacity = 4 * (len(plan.deck) + driver.LOG_MARGIN)
            capacity += plan.start.log_size if plan.start else 0
            self._logs = [
                attach_log(watch, np.empty(capacity, np.int32)) for watch in self._watches
            ]

        self._job = job = chunk.new_job(
            driver.Job,
            plan,
            setup=setup.address,
            next_game=games.start,
            end_game=games.stop,
            keeps_logs=keep.logs,
            counting=counting,
            remembering=remembering,
            signal=signal,
            slots=slots,
            slot_count=count,
            fresh_memory=table.fresh_memory,
            memory_size=len(table.fresh_memory),
            stand_in=plan.stand_in and plan.stand_in.situations,
        )
        job["offsets"][0, : len(table.offsets)] = table.offsets
        if plan.start:
            self._starter = plan.start.memory(plan)
            job["starter"] = address(self._starter[0])
        if script := plan.script:
            starts = script.starts[games.start - script.first_game :]
            job["script"] = address(script.moves)
            job["script_starts"] = address(starts)
            if keep.decisions:
                chunk.decisions = np.zeros(starts[len(games)] - starts[0], driver.Decision.dtype)
                self._logger = filled(
                    driver.Logger, function=driver.note_turn.address, rows=chunk.decisions
                )
                job["logger"] = address(self._logger)
        if keep.moves:
            self._attach_moves(np.empty(FIRST_MOVES_PER_GAME * len(games), np.int64))

    def _attach_moves(self, moves: Numbers) -> None:
        self._moves = moves
        self._job["moves"] = address(moves)
        self._job["move_capacity"] = len(moves)

    def play(self) -> Chunk:
        self.play_until_asked(None)
        if self._job["move_capacity"][0]:
            moves = self._moves[: self._job["move_count"][0]]
            if len(self._slots) > 1:  # Above each move's own bits is its game's number.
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
        self._slots["move"][0] = move
        self._slots["status"][0] = driver.ANSWERED

    @property
    def decision_seed(self) -> int:
        """Of the random numbers that the strategy asked in slot 0 would get."""
        return int(self._states["decision_stream"]["counter"][0])

    def _advance(self) -> int:
        try:
            return driver.play_games(address(self._job))
        except Exception as problem:
            slot = self._job["current_slot"][0]
            raise MisplayError(slot, raised(problem, self._line_of_failure(slot))) from problem

    def _line_of_failure(self, slot: int) -> Line | None:
        """In compiled code. The game is played again, to find it."""
        plan = self._table.plan
        game = self._slots["game"][slot]

        def fails_again() -> bool:
            try:
                Table(plan).play(range(game, game + 1), Keep())
            except GameFailedError as failure:
                # Unless a seat that only the caller can answer for was asked first.
                return failure.place == self._place(slot)
            return False

        strategy = plan.everyone[self._slots["mover"][slot]]
        return None if is_built_in(strategy) else line_of_failure(fails_again)

    def doing(self) -> Message:
        """For another thread to ask. It changes with every decision."""
        slot = self._players.asked
        if slot is None:
            slot = self._job["current_slot"][0]
        return Message(
            "strategy.deciding",
            "The strategy {name} has been at one decision in game {game} (seat {seat}, round "
            "{round})",
            **self._place(slot),
            turn=self._states["turns"][slot],
        )

    def _place(self, slot: int) -> Data:
        return {
            "name": name_of(self._table.plan.everyone[self._slots["mover"][slot]]),
            "game": int(self._slots["game"][slot]),
            "seat": int(self._states["seat"][slot]),
            "round": int(self._states["rounds"][slot]),
        }

    def _tend_paused_slots(self, left_waiting: int | None = None) -> None:
        """`left_waiting` is a place in the line-up that the caller answers for."""
        slots = self._slots
        statuses = slots["status"]
        if driver.MOVES_FULL in statuses:
            self._attach_moves(np.tile(self._moves, 2))
            statuses[statuses == driver.MOVES_FULL] = driver.PLAYING
        for slot in np.flatnonzero(statuses > driver.WAITING).tolist():
            match statuses[slot]:
                case driver.ILLEGAL:
                    raise MisplayError(slot, self._illegal_move(slot))
                case driver.SIGNALLED:
                    heed(self._signal)
                    statuses[slot] = driver.PLAYING
                case driver.LOG_FULL:
                    self._logs[slot] = attach_log(self._watches[slot], np.tile(self._logs[slot], 2))
                    statuses[slot] = driver.PLAYING
                case driver.LOGGED if self._chunk.logs:
                    row = slots["game"][slot] - self._chunk.first_game
                    self._chunk.logs[row] = self.log(slot).copy()
                    statuses[slot] = driver.IDLE

        for entry, seated in enumerate(self._table.seated):
            if isinstance(seated, CompiledMemory) or entry == left_waiting:
                continue
            waiting = np.flatnonzero((statuses == driver.WAITING) & (slots["mover"] == entry))
            if len(waiting):
                look = functools.partial(self.look, seated.counts_cards, seated.needs_history)
                slots["move"][waiting] = seated.answer(
                    look, waiting, slots["game"][waiting], self._players
                )
                self._players.asked = None
                statuses[waiting] = driver.ANSWERED

    def _illegal_move(self, slot: int) -> Message:
        legal = legal_moves_of(self._states[slot])
        return Message(
            "strategy.illegal_move",
            "it returned the illegal move {move}; the legal ones were {legal:and 20}.",
            move=self._slots["move"][slot],
            legal=legal,
        )

    def log(self, slot: int) -> NDArray[np.int32]:
        return self._logs[slot][: self._watches["log_size"][slot]]

    def look(self, counting: bool, remembering: bool, slots: Rows) -> Observations:
        logs = [self.log(slot) for slot in slots.tolist()] if remembering else None
        ask = Asker(self, self._table.prepared)
        return Observations(self._table.setup, self._slots["state"][slots], counting, logs, ask)

    def _failure(self, misplay: MisplayError) -> GameFailedError:
        plan = self._table.plan
        slot = misplay.slot
        place = self._place(slot)
        what = Message(
            "The strategy {name} failed in game {game} (seat {seat}, round {round}): {problem}",
            **place,
            problem=misplay.problem,
        )
        failure = GameFailedError(
            Message("strategy.failed", "{failure}\n{advice}", failure=what, advice=None),
            place["game"],
        )
        advice = None
        if misplay.needs_batch:
            advice = Message(
                "strategy.fails_only_in_batch",
                "It fails only when given several games together, so repeat this run to see "
                "it again. Each member of a batch view has a row for every game.",
            )
        elif plan.deals_per_order != 1:
            advice = Message(
                "strategy.failed_in_match",
                "That number counts the single games of all the matches. Only a run with the "
                "rule match=1 can replay a game.",
            )
        elif plan.is_usual:
            advice = plan.how_to_replay(failure.game)
            failure.plan = plan
        failure.place = place
        failure.seating = self._slots["seating"][slot].tolist()
        failure.log = self.log(slot).tolist() if self._logs else []
        return failure.with_advice(advice)


@functools.cache
def _by_attribute(struct: type[Struct], attributes: int) -> np.dtype[Any]:
    """The struct, with its trailing array of pairs as long as this deck needs."""
    *fields, (name, last) = [(name, struct.dtype[name]) for name in struct.dtype.names or ()]
    return np.dtype([*fields, (name, last.base, (attributes, 2))], align=True)


def _addresses(items: AnyArray) -> Numbers:
    return address(items) + items.strides[0] * np.arange(len(items), dtype=np.int64)
