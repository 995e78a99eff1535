"""From a table of cells to a deck: which rows are cards, and what was used and left out."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from cardsim._common import Message, Option, input_error, sentences, suggestion
from cardsim._game import Card, Deck, card_ids

from . import vocabulary as words
from .choices import as_list
from .columns import STATISTICS, Roles, agrees, find_column, make_columns, spelled_as
from .grid import (
    UNCALCULATED,
    Cell,
    Row,
    as_text,
    check_size,
    clean,
    grouped,
    is_number,
    quantity_in,
    readings,
)
from .roles import TEXT, TOTAL, assign_roles
from .table import Table, is_a_total, with_reason
from .values import (
    has_no_values,
    one_each,
    read_copies,
    read_labels,
    read_tiers,
    read_values,
    tier_order,
    unified,
)

_SUMMARY = words.TOTAL | words.STATISTIC


@dataclass(frozen=True)
class Reading:
    """A deck, and the table that it was read from, if any."""

    deck: Deck
    table: Table | None = None
    # The flags that give this deck on the command line; None if it was made in Python.
    flags: tuple[str, ...] | None = None

    @property
    def used(self) -> list[Message]:
        """Which columns gave the cards' names, elements, tiers and copies."""
        if not self.table:
            return []
        phrases = [
            Message("deck.name_from", "name from {title}"),
            Message("deck.element_from", "element from {title}"),
            Message("deck.tier_from", "tier from {title}"),
            Message("deck.copies_from", "copies from {title}"),
        ]
        return [
            phrase.with_values(title=column.title)
            for phrase, column in zip(phrases, self.table.roles[:4], strict=True)
            if column
        ]

    @property
    def notes(self) -> list[Message]:
        """Whatever was assumed, or looks mistyped."""
        return self.table.notes if self.table else []

    def account(self) -> list[Message]:
        """A line on what was used and what was left out, and then the notes."""
        if not self.table:
            return []
        titles = [repr(title) if "," in title else title for title in self.deck.attributes]
        used = Message(
            "Used: {roles}; attributes {attributes}.",
            roles=self.used,
            attributes=titles,
        )
        return [sentences(used, *self.left_out), *self.notes]

    @property
    def left_out(self) -> list[Message]:
        """The columns, and the rows and sheets that are plainly not of cards."""
        if not self.table:
            return []
        reasons = self.table.roles.left_out
        columns = [with_reason(column.title, why) for column, why in reasons.items()]
        listed = Message("deck.columns_left_out", "Not attributes: {columns}.", columns=columns)
        return [listed, *self.table.passed_over] if columns else self.table.passed_over


def read_table(table: Table, name: str) -> Reading:
    table.find_header()
    table.columns = make_columns(table.header, _likely_cards(table))
    table.roles = assign_roles(table)
    rows = _card_rows(table)
    _warn_of_stray_numbers(table, rows)
    cards = _cards(table, rows)
    _check_titles(table)
    titles = [column.title for column in table.roles.attributes]
    order = tier_order(table, [card.tier for card in cards])
    deck = Deck(cards, titles, _die(table, titles), name, tiers=order)
    if order is None and len(deck.tiers) > 1:
        table.notes.append(
            Message(
                "deck.tier_order",
                "Tiers, weakest first: {names}. If that is the wrong order, give it with {tiers=}.",
                in_workbench="Tiers, weakest first: {names}. You can change the order in Goals.",
                names=deck.tiers,
            )
        )
    notations = {column.title: column.notation for column in table.roles.attributes}
    roles = zip(Roles._fields, table.roles[:3], strict=False)
    headers = {role: column.title for role, column in roles if column}
    by_line = {(row.sheet, row.number): row for row in rows}
    blanks = frozenset(
        (card_id, attribute)
        for card_id, card in zip(card_ids(deck), cards, strict=True)
        for attribute, column in enumerate(table.roles.attributes)
        if table.awaits(column.at(by_line[card.sheet, card.row or 0]))
    )
    return Reading(deck._with_history(notations=notations, headers=headers, blanks=blanks), table)


