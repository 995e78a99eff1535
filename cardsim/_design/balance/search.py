"""Choosing the edits that the models like best: one by one, and then by exchanges. No games.

The search makes two things small: unevenness, and the losses that evenness must not be bought with.
Every cost is a share of the unevenness that the deck had at first.
"""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardsim._common import Flags, Floats
from cardsim._measure import ROUNDS, SKILL, TIED_ROUNDS, Estimate, Goal, Trial

from .allowed_edits import COPIES, ELEMENT, AllowedEdits, Edits
from .models import EditedDeck, EffectModel, Features, GuardModel, PlayedDeck

Targets = dict[str, Goal]  # The designer's own, by the name of the metric.

EVEN_ENOUGH = 0.002  # A spread under a fifth of a point is not worth a designer's time.
# Neighbouring tiers keep this part of their gap, and are brought at least this far apart.
KEPT_GAP = 0.75
LEAST_GAP = 0.005
# As parts of the tolerance: how far a fine card may be taken, and how much further an uneven one.
_SAFE_EFFECT = 0.85
_DRIFT = 0.25
_SURELY = 3  # Standard errors.
_PRICE_OF_CROWDING = 4.0
_PRICE_OF_SPOILING = 3.0
# For each allowance: that is used, by which a target is missed, and by which one is overstepped.
_PRICE_OF_LOSS = 0.02
_PRICE_OF_MISSED_TARGET = 5.0
_FORBIDDEN = 30.0

_SHORT_LIST = 3  # Edits of each kind.
# The price of overstepping a guard rises from pass to pass, so that an edit can go in before those
# that pay for it. In the last passes, at 0, overstepping is forbidden.
_FIRST_PASSES = (0.03, 0.1, 0.3, 1, 4, 0, 0)
_LATER_PASSES = (0.3, 0)
_UNGUARDED_PASSES = (1e-9, 1e-9)


