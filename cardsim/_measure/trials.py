"""A trial: one deck under one set of rules at one table, and the figures of its seats and cards.

A card's effect is the win share of a player who was dealt it, less the fair share.
"""

import contextlib
import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cardsim._common import Floats, InputError
from cardsim._engine import CHECKPOINTS
from cardsim._game import Deck, DistinctCards, Names, intent_of
from cardsim._running import Plan

from .estimates import Errors, Estimate, joint_z
from .totals import Totals

# The strategy that stands for a skilled player.
JUDGE = "tactician"


def fair_share(totals: Totals) -> float:
    """What each player would win if all were equal. An unfinished game is nobody's."""
    return (1 - totals.ratio("unfinished").value) / len(totals.moments["seats"])


class CardFigures:
    """Lists and arrays have an entry for each distinct card, unless they say otherwise.

    Cards that are meant to stand out are left out of every mean and spread.
    """

    def __init__(self, deck: Deck, totals: Totals) -> None:
        self._totals = totals
        self.distinct = DistinctCards(deck)
        self.counted = np.ones(len(self.distinct), bool)  # False if it is meant to stand out.
        for name in intent_of(deck).legendary:
            with contextlib.suppress(InputError):  # Another version of the deck may lack it.
                self.counted[list(Names(self.distinct).find(name).cards)] = False

        deals, won, stakes, won_squares, products, stake_squares = (
            totals.moments["cards"].astype(float).T
        )
        self._was_dealt = deals > 0
        self._resolutions = 1 / np.maximum(deals, 1)
        self._weights = self.distinct.copies * self.counted * self._was_dealt
        self._errors = totals.block_errors("cards")

        # The mean of all holders' wins is the fair share. A card that nobody was dealt is at 0.
        fair = won.sum() / stakes.sum()
        known_stakes = np.maximum(stakes, 1)
        self._fair = float(fair)  # In a single game, even where the totals are of matches.
        self.values: Floats = np.where(self._was_dealt, won / known_stakes - fair, 0)
        scatter = won_squares - 2 * fair * products + fair * fair * stake_squares
        self.noise: Floats = scatter / known_stakes**2  # The variance that chance gives each.

        # Cards without a tier make a last one of their own.
        tiers = self.distinct.tiers
        self._in_tiers = _shares(np.equal.outer(range(len(deck.tiers) + 1), tiers) * self._weights)
        self._tier_values = self.values - (self._in_tiers @ self.values)[tiers]
        self._tier_errors = self._errors - (self._in_tiers @ self._errors)[tiers]

    def effects(self, of: str = "cards", among: int = 1) -> list[Estimate]:
        """Of "cards" or "elements". `among` is as for `Estimate.jointly`."""
        z = joint_z(among)
        return [ratio.share(z).less(self._fair) for ratio in self._totals.ratios(of)]

    @functools.cached_property
    def against_tiers(self) -> list[Estimate]:
        """Each card's effect less the mean of its tier."""
        values = np.where(self._was_dealt, self._tier_values, math.nan).tolist()
        errors = map(Errors, self._tier_errors, self._resolutions.tolist())
        estimates = list(map(Estimate.around, values, errors))
        for tier, weights in enumerate(self._in_tiers):
            if np.count_nonzero(weights) == 1:
                estimates[weights.argmax()] = self._against_neighbours(tier)
        return estimates

    def _against_neighbours(self, tier: int) -> Estimate:
        """Of a card that is alone in its tier: how far it is below the tier before, or above the
        one after. A card that has no tier is held against the lowest and the highest."""
        ranked = [other for other, weights in enumerate(self._in_tiers[:-1]) if weights.any()]
        lower = [other for other in ranked if other < tier][-1:]
        higher = [other for other in ranked if other > tier][:1]
        if tier not in ranked:
            lower = ranked[:1]
            higher = ranked[-1:]
        # By the side on which it would be out of line: its lead over that neighbour.
        leads = {
            side: self._weighted_sum(
                self._in_tiers[tier] - self._in_tiers[other], self.values, self._errors
            )
            for side, others in ((-1, lower), (1, higher))
            for other in others
        }
        if not leads:
            return Estimate.around(math.nan, Errors(self._errors[0], 1))
        side = max(leads, key=lambda side: side * leads[side].value)
        return leads[side] if side * leads[side].value > 0 else leads[side].less(leads[side].value)

    @functools.cached_property
    def judged(self) -> list[Estimate]:
        """What each card is judged by: against its tier, if the deck has tiers."""
        return self.against_tiers if self.distinct.deck.tiers else self.effects()

    @functools.cached_property
    def elements_against_tiers(self) -> list[Estimate]:
        """For each element, the mean of its cards'."""
        members = np.equal.outer(range(len(self.distinct.deck.elements)), self.distinct.elements)
        return [
            self._weighted_sum(weights, self._tier_values, self._tier_errors)
            for weights in _shares(members * self._weights)
        ]

    @functools.cached_property
    def tiers(self) -> list[Estimate]:
        """The mean effect of each tier, weakest first."""
        return [
            self._weighted_sum(weights, self.values, self._errors)
            for weights in self._in_tiers[:-1]
        ]

    @functools.cached_property
    def tier_gaps(self) -> dict[tuple[str, str], Estimate]:
        """How far each tier is above the one before, by the names of the two."""
        names = self.distinct.deck.tiers
        measured = [tier for tier in range(len(names)) if self._in_tiers[tier].any()]
        return {
            (names[lower], names[higher]): self._weighted_sum(
                self._in_tiers[higher] - self._in_tiers[lower], self.values, self._errors
            )
            for lower, higher in itertools.pairwise(measured)
        }

    @functools.cached_property
    def spread(self) -> Estimate:
        """The standard deviation of the cards' true effects: what chance adds is taken out."""
        weights = _shares(self._weights)
        return self._spread(self.values - weights @ self.values, weights)

    @functools.cached_property
    def tier_spread(self) -> Estimate:
        """The same within tiers. Without tiers, it is the spread."""
        return self._spread(self._tier_values, self._in_tiers.sum(axis=0))

    def _weighted_sum(self, weights: Floats, values: Floats, errors: Floats) -> Estimate:
        value = float(weights @ values) if weights.any() else math.nan
        return Estimate.around(value, Errors(weights @ errors, 1 / self._totals.games))

    def _spread(self, deviations: Floats, parts_in_mean: Floats) -> Estimate:
        weights = _shares(self._weights)
        games = self._totals.games
        square = float(weights @ (deviations**2 - self.noise * (1 - parts_in_mean)))
        value = math.sqrt(max(square, 0))
        errors = Errors(2 * (weights * deviations) @ self._errors, (2 * value + 1 / games) / games)
        low = math.sqrt(max(square - errors.margin(), 0))
        return Estimate(value, low, math.sqrt(value**2 + errors.margin()), errors, is_root=True)


