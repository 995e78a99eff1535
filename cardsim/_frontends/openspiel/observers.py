"""What OpenSpiel is told that a seat sees. Cards are named by number, never by a rival's slot."""

import functools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from cardsim._engine.scalar import events
from cardsim._engine.scalar.knowledge import FACE_DOWN, FACE_UP, HAND, PILE, STOCK
from cardsim._engine.scalar.state import NO_CARD
from cardsim._engine.scalar.stepping import WatchedGame


@functools.lru_cache(maxsize=2**16)
def _words(packed: int) -> str:
    kind, seat, detail = events.unpack(packed)
    if kind == events.LAID_MORE:
        return f"+{detail}"
    if kind == events.ROLLED:
        return f"\nroll {detail}"
    words = f", {seat} {events.EVENT_NAMES[kind]}"
    if kind in (events.PASSED, events.WON):
        return words
    return f"{words} {'?' if detail == NO_CARD else detail}"


def log_text(log: Iterable[int]) -> str:
    """A line for each round, such as `roll 2, 0 draw 7, 1 draw ?, 0 lay 3+7, 1 fold ?, 0 pass`."""
    return "".join(map(_words, log))


class HistoryObserver:
    """The information state: every event as the seat saw it. It has no tensor."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: dict[str, Any] = {}

    def set_from(self, state: Any, player: int) -> None:
        pass

    def string_from(self, state: Any, player: int) -> str:
        return f"seat {player}{log_text(state.position.log_seen_by(player))}"


class TableObserver:
    """The observation: the table as it stands, and where the seat can tell that cards may be."""

    def __init__(self, start: WatchedGame) -> None:
        setup = start.setup
        players, cards = setup.players, len(setup.deck)
        by_seat = (first + seat for first in (HAND, PILE, FACE_DOWN) for seat in range(players))
        self._places = [STOCK, FACE_UP, *by_seat]
        self._largest_value = max(1, int(np.abs(setup.values).max())) / setup.deck.scale
        shapes = {
            **dict.fromkeys(("seat", "mover", "leader", "in_round", "totals"), (players,)),
            **dict.fromkeys(("hand_sizes", "pile_sizes"), (players,)),
            **dict.fromkeys(("stock_size", "own_piles"), (1,)),
            "face": (len(setup.deck.die),),
            "laid_elements": (players, len(setup.deck.elements)),
            "hand": (setup.rules.hand_size, cards),
            "possible_places": (len(self._places), cards),
        }
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: Any, player: int) -> None:
        position: WatchedGame = state.position
        parts, deck = self.dict, position.setup.deck
        self.tensor.fill(0)
        parts["seat"][player] = parts["leader"][position.leader] = 1
        if position.mover is not None:
            parts["mover"][position.mover] = 1
        parts["in_round"][position.in_round] = 1
        parts["totals"][:] = [float(total) / self._largest_value for total in position.totals]
        parts["hand_sizes"][:] = [len(hand) / len(parts["hand"]) for hand in position.hands]
        parts["pile_sizes"][:] = [len(pile) / len(deck) for pile in position.piles]
        parts["stock_size"][0] = len(position.stock) / len(deck)
        parts["own_piles"][0] = position.own_piles
        if position.face:
            parts["face"][position.face - 1] = 1
        for seat, element in enumerate(position.laid_elements):
            if element is not None and position.face:
                parts["laid_elements"][seat, deck.elements.index(element)] = 1
        for slot, card in enumerate(position.slots(player)):
            if card != NO_CARD:
                parts["hand"][slot, card] = 1
        parts["possible_places"][:] = position.possible_places(player)[self._places]

    def string_from(self, state: Any, player: int) -> str:
        position: WatchedGame = state.position
        slots = " ".join("-" if card == NO_CARD else str(card) for card in position.slots(player))
        this_round = log_text(position.log_seen_by(player)).rpartition("\n")[2]
        return (
            f"seat {player}, hand {slots}, leader {position.leader}, stock {len(position.stock)}, "
            f"hands {[len(hand) for hand in position.hands]}, "
            f"piles {[len(pile) for pile in position.piles]}\n{this_round}"
        )
