"""Games as columns of numbers: the form that every figure is worked out from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray
from cardsim._game import MAX_PLAYERS
from cardsim._running import Chunk

# The fields of the engine's `Outcome` and `Details`, each with the games along its last axis.
# "moves", if there, holds every decision of one game after another.
Rows = Mapping[str, AnyArray]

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
_BY_SEAT = ("scores", "seating", "out_after")


def rows_of(chunk: Chunk, players: int) -> Rows:
    """Views, so that nothing is copied until a figure is asked for."""
    records = [array for array in (chunk.outcomes, chunk.details) if array is not None]
    rows = {
        name: np.moveaxis(array[name], 0, -1)
        for array in records
        for name in array.dtype.names or ()
    }
    for name in rows.keys() & _BY_SEAT:
        rows[name] = rows[name][:players]
    kept = {"moves": chunk.moves, "stories": chunk.stories}
    return rows | {name: column for name, column in kept.items() if column is not None}


def joined(parts: Sequence[Rows]) -> Rows:
    """One set of contiguous columns."""
    rows = {}
    for name, first in parts[0].items():
        columns = [part[name] for part in parts]
        shape = (*first.shape[:-1], sum(column.shape[-1] for column in columns))
        rows[name] = np.concatenate(columns, axis=-1, out=np.empty(shape, first.dtype))
    return rows


def sliced(rows: Rows, start: int, stop: int | None) -> Rows:
    some = {name: rows[name][..., start:stop] for name in rows if name != "moves"}
    if "moves" in rows:
        first = int(rows["decisions"][:start].sum())
        some["moves"] = rows["moves"][first : first + int(some["decisions"].sum())]
    return some


def in_parts(parts: Iterable[Rows], size: int) -> Iterator[Rows]:
    """The same games, cut anew into parts of this size."""
    waiting = []
    room = size
    for rows in parts:
        start = 0
        count = len(rows["rounds"])
        while start < count:
            taken = min(room, count - start)
            waiting.append(sliced(rows, start, start + taken))
            start += taken
            room -= taken
            if not room:
                yield joined(waiting)
                waiting = []
                room = size
    if waiting:
        yield joined(waiting)


def wins_by_seat(rows: Rows) -> NDArray[np.int8]:
    """[seats, games], in sixtieths."""
    return _WINS[: len(rows["seating"])].take(rows["winners"], axis=1)


def wins_by_strategy(rows: Rows) -> NDArray[np.int8]:
    """[strategies, games], in sixtieths."""
    by_seat = wins_by_seat(rows)
    seating = np.ascontiguousarray(rows["seating"])
    return np.array(
        [(by_seat * (seating == entry)).sum(axis=0, dtype=np.int8) for entry in range(len(seating))]
    )


def margins(rows: Rows) -> NDArray[np.int32]:
    """The highest score less the second highest. A variant's scores may be below zero."""
    best = second = np.full(len(rows["winners"]), np.iinfo(np.int16).min, np.int32)
    for score in rows["scores"]:
        best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
    return np.asarray(best - second)
