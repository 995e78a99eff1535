"""The commands for designing a deck."""

import dataclasses
import os
import re
from pathlib import Path
from typing import Any

import cardsim
from cardsim._common import Message, free_path, input_error, notify
from cardsim._deck_io import Choices, DeckFile
from cardsim._game import Intent, Overrides, intent_of, with_intent
from cardsim._requests import (
    Goals,
    Locks,
    Look,
    WithDeck,
    WithRules,
    argument,
    count,
    design,
    flag,
    parse_assignments,
    path,
    switch,
)

from .output import as_json, print_next_step, run_job, tell_written, wants_json
from .parsing import command, take

_ADD_OUT = Message(
    "cli.add_out_for_edits", "To have these edits made in a new file, add --out FILE."
)


@command(
    WithDeck,
    file=argument("FILE", "A deck. Default: choose one on the page.", parser=Path),
    port=count("The port. Default: any that is free."),
    no_browser=switch("Only print the address."),
    has_json=False,
)
def workbench(deck: DeckFile, no_browser: bool = False, **options: Any) -> None:
    """Edit a deck in your browser, and see at once what each change does.

    cardsim workbench my-cards.xlsx
    """
    cardsim.workbench(deck, browser=not no_browser, **options)


@command(
    Locks,
    Goals,
    Look,
    WithRules,
    file=argument("FILE", "A deck. Default: the sample deck.", parser=Path),
    out=path(
        "FILE",
        "Write the deck to a new .csv, .tsv, .json or .xlsx file, or these flags to a .toml "
        "description.",
    ),
    random=count("Make a random deck of this many cards."),
    elements=count("With --random: elements. Default: 4."),
    faces=count("With --random: attributes, one a face. Default: 6."),
    low=count("With --random: the lowest value. Default: 1."),
    high=count("With --random: the highest value. Default: 10."),
    seed=count("With --random: the seed. Default: 0."),
)
def deck(
    deck: DeckFile,
    rules: Overrides,
    out: Path | None = None,
    random: int | None = None,
    **options: Any,
) -> None:
    """Show how a deck is read, or write one.

    cardsim deck my-cards.xlsx
    cardsim deck my-cards.xlsx --element Type --rule hand_size=4 --out my-cards.toml
    cardsim deck my-cards.xlsx --minutes 15..20 --keep "Dragon >= Goblin" --out goals.toml
    cardsim deck --out starter.xlsx
    cardsim deck --random 80 --elements 5 --seed 1 --out random.csv
    """
    from cardsim._deck_io import Reading, loading, overview, writing

    shape = take(options, ["elements", "faces", "low", "high", "seed"])  # The rest are goals.
    if random is not None:
        reading = Reading(_random_deck(random, shape, deck))
    elif shape:
        raise input_error(
            "cli.needs_random",
            "--{name} is for a random deck. Add --random CARDS.",
            name=min(shape),
        )
    elif deck.path:  # Not `open_deck`, whose notes on the file would repeat what is printed.
        reading = loading.read_file(loading.describe(deck.path, deck.choices))
    else:
        reading = loading.open_deck(deck)
    intended = with_intent(reading.deck._with_overrides(rules), Intent.of(**options))
    reading = dataclasses.replace(reading, deck=intended)
    if intent_of(intended).keep or "lock" in options or "legendary" in options:
        _note_broken_rules(intended)

    if out and out.suffix.lower() == ".toml":
        if deck.path is None:
            raise input_error(
                "cli.description_needs_deck",
                "A description points at a deck file. Write one first, such as --out deck.csv.",
            )
        writing.save_description(deck.path, deck.choices, intended, out)
    elif out:
        cardsim.save_deck(intended, out)

    if wants_json.get():
        if reading.used:
            loading.tell_account(reading)
        print(as_json(overview.deck_data(reading)))
    else:
        print(overview.deck_text(reading))
    tell_written(out)


def _random_deck(cards: int, shape: dict[str, int], deck: DeckFile) -> "cardsim.Deck":
    if deck.flags:
        raise input_error(
            "cli.random_with_deck",
            "--random makes a new deck, so it takes no file and no flags about one.",
        )
    if "faces" in shape:
        shape["attributes"] = shape.pop("faces")
    return cardsim.random_deck(cards, **shape)


def _note_broken_rules(deck: "cardsim.Deck") -> None:
    from cardsim._design import broken_rules

    if broken := broken_rules(deck):
        notify(
            Message(
                "balance.rules_not_true",
                "The deck as it is breaks what you asked to keep: {rules:clauses}. `cardsim "
                "balance` can mend that.",
                count=len(broken),
                rules=broken,
            )
        )


@command(design.ReportRequest)
def report(**request: Any) -> None:
    """Find what is wrong with a deck or its rules, and one plan to mend it.

    cardsim report --deck my-cards.xlsx
    cardsim report --deck my-cards.xlsx --players 2..4 --minutes 15..20 --apply better.toml
    """
    from cardsim._deck_io import describe

    file = describe(request["deck"].path or Path("sample deck"), Choices()).file
    stem = re.sub(r"[^\w-]", "-", file.stem).lstrip("-")
    out = request.setdefault("out", free_path(f"{stem or 'deck'}-report", ".html"))
    run_job(cardsim.report, request, waits_for_files=True, page=str(out))
    print_next_step(Message("For the evidence, open {path} in a browser.", path=out))


