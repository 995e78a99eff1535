"""`cardsim run`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._common.files import free_path
from cardsim._common.messages import said, with_language
from cardsim._common.text import printable, shell_command
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def run(
    job: Job,
    strategies: options.Strategies = None,
    games: Annotated[
        int | None,
        Option(metavar="N", parser=options.count, help="How many games to play. Default: 10000."),
    ] = None,
    precision: Annotated[
        float | None,
        Option(
            metavar="FRACTION",
            parser=options.number,
            help="In place of --games: play until the win shares are this tight, such as 0.002.",
        ),
    ] = None,
    seats: options.Seats = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the run and its plots in a new folder.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Write every game's record to a new file.")
    ] = None,
    resume: options.Resume = False,
) -> None:
    """Play many games, and report who wins, how long games last and how often rounds tie.

    \b
    Examples:
      cardsim run --strategies greedy,random --games 100000
      cardsim run --strategies tactician,greedy,random --mode full --games 1000
    """
    if strategies is None:
        raise input_error(
            "cli.run_needs_strategies",
            "Name a strategy for each player, such as --strategies greedy,random.",
        )

    results = job.run(
        cardsim.simulate,
        strategies=strategies,
        games=games,
        precision=precision,
        seats=seats,
        out=out,
        record=record,
        resume=resume,
        keep_games=False,
    )
    if job.as_json:
        return
    if out is not None:
        stored = said(
            "cli.run_stored", "Stored in {folder}. The plots are in its plots folder.", folder=out
        )
        print(f"\n{printable(stored)}")
    else:
        played = str(results.summary()["games"])
        flags = [*results._settings.flags(), "--games", played, "--out", str(free_path("results"))]
        command = with_language(shell_command(["cardsim", "run", *flags]))
        for_plots = said("cli.for_plots", "For plots:")
        print(f"\n{for_plots}\n{printable(command)}")
