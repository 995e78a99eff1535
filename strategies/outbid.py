"""A batch strategy: the same few NumPy steps decide for thousands of games."""

import numpy as np
from numpy.typing import ArrayLike

import cardsim


class Outbid(cardsim.BatchStrategy):
    """Aims a little above the target, and lays the set that comes closest to that."""

    margin: float = cardsim.parameter(6.0, low=0, help="How far above the target to aim.")

    def choose(self, view: cardsim.BatchView) -> ArrayLike:
        lays = view.legal & view.is_lay
        aim = view.target + self.margin * view.scale
        miss = np.abs(view.total_after - aim[:, None])
        closest_lay = np.where(lays, miss, np.inf).argmin(axis=1)

        cheapest_slot = np.where(view.cards >= 0, view.worths, np.inf).argmin(axis=1)
        moves: ArrayLike = np.where(lays.any(axis=1), closest_lay, view.first_fold + cheapest_slot)
        return moves
