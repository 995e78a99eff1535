"""The flags that several commands share, and what they mean."""

import contextlib
import json
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from cardsim._cli.deck_options import DeckOptions
from cardsim._errors import InputError
from cardsim._rules import Rules, parse_switches, with_switches

if TYPE_CHECKING:
    from cardsim._decks.deck import Deck
    from cardsim._running.plan import Plan


def count(text: str | int) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    if match := re.fullmatch(r"(-?\d{1,3}(?:[,_]\d{3})+|-?\d{1,30})(?:[eE](\d{1,2}))?", str(text)):
        return int(match[1].replace(",", "") + "0" * int(match[2] or 0))
    raise BadParameter(f"{text!r} is not a whole number.")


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
        help=f"Set a rule switch, such as hand_size=4: {', '.join(vars(Rules()))}. Repeatable.",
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
    int | None, Option(metavar="N", parser=count, help="Cores to use. Default: all that help.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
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
    int | None, Option(metavar="N", parser=count, help="Seats at a table, 2 to 6. Default: 2.")
]
StudyGames = Annotated[
    int | None,
    Option(metavar="N", parser=count, help="Games for each figure. Default: to suit the deck."),
]
Tolerance = Annotated[
    float,
    Option(
        metavar="FRACTION",
        help="The largest effect that is fine. Default: 0.02, or 2 points.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]


def assignments(typed: list[str] | None, example: str) -> dict[str, str]:
    """Words typed as NAME=VALUE. A name may hold an equals sign of its own."""
    found: dict[str, str] = {}
    for word in typed or ():
        name, _, value = word.rpartition("=")
        if not name:
            raise InputError(f"Write NAME=VALUE, as in {example}, not {word!r}.")
        if found.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice. Keep one.")
    return found


def rules_from_flags(base: Rules, mode: str | None, switches: list[str] | None) -> Rules:
    settings = [*([] if mode is None else [f"mode={mode}"]), *(switches or ())]
    return with_switches(base, parse_switches(settings))


def deck_and_rules(
    deck: DeckOptions, mode: str | None, switches: list[str] | None
) -> tuple["Deck | None", Rules]:
    """Flags come before the deck's house rules. How a deck was read goes to standard error."""
    reading = deck.read()
    if reading is None:
        return None, rules_from_flags(Rules(), mode, switches)
    from cardsim._decks.loading import print_account

    print_account(reading)
    return reading.deck, rules_from_flags(reading.deck.rules, mode, switches)


def plan_from_flags(
    strategies: str | None,
    deck: DeckOptions,
    mode: str | None,
    switches: list[str] | None,
    seed: int | None,
    seats: str | None,
) -> "Plan":
    if strategies is None:
        raise InputError("Name a strategy for each player, such as --strategies greedy,random.")
    loaded, rules = deck_and_rules(deck, mode, switches)

    from cardsim._running.plan import make_plan

    seats = "rotate" if seats is None else seats
    return make_plan(strategies, loaded, rules, seed or 0, seats, deck.flags)


def table_from_flags(
    strategies: str | None,
    players: int | None,
    deck: DeckOptions,
    mode: str | None,
    switches: list[str] | None,
    seed: int | None,
) -> "Plan":
    loaded, rules = deck_and_rules(deck, mode, switches)

    from cardsim._design.tables import JUDGE, table_plan

    named = JUDGE if strategies is None else strategies
    return table_plan(named, players, loaded, rules, seed or 0, deck.flags)


def strategy_prints_to_stderr() -> contextlib.AbstractContextManager[object]:
    """Standard output is for results, whatever a strategy prints."""
    return contextlib.redirect_stdout(sys.stderr)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2, allow_nan=False), flush=True)


def result_printer(as_json: bool) -> Callable[[Any], None]:
    """A function that prints to standard output as it is now, even while that is redirected."""
    stdout = sys.stdout

    def show(result: Any) -> None:
        with contextlib.redirect_stdout(stdout):
            print_result(result, as_json)

    return show


def print_result(result: Any, as_json: bool) -> None:
    """For anything with a `summary`."""
    if as_json:
        print_json(result.summary())
    else:
        print(result, flush=True)
