"""`cardsim plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from cardsim._common.text import printable
from cardsim._frontends.cli import options


def plot(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="What `run`, `tournament` or `sweep` stored.")
    ],
    file_format: Annotated[
        str,
        Option(
            "--format",
            metavar="png|svg|pdf",
            help="The kind of file. Default: png.",
            show_default=False,
        ),
    ] = "png",
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where to write. Default: the run's own plots folder."),
    ] = None,
    seconds_per_turn: Annotated[
        float,
        Option(
            metavar="N",
            parser=options.number,
            help="The pace for the plot of minutes. Default: 5.",
            show_default=False,
        ),
    ] = 5,
    as_json: options.AsJson = False,
) -> None:
    """Draw the plots of a stored run, tournament or sweep again.

    \b
    Example:
      cardsim plot results --format svg
    """
    from cardsim._design.sweep.stored import read_sweep
    from cardsim._research.saving import load, redraw

    result = read_sweep(folder) or load(folder)
    paths = [*map(str, redraw(result, folder, file_format.lower(), out, seconds_per_turn))]
    if as_json:
        options.print_json({"files": paths})
    else:
        print("\n".join(map(printable, paths)))
