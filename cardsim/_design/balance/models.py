"""Two regressions that predict what edits will do, fitted to decks that were played.

They only propose. Every figure that a designer is shown comes from games.
"""

from typing import NamedTuple

import numpy as np

from cardsim._common import Floats
from cardsim._measure import Trial

from .allowed_edits import COPIES, ELEMENT, AllowedEdits, Edits

# How large weights are expected to be, before any games. That of a guard is in allowances, for the
# usual change in a feature.
_PRIOR = 0.1
_ATTRIBUTE_PRIOR = 0.01
_GUARD_PRIOR = 1.0
# Standard deviations of what the features do not explain: in the effect of a card, in what an edit
# does to that, and in a guard.
_FIRST_MISFIT = 0.005
_LEAST_MISFIT = 0.0005
_EDIT_MISFIT = 0.002
_GUARD_MISFIT = 0.4


class PlayedDeck(NamedTuple):
    edits: Edits
    features: "EditedDeck"  # Of the deck after those edits.
    trials: list[Trial]  # By table, the main one first.
    effects: Floats  # By card, at the main table.
    noise: Floats  # The variance of each effect; 0 for a card that nobody was dealt.


class RoughChanges(NamedTuple):
    """By edit: what it would do if it alone followed those that are made."""

    card: Floats  # [edits, features]: to its own card's features.
    deck: Floats  # [edits, features]: to the first few of the deck's, which come from values.


class Features:
    """What may make a card strong, or a game long or tied.

    A value enters as five curves, of which the regression finds the right mix. The first curve is
    the value's strength: its z-score, levelling off. Curves are worked out once for every level,
    which is a value that some card has or may be given.
    """

    def __init__(self, allowed: AllowedEdits) -> None:
        self.allowed = allowed
        original = allowed.original
        self.levels = np.union1d(original.values, allowed.numbers[allowed.columns >= 0])
        self.one_card = 1 / len(original.deck)
        # The share of the deck that the average card's element has.
        self.usual_share = np.sum((original.element_sizes * self.one_card) ** 2)
        self.attributes = np.arange(len(original.on_die))
        # [attributes, levels, curves]
        self.curves = np.array(
            [self._curves_of(attribute) for attribute in self.attributes.tolist()]
        )
        # [attributes, levels, 2]: equal values make ties, and the more so the stronger they are.
        self.tie_weights = np.dstack(
            np.broadcast_arrays(original.on_die[:, None], self.curves[..., 0])
        )

    def _curves_of(self, attribute: int) -> Floats:
        original = self.allowed.original
        values = original.values[original.of_card, attribute]
        # Outliers are trimmed, or one monster would make all the other cards look alike.
        trimmed = values.clip(*np.quantile(values, [0.05, 0.95]))
        z = (self.levels - trimmed.mean()) / (trimmed.std() or np.ptp(values) / 3 or 1)
        # It levels off, as a value can do no more than win the round.
        strength = 3 * np.tanh(z / 3)
        curves = [
            strength,
            strength**2 / 2,
            strength * (strength**2 - 1.5) / 4,
            8 * np.tanh(z / 8) - strength,  # For values that go on counting when far out.
            3.5 * (original.standing_of(attribute, self.levels) - 0.5) - strength,  # For rank.
        ]
        return np.asarray(np.transpose(curves) * original.on_die[attribute])


class EditedDeck:
    """The features of the deck with some edits made. Arrays are by card, unless they say not."""

    def __init__(self, features: Features, edits: Edits) -> None:
        self._features = features
        self.edits = edits
        grid = features.allowed.grid(edits)
        self.copies = grid[:, COPIES]
        self._elements = grid[:, ELEMENT].astype(int)
        self._shares = self.copies / self.copies.sum()
        self._levels = features.levels.searchsorted(grid[:, :ELEMENT])
        curves = features.curves[features.attributes, self._levels]
        self._curves = curves.sum(axis=1)
        self._strengths = curves[..., 0]

        # By element: its share of the deck, and its cards' summed strength in each attribute.
        members = np.equal.outer(
            range(len(features.allowed.original.element_sizes)), self._elements
        )
        self._element_shares = members @ self._shares
        self._element_strengths = members * self._shares @ self._strengths
        # By attribute and level: the share of the deck that has that value.
        self._level_shares = np.zeros(features.curves.shape[:2])
        np.add.at(self._level_shares, (features.attributes, self._levels), self._shares[:, None])

    def of_cards(self) -> Floats:
        """[cards, features], less the deck's mean, as effects are."""
        rows = self._card_rows(self._curves, self._strengths, self._elements)
        return np.asarray(rows - self._shares @ rows)

    def _card_rows(self, curves: Floats, strengths: Floats, elements: np.ndarray) -> Floats:
        """For cards like these, if they were in this deck.

        The last features are by attribute.
        """
        one_card = self._features.one_card
        usual_share = self._features.usual_share
        crowd = np.log((self._element_shares + one_card) / (usual_share + one_card))[elements]
        # Cards of an element are laid together, so a card gains from strong partners.
        partners = self._element_strengths[elements] - strengths * one_card
        same_strengths = (strengths * partners).sum(axis=1) * strengths.shape[1] / usual_share
        of_element = [crowd, crowd**2, crowd * curves[:, 0], same_strengths]
        return np.column_stack([partners.sum(axis=1), curves, *of_element, strengths])

    def of_deck(self) -> Floats:
        """Its mean curves, how often two cards share a value or an element, and its size."""
        return np.hstack(
            [
                self._shares @ self._curves,
                np.tensordot(self._level_shares**2, self._features.tie_weights),
                self._element_shares @ self._element_shares,
                np.log(self._element_shares + self._features.one_card).sum(),
                np.log(self.copies.sum()),
            ]
        )

    def rough_changes(self) -> RoughChanges:
        """For all edits at once. It is quick, as it leaves out the lesser effects."""
        features = self._features
        allowed = features.allowed
        cards = allowed.cards
        attributes = allowed.columns.clip(0)
        old = self._levels[cards, attributes]
        new = np.where(allowed.columns >= 0, features.levels.searchsorted(allowed.numbers), old)
        shift = features.curves[attributes, new] - features.curves[attributes, old]

        strengths = self._strengths[cards]
        strengths[np.arange(len(cards)), attributes] += shift[:, 0]
        elements = np.where(
            allowed.columns == ELEMENT, allowed.numbers, self._elements[cards]
        ).astype(int)
        after = self._card_rows(self._curves[cards] + shift, strengths, elements)
        before = self._card_rows(self._curves, self._strengths, self._elements)[cards]

        # The card's share of the deck leaves one level for another, and shares count squared.
        share = (self._shares[cards] * (new != old))[:, None]
        joining = share * (share + 2 * self._level_shares[attributes, new, None])
        leaving = share * (share - 2 * self._level_shares[attributes, old, None])
        ties = joining * features.tie_weights[attributes, new]
        ties += leaving * features.tie_weights[attributes, old]
        return RoughChanges(after - before, np.c_[share * shift, ties])


