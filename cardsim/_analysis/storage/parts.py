"""A run's games on the disk: three tables, each a folder of Parquet parts of a fixed size.

Each table has one checksum, chained through its parts, so no list grows with the run.
"""

import functools
import io
import itertools
import math
import operator
import os
import shutil
from collections import UserDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cardsim._common import (
    Data,
    Files,
    InputError,
    Message,
    check_cancelled,
    discard_file,
    explaining_read_errors,
    explaining_write_errors,
    input_error,
    write_files,
)
from cardsim._engine import CHECKPOINTS, DEEPEST_TIE, NOBODY
from cardsim._measure import WIN, Rows, Totals, in_parts, joined, margins, run_totals, wins_by_seat
from cardsim._running import SCRATCH, USUAL_CARDS, Checkpoint, Settings

from .metadata import Metadata, checksum, damage

GAMES = "games.parquet"
DETAILS = "details.parquet"
MOVES = "moves.parquet"
Checksums = dict[str, str]

_COUNTS = ("rounds", "short_rounds", "tied_rounds", "turns", "decisions", "lead_changes")
_OUTCOMES = (*_COUNTS, "last_round_alone", "scores", "winners", "seating", "out_after")
_DEALS_OF_ANY_SIZE = 60  # A multiple of this is whole deals at any table.
_USUAL_PART = 120_000
_FULL_GAME_LENGTH = 10
_FEW_PARTS = 9
_TAIL_BYTES = 4096


