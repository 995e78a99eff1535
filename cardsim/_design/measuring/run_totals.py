"""All that the designer's tools need to know of a run, as exact sums that merge.

Deals are also summed in blocks, deal n in block n % BLOCKS. Two runs of one seed have the same
deals in each block, so the scatter of the blocks' differences gives a paired interval.
"""

import functools
import operator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Ratio, by_deal
from cardsim._analysis.statistics.rows import WIN, Rows, rows_of, wins_by_seat, wins_by_strategy
from cardsim._analysis.statistics.tally import Tally
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._game.compiling.structs import address, allocate
from cardsim._game.engine.card_stats import Holdings, sum_holdings
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS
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
    if chunk.game_stats is not None and chunk.uses is not None:
        sums["uses"] = chunk.uses
        sums |= _of_faces(rows, chunk.game_stats, size)
        openings = chunk.game_stats["opening"][::size].reshape(-1, MAX_PLAYERS, MAX_HAND_SIZE)
        designs = distinct_cards(plan.deck)
        hands = designs.of_card[openings[:, : plan.players, : plan.rules.hand_size]]
        held = functools.partial(_holdings, deals["seats"], WIN * deals["games"], first_deal)
        sums["cards"], sums["card_blocks"] = held(hands, len(designs), BLOCKS)
        sums["elements"], _ = held(designs.elements[hands], len(plan.deck.elements), 1)
    return RunTotals(Tally.of(rows, size), sums)


def _by_block(deals: Sums, first_deal: int) -> Sums:
    before, count = first_deal % BLOCKS, deals.shape[-1]
    padded = np.zeros((*deals.shape[:-1], -(-(before + count) // BLOCKS) * BLOCKS), np.int64)
    padded[..., before : before + count] = deals
    return np.asarray(padded.reshape(*deals.shape[:-1], -1, BLOCKS).sum(axis=-2))


def _of_faces(rows: Rows, game_stats: NDArray[Any], games_per_deal: int) -> dict[str, Sums]:
    def ratios(parts: Sums, wholes: Sums) -> Sums:
        fields = operator.attrgetter(*vars(Ratio()))
        return np.array([fields(Ratio.of(*pair)) for pair in zip(parts, wholes, strict=True)])

    rounds, ties = by_deal(rows["by_attribute"], games_per_deal).swapaxes(0, 1)
    contests, margins = by_deal(game_stats["by_attribute"].T, games_per_deal)
    # Python's integers, as the squares of margins could overflow NumPy's in a very long run.
    return {"ties": ratios(ties, rounds), "margins": ratios(margins, contests).astype(object)}


def _holdings(
    wins: Sums, stakes: Sums, first_deal: int, hands: NDArray[Any], groups: int, blocks: int
) -> tuple[Sums, Sums]:
    """By group: the fields of a `Ratio`, and [wins or stakes, group, block]."""
    arrays: dict[str, NDArray[Any]] = {
        "hands": np.ascontiguousarray(hands, np.int16),
        "wins": np.ascontiguousarray(wins.T),
        "stakes": np.ascontiguousarray(stakes),
        "in_deal": np.zeros((groups, 2), np.int64),
        "sums": np.zeros((groups, 6), np.int64),
        "blocks": np.zeros((groups, blocks, 2), np.int64),
    }
    job = allocate(Holdings.dtype)
    job["deals"], job["players"], job["hand_size"] = hands.shape
    job["first_deal"], job["block_count"] = first_deal, blocks
    for name, array in arrays.items():
        job[name] = address(array)
    sum_holdings(address(job))
    return arrays["sums"], np.moveaxis(arrays["blocks"], -1, 0)
