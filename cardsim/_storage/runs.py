"""Storing a finished run or tournament in a folder, and reading it back."""

import functools
import io
import operator
import os
import shutil
from pathlib import Path

import pandas as pd

from cardsim._analysis.results import Results, checked_results
from cardsim._analysis.rows import in_parts
from cardsim._analysis.summary import SECONDS_PER_TURN
from cardsim._analysis.tally import Tally
from cardsim._design.sweeping import Sweep
from cardsim._errors import InputError
from cardsim._files import check_new_folder, write_files
from cardsim._running import checkpoints
from cardsim._storage import metadata, parts, tournaments
from cardsim._storage.summary_sheet import summary_sheet
from cardsim._tournaments.results import Tournament
from cardsim._tournaments.schedule import Schedule

PLOTS, SUMMARY = "plots", "summary.csv"


def save(results: Results | Tournament, folder: str | os.PathLike[str]) -> None:
    """Store a run or a tournament, with its summary and plots, in a new or empty folder."""
    folder = Path(folder)
    if not isinstance(results, Tournament):
        checked_results(results)._kept()
    check_new_folder(folder)
    if isinstance(results, Tournament):
        write_files(folder, tournament_files(results))
    else:
        _save_run(results, folder)
    write_files(folder, plot_files(results))


def _save_run(results: Results, folder: Path) -> None:
    size = parts.games_per_part(results._settings)
    checksums: dict[str, str] = {}
    try:
        for index, rows in enumerate(in_parts(results._kept(), size)):
            files = parts.part_files(results._settings, rows, index * size)
            write_files(folder, {parts.part_name(name, index): files[name] for name in files})
            checksums = parts.chained(checksums, files)
        write_files(folder, run_files(results, size, checksums))
    except BaseException:
        for table in checksums:
            shutil.rmtree(folder / table, ignore_errors=True)
        raise


def run_files(results: Results, part_size: int, checksums: dict[str, str]) -> dict[str, bytes]:
    """What follows the parts. The metadata is last, so that a folder with it is complete."""
    stored = metadata.Metadata(results._settings, results._tally.games, checksums, part_size)
    return {SUMMARY: summary_sheet(results), metadata.FILE: metadata.metadata_file(stored)}


def tournament_files(results: Tournament) -> dict[str, bytes]:
    frames = tournaments.tournament_frames(results)
    files = {name: parts.parquet(frame) for name, frame in frames.items()}
    stored = metadata.Metadata(
        results._schedule,
        int(results._sums.games[0]),
        {name: metadata.checksum(content) for name, content in files.items()},
        sequential=tournaments.evidence_data(results),
    )
    return files | {SUMMARY: summary_sheet(results), metadata.FILE: metadata.metadata_file(stored)}


def plot_files(results: Results | Tournament | Sweep) -> dict[str, bytes]:
    drawn = _drawn(results, "png", SECONDS_PER_TURN)
    return {f"{PLOTS}/{name}": content for name, content in drawn.items()}


def _drawn(
    results: Results | Tournament | Sweep, file_format: str, seconds_per_turn: float
) -> dict[str, bytes]:
    try:
        from cardsim._plots import figures

        return figures.plot_files(results, file_format, seconds_per_turn)
    except InputError:
        raise
    except (RuntimeError, ValueError, OSError) as problem:
        raise InputError(
            f"The plots could not be drawn: {str(problem).strip().partition(chr(10))[0]}. "
            "Check your matplotlibrc and MPLBACKEND."
        ) from problem


def load(folder: str | os.PathLike[str]) -> Results | Tournament:
    """The run or tournament that `--out` or `cardsim.save` stored. No stored code is run.

    A run of about a million games or more stays on the disk, and is read as it is needed.
    """
    folder = Path(folder)
    if not (folder / metadata.FILE).exists() and (folder / checkpoints.FILE).exists():
        command = checkpoints.read_checkpoint(folder)[0]["command"]
        if command == "sweep" and (folder / "sweep.csv").exists():
            raise InputError(f"{folder} holds a sweep. Its table is {folder / 'sweep.csv'}.")
        raise InputError(
            f"The work in {folder} is unfinished. To finish it, repeat the `cardsim {command}` "
            f"that began it, and {checkpoints.HOW_TO_RESUME}."
        )
    stored = metadata.read_metadata(folder)
    try:
        if isinstance(stored.settings, Schedule):
            return _load_tournament(folder, stored.settings, stored)
        return _load_run(folder, stored)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError):
        raise metadata.damaged(
            folder, f"{metadata.FILE} does not describe the stored games"
        ) from None


def _load_run(folder: Path, stored: metadata.Metadata) -> Results:
    settings, count = stored.settings, -(-stored.games // stored.games_per_part)
    rows = parts.StoredParts(folder, settings, count, stored.checksums)
    tally = functools.reduce(
        operator.add, (Tally.of(each, settings.games_per_deal) for each in rows)
    )
    if tally.games != stored.games:
        raise ValueError
    return Results(settings, tally, rows)


def _load_tournament(folder: Path, schedule: Schedule, stored: metadata.Metadata) -> Tournament:
    def frame(name: str) -> pd.DataFrame:
        content = parts.read_file(folder, name)
        if metadata.checksum(content) != stored.checksums.get(name):
            raise metadata.damaged(folder, f"{name} is not as it was written")
        return pd.read_parquet(io.BytesIO(content))

    frames = frame(tournaments.BLOCKS_FILE), frame(tournaments.TABLES_FILE)
    return tournaments.tournament_from_frames(schedule, stored.games, stored.sequential, *frames)


def redraw(
    folder: Path,
    file_format: str = "png",
    out: Path | None = None,
    seconds_per_turn: float = SECONDS_PER_TURN,
) -> list[Path]:
    """Only the run's own plots are ever replaced."""
    files = _drawn(load(folder), file_format, seconds_per_turn)
    target = folder / PLOTS if out is None else out
    write_files(target, files, replace=out is None)
    return [target / name for name in files]
