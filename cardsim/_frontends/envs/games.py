"""Games that go on for as long as they are stepped, with learners in some of the seats."""

import copy
import dataclasses
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._engine.compiling.structs import address, allocate
from cardsim._engine.scalar import driver
from cardsim._frontends.envs.kernels import write_scores
from cardsim._frontends.envs.observer import Observer, Seen
from cardsim._running.plan import MAX_GAMES, MAX_SEED, Plan
from cardsim._running.play.seated_strategies import MisplayError
from cardsim._running.play.table import ChunkPlayer, Keep, Table
from cardsim._strategies.api.base import BatchStrategy
from cardsim._strategies.api.batch_view import BatchView
from cardsim._strategies.api.plain_view import CardsByFace, Columns, View

LEARNER = 0  # The place in the line-up of a learner who plays against strategies.


class Learner(BatchStrategy):
    """Holds a seat whose moves come from an environment's caller."""

    def choose(self, view: BatchView) -> NoReturn:
        raise AssertionError("an environment stops before it asks a learner")


class EndlessPlayer(ChunkPlayer):
    """Here a finished game keeps its slot until it is told to make way."""

    def __init__(self, table: Table, first_game: int, is_turn_based: bool) -> None:
        games = range(first_game, first_game + table.slots)
        super().__init__(table, games, Keep(), allocate(np.int64))
        self._is_turn_based = is_turn_based
        self._job["end_game"], self._job["outcomes"] = MAX_GAMES, 0
        self._job["keeps_logs"] = True  # This is what makes a finished game wait.
        self._job["asks_forced_moves"] = is_turn_based
        self._play_on()

    @property
    def slots(self) -> NDArray[Any]:
        return self._slots

    @property
    def next_game(self) -> int:
        return int(self._job["next_game"][0])

    @property
    def is_waiting(self) -> NDArray[np.bool_]:
        return np.asarray(self._slots["status"] == driver.WAITING)

    def step(self, moves: NDArray[np.int64], restarts: NDArray[np.bool_] | None = None) -> None:
        """Make a move in each waiting game, and begin new games in place of `restarts`."""
        status = self._slots["status"]
        self._slots["move"], status[self.is_waiting] = moves, driver.ANSWERED
        if restarts is not None:
            status[restarts] = driver.IDLE
        self._play_on()

    def _play_on(self) -> None:
        try:
            self._advance()
            while not self._is_turn_based and self._needs_tending():
                self._tend_paused_slots(left_waiting=LEARNER)
                self._advance()
        except MisplayError as misplay:
            # Replaying the game would need the learner's moves.
            raise self._failure(misplay).with_advice(None) from misplay.__cause__

    def _needs_tending(self) -> bool:
        is_learners_turn = self.is_waiting & (self._slots["mover"] == LEARNER)
        return not (is_learners_turn | (self._slots["status"] == driver.LOGGED)).all()


class Games:
    """A plan's games in their order, `count` at a time.

    If `is_turn_based`, every seat holds a `Learner`, who is asked even for forced moves.
    """

    def __init__(self, plan: Plan, count: int, is_turn_based: bool = False) -> None:
        self.observer = Observer(plan.deck, plan.rules, plan.players)
        self._table, self._is_turn_based = Table(plan), is_turn_based
        self._table.slots = count
        self._cards = CardsByFace(self._table.setup)
        self._player: EndlessPlayer | None = None
        self._next_game = 0

    @property
    def player(self) -> EndlessPlayer:
        if self._player is None:
            raise input_error("envs.not_reset", "No game is being played. Call reset() first.")
        return self._player

    def reset(self, seed: int | None) -> None:
        """Begin at game 0 of a seed, or else at the first game not yet begun."""
        if seed is not None:
            seed = whole_number(Message("common.seed", "The seed"), seed, 0, MAX_SEED)
            self._table = copy.copy(self._table)
            self._table.plan = dataclasses.replace(self._table.plan, seed=seed)
            self._next_game = 0
        self._player = None
        self._player = EndlessPlayer(self._table, self._next_game, self._is_turn_based)
        self._next_game = self._player.next_game

    def step(self, moves: NDArray[np.int64], restarts: NDArray[np.bool_] | None = None) -> None:
        # If a strategy fails, the games are left half stepped and only a reset can go on.
        player, self._player = self.player, None
        player.step(moves, restarts)
        self._player, self._next_game = player, player.next_game

    def observe(self, entry: int) -> Seen:
        return self.observer.of_slots(self.player.slots, entry)

    @property
    def numbers(self) -> NDArray[np.int64]:
        return np.array(self.player.slots["game"], np.int64)

    def scores(self) -> NDArray[np.int64]:
        """[games, seats]"""
        slots = self.player.slots
        scores = np.empty((len(slots), self._table.plan.players), np.int64)
        write_scores(address(slots), len(slots), address(scores))
        return scores

    def movers_view(self) -> View:
        """Of the first game, which must be waiting for a move."""
        sights = self.player.look(False, False, np.zeros(1, np.intp))
        return View(Columns(sights, self._cards), 0)

    def __reduce__(self) -> NoReturn:
        # The records hold addresses, so a copy would play in the original's memory.
        raise TypeError(
            "A cardsim environment cannot be copied or pickled. Pass a function that makes one."
        )