@command(design.CardsRequest)
def cards(**request: Any) -> None:
    """Find the cards, elements and die faces that are too strong or too weak.

    cardsim cards --deck my-cards.xlsx --out figures.xlsx
    cardsim cards --deck my-cards.xlsx --players 4 --tolerance 0.01
    """
    run_job(cardsim.cards, request)
    tell_written(request.get("out"))


@command(design.BalanceRequest)
def balance(**request: Any) -> None:
    """Find the few gentle edits that best even out the cards, each within its tier.

    cardsim balance --deck my-cards.xlsx --edits 10 --out balanced.xlsx
    cardsim balance --deck my-cards.xlsx --allow values,elements --keep "Dragon >= Goblin"
    """
    result = run_job(cardsim.balance, request, waits_for_files=True)
    tell_written(request.get("page"))
    if "out" not in request and result.summary()["edits"]:
        print_next_step(_ADD_OUT)


@command(design.FillRequest)
def fill(**request: Any) -> None:
    """Give values to the blanks in a sheet: a first deck, an expansion or one column.

    cardsim fill --deck names.xlsx --range 1..10 --out first.xlsx
    cardsim fill --deck names.xlsx --keep "Iron.Armour is high" --seed 2 --out second.xlsx
    """
    run_job(cardsim.fill, request)
    tell_written(request.get("out"))
    if "out" not in request:
        print_next_step(_ADD_OUT)


@command(design.FitRequest)
def fit(**request: Any) -> None:
    """Find the simplest rules that meet your goals, such as a game of 15 to 20 minutes.

    cardsim fit --deck my-cards.xlsx --players 2..6 --minutes 15..20
    cardsim fit --deck my-cards.xlsx --minutes 10 --child-wins 0.3 --out my-game.toml
    """
    run_job(cardsim.fit, request)
    tell_written(request.get("out"))


@command(design.CompareRequest)
def compare(deck: DeckFile, **request: Any) -> None:
    """Play two decks or two sets of rules on the same deals, and say what differs.

    cardsim compare old.xlsx new.xlsx
    cardsim compare my-cards.xlsx --set "Dragon.strength=8"
    cardsim compare laps=many laps=one --deck my-cards.xlsx
    """
    if not request.keys() & {"b", "changes", "game"}:
        raise input_error(
            "cli.nothing_to_compare",
            'Name both A and B, or say what to change: --set "Dragon.strength=8". To compare '
            "strategies: cardsim run --strategies greedy,random",
        )
    files = []
    for name in sorted(request.keys() & {"a", "b"}):
        side = request[name]
        if "=" in side and not os.path.lexists(side):
            request[name] = parse_assignments(side.split(","), "laps=one")
        else:
            files.append(Path(side))
            request[name] = deck._replace(path=Path(side))
    if len(files) == 2 and not any(file.suffix or file.exists() for file in files):
        raise input_error(
            "cli.sides_not_decks",
            "There is no deck file {path}. To compare strategies: cardsim run --strategies "
            "greedy,random",
            path=files[0],
        )
    if deck.path or not files:  # The job refuses a deck that is named beside the sides' own.
        request["deck"] = deck
    run_job(cardsim.compare, request)
    tell_written(request.get("page"))


@command(design.SweepRequest)
def sweep(**request: Any) -> None:
    """Play every combination of some settings, and tabulate what changes.

    cardsim sweep --vary players=2..6 --vary laps=many,one --out laps
    cardsim sweep --deck my-cards.xlsx --vary "Dragon.strength=1..10"
    cardsim sweep --strategies tactician,greedy --vary tactician:nerve=0.5..1:0.1
    """
    run_job(cardsim.sweep, request)
    if "out" in request:
        advice = Message(
            "Stored in {folder}: sweep.csv, and the plot in its plots folder.",
            folder=request["out"],
        )
    else:
        advice = Message("cli.add_out_for_sweep", "For a spreadsheet and a plot, add --out DIR.")
    print_next_step(advice)


@command(
    Look,
    WithRules,
    out=path("FILE", "A new .pdf file, or with --as a new folder. Default: cards.pdf."),
    as_=flag("pdf|images|tts", "A PDF, images for a card printer, or files for a virtual table."),
    backs=switch("Add the backs, for printing on both sides."),
    plain=switch("Black and white, with no pictures or text, to save ink."),
    paper=flag("a4|letter", "The paper. Default: a4."),
    changed_from=path("FILE", "Print only the cards that differ from this earlier deck."),
    font=path("FILE.ttf", "A .ttf or .otf font, for letters that the built-in one lacks."),
    has_json=False,
)
def print_(**request: Any) -> None:
    """Make cards to play with: a PDF to cut up, images for a printer, or a virtual table.

    cardsim print --deck my-cards.xlsx --title "My game" --backs --out cards.pdf
    cardsim print --deck my-cards.xlsx --as tts --out table
    cardsim print --deck new.xlsx --changed-from old.xlsx --out reprint.pdf
    """
    cardsim.print_cards(**request)


COMMANDS = [workbench, deck, fill, report, cards, balance, fit, compare, sweep, print_]
