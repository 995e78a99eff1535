"""How the file was read, and choosing otherwise."""

from typing import Any

from cardsim._common.errors import input_error
from cardsim._common.messages.message import FIELDS
from cardsim._deck_io.loading import file_content
from cardsim._deck_io.preview import ATTRIBUTE, LABELS, LEFT_OUT, Preview, preview
from cardsim._deck_io.reading.choices import Choices, as_list
from cardsim._deck_io.reading.grid import UNCALCULATED, as_text
from cardsim._frontends.workbench.bench import Bench, Form

_ROWS_SHOWN, _MOST_VALUES = 5, 12
_ENCODINGS = ("utf-8", "utf-16", "windows-1251", "windows-1250", "windows-1252", "koi8-u", "cp866")
_SWITCHES = ("no_header", "no_elements", "blank_zero", "skip_blank")
_OF_COLUMNS = dict.fromkeys((*LABELS, ATTRIBUTE, "where", "die", "tiers")) | {"no_copies": False}


def _preview(bench: Bench) -> Preview:
    source = bench.draft.source
    if bench.kept.get("file", (None,))[0] != source:
        found = preview(file_content(source.path), source.choices, source.path.name)
        bench.kept["file"] = source, found
    kept: Preview = bench.kept["file"][1]
    return kept


def view(bench: Bench) -> dict[str, Any]:
    found, choices = _preview(bench), bench.draft.source.choices
    faulty = {place[:2] for place in found.faults}
    rows = [r for n, r in enumerate(found.rows) if n < _ROWS_SHOWN or (r.sheet, r.number) in faulty]
    filters = [
        f"{column.title}={as_text(value)}"
        for column, role in zip(found.columns, found.roles, strict=True)
        if role == LEFT_OUT and not column.is_numeric
        if 1 < len({*column.filled}) <= min(_MOST_VALUES, len(column.filled) / 3)
        for value in dict.fromkeys(column.filled)
    ]
    return {
        "preview": found,
        "rows": rows,
        "choices": choices,
        "roles": {role: FIELDS[role] for role in (*LABELS, ATTRIBUTE, LEFT_OUT)},
        "switches": {name: FIELDS[name] for name in _SWITCHES},
        "encodings": dict.fromkeys(filter(None, [*_ENCODINGS, choices.encoding])),
        "filters": {n: n in as_list(choices.where) for n in (*as_list(choices.where), *filters)},
        "as_text": lambda cell: "=…" if cell == UNCALCULATED else as_text(cell),
    }


def _read(bench: Bench, **changes: Any) -> None:
    draft = bench.draft
    choices = Choices(**vars(draft.source.choices) | changes)
    path = draft.source.path
    bench.project.read(path.name, file_content(path), choices, draft.rules, draft.whole_intent)


def _choose_columns(bench: Bench, form: Form) -> None:
    columns, chosen = _preview(bench).columns, dict[str, list[str | int]]()
    titles = [column.title for column in columns]
    for column, role in zip(columns, form.getlist("role"), strict=True):
        is_clear = column.header and titles.count(column.title) == 1
        chosen.setdefault(role, []).append(column.header if is_clear else column.index + 1)
    for role in (each for each in LABELS if len(chosen.get(each, ())) > 1):
        raise input_error(
            "bench.role_twice",
            "Only one column can be “{role}”. Choose something else for the other.",
            role=FIELDS[role],
        )
    if not {"name", ATTRIBUTE} <= chosen.keys():
        raise input_error(
            "bench.roles_needed", "Choose one column as the name, and at least one as an attribute."
        )
    single = {role: next(iter(chosen.get(role, ())), None) for role in LABELS}
    has_same_faces = {*bench.draft.die} <= {*chosen[ATTRIBUTE]}
    _read(
        bench,
        **single,
        attributes=chosen[ATTRIBUTE],
        no_elements="element" not in chosen,
        no_copies=False if "copies" in chosen else _could_be_copies(bench),
        **({} if has_same_faces else {"die": None}),
    )


def _could_be_copies(bench: Bench) -> bool:
    """Only then is the reader told that none is, which stops a column from being added later."""
    found = _preview(bench)
    return found.reading is None or "copies" in found.roles or bench.draft.source.choices.no_copies


def _choose_options(bench: Bench, form: Form) -> None:
    found, choices = _preview(bench), bench.draft.source.choices
    sheets = [[*found.sheets][int(each)] for each in form.getlist("sheet")]
    changes: dict[str, Any] = {name: name in form for name in _SWITCHES}
    changes |= {name: form.get(name) or None for name in ("encoding", "separator", "decimal")}
    changes |= {"where": form.getlist("where") or None}
    changes |= {"element": None} if changes["no_elements"] else {}
    if sheets != [name for name, is_read in found.sheets.items() if is_read]:
        changes |= _OF_COLUMNS | {"sheet": sheets or None}
    if any(
        changes[name] != getattr(choices, name) for name in ("separator", "encoding", "no_header")
    ):
        changes |= _OF_COLUMNS
    _read(bench, **changes)


ACTIONS = {"columns": _choose_columns, "options": _choose_options}
