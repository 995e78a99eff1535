"""`cardsim sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._common.text import printable
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def sweep(
    job: Job,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES",
            help="players, a rule, Card.attribute, Card.element, Card.copies or "
            "strategy:parameter, with values as 2,3,4 or 2..6 or 0.5..1:0.1. Repeatable.",
        ),
    ] = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the table and its plot in a new folder.")
    ] = None,
    resume: options.Resume = False,
) -> None:
    """Play every combination of some settings, and tabulate what changes.

    \b
    Examples:
      cardsim sweep --vary players=2..6 --vary laps=many,one --out laps
      cardsim sweep --deck my-cards.xlsx --vary "Dragon.strength=1..10"
      cardsim sweep --strategies tactician,greedy --vary tactician:nerve=0.5..1:0.1
    """
    if not vary:
        raise input_error(
            "cli.sweep_needs_vary", "Name something to vary, such as --vary players=2..6."
        )
    varied = options.assignments(vary, "--vary players=2..6")
    job.run(
        cardsim.sweep,
        vary=varied,
        strategies=strategies,
        players=players,
        games=games,
        out=out,
        resume=resume,
    )
    if not job.as_json:
        wording = (
            Message("cli.add_out_for_sweep", "For a spreadsheet and a plot, add --out DIR.")
            if out is None
            else Message(
                "cli.sweep_stored",
                "Stored in {folder}: sweep.csv, and the plot in its plots folder.",
            )
        )
        print(f"\n{printable(str(wording.with_values(folder=out)))}")
