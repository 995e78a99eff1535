"""The whole PDF: the sheets of cards, what to take out, the die, the rules and a score sheet."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reportlab.lib.enums import TA_CENTER
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.platypus import Flowable, Frame, Table

from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.messages import Message, said
from cardsim._design.phrases import players_listed
from cardsim._design.printing.pdf import Face, Pdf, draw_sheets, faces_of
from cardsim._design.printing.rule_book import how_to_roll, rule_book
from cardsim._game.deck import Deck, intent_of
from cardsim._game.rules import Rules, RulesLike, games_in_match

PAPERS = {"a4": A4, "letter": LETTER}
_MARGIN = 16 * mm
_SIZES = (10.5, 10, 9.5, 9, 8.5, 8)  # The largest is used at which the rules take one page.
_NUMBER_WIDTH = 9 * mm
_SCORE_HEIGHT, _SCORE_ROWS = 9 * mm, 24  # The rows of a score sheet that fit on either paper.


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
    tables, pdf = _tables(deck, rules), Pdf(deck.name, size, font)
    now = faces_of(deck)
    before = Counter() if earlier is None else faces_of(earlier)
    to_print = [*(now - before).elements()]
    if sheet_count := draw_sheets(pdf, to_print):
        contents = Message(
            "print.holds",
            "It has {cards} on {count} sheet, and the rules. Print it at actual size (100%).",
            "It has {cards} on {count} sheets, and the rules. Print it at actual size (100%).",
            cards=Message("deck.cards", "{count:,} card", "{count:,} cards", count=len(to_print)),
            count=sheet_count,
        )
    else:
        contents = Message("print.only_rules", "No card needs printing, so it has only the rules.")
    account = [contents]
    if to_remove := [_listed(face, copies) for face, copies in (before - now).items()]:
        heading = Message("print.take_out", "Take these cards out of the earlier deck:")
        lines = [pdf.fitted(str(card), 10, (_room(pdf)[0], 30 * mm)) for card in to_remove]
        _flow(pdf, [_heading(pdf, heading, 14), *lines])
        account += [
            heading,
            *(Message("deck.indented", "  {line}", line=card) for card in to_remove),
        ]
    _draw_rules(pdf, deck, tables)
    games = max(games_in_match(table, players) for players, table in tables.items())
    if games > 1:
        _draw_score_sheet(pdf, max(tables), games)
        account.append(Message("print.has_score_sheet", "The last page is a score sheet."))
    return Printout(pdf.finish(), account)


def _listed(face: Face, copies: int) -> Message:
    about = [kind for kind in (face.element, face.tier) if kind]
    about.append(" / ".join(face.values.values()))
    return Message(
        "print.card", "{copies} × {name} ({about})", name=face.name, about=about, copies=copies
    )


def _tables(deck: Deck, rules: RulesLike) -> dict[int, Rules]:
    """The rules for each number of players that the designer wants and the deck can be dealt to."""
    wanted = {players: deck._rules_for(players, rules) for players in intent_of(deck).tables}
    if dealt := {
        players: table
        for players, table in wanted.items()
        if players * table.hand_size <= len(deck)
    }:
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


def _room(pdf: Pdf) -> tuple[float, float]:
    return pdf.width - 2 * _MARGIN, pdf.height - 2 * _MARGIN


def _draw_rules(pdf: Pdf, deck: Deck, tables: Mapping[int, Rules]) -> None:
    width, height = _room(pdf)
    for size in _SIZES:
        parts = _rules(pdf, deck, tables, size)
        needed = sum(part.getSpaceBefore() + part.wrap(width, height)[1] for part in parts)
        if needed <= height:
            break
    _flow(pdf, parts)


def _rules(pdf: Pdf, deck: Deck, tables: Mapping[int, Rules], size: float) -> list[Flowable]:
    def text(words: Message, bold: bool = False) -> Flowable:
        return pdf.paragraph(str(words), size, bold, spaceBefore=0.4 * size)

    name = Path(deck.name).stem if deck._origin else deck.name
    book, title = rule_book(tables), said("print.title", "How to play: {name}", name=name)
    parts = [
        pdf.fitted(title, 17, (_room(pdf)[0], 20 * mm), True),
        text(
            Message(
                "print.about",
                "A game for {tables}, with {count} card and a die. You win cards by laying "
                "higher values than the others.",
                "A game for {tables}, with {count} cards and a die. You win cards by laying "
                "higher values than the others.",
                tables=players_listed(tables),
                count=len(deck),
            )
        ),
    ]
    if any(rule.is_house_rule for rules in book.values() for rule in rules):
        parts.append(
            text(Message("print.house_rules", "The rules in bold are special to this deck."))
        )
    parts.append(_heading(pdf, Message("print.the_die", "The die"), size + 2))
    parts += [text(how_to_roll(len(deck.die))), _key_to_die(pdf, deck.die, size)]
    for heading, rules in book.items():
        parts += [_heading(pdf, heading, size + 2), *(text(*rule) for rule in rules)]
    return parts


def _heading(pdf: Pdf, words: Message, size: float) -> Flowable:
    return pdf.paragraph(str(words), size, True, spaceBefore=0.8 * size)


def _key_to_die(pdf: Pdf, die: Sequence[str], size: float) -> Flowable:
    across = 3 if len(die) <= 12 else 4
    width, height = _room(pdf)[0] / across - _NUMBER_WIDTH, 2.2 * size
    rows: list[list[Flowable | str]] = [[] for _ in range(math.ceil(len(die) / across))]
    everywhere = (0, 0), (-1, -1)
    style: list[Any] = [("VALIGN", *everywhere, "MIDDLE"), ("FONTNAME", *everywhere, pdf.font_name)]
    for face, attribute in enumerate(die):
        row, column = divmod(face, across)
        number = pdf.paragraph(str(face + 1), size, True, alignment=TA_CENTER)
        rows[row] += [number, pdf.fitted(attribute, size + 1, (width - 12, height))]
        cell = (2 * column, row)
        style += [("BOX", cell, cell, 0.8, "black")]
        style += [(side, cell, cell, 0) for side in ("LEFTPADDING", "RIGHTPADDING")]
    rows[-1] += [""] * (2 * across - len(rows[-1]))
    return Table(rows, [_NUMBER_WIDTH, width] * across, height, style=style, spaceBefore=size / 2)


def _draw_score_sheet(pdf: Pdf, players: int, games: int) -> None:
    """As many blank tables as fit on a page, each for one match."""
    labels = [
        said("print.name", "Name"),
        *(said("story.game", "Game {number}", number=game + 1) for game in range(games)),
        said("print.sum", "Sum"),
    ]
    rows = [[pdf.paragraph(label, 10, True)] + [""] * players for label in labels]
    everywhere = (0, 0), (-1, -1)
    style: list[Any] = [
        ("VALIGN", *everywhere, "MIDDLE"),
        ("FONTNAME", *everywhere, pdf.font_name),
        ("GRID", *everywhere, 0.5, "black"),
        ("LINEABOVE", (0, -1), (-1, -1), 1.5, "black"),
    ]
    width = _room(pdf)[0] / (players + 1)
    table = Table(rows, width, _SCORE_HEIGHT, style=style, spaceBefore=_SCORE_HEIGHT)
    how = said(
        "print.how_to_score",
        "Use one table for each match. Write the names in clockwise order, starting with the "
        "youngest player. In that order, you take turns to begin a game.",
    )
    heading = _heading(pdf, Message("print.score_sheet", "Score sheet"), 17)
    copies = _SCORE_ROWS // (len(rows) + 1)
    _flow(pdf, [heading, pdf.paragraph(how, 10, spaceBefore=6), *[table] * copies])


def _flow(pdf: Pdf, parts: list[Flowable]) -> None:
    while parts:
        Frame(_MARGIN, _MARGIN, *_room(pdf), 0, 0, 0, 0).addFromList(parts, pdf.canvas)
        pdf.canvas.showPage()