def _likely_cards(table: Table) -> list[Row]:
    """The rows to judge the columns by. Only the columns' roles can tell the cards for sure."""
    rows = [row for row in table.rows if len(row.filled) > 1 and not is_a_total(row)] or table.rows
    columns = make_columns(table.header, rows) if table.choices.where else []
    for condition in as_list(table.choices.where):
        title, _, typed = condition.partition("=")
        column = find_column(columns, title.strip(), "where")
        value = as_text(clean(typed))
        if not any(_is_among(cell, [value]) for cell in column.cells):
            known = [texts[0] for texts in grouped(map(as_text, column.filled), words.key).values()]
            raise input_error(
                "deck.no_such_value",
                "No card has {given!r} under {title}. {hint} The values there are "
                "{known:and 12}. Give several values as separate conditions.",
                given=value,
                title=column.title,
                hint=suggestion(value, known),
                known=known,
            )
        table.wanted.setdefault(column, []).append(value)
    rows = [row for row in rows if _is_wanted(table, row)]
    if not rows:
        raise input_error(
            "deck.nothing_selected",
            "No card meets all of {option}. Leave one out.",
            option=Option("where", table.choices.where),
        )
    return rows


def _card_rows(table: Table) -> list[Row]:
    """Once the roles are known. Every row that is left out gets a note."""
    attributes = table.roles.attributes
    # Headers that give their faces are written with nothing but cards below them.
    may_have_remarks = not table.grid.is_records and any(
        column.faces is None for column in attributes
    )
    cards = []
    unwanted = []
    blank = []
    for rows in grouped(table.rows, lambda row: row.sheet).values():
        for row in _without_remarks(table, rows) if may_have_remarks else rows:
            table.cards.append(row)
            if not _is_wanted(table, row):
                unwanted.append(row)
            elif table.choices.skip_blank and has_no_values(row, attributes):
                blank.append(row)
            else:
                cards.append(row)
    for sheet in dict.fromkeys(row.sheet for row in cards + blank):
        _check_columns_of(table, sheet)
    if unwanted:
        table.notes += _notes_on_unwanted(table, unwanted)
    if blank:
        table.notes.append(
            Message(
                "deck.skipped_blank",
                "Left out {count:,} row with no values yet: {names:and 8}.",
                "Left out {count:,} rows with no values yet: {names:and 8}.",
                **_listed(table, blank),
            )
        )
    return cards


def _is_wanted(table: Table, row: Row) -> bool:
    """A card needs one of the values that are given for a column, in every column that is named."""
    return all(_is_among(column.at(row), values) for column, values in table.wanted.items())


def _is_among(cell: Cell, values: list[str]) -> bool:
    return any(
        readings(cell).items() & readings(value).items()
        or words.key(as_text(cell)) == words.key(value)
        for value in values
    )


def _listed(table: Table, rows: list[Row]) -> dict[str, object]:
    names = [table.roles.name.text_at(row) or table.row_name(row) for row in rows]
    return {"count": len(rows), "names": names}


def _notes_on_unwanted(table: Table, rows: list[Row]) -> Iterator[Message]:
    """Counts by value show a mistyped cell, and the blanks under a merged one."""
    yield Message(
        "deck.not_selected",
        "Left out {count:,} row by {option}: {names:and 8}.",
        "Left out {count:,} rows by {option}: {names:and 8}.",
        option=Option("where", table.choices.where),
        **_listed(table, rows),
    )
    for column, values in table.wanted.items():
        counts = Counter(
            column.text_at(row) for row in rows if not _is_among(column.at(row), values)
        )
        if blanks := counts.pop("", 0):
            yield Message(
                "deck.blank_in_selecting",
                "Warning: {count:,} of those rows is blank under {title}. If it is meant to "
                "stay, fill it in, and unmerge any merged cells.",
                "Warning: {count:,} of those rows are blank under {title}. If they are meant "
                "to stay, fill them in, and unmerge any merged cells.",
                count=blanks,
                title=column.title,
            )
        if counts:
            yield Message(
                "deck.values_left_out",
                "Under {title}, those rows have {counts:and 12}.",
                title=column.title,
                counts=[with_reason(value, count) for value, count in counts.items()],
            )


