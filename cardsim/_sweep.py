"""Playing a sweep, and storing its table and plot."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cardsim._decks.loading import DeckLike
from cardsim._design import tables
from cardsim._design.sweeping import Sweep, make_grid, play_grid
from cardsim._files import check_new_folder, write_files
from cardsim._rules import Rules
from cardsim._running.runner import running


def sweep(
    vary: Mapping[str, Iterable[Any]],
    *,
    deck: DeckLike = None,
    strategies: tables.Players = tables.JUDGE,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    rules: Rules | None = None,
    jobs: int | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Sweep:
    """Play every combination of some settings, on the same deals.

    Args:
        vary: The values of each setting: "players", a rule switch, "Card.attribute" or
            "strategy:parameter". For instance `{"players": [2, 3, 4], "laps": ["many", "one"]}`.
        games: At each point; by default 200,000, and fewer where games are slow.
        out: A new or empty folder for the table and the plot.

    The other arguments are as for `cards`.
    """
    grid = make_grid(tables.table_plan(strategies, players, deck, rules, seed), vary, games)
    if out is not None:
        check_new_folder(Path(out))
    with running(jobs, progress) as runner:
        swept = play_grid(runner, grid)
    if out is not None:
        write_sweep(swept, Path(out))
    return swept


def write_sweep(swept: Sweep, folder: Path) -> None:
    from cardsim._plots.figures import plot_files

    write_files(folder, {"sweep.csv": swept._sheet()})
    write_files(folder / "plots", plot_files(swept))
