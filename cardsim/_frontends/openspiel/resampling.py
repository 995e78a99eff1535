"""Naming a card for every transfer that a seat was not shown, so that all it did see holds.

Between two sightings a card makes a journey, by hidden transfers that carry one card each. Every
journey takes its cheapest route, and whatever causes a clash grows dearer until none is left.
Cards that are never sighted again are spare: they fill the other hidden transfers at random.
"""

import bisect
import functools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from cardsim._engine import FACE_UP, HAND, PILE, PLACES, STOCK, Event, GameSetup, answer_to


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
        self.events = events
        self.cards = len(setup.deck)
        self.transfers = _transfers(setup, events)
        self.hidden = [
            index for index, transfer in enumerate(self.transfers) if transfer.card is None
        ]
        self.sightings: list[list[int]] = [[] for _ in range(self.cards)]
        for index, transfer in enumerate(self.transfers):
            if transfer.card is not None:
                self.sightings[transfer.card].append(index)
        self.answer_to = functools.lru_cache(4096)(functools.partial(answer_to, setup))


def _transfers(setup: GameSetup, events: Sequence[Event]) -> list[Transfer]:
    folds_are_forced = setup.rules.concede == "when-unable"
    transfers = []
    played: list[Transfer] = []
    stock_size = len(setup.deck)
    face = 0
    last_lay = ()
    for index, (kind, *details) in enumerate(events):
        if kind == "roll":
            face = details[0]
        elif kind == "win":
            transfers += [transfer._replace(target=PILE + details[0]) for transfer in played]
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


# Costs are on the scale of the noise that makes routes random, which is below 1 for a transfer.
_TAKEN = 4.0
_TOLL = 0.5
# Redealing a whole hand is unbiased but can be slow; mending one card at a time is quick.
_REDEALS = 24
_MENDS_PER_LURE = 8
_MENDS_PER_SHAKE = 64
_CHANCE_OF_BLAMING_ANY = 0.1
_CLASHES_PER_TRANSFER = 20
_ATTEMPTS = 20


def name_hidden_cards(evidence: Sightings, generator: random.Random) -> dict[int, int]:
    """By the index of each event with a hidden card: a card that it may have been."""
    patience = _CLASHES_PER_TRANSFER * (len(evidence.hidden) + evidence.cards)
    for attempt in range(1, _ATTEMPTS + 1):
        routing = _Routing(evidence, generator)
        if routing.settle(attempt * patience):
            return {
                evidence.transfers[index].event: routing.carried[index] for index in evidence.hidden
            }
    raise RuntimeError(
        "The search for a deal that fits this history gave up. Try another seed; in the full "
        "game, lower the rule max_rounds, since a long history leaves very few deals that fit."
    )