def _check_columns_of(table: Table, sheet: str | None) -> None:
    roles = table.roles
    for column in (roles.name, roles.element, *roles.attributes, roles.copies):
        if not column or table.own_column(sheet, column) is not None:
            continue
        if column is not roles.copies:
            raise input_error(
                "deck.sheet_lacks",
                "The sheet {sheet!r} has no column {titles:or}, which another sheet has. "
                "Give the sheets the same headers, or list the attributes that they share "
                "with {attributes=}.",
                sheet=sheet,
                titles=[column.title],
            )
        table.notes.append(
            Message(
                "deck.one_copy_each",
                "The sheet {sheet!r} has no column {title}, so each of its rows is one card.",
                sheet=sheet,
                title=column.title,
            )
        )


def _without_remarks(table: Table, rows: list[Row]) -> list[Row]:
    """Of one sheet: without its totals, its row of units and its subheadings."""
    roles = table.roles
    cards: list[Row] = []
    others: dict[Message, list[Row]] = defaultdict(list)
    section_start = 0  # Among the cards: the first since the last total.
    with_elements = [row for row in rows if roles.element and roles.element.text_at(row)]
    for row in rows:
        values = [column.at(row) for column in roles.attributes]
        has_numbers = any(map(is_number, values))
        name = roles.name.text_at(row)
        element = roles.element and roles.element.text_at(row)
        labels = [label for label in (name, element) if label]
        may_be_zeros = (
            (table.choices.blank_zero or table.choices.to_fill) and name and not roles.element
        )
        is_remark = values.count(None) == len(values) or (len(row.filled) == 1 and not has_numbers)
        is_below_cards = not with_elements or row.number > with_elements[-1].number
        if _is_summary(row, roles, cards, section_start, is_below_cards, TOTAL in others):
            others[TOTAL].append(row)
            table.totals.append(row)
            section_start = len(cards)
        elif row is rows[0] and table.header and not has_numbers and all(map(_is_a_unit, labels)):
            others[Message("units or a second header")].append(row)
        elif len(labels) < 2 and is_remark and not may_be_zeros:
            others[Message("no values")].append(row)
        else:
            cards.append(row)
    for why, skipped in others.items():
        table.leave_out(skipped, why)
    return cards


def _is_summary(
    row: Row,
    roles: Roles,
    cards: list[Row],
    section_start: int,
    is_below_cards: bool,
    follows_a_total: bool,
) -> bool:
    """A card may be called "Total" or "Max", so the name alone is not enough."""
    name = roles.name.text_at(row)
    element = roles.element and roles.element.text_at(row)
    lacks_element = roles.element and not element
    word = words.word(name)
    is_called_so = _SUMMARY & {word, *word.split()}
    if name and not (is_called_so or lacks_element):
        return False

    def values_beside(summed: list[Row]) -> list[tuple[Decimal, list[Decimal]]]:
        """Each of the row's numbers, with those of these cards in its column."""
        return [
            (number, [quantity_in(column.at(card)) or Decimal() for card in summed])
            for column in roles.attributes
            if (number := quantity_in(column.at(row))) is not None
        ]

    # The subtotal of a single card, or of none, must say that it is one.
    fewest = 0 if is_called_so and lacks_element else 2
    for summed in (cards, cards[section_start:]):
        sums = [agrees(number, sum(others)) for number, others in values_beside(summed)]
        if len(summed) >= fewest and sums and all(sums):
            return True
    if not word:  # In place of a name it may have a count of the cards.
        # A nameless row of formulas loses its values when the cards above are edited.
        is_uncalculated = any(column.at(row) == UNCALCULATED for column in roles.attributes)
        return is_a_total(row) or (is_uncalculated and not element)
    if roles.element and element:
        elements = set(map(roles.element.text_at, cards))
        return word in words.TOTAL and len(cards) > 1 and element not in elements
    if word in words.TOTAL or (word in _SUMMARY and follows_a_total):
        return True
    if not (is_called_so and lacks_element):
        return False
    # "Max the Dog" may be a card whose element was forgotten, so the values must speak too:
    # each is above every card's, or all are one statistic of the cards'.
    values = values_beside(cards)
    if not (cards and values):
        return not values
    return all(number > max(others) for number, others in values) or (
        is_below_cards
        and any(
            all(agrees(number, statistic(others)) for number, others in values)
            for statistic in STATISTICS
        )
    )


