"""Playing a stretch of a run's games in this process."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._contract.memory import CompiledMemory
from cardsim._contract.sights import Sights
from cardsim._engine import driver
from cardsim._engine.setups import GameSetup
from cardsim._engine.state import State, Watch
from cardsim._engine.structs import address, allocate
from cardsim._engine.watch import attach_log
from cardsim._errors import StrategyError, describe_exception
from cardsim._running.plan import Plan
from cardsim._running.seated import MisplayError, Players, Rows, SeatedBatch, seat

# How many games are in play at once when a strategy runs in Python, and the memory they may take.
_BATCH_SLOTS, _PLAIN_SLOTS, _SLOT_BYTES = 2048, 256, 64 * 2**20
# What another thread can signal. Coming up for air lets Python notice a Ctrl-C.
STOP, COME_UP_FOR_AIR = 1, 2


@dataclass
class Chunk:
    """Consecutive games: their `Outcome` records and, if asked for, their event logs."""

    first_game: int
    outcomes: NDArray[Any]
    logs: list[NDArray[np.int32]] | None


class GameFailedError(StrategyError):
    """A strategy's failure in a game, with that game's seating and log up to the failure."""

    seating: list[int]
    log: NDArray[np.int32] | None


class StoppedError(Exception):
    """The run was stopped from another thread."""


class Table:
    """A plan's strategies, prepared and compiled. Threads may share one."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.setup = setup = GameSetup(plan.deck, plan.rules, plan.players)
        driver.play_games.load()
        self.seated = [seat(strategy, setup) for strategy in plan.strategies]
        self.offsets, memory = [], b""
        for each in self.seated:
            is_compiled = isinstance(each, CompiledMemory)
            self.offsets.append(len(memory) if is_compiled else driver.IN_PYTHON)
            memory += each.fresh if isinstance(each, CompiledMemory) else b""
        self.fresh_memory = np.frombuffer(memory, np.uint8)
        self.is_compiled = driver.IN_PYTHON not in self.offsets
        self.has_batch = any(isinstance(each, SeatedBatch) for each in self.seated)

        self.slots = 1
        if not self.is_compiled:
            driver.look_at_games.load()
            if self.has_batch:
                driver.draw_numbers.load()
            affordable = _SLOT_BYTES // (setup.state_size + setup.watch_size + len(memory))
            self.slots = max(1, min(_BATCH_SLOTS if self.has_batch else _PLAIN_SLOTS, affordable))

    def play(
        self, games: range, keep_logs: bool = False, signal: NDArray[np.int64] | None = None
    ) -> Chunk:
        """Play these games, heeding what another thread puts in `signal[0]`."""
        signal = allocate(np.int64) if signal is None else signal
        return _Sitting(self, games, keep_logs, signal).play()


