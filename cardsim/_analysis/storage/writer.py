"""Writing a run as it is played, so that it can go on from what was written."""

import functools
import itertools
import operator
import os
from pathlib import Path
from typing import Any

from cardsim._analysis.storage import metadata, parts
from cardsim._common.errors import input_error
from cardsim._common.files import discard_file, explaining_write_errors
from cardsim._measure.counting import run_totals
from cardsim._measure.rows import Rows, joined
from cardsim._measure.totals import Totals
from cardsim._running.plan import Settings
from cardsim._running.resume.checkpoints import SCRATCH, Checkpoint

_TAIL_BYTES = 4096


class RunWriter:
    """A part is written when it is full. Until then, a copy of it is stashed now and again.

    So the files of a finished run are the same, wherever and however often it was stopped.
    """

    def __init__(
        self, folder: Path, settings: Settings, checkpoint: Checkpoint, record: Path | None
    ) -> None:
        self._folder, self._settings, self._checkpoint = folder, settings, checkpoint
        state = checkpoint.state or {}
        self.part_size: int = state.get("games_per_part", parts.games_per_part(settings))
        self.games: int = state.get("games", 0)
        self.goal: int = state.get("goal", 0)  # The total that the run is now playing up to.
        self.is_finished: bool = state.get("finished", False)
        self.checksums: dict[str, str] = state.get("sha256", {})
        self._parts: int = state.get("parts", 0)
        self._waiting: list[Rows] = []
        self._record = (
            _RecordFile(record, state.get("record"), self.is_finished) if record else None
        )
        if stashed := state.get("stashed"):
            files = {table: parts.read_file(folder, self._stash_name(table)) for table in stashed}
            parts.check_unchanged(folder, SCRATCH, parts.chained({}, files), stashed)
            self._waiting = [parts.PartRows(settings, files.__getitem__, parts.MOVES in files)]

    def stored(self) -> parts.StoredParts:
        return parts.StoredParts(self._folder, self._settings, self._parts, self.checksums)

    def totals(self) -> Totals | None:
        """Of the games that earlier attempts played."""
        size = self._settings.games_per_deal
        all_totals = (
            run_totals(rows, size) for rows in itertools.chain(self.stored(), self._waiting)
        )
        return functools.reduce(operator.add, all_totals) if self.games else None

    def add(self, rows: Rows, records: str) -> None:
        """The next games, which must all be of one part."""
        if self._record:
            self._record.append(records)
        self._waiting.append(rows)
        self.games += len(rows["rounds"])
        if self.games % self.part_size:
            self._checkpoint.offer(self._stash)
        else:
            self._write_part()
            self._checkpoint.save(self._state())

    def finish(self) -> None:
        if not self.is_finished:
            if self._waiting:
                self._write_part()
            self.is_finished = True
            self._checkpoint.save(self._state())

    def _files(self) -> dict[str, bytes]:
        self._waiting = [joined(self._waiting)]
        return parts.part_files(self._settings, self._waiting[0], self._parts * self.part_size)

    def _write_part(self) -> None:
        files = self._files()
        for table, content in files.items():
            self._checkpoint.write(parts.part_name(table, self._parts), content)
        self.checksums = parts.chained(self.checksums, files)
        self._parts, self._waiting = self._parts + 1, []

    def _stash_name(self, table: str) -> str:
        return f"{SCRATCH}/{self.games}-{table}"

    def _stash(self) -> dict[str, Any]:
        saved = f"{(self._checkpoint.state or {}).get('games')}-"
        for old in (self._folder / SCRATCH).glob("*.parquet"):
            if not old.name.startswith(saved):
                discard_file(old)
        files = self._files()
        for table, content in files.items():
            self._checkpoint.write(self._stash_name(table), content)
        return self._state() | {"stashed": parts.chained({}, files)}

    def _state(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "goal": self.goal,
            "finished": self.is_finished,
            "games_per_part": self.part_size,
            "parts": self._parts,
            "sha256": self.checksums,
            "record": self._record.mark() if self._record else None,
        }


class _RecordFile:
    """Its lines past the last checkpoint are dropped on resuming, and then written again."""

    def __init__(self, path: Path, mark: dict[str, Any] | None, is_finished: bool) -> None:
        self._path, self._size = path, mark["bytes"] if mark else 0
        if mark and not (path.is_file() and (is_finished or self.mark() == mark)):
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

    def mark(self) -> dict[str, Any]:
        with explaining_write_errors(self._path), self._path.open("r+b") as file:
            os.fsync(file.fileno())
            file.seek(max(0, self._size - _TAIL_BYTES))
            tail = file.read(min(self._size, _TAIL_BYTES))
        return {"bytes": self._size, "tail_sha256": metadata.checksum(tail)}
