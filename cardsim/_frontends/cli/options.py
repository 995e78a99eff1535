"""The flags that several commands share, and what they mean."""

import contextlib
import json
import math
import re
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from cardsim._common.errors import input_error
from cardsim._common.messages import Message, json_text
from cardsim._common.messages.language import languages
from cardsim._common.text import printable
from cardsim._deck_io.intent import typed_number
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._game.rules import SWITCHES, Overrides, parse_overrides


def count(text: str | int) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    if match := re.fullmatch(r"(-?\d{1,3}(?:[,_]\d{3})+|-?\d{1,30})(?:[eE](\d{1,2}))?", str(text)):
        return int(match[1].replace(",", "") + "0" * int(match[2] or 0))
    raise BadParameter(
        str(Message("cli.not_a_whole_number", "{typed!r} is not a whole number.", typed=text))
    )


def number(text: str | float) -> float:
    if math.isnan(found := typed_number(str(text))):
        raise BadParameter(
            str(
                Message(
                    "cli.not_a_number", "{typed!r} is not a number such as 5 or 0.02.", typed=text
                )
            )
        )
    return found


Lang = Annotated[
    str | None,
    Option(metavar="|".join(languages()), help="The language. Default: CARDSIM_LANG, or English."),
]
Strategies = Annotated[
    str | None,
    Option(
        metavar="A,B,...",
        help="One for each player: a name, name:parameter=value, or file.py:Class.",
    ),
]
Mode = Annotated[
    str | None,
    Option(
        metavar="short|full",
        help="Play until the stock runs out, or until one player has every card. "
        "Default: short, or the deck's house rule.",
    ),
]
Switches = Annotated[
    list[str] | None,
    Option(
        "--rule",
        metavar="NAME=VALUE",
        help=f"Set a rule switch, such as hand_size=4: {', '.join(SWITCHES)}. "
        "6:hand_size=4 sets it for six players only. Repeatable.",
    ),
]
Seed = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="The same seed gives the same games. Default: 0."),
]
Seats = Annotated[
    str | None,
    Option(
        metavar="rotate|fixed",
        help="Play each deal from every seat, or keep the order given. Default: rotate.",
    ),
]
Jobs = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="Cores to use; -1 is all. Default: all that help."),
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
]
TimeLimit = Annotated[
    float | None,
    Option(
        metavar="SECONDS", parser=number, help="Stop if a strategy takes longer over one decision."
    ),
]
GameNumber = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="The game's number, from 0. Default: the first."),
]
Resume = Annotated[bool, Option("--resume", help="Finish what the same command began in --out.")]
Judges = Annotated[
    str | None,
    Option(
        metavar="A,B,...",
        help="Who plays, a seat each; the last fills any seats left. Default: tactician.",
    ),
]
Players = Annotated[
    int | None,
    Option(
        metavar="N",
        parser=count,
        help="Seats at a table, 2 to 6. Default: 2, or the deck's fewest.",
    ),
]
StudyGames = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="Games for each figure. Default: to suit the deck."),
]
Tolerance = Annotated[
    float | None,
    Option(
        metavar="FRACTION",
        parser=number,
        help="The largest effect that is fine. Default: 0.02, or 2 points.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]


def assignments(typed: list[str] | None, example: str) -> dict[str, str]:
    """Words typed as NAME=VALUE. A name may hold an equals sign of its own."""
    found: dict[str, str] = {}
    for word in typed or ():
        name, _, value = word.rpartition("=")
        if not name:
            raise input_error(
                "cli.not_name_and_value",
                "Write NAME=VALUE, as in {example}, not {typed!r}.",
                example=example,
                typed=word,
            )
        if found.setdefault(name, value) != value:
            raise input_error("cli.given_twice", "{name} is given twice. Keep one.", name=name)
    return found


def overrides(mode: str | None, switches: list[str] | None) -> Overrides:
    """Flags come before the deck's house rules."""
    return parse_overrides([*([] if mode is None else [f"mode={mode}"]), *(switches or ())])


def given(request: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in request.items() if value is not None}


def strategy_prints_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Standard output is for results, whatever a strategy prints."""
    return contextlib.redirect_stdout(sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False, default=json_text), flush=True)


Page = Annotated[
    Path | None,
    Option(metavar="FILE.html", help="Also write a new web page that shows before and after."),
]


def tell_written(path: Path | None) -> None:
    if path:
        print(Message("cli.wrote", "Wrote {path}.", path=printable(str(path))), file=sys.stderr)


def deck_at(file: Path | None, deck: DeckFile) -> DeckFile:
    """For a command that takes its deck as a plain argument too."""
    if file is not None and deck.path is not None:
        raise input_error("cli.deck_twice", "Give the deck once, either as FILE or with --deck.")
    return deck._replace(path=file or deck.path)
