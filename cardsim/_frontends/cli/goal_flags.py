"""The flags that say what a designer intends. `cardsim deck --out FILE.toml` saves them."""

from typing import Annotated, Any

from typer import Option

from cardsim._frontends.cli import options


def _goal(metavar: str, text: str) -> Any:
    parser = None if ".." in metavar else options.number
    return Option(metavar=metavar, parser=parser, help=f"Goal: {text}")


def repeatable(flag: str, metavar: str, text: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{text} Repeatable.")


Players = Annotated[str | None, _goal("LOW..HIGH", "the sizes of table, such as 2..6.")]
Minutes = Annotated[str | None, _goal("LOW..HIGH", "the average game's length, such as 15..20.")]
Pace = Annotated[float | None, _goal("N", "how long a turn takes at your table. Default: 5.")]
Cards = Annotated[str | None, _goal("N|LOW..HIGH", "the deck's size, copies included.")]
SeatGap = Annotated[
    float | None, _goal("FRACTION", "the most that seats may differ, as part of a fair share.")
]
TieRate = Annotated[float | None, _goal("FRACTION", "at most this share of rounds tied.")]
ChildWins = Annotated[
    str | None, _goal("LOW..HIGH", "how often a child beats an adult, such as 0.25..0.45.")
]
Keep = Annotated[
    list[str] | None, repeatable("--keep", "RULE", 'What must hold, such as "Dragon >= Goblin".')
]
Lock = Annotated[
    list[str] | None,
    repeatable("--lock", "NAME", "Leave a card, an attribute or a Card.attribute as it is."),
]
Legendary = Annotated[
    list[str] | None, repeatable("--legendary", "CARD", "A card that is meant to stand out.")
]