def _is_a_unit(text: str) -> bool:
    return text[0] in "([-" or words.word(text) in ("text", "string", "unit", "units")


def _warn_of_stray_numbers(table: Table, rows: list[Row]) -> None:
    """A shifted row, or a decimal comma taken for a separator, leaves a number among text."""
    roles = table.roles
    texts = [column for column, why in roles.left_out.items() if why == TEXT]
    for column in (*texts, roles.element, roles.tier):
        if not column or table.grid.is_records:
            continue
        strays = [row for row in rows if is_number(column.at(row))]
        # Tiers may all be numbers, though some cards have none.
        filled = [row for row in rows if column is not roles.tier or column.text_at(row)]
        if 0 < len(strays) < len(filled):
            table.notes.append(
                Message(
                    "deck.stray_number",
                    "Warning: {row} has the number {value} under {title}. Is that row shifted, "
                    "or a value split at its comma?",
                    row=table.row_name(strays[0]),
                    value=str(column.at(strays[0])),
                    title=column.title,
                )
            )


def _cards(table: Table, rows: list[Row]) -> list[Card]:
    roles = table.roles
    counts = [read_copies(table, row) for row in rows]
    check_size(sum(counts))
    cut = [row for row, count in zip(rows, counts, strict=True) if not count]
    table.leave_out(cut, Message("deck.zero_copies", "0 copies"), roles.name)
    rows = list(itertools.compress(rows, counts))
    if not rows:
        raise input_error(
            "deck.no_cards", "It has no cards. Each needs a row with a name, an element and values."
        )
    names = read_labels(table, rows, roles.name)
    if roles.element:
        read_labels(table, rows, roles.element)
        by_row = unified(table, rows, roles.element)
    values = read_values(table, rows)
    table.raise_problems()

    row_of_card = [index for index, count in enumerate(filter(None, counts)) for _ in range(count)]
    if roles.element:
        elements = [by_row[index] for index in row_of_card]
    else:
        elements = one_each([names[index] for index in row_of_card])
    tiers = roles.tier and read_tiers(table, rows, roles.tier)
    return [
        Card(
            names[index],
            element,
            values[index],
            rows[index].number,
            tier=tiers[index] if tiers else None,
            sheet=rows[index].sheet,
            columns={column.title: column.text_at(rows[index]) for column in roles.left_out},
        )
        for index, element in zip(row_of_card, elements, strict=True)
    ]


def _check_titles(table: Table) -> None:
    for twins in grouped(table.roles.attributes, lambda column: words.key(column.title)).values():
        if len(twins) > 1 and twins[0].faces is None:
            raise input_error(
                "deck.header_twice",
                "Two attributes are called {title!r}, in columns {numbers:and}. Give each its "
                "own name, in one row of headers.",
                title=twins[0].title,
                numbers=[column.index + 1 for column in twins],
            )


def _die(table: Table, titles: list[str]) -> list[str] | None:
    """As it was given, or else as the headers give it. The deck refuses an unknown face."""
    if table.choices.die:
        return spelled_as(titles, table.choices.die)
    columns = table.roles.attributes
    marked = [column for column in columns if column.faces is not None]
    if not marked:
        return None
    faces = sorted((face, column.title) for column in marked for face in column.faces or ())
    if marked != columns or any(face != number for number, (face, _) in enumerate(faces, 1)):
        raise input_error(
            "deck.bad_faces",
            "If one header gives its faces, as in 'speed [face 2]', every attribute's must, "
            "and they must number the die from 1. Mend them, or give the die with {die=}.",
        )
    return [title for _, title in faces]
