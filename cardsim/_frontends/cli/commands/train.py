"""`cardsim train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._common.text import printable
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def train(
    job: Job,
    out: Annotated[
        Path | None,
        Option(metavar="FILE.json", help="A new file for the trained strategy. Needed."),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Train a best response to this strategy alone.")
    ] = None,
    players: options.Players = None,
    generations: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="How many rounds of learning. Default: 120.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="For each candidate. Default: 6000, or 600 full games. Network: 6400, or 480.",
        ),
    ] = None,
    start: Annotated[
        str | None,
        Option(metavar="NAME", help="Go on from a trained file, learned or master; or scratch."),
    ] = None,
    network: Annotated[
        bool, Option("--network", help="Train a network, starting from master. It is far stronger.")
    ] = False,
    rivals: Annotated[
        str | None, Option(metavar="A,B", help="The pool to practise against, beside itself.")
    ] = None,
    varied: Annotated[
        bool,
        Option("--varied", help="Have a network also practise on other decks, rules and tables."),
    ] = False,
    resume: options.Resume = False,
) -> None:
    """Learn a strategy for a deck and rules by self-play. It takes a few minutes.

    \b
    Examples:
      cardsim train --network --deck my-cards.xlsx --out mine.json
      cardsim train --network --against tactician --out exploiter.json
    """
    if out is None:
        raise input_error(
            "cli.train_needs_out",
            "Name a new file for the trained strategy, such as --out mine.json.",
        )
    job.run(
        cardsim.train,
        against=against,
        players=players,
        generations=generations,
        games=games,
        start=start,
        network=network,
        rivals=rivals,
        varied=varied,
        out=out,
        resume=resume,
    )
    if not job.as_json:
        print(f"Saved as {printable(str(out))}. Name that file as you would a strategy.")