class _Sitting:
    """The memory for one chunk, and the loop that answers the driver when it pauses."""

    def __init__(self, table: Table, games: range, keep_logs: bool, signal: NDArray[Any]) -> None:
        self._table, setup, plan = table, table.setup, table.plan
        count = min(table.slots, len(games))
        counting = sum(each.counts_cards << entry for entry, each in enumerate(table.seated))
        remembering = sum(each.needs_history << entry for entry, each in enumerate(table.seated))
        logs: Any = [None] * len(games) if keep_logs else None
        self._chunk = Chunk(games.start, np.zeros(len(games), driver.Outcome.dtype), logs)
        self._players: list[Players] = [{} for _ in table.seated]
        self._signal = signal

        self._slots = slots = allocate(driver.Slot.dtype, count)
        self._states = allocate(State.dtype, count, setup.state_size)
        self._memory = allocate(np.uint8, count, len(table.fresh_memory))
        slots["state"], slots["memory"] = _addresses(self._states), _addresses(self._memory)
        self._logs: list[NDArray[np.int32]] = []
        if counting or remembering or keep_logs:
            self._watches = allocate(Watch.dtype, count, setup.watch_size)
            slots["watch"] = _addresses(self._watches)
        if remembering or keep_logs:
            capacity = 4 * (len(plan.deck) + driver.LOG_MARGIN)
            self._logs = [attach_log(each, np.empty(capacity, np.int32)) for each in self._watches]

        self._job = allocate(driver.Job.dtype)
        self._job["offsets"][0, : plan.players] = table.offsets
        for name, value in {
            "setup": setup.address,
            "seed": plan.seed,
            "first_game": games.start,
            "next_game": games.start,
            "end_game": games.stop,
            "rotates": plan.seats == "rotate",
            "games_per_deal": plan.games_per_deal,
            "keeps_logs": keep_logs,
            "counting": counting,
            "remembering": remembering,
            "signal": address(signal),
            "outcomes": address(self._chunk.outcomes),
            "slots": address(slots),
            "slot_count": count,
            "fresh_memory": address(table.fresh_memory),
            "memory_size": len(table.fresh_memory),
        }.items():
            self._job[name] = value

    def play(self) -> Chunk:
        try:
            while self._advance():
                self._tend_paused_slots()
        except MisplayError as misplay:
            raise self._failure(misplay) from misplay.__cause__
        return self._chunk

    def _advance(self) -> int:
        try:
            return driver.play_games(address(self._job))
        except Exception as problem:
            slot = int(self._job["current_slot"][0])
            raise MisplayError(slot, f"raised {describe_exception(problem)}") from problem

    def _tend_paused_slots(self) -> None:
        slots = self._slots
        status = slots["status"].copy()
        for slot in np.flatnonzero(status > driver.WAITING).tolist():
            if status[slot] == driver.ILLEGAL:
                raise MisplayError(slot, f"returned the illegal move {slots['move'][slot]}")
            if status[slot] == driver.SIGNALLED:
                if self._signal[0] == STOP:
                    raise StoppedError
                self._signal[0], slots["status"][slot] = 0, driver.PLAYING
            elif status[slot] == driver.LOG_FULL:
                self._logs[slot] = attach_log(self._watches[slot], np.tile(self._logs[slot], 2))
                slots["status"][slot] = driver.PLAYING
            elif self._chunk.logs is not None:
                index = slots["game"][slot] - self._chunk.first_game
                self._chunk.logs[index] = self._log(slot).copy()
                slots["status"][slot] = driver.IDLE

        for entry, seated in enumerate(self._table.seated):
            if isinstance(seated, CompiledMemory):
                continue
            waiting = np.flatnonzero((status == driver.WAITING) & (slots["mover"] == entry))
            if len(waiting):
                look = functools.partial(self._look, seated.counts_cards, seated.needs_history)
                games = slots["game"][waiting]
                slots["move"][waiting] = seated.answer(look, waiting, games, self._players[entry])
                slots["status"][waiting] = driver.ANSWERED

    def _log(self, slot: int) -> NDArray[np.int32]:
        return self._logs[slot][: self._watches["log_size"][slot]]

    def _look(self, counting: bool, remembering: bool, slots: Rows) -> Sights:
        logs = [self._log(slot) for slot in slots.tolist()] if remembering else None
        return Sights(self._table.setup, self._slots["state"][slots], counting, logs)

    def _failure(self, misplay: MisplayError) -> GameFailedError:
        plan, slot, state = self._table.plan, self._slots[misplay.slot], self._states[misplay.slot]
        game = int(slot["game"])
        failure = GameFailedError(
            f"The strategy {plan.names[slot['mover']]} failed in game {game} "
            f"(seat {state['seat']}, round {state['rounds']}): it {misplay}.\n"
            f"To see it again: {plan.how_to_replay(game)}",
            game,
        )
        failure.seating = slot["seating"][: plan.players].tolist()
        failure.log = self._log(misplay.slot).copy() if self._logs else None
        return failure


def _addresses(items: NDArray[Any]) -> NDArray[np.int64]:
    return address(items) + items.strides[0] * np.arange(len(items), dtype=np.int64)
