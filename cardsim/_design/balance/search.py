"""Choosing the edits that the models like best: one by one, and then by exchanges. No games."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cardsim._design.balance.allowed_edits import ELEMENT, Edits
from cardsim._design.balance.costs import Guards, Unevenness
from cardsim._design.balance.models import EditedDeck, EffectModel, Features, GuardModel
from cardsim._measure.estimates import Floats

_SHORT_LIST = 3  # Edits of each kind.
# The price of overstepping a guard rises from pass to pass, so that an edit can go in before those
# that pay for it. In the last passes, at 0, overstepping is forbidden.
_FIRST_PASSES, _LATER_PASSES = (0.03, 0.1, 0.3, 1, 4, 0, 0), (0.3, 0)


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

    def best(self, most_edits: int, start: Edits) -> Edits:
        chosen = start
        for soft_price in _LATER_PASSES if start else _FIRST_PASSES:
            for edit in chosen:
                others = [other for other in chosen if other != edit]
                if self.features.allowed.holds(others):
                    options = [others, chosen, *self._extensions(others, soft_price)]
                    chosen = self._cheapest(options, soft_price)
            while len(chosen) < most_edits:
                longer = self._cheapest([chosen, *self._extensions(chosen, soft_price)], soft_price)
                if longer == chosen:
                    break
                chosen = longer
        return self._cheapest([chosen, start])

    def in_order(self, edits: Edits) -> Edits:
        """The most useful first. The guards count, so that the first few are safe by themselves."""
        ordered: Edits = []
        for _ in edits:
            ordered = self._cheapest([[*ordered, edit] for edit in edits if edit not in ordered])
        return ordered

    def exchanges(self, chosen: Edits, soft_price: float) -> list[Edits]:
        """For each edit, the list with the next best in its place. Moves sway ties the most, so
        each promising move is also put in the place of each move."""
        allowed = self.features.allowed
        is_move, lists = allowed.columns == ELEMENT, []
        for edit in chosen:
            others = [other for other in chosen if other != edit]
            if allowed.holds(others):
                extensions = self._extensions(others, soft_price)
                options = [edits for edits in extensions if edit not in edits]
                best = self._cheapest([others, *options], soft_price)
                lists.append(best)
                if is_move[edit]:
                    lists += [edits for edits in options if is_move[edits[-1]] and edits != best]
        return lists

    def predict(self, edits: Edits) -> Prediction:
        deck = EditedDeck(self.features, edits)
        unevenness = self.unevenness.predicted(self.effect_model.predict(deck), edits)
        return Prediction(unevenness, self.guard_model.predict(deck))

    def rough_costs(self, chosen: Edits, soft_price: float = 0) -> Floats:
        """By edit: the cost if it were added. It is infinite where that is not allowed."""
        deck = EditedDeck(self.features, chosen)
        effects = self.effect_model.predict(deck)
        changes = deck.rough_changes()
        effect_changes = self.effect_model.changes(changes.card)
        unevenness = self.unevenness.after_each_edit(effects, chosen, effect_changes)
        losses = self.guard_model.predict(deck) + self.guard_model.changes(changes.deck)
        costs = self.guards.cost(unevenness, losses, self.margin, soft_price) + self.prices
        return np.where(self.features.allowed.may_follow(chosen), costs, np.inf)

    def _extensions(self, chosen: Edits, soft_price: float) -> list[Edits]:
        """The chosen edits with one more, for each of a short list of promising edits.

        Rough costs compare well only within a kind: edits of values, of copies, or moves into one
        element. So each kind has its own places on the list.
        """
        allowed, costs = self.features.allowed, self.rough_costs(chosen, soft_price)
        ranked = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
        is_move = allowed.columns == ELEMENT
        kinds = np.where(is_move, 1 + allowed.numbers, allowed.columns.clip(max=0))[ranked]
        return [
            [*chosen, edit]
            for kind in np.unique(kinds)
            for edit in ranked[kinds == kind][:_SHORT_LIST].tolist()
        ]

    def _cheapest(self, options: list[Edits], soft_price: float = 0) -> Edits:
        def cost(edits: Edits) -> float:
            of_deck = self.guards.cost(*self.predict(edits), self.margin, soft_price)
            return float(of_deck + self.prices[edits].sum())

        return min(options, key=cost)
