"""A file's table with the role of each column, even if no deck can be read from it yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cardsim._common.errors import InputError
from cardsim._common.messages import Message
from cardsim._deck_io.formats.workbooks import is_workbook, sheet_names
from cardsim._deck_io.loading import table_in
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.choices import Choices, as_list
from cardsim._deck_io.reading.columns import Column, make_columns
from cardsim._deck_io.reading.grid import Row
from cardsim._deck_io.reading.reader import Reading, read_table
from cardsim._deck_io.reading.roles import assign_roles
from cardsim._deck_io.reading.table import Table

# The roles, as the options that choose them are called.
LABELS = ("name", "element", "tier", "copies")
ATTRIBUTE, LEFT_OUT = "attributes", "no_copies"
_MOST_QUESTIONS = 7


@dataclass
class Preview:
    reading: Reading | None = None
    problem: Message | None = None
    sheets: dict[str, bool] = field(default_factory=dict)  # Whether each is read.
    columns: Sequence[Column] = ()
    roles: Sequence[str] = ()
    rows: Sequence[Row] = ()
    suspects: Sequence[str] = ()
    # By sheet, row and column. A column of None stands for the whole row.
    faults: dict[tuple[str | None, int, int | None], Message] = field(default_factory=dict)


def preview(content: bytes, choices: Choices, name: str) -> Preview:
    """As much as the reader found out before any problem stopped it."""
    shown, table = Preview(), None
    try:
        if is_workbook(content):
            shown.sheets = {
                sheet: sheet in as_list(choices.sheet) for sheet in sheet_names(content)
            }
        with table_in(content, choices, name) as table:
            shown.sheets |= {grid.sheet: True for grid in table.grids if grid.sheet}
            shown.reading = read_table(table, name)
    except InputError as problem:
        shown.problem = problem.message
    if table and table.rows:
        shown.rows, shown.suspects = table.rows, table.suspects
        shown.columns = table.columns = make_columns(table.header, table.rows)
        shown.roles = _roles(table)
        shown.faults = {
            (row.sheet, row.number, column and column.index): what
            for row, column, what, _ in table.problems
        }
    return shown


def _roles(table: Table) -> list[str]:
    """If the reader has questions, it gets the first answer to each, and still sorts the rest."""
    for _ in range(_MOST_QUESTIONS):
        if hasattr(table, "roles"):
            known = {
                column.index: role
                for role in reversed(LABELS)
                if (column := getattr(table.roles, role))
            }
            known |= {column.index: ATTRIBUTE for column in table.roles.attributes}
            return [known.get(column.index, LEFT_OUT) for column in table.columns]
        try:
            table.roles = assign_roles(table)
        except InputError as question:
            values = question.message.values
            answer = values.get("options", [values.get("option")])[0]
            if not answer:
                break
            table.choices = Choices(**{answer.name: answer.value}).over(table.choices)
    return [_likely_role(column) for column in table.columns]


def _likely_role(column: Column) -> str:
    is_played = column.is_numeric and not column.is_identifier and column.word not in words.TOTAL
    return words.sure_role(column.word) or (ATTRIBUTE if is_played else LEFT_OUT)
