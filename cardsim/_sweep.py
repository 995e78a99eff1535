"""Playing a sweep, and storing its table and plot."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from cardsim._decks.loading import DeckLike
from cardsim._design import tables
from cardsim._design.sweeping import Grid, Sweep, make_grid, play_grid
from cardsim._rules import Rules
from cardsim._running.checkpoints import checkpointed
from cardsim._running.identity import Identity, identity_of
from cardsim._running.runner import Runner, running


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
    cluster: object = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool | None = None,
) -> Sweep:
    """Play every combination of some settings, on the same deals.

    Args:
        vary: The values of each setting: "players", a rule switch, "Card.attribute" or
            "strategy:parameter". For instance `{"players": [2, 3, 4], "laps": ["many", "one"]}`.
        games: At each point; by default 200,000, and fewer where games are slow.
        out: A new or empty folder for the table and the plot.
        resume: Finish the sweep that was begun in `out`, with the same settings.

    The other arguments are as for `cards`.
    """
    grid = make_grid(tables.table_plan(strategies, players, deck, rules, seed), vary, games)
    with running(jobs, cluster, progress) as runner:
        return run_sweep(runner, grid, None if out is None else Path(out), resume)


def run_sweep(
    runner: Runner,
    grid: Grid,
    out: Path | None,
    resume: bool,
    when_played: Callable[[Sweep], None] = lambda swept: None,
) -> Sweep:
    def identify() -> Identity:
        return identity_of(
            "sweep",
            grid.base,
            grid.base.strategies,
            grid={setting.name: values for setting, values in grid.axes.items()},
            order_of_settings=[setting.name for setting in grid.axes],
            number_of_games=sorted(set(grid.games)),
        )

    with checkpointed(out, identify, resume) as checkpoint:
        swept = play_grid(runner, grid, checkpoint)
        runner.finish()
        when_played(swept)
        if out is not None:
            from cardsim._storage.runs import plot_files

            checkpoint.write_missing({"sweep.csv": swept._sheet()})
            checkpoint.write_missing(plot_files(swept))
    return swept