def _shares(weights: Floats) -> Floats:
    """Whole-number weights, scaled to add up to 1 along the last axis unless all are 0."""
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1))


@dataclass(frozen=True)
class Trial:
    plan: Plan
    totals: Totals
    skill: Totals | None = None  # The judge, among players who move at random.
    child: Totals | None = None  # A child, among judges.
    estimates: dict[str, Estimate] = field(default_factory=dict)  # The metrics worked out so far.

    @property
    def all_games(self) -> int:
        return sum(totals.games for totals in (self.totals, self.skill, self.child) if totals)

    @property
    def fair_share(self) -> float:
        return fair_share(self.totals)

    @functools.cached_property
    def cards(self) -> CardFigures:
        return CardFigures(self.plan.deck, self.totals)

    @functools.cached_property
    def seats(self) -> list[Estimate]:
        return [ratio.share() for ratio in self.totals.ratios("seats")]

    @property
    def seat_gap(self) -> Estimate:
        """The best seat's share less the worst's. Its interval allows for picking the extremes."""
        z = joint_z(self.plan.players)
        seats = [ratio.share(z) for ratio in self.totals.ratios("seats")]
        shares, lows, highs = zip(*seats, strict=True)
        return Estimate(
            max(shares) - min(shares), max(0.0, max(lows) - min(highs)), max(highs) - min(lows)
        )

    @functools.cached_property
    def comebacks(self) -> dict[int, Estimate]:
        """By round: the share of wins that do not go to the one player in front after it."""
        ratios = zip(CHECKPOINTS, self.totals.ratios("comebacks"), strict=True)
        return {after: ratio.share() for after, ratio in ratios if ratio.whole}


Trials = Mapping[int, Trial]  # By the number of players.
