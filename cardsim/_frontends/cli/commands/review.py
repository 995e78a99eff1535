"""`cardsim review`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file, write_new_file
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options
from cardsim._frontends.cli.stored_games import stored_game

_PLOT_FORMATS = ("png", "svg", "pdf")


def review(
    deck: DeckFile,
    source: Annotated[
        Path, Argument(metavar="DIR|FILE", help="What `run --out` or `run --record` wrote.")
    ],
    game: options.GameNumber = None,
    seat: Annotated[
        int | None, Option(metavar="N", parser=options.count, help="Show only this player's moves.")
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="For each move in doubt. More find smaller losses.",
        ),
    ] = None,
    network: Annotated[
        str | None,
        Option(metavar="FILE.json", help="A trained network to judge by. Default: master."),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.png", help="Also draw the graph in a new file.")
    ] = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    as_json: options.AsJson = False,
) -> None:
    """List a recorded game's costliest moves, and tell its luck from its skill.

    \b
    Examples:
      cardsim review games.jsonl
      cardsim review results --game 7 --seat 1
    """
    file_format = out.suffix.lower()[1:] if out else ""
    if out:
        if file_format not in _PLOT_FORMATS:
            raise input_error(
                "analysis.plot_format",
                "The format must be {formats:or}, not {given!r}.",
                formats=_PLOT_FORMATS,
                given=file_format,
            )
        check_new_file(out)
    request = {"seat": seat, "games": games, "network": network, "seed": seed, "jobs": jobs}
    found = cardsim.review(stored_game(source, game, deck), **options.given(request))
    if as_json:
        options.print_json(found.summary())
    else:
        print(found, flush=True)
    if out:
        from cardsim._research.positions.plots import plot_file

        write_new_file(out, plot_file(found, file_format))
        options.tell_written(out)
