"""`cardsim tune`."""

from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def tune(
    job: Job,
    strategy: Annotated[str, Argument(metavar="STRATEGY", help="The strategy to tune.")],
    against: Annotated[
        str | None, Option(metavar="A,B", help="The rivals to tune it against. Default: tactician.")
    ] = None,
    parameters: Annotated[
        str | None,
        Option(metavar="A,B=LOW..HIGH", help="Those to tune, with any ranges. Default: all."),
    ] = None,
    players: options.Players = None,
    generations: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="How many dozens of candidates to try. Default: 15.",
        ),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="For each candidate and rival. Default: up to 20000.",
        ),
    ] = None,
) -> None:
    """Find the parameters with which a strategy wins most, and confirm them on fresh deals.

    \b
    Examples:
      cardsim tune tactician --against greedy,learned
      cardsim tune counter --parameters confidence=0..3
    """
    ranges = None if parameters is None else dict(map(_range, parameters.split(",")))
    job.run(
        cardsim.tune,
        strategy=strategy,
        against=against,
        parameters=ranges,
        players=players,
        generations=generations,
        games=games,
    )


def _range(typed: str) -> tuple[str, tuple[float, ...] | None]:
    name, equals, ends = (part.strip() for part in typed.partition("="))
    try:
        numbers = [float(end) for end in ends.split("..")] if equals else []
    except ValueError:
        raise input_error(
            "tune.bad_range",
            "{name} cannot be tuned like that. Only a number takes a range, from a lower value to "
            "a higher, such as {name}=0..2; and free text cannot be tuned.",
            name=name,
        ) from None
    return name, tuple(int(each) if each.is_integer() else each for each in numbers) or None
