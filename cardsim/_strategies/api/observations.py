"""The views of several waiting games, copied out of the engine in one call."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, Data, Flags, Numbers
from cardsim._engine import (
    CLUE_COLUMNS,
    FOLD_ENTRY,
    HAND,
    LOW_SUBSETS,
    PILE,
    PLACES,
    ROUND_LOG_SEATS,
    STOCK,
    Event,
    GameSetup,
    Observation,
    address,
    as_flags,
    as_seen_by,
    decode,
    look_at_games,
)
from cardsim._game import Chance

from .plain_view import decision_is_over

NOT_COUNTING = "this strategy has counts_cards = False, so nothing is known of where cards are"
NO_HISTORY = "the history is only kept for a strategy that has needs_history = True"


class Observations:
    """A row for each game. Nothing here is hidden from the seat that is to move in it."""

    def __init__(
        self,
        setup: GameSetup,
        states: Numbers,
        counting: bool,
        logs: Sequence[NDArray[np.int32]] | None = None,
        ask: "Ask | None" = None,
    ) -> None:
        self.setup = setup
        self._ask = ask
        count = len(states)
        self.rows = np.zeros(count, Observation.dtype)
        self._knowledge = None
        if counting:
            clues_shape = (count, setup.players, setup.rules.hand_size, CLUE_COLUMNS)
            self._knowledge = (
                np.empty((count, setup.card_words, PLACES), np.int64),
                np.zeros(clues_shape, np.int64),
            )
        knowledge_addresses = map(address, self._knowledge) if self._knowledge else (0, 0)
        self.states = states = np.ascontiguousarray(states, np.int64)
        look_at_games(address(states), count, address(self.rows), *knowledge_addresses)
        self._logs = None
        if logs is not None:
            seats = self.rows["seat"].tolist()
            self._logs = [as_seen_by(log, seat) for log, seat in zip(logs, seats, strict=True)]

    def __getstate__(self) -> Data:
        """A copy has no games behind it."""
        return vars(self) | {"_ask": None}

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, path: str) -> AnyArray:
        """A field of every row, such as `seat` or `players.total`."""
        column = self.rows
        for field in path.split("."):
            column = column[field]
        return column[:, : self.setup.players] if path.startswith("players") else column

    def choices_of(self, strategy: Any, games: slice, streams: Numbers) -> Numbers:
        """A compiled strategy's moves. It draws on the `streams`, and moves them on."""
        if self._ask is None:
            raise decision_is_over(type(strategy).__name__)
        return self._ask(strategy, self, games, streams)

    def choice_of(self, strategy: Any, row: int, chance: Chance) -> int:
        stream = np.array([chance.counter], np.uint64)
        (number,) = self.choices_of(strategy, slice(row, row + 1), stream.view(np.int64))
        chance.counter = int(stream[0])
        return int(number)

    def turns(self, row: int) -> Iterator[tuple[int, str, list[int]]]:
        """This round's moves: the seat, the kind and the cards of each."""
        observation = self.rows[row]
        played = observation["played"].tolist()
        for logged in observation["round_log"][: observation["round_turns"]].tolist():
            entry, seat = divmod(logged, ROUND_LOG_SEATS)
            size = 1 if entry == FOLD_ENTRY else entry
            yield seat, "fold" if entry == FOLD_ENTRY else "lay" if entry else "pass", played[:size]
            del played[:size]

    def cards_maybe_at(self, row: int, kind: str, seat: int) -> list[int]:
        place = {"stock": STOCK, "hand": HAND, "pile": PILE}[kind] + seat
        return np.flatnonzero(self.maybe_at(slice(place, place + 1), slice(row, row + 1))).tolist()

    def history(self, row: int) -> list[Event]:
        return decode(self.logs[row].tolist())

    def legal(self) -> Flags:
        """[games, moves]"""
        moves = self.setup.first_fold + self.setup.rules.hand_size
        return as_flags(self.rows["offer"]["legal"], moves)

    def totals_after(self) -> Numbers:
        """[games, moves]"""
        offer = self.rows["offer"]
        lays = self.setup.first_fold
        own = self.rows["players"]["total"][np.arange(len(self)), self.rows["seat"]][:, None]
        totals = np.empty((len(self), lays + self.setup.rules.hand_size), np.int64)
        totals[:, lays:] = own
        low = offer["low_sums"][:, :lays]
        for block, first in enumerate(range(0, lays, LOW_SUBSETS)):
            base = own + offer["high_sums"][:, block, None]
            np.add(low, base, out=totals[:, first : first + low.shape[1]])
        return totals

    def maybe_at(self, places: slice, games: slice = slice(None)) -> Flags:
        """[games, places, cards]: whether the card may be there."""
        sets = self.knowledge()[0][games, :, places].swapaxes(1, 2)
        return as_flags(sets, len(self.setup.deck))

    @cached_property
    def is_located(self) -> Flags:
        """[games, cards]"""
        return np.asarray(self.maybe_at(slice(None)).sum(axis=1, dtype=np.int8) == 1)

    @property
    def forced_folds(self) -> Numbers:
        """[games, players, ages, 3]"""
        return self.knowledge()[1]

    def knowledge(self) -> tuple[Numbers, Numbers]:
        """The sets of cards by place, [games, card_words, PLACES], and the forced folds."""
        if self._knowledge is None:
            raise RuntimeError(NOT_COUNTING)
        return self._knowledge

    @property
    def logs(self) -> list[NDArray[np.int32]]:
        if self._logs is None:
            raise RuntimeError(NO_HISTORY)
        return self._logs


Ask = Callable[[Any, Observations, slice, Numbers], Numbers]
