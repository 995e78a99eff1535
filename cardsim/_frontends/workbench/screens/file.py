"""How the file was read, and choosing otherwise."""

import dataclasses
from collections import Counter

from cardsim._common import FIELDS, Data, input_error
from cardsim._deck_io import (
    ATTRIBUTE,
    LABELS,
    LEFT_OUT,
    UNCALCULATED,
    Cell,
    Formatted,
    as_list,
    as_text,
    file_content,
    mended,
    split_titles,
)

from ..bench import Bench, Form

_ROWS_SHOWN = 5
_MOST_VALUES = 12
_ENCODINGS = [
    "utf-8",
    "utf-16",
    *(f"windows-{page}" for page in range(1250, 1259)),
    "koi8-u",
    "cp866",
]
_SWITCHES = ("no_header", "no_elements", "blank_zero", "skip_blank", "to_fill")


def view(bench: Bench) -> Data:
    preview = bench.draft.preview
    choices = bench.draft.source.choices
    faulty_rows = {(sheet, row) for sheet, row, column in preview.faults}
    rows = [
        (place, row)
        for place, row in enumerate(preview.rows)
        if place < _ROWS_SHOWN or (row.sheet, row.number) in faulty_rows
    ]
    # An unused column with a few values that repeat, such as "Set", may pick the cards.
    filters = {
        f"{column.title}={as_text(value)}": False
        for column, role in zip(preview.columns, preview.roles, strict=True)
        if role == LEFT_OUT and not column.is_numeric
        if 1 < len(set(column.filled)) <= min(_MOST_VALUES, len(column.filled) / 3)
        for value in column.filled
    }
    asked = preview.problem.values.get("encodings", ()) if preview.problem else ()
    meant = split_titles(choices.meant, [])
    return {
        "preview": preview,
        "rows": rows,
        "choices": choices,
        "sizes": Counter(card.element for card in preview.reading.deck.cards)
        if preview.reading
        else {},
        "roles": (*LABELS, ATTRIBUTE, LEFT_OUT),
        "switches": _SWITCHES,
        "encodings": dict.fromkeys([*_ENCODINGS, *as_list(choices.encoding), *asked]),
        "filters": filters | dict.fromkeys(as_list(choices.where), True),
        "meant": dict.fromkeys(preview.suspects, False) | dict.fromkeys(meant, True),
        "as_text": _text_of,
    }


def _text_of(cell: Cell) -> str:
    if isinstance(cell, Formatted):
        return f"{cell.unit.before}{as_text(cell)}{cell.unit.after}"
    return "=…" if cell == UNCALCULATED else as_text(cell)


def _read_with(bench: Bench, changes: Data) -> None:
    described = bench.draft.description
    bench.read(described._replace(choices=dataclasses.replace(described.choices, **changes)))


def on_columns(bench: Bench, form: Form) -> None:
    draft = bench.draft
    preview = bench.draft.preview
    titles = [column.title for column in preview.columns]
    changes: Data = dict.fromkeys(LABELS)
    attributes = []
    for column, role in zip(preview.columns, form.getlist("role"), strict=True):
        is_unique = column.header and titles.count(column.title) == 1
        name_or_number = column.header if is_unique else column.index + 1
        if changes.get(role):
            raise input_error(
                "bench.role_twice",
                "Only one column can be “{role}”. Choose something else for the other.",
                role=FIELDS[role],
            )
        if role in LABELS:
            changes[role] = name_or_number
        elif role == ATTRIBUTE:
            attributes.append(name_or_number)
    if not (changes["name"] and attributes):
        raise input_error(
            "bench.roles_needed", "Choose one column as the name, and at least one as an attribute."
        )
    # Saying that no column holds copies stops one from being added, so it is said only if needed.
    is_in_doubt = not preview.reading or "copies" in preview.roles or draft.source.choices.no_copies
    changes["no_copies"] = is_in_doubt and not changes["copies"]
    changes.update(attributes=attributes, no_elements=not changes["element"])
    if not set(draft.die).issubset(attributes):
        changes["die"] = None
    _read_with(bench, changes)


def on_options(bench: Bench, form: Form) -> None:
    sheets = bench.draft.preview.sheets
    choices = bench.draft.source.choices
    changes: Data = {name: name in form for name in _SWITCHES}
    changes |= {name: form.get(name) or None for name in ("encoding", "separator", "decimal")}
    changes |= {name: form.getlist(name) or None for name in ("where", "meant")}
    if "no_elements" in form:
        changes["element"] = None
    chosen = [list(sheets)[number] for number in form.getlist("sheet", int)]
    if chosen != [name for name, is_read in sheets.items() if is_read]:
        changes["sheet"] = chosen or None
    # These give other columns, so all that was said about the old ones is forgotten.
    layout = ("separator", "encoding", "no_header")
    if "sheet" in changes or any(changes[name] != getattr(choices, name) for name in layout):
        changes.update(
            dict.fromkeys((*LABELS, ATTRIBUTE, "where", "die", "tiers")), no_copies=False
        )
    _read_with(bench, changes)


def on_mend(bench: Bench, form: Form) -> None:
    """The form names the reading that it was shown for, and in that a row and a column."""
    draft = bench.draft
    preview = bench.draft.preview
    if form["digest"] == draft.source.digest and preview.table:
        row = preview.rows[int(form["row"])]
        column = preview.columns[int(form["column"])]
        content = file_content(draft.source.path)
        bench.read(draft.description, mended(content, preview.table, row, column, form["text"]))