def games_per_part(settings: Settings) -> int:
    """Fewer where games are long, so that a part's moves fit in memory."""
    length = max(1, len(settings.deck) // USUAL_CARDS)
    if settings.rules.mode == "full":
        length *= _FULL_GAME_LENGTH
    if settings.variant:  # Each of its games is kept whole.
        length *= _FULL_GAME_LENGTH
    return max(1, _USUAL_PART // length // _DEALS_OF_ANY_SIZE) * _DEALS_OF_ANY_SIZE


def _part_name(table: str, index: int) -> str:
    return f"{table}/part-{index:06}.parquet"


def _chained(checksums: Checksums, files: Files) -> Checksums:
    return {table: checksum(checksums.get(table, "").encode() + files[table]) for table in files}


# From rows to files.


def all_games(settings: Settings, parts: Iterable[Rows]) -> pd.DataFrame:
    frames: list[pd.DataFrame] = []
    for rows in parts:
        frames.append(_games_frame(settings, rows, sum(map(len, frames))))
    return pd.concat(frames, ignore_index=True)


def _games_frame(settings: Settings, rows: Rows, first_game: int) -> pd.DataFrame:
    def named(codes: Any, names: list[str] = settings.labels) -> Any:
        return pd.Categorical.from_codes(codes, pd.Index(names))

    def nullable(values: Any, is_missing: Any) -> Any:
        return pd.arrays.IntegerArray(values.astype(np.int64), is_missing)

    games = first_game + np.arange(len(rows["rounds"]))
    wins = wins_by_seat(rows)
    winners = np.bitwise_count(rows["winners"])
    by_seat = {
        "strategy": map(named, rows["seating"]),
        "score": rows["scores"].astype(np.int64, order="C"),
        "win": wins / WIN,
    }
    if settings.rules.mode == "full":
        by_seat["out_after"] = map(nullable, rows["out_after"], rows["out_after"] == 0)
    columns = {
        "game": games,
        "deal": games // settings.games_per_deal,
        "ending": named(np.minimum(winners, 2), ["unfinished", "won", "drawn"]),
        "winner": named(np.where(winners == 1, (rows["seating"] * (wins > 0)).sum(axis=0), -1)),
        "margin": nullable(margins(rows), winners == 0),
        **{name: rows[name].astype(np.int64) for name in _COUNTS},
        "last_round_alone": rows["last_round_alone"].astype(bool),
        **{
            f"{name}_{seat}": column
            for name in by_seat
            for seat, column in enumerate(by_seat[name])
        },
    }
    return pd.DataFrame(columns, copy=False)


def _detail_columns(settings: Settings) -> dict[str, list[str]]:
    """For each of the details in `Rows`, the columns that it is stored as."""
    deck = settings.deck
    rules = settings.rules
    # Every round takes a card from a hand, so a short game has no more rounds than cards.
    longest = len(deck) + (rules.max_rounds if rules.mode == "full" or settings.variant else 0)
    longest *= settings.games_in_match
    return {
        "ties_by_turn_order": ["ties_by_turn_order"],
        "ties_by_depth": [f"ties_of_depth_{depth}" for depth in range(DEEPEST_TIE + 1)],
        "by_attribute": [
            f"{what}_on_{name}" for name in deck.attributes for what in ("rounds", "ties")
        ],
        "in_front": [f"in_front_after_{rounds}" for rounds in CHECKPOINTS if rounds <= longest],
    }


def _part_files(settings: Settings, rows: Rows, first_game: int) -> Files:
    games = _games_frame(settings, rows, first_game)
    details: Data = {"game": games["game"]}
    for name, columns in _detail_columns(settings).items():
        values = rows[name].astype(np.int8 if name == "in_front" else np.int32, copy=False)
        details |= zip(columns, values.reshape(-1, len(games)), strict=False)
    if "stories" in rows:
        details["story"] = rows["stories"]
    files = {GAMES: parquet(games), DETAILS: parquet(pd.DataFrame(details, copy=False))}
    if "moves" in rows:
        files[MOVES] = parquet(pd.DataFrame({"move": rows["moves"]}))
    return files


def parquet(frame: pd.DataFrame) -> bytes:
    content = io.BytesIO()
    counting_up = dict.fromkeys({"game", "deal"} & set(frame), "DELTA_BINARY_PACKED")
    pq.write_table(
        pa.Table.from_pandas(frame, preserve_index=False, nthreads=1),
        content,
        compression="zstd",
        use_dictionary=[name for name in frame if name not in counting_up],
        column_encoding=counting_up or None,
    )
    return content.getvalue()


def store_parts(
    folder: Path,
    settings: Settings,
    parts: Iterable[Rows],
    closing_files: Callable[[int, Checksums], Files],
) -> None:
    """Store a finished run, or after a failure leave nothing of it."""
    size = games_per_part(settings)
    checksums = Checksums()
    try:
        for index, rows in enumerate(in_parts(parts, size)):
            files = _part_files(settings, rows, index * size)
            write_files(folder, {_part_name(table, index): files[table] for table in files})
            checksums = _chained(checksums, files)
        write_files(folder, closing_files(size, checksums))
    except BaseException:
        for table in checksums:
            shutil.rmtree(folder / table, ignore_errors=True)
        raise


# From files to rows.


def read_file(folder: Path, name: str) -> bytes:
    check_cancelled()
    missing = damage(folder, Message("{file} is missing."), name)
    with explaining_read_errors(folder / name, missing):
        return (folder / name).read_bytes()


def check_unchanged(folder: Path, name: str, actual: object, expected: object) -> None:
    if actual != expected:
        changed = Message("{file} is not as it was written.")
        raise InputError(damage(folder, changed, name))


class _PartRows(UserDict[str, Any]):
    """One part's rows. A table is read, and a column decoded, when it is first asked for."""

    def __init__(self, settings: Settings, read: Callable[[str], bytes], has_moves: bool) -> None:
        self._settings = settings
        self._details = _detail_columns(settings)
        self._open = functools.cache(lambda table: pq.ParquetFile(io.BytesIO(read(table))))
        self.data = dict.fromkeys([*_OUTCOMES, *self._details])  # None until it is decoded.
        if has_moves:
            self.data["moves"] = None
        if settings.variant and settings.games_in_match == 1:
            self.data["stories"] = None

    def __getitem__(self, name: str) -> Any:
        if name == "moves":  # They are too many to keep.
            return self._column(MOVES, "move").to_numpy()
        if name == "stories":
            return self._column(DETAILS, "story").to_numpy()
        if self.data[name] is None:
            self.data[name] = self._detail(name) if name in self._details else self._outcome(name)
        return self.data[name]

    def _column(self, table: str, name: str) -> Any:
        return self._open(table).read([name], use_threads=False)[name].to_pandas()

    def _detail(self, name: str) -> Any:
        values = np.array([self._column(DETAILS, column) for column in self._details[name]])
        if name == "in_front":
            unreached = [(0, len(CHECKPOINTS) - len(values)), (0, 0)]
            return np.pad(values, unreached, constant_values=NOBODY)
        if name == "by_attribute":
            return values.reshape(-1, 2, values.shape[-1])
        return values if name == "ties_by_depth" else values[0]

    def _outcome(self, name: str) -> Any:
        settings = self._settings

        def by_seat(prefix: str) -> list[Any]:
            return [self._column(GAMES, f"{prefix}_{seat}") for seat in range(settings.players)]

        match name:
            case "scores":
                return np.array(by_seat("score"), np.int16)
            case "winners":
                return sum(
                    (wins.to_numpy() > 0) << seat for seat, wins in enumerate(by_seat("win"))
                )
            case "seating":
                labels = (
                    column.cat.set_categories(settings.labels) for column in by_seat("strategy")
                )
                return np.array([column.cat.codes for column in labels])
            case "out_after" if settings.rules.mode == "full":
                return np.array([rounds.fillna(0) for rounds in by_seat(name)], np.int32)
            case "out_after":
                return np.zeros_like(self["scores"], np.int32)
        return self._column(GAMES, name).to_numpy(np.int64)


@dataclass
class _PartsOnDisk:
    """Each pass reads the parts afresh, so only one is in memory at a time."""

    open_part: Callable[[int], Rows]
    count: int

    def __iter__(self) -> Iterator[Rows]:
        return map(self.open_part, range(self.count))


def _open_parts(
    folder: Path, settings: Settings, count: int, checksums: Checksums
) -> Iterable[Rows]:
    """Check the parts against their checksums. If they are few, they stay in memory."""
    folder = folder.absolute()
    has_moves = MOVES in checksums

    @functools.lru_cache(None if count < _FEW_PARTS else 0)
    def read(index: int, table: str) -> bytes:
        return read_file(folder, _part_name(table, index))

    for table in (GAMES, DETAILS, MOVES) if has_moves else (GAMES, DETAILS):
        actual = Checksums()
        for index in range(count):
            actual = _chained(actual, {table: read(index, table)})
        check_unchanged(folder, table, actual.get(table), checksums.get(table))
    parts = _PartsOnDisk(
        lambda index: _PartRows(settings, functools.partial(read, index), has_moves), count
    )
    return tuple(parts) if count < _FEW_PARTS else parts


def totals_of(settings: Settings, parts: Iterable[Rows]) -> Totals:
    totals = (run_totals(rows, settings.games_per_deal) for rows in parts)
    return functools.reduce(operator.add, totals)


def read_parts(folder: Path, stored: Metadata) -> tuple[Totals, Iterable[Rows]]:
    """Raises ValueError if the parts do not hold the games that run.json speaks of."""
    count = math.ceil(stored.games / stored.games_per_part)
    parts = _open_parts(folder, stored.settings, count, stored.checksums)
    totals = totals_of(stored.settings, parts)
    if totals.games != stored.games:
        raise ValueError
    return totals, parts


# Writing a run while it is played.


@dataclass
class _State:
    """What checkpoint.json holds of a run, under these keys."""

    games: int = 0
    goal: int = 0  # The total that the run is now playing up to.
    finished: bool = False
    games_per_part: int = 0
    parts: int = 0
    sha256: Checksums = field(default_factory=dict)
    record: Data | None = None  # Where the record file ends, and how.


class RunWriter:
    """A part is written when it is full. Until then, a copy of it is stashed now and again.

    So the files of a finished run are the same, wherever and however often it was stopped.
    """

    def __init__(
        self, folder: Path, settings: Settings, checkpoint: Checkpoint, record_file: Path | None
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._checkpoint = checkpoint
        saved = {"games_per_part": games_per_part(settings), **(checkpoint.state or {})}
        stashed = saved.pop("stashed", None)
        self.state = _State(**saved)
        self._waiting: list[Rows] = []  # The games of the part that is not yet full.
        if stashed:
            files = {table: read_file(folder, self._stash_name(table)) for table in stashed}
            check_unchanged(folder, SCRATCH, _chained({}, files), stashed)
            self._waiting.append(_PartRows(settings, files.__getitem__, MOVES in files))
        self._records = _RecordFile(record_file, self.state) if record_file else None

    def games_so_far(self) -> Iterable[Rows]:
        return itertools.chain(self._written(), self._waiting)

    def add(self, rows: Rows, records: str, goal: int) -> None:
        """The next games, which must all be of one part."""
        if self._records:
            self._records.append(records)
        self._waiting.append(rows)
        self.state.games += len(rows["rounds"])
        self.state.goal = goal
        if self.state.games % self.state.games_per_part:
            self._checkpoint.offer(self._stash)
        else:
            self._write_part()

    def finish(self) -> Iterable[Rows]:
        if not self.state.finished:
            self.state.finished = True
            self._write_part()
        return self._written()

    def _written(self) -> Iterable[Rows]:
        return _open_parts(self._folder, self._settings, self.state.parts, self.state.sha256)

    def _write_waiting(self, name_of: Callable[[str], str]) -> Files:
        self._waiting = [joined(self._waiting)]
        first_game = self.state.parts * self.state.games_per_part
        files = _part_files(self._settings, self._waiting[0], first_game)
        for table, content in files.items():
            self._checkpoint.write(name_of(table), content)
        return files

    def _write_part(self) -> None:
        state = self.state
        if self._waiting:
            files = self._write_waiting(lambda table: _part_name(table, state.parts))
            state.sha256 = _chained(state.sha256, files)
            state.parts += 1
            self._waiting = []
        self._checkpoint.save(self._state_data())

    def _stash_name(self, table: str) -> str:
        return f"{SCRATCH}/{self.state.games}-{table}"

    def _stash(self) -> Data:
        # The stash that the last checkpoint names must stay until the next is safely written.
        in_use = f"{(self._checkpoint.state or {}).get('games')}-"
        for stash in (self._folder / SCRATCH).glob("*.parquet"):
            if not stash.name.startswith(in_use):
                discard_file(stash)
        files = self._write_waiting(self._stash_name)
        return self._state_data() | {"stashed": _chained({}, files)}

    def _state_data(self) -> Data:
        return asdict(self.state) | {"record": self._records and self._records.end()}


class _RecordFile:
    """Its lines past the last checkpoint are dropped on resuming, and then written again."""

    def __init__(self, path: Path, state: _State) -> None:
        self._path = path
        self._size = state.record["bytes"] if state.record else 0
        if state.record and not (path.is_file() and (state.finished or self.end() == state.record)):
            raise input_error(
                "resume.record_changed",
                "The record file {path} is missing, or not as the run left it. Restore it, or "
                "start afresh in another folder.",
                path=path,
            )

    def append(self, lines: str) -> None:
        with explaining_write_errors(self._path), self._path.open("ab") as file:
            file.truncate(self._size)
            self._size += file.write(lines.encode("utf-8", "backslashreplace"))

    def end(self) -> Data:
        """Put the lines safely on the disk, and say how to know the file again."""
        with explaining_write_errors(self._path), self._path.open("r+b") as file:
            os.fsync(file.fileno())
            file.seek(max(0, self._size - _TAIL_BYTES))
            tail = file.read(min(self._size, _TAIL_BYTES))
        return {"bytes": self._size, "tail_sha256": checksum(tail)}