class Unevenness:
    """The variance of effects within tiers, with penalties for what would spoil the theme.

    A card's deviation is its effect less the mean of its tier.
    """

    def __init__(
        self, allowed: AllowedEdits, original: PlayedDeck, tolerance: float, slack: Floats
    ) -> None:
        self._allowed = allowed
        self._original_noise = original.noise
        self._slack = slack
        self._tiers = allowed.original.tiers
        tier_count = len(allowed.original.deck.tiers)
        self._is_in_tier = np.equal.outer(range(tier_count + 1), self._tiers)
        weights, means, deviations = self.against_tiers(original.effects, [])
        # Cards without a tier make a last one, which has no place in the order.
        self._ranked_tiers = np.flatnonzero(self._is_in_tier[:tier_count] @ weights)
        self._least_gaps = np.maximum(KEPT_GAP * np.diff(means[self._ranked_tiers]), LEAST_GAP)

        # Or a strong card would be made stronger, to pay for the ties that another edit costs.
        limits = abs(deviations) + _DRIFT * tolerance * (abs(deviations) > tolerance)
        is_protected = allowed.counted & allowed.is_gentle
        self._limits = np.where(is_protected, limits.clip(_SAFE_EFFECT * tolerance), np.inf)

        variance = weights @ (deviations**2 - original.noise) / weights.sum()
        self._at_first = max(float(variance + self._crowding(means)), (2 * EVEN_ENOUGH) ** 2)

    def measured(self, deck: PlayedDeck) -> float:
        """What chance adds is taken out, and no card counts as spoiled by chance."""
        weights, means, deviations = self.against_tiers(deck.effects, deck.edits)
        at_least = (abs(deviations) - _SURELY * np.sqrt(deck.noise + self._original_noise)).clip(0)
        variance = weights @ (deviations**2 - deck.noise) / weights.sum()
        return self._cost(variance, means, at_least, weights)

    def has_reason(self, effects: Floats, edits: Edits, effect_changes: Floats) -> Flags:
        """By edit: whether it takes a card that is out of line toward its tier, takes a tier away
        from one that it is too close to, or is no edit of a value."""
        allowed = self._allowed
        cards = allowed.cards
        _, means, deviations = self.against_tiers(effects, edits)
        is_mending = deviations[cards] * np.sign(effect_changes) < -self._slack
        shifted = means + 1e-6 * np.sign(effect_changes)[:, None] * self._is_in_tier.T[cards]
        is_too_close = np.diff(means[self._ranked_tiers]).min(initial=1) < LEAST_GAP / 2
        is_parting = is_too_close & (self._crowding(shifted) < self._crowding(means))
        return np.asarray(
            (is_mending | is_parting) & allowed.counted[cards] | (allowed.columns < 0)
        )

    def predicted(self, effects: Floats, edits: Edits) -> float:
        weights, means, deviations = self.against_tiers(effects, edits)
        return self._cost(weights @ deviations**2 / weights.sum(), means, deviations, weights)

    def after_each_edit(self, effects: Floats, edits: Edits, effect_changes: Floats) -> Floats:
        """By edit, roughly: as if it followed `edits`, and changed only its own card's effect."""
        allowed = self._allowed
        cards = allowed.cards
        weights, means, deviations = self.against_tiers(effects, edits)
        old = deviations[cards]
        new = old + effect_changes
        old_weight = weights[cards]
        new_copies = allowed.numbers * allowed.counted[cards]
        new_weight = np.where(allowed.columns == COPIES, new_copies, old_weight)
        squares = weights @ deviations**2 + new_weight * new**2 - old_weight * old**2
        variance = squares / (weights.sum() + new_weight - old_weight).clip(1)

        tier_sizes = (self._is_in_tier @ weights).clip(1)[self._tiers[cards]]
        shift_of_tier = (new_weight * new - old_weight * old) / tier_sizes
        crowding = self._crowding(means + shift_of_tier[:, None] * self._is_in_tier.T[cards])
        spoiling = _spoiling(deviations, self._limits)
        spoiling = spoiling.sum() - spoiling[cards] + _spoiling(new, self._limits[cards])
        return np.asarray((variance + crowding + spoiling) / self._at_first)

    def _cost(self, variance: float, means: Floats, deviations: Floats, weights: Floats) -> float:
        spoiling = _spoiling(deviations, self._limits) @ (weights > 0)
        return float(variance + self._crowding(means) + spoiling) / self._at_first

    def against_tiers(self, effects: Floats, edits: Edits) -> tuple[Floats, Floats, Floats]:
        """Each card's weight after these edits, each tier's mean, and each card's deviation."""
        weights = self._allowed.grid(edits)[:, COPIES] * self._allowed.counted
        means = self._is_in_tier @ (weights * effects) / (self._is_in_tier @ weights).clip(1)
        return weights, means, effects - means[self._tiers]

    def _crowding(self, means: Floats) -> Floats:
        """The penalty for tiers that are too close, or out of order. The last axis is the tier."""
        shortfalls = (self._least_gaps - np.diff(means[..., self._ranked_tiers])).clip(0)
        return np.asarray(_PRICE_OF_CROWDING * (shortfalls**2).sum(axis=-1))


def _spoiling(deviations: Floats, limits: Floats) -> Floats:
    """The penalty for each card that is taken near to being uneven, or further than it was."""
    return np.asarray(_PRICE_OF_SPOILING * (abs(deviations) - limits).clip(0) ** 2)


def allowances(original: Trial) -> dict[str, Goal]:
    """By metric: goals for the change in it. They are the most that is ever given up."""
    goals = [
        Goal(TIED_ROUNDS, high=max(0.003, 0.05 * TIED_ROUNDS.of(original).value)),
        Goal(ROUNDS, high=0.01 * ROUNDS.of(original).value),
    ]
    if original.skill:
        goals.append(Goal(SKILL, low=-0.005))
    return {goal.metric.name: goal for goal in goals}


