"""Shares of games, with intervals from the spread between blocks of deals."""

import operator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cardsim._measure.estimates import Ratio


class BlockRatio(Ratio):
    """Deals are independent, so the scatter of blocks estimates that of the deals in them."""

    @classmethod
    def of_blocks(cls, part: NDArray[np.int64], whole: NDArray[np.int64], deals: int) -> Self:
        # Python's integers, as a long tournament's squares would overflow NumPy's.
        parts, wholes = part.tolist(), whole.tolist()
        factors = (parts, parts), (parts, wholes), (wholes, wholes)
        products = (sum(map(operator.mul, *pair)) for pair in factors)
        return cls(deals, sum(parts), sum(wholes), *products)  # type: ignore[arg-type]

    def is_above_half(self, standard_errors: float) -> bool:
        """Whether the interval of `share`, stretched to this reach, is all above a half."""
        return self.share(standard_errors).low > 0.5
