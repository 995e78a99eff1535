"""The games of a finished run, into a folder and back."""

import functools
import operator
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from cardsim._analysis.statistics.rows import Rows, in_parts
from cardsim._analysis.statistics.tally import Tally
from cardsim._analysis.storage import metadata, parts
from cardsim._common.files import write_files
from cardsim._running.plan import Settings


def store_parts(
    folder: Path,
    settings: Settings,
    games: Sequence[Rows],
    last_files: Callable[[int, dict[str, str]], dict[str, bytes]],
) -> None:
    size = parts.games_per_part(settings)
    checksums: dict[str, str] = {}
    try:
        for index, rows in enumerate(in_parts(games, size)):
            files = parts.part_files(settings, rows, index * size)
            write_files(folder, {parts.part_name(name, index): files[name] for name in files})
            checksums = parts.chained(checksums, files)
        write_files(folder, last_files(size, checksums))
    except BaseException:
        for table in checksums:
            shutil.rmtree(folder / table, ignore_errors=True)
        raise


def read_parts(folder: Path, stored: metadata.Metadata) -> tuple[Tally, Sequence[Rows]]:
    settings, count = stored.settings, -(-stored.games // stored.games_per_part)
    rows = parts.StoredParts(folder, settings, count, stored.checksums)
    tally = functools.reduce(
        operator.add, (Tally.of(each, settings.games_per_deal) for each in rows)
    )
    if tally.games != stored.games:
        raise ValueError
    return tally, rows
