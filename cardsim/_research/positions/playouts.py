"""Playing on after each of a position's moves, in the same guesses at the hidden cards."""

import functools
import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cardsim._measure.estimates import Estimate, Ratio
from cardsim._measure.rows import WIN, rows_of, wins_by_seat
from cardsim._running.plan import Plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work


def reach_for(comparisons: int) -> float:
    """In standard errors, for 95% intervals that hold all at once, by Bonferroni's rule."""
    return NormalDist().inv_cdf(1 - 0.025 / max(1, comparisons))


@dataclass(frozen=True)
class MoveSums:
    """Of the mover's wins, in sixtieths."""

    worlds: int
    wins: NDArray[np.int64]  # [moves]
    products: NDArray[np.int64]  # [moves, moves]
    unfinished: int

    @classmethod
    def of(cls, plan: Plan, seat: int, chunk: Chunk) -> Self:
        rows = rows_of(chunk, plan.players)
        wins = wins_by_seat(rows)[seat].reshape(-1, plan.games_per_deal).astype(np.int64)
        return cls(len(wins), wins.sum(axis=0), wins.T @ wins, int((rows["winners"] == 0).sum()))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def share(self, move: int) -> Estimate:
        wins, squares = int(self.wins[move]), int(self.products[move, move])
        return Ratio(
            self.worlds, wins, WIN * self.worlds, squares, WIN * wins, WIN**2 * self.worlds
        ).share()

    def loss(self, move: int, best: int) -> tuple[float, float]:
        """And its standard error. One imaginary world that goes either way keeps that above 0."""
        loss = int(self.wins[best] - self.wins[move]) / WIN / self.worlds
        products = self.products
        squares = (
            int(products[best, best] + products[move, move] - 2 * products[best, move]) / WIN**2
        )
        return loss, math.sqrt(max(0, squares - self.worlds * loss**2) + 1) / self.worlds


def playouts(plan: Plan, seat: int) -> Work[MoveSums]:
    return Work(plan, functools.partial(MoveSums.of, plan, seat), Keep())
