"""Which rows are the deck's cards: not totals, units or remarks, and those that are asked for."""

from collections import Counter, defaultdict
from decimal import Decimal

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.choices import as_list
from cardsim._deck_io.reading.columns import Column, Roles, find_column, make_columns
from cardsim._deck_io.reading.grid import UNCALCULATED, Cell, Row, as_text, clean
from cardsim._deck_io.reading.numerals import is_number, readings, rough_number
from cardsim._deck_io.reading.roles import TOTAL
from cardsim._deck_io.reading.table import Table, by_sheet, is_a_total, with_reason
from cardsim._deck_io.reading.values import has_no_values

_SUMMARY = words.TOTAL | words.STATISTIC


def likely_cards(table: Table) -> list[Row]:
    """The rows to judge the columns by. Only the columns' roles can tell the cards for sure."""
    rows = [row for row in table.rows if len(row.filled) > 1 and not is_a_total(row)] or table.rows
    columns = make_columns(table.header, rows) if table.choices.where else []
    for condition in as_list(table.choices.where):
        title, _, typed = condition.partition("=")
        column, value = find_column(columns, title.strip(), "where"), as_text(clean(typed))
        if not any(_is_among(cell, [value]) for cell in column.cells):
            known = {words.key(text): text for text in map(as_text, reversed(column.filled))}
            raise input_error(
                "deck.no_such_value",
                "No card has {given!r} under {title}. {hint} The values there are "
                "{known:and 12}. Give several values as separate conditions.",
                given=value,
                title=column.title,
                hint=suggestion(value, known.values()),
                known=sorted(known.values()),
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


def card_rows(table: Table) -> list[Row]:
    """Once the roles are known. Every row that is left out gets a note."""
    rows, attributes = table.rows, table.roles.attributes
    # Headers that give their faces are written with nothing but cards below them.
    if not table.grid.is_records and any(column.faces is None for column in attributes):
        rows = [row for sheet in by_sheet(rows).values() for row in _without_remarks(table, sheet)]
    _note_unwanted(table, [row for row in rows if not _is_wanted(table, row)])
    rows = [row for row in rows if _is_wanted(table, row)]
    for sheet in by_sheet(rows):
        _check_columns_of(table, sheet)
    if table.choices.skip_blank and (
        blank := [row for row in rows if has_no_values(row, attributes)]
    ):
        table.notes.append(
            Message(
                "deck.skipped_blank",
                "Left out {count:,} row with no values yet: {names:and 8}.",
                "Left out {count:,} rows with no values yet: {names:and 8}.",
                **_listed(table, blank),
            )
        )
        return [row for row in rows if not has_no_values(row, attributes)]
    return rows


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


def _note_unwanted(table: Table, rows: list[Row]) -> None:
    """Counts by value show a mistyped cell, and the blanks under a merged one."""
    if not rows:
        return
    note = table.notes.append
    note(
        Message(
            "deck.not_selected",
            "Left out {count:,} row by {option}: {names:and 8}.",
            "Left out {count:,} rows by {option}: {names:and 8}.",
            option=Option("where", table.choices.where),
            **_listed(table, rows),
        )
    )
    for column, values in table.wanted.items():
        counts = Counter(
            column.text_at(row) for row in rows if not _is_among(column.at(row), values)
        )
        if blanks := counts.pop("", 0):
            note(
                Message(
                    "deck.blank_in_selecting",
                    "Warning: {count:,} of those rows is blank under {title}. If it is meant to "
                    "stay, fill it in, and unmerge any merged cells.",
                    "Warning: {count:,} of those rows are blank under {title}. If they are meant "
                    "to stay, fill them in, and unmerge any merged cells.",
                    count=blanks,
                    title=column.title,
                )
            )
        if counts:
            note(
                Message(
                    "deck.values_left_out",
                    "Under {title}, those rows have {counts:and 12}.",
                    title=column.title,
                    counts=[with_reason(value, count) for value, count in counts.items()],
                )
            )


def _check_columns_of(table: Table, sheet: str | None) -> None:
    roles = table.roles

    def lacking(*columns: Column | None) -> list[str]:
        return [
            column.title for column in columns if column and table.own_column(sheet, column) is None
        ]

    if titles := lacking(roles.name, roles.element):
        raise input_error(
            "deck.sheet_lacks_label",
            "The sheet {sheet!r} has no column {titles:or}, which another sheet has. "
            "Give the sheets the same headers.",
            sheet=sheet,
            titles=titles,
        )
    if titles := lacking(*roles.attributes):
        raise input_error(
            "deck.sheet_lacks",
            "The sheet {sheet!r} has no column {titles:or}, which another sheet has. "
            "Give the sheets the same headers, or list the attributes that they share "
            "with {attributes=}.",
            sheet=sheet,
            titles=titles,
        )
    if titles := lacking(roles.copies):
        table.notes.append(
            Message(
                "deck.one_copy_each",
                "The sheet {sheet!r} has no column {title}, so each of its rows is one card.",
                sheet=sheet,
                title=titles[0],
            )
        )


def _without_remarks(table: Table, rows: list[Row]) -> list[Row]:
    """Of one sheet: without its totals, its row of units and its subheadings."""
    roles = table.roles
    cards: list[Row] = []
    others: dict[Message, list[Row]] = defaultdict(list)
    section_start = 0  # Among the cards: the first since the last total.
    for row in rows:
        values = [column.at(row) for column in roles.attributes]
        has_numbers = any(map(is_number, values))
        name, element = roles.name.text_at(row), roles.element and roles.element.text_at(row)
        labels = [label for label in (name, element) if label]
        may_be_zeros = table.choices.blank_zero and name and not roles.element
        is_remark = values.count(None) == len(values) or (len(row.filled) == 1 and not has_numbers)
        if _is_summary(row, roles, cards, section_start, TOTAL in others):
            others[TOTAL].append(row)
            section_start = len(cards)
        elif row is rows[0] and table.header and not has_numbers and all(map(_is_a_unit, labels)):
            others[Message("deck.units", "units or a second header")].append(row)
        elif len(labels) < 2 and is_remark and not may_be_zeros:
            others[Message("deck.no_values", "no values")].append(row)
        else:
            cards.append(row)
    for why, skipped in others.items():
        table.leave_out(skipped, why)
    return cards


def _is_summary(
    row: Row, roles: Roles, cards: list[Row], section_start: int, follows_a_total: bool
) -> bool:
    """A card may be called "Total" or "Max", so the name alone is not enough."""
    name, element = roles.name.text_at(row), roles.element and roles.element.text_at(row)
    word = words.word(name)
    if name and not _SUMMARY & {word, *word.split()}:
        return False
    if _adds_up(row, roles, cards) or _adds_up(row, roles, cards[section_start:]):
        return True
    if not name:
        # A nameless row of formulas loses its values when the cards above are edited.
        is_uncalculated = any(column.at(row) == UNCALCULATED for column in roles.attributes)
        return is_a_total(row) or (is_uncalculated and not element)
    if not roles.element:
        return word in words.TOTAL or (word in _SUMMARY and follows_a_total)
    is_no_element = len(cards) > 1 and all(roles.element.text_at(card) != element for card in cards)
    return not element or (word in words.TOTAL and is_no_element)


def _adds_up(row: Row, roles: Roles, cards: list[Row]) -> bool:
    gaps = [
        abs(total - sum(rough_number(column.at(card)) or 0 for card in cards))
        for column in roles.attributes
        if (total := rough_number(column.at(row))) is not None
    ]
    return len(cards) > 1 and max(gaps, default=1) < Decimal("0.001")


def _is_a_unit(text: str) -> bool:
    return text[0] in "([-" or words.word(text) in ("text", "string", "unit", "units")