class EffectModel:
    """Predicts each card's effect."""

    def __init__(self, features: Features, played: list[PlayedDeck]) -> None:
        self._card_of_edit = features.allowed.cards
        self._edit_misfits = np.zeros(len(self._card_of_edit))
        rows = np.array([deck.features.of_cards() for deck in played])
        effects = np.array([deck.effects for deck in played])
        precision = 1 / np.array([np.where(deck.noise > 0, deck.noise, 1) for deck in played])
        priors = np.full(rows.shape[-1], _PRIOR)
        priors[-len(features.attributes) :] = _ATTRIBUTE_PRIOR

        # Each card has a part that no feature explains, its misfit. That blurs the card's mean over
        # the played decks, but not how it differs from deck to deck, so the two are fitted apart.
        mean_noise = 1 / precision.sum(axis=0)
        mean_rows = (rows * precision[..., None]).sum(axis=0) * mean_noise[:, None]
        mean_effects = (effects * precision).sum(axis=0) * mean_noise
        rows = np.vstack([*(rows - mean_rows), mean_rows])
        effects = np.append(effects - mean_effects, mean_effects)
        misfit_variance = _FIRST_MISFIT**2
        for _ in range(3):  # The weights and the size of the misfits each depend on the other.
            precisions = np.append(precision, 1 / (mean_noise + misfit_variance))
            self.weights = _ridge_regression(rows, effects, precisions, priors)
            residuals = mean_effects - mean_rows @ self.weights
            misfit_variance = max(np.mean(residuals**2 - mean_noise), _LEAST_MISFIT**2)
        self._misfits = residuals * misfit_variance / (misfit_variance + mean_noise)

    def learn_edits(self, played: PlayedDeck) -> None:
        """Put what was not predicted of each edited card down to its edits."""
        trust = _EDIT_MISFIT**2 / (_EDIT_MISFIT**2 + played.noise) * (played.noise > 0)
        missed = trust * (played.effects - self.predict(played.features))
        cards = self._card_of_edit[played.edits]
        self._edit_misfits[played.edits] += missed[cards] / np.bincount(cards)[cards]

    def predict(self, deck: EditedDeck) -> Floats:
        effects: Floats = deck.of_cards() @ self.weights + self._misfits
        np.add.at(effects, self._card_of_edit[deck.edits], self._edit_misfits[deck.edits])
        return effects

    def changes(self, card_changes: Floats) -> Floats:
        """By edit: the change in its card's effect, from the change in that card's features."""
        return card_changes @ self.weights + self._edit_misfits


class GuardModel:
    """Predicts the loss on each guard. `losses` and their `noise` are [played decks, guards]."""

    def __init__(self, played: list[PlayedDeck], losses: Floats, noise: Floats) -> None:
        rows = np.array([deck.features.of_deck() for deck in played])
        self._original = rows[0]
        # The last weight is an intercept, as the original deck too was measured with some error.
        priors = np.append(_GUARD_PRIOR / rows.std(axis=0).clip(1e-6), 1e6)
        rows = np.c_[rows - self._original, np.ones(len(rows))]
        precision = 1 / (noise + _GUARD_MISFIT**2)
        fits = [
            _ridge_regression(rows, losses[:, guard], precision[:, guard], priors)
            for guard in range(losses.shape[1])
        ]
        self._weights = np.transpose(fits)[:-1]
        self._expected_miss = np.zeros(losses.shape[1])

    def anchor(self, deck: EditedDeck, losses: Floats) -> None:
        """Expect to be as wrong about other decks as about this one, whose losses were measured."""
        self._expected_miss += losses - self.predict(deck)

    def predict(self, deck: EditedDeck) -> Floats:
        return np.asarray((deck.of_deck() - self._original) @ self._weights + self._expected_miss)

    def changes(self, deck_changes: Floats) -> Floats:
        """[edits, guards], from the changes in the first few of the deck's features."""
        return deck_changes @ self._weights[: deck_changes.shape[1]]


def _ridge_regression(rows: Floats, answers: Floats, precision: Floats, priors: Floats) -> Floats:
    """The weights, each drawn toward 0 by its prior standard deviation."""
    weighted = rows.T * precision
    return np.asarray(np.linalg.solve(weighted @ rows + np.diag(priors**-2.0), weighted @ answers))
