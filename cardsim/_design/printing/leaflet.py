"""The pages that follow the cards: what to take out, the key to the die, and the rules."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from reportlab.lib.enums import TA_CENTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, Table

from cardsim._common.messages import Message
from cardsim._design.judging.phrases import players_listed
from cardsim._design.printing.lettering import Lettering
from cardsim._design.printing.rule_book import how_to_roll, rule_book
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules

_MARGIN = 16 * mm
_SIZES = (10.5, 10, 9.5, 9, 8.5, 8)  # The largest is used at which the rules take one page.
_NUMBER_WIDTH = 9 * mm


class Leaflet:
    def __init__(self, canvas: Canvas, paper: tuple[float, float], lettering: Lettering) -> None:
        self._canvas, self._lettering = canvas, lettering
        self._room = (paper[0] - 2 * _MARGIN, paper[1] - 2 * _MARGIN)

    def take_out(self, cards: Sequence[Message]) -> None:
        lines = [self._lettering.fitted(str(card), 10, (self._room[0], 30 * mm)) for card in cards]
        self._flow(
            [
                self._heading(
                    Message("print.take_out", "Take these cards out of the earlier deck:"), 14
                ),
                *lines,
            ]
        )

    def rules(self, deck: Deck, tables: Mapping[int, Rules]) -> None:
        for size in _SIZES:
            parts = self._rules(deck, tables, size)
            gaps = sum(each.getSpaceBefore() + each.getSpaceAfter() for each in parts)
            if gaps + sum(each.wrap(*self._room)[1] for each in parts) <= self._room[1]:
                break
        self._flow(parts)

    def _rules(self, deck: Deck, tables: Mapping[int, Rules], size: float) -> list[Flowable]:
        def text(words: Message, bold: bool = False) -> Flowable:
            return self._lettering.paragraph(str(words), size, bold, spaceBefore=0.4 * size)

        name = Path(deck.name).stem if deck._origin else deck.name
        book, title = [*rule_book(tables)], Message("print.title", "How to play: {name}", name=name)
        parts = [
            self._lettering.fitted(str(title), 17, (self._room[0], 20 * mm), True),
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
        if any(rule.is_house_rule for _, rules in book for rule in rules):
            parts.append(
                text(Message("print.house_rules", "The rules in bold are special to this deck."))
            )
        parts.append(self._heading(Message("print.the_die", "The die"), size + 2))
        parts += [text(how_to_roll(len(deck.die))), self._key(deck.die, size)]
        for heading, rules in book:
            parts += [self._heading(heading, size + 2), *(text(*rule) for rule in rules)]
        return parts

    def _heading(self, words: Message, size: float) -> Flowable:
        return self._lettering.paragraph(str(words), size, True, spaceBefore=0.8 * size)

    def _key(self, die: Sequence[str], size: float) -> Flowable:
        across = 3 if len(die) <= 12 else 4
        width, height = self._room[0] / across - _NUMBER_WIDTH, 2.2 * size
        rows: list[list[Flowable | str]] = [[] for _ in range(math.ceil(len(die) / across))]
        style: list[tuple[object, ...]] = [("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
        style.append(("FONTNAME", (0, 0), (-1, -1), self._lettering.font_name))
        for face, attribute in enumerate(die):
            row, column = divmod(face, across)
            number = self._lettering.paragraph(str(face + 1), size, True, alignment=TA_CENTER)
            rows[row] += [number, self._lettering.fitted(attribute, size + 1, (width - 12, height))]
            cell = (2 * column, row)
            style += [("BOX", cell, cell, 0.8, "black")]
            style += [(side, cell, cell, 0) for side in ("LEFTPADDING", "RIGHTPADDING")]
        rows[-1] += [""] * (2 * across - len(rows[-1]))
        return Table(
            rows, [_NUMBER_WIDTH, width] * across, height, style=style, spaceBefore=size / 2
        )

    def _flow(self, parts: list[Flowable]) -> None:
        while parts:
            Frame(_MARGIN, _MARGIN, *self._room, 0, 0, 0, 0).addFromList(parts, self._canvas)
            self._canvas.showPage()
