"""A run's games on the disk: three tables, each a folder of Parquet parts of a fixed size.

Each table has one checksum, chained through its parts, so no list grows with the run.
"""

import functools
import io
import math
import operator
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cardsim._analysis.storage import frames, metadata
from cardsim._common.context import check_cancelled
from cardsim._common.errors import InputError
from cardsim._common.files import explaining_read_errors, write_files
from cardsim._common.messages import Message
from cardsim._measure.counting import run_totals
from cardsim._measure.rows import Rows, in_parts
from cardsim._measure.totals import Totals
from cardsim._running.plan import Settings

GAMES, DETAILS, MOVES = "games.parquet", "details.parquet", "moves.parquet"
# A multiple of this is whole deals at any table.
_DEALS_OF_ANY_SIZE = 60
_USUAL_PART, _USUAL_CARDS, _FULL_GAME_LENGTH = 120_000, 60, 10
_FEW_PARTS = 9


def games_per_part(settings: Settings) -> int:
    """Fewer where games are long, so that a part's moves fit in memory."""
    length = max(1, len(settings.deck) // _USUAL_CARDS)
    length *= _FULL_GAME_LENGTH if settings.rules.mode == "full" else 1
    return max(1, _USUAL_PART // length // _DEALS_OF_ANY_SIZE) * _DEALS_OF_ANY_SIZE


def part_name(table: str, index: int) -> str:
    return f"{table}/part-{index:06}.parquet"


def parquet(frame: pd.DataFrame) -> bytes:
    content = pa.BufferOutputStream()
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    counting = dict.fromkeys({"game", "deal"} & set(frame.columns), "DELTA_BINARY_PACKED")
    pq.write_table(
        table,
        content,
        compression="zstd",
        use_dictionary=[name for name in frame.columns if name not in counting],
        column_encoding=counting or None,
    )
    return bytes(content.getvalue())


def part_files(settings: Settings, rows: Rows, first_game: int) -> dict[str, bytes]:
    """By table."""
    tables = {
        GAMES: frames.games_frame(settings, rows, first_game),
        DETAILS: frames.details_frame(settings, rows, first_game),
    }
    if "moves" in rows:
        tables[MOVES] = pd.DataFrame({"move": rows["moves"]})
    return {name: parquet(frame) for name, frame in tables.items()}


def chained(checksums: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, str]:
    return {
        table: metadata.checksum(checksums.get(table, "").encode() + content)
        for table, content in files.items()
    }


def read_file(folder: Path, name: str) -> bytes:
    check_cancelled()
    missing = metadata.damage(folder, Message("storage.file_missing", "{file} is missing."), name)
    with explaining_read_errors(folder / name, missing):
        return (folder / name).read_bytes()


def check_unchanged(folder: Path, name: str, checksum: object, expected: object) -> None:
    if checksum != expected:
        changed = Message("storage.file_changed", "{file} is not as it was written.")
        raise InputError(metadata.damage(folder, changed, name))


class PartRows(Mapping[str, Any]):
    """One part's rows. A table is read, and a column decoded, when it is first asked for."""

    def __init__(self, settings: Settings, read: Callable[[str], bytes], has_moves: bool) -> None:
        self._settings, self._read = settings, read
        self._files: dict[str, Any] = {}
        self._rows: dict[str, Any] = dict.fromkeys(frames.ROW_NAMES)  # None until it is decoded.
        if has_moves:
            self._rows["moves"] = None

    def _column(self, table: str, name: str) -> Any:
        if table not in self._files:
            self._files[table] = pq.ParquetFile(io.BytesIO(self._read(table)))
        return self._files[table].read([name], use_threads=False)[name].to_pandas()

    def __getitem__(self, name: str) -> Any:
        if self._rows[name] is None:
            if name == "moves":  # They are too many to keep.
                return np.asarray(self._column(MOVES, "move"))
            table = DETAILS if name in frames.DETAIL_NAMES else GAMES
            column = functools.partial(self._column, table)
            self._rows[name] = frames.row_from(self._settings, name, column)
        return self._rows[name]

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


class StoredParts(Sequence[Rows]):
    """A few parts are read at once and kept. More are read from the disk at each use."""

    def __init__(
        self, folder: Path, settings: Settings, count: int, checksums: Mapping[str, str]
    ) -> None:
        self._folder, self._settings, self._count = folder.absolute(), settings, count
        self._has_moves = MOVES in checksums
        self._kept: list[Rows] = []
        tables = [GAMES, DETAILS, MOVES] if self._has_moves else [GAMES, DETAILS]
        actual: dict[str, str] = {}
        for index in range(count):
            files = {table: read_file(folder, part_name(table, index)) for table in tables}
            actual = chained(actual, files)
            if count < _FEW_PARTS:
                self._kept.append(PartRows(settings, files.__getitem__, self._has_moves))
        for table in actual:
            check_unchanged(folder, table, actual[table], checksums.get(table))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        """By number only, not by a slice."""
        index = range(self._count)[index]
        if self._kept:
            return self._kept[index]
        return PartRows(
            self._settings,
            lambda table: read_file(self._folder, part_name(table, index)),
            self._has_moves,
        )


def store_parts(
    folder: Path,
    settings: Settings,
    games: Sequence[Rows],
    last_files: Callable[[int, dict[str, str]], dict[str, bytes]],
) -> None:
    size = games_per_part(settings)
    checksums: dict[str, str] = {}
    try:
        for index, rows in enumerate(in_parts(games, size)):
            files = part_files(settings, rows, index * size)
            write_files(folder, {part_name(name, index): files[name] for name in files})
            checksums = chained(checksums, files)
        write_files(folder, last_files(size, checksums))
    except BaseException:
        for table in checksums:
            shutil.rmtree(folder / table, ignore_errors=True)
        raise


def read_parts(folder: Path, stored: metadata.Metadata) -> tuple[Totals, Sequence[Rows]]:
    settings, count = stored.settings, math.ceil(stored.games / stored.games_per_part)
    rows = StoredParts(folder, settings, count, stored.checksums)
    totals = functools.reduce(
        operator.add, (run_totals(part, settings.games_per_deal) for part in rows)
    )
    if totals.games != stored.games:
        raise ValueError
    return totals, rows
