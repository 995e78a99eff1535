"""What a seat has seen, as cards going from place to place."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from cardsim._engine.scalar.events import Event
from cardsim._engine.scalar.knowledge import FACE_UP, HAND, PILE, STOCK
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.search.could_answer import answer_to


class Transfer(NamedTuple):
    """A played card goes straight to the round's winner, or stays FACE_UP if there is none yet."""

    event: int  # Its event's index.
    source: int
    target: int
    card: int | None  # None if the seat was not shown it.
    # For a rival's forced fold: the face, and the lay that it could not answer.
    unanswered: tuple[int, tuple[int, ...]] | None = None


class Sightings:
    """The transfers of one seat's history, in order, and where each card was sighted."""

    def __init__(self, setup: GameSetup, events: Sequence[Event]) -> None:
        self.events, self.cards = events, len(setup.deck)
        self.transfers = _transfers(setup, events)
        self.hidden = [index for index, each in enumerate(self.transfers) if each.card is None]
        self.sightings: list[list[int]] = [[] for _ in range(self.cards)]
        for index, transfer in enumerate(self.transfers):
            if transfer.card is not None:
                self.sightings[transfer.card].append(index)
        self.answer_to = functools.lru_cache(4096)(functools.partial(answer_to, setup))


def _transfers(setup: GameSetup, events: Sequence[Event]) -> list[Transfer]:
    folds_are_forced = setup.rules.concede == "when-unable"
    transfers: list[Transfer] = []
    played: list[Transfer] = []
    stock_size, face, last_lay = len(setup.deck), 0, ()
    for index, (kind, *details) in enumerate(events):
        if kind == "roll":
            face = details[0]
        elif kind == "win":
            transfers += [each._replace(target=PILE + details[0]) for each in played]
            played = []
        elif kind == "lay":
            last_lay = tuple(details[1])
            played += [Transfer(index, HAND + details[0], FACE_UP, card) for card in details[1]]
        elif kind == "fold":
            seat, card = details
            unanswered = (face, last_lay) if folds_are_forced and card is None else None
            played.append(Transfer(index, HAND + seat, FACE_UP, card, unanswered))
        elif kind != "pass":
            seat, card = details
            source = STOCK if stock_size > 0 else PILE + seat
            stock_size -= 1
            if kind == "tiebreak":
                # Ahead of the round's folds, which are not yet in the pile that it comes from.
                played.insert(0, Transfer(index, source, FACE_UP, card))
            else:
                target = HAND + seat if kind == "draw" else PILE + seat
                transfers.append(Transfer(index, source, target, card))
    return transfers + played
