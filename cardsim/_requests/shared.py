"""What requests are made of: the kinds of field, and the fields that several jobs share."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import MISSING, dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._common import Data, Message, PathLike, input_error
from cardsim._game import SWITCHES, RulesLike, SpanLike, typed_number

if TYPE_CHECKING:
    from cardsim import Game, Message, Progress
    from cardsim._deck_io import DeckLike


REQUIRED = MISSING

# The headings of a command's help, in their order.
HEADINGS = ARGUMENTS, OWN, SHARED, GOALS, READING = (
    Message("cli.arguments", "Arguments"),
    Message("cli.options", "Options"),
    Message("cli.shared_options", "Options shared with other commands"),
    Message("cli.goals", "Goals"),
    Message("cli.reading_the_deck", "How to read the deck's file"),
)


class Flag(NamedTuple):
    """How a field is typed. Without a `metavar` it is a switch, which takes no value.

    `parser` gets the word that was typed, or all the words if the flag is repeatable. Under the
    heading `ARGUMENTS` it goes by position, with no name before it.
    """

    metavar: str
    help: str
    default: object = None
    parser: Callable[[Any], object] = str
    heading: Message = OWN
    is_repeatable: bool = False


def flag(metavar: str, help: str, default: object = None, **how: Any) -> Any:
    """A field of a request that is a flag too."""
    return field(default=default, metadata={Flag: Flag(metavar, help, default, **how)})


def flags_of(request_type: Any) -> dict[str, Flag]:
    """By the names of their fields: the request's own first, and then those of its bases."""
    fields = request_type.__dataclass_fields__
    return {
        name: fields[name].metadata[Flag]
        for base in request_type.__mro__
        for name in inspect.get_annotations(base)
        if name in fields and fields[name].metadata
    }


def descriptions_of(request_type: Any) -> dict[str, str]:
    """What each field means as a keyword of a function."""
    descriptions = {name: flag.help for name, flag in flags_of(request_type).items()}
    for base in reversed(request_type.__mro__):
        # An entry is "name: text", and ends where the next begins.
        entries = re.findall(r"(?ms)^ +(\w+): (.*?)\s*(?=^ +\w+: |\Z)", base.__doc__ or "")
        descriptions.update(entries)
    return descriptions


def parse_count(typed: str) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    if match := re.fullmatch(r"(-?\d{1,3}(?:[,_]\d{3})+|-?\d{1,30})(?:[eE](\d{1,2}))?", typed):
        return int(match[1].replace(",", "") + "0" * int(match[2] or 0))
    raise input_error("cli.not_a_whole_number", "{typed!r} is not a whole number.", typed=typed)


def parse_number(typed: str) -> float:
    if math.isnan(value := typed_number(typed)):
        raise input_error(
            "cli.not_a_number", "{typed!r} is not a number such as 5 or 0.02.", typed=typed
        )
    return value


def parse_assignments(words: list[str], example: str | None = None) -> dict[str, str]:
    """Words typed as NAME=VALUE. A name may hold an equals sign of its own.

    Without an `example` to show, the name may be left out. The value is then kept under "".
    """
    values: dict[str, str] = {}
    for word in words:
        name, _, value = word.rpartition("=")
        if example and not name:
            raise input_error(
                "cli.not_name_and_value",
                "Write NAME=VALUE, as in {example}, not {typed!r}.",
                example=example,
                typed=word,
            )
        if values.setdefault(name, value) != value:
            if name:
                raise input_error("cli.given_twice", "{name} is given twice. Keep one.", name=name)
            raise input_error(
                "cli.twice_without_name", "It is given twice for every attribute. Keep one."
            )
    return values


# `flag`, for each kind of value.
count = partial(flag, "N", parser=parse_count)
number = partial(flag, parser=parse_number)
path = partial(flag, parser=Path)
switch = partial(flag, "", default=False)
repeatable = partial(flag, is_repeatable=True, parser=list)
argument = partial(flag, heading=ARGUMENTS)
goal = partial(flag, heading=GOALS)

# Where to write, if anywhere.
Destination = PathLike | None
PLAYERS_HELP = "Seats at a table, 2 to 6. Default: 2, or the deck's fewest."


@dataclass(kw_only=True)
class JobOptions:
    """How a job is run. None of this changes its result's figures.

    In Python:
        jobs: How many cores to use; -1 is all, and -2 all but one. By default, what
            `joblib.parallel_config` says, or else all for compiled strategies and one for others.
        cluster: A Dask client, or the address of a Dask scheduler, to play the games.
        progress: A function to call with each `Progress`; or whether long runs show a bar, which by
            default they do only where somebody can see it.
        notes: A function to call with each `Message` that would go to standard error.
        cancel: A `threading.Event`. Once it is set, the job stops and raises `CancelledError`.
        lang: "en" or "uk": the language of the result's text and plots, and of notes and errors. By
            default, that of `CARDSIM_LANG`, or else of the deck's description, or else English.
        time_limit: The most seconds that a strategy may take over one decision, or one batch of
            them. A longer one stops the job with `StrategyError`.
    """

    jobs: int | None = count("Cores to use; -1 is all. Default: all that help.", heading=SHARED)
    cluster: object = flag("ADDRESS", "Play on the workers of this Dask scheduler.", heading=SHARED)
    progress: Callable[[Progress], object] | bool | None = None
    notes: Callable[[Message], object] | None = None
    cancel: Event | None = None
    lang: str | None = None
    time_limit: float | None = number(
        "SECONDS", "Stop if a strategy takes longer over one decision.", heading=SHARED
    )


