"""Choosing values for blank cells, so that a deck is even and yet has character.

A value's place is where it lies on its attribute's scale, from 0 to 1. Each card is first given
places to wish for, some high and some low. Then each in turn takes the best of many nearby values.
"""

import itertools
import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from cardsim._common import Flags, Floats
from cardsim._game import Deck, DistinctCards, SetValue, apply_edits, intent_of

from .kept import Kept, KeptRules, leanings
from .scales import scales_of

_USUAL_VALUES = list(map(Decimal, range(1, 11)))
_FEWEST_TO_GO_BY = 3  # Different values of an attribute, or finished cards of a tier.
_SWEEPS = 6
_OPTIONS = 200
_STRIDE = 0.15
# In places: from each tier to the next, and at most from the lowest to the highest.
_TIER_GAP = 0.11
_ALL_GAPS = 0.36
_IDENTITY = 7  # How strongly an element's leaning sways its cards' wishes, against chance.
# In places: a card is good at something above the first, and poor at something below the second.
# Two cards are alike if they differ by less than the third, on average.
_GOOD = 0.6
_POOR = 0.4
_ALIKE = 0.05
# Each of these costs 1, in places: a card so far from its tier, and a value so far from its wish.
_OFF_TIER = 0.012
_OFF_WISH = 0.35
# The costs of a value that the whole deck has, and of each flaw.
_FOR_TIES = 12
_FOR_FLAW = np.array([6, 6, 12, 20])
_OWN = 3  # The first features are of the card's own values. The rest are of its element.
# Of the average size of an element.
_SMALL = 0.65
_ENOUGH = 0.85


def is_small(cards: DistinctCards) -> Flags:
    """By element: whether it lacks cards, which higher values must not make up for."""
    return np.asarray(cards.element_sizes <= _SMALL * cards.element_sizes.mean())


def enough_cards(cards: DistinctCards) -> int:
    """For an element."""
    return math.ceil(_ENOUGH * len(cards.deck) / len(cards.deck.elements))


