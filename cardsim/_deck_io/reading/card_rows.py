"""Telling the rows that are cards from totals, units and remarks."""

from decimal import Decimal

from cardsim._common.messages import Message
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.grid import UNCALCULATED, Row, as_text
from cardsim._deck_io.reading.numerals import is_number, readings
from cardsim._deck_io.reading.roles import TOTAL, Roles

_SUMMARY = words.TOTAL | words.STATISTIC


def is_a_total(row: Row) -> bool:
    """Whether its only text is a word like "total". For use before the roles are known."""
    texts = (
        cell
        for cell in row.cells
        if isinstance(cell, str) and not is_number(cell) and cell != UNCALCULATED
    )
    return words.word(next(texts, "")) in words.TOTAL and next(texts, None) is None


def sort_rows(
    rows: list[Row], roles: Roles, has_header: bool, blank_zero: bool
) -> tuple[list[Row], dict[Message, list[Row]]]:
    """The cards, and the other rows by the reason for leaving them out."""
    if all(column.faces is not None for column in roles.attributes):
        return rows, {}  # Such headers are written with nothing but cards below them.
    cards: list[Row] = []
    others: dict[Message, list[Row]] = {}
    section_start = 0
    for row in rows:
        name = row.at(roles.name.index)
        element = row.at(roles.element.index) if roles.element else None
        values = [row.at(column.index) for column in roles.attributes]
        has_numbers = any(map(is_number, values))
        labels = [as_text(cell) for cell in (name, element) if cell is not None]
        may_be_zeros = blank_zero and name is not None and roles.element is None
        is_remark = values.count(None) == len(values) or (len(row.filled) == 1 and not has_numbers)
        if _is_summary(row, roles, [cards, cards[section_start:]], TOTAL in others):
            why, section_start = TOTAL, len(cards)
        elif row is rows[0] and has_header and not has_numbers and all(map(_is_a_unit, labels)):
            why = Message("deck.units", "units or a second header")
        elif len(labels) < 2 and is_remark and not may_be_zeros:
            why = Message("deck.no_values", "no values")
        else:
            cards.append(row)
            continue
        others.setdefault(why, []).append(row)
    return cards, others


def _is_summary(row: Row, roles: Roles, above: list[list[Row]], follows_a_total: bool) -> bool:
    """A card may be called "Total" or "Max", so the label alone is not enough."""
    name = as_text(row.at(roles.name.index))
    element = row.at(roles.element.index) if roles.element else None
    if not name:
        # A nameless row of formulas, whose values went when the cards above were edited.
        is_awaited = element is None and any(
            row.at(c.index) == UNCALCULATED for c in roles.attributes
        )
        return is_awaited or is_a_total(row) or any(_adds_up(row, roles, cards) for cards in above)
    word = words.word(name)
    if not _SUMMARY & {word, *word.split()}:
        return False
    if any(_adds_up(row, roles, cards) for cards in above):
        return True
    if roles.element is None:
        return word in words.TOTAL or (word in _SUMMARY and follows_a_total)
    is_no_element = element is None or (
        len(above[0]) > 1 and all(card.at(roles.element.index) != element for card in above[0])
    )
    return (word in words.TOTAL and is_no_element) or element is None


def _adds_up(row: Row, roles: Roles, cards: list[Row]) -> bool:
    def number(source: Row, column: int) -> Decimal:
        return next(iter(readings(source.at(column)).values()), Decimal(0))

    columns = [each.index for each in roles.attributes if is_number(row.at(each.index))]
    return (len(cards) > 1 and bool(columns)) and all(
        abs(number(row, column) - sum(number(card, column) for card in cards)) < Decimal("0.001")
        for column in columns
    )


def _is_a_unit(text: str) -> bool:
    return text[0] in "([-" or words.word(text) in ("text", "string", "unit", "units")
