"""Each summary as a tidy table with 95% intervals. `Results` documents what they mean."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cardsim._analysis.statistics.sample import Counts, Numbers, Pair, Sample
from cardsim._engine.scalar.state import CHECKPOINTS, DEEPEST_TIE, NOBODY
from cardsim._measure.estimates import Estimate, Ratio
from cardsim._measure.rows import WIN, Rows, margins, wins_by_seat, wins_by_strategy

_MOST_BINS = 40


def _table(index: str | list[str], value: str, rows: Mapping[Any, Any], *more: str) -> pd.DataFrame:
    """`rows` maps each label to an estimate, and then a value for each further column."""
    table = pd.DataFrame(
        [list(row) for row in rows.values()], columns=[value, "low", "high", *more]
    )
    if isinstance(index, str):
        return table.set_axis(pd.Index(list(rows), name=index))
    return table.set_axis(pd.MultiIndex.from_tuples(list(rows), names=index))


def _win_table(sample: Sample, index: str, labels: Any, ratios: Any) -> pd.DataFrame:
    rest = (sample.totals.games, sample.totals.ratio("unfinished").value)
    rows = {label: (*ratio.share(), *rest) for label, ratio in zip(labels, ratios, strict=True)}
    return _table(index, "win_share", rows, "games", "unfinished")


def wins_of_strategies(sample: Sample) -> pd.DataFrame:
    return _win_table(
        sample, "strategy", sample.settings.labels, sample.totals.ratios("strategies")
    )


def wins_of_seats(sample: Sample) -> pd.DataFrame:
    return _win_table(sample, "seat", range(sample.settings.players), sample.totals.ratios("seats"))


def wins_pooled(sample: Sample) -> pd.DataFrame:
    names = np.array(sample.settings.names, object)
    seats = Counter(sample.settings.names)

    def pairs(rows: Rows) -> Iterator[Pair]:
        wins = wins_by_strategy(rows, wins_by_seat(rows))
        stakes = np.full(wins.shape[1], WIN)
        return ((wins[names == name].sum(axis=0), stakes) for name in seats)

    table = _win_table(sample, "strategy", seats, sample.ratios(pairs))
    table[["win_share", "low", "high"]] /= np.array([*seats.values()])[:, None]
    return table.assign(seats=list(seats.values()))


def wins_of_both(sample: Sample) -> pd.DataFrame:
    places = list(
        itertools.product(enumerate(sample.settings.labels), range(sample.settings.players))
    )

    def pairs(rows: Rows) -> Iterator[Pair]:
        wins, unfinished = wins_by_seat(rows), rows["winners"] == 0
        for (entry, _), seat in places:
            yield from _wins_among(wins[seat], unfinished, rows["seating"][seat] == entry)

    labels = [(label, seat) for (_, label), seat in places]
    rows = _win_rows(labels, sample.ratios(pairs))
    return _table(["strategy", "seat"], "win_share", rows, "games", "unfinished")


def _wins_among(wins: Counts, unfinished: Counts, counted: Counts) -> Iterator[Pair]:
    stakes = counted * np.int8(WIN)
    yield wins * counted, stakes
    yield unfinished & counted, stakes


def _win_rows(labels: Iterable[Any], ratios: list[Ratio]) -> dict[Any, Any]:
    """From the ratios of `_wins_among`, leaving out the labels that had no games."""
    return {
        label: (*won.share(), games, unfinished.part / games)
        for label, won, unfinished in zip(labels, ratios[::2], ratios[1::2], strict=True)
        if (games := won.whole // WIN)
    }


def winning_margins(sample: Sample) -> pd.DataFrame:
    def pairs(rows: Rows) -> Iterator[Pair]:
        margin, outright = margins(rows), wins_by_strategy(rows, wins_by_seat(rows)) == WIN
        return ((margin * won, won) for won in outright)

    unfinished, table = sample.totals.ratio("unfinished").value, {}
    for label, ratio in zip(sample.settings.labels, sample.ratios(pairs), strict=True):
        value, low, high = ratio.mean()
        table[label] = (value, low, min(high, len(sample.settings.deck)), ratio.whole, unfinished)
    return _table("strategy", "mean_margin", table, "wins", "unfinished")


def _statistics(sample: Sample, numbers: Numbers) -> dict[str, Estimate]:
    estimates = sample.mean_and_quantiles(numbers, 0.5, 0.9)
    return dict(zip(("mean", "median", "p90"), estimates, strict=True))


def _measured(measure: str, rows: Rows) -> Pair:
    if measure == "full_rounds":
        return rows["rounds"] - rows["short_rounds"], None
    return margins(rows) if measure == "margin" else rows[measure], None


def lengths(sample: Sample, seconds_per_turn: float) -> pd.DataFrame:
    phases = ["short_rounds", "full_rounds"] if sample.settings.rules.mode == "full" else []
    rows: dict[tuple[str, str], Any] = {}
    for measure in ("rounds", *phases, "turns"):
        for statistic, estimate in _statistics(sample, partial(_measured, measure)).items():
            rows[measure, statistic] = estimate
    for statistic in ("mean", "median", "p90"):
        rows["minutes", statistic] = rows["turns", statistic].times(seconds_per_turn / 60)
    rows["unfinished", "share"] = sample.totals.ratio("unfinished").share()
    return _table(["measure", "statistic"], "value", rows)


def distribution(sample: Sample, measure: str) -> pd.DataFrame:
    counts = sample.histogram(partial(_measured, measure))
    smallest, largest = min(counts), max(counts)
    widths = (step * 10**power for power in range(19) for step in (1, 2, 5))
    width = next(each for each in widths if largest // each - smallest // each < _MOST_BINS)
    first, count = smallest // width, largest // width - smallest // width + 1

    def bins(rows: Rows) -> Counts:
        return np.asarray(_measured(measure, rows)[0] // width - first).astype(np.int8)

    def pairs(rows: Rows) -> Iterator[Pair]:
        of_game = bins(rows)
        return ((of_game == index, None) for index in range(count))

    unfinished: Counter[int] = Counter()
    if sample.totals.ratio("unfinished").part:
        unfinished = sample.histogram(lambda rows: (bins(rows), rows["winners"] == 0))
    table = {}
    for index, ratio in enumerate(sample.ratios(pairs)):
        start = (first + index) * width
        ends = max(start, smallest), min(start + width - 1, largest)
        table[ends] = (*ratio.share(), unfinished[index] / sample.totals.games)
    return _table(["from", "to"], "share", table, "unfinished")


def _round_out(order: int, rows: Rows) -> Pair:
    never, out_after = np.iinfo(np.int32).max, rows["out_after"]
    rounds = np.sort(np.where(out_after == 0, never, out_after), axis=0)[order - 1]
    return rounds, rounds != never


def eliminations(sample: Sample) -> pd.DataFrame:
    table: dict[tuple[int, str], Estimate] = {}
    orders = range(1, sample.settings.players) if sample.settings.rules.mode == "full" else range(0)

    def pairs(rows: Rows) -> Iterator[Pair]:
        return ((np.count_nonzero(rows["out_after"], axis=0) >= order, None) for order in orders)

    for order, happened in zip(orders, sample.ratios(pairs) if orders else [], strict=True):
        for statistic, estimate in _statistics(sample, partial(_round_out, order)).items():
            table[order, statistic] = estimate
        table[order, "share"] = happened.share()
    return _table(["player_out", "statistic"], "value", table)


def ties_overall(sample: Sample) -> pd.DataFrame:
    totals, by_turn_order = sample.totals, sample.ratio("ties_by_turn_order", "tied_rounds")
    figures = {
        "tied_rounds": (*totals.ratio("tied_rounds").rate(), "rounds"),
        "settled_by_turn_order": (*by_turn_order.rate(), "tied rounds"),
        "drawn_games": (*totals.ratio("drawn_games").share(), "games"),
        "unfinished": (*totals.ratio("unfinished").share(), "games"),
    }
    return _table("measure", "share", figures, "of")


def ties_by_attribute(sample: Sample) -> pd.DataFrame:
    deck = sample.settings.deck
    ratios = sample.ratios(lambda rows: ((ties, rounds) for rounds, ties in rows["by_attribute"]))
    table = {
        attribute: (*ratio.rate(), ratio.whole)
        for attribute, ratio in zip(deck.attributes, ratios, strict=True)
        if attribute in deck.die
    }
    return _table("attribute", "share", table, "rounds")


def ties_by_depth(sample: Sample) -> pd.DataFrame:
    ratios = sample.ratios(
        lambda rows: ((each, rows["tied_rounds"]) for each in rows["ties_by_depth"])
    )
    labels = [*map(str, range(DEEPEST_TIE)), f"{DEEPEST_TIE}+"]
    rows = {label: (*ratio.rate(), ratio.part) for label, ratio in zip(labels, ratios, strict=True)}
    return _table("depth", "share", rows, "ties")


def unfolding(sample: Sample) -> pd.DataFrame:
    figures = {
        "lead_changes": (*sample.ratio("lead_changes").mean(), "per game"),
        "real_choices": (*sample.ratio("decisions", "turns").rate(), "share of turns"),
        "last_round_alone": (*sample.ratio("last_round_alone").share(), "share of games"),
        "unfinished": (*sample.totals.ratio("unfinished").share(), "share of games"),
    }
    return _table("measure", "value", figures, "unit")


def leader_chances(sample: Sample) -> pd.DataFrame:
    reached = [each for each in CHECKPOINTS if each < max(sample.totals.others["lengths"])]

    def pairs(rows: Rows) -> Iterator[Pair]:
        wins, unfinished = wins_by_seat(rows), rows["winners"] == 0
        for checkpoint, in_front in zip(reached, rows["in_front"], strict=False):
            won = np.asarray(sum(won * (in_front == seat) for seat, won in enumerate(wins)))
            counted = (in_front != NOBODY) & (rows["rounds"] > checkpoint)
            yield from _wins_among(won, unfinished, counted)

    rows = _win_rows(reached, sample.ratios(pairs))
    return _table("after_round", "win_share", rows, "games", "unfinished")
