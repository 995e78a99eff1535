"""Boiling a chunk of games down to totals, where it was played."""

import functools
from collections.abc import Iterable
from typing import Literal

import numpy as np

from cardsim._engine.scalar.state import CHECKPOINTS, NOBODY
from cardsim._measure.card_sums import add_card_sums
from cardsim._measure.metrics import DRAWN_GAMES, METRICS, TIED_ROUNDS, UNFINISHED, Metric
from cardsim._measure.rows import WIN, Rows, rows_of, wins_by_seat, wins_by_strategy
from cardsim._measure.totals import Count, Totals, histogram
from cardsim._running.plan import Plan, Settings
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work

# What a table's games are watched for. The first is the quickest.
Watched = Literal["endings", "comebacks", "cards"]


def run_totals(rows: Rows, games_per_deal: int) -> Totals:
    """Just what the summary of a run needs."""
    counts = _counts(rows, [TIED_ROUNDS, DRAWN_GAMES, UNFINISHED])
    totals = Totals.of(counts, len(rows["rounds"]), games_per_deal)
    totals.others["lengths"] = histogram(rows["rounds"])
    totals.others["turns"] = int(rows["turns"].sum())
    totals.others["decisions"] = int(rows["decisions"].sum())
    return totals


def run_work(plan: Plan) -> Work[Totals]:
    return Work(
        plan, lambda chunk: run_totals(rows_of(chunk, plan.players), plan.games_per_deal), Keep()
    )


def table_work(plan: Plan, watched: Watched) -> Work[Totals]:
    """For the totals of a `Trial`."""
    keep = Keep(details=watched != "endings", card_stats=watched == "cards")
    return Work(plan, functools.partial(_table_totals, plan, watched), keep)


def _table_totals(plan: Settings, watched: Watched, chunk: Chunk) -> Totals:
    rows = rows_of(chunk, plan.players)
    metrics = (metric for metric in METRICS if watched != "endings" or not metric.needs_details)
    games, games_per_deal = len(chunk.outcomes), plan.games_per_deal
    totals = Totals.of(_counts(rows, metrics), games, games_per_deal, chunk.first_game)
    if watched == "comebacks":  # These are never compared, so they need no blocks.
        totals.moments.update(Totals.of({watched: _comebacks(rows)}, games, games_per_deal).moments)
    if watched == "cards":
        add_card_sums(totals, plan, chunk, wins_by_seat(rows))
    return totals


def _counts(rows: Rows, metrics: Iterable[Metric]) -> dict[str, list[Count]]:
    wins = wins_by_seat(rows)
    return {
        "seats": [Count(won, WIN) for won in wins],
        "strategies": [Count(won, WIN) for won in wins_by_strategy(rows, wins)],
        **{metric.name: [metric.count(rows)] for metric in metrics if metric.count},
    }


def _comebacks(rows: Rows) -> list[Count]:
    """For each checkpoint: what the player in front then failed to win, in finished games."""
    wins, rounds = wins_by_seat(rows), np.where(rows["winners"] != 0, rows["rounds"], 0)
    games, longest = np.arange(len(rounds)), rounds.max()
    counts = []
    for checkpoint, in_front in zip(CHECKPOINTS, rows["in_front"], strict=True):
        if checkpoint < longest:
            counted = (in_front != NOBODY) & (rounds > checkpoint)
            counts.append(Count((WIN - wins[in_front, games]) * counted, WIN * counted))
        else:
            counts.append(Count(games[:0], games[:0]))
    return counts
