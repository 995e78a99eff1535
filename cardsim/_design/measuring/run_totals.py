"""All that the designer's tools need to know of a run, as exact sums that merge.

Deals are also summed in blocks, deal n in block n % BLOCKS. Two runs of one seed have the same
deals in each block, so the scatter of the blocks' differences gives a paired interval.
"""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Ratio, by_deal
from cardsim._analysis.statistics.rows import WIN, rows_of, wins_by_seat, wins_by_strategy
from cardsim._analysis.statistics.tally import Tally
from cardsim._design.measuring.card_sums import card_sums
from cardsim._running.plan import Plan, Settings
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner

BLOCKS = 128
Sums = NDArray[np.int64]


@dataclass(frozen=True)
class RunTotals:
    """`sums` has, by name, arrays whose last axis is the block or else the fields of a `Ratio`."""

    tally: Tally
    sums: dict[str, Sums]

    @property
    def games(self) -> int:
        return self.tally.games

    def __add__(self, other: Self) -> Self:
        sums = {name: mine + other.sums[name] for name, mine in self.sums.items()}
        return type(self)(self.tally + other.tally, sums)

    def to_data(self) -> dict[str, Any]:
        sums = {name: each.tolist() for name, each in self.sums.items()}
        return {"tally": self.tally.to_data(), "sums": sums}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        sums = {
            name: np.array(each, np.int64)
            for name, each in data["sums"].items()
            if name != "margins"
        }
        sums["margins"] = np.array(data["sums"]["margins"], object)
        return cls(Tally.from_data(data["tally"]), sums)

    def ratios(self, name: str) -> list[Ratio]:
        return [Ratio(*fields) for fields in self.sums[name].tolist()]


def totals_work(plan: Plan, of_cards: bool = True) -> Work[RunTotals]:
    keep = Keep(details=of_cards, card_stats=of_cards)
    return Work(plan, functools.partial(_totals_of, plan), keep)


def play_totals(runner: Runner, plan: Plan, games: int, of_cards: bool = True) -> RunTotals:
    """Without `of_cards` it is quicker, and knows only how games ended."""
    return runner.total(totals_work(plan, of_cards), games)


def _totals_of(plan: Settings, chunk: Chunk) -> RunTotals:
    rows, size = rows_of(chunk, plan.players), plan.games_per_deal
    first_deal, wins = chunk.first_game // size, wins_by_seat(rows)
    winner_counts = np.bitwise_count(rows["winners"])
    counts = {
        "games": np.ones(len(winner_counts), np.int8),
        "drawn": winner_counts > 1,
        "unfinished": winner_counts == 0,
        "seats": wins,
        "strategies": wins_by_strategy(rows, wins),
        **{name: rows[name] for name in ("rounds", "tied_rounds", "turns")},
    }
    if chunk.details is not None:
        counts["lead_changes"] = rows["lead_changes"]
    deals = {name: by_deal(each, size) for name, each in counts.items()}
    sums = {name: _by_block(each, first_deal) for name, each in deals.items()}
    if chunk.game_stats is not None:
        sums |= card_sums(plan, chunk, deals["seats"], WIN * deals["games"], BLOCKS)
    return RunTotals(Tally.of(rows, size), sums)


def _by_block(deals: Sums, first_deal: int) -> Sums:
    before, count = first_deal % BLOCKS, deals.shape[-1]
    padded = np.zeros((*deals.shape[:-1], -(-(before + count) // BLOCKS) * BLOCKS), np.int64)
    padded[..., before : before + count] = deals
    return np.asarray(padded.reshape(*deals.shape[:-1], -1, BLOCKS).sum(axis=-2))
