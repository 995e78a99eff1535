"""Boiling a chunk of games down to totals, where it was played.

What the cards did is summed by a kernel, since NumPy would take longer than the games themselves.
"""

import functools
from collections.abc import Iterable
from typing import Literal

import numpy as np

from cardsim._engine import (
    CHECKPOINTS,
    NOBODY,
    Int16s,
    Ints,
    Kernel,
    Struct,
    address,
    as_card_stats,
    as_details,
    compiled,
    filled,
)
from cardsim._game import MAX_HAND_SIZE, DistinctCards
from cardsim._running import Chunk, Keep, Plan, Work

from .metrics import DRAWN_GAMES, METRICS, TIED_ROUNDS, UNFINISHED, Metric
from .rows import WIN, Rows, rows_of, wins_by_seat, wins_by_strategy
from .totals import BLOCKS, Count, Totals, by_deal, histogram

# What a table's games are watched for. The first is the quickest.
Watched = Literal["endings", "comebacks", "cards"]

_RATIO_FIELDS = 6


def run_totals(rows: Rows, games_per_deal: int) -> Totals:
    """Just what the summary of a run needs."""
    counts = _counts(rows, [TIED_ROUNDS, DRAWN_GAMES, UNFINISHED])
    totals = Totals.of(counts, len(rows["rounds"]), games_per_deal)
    totals.others["lengths"] = histogram(rows["rounds"])
    totals.others["turns"] = int(rows["turns"].sum())
    totals.others["decisions"] = int(rows["decisions"].sum())
    return totals


def run_work(plan: Plan) -> Work[Totals]:
    return Work(plan, lambda chunk: run_totals(rows_of(chunk, plan.players), plan.games_per_deal))


def table_work(plan: Plan, watched: Watched) -> Work[Totals]:
    """For the totals of a `Trial`."""
    keep = Keep(details=watched != "endings", card_stats=watched == "cards")
    return Work(plan, functools.partial(_table_totals, plan, watched), keep)


def _table_totals(plan: Plan, watched: Watched, chunk: Chunk) -> Totals:
    rows = rows_of(chunk, plan.players)
    metrics = (metric for metric in METRICS if watched != "endings" or not metric.needs_details)
    games = len(chunk.outcomes)
    games_per_deal = plan.games_per_deal
    totals = Totals.of(_counts(rows, metrics), games, games_per_deal, chunk.first_game)
    if watched == "comebacks":  # These are never compared, so they need no blocks.
        totals.moments.update(Totals.of({watched: _comebacks(rows)}, games, games_per_deal).moments)
    if watched == "cards":
        # A card is dealt in one game, and its effect is on that game.
        _add_card_sums(totals, plan.of_games, chunk.games or chunk)
    return totals


def _counts(rows: Rows, metrics: Iterable[Metric]) -> dict[str, list[Count]]:
    return {
        "seats": [Count(won, WIN) for won in wins_by_seat(rows)],
        "strategies": [Count(won, WIN) for won in wins_by_strategy(rows)],
        **{metric.name: [metric.count(rows)] for metric in metrics if metric.count},
    }


def _comebacks(rows: Rows) -> list[Count]:
    """For each checkpoint: what the player in front then failed to win, in finished games."""
    wins = wins_by_seat(rows)
    rounds = np.where(rows["winners"] != 0, rows["rounds"], 0)
    games = np.arange(len(rounds))
    longest = rounds.max()
    counts = []
    for checkpoint, in_front in zip(CHECKPOINTS, rows["in_front"], strict=True):
        if checkpoint < longest:
            counted = (in_front != NOBODY) & (rounds > checkpoint)
            counts.append(Count((WIN - wins[in_front, games]) * counted, WIN * counted))
        else:
            counts.append(Count(games[:0], games[:0]))
    return counts


class _Job(Struct):
    games: int
    games_per_deal: int
    first_deal: int
    players: int
    hand_size: int
    attributes: int
    elements: int
    details: int
    details_size: int
    game_stats: int
    card_stats_size: int
    distinct_of: Int16s  # By card number: the distinct card that it is a copy of.
    element_of: Int16s
    wins: Ints  # [players, deals]
    # Room to work in, zeroed: a part and a whole for each distinct card, and then for each element.
    in_deal: Ints
    first_element: int
    # The fields of a `Ratio`: for each distinct card and then each element; and for each attribute.
    holders: Ints
    ties: Ints
    margins: Ints
    blocks: Ints  # [block, card, 2]: wins and stakes.