class Guards:
    """A guard is an allowance at one table. Its loss is how much of that allowance edits use.

    So a loss of 0 is no change, 1 is the most that is accepted, and below 0 is a change for the
    better. Arrays have the guards along their last axis, and the main table's ties first.
    A `margin` aims inside the bounds, so that a small error does not land outside.
    """

    def __init__(self, original: list[Trial], targets: Targets) -> None:
        self.guards = [
            (table, goal)
            for table, trial in enumerate(original)
            for goal in allowances(trial).values()
        ]
        self._original = np.array([estimate.value for estimate in self._estimates(original)])
        self._units = np.array([goal.ends[0] for _, goal in self.guards])

        # The range of losses that cost nothing. Only a target moves it.
        self._lowest = np.full(len(self.guards), -np.inf)
        self._highest = np.zeros(len(self.guards))
        for guard, (table, goal) in enumerate(self.guards):
            if target := targets.get(goal.metric.name):
                wanted = (target.high - self._original[guard]) / self._units[guard]
                if table == 0 and goal.metric is ROUNDS:
                    self._lowest[guard] = wanted - 0.5
                    self._highest[guard] = wanted + 0.5
                elif table == 0:
                    self._highest[guard] = wanted
                elif target.high > goal.metric.of(original[0]).value:
                    self._highest[guard] = np.inf  # The guard would only oppose the target.
        self.missed_at_first = np.maximum(-self._highest, self._lowest).clip(0)
        # Only the main table's guards can miss one.
        missed = itertools.compress(self.guards, self.missed_at_first)
        self.missed_targets = {goal.metric.name for _, goal in missed}
        self._prices = np.where(self.missed_at_first, _PRICE_OF_MISSED_TARGET, _PRICE_OF_LOSS)

    def _estimates(self, trials: list[Trial]) -> list[Estimate]:
        return [goal.metric.of(trials[table]) for table, goal in self.guards]

    def losses(self, deck: PlayedDeck) -> Floats:
        values = [estimate.value for estimate in self._estimates(deck.trials)]
        return np.asarray((values - self._original) / self._units)

    def noise(self, deck: PlayedDeck) -> Floats:
        """The variance of each loss."""
        errors = [estimate.errors for estimate in self._estimates(deck.trials)]
        return np.asarray([error and error.variance for error in errors] / self._units**2)

    def cost(
        self, unevenness: Floats | float, losses: Floats, margin: float, soft_price: float = 0
    ) -> Floats:
        """The whole cost of a deck. With `soft_price`, overstepping has that price for its square,
        and is not forbidden."""
        # How far each loss is past what costs nothing, and past what is accepted.
        missed = np.maximum(losses - self._highest + margin, self._lowest - losses)
        overstep = (missed - self.missed_at_first - 1 + 2 * margin).clip(0)
        wall = soft_price * overstep**2 if soft_price else _FORBIDDEN * overstep
        cost = unevenness + missed.clip(0) @ self._prices + wall.sum(axis=-1)
        if self.missed_targets:  # Targets come first, but only while the spread does not grow.
            cost += _FORBIDDEN * np.maximum(unevenness - 1 + 2 * abs(margin), 0)
        return np.asarray(cost)


class Prediction(NamedTuple):
    unevenness: float
    losses: Floats  # By guard.


