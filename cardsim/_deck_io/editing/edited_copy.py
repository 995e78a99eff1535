"""Writing an edited deck as a copy of the designer's own file."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

from cardsim._common import Message, Option, check_new_file, input_error, write_files
from cardsim._game import (
    Deck,
    Edit,
    Rules,
    apply_edits,
    changed_switches,
    changed_values,
    intent_of,
)

from ..description import SUFFIX, Description, description_text
from ..reading.choices import Choices
from ..reading.grid import cell_name
from ..writing import deck_content
from .changes import EditedWorkbook
from .original import Original


def locked_values(deck: Deck) -> dict[tuple[int, int], Message]:
    """Why the file cannot take an edit, by the card's number and the part of it.

    The parts are its attributes by their indices, and then its element and its copies.
    """
    return Original(deck._origin).locked_values(deck) if deck._history.follows_file else {}


def output_path(deck: Deck, out: Path) -> tuple[Path, list[Message]]:
    """The path to give to `write_edited`, and notes. A bad path is refused now, before any work."""
    original = _original(deck)
    notes = []
    if out.suffix.lower() in (".xls", ".ods") and not original:
        asked = out
        out = out.with_suffix(".xlsx")
        notes.append(
            Message(
                "editing.other_format",
                "cardsim cannot write {suffix} files, so it writes {path} instead.",
                suffix=asked.suffix,
                path=str(out),
            )
        )
    sheet = _checked_sheet_path(deck, original, out)
    if sheet != out:
        notes.append(
            Message(
                "editing.described",
                "The cards go to {path}, and {description} describes them.",
                path=str(sheet),
                description=out.name,
            )
        )
    if original:
        return out, notes
    deck_content(deck, sheet)
    if deck._origin:
        wording = Message(
            "editing.plain_table",
            "The deck no longer has just the cards of {original}, so {file} is a plain table, "
            "without that file's other columns.",
        )
        if deck._history.follows_file:
            wording = Message(
                "editing.xls_as_table",
                "cardsim cannot edit .xls files, so {file} is a plain table of the cards, without "
                "the other columns, sheets and formulas of {original}. To keep those, save it as "
                ".xlsx or .ods first.",
            )
        notes.append(wording.with_values(original=deck._origin.path.name, file=sheet.name))
    return out, notes


def write_edited(deck: Deck, edits: Iterable[Edit], out: Path) -> list[Message]:
    """Write the deck with these edits to a copy of its file, or else a new table. Returns notes."""
    edited = apply_edits(deck, edits)
    original = _original(deck)
    sheet = _checked_sheet_path(deck, original, out)
    if original:
        copy = original.copy(edited, sheet.name)
        content = copy.written.content
        choices = copy.choices
        notes = (
            []
            if original.is_text or content == original.content
            else list(_notes_on_workbook(copy.written, sheet.name))
        )
        if edited.die != original.deck.die:
            choices = dataclasses.replace(choices, die=list(edited.die))
    else:
        content = deck_content(edited, sheet)
        choices = Choices()
        notes = []
    files = {sheet.name: content}
    if sheet != out:
        files[out.name] = description_text(
            Description.of(edited, sheet, choices), out.parent
        ).encode()
    else:
        if choices.given() or changed_switches(edited.rules):
            notes.append(_how_to_read(sheet, choices, edited.rules))
        if deck._history.table_rules.by_table or intent_of(deck).given():
            notes.append(
                Message(
                    "editing.intent_not_saved",
                    "{file} holds only the cards. To save your goals, locks and rules with it, end "
                    "{out=} in .toml.",
                    file=sheet.name,
                )
            )
    write_files(out.parent, files)
    return notes


def _notes_on_workbook(written: EditedWorkbook, file: str) -> Iterator[Message]:
    yield Message("editing.marked", "In {file}, the edited cells are yellow and boxed.", file=file)
    if written.broken:
        yield Message(
            "editing.broken",
            "Formulas that named a cell of a removed card now show #REF!. Mend them in {cells:and "
            "6}.",
            cells=[f"{sheet}!{cell_name(row, column)}" for sheet, row, column in written.broken],
        )
    if written.uncalculated:
        yield Message(
            "editing.awaited",
            "{count:,} formula is calculated only when you open the file for editing, and is "
            "blank in a preview.",
            "{count:,} formulas are calculated only when you open the file for editing, and are "
            "blank in a preview.",
            count=written.uncalculated,
        )


def sheet_suffix(deck: Deck) -> str:
    """Of the file that an edited deck's cards are written to, unless another is asked for."""
    suffix = Original(deck._origin).suffix if deck._history.follows_file else ".csv"
    return ".xlsx" if suffix == ".xls" else suffix


def _original(deck: Deck) -> Original | None:
    """None if there is no file that can be edited, so that the cards go into a plain table."""
    original = Original(deck._origin) if deck._history.follows_file else None
    return original if original and original.suffix != ".xls" else None


def _checked_sheet_path(deck: Deck, original: Original | None, out: Path) -> Path:
    """Where the cards go: to `out`, or beside it if it is a description."""
    sheet = out
    suffix = out.suffix.lower()
    if suffix == SUFFIX:
        sheet = out.with_suffix(sheet_suffix(deck))
    elif original:
        allowed = {original.suffix}
        if original.is_text:
            allowed.add(original.path.suffix.lower())
        if original.table.grid.separator:
            allowed |= {".csv", ".txt"}
        if suffix not in allowed or str(out) == "-":
            raise input_error(
                "editing.bad_suffix",
                "Cannot write {path}: the new file is a copy of {file}, so its name must end in "
                "{suffix}. `cardsim deck FILE --out NEW` converts a deck.",
                in_python=(
                    "Cannot write {path}: the new file is a copy of {file}, so its name must end "
                    "in {suffix}. cardsim.save_deck converts a deck."
                ),
                path=str(out),
                file=original.path.name,
                suffix=original.suffix,
            )
    check_new_file(out)
    check_new_file(sheet)
    return sheet


def _how_to_read(sheet: Path, choices: Choices, rules: Rules) -> Message:
    """A house rule is a flag like any other, but no keyword of `load_deck`."""
    flags = [Option("rules", switch) for switch in changed_switches(rules)]
    with_rules = Message(
        "editing.with_rules",
        "{flags:sentences}",
        in_python=".with_rules(cardsim.Rules({keywords}))",
        flags=flags,
        keywords=[Option(name, value) for name, value in changed_values(rules).items()],
    )
    return Message(
        "editing.read_with",
        "Read {file} with {options:sentences} {rules}, or with a .toml description that says so. "
        "To have one written too, end {out=} in .toml.",
        in_python=(
            "Read {file} with `cardsim.load_deck({path!r}, {options}){rules}`, or with a .toml "
            "description that says so. To have one written too, give a path that ends in .toml."
        ),
        file=sheet.name,
        path=str(sheet),
        options=[Option(name, value) for name, value in choices.given().items()],
        rules=with_rules if flags else None,
    )