def deck_field() -> Any:
    return path(
        "FILE",
        "A deck file or description. Default: the sample deck.",
        heading=SHARED,
    )


@dataclass(kw_only=True)
class WithDeck:
    """A command that has `--deck` also gets the flags that say how to read the file.

    In Python:
        deck: A `Deck`, a DataFrame or the path of a deck file; by default, the sample deck.
    """

    deck: DeckLike = deck_field()


@dataclass(kw_only=True)
class WithRules(WithDeck):
    """A command that has `--rule` also gets `--mode`.

    In Python:
        rules: The rule switches; by default, the deck's house rules or else the printed ones.
    """

    rules: RulesLike = repeatable(
        "NAME=VALUE",
        f"Set a rule switch, such as hand_size=4: {', '.join(SWITCHES)}. "
        "6:hand_size=4 sets it for six players only.",
        heading=SHARED,
    )


@dataclass(kw_only=True)
class WithSeed:
    seed: int = count("The same seed gives the same games. Default: 0.", 0, heading=SHARED)


@dataclass(kw_only=True)
class GamesRequest(WithRules, WithSeed, JobOptions):
    """Of a job that deals games from a deck."""


@dataclass(kw_only=True)
class WithGame:
    """In Python:
    game: A variant of the rules: a class derived from `Game`, or "file.py:Class".
    """

    game: type[Game] | str | None = flag(
        "FILE.py:CLASS", "Play this variant of the rules.", heading=SHARED
    )


@dataclass(kw_only=True)
class Resumable:
    """In Python:
    resume: Finish what was begun in `out`, with the same settings.
    """

    resume: bool = switch("Finish what the same command began in --out.")


@dataclass(kw_only=True)
class Goals:
    """What a designer wants of the games. A deck's description may give these too.

    In Python:
        players: The sizes of table. Like any range it is a pair, or text such as "2..6". By
            default, 2 to 6, as far as the deck can be dealt.
    """

    players: SpanLike | None = goal("LOW..HIGH", "The sizes of table, such as 2..6.")
    minutes: SpanLike | None = goal(
        "LOW..HIGH", "The average game's length, such as 15..20. One number is met within a tenth."
    )
    seconds_per_turn: float | None = goal(
        "N", "How long a turn takes at your table. Default: 5.", parser=parse_number
    )
    timed: Iterable[str] = repeatable(
        "PLAYERS:MINUTES",
        "A real game that you timed, such as 4:11. It sets the seconds a turn.",
        (),
    )
    cards: SpanLike | None = goal("N|LOW..HIGH", "The deck's size, copies included.")
    seat_gap: float | None = goal(
        "FRACTION", "The most that seats may differ, as part of a fair share.", parser=parse_number
    )
    tie_rate: float | None = goal(
        "FRACTION", "At most this share of rounds tied.", parser=parse_number
    )
    child_wins: SpanLike | None = goal(
        "LOW..HIGH",
        "How often a child beats an adult, such as 0.25..0.45. One number is the least.",
    )

    def goals(self) -> Data:
        return {name: getattr(self, name) for name in flags_of(Goals)}


@dataclass(kw_only=True)
class WithKeep:
    keep: Iterable[str] = repeatable(
        "RULE",
        'What must hold: "Dragon >= Goblin", "Common.total <= 32" or "Iron.armour is high".',
        (),
    )


@dataclass(kw_only=True)
class Locks(WithKeep):
    """What edits must leave alone. A deck's description may give these too.

    In Python:
        legendary: Cards that are meant to stand out. They are neither edited nor counted.
    """

    lock: Iterable[str] = repeatable(
        "NAME",
        "Leave alone a card, an element, a tier, a sheet, Column=value, an attribute or one of "
        "those with .attribute.",
        (),
    )
    legendary: Iterable[str] = repeatable(
        "CARD", "A card, or a group, that is meant to stand out.", ()
    )


@dataclass(kw_only=True)
class Look:
    """How the cards look. A deck's description may give these too."""

    title: str | None = flag("TEXT", "The game's name. Default: that of the deck's file.")
    art: str | None = flag(
        "COLUMN", "The column of pictures' files, or none. Default: by its header."
    )
    text: str | None = flag(
        "COLUMN", "The column of the cards' text, or none. Default: by its header."
    )
    colours: Any = repeatable(
        "ELEMENT=COLOUR",
        "An element's colour, such as Iron=#68727e.",
        parser=partial(parse_assignments, example="Iron=grey"),
    )
