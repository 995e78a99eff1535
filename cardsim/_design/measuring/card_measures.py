"""The effects of cards, as they are and against their tiers, and how widely they spread."""

import itertools
import math
from typing import Any

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.messages import Message
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import (
    Floats,
    Measure,
    block_errors,
    effect_of,
    fair_share,
    measures_of,
    standard_error,
    student,
    used_blocks,
)
from cardsim._design.measuring.run_totals import RunTotals
from cardsim._running.plan import Settings


def _card_errors(totals: RunTotals) -> Floats:
    """[designs, blocks]"""
    won, stakes = used_blocks(totals, totals.sums["card_blocks"])
    return block_errors(won, stakes)


def card_measures(plan: Settings, totals: RunTotals) -> list[Measure]:
    """By design."""
    fair, labels = fair_share(plan, totals), distinct_cards(plan.deck).labels
    names = [Message("common.text", "{text}", text=label) for label in labels]
    by_card = zip(names, totals.ratios("cards"), _card_errors(totals), strict=True)
    return [
        Measure(name, "points", effect_of(ratio, fair), errors, 1 / max(1, ratio.deals))
        for name, ratio, errors in by_card
    ]


def effects_and_noise(totals: RunTotals) -> tuple[Floats, Floats]:
    """By design: its holders' win share less all holders', and that figure's sampling variance."""
    deals, won, stakes, won_squares, products, stake_squares = totals.sums["cards"].T.astype(float)
    mean = won.sum() / stakes.sum()
    known = np.maximum(stakes, 1)
    scatter = won_squares - 2 * mean * products + mean * mean * stake_squares
    return np.where(deals > 0, won / known - mean, 0), scatter / known**2


def measured(label: Message, value: float, errors: Floats, grain: float) -> Measure:
    margin = student(len(errors) - 1) * standard_error(errors, grain)
    return Measure(label, "points", Estimate(value, value - margin, value + margin), errors, grain)


class AgainstTiers:
    """Each card's effect less the mean of its tier. Without tiers, the whole deck is one.

    `counted` says, by design, which cards to take.
    """

    def __init__(self, plan: Settings, totals: RunTotals, counted: Any = True) -> None:
        self._designs = designs = distinct_cards(plan.deck)
        self._totals, self._fair = totals, fair_share(plan, totals)
        deals, won, stakes = totals.sums["cards"].T[:3].astype(float)
        self._grains = 1 / np.maximum(deals, 1)
        self._weights = designs.copies * counted * (deals > 0)
        # [tiers, designs]: each card's part in its tier's mean.
        self._parts = np.equal.outer(range(len(plan.deck.tiers) + 1), designs.tiers) * self._weights
        self._parts = self._parts / np.maximum(self._parts.sum(axis=1, keepdims=True), 1)
        effects, errors = won / np.maximum(stakes, 1) - self._fair, _card_errors(totals)
        self._means, self._mean_errors = self._parts @ effects, self._parts @ errors
        self.effects: Floats = np.where(deals > 0, effects - self._means[designs.tiers], np.nan)
        self._errors = errors - self._mean_errors[designs.tiers]

    def cards(self) -> list[Measure]:
        labels = (Message("common.text", "{text}", text=label) for label in self._designs.labels)
        rows = zip(labels, self.effects.tolist(), self._errors, self._grains, strict=True)
        return [measured(*each) for each in rows]

    def _mean_of(self, name: str, weights: Floats, effects: Floats, errors: Floats) -> Measure:
        label, size = Message("common.text", "{text}", text=name), weights.sum()
        value = float(weights @ np.nan_to_num(effects) / size) if size else math.nan
        return measured(label, value, weights @ errors / (size or 1), 1 / self._totals.games)

    def elements(self) -> list[Measure]:
        """The mean of each one's cards."""
        return [
            self._mean_of(
                name, self._weights * (self._designs.elements == n), self.effects, self._errors
            )
            for n, name in enumerate(self._designs.deck.elements)
        ]

    def tiers(self) -> list[Measure]:
        """The mean effect of each, weakest first. It is NaN if none of its cards is counted."""
        known, numbers = self._parts.any(axis=1), np.arange(len(self._parts))
        return [
            self._mean_of(name, 1.0 * known * (numbers == n), self._means, self._mean_errors)
            for n, name in enumerate(self._designs.deck.tiers)
        ]

    def gaps(self) -> dict[tuple[int, int], Measure]:
        """How far each tier is above the one before, by the numbers of the two."""
        tiers, found = self.tiers(), {}
        known = [n for n, tier in enumerate(tiers) if math.isfinite(tier.estimate.value)]
        for low, high in itertools.pairwise(known):
            label = Message(
                "design.tier_gap",
                "Lead of {higher} over {lower}",
                lower=tiers[low].label,
                higher=tiers[high].label,
            )
            gap, errors = (
                self._means[high] - self._means[low],
                tiers[high].errors - tiers[low].errors,
            )
            found[low, high] = measured(label, float(gap), errors, tiers[low].grain)
        return found

    def spread(self) -> Measure:
        own_parts = self._parts[self._designs.tiers, np.arange(len(self._designs))]
        label, effects = (
            Message("design.tier_spread", "Spread within tiers"),
            np.nan_to_num(self.effects),
        )
        return _spread(label, self._totals, self._weights / self._weights.sum(), effects, own_parts)


def spread_of(plan: Settings, totals: RunTotals, counted: Any = True) -> Measure:
    """The standard deviation of the cards' true effects: what chance adds is taken out."""
    weights = distinct_cards(plan.deck).copies * counted
    weights, effects = weights / weights.sum(), effects_and_noise(totals)[0]
    return _spread(
        Message("design.spread", "Spread of card effects"),
        totals,
        weights,
        effects - weights @ effects,
        weights,
    )


def _spread(
    label: Message, totals: RunTotals, weights: Floats, effects: Floats, own_parts: Floats
) -> Measure:
    """`effects` are counted from a mean, in which each card has its own part."""
    square = float(weights @ (effects * effects - effects_and_noise(totals)[1] * (1 - own_parts)))
    errors = 2 * (weights * effects) @ _card_errors(totals)
    grain = (2 * math.sqrt(max(square, 0)) + 1 / totals.games) / totals.games
    margin = student(len(errors) - 1) * standard_error(errors, grain)
    ends = (square, square - margin, max(square, 0) + margin)
    estimate = Estimate(*(math.sqrt(max(0.0, each)) for each in ends))
    return Measure(label, "points", estimate, errors, grain, is_root=True)


def spreads_of(plan: Settings, totals: RunTotals, counted: Any = True) -> dict[str, Measure]:
    """By the name that JSON and tables give each. The last is the one that should be small."""
    found = {"spread": spread_of(plan, totals, counted)}
    if plan.deck.tiers:
        found["tier_spread"] = AgainstTiers(plan, totals, counted).spread()
    return found


def figures_of(plan: Settings, totals: RunTotals) -> dict[str, Measure]:
    """Of a run that kept track of cards: the strategies' wins, the spreads, and the rest."""
    measures = measures_of(plan, totals)
    wins = {name: each for name, each in measures.items() if name.startswith("strategy_")}
    return wins | spreads_of(plan, totals) | measures
