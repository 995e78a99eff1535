"""A regression that foresees what edits will do, fitted to decks that were played.

It only proposes. Every figure that a designer is shown comes from games.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardsim._design.balance.allowed_edits import Floats
from cardsim._design.balance.features import Features, Trends

# How large the weights are expected to be, before any games: the ridge. Those of the guards
# are in allowances for a feature's usual change.
_PRIOR, _ATTRIBUTE_PRIOR, _GUARD_PRIOR = 0.1, 0.01, 1.0
_FIRST_MISFIT, _LEAST_MISFIT, _GUARD_MISFIT, _EDIT_MISFIT = 0.005, 0.0005, 0.4, 0.002


class PlayedDeck(NamedTuple):
    """A deck that was played, given as edits of the original."""

    edits: list[int]
    effects: Floats  # By design.
    noise: Floats  # Their variances; 0 for a card that nobody was dealt.
    guards: Floats  # Ties, skill and length, in units of what may be given up.
    guard_noise: Floats


class Outlook(NamedTuple):
    """For each edit, if it alone followed those that are made."""

    own: Floats  # The change in the effect of its card.
    leaving: Floats  # In that of each other card of its element.
    joining: Floats  # In that of each card of the element to which it moves.
    guards: Floats  # [edits, guards]: the change in each.


class Forecast:
    """`proposals` are those of the trials that the next proposal will be much like.

    If it `is_wary`, it expects to miss the guards by as much as it did with the last.
    """

    def __init__(
        self,
        features: Features,
        trials: list[PlayedDeck],
        proposals: Sequence[PlayedDeck] = (),
        is_wary: bool = False,
    ) -> None:
        self._features, self._designs = features, features.allowed.designs
        states = [features.state(trial.edits) for trial in trials]
        self._fit_effects(trials, np.array([features.of_cards(each) for each in states]))
        rows = np.array([[*features.of_deck(each), 1] for each in states])
        self._origin = np.append(rows[0, :-1], 0)
        answers = np.array([trial.guards for trial in trials])
        trust = 1 / (np.array([trial.guard_noise for trial in trials]) + _GUARD_MISFIT**2)
        priors = np.r_[_GUARD_PRIOR / rows[:, :-1].std(axis=0).clip(1e-6), 1e6]
        fits = [
            _ridge(rows - self._origin, *each, priors)
            for each in zip(answers.T, trust.T, strict=True)
        ]
        self._by_guard = np.transpose(fits)[:-1]

        self._correction, self._offsets = np.zeros(answers.shape[1]), np.zeros(len(self._designs))
        for edits, effects, noise, guards, guard_noise in proposals:
            foreseen, foreseen_guards = self.of(edits)
            trust = _GUARD_MISFIT**2 / (_GUARD_MISFIT**2 + guard_noise)
            self._correction += (guards - foreseen_guards) * trust * is_wary
            missed = (
                (effects - foreseen) * _EDIT_MISFIT**2 / (_EDIT_MISFIT**2 + noise) * (noise > 0)
            )
            cards = self._designs[edits]
            self._offsets[edits] += missed[cards] / np.bincount(cards)[cards]

    def _fit_effects(self, trials: list[PlayedDeck], features: Floats) -> None:
        """Each card also has a part of its own that no feature explains: its misfit."""
        effects = np.array([trial.effects for trial in trials])
        trust = 1 / np.array([np.where(t.noise > 0, t.noise, 1) for t in trials])
        known = trust.sum(axis=0)
        mean_features = (features * trust[..., None]).sum(axis=0) / known[:, None]
        mean_effects = (effects * trust).sum(axis=0) / known
        rows = np.r_[(features - mean_features).reshape(-1, features.shape[-1]), mean_features]
        answers = np.r_[(effects - mean_effects).ravel(), mean_effects]
        priors = np.full(features.shape[-1], _PRIOR)
        priors[self._features.BY_ATTRIBUTE] = _ATTRIBUTE_PRIOR

        misfit = _FIRST_MISFIT**2
        for _ in range(3):
            self._weights = _ridge(
                rows, answers, np.r_[trust.ravel(), 1 / (1 / known + misfit)], priors
            )
            left = mean_effects - mean_features @ self._weights
            misfit = max(float(np.mean(left * left - 1 / known)), _LEAST_MISFIT**2)
        self._misfits = left * misfit / (misfit + 1 / known)

    def of(self, edits: Sequence[int]) -> tuple[Floats, Floats]:
        """The effect of each design, and the guards."""
        state, made = self._features.state(edits), list(edits)
        effects = self._features.of_cards(state) @ self._weights + self._misfits
        effects += np.bincount(self._designs[made], self._offsets[made], len(effects))
        moved = self._features.of_deck(state) - self._origin[:-1]
        return effects, moved @ self._by_guard + self._correction

    def outlook(self, edits: Sequence[int]) -> Outlook:
        """It is rough, and serves to make a short list."""
        trends: Trends = self._features.trends(self._features.state(edits))
        shared = self._weights[self._features.OF_ELEMENT]
        return Outlook(
            trends.card @ self._weights + self._offsets,
            trends.leaving @ shared,
            trends.joining @ shared,
            trends.deck @ self._by_guard,
        )


def _ridge(rows: Floats, answers: Floats, trust: Floats, priors: Floats) -> Floats:
    weighted = rows.T * trust
    return np.asarray(np.linalg.solve(weighted @ rows + np.diag(priors**-2.0), weighted @ answers))
