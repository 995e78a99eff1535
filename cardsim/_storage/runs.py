"""Writing a run or a tournament to a folder, and reading it back."""

import functools
import io
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cardsim._analysis.frames import details_frame, games_frame, rows_from_frames
from cardsim._analysis.results import Results, checked_results
from cardsim._analysis.rows import Rows
from cardsim._analysis.summary import SECONDS_PER_TURN
from cardsim._analysis.tally import Tally
from cardsim._errors import InputError
from cardsim._files import check_new_folder, write_files
from cardsim._running.plan import shell_command
from cardsim._storage import metadata, tournaments
from cardsim._storage.summary_sheet import summary_sheet
from cardsim._text import printable
from cardsim._tournaments.results import Tournament
from cardsim._tournaments.schedule import Schedule

GAMES, DETAILS, MOVES, PLOTS = "games.parquet", "details.parquet", "moves.parquet", "plots"


def save(results: Results | Tournament, folder: str | os.PathLike[str]) -> None:
    """Store a run or a tournament, with its summary and plots, in a new or empty folder."""
    if not isinstance(results, Tournament):
        checked_results(results)
    check_new_folder(Path(folder))
    write_run(results, Path(folder))


def write_run(results: Results | Tournament, folder: Path) -> None:
    """The games are stored whatever becomes of the plots, which can be drawn again."""
    advice = shell_command(["cardsim", "plot", str(folder)])
    if isinstance(results, Tournament):
        write = functools.partial(_write_tournament, results)
    else:
        write = functools.partial(_write_games, results, results._rows)
    # Parquet is written outside Python, so it can go on while the plots are drawn.
    with ThreadPoolExecutor(1) as background:
        stored = background.submit(write, folder)
        try:
            plots = _plot_files(results, "png", SECONDS_PER_TURN)
            stored.result()
            write_files(folder / PLOTS, plots)
        except InputError as problem:
            stored.result()
            raise InputError(
                f"{problem}\nThe games are stored. For the plots: {advice}"
            ) from problem
        except KeyboardInterrupt:
            stored.result()
            print(printable(f"The games are stored. For the plots: {advice}"), file=sys.stderr)
            raise


def _plot_files(
    results: Results | Tournament, file_format: str, seconds_per_turn: float
) -> dict[str, bytes]:
    try:
        from cardsim._plots.figures import plot_files

        return plot_files(results, file_format, seconds_per_turn)
    except InputError:
        raise
    except (RuntimeError, ValueError, OSError) as problem:
        raise InputError(
            f"The plots could not be drawn: {str(problem).strip().partition(chr(10))[0]}. "
            "Check your matplotlibrc and MPLBACKEND."
        ) from problem


def _write_games(results: Results, rows: Rows, folder: Path) -> None:
    settings = results._settings
    frames = {GAMES: games_frame(settings, rows), DETAILS: details_frame(settings, rows)}
    if "moves" in rows:
        frames[MOVES] = pd.DataFrame({"move": rows["moves"]})
    _write_data(results, frames, metadata.Metadata(settings, results._tally.games, {}), folder)


def _write_tournament(results: Tournament, folder: Path) -> None:
    games, test = int(results._sums.games[0]), tournaments.evidence_data(results)
    stored = metadata.Metadata(results._schedule, games, {}, test)
    _write_data(results, tournaments.tournament_frames(results), stored, folder)


def _write_data(
    results: Results | Tournament,
    frames: dict[str, pd.DataFrame],
    stored: metadata.Metadata,
    folder: Path,
) -> None:
    files = {name: _parquet(frame) for name, frame in frames.items()}
    checksums = {name: metadata.checksum(content) for name, content in files.items()}
    files["summary.csv"] = summary_sheet(results)
    # Last, so that a folder with this file is complete.
    text = metadata.metadata_text(stored._replace(checksums=checksums))
    write_files(folder, files | {metadata.FILE: text.encode("utf-8", "backslashreplace")})


def _parquet(frame: pd.DataFrame) -> bytes:
    content = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pandas(frame, preserve_index=False), content, compression="zstd")
    return bytes(content.getvalue())


def load(folder: str | os.PathLike[str]) -> Results | Tournament:
    """The run or tournament that `--out` or `cardsim.save` stored. No stored code is run."""
    folder = Path(folder)
    settings, games, checksums, sequential = metadata.read_metadata(folder)

    def frame(name: str) -> pd.DataFrame:
        try:
            content = (folder / name).read_bytes()
        except FileNotFoundError:
            raise metadata.damaged(folder, f"{name} is missing") from None
        except OSError as problem:
            raise InputError(f"Cannot read {folder / name}: {problem.strerror}.") from None
        if metadata.checksum(content) != checksums.get(name):
            raise metadata.damaged(folder, f"{name} is not as it was written")
        return pd.read_parquet(io.BytesIO(content))

    mismatch = metadata.damaged(folder, f"{metadata.FILE} does not describe the stored games")
    if isinstance(settings, Schedule):
        frames = frame(tournaments.BLOCKS_FILE), frame(tournaments.TABLES_FILE)
        try:
            return tournaments.tournament_from_frames(settings, games, sequential, *frames)
        except (KeyError, TypeError, ValueError):
            raise mismatch from None
    frames = frame(GAMES), frame(DETAILS)
    try:
        rows = rows_from_frames(settings, *frames)
        deals = frames[0]["deal"].to_numpy()
    except (KeyError, ValueError, AttributeError):
        raise mismatch from None
    is_described = (
        len(deals) == games
        and np.array_equal(deals, np.arange(games) // settings.games_per_deal)
        and rows["seating"].min() >= 0
    )
    if not is_described:
        raise mismatch
    if MOVES in checksums:
        rows["moves"] = frame(MOVES)["move"].to_numpy()
    return Results(settings, Tally.of(rows, settings.games_per_deal), [rows])


def redraw(
    folder: Path,
    file_format: str = "png",
    out: Path | None = None,
    seconds_per_turn: float = SECONDS_PER_TURN,
) -> list[Path]:
    """Only the run's own plots are ever replaced."""
    files = _plot_files(load(folder), file_format, seconds_per_turn)
    target = folder / PLOTS if out is None else out
    write_files(target, files, replace=out is None)
    return [target / name for name in files]