class _Routing:
    """Transfers are known by their index, and a journey by the transfer that ends it."""

    def __init__(self, evidence: Sightings, generator: random.Random) -> None:
        self._evidence = evidence
        self._transfers = evidence.transfers
        self._generator = generator
        self._last_sighting = [max(seen, default=-1) for seen in evidence.sightings]
        self.carried: dict[int, int] = {}  # By transfer: its card.
        self._where = [STOCK] * evidence.cards  # By card, just before the transfer `_now`.
        self._now = 0
        self._routes: dict[int, tuple[int, ...]] = {}  # By journey: the latest that it took.
        self._owners: dict[int, int] = {}  # By hidden transfer: the journey that takes it.
        self._unrouted = [
            index for index, transfer in enumerate(self._transfers) if transfer.card is not None
        ]
        self._unrouted.reverse()
        # By transfer: the tolls for taking it, and for being left behind by it.
        self._taking = [0.0] * len(self._transfers)
        self._staying = [0.0] * len(self._transfers)
        # By journey and forced fold: the toll for being in the hand that folds.
        self._holding: defaultdict[int, dict[int, float]] = defaultdict(dict)
        self._clashes: Counter[int] = Counter()

    def settle(self, clashes_allowed: int) -> bool:
        for _ in range(len(self._unrouted) + clashes_allowed):
            if self._unrouted:
                self._route(self._unrouted.pop())
            elif self._follow_to_the_end():
                return True
        return False

    def _route(self, journey: int) -> None:
        card = self._transfers[journey].card
        assert card is not None
        route = self._cheapest_route(journey, card)
        # Tolls must also fall, or those on the transfers that most journeys want rise for ever.
        for index in self._routes.get(journey, ()):
            if index not in self._owners and index not in route:
                self._taking[index] = max(0.0, self._taking[index] - _TOLL)
        self._routes[journey] = route
        for index in route:
            if index in self._owners:
                self._taking[index] += _TOLL
                self._give_up(self._owners[index])
            self._rewind(index)
            self._owners[index] = journey
            self.carried[index] = card

    def _cheapest_route(self, journey: int, card: int) -> tuple[int, ...]:
        transfers = self._transfers
        hidden = self._evidence.hidden
        sightings = self._evidence.sightings[card]
        earlier = sightings.index(journey)
        start = sightings[earlier - 1] if earlier else -1
        costs = [math.inf] * PLACES
        costs[transfers[start].target if earlier else STOCK] = 0.0
        routes: list[tuple[int, ...]] = [()] * PLACES
        holding = self._holding[journey]
        noise = self._generator.random
        for index in hidden[bisect.bisect(hidden, start) : bisect.bisect(hidden, journey)]:
            _, source, target, _, _ = transfers[index]
            if costs[source] < math.inf:
                here = costs[source] + holding.get(index, 0.0)
                onward = here + self._taking[index] + _TAKEN * (index in self._owners) + noise()
                costs[source] = here + self._staying[index]
                if onward < costs[target]:
                    costs[target] = onward
                    routes[target] = (*routes[source], index)
        return routes[transfers[journey].source]

    def _give_up(self, journey: int) -> None:
        for index in self._routes[journey]:
            self._rewind(index)
            del self._owners[index], self.carried[index]
        self._unrouted.append(journey)

    def _rewind(self, index: int) -> None:
        while self._now > index:
            self._now -= 1
            self._where[self.carried[self._now]] = self._transfers[self._now].source

    def _follow_to_the_end(self) -> bool:
        """Move the cards, up to the first clash. Something is then undone, and False returned."""
        for index in range(self._now, len(self._transfers)):
            _, source, target, card, unanswered = self._transfers[index]
            if unanswered:
                hand = self._cards_at(source)
                if answer := self._evidence.answer_to(*unanswered, hand):
                    self._weaken(hand, answer)
                    return False
            if card is None:
                card = self.carried[index] if index in self._owners else self._spare_card(source)
            if card is None:
                self._lure_a_journey()
                return False
            self.carried[index] = card
            self._where[card] = target
            self._now = index + 1
        return True

    def _cards_at(self, place: int) -> tuple[int, ...]:
        return tuple([card for card, where in enumerate(self._where) if where == place])

    def _is_spare(self, card: int) -> bool:
        return self._last_sighting[card] < self._now

    def _journey_of(self, card: int) -> int:
        sightings = self._evidence.sightings[card]
        return sightings[bisect.bisect_left(sightings, self._now)]

    def _spare_card(self, place: int) -> int | None:
        """The same one as before if it will do, so that mending one hand spoils no other."""
        card = self.carried.get(self._now)
        if card is not None and self._where[card] == place and self._is_spare(card):
            return card
        spare = [card for card in self._cards_at(place) if self._last_sighting[card] < self._now]
        return self._generator.choice(spare) if spare else None

    def _weaken(self, hand: tuple[int, ...], answer: list[int]) -> None:
        """Undo how this hand came to hold an answer, since its player was forced to fold."""
        fold = self._now
        self._clashes[fold] += 1
        # The only hands that fit may need a sighted card, so a spare one is usually blamed first.
        spare = [card for card in answer if self._is_spare(card)]
        blames_any = not spare or self._generator.random() < _CHANCE_OF_BLAMING_ANY
        culprit = self._generator.choice(answer if blames_any else spare)
        if not self._is_spare(culprit):
            tolls = self._holding[self._journey_of(culprit)]
            tolls[fold] = tolls.get(fold, 0.0) + 2 * _TOLL
            self._give_up(self._journey_of(culprit))
        elif self._clashes[fold] <= _REDEALS:
            self._redeal({card for card in hand if self._is_spare(card)})
        elif self._clashes[fold] % _MENDS_PER_SHAKE == 0:
            self._shake(self._clashes[fold] // 2)
        elif self._clashes[fold] % _MENDS_PER_LURE == 0:
            self._displace(culprit)
        elif self._clashes[fold] % 2:
            self._exchange(culprit)
        else:
            self._redeal({culprit})

    def _exchange(self, spare_card: int) -> None:
        """The weak card that this hand needs may have been dealt to another."""
        spare = [card for card in range(len(self._where)) if self._is_spare(card)]
        partner = self._generator.choice(spare)
        swapped = {spare_card: partner, partner: spare_card}
        for index in reversed(self._unsighted_transfers(swapped)):
            self._rewind(index)
            self.carried[index] = swapped[self.carried[index]]

    def _displace(self, spare_card: int) -> None:
        """No other spare card has done better, so lure a journey into one of its transfers."""
        index = self._generator.choice(self._unsighted_transfers([spare_card]))
        self._rewind(index)
        del self.carried[index]
        self._lure_a_journey()

    def _shake(self, count: int) -> None:
        """Mending has got stuck, so choose the latest hidden transfers afresh."""
        for tolls in self._holding.values():
            tolls.pop(self._now, None)
        for index in self._hidden_so_far()[-count:]:
            self._rewind(index)
            self._taking[index] = self._staying[index] = 0.0
            if index in self._owners:
                self._give_up(self._owners[index])
            self.carried.pop(index, None)
        self._generator.shuffle(self._unrouted)

    def _lure_a_journey(self) -> None:
        self._staying[self._now] += _TOLL
        waiting = self._cards_at(self._transfers[self._now].source)
        journeys = [self._journey_of(card) for card in waiting if not self._is_spare(card)]
        for journey in journeys:
            self._give_up(journey)
        self._generator.shuffle(self._unrouted)

    def _hidden_so_far(self) -> list[int]:
        hidden = self._evidence.hidden
        return hidden[: bisect.bisect_left(hidden, self._now)]

    def _redeal(self, spare: set[int]) -> None:
        for index in reversed(self._unsighted_transfers(spare)):
            self._rewind(index)
            del self.carried[index]

    def _unsighted_transfers(self, cards: Container[int]) -> list[int]:
        """Those so far that carry one of these cards after its last sighting."""
        return [
            index
            for index in self._hidden_so_far()
            if (card := self.carried[index]) in cards and index > self._last_sighting[card]
        ]
