"""The engine's observations, as the lists and objects that plain views are made of."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from cardsim._engine import GameSetup, members

from .observations import Observations
from .plain_view import CardInPlay, Move, in_units


class _CardsByFace(dict[int, list[CardInPlay]]):
    """Each face's cards, made when that face is first rolled."""

    def __init__(self, setup: GameSetup) -> None:
        self._setup = setup

    def __missing__(self, face: int) -> list[CardInPlay]:
        setup = self._setup
        scale = self._setup.deck.scale
        values = setup.values[face - 1, 1:].tolist()
        worths = setup.worths[1:].tolist()
        self[face] = [
            CardInPlay(
                number, card.name, card.element, in_units(value, scale), in_units(worth, scale)
            )
            for number, (card, value, worth) in enumerate(
                zip(setup.deck.cards, values, worths, strict=True)
            )
        ]
        return self[face]


cards_by_face = functools.lru_cache(maxsize=8)(_CardsByFace)  # Kept between decisions.


@functools.cache
def move_shapes(hand_size: int) -> list[tuple[Any, Callable[[Any], Any]]]:
    """By move number: its kind, and a function that takes its cards out of a tuple of slots."""

    def taking(slots: list[int]) -> Callable[[Any], Any]:
        if len(slots) > 1:
            return operator.itemgetter(*slots)
        # With one index, `itemgetter` would give the card itself rather than a tuple.
        return operator.itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))

    lays = [("lay", taking(members(slots))) for slots in range(1, 1 << hand_size)]
    return [("pass", taking([])), *lays, *(("fold", taking([slot])) for slot in range(hand_size))]


class Columns(dict[str, list[Any]]):
    """The fields of some observations as lists, each converted for all games when first read."""

    def __init__(self, observations: Observations) -> None:
        self.observations = observations
        setup = observations.setup
        self.deck = setup.deck
        self.rules = setup.rules
        self.players = setup.players
        self.cards = cards_by_face(setup)
        self.scale = setup.deck.scale

    def __missing__(self, path: str) -> list[Any]:
        self[path] = self.observations.column(path).tolist()
        return self[path]

    @functools.cached_property
    def _legal(self) -> tuple[list[int], list[int], list[float]]:
        """Where each game's moves start, then the numbers and totals of all the games' moves."""
        legal = self.observations.legal()
        games, numbers = np.divmod(np.flatnonzero(legal), legal.shape[1])
        totals = self.observations.totals_after()[games, numbers]
        starts = np.searchsorted(games, np.arange(len(self.observations) + 1))
        return starts.tolist(), numbers.tolist(), in_units(totals, self.scale).tolist()

    def moves(self, row: int) -> tuple[Move, ...]:
        """This is where a plain strategy's time goes, hence the bare tuples."""
        starts, numbers, totals = self._legal
        shapes = move_shapes(self.rules.hand_size)
        new = tuple.__new__
        hand = operator.itemgetter(*self["hand.cards"][row])(self.cards[self["face"][row]])
        moves = []
        for index in range(starts[row], starts[row + 1]):
            number = numbers[index]
            kind, take = shapes[number]
            moves.append(new(Move, (kind, take(hand), totals[index], number)))
        return tuple(moves)
