"""Sums over games. They are exact, so they merge to the same figures however a run was cut up."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, Data, Floats, Numbers

from .estimates import Errors, Ratio, moments_of

BLOCKS = 128


class Count(NamedTuple):
    """A whole number for each game, and what it is a part of."""

    part: AnyArray
    whole: AnyArray | int = 1


@dataclass(frozen=True)
class Totals:
    games: int
    deals: int
    # By name, a row for each seat, card or whatever is counted: the fields of a `Ratio`. They are
    # Python's integers, since the squares of a very long run would overflow NumPy's.
    moments: dict[str, NDArray[np.object_]]
    # By name, [row, part or whole, block]. Deal n is in block n % the number of blocks.
    blocks: dict[str, Numbers] = field(default_factory=dict)
    others: Data = field(default_factory=dict)  # Anything else that adds up.

    @classmethod
    def of(
        cls,
        counts: Mapping[str, Iterable[Count]],
        games: int,
        games_per_deal: int,
        first_game: int | None = None,
        block_count: int = BLOCKS,
    ) -> Self:
        """From games that begin with a deal's first. With `first_game`, blocks are summed too."""
        deals = -(-games // games_per_deal)
        games_in_deal = np.full(deals, games_per_deal)
        games_in_deal[-1] = games - (deals - 1) * games_per_deal
        totals = cls(games, deals, {})
        for name, rows in counts.items():
            moments = []
            blocks = []
            for part, whole in rows:
                parts = by_deal(part, games_per_deal)
                if isinstance(whole, int):
                    moments.append(_moments_with_even_whole(parts, whole, games_in_deal))
                else:
                    wholes = by_deal(whole, games_per_deal)
                    moments.append(moments_of(parts, wholes))
                if first_game is not None:
                    wholes = whole * games_in_deal if isinstance(whole, int) else wholes
                    first_deal = first_game // games_per_deal
                    blocks.append(
                        [by_block(sums, first_deal, block_count) for sums in (parts, wholes)]
                    )
            totals.moments[name] = np.array(moments, object)
            if blocks:
                totals.blocks[name] = np.array(blocks)
        return totals

    def __add__(self, other: Self) -> Self:
        def added(mine: Data, theirs: Data) -> Data:
            # Totals that were stored by an earlier release may lack a newer metric.
            return {name: mine[name] + theirs[name] for name in mine if name in theirs}

        return type(self)(
            self.games + other.games,
            self.deals + other.deals,
            added(self.moments, other.moments),
            added(self.blocks, other.blocks),
            added(self.others, other.others),
        )

    def ratios(self, name: str) -> list[Ratio]:
        rows = self.moments[name].tolist()
        if name not in self.blocks:
            return [Ratio(*row) for row in rows]
        ratios = []
        for row, errors in zip(rows, self.block_errors(name), strict=True):
            # A card's figure rests only on the deals in which somebody held it.
            games = max(1, row[0]) if name == "cards" else self.games
            ratios.append(Ratio(*row, errors=Errors(errors, 1 / games)))  # type: ignore[misc]
        return ratios

    def ratio(self, name: str) -> Ratio:
        """The first row's."""
        return self.ratios(name)[0]

    def block_errors(self, name: str) -> Floats:
        """[row, block], without the blocks that a very short run left empty."""
        parts, wholes = self.blocks[name][..., : self.deals].swapaxes(0, 1)
        whole = np.maximum(wholes.sum(axis=-1, keepdims=True), 1)
        errors = (parts - parts.sum(axis=-1, keepdims=True) / whole * wholes) / whole
        # The layout in memory changes how products round, and must not depend on who summed.
        return np.ascontiguousarray(errors)

    def to_data(self) -> Data:
        """For totals whose other sums are all arrays."""
        return vars(self) | {
            group: {name: sums.tolist() for name, sums in getattr(self, group).items()}
            for group in ("moments", "blocks", "others")
        }

    @classmethod
    def from_data(cls, data: Data) -> Self:
        def arrays(group: str, kind: type) -> Data:
            return {name: np.array(sums, kind) for name, sums in data[group].items()}

        return cls(
            data["games"],
            data["deals"],
            arrays("moments", object),
            arrays("blocks", np.int64),
            arrays("others", np.int64),
        )


def by_deal(counts: AnyArray, games_per_deal: int) -> Numbers:
    """Sum [..., games] to [..., deals]. A partial last deal counts as a smaller one."""
    sums = counts[..., ::games_per_deal].astype(np.int64)
    for offset in range(1, games_per_deal):
        part = counts[..., offset::games_per_deal]
        sums[..., : part.shape[-1]] += part
    return sums


def by_block(deals: Numbers, first_deal: int, blocks: int) -> Numbers:
    start = first_deal % blocks
    padded = np.zeros((start + len(deals)) // blocks * blocks + blocks, np.int64)
    padded[start : start + len(deals)] = deals
    return np.asarray(padded.reshape(-1, blocks).sum(axis=0))


def _moments_with_even_whole(
    parts: Numbers, whole_per_game: int, games_in_deal: Numbers
) -> list[int]:
    """As `moments_of`, but three times as quick: only the last deal's whole can differ."""
    usual, last = (whole_per_game * int(games_in_deal[deal]) for deal in (0, -1))
    deals = len(parts)
    part = int(parts.sum())
    return [
        deals,
        part,
        usual * (deals - 1) + last,
        int(parts @ parts),
        usual * part - (usual - last) * int(parts[-1]),
        usual**2 * (deals - 1) + last**2,
    ]


def histogram(numbers: AnyArray) -> Counter[int]:
    values, counts = np.unique(numbers, return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def quantile(counts: Counter[int], fraction: float) -> float:
    """Of the numbers counted, interpolated as NumPy and pandas do by default."""
    numbers = sorted(counts)
    ends = np.cumsum([counts[number] for number in numbers])
    position = fraction * (int(ends[-1]) - 1)
    below = numbers[np.searchsorted(ends, int(position), side="right")]
    above = numbers[np.searchsorted(ends, np.ceil(position), side="right")]
    return float(round(below + (above - below) * (position % 1), 6))