@dataclass
class Search:
    features: Features
    effect_model: EffectModel
    guard_model: GuardModel
    unevenness: Unevenness
    guards: Guards
    prices: Floats  # By edit: what it must gain to be worth making.
    margin: float  # As in `Guards`.
    moves_cards = False  # If so, it is not held to the guards.

    def __post_init__(self) -> None:
        # The model may find the unedited deck less even than its games did. That must not count as
        # a spread that has grown, or every edit would go to narrow it, and none to a target.
        self._overrating = max(0, self.predict([]).unevenness - 1)

    def best(self, most_edits: int, fixed: Edits, start: Edits) -> Edits:
        """With the `fixed` edits first."""
        chosen = start
        passes = _LATER_PASSES if len(start) > len(fixed) else _FIRST_PASSES
        for soft_price in _UNGUARDED_PASSES if self.moves_cards else passes:
            for edit in chosen[len(fixed) :]:
                others = [other for other in chosen if other != edit]
                chosen = self._cheapest(
                    [chosen, *self._exchanges(edit, others, soft_price)], soft_price
                )
            while len(chosen) < most_edits:
                longer = self._cheapest([chosen, *self._extensions(chosen, soft_price)], soft_price)
                if longer == chosen:
                    break
                chosen = longer
        return chosen

    def in_order(self, edits: Edits, after: Edits) -> Edits:
        """The most useful first. The guards count, so that the first few are safe by themselves."""
        ordered = list[int]()
        left = list(edits)
        while left:
            ordered.append(left.pop(self._rough_costs(after + ordered)[0][left].argmin()))
        return ordered

    def predict(self, edits: Edits) -> Prediction:
        deck = EditedDeck(self.features, edits)
        unevenness = self.unevenness.predicted(self.effect_model.predict(deck), edits)
        return Prediction(unevenness, self.guard_model.predict(deck))

    def _rough_costs(self, chosen: Edits, soft_price: float = 0) -> tuple[Floats, Flags]:
        """By edit: the cost if it were added, and whether there is a reason to."""
        deck = EditedDeck(self.features, chosen)
        effects = self.effect_model.predict(deck)
        changes = deck.rough_changes()
        effect_changes = self.effect_model.changes(changes.card)
        unevenness = self.unevenness.after_each_edit(effects, chosen, effect_changes)
        losses = self.guard_model.predict(deck) + self.guard_model.changes(changes.deck)
        costs = self.cost(unevenness, losses, soft_price) + self.prices
        has_reason = self.unevenness.has_reason(effects, chosen, effect_changes)
        return costs, has_reason | bool(self.guards.missed_targets)

    def ranked(self, chosen: Edits, soft_price: float = 0) -> Edits:
        """The edits that may follow these and have a reason, the most promising first."""
        allowed = self.features.allowed
        costs, has_reason = self._rough_costs(chosen, soft_price)
        is_open = allowed.may_follow(chosen) & (self.moves_cards | (allowed.columns != ELEMENT))
        options = np.flatnonzero(is_open & has_reason)
        return list(options[np.argsort(costs[options], kind="stable")].tolist())

    def _exchanges(self, edit: int, others: Edits, soft_price: float) -> list[Edits]:
        """An edit that the others rest on can only be changed for another of the same cell."""
        allowed = self.features.allowed
        if allowed.holds(others):
            return [others, *self._extensions(others, soft_price)]
        same_cell = np.flatnonzero(allowed.cells == allowed.cells[edit]).tolist()
        return [[*others, other] for other in same_cell if allowed.holds([*others, other])]

    def _extensions(self, chosen: Edits, soft_price: float) -> list[Edits]:
        """The chosen edits with one more, for each of a short list of promising edits.

        Rough costs compare well only within a kind: edits of values, of copies, or moves into one
        element. So each kind has its own places on the list.
        """
        allowed = self.features.allowed
        ranked = np.array(self.ranked(chosen, soft_price), int)
        is_move = allowed.columns == ELEMENT
        kinds = np.where(is_move, 1 + allowed.numbers, allowed.columns.clip(max=0))[ranked]
        return [
            [*chosen, edit]
            for kind in np.unique(kinds)
            for edit in ranked[kinds == kind][:_SHORT_LIST].tolist()
        ]

    def _cheapest(self, options: list[Edits], soft_price: float) -> Edits:
        def cost(edits: Edits) -> float:
            return float(self.cost(*self.predict(edits), soft_price) + self.prices[edits].sum())

        return min(options, key=cost)

    def cost(self, unevenness: Floats | float, losses: Floats, soft_price: float) -> Floats:
        return self.guards.cost(unevenness - self._overrating, losses, self.margin, soft_price)
