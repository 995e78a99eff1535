"""The rows of a run as DataFrames, which are also what a stored run holds, and back."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cardsim._analysis.rows import WIN, Rows, margins, wins_by_seat
from cardsim._engine.state import CHECKPOINTS, DEEPEST_TIE, NOBODY
from cardsim._running.plan import Settings

_COUNTS = ("rounds", "short_rounds", "tied_rounds", "turns", "decisions", "lead_changes")
_ENDINGS = pd.Index(["unfinished", "won", "drawn"])


def games_frame(settings: Settings, rows: Rows) -> pd.DataFrame:
    numbers, winners = np.arange(len(rows["rounds"])), rows["winners"]
    labels, seats = pd.Index(settings.labels), range(settings.players)
    winner_counts, wins = np.bitwise_count(winners), wins_by_seat(rows)
    winner = np.where(winner_counts == 1, (rows["seating"] * (wins > 0)).sum(axis=0), -1)
    columns: dict[str, Any] = {
        "game": numbers,
        "deal": numbers // settings.games_per_deal,
        "ending": _category(np.minimum(winner_counts, 2).astype(np.int8), _ENDINGS),
        "winner": _category(winner, labels),
        "margin": _nullable(margins(rows), winners == 0),
        **{name: rows[name].astype(np.int64) for name in _COUNTS},
        "last_round_alone": rows["last_round_alone"].astype(bool),
        **{f"strategy_{seat}": _category(rows["seating"][seat], labels) for seat in seats},
        **{f"score_{seat}": rows["scores"][seat].astype(np.int64) for seat in seats},
        **{f"win_{seat}": wins[seat] / WIN for seat in seats},
    }
    if settings.rules.mode == "full":
        for seat, rounds in enumerate(rows["out_after"]):
            columns[f"out_after_{seat}"] = _nullable(rounds, rounds == 0)
    return pd.DataFrame(columns, copy=False)


def _category(codes: NDArray[Any], labels: "pd.Index[str]") -> Any:
    return pd.Categorical.from_codes(codes, labels)


def _nullable(numbers: NDArray[Any], missing: NDArray[np.bool_]) -> Any:
    return pd.arrays.IntegerArray(numbers.astype(np.int64), missing)


def _detail_columns(settings: Settings, rows: Rows) -> Iterator[tuple[str, NDArray[Any]]]:
    """Views of the columns that only the summaries need."""
    yield "ties_by_turn_order", rows["ties_by_turn_order"]
    for depth, ties in enumerate(rows["ties_by_depth"]):
        yield f"ties_of_depth_{depth}", ties
    for attribute, (rounds, ties) in zip(
        settings.deck.attributes, rows["by_attribute"], strict=True
    ):
        yield f"rounds_on_{attribute}", rounds
        yield f"ties_on_{attribute}", ties
    longest = rows["rounds"].max()
    for checkpoint, in_front in zip(CHECKPOINTS, rows["in_front"], strict=True):
        if checkpoint <= longest:
            yield f"in_front_after_{checkpoint}", in_front


def details_frame(settings: Settings, rows: Rows) -> pd.DataFrame:
    numbers = np.arange(len(rows["rounds"]))
    return pd.DataFrame({"game": numbers} | dict(_detail_columns(settings, rows)), copy=False)


def rows_from_frames(settings: Settings, games: pd.DataFrame, details: pd.DataFrame) -> Rows:
    seats, count = range(settings.players), len(games)
    rows = {name: games[name].to_numpy(np.int64) for name in (*_COUNTS, "last_round_alone")}
    rows |= {
        "scores": np.array([games[f"score_{seat}"] for seat in seats], np.int16),
        "winners": np.sum(
            [(games[f"win_{seat}"].to_numpy() > 0) << seat for seat in seats], axis=0
        ),
        "seating": np.array(
            [
                games[f"strategy_{seat}"].cat.set_categories(settings.labels).cat.codes
                for seat in seats
            ]
        ),
        "out_after": np.zeros((settings.players, count), np.int32),
        "ties_by_turn_order": np.zeros(count, np.int64),
        "ties_by_depth": np.zeros((DEEPEST_TIE + 1, count), np.int32),
        "by_attribute": np.zeros((len(settings.deck.attributes), 2, count), np.int32),
        "in_front": np.full((len(CHECKPOINTS), count), NOBODY, np.int8),
    }
    if settings.rules.mode == "full":
        for seat in seats:
            rows["out_after"][seat] = games[f"out_after_{seat}"].fillna(0)
    for name, column in _detail_columns(settings, rows):
        column[:] = details[name]
    return rows
