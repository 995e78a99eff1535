"""Finding the header of a table, below any titles."""

from collections.abc import Collection
from statistics import median

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import Grid, Row, as_text
from cardsim._deck_io.reading.numerals import is_number, is_placeholder, split_unit
from cardsim._deck_io.reading.vocabulary import bare, roles_in

_SEARCHED_ROWS = 50


def _numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _lacks_numbers(row: Row) -> bool:
    return any(is_placeholder(cell) and str(cell)[0] != "#" for cell in row.filled)


def looks_like_a_table(rows: list[Row]) -> bool:
    return len(rows) > 1 and any(
        len(row.filled) > 1 and any(is_number(split_unit(cell)[0]) for cell in row.filled)
        for row in rows
    )


def known_header(rows: list[Row], given: Collection[str]) -> Row | None:
    """The row that best names the columns, by the usual words or by those that the user gave."""

    def merit(row: Row) -> tuple[int, int]:
        words = roles_in(row.cells) + 2 * sum(bare(as_text(cell)) in given for cell in row.filled)
        # A card can be called "Hero", so the weaker the words, the fewer numbers the row may have.
        most_numbers = {1: 0, 2: (len(row.filled) - 1) // 2}.get(words, len(row.filled))
        if not words or len(row.filled) < 2 or _numbers(row) > most_numbers:
            return 0, 0
        return len(row.filled) * 2 > usual, words

    top = rows[:_SEARCHED_ROWS]
    usual = median(len(row.filled) for row in top)
    best = max(top, key=merit)
    return best if merit(best)[1] else None


def find_header(grid: Grid, choices: Choices) -> Row | None:
    """None if there is no header, and the user has said so or given every column's number."""
    rows = grid.rows
    if grid.is_records:
        return rows[0]
    if choices.no_header:
        return None
    attributes = choices.attributes or ()
    attributes = attributes.split(",") if isinstance(attributes, str) else attributes
    given = [str(each).strip() for each in (choices.name, choices.element, *attributes) if each]
    if header := known_header(rows, {bare(each) for each in given if not each.isdecimal()}):
        return header

    usual = median(len(row.filled) for row in rows[:_SEARCHED_ROWS])
    wide = [row for row in rows[:_SEARCHED_ROWS] if len(row.filled) * 2 > usual]
    first_card = next(
        (index for index, row in enumerate(wide) if _numbers(row) or _lacks_numbers(row)), None
    )
    if first_card != 0:
        return max(wide[:first_card][:3], key=lambda row: len(row.filled))
    if attributes and all(each.isdecimal() for each in given):
        grid.notes.append(
            Message(
                "deck.first_row_is_card",
                "Row {row} has numbers, so it is a card and not a header.",
                row=wide[0].number,
            )
        )
        return None
    cells = [f"{n} = {as_text(cell)[:24]}" for n, cell in enumerate(wide[0].cells[:12], 1)]
    raise input_error(
        "deck.no_header",
        "The header is missing: row {row} looks like a card ({cells:clauses}). Add a row that "
        "names the columns, or give them by number, as in {name=1} {element=2} {attributes=[3,4]}.",
        in_python=(
            "The header is missing: row {row} looks like a card ({cells:clauses}). Add a row that "
            "names the columns, or give them by number, as in {name=1}, {element=2}, "
            "{attributes=[3,4]}."
        ),
        row=wide[0].number,
        cells=cells,
    )
