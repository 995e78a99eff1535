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
        Path | None, Option(metavar="FILE.json", help="A new file for the policy. Needed.")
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
            help="How many times to try 32 candidates. Default: 120.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="For each candidate. Default: 6000, or 600 full games.",
        ),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="POLICY", help="Go on from a policy file, or from learned.")
    ] = None,
    resume: options.Resume = False,
) -> None:
    """Learn a strategy for a deck and rules by self-play. It takes a few minutes.

    \b
    Examples:
      cardsim train --deck my-cards.xlsx --out mine.json
      cardsim train --against tactician --out exploiter.json
    """
    if out is None:
        raise input_error("cli.train_needs_out")
    job.run(
        cardsim.train,
        against=against,
        players=players,
        generations=generations,
        games=games,
        start=start,
        out=out,
        resume=resume,
    )
    if not job.as_json:
        print(f"Saved as {printable(str(out))}. Name that file as you would a strategy.")
