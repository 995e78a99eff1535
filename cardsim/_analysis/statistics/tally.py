"""The headline figures of a run as mergeable sums, so that no row per game is needed."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Ratio, by_deal
from cardsim._analysis.statistics.rows import WIN, Rows, rows_of, wins_by_seat, wins_by_strategy
from cardsim._running.plan import Plan
from cardsim._running.play.table import Keep
from cardsim._running.play.work import Work


@dataclass(frozen=True)
class Tally:
    games: int
    strategies: tuple[Ratio, ...]
    seats: tuple[Ratio, ...]
    tied_rounds: Ratio
    drawn: Ratio
    unfinished: Ratio
    lengths: Counter[int]  # Games by their number of rounds.
    turns: int
    decisions: int

    @classmethod
    def of(cls, rows: Rows, games_per_deal: int) -> Self:
        """From games that start with the first of a deal."""

        def deals(counts: NDArray[Any]) -> NDArray[np.int64]:
            return by_deal(counts, games_per_deal)

        rounds = np.ascontiguousarray(rows["rounds"])
        games = deals(np.ones(len(rounds), np.int8))
        stakes, wins = WIN * games, wins_by_seat(rows)
        winner_counts = np.bitwise_count(rows["winners"])
        shares = Ratio.each_of(map(deals, [*wins, *wins_by_strategy(rows, wins)]), stakes)
        drawn, unfinished = Ratio.each_of(
            map(deals, [winner_counts > 1, winner_counts == 0]), games
        )
        return cls(
            games=len(rounds),
            strategies=tuple(shares[len(wins) :]),
            seats=tuple(shares[: len(wins)]),
            tied_rounds=Ratio.of(deals(rows["tied_rounds"]), deals(rounds)),
            drawn=drawn,
            unfinished=unfinished,
            lengths=histogram(rounds),
            turns=int(rows["turns"].sum()),
            decisions=int(rows["decisions"].sum()),
        )

    def __add__(self, other: Self) -> Self:
        def add(mine: Any, theirs: Any) -> Any:
            return tuple(map(add, mine, theirs)) if isinstance(mine, tuple) else mine + theirs

        return type(self)(*map(add, vars(self).values(), vars(other).values()))

    def to_data(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return list(map(plain, value))
            return vars(value) if isinstance(value, Ratio) else value

        data = {name: plain(value) for name, value in vars(self).items()}
        return data | {"lengths": sorted(self.lengths.items())}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        def restored(value: Any) -> Any:
            if isinstance(value, list):
                return tuple(map(restored, value))
            return Ratio(**value) if isinstance(value, dict) else value

        fields = {name: restored(value) for name, value in data.items()}
        fields["lengths"] = Counter(dict(data["lengths"]))
        return cls(**fields)


def tally_work(plan: Plan) -> Work[Tally]:
    return Work(
        plan, lambda chunk: Tally.of(rows_of(chunk, plan.players), plan.games_per_deal), Keep()
    )


def histogram(numbers: NDArray[Any]) -> Counter[int]:
    found, counts = np.unique(numbers, return_counts=True)
    return Counter(dict(zip(found.tolist(), counts.tolist(), strict=True)))


def quantile(counts: Counter[int], fraction: float) -> float:
    """Of the numbers counted, interpolated as NumPy and pandas do by default."""
    numbers = sorted(counts)
    ends = np.cumsum([counts[number] for number in numbers])
    position = fraction * (int(ends[-1]) - 1)
    below = numbers[np.searchsorted(ends, int(position), side="right")]
    above = numbers[np.searchsorted(ends, np.ceil(position), side="right")]
    return float(round(below + (above - below) * (position % 1), 6))
