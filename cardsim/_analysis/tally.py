"""The headline figures of a run as mergeable sums, so that no row per game is needed."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.ratios import Ratio, by_deal
from cardsim._rules import MAX_PLAYERS

# Wins are counted in sixtieths, which any number of winners can share exactly.
WIN = 60
# [seat, set of winners]
_WINS = np.array(
    [
        [(winners >> seat & 1) * WIN // max(1, winners.bit_count()) for winners in range(64)]
        for seat in range(MAX_PLAYERS)
    ],
    np.int8,
)


def wins_by_seat(outcomes: NDArray[Any], players: int) -> NDArray[np.int8]:
    """[seats, games], in sixtieths."""
    return _WINS[:players].take(outcomes["winners"], axis=1)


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
    def of(cls, outcomes: NDArray[Any], players: int, games_per_deal: int) -> Self:
        """From `Outcome` records that start with the first game of a deal."""

        def deals(counts: NDArray[Any]) -> NDArray[np.int64]:
            return by_deal(counts, games_per_deal)

        games = deals(np.ones(len(outcomes), np.int8))
        stakes = WIN * games
        wins = wins_by_seat(outcomes, players)
        seating = np.ascontiguousarray(outcomes["seating"][:, :players].T)
        winner_counts = np.bitwise_count(outcomes["winners"])
        rounds = np.ascontiguousarray(outcomes["rounds"])
        lengths, counts = np.unique(rounds, return_counts=True)
        return cls(
            games=len(outcomes),
            strategies=tuple(
                Ratio.of(deals((wins * (seating == entry)).sum(axis=0, dtype=np.int8)), stakes)
                for entry in range(players)
            ),
            seats=tuple(Ratio.of(won, stakes) for won in deals(wins)),
            tied_rounds=Ratio.of(deals(outcomes["tied_rounds"]), deals(rounds)),
            drawn=Ratio.of(deals(winner_counts > 1), games),
            unfinished=Ratio.of(deals(winner_counts == 0), games),
            lengths=Counter(dict(zip(lengths.tolist(), counts.tolist(), strict=True))),
            turns=int(outcomes["turns"].sum()),
            decisions=int(outcomes["decisions"].sum()),
        )

    def __add__(self, other: Self) -> Self:
        def add(mine: Any, theirs: Any) -> Any:
            return tuple(map(add, mine, theirs)) if isinstance(mine, tuple) else mine + theirs

        return type(self)(*map(add, vars(self).values(), vars(other).values()))


def quantile(counts: Counter[int], fraction: float) -> float:
    """Of the numbers counted, interpolated as NumPy and pandas do by default."""
    numbers = sorted(counts)
    ends = np.cumsum([counts[number] for number in numbers])
    position = fraction * (int(ends[-1]) - 1)
    below = numbers[np.searchsorted(ends, int(position), side="right")]
    above = numbers[np.searchsorted(ends, np.ceil(position), side="right")]
    return float(round(below + (above - below) * (position % 1), 6))
