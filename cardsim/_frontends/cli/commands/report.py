"""`cardsim report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.files import check_new_file, free_path
from cardsim._common.text import printable
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job

Games = Annotated[
    int | None,
    Option(
        metavar="N",
        parser=options.count,
        help="Games for the card effects; the other runs are scaled. Default: to suit the deck.",
    ),
]
Out = Annotated[
    Path | None,
    Option(metavar="FILE.html", help="A new file for the page. Default: named after the deck."),
]


def report(
    job: Job,
    out: Out = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: Games = None,
    tolerance: options.Tolerance = None,
) -> None:
    """Write one web page on what is wrong with a deck or its rules, and what to try.

    \b
    Examples:
      cardsim report --deck my-cards.xlsx
      cardsim report --deck my-cards.xlsx --players 4 --out four-players.html
    """
    from cardsim._design.report.commands import deck_stem

    if out is None:
        check_new_file(free_path("report", ".html"))
    made = job.call(
        cardsim.report,
        out=out,
        strategies=strategies,
        players=players,
        games=games,
        tolerance=tolerance,
    )
    if out is None:
        # Chosen only now, as another report may have taken the name meanwhile.
        out = free_path(f"{deck_stem(made._evidence.plan) or 'deck'}-report", ".html")
        made.save(out)
    if job.as_json:
        options.print_json({**made.summary(), "page": str(out)})
    else:
        print(f"{made}\n\nFor the evidence, open {printable(str(out))} in a browser.", flush=True)
