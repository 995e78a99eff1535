"""Writing an edited deck as a copy of the designer's own file."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file, write_files
from cardsim._common.messages import Message, Option
from cardsim._deck_io import description
from cardsim._deck_io.editing.original import Original
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.reading.roles import TOTAL
from cardsim._deck_io.tables import WRITERS
from cardsim._deck_io.writing import deck_content
from cardsim._game.deck import Deck, apply_edits, card_ids, intent_of
from cardsim._game.edits import Edit, SetValue
from cardsim._game.rules import Rules, changed_switches

# The formats that we cannot write, with the note on what a copy as .xlsx loses.
_UNWRITABLE = {
    ".xls": Message(
        "editing.xls_converted",
        "{file} is copied as .xlsx. cardsim cannot see the formulas of an .xls file: they become "
        "plain values, which may be edited and are not recalculated. Borders, comments, pictures "
        "and charts are lost. To keep everything, save it as .xlsx yourself first.",
    ),
    ".ods": Message(
        "editing.ods_converted",
        "{file} is copied as .xlsx. Every sheet's values and formulas are kept, but formatting, "
        "comments, pictures and charts are lost. To keep everything, save it as .xlsx yourself "
        "first.",
    ),
}


def locked_values(deck: Deck) -> dict[tuple[int, int], Message]:
    """Why the file cannot take an edit, by the card's number and the part of it.

    The parts are its attributes by their indices, and then its element and its copies.
    """
    original = _original(deck)
    return _locked_values(deck, original) if original else {}


def _locked_values(deck: Deck, original: Original) -> dict[tuple[int, int], Message]:
    def shared_by_copies(number: int, attribute: int) -> object:
        card = deck.cards[number]
        return card.name, original.choices.no_elements or card.element, card.values, attribute

    places = original.places(deck)
    locked = {key: why for key, place in places.items() if (why := original.why_locked(place))}
    rows = {shared_by_copies(*key): deck.cards[key[0]].row for key in locked}
    return {
        key: locked.get(key)
        or Message(
            "editing.copy_locked",
            "its copy in row {row} is locked",
            row=rows[shared_by_copies(*key)],
        )
        for key in places
        if shared_by_copies(*key) in rows
    }


def output_path(deck: Deck, out: Path) -> tuple[Path, list[Message]]:
    """The path to give to `write_edited`, and notes. Refuses now what would be refused then."""
    original, notes = _original(deck), []
    if out.suffix.lower() in _UNWRITABLE and (original is None or original.grid.sheet is not None):
        asked, out = out, out.with_suffix(_suffix(original) if original else ".xlsx")
        notes.append(
            Message(
                "editing.other_format",
                "cardsim cannot write {suffix} files, so it writes {path} instead.",
                suffix=asked.suffix,
                path=str(out),
            )
        )
    sheet = _checked_sheet_path(original, out)
    if sheet != out:
        notes.append(
            Message(
                "editing.described",
                "The cards go to {path}, and {description} describes them.",
                path=str(sheet),
                description=out.name,
            )
        )
    if original is None:
        deck_content(deck, sheet)
        if deck._origin:
            original_name = deck._origin.path.name
            notes.append(
                Message(
                    "editing.plain_table",
                    "The deck no longer has just the cards of {original}, so {file} is a plain "
                    "table, without that file's other columns.",
                    original=original_name,
                    file=sheet.name,
                )
            )
        return out, notes
    original.copy(apply_edits(deck, _trial_edits(deck, original)), sheet.name)
    if original.needs_converting:
        notes.append(_UNWRITABLE[original.format].with_values(file=original.path.name))
    return out, notes


def write_edited(deck: Deck, edits: Iterable[Edit], out: Path) -> list[Message]:
    """Write the deck with these edits to a copy of its file, or else a new table. Returns notes."""
    edited, original = apply_edits(deck, edits), _original(deck)
    sheet = _checked_sheet_path(original, out)
    if original is None:
        content, choices, notes = deck_content(edited, sheet), Choices(), []
    else:
        content, choices, awaited = original.copy(edited, sheet.name)
        notes = _notes_on_totals(original, edited)
        if original.grid.sheet is not None and original.new_cells(edited):
            notes.append(
                Message(
                    "editing.marked",
                    "In {file}, the edited cells are yellow and boxed.",
                    file=sheet.name,
                )
            )
        if any(card.row is None for card in edited.cards) and original.has_formulas:
            notes.append(
                Message(
                    "editing.added_below",
                    "New cards are at the very bottom of the sheet, and your formulas may not "
                    "reach them. To count them in your totals, move their rows up among the "
                    "others.",
                )
            )
        if awaited:
            notes.append(
                Message(
                    "editing.awaited",
                    "{count:,} formula depends on the edited cells. It is calculated when you "
                    "open the file for editing, and is blank in a preview.",
                    "{count:,} formulas depend on the edited cells. They are calculated when you "
                    "open the file for editing, and are blank in a preview.",
                    count=awaited,
                )
            )
        if choices != original.choices:
            notes.append(
                Message(
                    "editing.more_options",
                    "After these edits {file} needs more flags than the original did.",
                    in_python="After these edits {file} needs more keywords than the original did.",
                    file=sheet.name,
                )
            )
        if edited.die != original.reading.deck.die:
            choices = dataclasses.replace(choices, die=list(edited.die))
    files = {sheet.name: content}
    if sheet != out:
        described = description.Description.of(edited, sheet, _as_lists(choices, edited))
        files[out.name] = description.description_text(described, out.parent).encode()
    elif choices.given() or changed_switches(edited.rules):
        notes.append(_how_to_read(sheet, choices, edited.rules))
    if sheet == out and (deck._history.table_rules.by_table or intent_of(deck).given()):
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


def sheet_suffix(deck: Deck) -> str:
    """Of the file that an edited deck's cards are written to, unless another is asked for."""
    original = _original(deck)
    return _suffix(original) if original else ".csv"


