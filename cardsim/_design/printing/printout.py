"""The whole PDF."""

import io
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas

from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.messages import Message, language
from cardsim._common.text import printable
from cardsim._deck_io.intent import intent_of
from cardsim._design.printing.faces import Face, faces_of
from cardsim._design.printing.leaflet import Leaflet
from cardsim._design.printing.lettering import Lettering
from cardsim._design.printing.sheets import Sheets, sheet_count
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules, RulesLike

PAPERS = {"a4": A4, "letter": LETTER}


class Printout(NamedTuple):
    pdf: bytes
    account: list[Message]  # What it holds, and what to do with it.


def printout(
    deck: Deck,
    rules: RulesLike = None,
    paper: str = "a4",
    earlier: Deck | None = None,
    font: Path | None = None,
) -> Printout:
    if not (size := PAPERS.get(str(paper).lower())):
        raise input_error(
            "print.no_such_paper",
            "There is no paper called {given!r}. Choose {known:or}.",
            given=paper,
            known=[*PAPERS],
        )
    tables, lettering = _tables(deck, rules), Lettering(font)
    now, before = faces_of(deck), Counter[Face]() if earlier is None else faces_of(earlier)
    new, old = [*(now - before).elements()], [face.told(n) for face, n in (before - now).items()]

    file = io.BytesIO()
    canvas = Canvas(
        file, size, invariant=True, lang=language(), initialFontName=lettering.font_name
    )
    canvas.setTitle(printable(deck.name))
    canvas.setCreator("cardsim")
    canvas.setViewerPreference("PrintScaling", "None")
    Sheets(canvas, size, lettering).draw(new)
    leaflet = Leaflet(canvas, size, lettering)
    if old:
        leaflet.take_out(old)
    leaflet.rules(deck, tables)
    canvas.save()
    for note in lettering.notes():
        notify(note)

    cards, sheets = (
        Message("deck.cards", "{count:,} card", "{count:,} cards", count=len(new)),
        sheet_count(len(new)),
    )
    account = [
        (
            Message(
                "print.holds",
                "It has {cards} on {count} sheet, and the rules. Print it at actual size (100%).",
                "It has {cards} on {count} sheets, and the rules. Print it at actual size (100%).",
            )
            if new
            else Message("print.only_rules", "No card needs printing, so it has only the rules.")
        ).with_values(cards=cards, count=sheets)
    ]
    if old:
        account += [
            Message("print.take_out", "Take these cards out of the earlier deck:"),
            *(Message("deck.indented", "  {line}", line=n) for n in old),
        ]
    return Printout(file.getvalue(), account)


def _tables(deck: Deck, rules: RulesLike) -> dict[int, Rules]:
    """The rules for each number of players that the designer wants and the deck can be dealt to."""
    wanted = {players: deck._rules_for(players, rules) for players in intent_of(deck).tables}
    if dealt := {n: its for n, its in wanted.items() if n * its.hand_size <= len(deck)}:
        return dealt
    # A few cards are worth printing, to see how they look.
    fewest = min(wanted)
    notify(
        Message(
            "print.too_few_cards",
            "Warning: the deck is too small to play. {players} players need {count} cards.",
            players=fewest,
            count=fewest * wanted[fewest].hand_size,
        )
    )
    return wanted
