"""Keeping only the cards that `where` asks for."""

from collections import Counter
from collections.abc import Iterator

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading.choices import Choices, as_list
from cardsim._deck_io.reading.columns import Column, find_column
from cardsim._deck_io.reading.grid import Cell, Row, as_text, clean
from cardsim._deck_io.reading.numerals import readings
from cardsim._deck_io.reading.vocabulary import key


class Selection:
    """A card needs one of the values that are given for a column, in every column that is named."""

    def __init__(self, columns: list[Column], choices: Choices) -> None:
        self.wanted: dict[Column, list[str]] = {}
        for condition in as_list(choices.where):
            title, _, value = condition.partition("=")
            column, value = find_column(columns, title.strip(), "where"), as_text(clean(value))
            if not any(_is_same(cell, value) for cell in column.cells):
                known = [*{key(each): each for each in map(as_text, column.filled[::-1])}.values()]
                facts = {
                    "title": column.title,
                    "hint": suggestion(value, known),
                    "known": sorted(known),
                }
                raise input_error(
                    "deck.no_such_value",
                    "No card has {given!r} under {title}. {hint} The values there are "
                    "{known:and 12}. Give several values as separate conditions.",
                    given=value,
                    **facts,
                )
            self.wanted.setdefault(column, []).append(value)
        self.option = Option("where", choices.where)

    def account(self, gone: list[Row]) -> Iterator[Message]:
        """Counts by value show a mistyped cell, and the blanks under a merged one."""
        for column, values in self.wanted.items():
            cells = [row.at(column.index) for row in gone]
            found = Counter(as_text(c) for c in cells if not any(_is_same(c, v) for v in values))
            if blanks := found.pop("", 0):
                yield Message(
                    "deck.blank_in_selecting",
                    "Warning: {count:,} of those rows is blank under {title}. If it is meant to "
                    "stay, fill it in, and unmerge any merged cells.",
                    "Warning: {count:,} of those rows are blank under {title}. If they are meant "
                    "to stay, fill them in, and unmerge any merged cells.",
                    count=blanks,
                    title=column.title,
                )
            if counts := [
                Message("deck.with_reason", "{title} ({why})", title=v, why=n)
                for v, n in found.items()
            ]:
                yield Message(
                    "deck.values_left_out",
                    "Under {title}, those rows have {counts:and 12}.",
                    title=column.title,
                    counts=counts,
                )

    def holds(self, row: Row) -> bool:
        return all(
            any(_is_same(row.at(column.index), value) for value in values)
            for column, values in self.wanted.items()
        )


def _is_same(cell: Cell, typed: str) -> bool:
    numbers = readings(cell).items() & readings(typed).items()
    return bool(numbers) or key(as_text(cell)) == key(typed)