def _original(deck: Deck) -> Original | None:
    return Original(deck._origin) if deck._history.follows_file else None


def _suffix(original: Original) -> str:
    return ".xlsx" if original.needs_converting else original.format


def _checked_sheet_path(original: Original | None, out: Path) -> Path:
    """Where the cards go: to `out`, or beside it if it is a description."""
    sheet = out
    if out.suffix.lower() == description.SUFFIX:
        sheet = out.with_suffix(_suffix(original) if original else ".csv")
    elif original is None:
        if out.suffix.lower() not in WRITERS:
            raise input_error(
                "deck.bad_suffix",
                "Cannot write {path}: its name must end in {suffixes}.",
                path=str(out),
                suffixes=list(WRITERS),
            )
    else:
        allowed = {_suffix(original)}
        if original.grid.sheet is None:
            allowed.add(original.path.suffix.lower())
        if original.grid.separator:
            allowed |= {".csv", ".txt"}
        if out.suffix.lower() not in allowed or str(out) == "-":
            file, suffix = original.path.name, _suffix(original)
            raise input_error(
                "editing.bad_suffix",
                "Cannot write {path}: the new file is a copy of {file}, so its name must end in "
                "{suffix}. `cardsim deck FILE --out NEW` converts a deck.",
                in_python=(
                    "Cannot write {path}: the new file is a copy of {file}, so its name must end "
                    "in {suffix}. cardsim.save_deck converts a deck."
                ),
                path=str(out),
                file=file,
                suffix=suffix,
            )
    for path in (out, sheet):
        check_new_file(path)
    return sheet


def _trial_edits(deck: Deck, original: Original) -> Iterator[Edit]:
    """A value changed in each attribute, to learn before a long search whether that can be done."""
    ids, locked = card_ids(deck), _locked_values(deck, original)
    rows = {key[1]: row for key, (row, _) in original.places(deck).items() if key not in locked}
    for attribute, row in ((n, rows[n]) for n in range(len(deck.attributes)) if n in rows):
        for number, card in enumerate(deck.cards):
            if (card.sheet, card.row) == row:
                title, old = deck.attributes[attribute], card.values[attribute]
                yield SetValue(ids[number], title, old + (-1 if old > 1 else 1))


def _notes_on_totals(original: Original, edited: Deck) -> list[Message]:
    reading = original.reading
    titles = [title for title, why in reading.left_out if why == TOTAL]
    totals = [
        Message("editing.total_column", "the column {title}", title=title) for title in titles
    ]
    if any(note.values.get("why") == TOTAL for note in reading.notes):
        totals.append(Message("editing.total_row", "the row of totals"))
    if not totals or not original.new_cells(edited) or original.has_formulas:
        return []
    return [
        Message(
            "editing.stale_totals",
            "Totals that you typed are unchanged, and may no longer add up: {totals}.",
            totals=totals,
        )
    ]


def _as_lists(choices: Choices, deck: Deck) -> Choices:
    attributes, die = choices.attributes, choices.die
    return dataclasses.replace(
        choices,
        attributes=attributes and split_titles(attributes, deck.attributes),
        die=die and list(deck.die),
    )


def _how_to_read(sheet: Path, choices: Choices, rules: Rules) -> Message:
    """A house rule is a flag like any other, but no keyword of `load_deck`."""
    flags = [Option("rules", switch) for switch in changed_switches(rules)]
    keywords = [Option(*each) for each in vars(rules).items() if each not in vars(Rules()).items()]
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
        options=[Option(*each) for each in choices.given().items()],
        rules=Message(
            "editing.with_rules",
            "{flags:sentences}",
            in_python=".with_rules(cardsim.Rules({keywords}))",
            flags=flags,
            keywords=keywords,
        )
        if flags
        else None,
    )
