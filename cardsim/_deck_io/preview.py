"""A file's table with the role of each column, even if no deck can be read from it yet."""

import contextlib
from dataclasses import dataclass, field
from typing import Any

from cardsim._common.errors import InputError
from cardsim._common.messages import Message, Option, parts_of
from cardsim._deck_io.formats.workbooks import OLE_MARK, ZIP_MARK, sheet_names
from cardsim._deck_io.loading import grids_in, read_content
from cardsim._deck_io.reading import vocabulary as words
from cardsim._deck_io.reading.choices import Choices, as_list
from cardsim._deck_io.reading.columns import Column, make_columns
from cardsim._deck_io.reading.grid import Row, cell_name
from cardsim._deck_io.reading.reader import Reading
from cardsim._deck_io.reading.remarks import Remarks
from cardsim._deck_io.reading.roles import Roles, assign_roles
from cardsim._deck_io.reading.table import make_table

LABELS = {"name": words.NAME, "element": words.ELEMENT, "tier": words.TIER, "copies": words.COPIES}
ATTRIBUTE, LEFT_OUT = "attributes", "no_copies"  # As the options that choose them are called.
_MOST_QUESTIONS = 6


@dataclass
class Preview:
    reading: Reading | None = None
    problem: Message | None = None
    sheets: dict[str, bool] = field(default_factory=dict)  # Whether each is read.
    columns: list[Column] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    # By sheet, row and column. A column of None stands for the whole row.
    faults: dict[tuple[str | None, int, int | None], Message] = field(default_factory=dict)


def preview(content: bytes, choices: Choices, name: str) -> Preview:
    found = Preview()
    try:
        found.reading = read_content(content, choices, name)
    except InputError as problem:
        found.problem = problem.message
    # Each step shows as much as it can, and what stopped it is in the problem already.
    with contextlib.suppress(InputError):
        if content.startswith((ZIP_MARK, OLE_MARK)):
            found.sheets = {each: each in as_list(choices.sheet) for each in sheet_names(content)}
        with grids_in(content, choices, name) as grids:
            found.sheets |= {grid.sheet: True for grid in grids if grid.sheet}
            header, found.rows, remarks = None, grids[0].rows, Remarks(grids[0])
            with contextlib.suppress(InputError):
                header, found.rows = make_table(grids, choices, remarks)
        if found.rows:
            found.columns = make_columns(header, found.rows)
            found.roles = _roles(found, choices, header is not None)
            _find_faults(found, remarks)
    return found


def _roles(found: Preview, choices: Choices, has_header: bool) -> list[str]:
    known: dict[int | None, str] = {}
    if layout := found.reading and found.reading.layout:
        known = dict(zip((layout.element, layout.tier, layout.copies), [*LABELS][1:], strict=True))
        known |= {layout.name: "name", **dict.fromkeys(layout.columns, ATTRIBUTE)}
    else:
        if (roles := _first_reading(found.columns, choices, has_header)) is None:
            return [*map(_likely_role, found.columns)]
        known = {its.index: role for role in LABELS if (its := getattr(roles, role))}
        known |= {column.index: ATTRIBUTE for column in roles.attributes}
    return [known.get(column.index, LEFT_OUT) for column in found.columns]


def _first_reading(columns: list[Column], choices: Choices, has_header: bool) -> Roles | None:
    """With the first answer to each of the reader's questions, so that it still sorts the rest."""
    for _ in range(_MOST_QUESTIONS):
        try:
            return assign_roles(columns, choices, has_header, (), {})
        except InputError as problem:
            values = problem.message.values
            if not isinstance(
                answer := values.get("options") or values.get("option"), list | Option
            ):
                break
            given: dict[str, Any] = dict([answer] if isinstance(answer, Option) else answer[:1])
            choices = Choices(**given).over(choices)
    return None


def _likely_role(column: Column) -> str:
    named = (role for role, its in LABELS.items() if column.word in its)
    is_played = column.is_numeric and not column.is_identifier and column.word not in words.TOTAL
    return next(named, ATTRIBUTE if is_played else LEFT_OUT)


def _find_faults(found: Preview, remarks: Remarks) -> None:
    for part in parts_of(found.problem):
        place = part.values.get("subject")
        if part.code == "deck.uneven_row":
            found.faults[None, part.values["row"], None] = part
        elif isinstance(place, Message) and "cell" in place.values:
            sheet, number = (place.values["row"].values[key] for key in ("sheet", "number"))
            own = remarks.own_columns.get(sheet) or {n: n for n in range(len(found.columns))}
            for column, index in own.items():
                if cell_name(number, index) == place.values["cell"]:
                    found.faults[sheet, number, column] = part.values["problem"]
