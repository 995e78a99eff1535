"""A regression that foresees what edits will do, fitted to decks that were played.

It only proposes. Every figure that a designer is shown comes from games.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.measuring.distinct_cards import DistinctCards

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
_SHAPES = 7
_SIZE = 0  # The shape that is closest to the value itself.
# How large the weights are expected to be, before any games: the ridge.
_SHAPE_PRIOR, _ATTRIBUTE_PRIOR, _GUARD_PRIOR = 0.1, 0.01, 100.0
_FIRST_MISFIT, _LEAST_MISFIT, _GUARD_MISFIT = 0.005, 0.0005, 0.15


class PlayedDeck(NamedTuple):
    """A deck that was played, given as edits of the original."""

    edits: Numbers
    effects: Floats  # By design.
    noise: Floats  # Their variances.
    guards: Floats  # Ties, skill and length, in units of what may be given up.
    guard_noise: Floats


class Forecast(NamedTuple):
    """What the original deck gives, and what each allowed edit adds."""

    effects: Floats  # By design.
    own: Floats  # By edit: to the effect of its card.
    kin: Floats  # By edit: to the effect of every card of its element.
    guards: Floats  # [edits, guards], but for the next.
    per_clash: Floats  # By guard: for each further pair of cards with the same value.
    correction: Floats  # By guard: how far the last proposal was from what the rest foresees.


class Clashes:
    """How many cards have each value, which is what ties are made of."""

    def __init__(self, designs: DistinctCards, allowed: AllowedEdits) -> None:
        attributes = np.broadcast_to(np.arange(designs.values.shape[1]), designs.values.shape)
        pairs = np.r_[
            np.c_[attributes.ravel(), designs.values.ravel()],
            np.c_[allowed.attributes, allowed.values],
        ]
        levels = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
        held = levels[: designs.values.size].reshape(designs.values.shape)
        self._old, self._new = held[allowed.designs, allowed.attributes], levels[held.size :]
        self._first = np.bincount(held[designs.of_card].ravel(), minlength=levels.max() + 1)
        self._copies = designs.copies[allowed.designs]
        self._weights = designs.on_die[allowed.attributes] * 10 / len(designs.deck) ** 2

    def counts_after(self, edits: Numbers) -> Numbers:
        counts = self._first.copy()
        np.add.at(counts, self._new[edits], self._copies[edits])
        np.subtract.at(counts, self._old[edits], self._copies[edits])
        return counts

    def added_by(self, more: Numbers | slice, edits: Numbers) -> Floats:
        """By each of `more`, if it alone followed the edits."""
        counts, copies = self.counts_after(edits), self._copies[more]
        pairs = 2 * copies * (counts[self._new[more]] - counts[self._old[more]] + copies)
        return np.asarray(pairs * self._weights[more])

    def total(self, edits: Numbers) -> float:
        weights = np.zeros(len(self._first))
        weights[self._new[edits]] = weights[self._old[edits]] = self._weights[edits]
        return float(weights @ (self.counts_after(edits) ** 2 - self._first**2))


class Surrogate:
    def __init__(self, designs: DistinctCards, allowed: AllowedEdits) -> None:
        self._designs, self._allowed, self.clashes = designs, allowed, Clashes(designs, allowed)
        cards, count = designs.values[designs.of_card], len(designs.deck.attributes)
        # Outliers are trimmed, or one monster would make all the other cards look alike.
        trimmed = cards.clip(*np.quantile(cards, [0.05, 0.95], axis=0))
        self._middle, deviation = trimmed.mean(axis=0), trimmed.std(axis=0)
        self._unit = np.where(deviation > 0, deviation, np.maximum(np.ptp(cards, axis=0), 1e-9) / 3)
        sizes = designs.element_sizes
        self._crowd = np.log(sizes[designs.elements] / (sizes @ sizes / sizes.sum()))
        self._company = np.zeros((len(sizes), count))
        np.add.at(self._company, designs.elements[designs.of_card], self._sizes(cards, slice(None)))
        self._company /= sizes[:, None]

        design, attribute = np.indices(designs.values.shape).reshape(2, -1)
        shapes = self._shapes(design, attribute, designs.values.ravel())
        self._original = shapes.reshape(len(designs), count, _SHAPES)
        self._shifts = self._shapes(allowed.designs, allowed.attributes, allowed.values)
        self._shifts -= self._original[allowed.designs, allowed.attributes]
        # An edit's part in its element's strength and in the whole deck's.
        self._reach = designs.copies[allowed.designs] / len(designs.deck)

    def _sizes(self, values: Floats, attributes: Numbers | slice, knee: float = 3) -> Floats:
        """Standard scores that level off, as a value can do no more than win the round."""
        scores = (values - self._middle[attributes]) / self._unit[attributes]
        return np.asarray(knee * np.tanh(scores / knee))

    def _shapes(self, designs: Numbers, attributes: Numbers, values: Floats) -> Floats:
        """[values, shapes]: the ways in which a value may count."""
        size, standing = self._sizes(values, attributes), np.empty(len(values))
        for attribute in np.unique(attributes).tolist():
            these = attributes == attribute
            standing[these] = self._designs.standing_of(attribute, values[these])
        company = self._company[self._designs.elements[designs], attributes]
        shapes = (
            size,
            size * size / 2,
            3.5 * (standing - 0.5) - size,
            self._sizes(values, attributes, knee=8) - size,
            size * company,
            size * self._crowd[designs],
            size * (size * size - 1.5) / 4,
        )
        return np.asarray(np.transpose(shapes) * self._designs.on_die[attributes, None])

    def leanings(self) -> Floats:
        """[edits, shapes]: which way each edit moves the deck."""
        return np.asarray(self._shifts / self._shifts.std(axis=0).clip(1e-12))

    def _features(self, edits: Numbers) -> Floats:
        """[designs, features], less the deck's mean, as effects are."""
        designs, shapes = self._designs, self._original.copy()
        shapes[self._allowed.designs[edits], self._allowed.attributes[edits]] += self._shifts[edits]
        summed = shapes.sum(axis=1)
        strength = np.bincount(designs.elements, summed[:, _SIZE] * designs.copies)
        kin = strength[designs.elements] / len(designs.deck)
        features = np.c_[summed, kin, self._crowd, self._crowd**2, shapes[:, :, _SIZE]]
        return np.asarray(features - np.average(features, axis=0, weights=designs.copies))

    def fit(self, trials: list[PlayedDeck], last_proposal: PlayedDeck | None) -> Forecast:
        weights, effects = self._fit_effects(trials)
        own = self._shifts @ weights[:_SHAPES]
        own += self._shifts[:, _SIZE] * weights[_SHAPES + 3 :][self._allowed.attributes]
        kin = self._shifts[:, _SIZE] * self._reach * weights[_SHAPES]
        by_guard = self._fit_guards(trials)
        guards = (self._shifts * self._reach[:, None]) @ by_guard[:_SHAPES]
        correction = np.zeros(guards.shape[1])
        if last_proposal is not None:
            # The next proposal will be much like the last, and so will miss by much the same.
            correction = last_proposal.guards - self._moved(last_proposal.edits) @ by_guard
            correction *= _GUARD_MISFIT**2 / (_GUARD_MISFIT**2 + last_proposal.guard_noise)
        return Forecast(effects, own, kin, guards, by_guard[_SHAPES], correction)

    def _moved(self, edits: Numbers) -> Floats:
        """How the edits change the whole deck: in each shape, and in clashes."""
        return np.append(self._reach[edits] @ self._shifts[edits], self.clashes.total(edits))

    def _fit_effects(self, trials: list[PlayedDeck]) -> tuple[Floats, Floats]:
        """Each card also has a part of its own that no feature explains: its misfit."""
        features = np.array([self._features(trial.edits) for trial in trials])
        effects = np.array([trial.effects for trial in trials])
        trust = 1 / np.array([np.where(t.noise > 0, t.noise, 1) for t in trials])
        known = trust.sum(axis=0)
        mean_features = (features * trust[..., None]).sum(axis=0) / known[:, None]
        mean_effects = (effects * trust).sum(axis=0) / known
        rows = np.r_[(features - mean_features).reshape(-1, features.shape[-1]), mean_features]
        answers = np.r_[(effects - mean_effects).ravel(), mean_effects]
        priors = np.full(features.shape[-1], _SHAPE_PRIOR)
        priors[_SHAPES + 3 :] = _ATTRIBUTE_PRIOR

        misfit = _FIRST_MISFIT**2
        for _ in range(3):
            weights = _ridge(rows, answers, np.r_[trust.ravel(), 1 / (1 / known + misfit)], priors)
            left = mean_effects - mean_features @ weights
            misfit = max(float(np.mean(left * left - 1 / known)), _LEAST_MISFIT**2)
        original = self._features(np.empty(0, np.int64)) @ weights
        return weights, original + left * misfit / (misfit + 1 / known)

    def _fit_guards(self, trials: list[PlayedDeck]) -> Floats:
        """[shapes + 1, guards]"""
        rows = np.array([[*self._moved(trial.edits), 1] for trial in trials])
        answers = np.array([trial.guards for trial in trials])
        trust = 1 / np.array([trial.guard_noise for trial in trials])
        priors = np.r_[np.full(_SHAPES + 1, _GUARD_PRIOR), 1e6]
        fits = [_ridge(rows, *each, priors) for each in zip(answers.T, trust.T, strict=True)]
        return np.transpose(fits)[:-1]


def _ridge(rows: Floats, answers: Floats, trust: Floats, priors: Floats) -> Floats:
    weighted = rows.T * trust
    return np.asarray(np.linalg.solve(weighted @ rows + np.diag(priors**-2.0), weighted @ answers))
