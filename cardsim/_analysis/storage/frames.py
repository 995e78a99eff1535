"""The rows of a run as DataFrames, which are also what a stored run holds, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cardsim._engine.scalar.state import CHECKPOINTS, DEEPEST_TIE, NOBODY
from cardsim._measure.rows import WIN, Rows, margins, wins_by_seat
from cardsim._running.plan import Settings

_COUNTS = ("rounds", "short_rounds", "tied_rounds", "turns", "decisions", "lead_changes")
DETAIL_NAMES = ("ties_by_turn_order", "ties_by_depth", "by_attribute", "in_front")
ROW_NAMES = (
    *_COUNTS,
    "last_round_alone",
    "scores",
    "winners",
    "seating",
    "out_after",
    *DETAIL_NAMES,
)
_ENDINGS = pd.Index(["unfinished", "won", "drawn"])


def games_frame(settings: Settings, rows: Rows, first_game: int = 0) -> pd.DataFrame:
    numbers, winners = first_game + np.arange(len(rows["rounds"])), rows["winners"]
    labels, seats = pd.Index(settings.labels), range(settings.players)
    winner_counts, wins = np.bitwise_count(winners), wins_by_seat(rows)
    winner = np.where(winner_counts == 1, (rows["seating"] * (wins > 0)).sum(axis=0), -1)
    columns: dict[str, Any] = {
        "game": numbers,
        "deal": numbers // settings.games_per_deal,
        "ending": pd.Categorical.from_codes(np.minimum(winner_counts, 2).astype(np.int8), _ENDINGS),
        "winner": pd.Categorical.from_codes(winner, labels),
        "margin": _nullable(margins(rows), winners == 0),
        **{name: rows[name].astype(np.int64) for name in _COUNTS},
        "last_round_alone": rows["last_round_alone"].astype(bool),
        **{
            f"strategy_{seat}": pd.Categorical.from_codes(rows["seating"][seat], labels)
            for seat in seats
        },
        **{f"score_{seat}": rows["scores"][seat].astype(np.int64) for seat in seats},
        **{f"win_{seat}": wins[seat] / WIN for seat in seats},
    }
    if settings.rules.mode == "full":
        for seat, rounds in enumerate(rows["out_after"]):
            columns[f"out_after_{seat}"] = _nullable(rounds, rounds == 0)
    return pd.DataFrame(columns, copy=False)


def _nullable(numbers: NDArray[Any], missing: NDArray[np.bool_]) -> Any:
    return pd.arrays.IntegerArray(numbers.astype(np.int64), missing)


def _detail_columns(settings: Settings, name: str) -> list[str]:
    """The columns that one of the rows is stored as."""
    if name == "ties_by_depth":
        return [f"ties_of_depth_{depth}" for depth in range(DEEPEST_TIE + 1)]
    if name == "by_attribute":
        return [
            f"{what}_on_{attribute}"
            for attribute in settings.deck.attributes
            for what in ("rounds", "ties")
        ]
    if name == "in_front":
        # Every round takes a card from a hand, so a short game has no more rounds than cards.
        longest = len(settings.deck) + settings.rules.max_rounds * (settings.rules.mode == "full")
        return [f"in_front_after_{rounds}" for rounds in CHECKPOINTS if rounds <= longest]
    return [name]


def details_frame(settings: Settings, rows: Rows, first_game: int) -> pd.DataFrame:
    count = len(rows["rounds"])
    columns = {"game": first_game + np.arange(count)}
    for name in DETAIL_NAMES:
        kind = np.int8 if name == "in_front" else np.int32
        values = rows[name].reshape(-1, count).astype(kind, copy=False)
        columns |= zip(_detail_columns(settings, name), values, strict=False)
    return pd.DataFrame(columns, copy=False)


def row_from(settings: Settings, name: str, column: Callable[[str], Any]) -> NDArray[Any]:
    """One of `ROW_NAMES`, from the stored table whose columns `column` gives by name."""
    seats = range(settings.players)
    if name in DETAIL_NAMES[1:]:
        values = np.array([column(stored) for stored in _detail_columns(settings, name)])
        if name == "in_front":
            unreached = ((0, len(CHECKPOINTS) - len(values)), (0, 0))
            return np.pad(values, unreached, constant_values=NOBODY)
        return values.reshape(-1, 2, values.shape[-1]) if name == "by_attribute" else values
    if name == "scores":
        return np.array([column(f"score_{seat}") for seat in seats], np.int16)
    if name == "winners":
        return np.asarray(sum((column(f"win_{seat}").to_numpy() > 0) << seat for seat in seats))
    if name == "seating":
        strategies = (column(f"strategy_{seat}") for seat in seats)
        return np.array(
            [labels.cat.set_categories(settings.labels).cat.codes for labels in strategies]
        )
    if name == "out_after" and settings.rules.mode == "full":
        return np.array([column(f"out_after_{seat}").fillna(0) for seat in seats], np.int32)
    if name == "out_after":
        return np.zeros((settings.players, len(column("rounds"))), np.int32)
    return np.asarray(column(name), np.int64)
