"""The changes of copies that bring a deck to the size that is wanted."""

from collections.abc import Callable, Sequence

import numpy as np

from cardsim._common.errors import input_error
from cardsim._design.balance.allowed_edits import COPIES, AllowedEdits, Floats


def resizing(
    allowed: AllowedEdits, most: int, costs: Callable[[Sequence[int]], Floats] | None = None
) -> list[int]:
    """Spare copies go before any card does. Without `costs`, it takes as few edits as can be."""
    total = len(allowed.original.deck)
    missing = int(allowed.size.nearest(total)) - total
    gains = np.sign(missing) * (allowed.values - allowed.original.copies[allowed.designs])
    gains = np.where(allowed.parts == COPIES, gains, 0)
    chosen, left = list[int](), abs(missing)
    while left:
        is_open = (gains > 0) & (gains <= left) & ~np.isin(allowed.cells, allowed.cells[chosen])
        if (is_open & (allowed.values > 0)).any():
            is_open &= allowed.values > 0
        if not is_open.any():
            raise input_error(
                "balance.size_out_of_reach",
                "The deck cannot be brought to {size:,} cards by changing the copies that are not "
                "locked.",
                size=total + missing,
            )
        # A card is edited once, so it gives all its spare copies; and it gets as many as it must.
        needed = (
            gains[is_open].max()
            if missing < 0 or costs is None
            else -(-left // (most - len(chosen)))
        )
        is_open &= gains >= min(needed, gains[is_open].max())
        prices = np.zeros(len(allowed)) if costs is None else costs(chosen)
        chosen.append(int(np.flatnonzero(is_open)[prices[is_open].argmin()]))
        left -= int(gains[chosen[-1]])
    return chosen
