"""`cardsim tournament`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._common.text import printable
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def tournament(
    job: Job,
    strategies: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Two or more: name, name:parameter=value, file.py:Class."),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="Games at each table. Default: 10000, or with --sequential at most 100000.",
        ),
    ] = None,
    players: options.Players = None,
    one_against_all: Annotated[
        bool,
        Option(
            "--one-against-all", help="Play only A, alone against a table of each of the others."
        ),
    ] = False,
    sequential: Annotated[
        bool, Option("--sequential", help="Stop once it is clear whether A is better than B.")
    ] = False,
    elo0: Annotated[
        float | None, Option(metavar="ELO", help="Sequential: a lead that is no gain. Default: 0.")
    ] = None,
    elo1: Annotated[
        float | None, Option(metavar="ELO", help="Sequential: a lead not to miss. Default: 10.")
    ] = None,
    alpha: Annotated[
        float | None,
        Option(metavar="P", help="Sequential: the risk of a false 'better'. Default: 0.05."),
    ] = None,
    beta: Annotated[
        float | None,
        Option(metavar="P", help="Sequential: the risk of a false 'not better'. Default: 0.05."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the results and plots in a new folder.")
    ] = None,
    resume: options.Resume = False,
) -> None:
    """Play strategies against each other on the same deals, and rate them.

    \b
    Examples:
      cardsim tournament --strategies greedy,random,tactician --games 10000
      cardsim tournament --strategies tactician,greedy --sequential
    """
    if strategies is None:
        raise input_error(
            "cli.tournament_needs_strategies",
            "Name two or more strategies, such as --strategies greedy,random.",
        )
    given = options.given({"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta})
    if given and not sequential:
        raise input_error(
            "cli.needs_sequential",
            "--{name} is about the sequential test. Add --sequential.",
            name=next(iter(given)),
        )
    test = cardsim.SequentialTest(**given) if sequential else None
    job.run(
        cardsim.tournament,
        strategies=strategies,
        games=games,
        players=players,
        one_against_all=one_against_all,
        sequential=test,
        out=out,
        resume=resume,
    )
    if out is not None and not job.as_json:
        print(f"\nStored in {printable(str(out))}. The plots are in its plots folder.")
