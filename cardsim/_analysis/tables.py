"""Each summary as a tidy table with 95% intervals. `Results` documents what they mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cardsim._analysis.ratios import Estimate
from cardsim._analysis.rows import WIN, margins, wins_by_seat, wins_by_strategy
from cardsim._analysis.sample import Counts, Sample
from cardsim._engine.state import CHECKPOINTS, DEEPEST_TIE, NOBODY

_MOST_BINS = 40


def _table(index: str | list[str], value: str, rows: Mapping[Any, Any], *more: str) -> pd.DataFrame:
    """`rows` maps each label to an estimate, and then a value for each further column."""
    table = pd.DataFrame(list(rows.values()), columns=[value, "low", "high", *more])
    if isinstance(index, str):
        return table.set_axis(pd.Index(list(rows), name=index))
    return table.set_axis(pd.MultiIndex.from_tuples(list(rows), names=index))


def _win_table(sample: Sample, index: str, labels: Any, ratios: Any) -> pd.DataFrame:
    rest = (sample.tally.games, sample.tally.unfinished.share().value)
    rows = {label: (*ratio.share(), *rest) for label, ratio in zip(labels, ratios, strict=True)}
    return _table(index, "win_share", rows, "games", "unfinished")


def wins_of_strategies(sample: Sample) -> pd.DataFrame:
    return _win_table(sample, "strategy", sample.settings.labels, sample.tally.strategies)


def wins_of_seats(sample: Sample) -> pd.DataFrame:
    return _win_table(sample, "seat", range(sample.settings.players), sample.tally.seats)


def wins_of_both(sample: Sample) -> pd.DataFrame:
    wins, unfinished, rows = wins_by_seat(sample.rows), sample.rows["winners"] == 0, {}
    for entry, label in enumerate(sample.settings.labels):
        for seat, seating in enumerate(sample.rows["seating"]):
            there = seating == entry
            if games := np.count_nonzero(there):
                share = sample.ratio(wins[seat] * there, there * np.int8(WIN)).share()
                rows[label, seat] = (*share, games, np.count_nonzero(unfinished & there) / games)
    return _table(["strategy", "seat"], "win_share", rows, "games", "unfinished")


def winning_margins(sample: Sample) -> pd.DataFrame:
    margin, rows = margins(sample.rows), {}
    outright = wins_by_strategy(sample.rows, wins_by_seat(sample.rows)) == WIN
    unfinished = sample.tally.unfinished.share().value
    for label, won in zip(sample.settings.labels, outright, strict=True):
        value, low, high = sample.ratio(margin * won, won).mean()
        high = min(high, len(sample.settings.deck))
        rows[label] = (value, low, high, np.count_nonzero(won), unfinished)
    return _table("strategy", "mean_margin", rows, "wins", "unfinished")


def _statistics(
    sample: Sample, numbers: Counts, among: Counts | None = None
) -> dict[str, Estimate]:
    counted = numbers if among is None else numbers * among
    return {
        "mean": sample.ratio(counted, among).mean(),
        "median": sample.quantile(numbers, 0.5, among),
        "p90": sample.quantile(numbers, 0.9, among),
    }


def measured(sample: Sample, measure: str) -> Counts:
    if measure == "full_rounds":
        return np.asarray(sample.rows["rounds"] - sample.rows["short_rounds"])
    return margins(sample.rows) if measure == "margin" else sample.rows[measure]


def lengths(sample: Sample, seconds_per_turn: float) -> pd.DataFrame:
    phases = ["short_rounds", "full_rounds"] if sample.settings.rules.mode == "full" else []
    rows: dict[tuple[str, str], Any] = {}
    for measure in ("rounds", *phases, "turns"):
        for statistic, estimate in _statistics(sample, measured(sample, measure)).items():
            rows[measure, statistic] = estimate
    for statistic in ("mean", "median", "p90"):
        rows["minutes", statistic] = [n * seconds_per_turn / 60 for n in rows["turns", statistic]]
    rows["unfinished", "share"] = sample.tally.unfinished.share()
    return _table(["measure", "statistic"], "value", rows)


def distribution(sample: Sample, measure: str) -> pd.DataFrame:
    numbers = measured(sample, measure)
    smallest, largest = int(numbers.min()), int(numbers.max())
    widths = (step * 10**power for power in range(19) for step in (1, 2, 5))
    width = next(each for each in widths if largest // each - smallest // each < _MOST_BINS)
    first = smallest // width
    bins = (numbers // width - first).astype(np.int8)
    count = largest // width - first + 1
    unfinished = np.bincount(bins[sample.rows["winners"] == 0], minlength=count) / len(bins)
    rows = {}
    for index, ratio in enumerate(sample.ratios(bins == index for index in range(count))):
        start = (first + index) * width
        rows[max(start, smallest), min(start + width - 1, largest)] = (
            *ratio.share(),
            unfinished[index],
        )
    return _table(["from", "to"], "share", rows, "unfinished")


def eliminations(sample: Sample) -> pd.DataFrame:
    never = np.iinfo(np.int32).max
    out_after = sample.rows["out_after"]
    rows: dict[tuple[int, str], Estimate] = {}
    if sample.settings.rules.mode == "full":
        in_order = np.sort(np.where(out_after == 0, never, out_after), axis=0)
        for order, rounds in enumerate(in_order[:-1], 1):
            happened = rounds != never
            for statistic, estimate in _statistics(sample, rounds, happened).items():
                rows[order, statistic] = estimate
            rows[order, "share"] = sample.ratio(happened).share()
    return _table(["player_out", "statistic"], "value", rows)


def ties_overall(sample: Sample) -> pd.DataFrame:
    tally, rows = sample.tally, sample.rows
    by_turn_order = sample.ratio(rows["ties_by_turn_order"], rows["tied_rounds"])
    figures = {
        "tied_rounds": (*tally.tied_rounds.rate(), "rounds"),
        "settled_by_turn_order": (*by_turn_order.rate(), "tied rounds"),
        "drawn_games": (*tally.drawn.share(), "games"),
        "unfinished": (*tally.unfinished.share(), "games"),
    }
    return _table("measure", "share", figures, "of")


def ties_by_attribute(sample: Sample) -> pd.DataFrame:
    deck, rows = sample.settings.deck, {}
    for attribute, (rounds, ties) in zip(deck.attributes, sample.rows["by_attribute"], strict=True):
        if attribute in deck.die:
            ratio = sample.ratio(ties, rounds)
            rows[attribute] = (*ratio.rate(), ratio.whole)
    return _table("attribute", "share", rows, "rounds")


def ties_by_depth(sample: Sample) -> pd.DataFrame:
    ratios = sample.ratios(sample.rows["ties_by_depth"], sample.rows["tied_rounds"])
    labels = [*map(str, range(DEEPEST_TIE)), f"{DEEPEST_TIE}+"]
    rows = {label: (*ratio.rate(), ratio.part) for label, ratio in zip(labels, ratios, strict=True)}
    return _table("depth", "share", rows, "ties")


def unfolding(sample: Sample) -> pd.DataFrame:
    rows = sample.rows
    figures = {
        "lead_changes": (*sample.ratio(rows["lead_changes"]).mean(), "per game"),
        "real_choices": (*sample.ratio(rows["decisions"], rows["turns"]).rate(), "share of turns"),
        "last_round_alone": (*sample.ratio(rows["last_round_alone"]).share(), "share of games"),
        "unfinished": (*sample.tally.unfinished.share(), "share of games"),
    }
    return _table("measure", "value", figures, "unit")


def leader_chances(sample: Sample) -> pd.DataFrame:
    wins, rounds, rows = wins_by_seat(sample.rows), sample.rows["rounds"], {}
    unfinished, longest = sample.rows["winners"] == 0, max(sample.tally.lengths)
    for checkpoint, in_front in zip(CHECKPOINTS, sample.rows["in_front"], strict=True):
        if checkpoint >= longest:
            break
        counted = (in_front != NOBODY) & (rounds > checkpoint)
        if games := np.count_nonzero(counted):
            won = sum(won * (in_front == seat) for seat, won in enumerate(wins)) * counted
            share = sample.ratio(won, counted * np.int8(WIN)).share()
            rows[checkpoint] = (*share, games, np.count_nonzero(unfinished & counted) / games)
    return _table("after_round", "win_share", rows, "games", "unfinished")
