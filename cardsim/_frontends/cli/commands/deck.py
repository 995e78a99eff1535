"""`cardsim deck`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, intent_of, with_intent
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import goal_flags, options

if TYPE_CHECKING:
    from cardsim._deck_io.reading.reader import Reading


def _number(help: str) -> Any:
    return Option(metavar="N", parser=options.count, help=help)


def deck(
    deck: DeckFile,
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="A deck. Default: the sample deck.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Write the deck to a new .csv, .tsv, .json or .xlsx file, "
            "or these flags to a .toml description.",
        ),
    ] = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    players: goal_flags.Players = None,
    minutes: goal_flags.Minutes = None,
    seconds_per_turn: goal_flags.Pace = None,
    cards: goal_flags.Cards = None,
    seat_gap: goal_flags.SeatGap = None,
    tie_rate: goal_flags.TieRate = None,
    child_wins: goal_flags.ChildWins = None,
    keep: goal_flags.Keep = None,
    lock: goal_flags.Lock = None,
    legendary: goal_flags.Legendary = None,
    as_json: options.AsJson = False,
    random: Annotated[int | None, _number("Make a random deck of this many cards.")] = None,
    elements: Annotated[int | None, _number("With --random: elements. Default: 4.")] = None,
    faces: Annotated[
        int | None, _number("With --random: attributes, one a face. Default: 6.")
    ] = None,
    low: Annotated[int | None, _number("With --random: the lowest value. Default: 1.")] = None,
    high: Annotated[int | None, _number("With --random: the highest value. Default: 10.")] = None,
    seed: Annotated[int | None, _number("With --random: the seed. Default: 0.")] = None,
) -> None:
    """Show how a deck is read, or write one.

    \b
    Examples:
      cardsim deck my-cards.xlsx
      cardsim deck my-cards.xlsx --element Type --rule hand_size=4 --out my-cards.toml
      cardsim deck my-cards.xlsx --minutes 15..20 --keep "Dragon >= Goblin" --out goals.toml
      cardsim deck --out starter.xlsx
      cardsim deck --random 80 --elements 5 --seed 1 --out random.csv
    """
    from cardsim._deck_io.overview import deck_data, deck_text

    deck = options.deck_at(file, deck)
    shape = {"elements": elements, "faces": faces, "low": low, "high": high, "seed": seed}
    reading = _reading(deck, random, options.given(shape))
    ruled = reading.deck._with_overrides(options.overrides(mode, rule))
    intent = Intent.of(
        players=players,
        minutes=minutes,
        seconds_per_turn=seconds_per_turn,
        cards=cards,
        seat_gap=seat_gap,
        tie_rate=tie_rate,
        child_wins=child_wins,
        keep=keep,
        lock=lock,
        legendary=legendary,
    )
    reading = dataclasses.replace(reading, deck=with_intent(ruled, intent))
    if intent_of(reading.deck).keep or lock or legendary:
        from cardsim._design.balance.allowed_edits import broken_rules

        if broken := broken_rules(reading.deck):
            notify(
                Message(
                    "balance.rules_not_true",
                    "The deck as it is breaks what you asked to keep: {rules:clauses}. `cardsim "
                    "balance` can mend that.",
                    count=len(broken),
                    rules=broken,
                )
            )
    if out is not None:
        _write(reading, deck, out)
    if as_json:
        from cardsim._deck_io.loading import tell_account

        if reading.used:
            tell_account(reading)
        options.print_json(deck_data(reading))
    else:
        print(deck_text(reading))
    options.tell_written(out)


def _reading(deck: DeckFile, cards: int | None, shape: dict[str, int]) -> "Reading":
    from cardsim._deck_io.loading import describe, open_deck, read_file
    from cardsim._deck_io.random_decks import random_deck
    from cardsim._deck_io.reading.reader import Reading

    if cards is None:
        if shape:
            raise input_error(
                "cli.needs_random",
                "--{name} is for a random deck. Add --random CARDS.",
                name=next(iter(shape)),
            )
        # Not `open_deck` for a file, since the account is part of what is printed.
        return read_file(describe(deck.path, deck.choices)) if deck.path else open_deck(deck)
    if deck.flags:
        raise input_error(
            "cli.random_with_deck",
            "--random makes a new deck, so it takes no file and no flags about one.",
        )
    shape = {"attributes" if name == "faces" else name: value for name, value in shape.items()}
    return Reading(random_deck(cards, **shape))


def _write(reading: "Reading", deck: DeckFile, out: Path) -> None:
    from cardsim._deck_io.writing import save_deck, save_description

    if out.suffix.lower() != ".toml":
        save_deck(reading.deck, out)
    elif deck.path is None:
        raise input_error(
            "cli.description_needs_deck",
            "A description points at a deck file. Write one first, such as --out deck.csv.",
        )
    else:
        save_description(deck.path, deck.choices, reading.deck, out)
