"""`cardsim compare`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cardsim
from cardsim._common.errors import input_error
from cardsim._frontends.cli import options
from cardsim._frontends.cli.shared_flags import Job


def compare(
    job: Job,
    sides: Annotated[
        list[str] | None,
        Argument(metavar="A B", help="Each a deck file, or rules such as laps=one,hand_size=4."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Change B: Card.attribute, Card.element, Card.copies, a rule, "
            "players or strategy:parameter. Repeatable.",
        ),
    ] = None,
    page: options.Page = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
) -> None:
    """Play two decks or two sets of rules on the same deals, and say what differs.

    \b
    Examples:
      cardsim compare old.xlsx new.xlsx
      cardsim compare my-cards.xlsx --set "Dragon.strength=8"
      cardsim compare laps=many laps=one --deck my-cards.xlsx
    """
    sides = sides or []
    if len(sides) > 2:
        raise input_error(
            "cli.too_many_sides",
            "Two things can be compared, not {sides}. Quote names with spaces.",
            sides=len(sides),
        )
    if len(sides) < 2 and not changes:
        raise input_error(
            "cli.nothing_to_compare",
            'Name both A and B, or say what to change: --set "Dragon.strength=8". To compare '
            "strategies: cardsim run --strategies greedy,random",
        )
    files = [Path(side) for side in sides if not _are_rules(side)]
    if len(files) == 2 and not any(file.suffix or file.exists() for file in files):
        raise input_error(
            "cli.sides_not_decks",
            "There is no deck file {path}. To compare strategies: cardsim run --strategies "
            "greedy,random",
            path=files[0],
        )
    if files and job.deck.path is not None:
        raise input_error(
            "design.deck_and_sides", "The decks are named as A and B. Leave out {deck=}."
        )
    a, b, *_ = [
        options.assignments(side.split(","), "laps=one")
        if _are_rules(side)
        else job.deck._replace(path=Path(side))
        for side in sides
    ] + [None] * 2
    changed = options.assignments(changes, '--set "Dragon.strength=8"')
    job.run(
        cardsim.compare,
        a=a,
        b=b,
        deck=None if files else job.deck,
        changes=changed,
        page=page,
        strategies=strategies,
        players=players,
        games=games,
    )
    options.tell_written(page)


def _are_rules(side: str) -> bool:
    return "=" in side and not os.path.lexists(side)