@Kernel
def _sum_deals(job: _Job) -> None:
    deals = -(-job.games // job.games_per_deal)
    for deal in range(deals):
        first = deal * job.games_per_deal
        games = min(job.games_per_deal, job.games - first)
        for attribute in range(job.attributes):
            rounds = ties = contests = margins = 0
            for game in range(first, first + games):
                counts = as_details(job.details + game * job.details_size).by_attribute
                rounds += counts[2 * attribute]
                ties += counts[2 * attribute + 1]
                counts = as_card_stats(job.game_stats + game * job.card_stats_size).by_attribute
                contests += counts[2 * attribute]
                margins += counts[2 * attribute + 1]
            _add(job.ties + _RATIO_FIELDS * attribute, ties, rounds)
            _add(job.margins + _RATIO_FIELDS * attribute, margins, contests)
        opening = as_card_stats(job.game_stats + first * job.card_stats_size).opening
        _add_holders(job, opening, deal, deals, WIN * games)


@compiled
def _add_holders(job: _Job, opening: Ints, deal: int, deals: int, stake: int) -> None:
    """The wins of those who were dealt each distinct card and element, out of `stake` each."""
    in_deal = job.in_deal
    first_element = job.first_element
    block = job.blocks + 2 * first_element * ((job.first_deal + deal) % BLOCKS)
    for seat in range(job.players):
        won = job.wins[seat * deals + deal]
        for slot in range(job.hand_size):
            card = job.distinct_of[opening[seat * MAX_HAND_SIZE + slot]]
            _add_pair(in_deal, card, won, stake)
            _add_pair(in_deal, first_element + job.element_of[card], won, stake)
            _add_pair(block, card, won, stake)
    for seat in range(job.players):
        for slot in range(job.hand_size):
            _close_deal(job, job.distinct_of[opening[seat * MAX_HAND_SIZE + slot]])
    for element in range(job.elements):
        _close_deal(job, first_element + element)


@compiled
def _add_pair(pairs: Ints, index: int, part: int, whole: int) -> None:
    pairs[2 * index] += part
    pairs[2 * index + 1] += whole


@compiled
def _close_deal(job: _Job, group: int) -> None:
    pair = job.in_deal + 2 * group
    _add(job.holders + _RATIO_FIELDS * group, pair[0], pair[1])
    pair[0] = pair[1] = 0


@compiled
def _add(ratio: Ints, part: int, whole: int) -> None:
    ratio[0] += whole != 0
    ratio[1] += part
    ratio[2] += whole
    ratio[3] += part * part
    ratio[4] += part * whole
    ratio[5] += whole * whole


def _add_card_sums(totals: Totals, plan: Plan, chunk: Chunk) -> None:
    assert chunk.details is not None
    assert chunk.game_stats is not None
    distinct = DistinctCards(plan.deck)
    deck = plan.deck
    groups = len(distinct) + len(deck.elements)
    holders = np.zeros((groups, _RATIO_FIELDS), np.int64)
    ties, margins = np.zeros((2, len(deck.attributes), _RATIO_FIELDS), np.int64)
    by_block = np.zeros((BLOCKS, len(distinct), 2), np.int64)
    wins_by_game = wins_by_seat(rows_of(chunk, plan.players))
    wins = np.ascontiguousarray(by_deal(wins_by_game, plan.games_per_deal))
    in_deal = np.zeros((groups, 2), np.int64)
    job = filled(
        _Job,
        games=len(chunk.outcomes),
        games_per_deal=plan.games_per_deal,
        first_deal=chunk.first_game // plan.games_per_deal,
        players=plan.players,
        hand_size=plan.rules.hand_size,
        attributes=len(deck.attributes),
        elements=len(deck.elements),
        details=chunk.details,
        details_size=chunk.details.itemsize,
        game_stats=chunk.game_stats,
        card_stats_size=chunk.game_stats.itemsize,
        distinct_of=distinct.of_card,
        element_of=distinct.elements,
        wins=wins,
        in_deal=in_deal,
        first_element=len(distinct),
        holders=holders,
        ties=ties,
        margins=margins,
        blocks=by_block,
    )
    _sum_deals(address(job))
    totals.moments["cards"] = holders[: len(distinct)].astype(object)
    totals.moments["elements"] = holders[len(distinct) :].astype(object)
    totals.moments["ties"] = ties.astype(object)
    totals.moments["margins"] = margins.astype(object)
    totals.blocks["cards"] = by_block.transpose(1, 2, 0)
    totals.others["uses"] = chunk.uses
