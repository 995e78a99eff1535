"""`cardsim balance`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import cardsim
from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._frontends.cli import goal_flags, options
from cardsim._frontends.cli.shared_flags import Job


def balance(
    job: Job,
    edits: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="The most edits to make. Default: 10.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new file for the edited deck, in its format.")
    ] = None,
    page: options.Page = None,
    allow: Annotated[
        str | None,
        Option(metavar="A,B,...", help="What to edit: values, elements, copies. Default: values."),
    ] = None,
    cards: goal_flags.Cards = None,
    keep: goal_flags.Keep = None,
    bold: Annotated[
        bool, Option("--bold", help="Allow edits of any size, even if they change what a card is.")
    ] = False,
    lock: goal_flags.Lock = None,
    legendary: goal_flags.Legendary = None,
    ranges: Annotated[
        list[str] | None,
        goal_flags.repeatable(
            "--range", "[NAME=]LOW..HIGH", "Values allowed. Default: the deck's own."
        ),
    ] = None,
    steps: Annotated[
        list[str] | None,
        goal_flags.repeatable(
            "--step", "[NAME=]N", "What values go up in. Default: as in the deck."
        ),
    ] = None,
    max_change: Annotated[
        list[str] | None,
        goal_flags.repeatable(
            "--max-change", "[NAME=]N", "The largest edit. Default: 30% of the range."
        ),
    ] = None,
    tie_rate: Annotated[
        float | None,
        Option(
            metavar="FRACTION",
            parser=options.number,
            help="Target: at most this share of rounds tied, such as 0.04.",
        ),
    ] = None,
    rounds: Annotated[
        float | None,
        Option(
            metavar="N", parser=options.number, help="Target: the mean number of rounds in a game."
        ),
    ] = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
) -> None:
    """Find the few gentle edits that best even out the cards, each within its tier.

    \b
    Examples:
      cardsim balance --deck my-cards.xlsx --edits 10 --out balanced.xlsx
      cardsim balance --deck my-cards.xlsx --allow values,elements --keep "Dragon >= Goblin"
    """
    found: list[Any] = []
    try:
        result = job.call(
            cardsim.balance,
            found.append,
            edits=edits,
            out=out,
            page=page,
            allow=allow,
            cards=cards,
            keep=keep,
            bold=bold,
            lock=lock,
            legendary=legendary,
            ranges=_by_attribute(ranges, "--range"),
            steps=_by_attribute(steps, "--step"),
            max_change=_by_attribute(max_change, "--max-change"),
            tie_rate=tie_rate,
            rounds=rounds,
            strategies=strategies,
            players=players,
            games=games,
        )
        found.append(result)
    finally:
        if found:
            job.show(found[-1])  # A failure to write must not lose the answer.
    options.tell_written(page)
    if out is None and not job.as_json and result._edits:
        print(
            Message(
                "cli.add_out_for_edits", "To have these edits made in a new file, add --out FILE."
            )
        )


def _by_attribute(typed: list[str] | None, flag: str) -> dict[str, str]:
    """A value without a name is for every attribute, and is kept under the empty name."""
    found: dict[str, str] = {}
    for name, _, value in (each.rpartition("=") for each in typed or ()):
        if found.setdefault(name, value) != value:
            wording = (
                Message("cli.twice_for_attribute", "{flag} is given twice for {name}. Keep one.")
                if name
                else Message(
                    "cli.twice_for_all", "{flag} is given twice for every attribute. Keep one."
                )
            )
            raise InputError(wording.with_values(flag=flag, name=name))
    return found
