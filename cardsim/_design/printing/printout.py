"""The whole PDF: the sheets of cards, what to take out, the die, the rules and a score sheet."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from cardsim._common import Data, Files, Message, Option, check_choice, notify
from cardsim._game import Deck, Rules, RulesLike, games_in_match, intent_of, title_of

from ..phrases import players_listed
from .faces import Face, faces_of
from .rule_book import how_to_roll, rule_book
from .typesetting import Typesetter

_ON_A_SHEET = 9
Page = list[Data]  # Its parts, as `design/pdf.typ` takes them.


class Printout(NamedTuple):
    files: Files  # By name. A PDF's is empty, since it is in no folder.
    account: list[Message]  # What it holds, and what to do with it.


def printout(
    typesetter: Typesetter,
    rules: RulesLike = None,
    paper: str = "a4",
    earlier: Deck | None = None,
    has_backs: bool = False,
) -> Printout:
    check_choice(Option("paper"), paper := str(paper).lower(), ("a4", "letter"))
    deck = typesetter.deck
    now = typesetter.copies
    tables = _tables(deck, rules)
    before = Counter(faces_of(earlier) if earlier else ())
    to_print = now - before
    pages = []
    if sheets := math.ceil(to_print.total() / _ON_A_SHEET):
        contents = Message(
            "print.holds",
            "It has {cards} on {count} sheet, and the rules. Print it at actual size (100%).",
            "It has {cards} on {count} sheets, and the rules. Print it at actual size (100%).",
            cards=Message(
                "deck.cards", "{count:,} card", "{count:,} cards", count=to_print.total()
            ),
            count=sheets,
        )
    else:
        contents = Message("print.only_rules", "No card needs printing, so it has only the rules.")
    account = [contents]
    if has_backs and sheets:
        account.append(
            Message("print.two_sided", "Print on both sides, turning over the long edge.")
        )
    if to_remove := [_listed(face, copies) for face, copies in (before - now).items()]:
        heading = Message("print.take_out", "Take these cards out of the earlier deck:")
        pages.append([_part("heading", heading), *(_part("text", card) for card in to_remove)])
        account += [
            heading,
            *(Message("deck.indented", "  {line}", line=card) for card in to_remove),
        ]
    pages.append(_rules(deck, tables))
    games = max(games_in_match(table, players) for players, table in tables.items())
    if games > 1:
        pages.append(_score_sheet(max(tables), games))
        account.append(Message("print.has_score_sheet", "The last page is a score sheet."))
    label = Message(
        "print.sheet",
        "Sheet {sheet} of {sheets}. At actual size a card is 63 × 88 mm.",
    )
    (pdf,) = typesetter.draw(
        "pdf",
        list(to_print),
        copies=[number for number, copies in enumerate(to_print.values()) for _ in range(copies)],
        labels=[label.with_values(sheet=sheet + 1, sheets=sheets) for sheet in range(sheets)],
        paper=paper,
        has_backs=has_backs,
        pages=pages,
    )
    return Printout({"": pdf}, account)


def _part(kind: str, text: Message | None = None, **more: object) -> Data:
    return {"kind": kind, "text": text, **more}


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


def _rules(deck: Deck, tables: Mapping[int, Rules]) -> Page:
    book = rule_book(tables)
    about = Message(
        "print.about",
        "A game for {tables}, with {count} card and a die. You win cards by laying "
        "higher values than the others.",
        "A game for {tables}, with {count} cards and a die. You win cards by laying "
        "higher values than the others.",
        tables=players_listed(tables),
        count=len(deck),
    )
    title = Message("print.title", "How to play: {name}", name=title_of(deck))
    page = [_part("title", title), _part("text", about)]
    if any(rule.is_house_rule for rules in book.values() for rule in rules):
        page.append(
            _part(
                "text", Message("print.house_rules", "The rules in bold are special to this deck.")
            )
        )
    page.append(_part("heading", Message("print.the_die", "The die")))
    page += [_part("text", how_to_roll(len(deck.die))), _part("die")]
    for heading, rules in book.items():
        page.append(_part("heading", heading))
        page += [
            _part("bold" if is_house_rule else "text", words) for words, is_house_rule in rules
        ]
    return page


def _score_sheet(players: int, games: int) -> Page:
    labels = [
        Message("print.name", "Name"),
        *(Message("Game {number}", number=game + 1) for game in range(games)),
        Message("print.sum", "Sum"),
    ]
    how = Message(
        "print.how_to_score",
        "Use one table for each match. Write the names in clockwise order, starting with the "
        "youngest player. In that order, you take turns to begin a game.",
    )
    title = Message("print.score_sheet", "Score sheet")
    return [
        _part("title", title),
        _part("text", how),
        _part("scores", labels=labels, players=players),
    ]
