"""`cardsim cards`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def cards(
    job: Job,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
    tolerance: options.Tolerance = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also write the figures to a new .csv or .xlsx file."),
    ] = None,
) -> None:
    """Find the cards, elements and die faces that are too strong or too weak.

    \b
    Examples:
      cardsim cards --deck my-cards.xlsx --out figures.xlsx
      cardsim cards --deck my-cards.xlsx --players 4 --tolerance 0.01
    """
    job.run(
        cardsim.cards,
        strategies=strategies,
        players=players,
        games=games,
        tolerance=tolerance,
        out=out,
    )
    options.tell_written(out)
