"""What `balance` makes small: the unevenness within tiers, and what would spoil the theme."""

import numpy as np

from cardsim._design.balance.allowed_edits import AllowedEdits, Floats, Numbers

# Neighbouring tiers keep this part of their gap, and are brought at least this far apart.
KEPT_GAP, LEAST_GAP = 0.75, 0.005
# Of the tolerance: how far a fine card may be taken, and how much further an uneven one.
_SAFE, _DRIFT = 0.85, 0.25
_SURELY = 3  # Standard errors.
_FOR_GAPS, _FOR_SPOILING = 4.0, 3.0


class Evenness:
    """Built from the effects before any edit. Costs are in the units of a variance."""

    def __init__(
        self, allowed: AllowedEdits, effects: Floats, copies: Floats, tolerance: float
    ) -> None:
        self._counted, self.tiers = allowed.counted, allowed.original.tiers
        self._count = len(allowed.original.deck.tiers)
        means, own = self.against_tiers(effects, copies)
        self._ordered = np.flatnonzero(self.sizes(copies)[: self._count])
        self._gaps = np.maximum(KEPT_GAP * np.diff(means[self._ordered]), LEAST_GAP)
        # Or a strong card would be made stronger, to pay for the ties that another edit costs.
        limits = np.where(abs(own) <= tolerance, abs(own), abs(own) + _DRIFT * tolerance)
        is_kept = allowed.counted & allowed.is_gentle
        self._limits = np.where(is_kept, np.maximum(limits, _SAFE * tolerance), np.inf)

    def sizes(self, copies: Floats) -> Floats:
        return np.bincount(self.tiers, copies * self._counted, self._count + 1).astype(float)

    def against_tiers(self, effects: Floats, copies: Floats) -> tuple[Floats, Floats]:
        """Each tier's mean, and each card's effect less that of its tier."""
        sums = np.bincount(self.tiers, copies * self._counted * effects, self._count + 1)
        means = sums / self.sizes(copies).clip(1)
        return means, effects - means[self.tiers]

    def crowding(self, means: Floats) -> Floats:
        """For tiers that are too close, or in the wrong order. The last axis is the tier."""
        short = (self._gaps - np.diff(means[..., self._ordered])).clip(0)
        return np.asarray(_FOR_GAPS * (short * short).sum(axis=-1))

    def spoiling(self, own: Floats, cards: Numbers | slice = slice(None)) -> Floats:
        """For each of these cards, if it is taken near to being uneven, or further than it was."""
        return np.asarray(_FOR_SPOILING * (abs(own) - self._limits[cards]).clip(0) ** 2)

    def cost(self, effects: Floats, copies: Floats, noise: Floats | float = 0) -> float:
        """`noise` has the variances of measured effects. No card counts as spoiled by chance."""
        (means, own), weights = self.against_tiers(effects, copies), copies * self._counted
        variance = weights @ own**2 / weights.sum()
        surely = (abs(own) - _SURELY * np.sqrt(noise)).clip(0)
        return float(variance + self.crowding(means) + self.spoiling(surely) @ (copies > 0))
