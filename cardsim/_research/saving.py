"""Storing a finished run or tournament in a folder, and reading it back."""

from pathlib import Path

from cardsim._analysis import Results, check_storable, plot_files, read_parts, store_parts
from cardsim._analysis.storage import metadata
from cardsim._common import (
    Message,
    PathLike,
    check_kind,
    check_new_folder,
    input_error,
    refusing_damage,
    write_files,
)
from cardsim._running.resume import checkpoints

from .tournaments.result import Tournament, read_tournament


def save(results: Results | Tournament, folder: PathLike) -> None:
    """Store a run or a tournament, with its summary and plots, in a new or empty folder."""
    folder = Path(folder)
    check_new_folder(folder)
    if isinstance(results, Tournament):
        write_files(folder, results._files())
    else:
        check_kind(results, Results, "cardsim.simulate")
        check_storable(results._settings)
        store_parts(folder, results._settings, results._kept(), results._closing_files)
    write_files(folder, plot_files(results))


def load(folder: PathLike) -> Results | Tournament:
    """The run or tournament that `--out` or `cardsim.save` stored. No stored code is run.

    A run of about a million games or more stays on the disk, and is read as it is needed.
    """
    folder = Path(folder)
    if not (folder / metadata.FILE).exists() and (folder / checkpoints.FILE).exists():
        command = checkpoints.read_checkpoint(folder)[0]["command"]
        if command == "sweep" and (folder / "sweep.csv").exists():
            raise input_error(
                "storage.is_a_sweep",
                "{folder} holds a sweep. Its table is {table}.",
                folder=folder,
                table=folder / "sweep.csv",
            )
        raise input_error(
            "storage.unfinished",
            "The work in {folder} is unfinished. To finish it, repeat the `cardsim {command}` "
            "that began it, and add {resume=True}.",
            in_python=(
                "The work in {folder} is unfinished. To finish it, repeat the call that began it, "
                "and add {resume=True}."
            ),
            folder=folder,
            command=command,
        )
    stored = metadata.read_metadata(folder)
    other_games = Message("{file} does not describe the stored games.")
    with refusing_damage(metadata.damage(folder, other_games)):
        if stored.kind == "tournament":
            return read_tournament(folder, stored)
        return Results(stored.settings, *read_parts(folder, stored))