class Filling:
    """`is_blank` and `values` are [distinct cards, attributes]. The values keep every rule."""

    def __init__(
        self, cards: DistinctCards, is_blank: Flags, seed: int, keeps_best: bool = False
    ) -> None:
        self._cards = cards
        self._is_blank = is_blank
        self.values = cards.values.copy()
        # The legacy generator, whose numbers NumPy promises never to change.
        self._random = np.random.RandomState(seed % 2**32)
        self._samples = self._values_to_go_by()
        scales = list(scales_of(cards.deck, intent_of(cards.deck), self._samples).values())
        self._low, high, self._step = np.array([scale[:3] for scale in scales], float).T
        self._last = (high - self._low + self._step / 1000) // self._step
        self._span = np.where(self._last, self._last * self._step, np.inf)
        # Sets are won by their size where an attribute's values are close together, as 4 to 6 are.
        say = cards.on_die * (high - self._low) / np.maximum(abs(high), self._span)
        self._say = say / say.sum() if say.sum() else cards.on_die
        self._has_own_range = [scale.is_strict for scale in scales]
        self._ranks = np.where(cards.tiers < len(cards.deck.tiers), cards.tiers, 0)
        self._gap = min(_TIER_GAP, _ALL_GAPS / max(1, self._ranks.max()))
        self._tier_leads = self._gap * (self._ranks - self._ranks.mean())[:, None]
        self._played: list[tuple[Floats, Floats]] = []
        self._usual_fit = np.zeros(_OWN)
        self._weights = np.eye(self._features(self.values, 0).shape[1])[0]

        free_cells = {
            (card, column): scales[column]._replace(max_change=None, is_strict=True)
            for card, column in np.argwhere(is_blank).tolist()
        }
        self.values = np.where(is_blank, self._on_scale(0.5 + self._tier_leads), self.values)
        self._kept = Kept(KeptRules(DistinctCards(self.deck()), scales).bounds, is_blank.shape)
        for cell, value in self._kept.repairs(self.values, free_cells).items():
            self.values[cell] = value
        # Nothing new may pass a card's best attribute, unless the designer gave it a range.
        self._highest = np.full(self.values.shape, np.inf)
        if keeps_best:
            best = np.maximum(cards.values.max(axis=1, keepdims=True), self._low)
            self._highest = np.where(self._has_own_range, np.inf, best)
        # The given values and the rules may give an element an identity, which its cards wish for.
        self._wishes = self._wished(leanings(cards, self._places(self.values))[cards.elements])
        self._settle()

    def _values_to_go_by(self) -> list[list[Decimal]]:
        """By attribute: those that it has been given, or else those of the nearest in size."""
        cards = self._cards
        given = []
        for column, is_blank in enumerate(self._is_blank.T):
            values = [cards.cards[card].values[column] for card in np.flatnonzero(~is_blank)]
            is_enough = len(set(values)) >= _FEWEST_TO_GO_BY or len(values) > is_blank.sum()
            given.append(values if is_enough else [])
        models = [values for values in given if len(set(values)) > 1] or [_USUAL_VALUES]
        return [
            values or min(models, key=lambda model: abs(np.median(np.array(model, float)) - usual))
            for values, usual in zip(given, np.median(cards.values, axis=0), strict=True)
        ]

    def _places(self, values: Floats) -> Floats:
        return np.asarray((values - self._low) / self._span)

    def _on_scale(self, places: Floats) -> Floats:
        return np.asarray(
            (self._low + (places * self._last).round().clip(0, self._last) * self._step).round(6)
        )

    def _wished(self, leaning: Floats) -> Floats:
        """Each card's values are spread from low to high, about the level of its tier."""
        shape = self.values.shape
        order = (_IDENTITY * leaning + self._random.normal(size=shape)).argsort().argsort()
        shares = (order + self._random.uniform(size=shape)) / shape[1]
        shares = (shares + self._tier_leads).clip(0, 1)
        usual = [
            np.quantile(np.array(sample, float), share)
            for sample, share in zip(self._samples, shares.T, strict=True)
        ]
        return self._on_scale(
            np.where(self._has_own_range, shares, self._places(np.transpose(usual)))
        )

    def _features(self, values: Floats, elements: NDArray[np.int16] | int) -> Floats:
        """What makes such cards strong: high values, extreme ones, and fitting their element."""
        cards = self._cards
        leads = 2 * self._places(values).clip(-1, 2) - 1
        members = np.equal.outer(range(len(cards.element_sizes)), cards.elements) * cards.copies
        kin = members @ (2 * self._places(self.values).clip(-1, 2) - 1) / len(cards.deck)
        terms = [
            leads / 2,
            leads**2,
            leads**3,
            leads * kin[elements],
            kin[elements],
            np.log(cards.element_sizes)[elements, None],
        ]
        features = np.stack(np.broadcast_arrays(*terms), 1) @ self._say
        # A small element counts as a usual one, since higher values must not make up for it.
        features[is_small(cards)[np.broadcast_to(elements, len(values))], _OWN:] = self._usual_fit
        return np.asarray(features)

    def shaken(self) -> Deck:
        """A deck with uneven cards, from whose games it can learn what a value is worth."""
        shifts = self._random.normal(0, _STRIDE, (len(self.values), 1))
        return self.deck(self._on_scale(self._places(self.values) + shifts))

    def learn(self, deck: Deck, effects: Floats) -> None:
        """Weigh the features by the games of this deck and of all before, and choose again."""
        is_usual = ~is_small(self._cards)[self._cards.elements]
        values = DistinctCards(deck).values
        rows = self._features(values, self._cards.elements)[is_usual]
        self._usual_fit = rows[:, _OWN:].mean(axis=0)
        self._played.append(
            (rows - rows.mean(axis=0), effects[is_usual] - effects[is_usual].mean())
        )
        rows, effects = map(np.concatenate, zip(*self._played, strict=True))
        weights = np.linalg.solve(rows.T @ rows + 1e-3 * np.eye(rows.shape[1]), rows.T @ effects)
        # In places, as far as one more of them makes a card stronger.
        if (per_place := weights[0] + 2 * weights[2]) > 0:
            self._weights = weights / per_place
            self._settle()

    def _levels(self) -> Floats:
        """By tier: its finished cards' strength, or else all its cards', away from other tiers'."""
        strengths = self._features(self.values, self._cards.elements) @ self._weights
        members = np.equal.outer(range(self._ranks.max() + 1), self._ranks)
        finished = members & ~self._is_blank.any(axis=1)
        sizes = members.sum(axis=1)
        is_free = finished.sum(axis=1) < _FEWEST_TO_GO_BY
        counted = np.where(is_free[:, None], members, finished)
        levels = np.array([np.median(strengths[is_counted]) for is_counted in counted])
        for lower, higher in itertools.pairwise(range(len(levels))):
            # The smaller tier gives way more, so that the deck as a whole stays where it is.
            shift = (
                max(0, self._gap - levels[higher] + levels[lower]) / sizes[[lower, higher]].sum()
            )
            levels[lower] -= is_free[lower] * shift * sizes[higher]
            levels[higher] += is_free[higher] * shift * sizes[lower]
        return levels

    def _settle(self) -> None:
        for _ in range(_SWEEPS):
            levels = self._levels()[self._ranks]
            for card in self._random.permutation(np.flatnonzero(self._is_blank.any(axis=1))):
                options = self._options(card)
                self.values[card] = options[
                    self._costs(card, options, float(levels[card])).argmin()
                ]

    def _options(self, card: int) -> Floats:
        """Its values as they are, and others near them or near its wishes that keep the rules."""
        values = self.values[card]
        count = self.values.shape[1]
        strides = self._random.normal(0, _STRIDE, (_OPTIONS, count))
        strides *= self._random.uniform(size=strides.shape) < 0.5
        starts = np.where(np.arange(_OPTIONS)[:, None] % 4, values, self._wishes[card])
        options = np.minimum(self._on_scale(self._places(starts) + strides), self._highest[card])
        options = np.where(self._is_blank[card], options, values)
        weights = self._kept.matrix[:, card * count : (card + 1) * count]
        rows = np.unique(weights.indices)
        slack = self._kept.slack(self.values)[rows] + (options - values) @ weights[rows].T
        return np.vstack([values, options[(slack >= 0).all(axis=1)]])

    def _costs(self, card: int, options: Floats, level: float) -> Floats:
        cards = self._cards
        others = np.arange(len(self.values)) != card
        strengths = self._features(options, int(cards.elements[card])) @ self._weights
        # A few values are not asked to make up for all the rest.
        off_tier = (strengths - level) * self._is_blank[card].mean() / _OFF_TIER
        off_wish = (options - self._wishes[card]) / self._span / _OFF_WISH
        ties = (
            (options[:, None] == self.values).sum(axis=2)
            @ (cards.copies * others)
            / len(cards.deck)
        )
        is_too_high = (options > self._highest[card]).any(axis=1)
        flaws = self.flaws(card, options) @ _FOR_FLAW
        return np.asarray(
            off_tier**2 + (off_wish**2).sum(axis=1) + _FOR_TIES * ties + flaws + 1e3 * is_too_high
        )

    def flaws(self, card: int, options: Floats) -> Flags:
        """[options, 4]: whether the card would be good at nothing, poor at nothing, like another,
        and better or worse than another of its tier in everything."""
        others = np.arange(len(self.values)) != card
        places = self._places(options)
        leads = places[:, None] - self._places(self.values[others])
        is_alike = abs(leads).mean(axis=2) < _ALIKE
        is_one_sided = (leads.min(axis=2) >= 0) | (leads.max(axis=2) <= 0)
        is_peer = self._cards.tiers[others] == self._cards.tiers[card]
        is_flat = [places.max(axis=1) < _GOOD, places.min(axis=1) > _POOR]
        return np.transpose([*is_flat, is_alike.any(axis=1), (is_one_sided & is_peer).any(axis=1)])

    def edits(self, values: Floats | None = None) -> list[SetValue]:
        """One for each blank, row by row."""
        cards = self._cards
        values = self.values if values is None else values
        return [
            SetValue(cards.ids[card], cards.deck.attributes[column], float(values[card, column]))
            for card, column in np.argwhere(self._is_blank)
        ]

    def deck(self, values: Floats | None = None) -> Deck:
        return apply_edits(self._cards.deck, self.edits(values))._with_history(blanks=frozenset())
