"""A run's games on the disk: three tables, each a folder of Parquet parts of a fixed size.

Each table has one checksum, chained through its parts, so no list grows with the run.
"""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from cardsim._analysis.statistics.rows import Rows
from cardsim._analysis.storage import frames, metadata
from cardsim._common.context import check_cancelled
from cardsim._common.errors import InputError
from cardsim._common.files import explaining_read_errors
from cardsim._common.messages import Message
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


class PartRows(Mapping[str, NDArray[Any]]):
    """One part's rows. A column is decoded when it is first asked for."""

    def __init__(self, settings: Settings, read: Callable[[str], bytes], has_moves: bool) -> None:
        self._settings, self._read = settings, read
        self._names = [*frames.ROW_NAMES, *["moves"] * has_moves]
        self._files: dict[str, Any] = {}
        self._rows: dict[str, NDArray[Any]] = {}

    def _columns(self, table: str) -> frames.Columns:
        if table not in self._files:
            self._files[table] = pq.ParquetFile(io.BytesIO(self._read(table)))
        file = self._files[table]

        def column(name: str) -> Any:
            found = file.read([name], use_threads=False)
            return found.column(0).to_pandas() if found.num_columns else None

        return column

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise KeyError(name)
        if name == "moves":
            return np.asarray(self._columns(MOVES)("move"))
        if name not in self._rows:
            table = DETAILS if name in frames.DETAIL_NAMES else GAMES
            self._rows[name] = frames.row_from(self._settings, name, self._columns(table))
        return self._rows[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class StoredParts(Sequence[Rows]):
    """A few parts are read at once and kept. More are read from the disk at each use."""

    def __init__(
        self, folder: Path, settings: Settings, count: int, checksums: Mapping[str, str]
    ) -> None:
        self._folder, self._settings, self._count = folder.absolute(), settings, count
        self._tables = [GAMES, DETAILS, *[MOVES] * (MOVES in checksums)]
        self._kept: list[Rows] = []
        found: dict[str, str] = {}
        for index in range(count):
            files = {table: read_file(folder, part_name(table, index)) for table in self._tables}
            found = chained(found, files)
            if count < _FEW_PARTS:
                self._kept.append(PartRows(settings, files.__getitem__, MOVES in files))
        for table, checksum in found.items():
            if checksum != checksums.get(table):
                raise InputError(
                    metadata.damage(
                        folder,
                        Message("storage.file_changed", "{file} is not as it was written."),
                        table,
                    )
                )

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Rows: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rows]: ...
    def __getitem__(self, index: int | slice) -> Rows | Sequence[Rows]:
        chosen = range(self._count)[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        if self._kept:
            return self._kept[chosen]

        def read(table: str) -> bytes:
            return read_file(self._folder, part_name(table, chosen))

        return PartRows(self._settings, read, MOVES in self._tables)
