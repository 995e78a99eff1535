"""Writing an edited deck as a copy of the designer's own file."""

import dataclasses
from pathlib import Path

from cardsim._common.errors import InputError
from cardsim._common.files import check_new_file, write_files
from cardsim._deck_io import description
from cardsim._deck_io.editing.original import Copy, Original
from cardsim._deck_io.origin import outline
from cardsim._deck_io.reading.choices import Choices, flag
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.writing import WRITERS, deck_content
from cardsim._game.deck import Card, Deck
from cardsim._game.rules import changed_switches

_UNWRITABLE = (".xls", ".ods")
_LOST_IN_CONVERTING = {
    ".xls": "cardsim cannot see the formulas of an .xls file: they become plain values, which may "
    "be edited and are not recalculated. Borders, comments, pictures and charts are lost.",
    ".ods": "Every sheet's values are kept, but formulas become plain values, and formatting, "
    "comments, pictures and charts are lost.",
}


def locked_values(deck: Deck) -> dict[tuple[int, int], str]:
    """Why a value must not be edited, by the card's number and the attribute's index."""
    original = _original(deck)
    if original is None or not original.locked:
        return {}

    def shared_by_copies(number: int, attribute: int) -> object:
        card = deck.cards[number]
        return card.name, original.choices.no_elements or card.element, card.values, attribute

    reasons = original.locked
    locked = {key: reasons[place] for key, place in original.places.items() if place in reasons}
    rows = {shared_by_copies(*key): original.places[key][0] for key in locked}
    return {
        key: locked.get(key) or f"its copy in row {rows[shared_by_copies(*key)]} is locked"
        for key in original.places
        if shared_by_copies(*key) in rows
    }


def output_path(deck: Deck, out: Path) -> tuple[Path, list[str]]:
    """The path to give to `write_edited`, and notes. Refuses now what would be refused then."""
    original, notes = _original(deck), []
    if out.suffix.lower() in _UNWRITABLE and (original is None or original.grid.sheet is not None):
        asked, out = out, out.with_suffix(_suffix(original) if original else ".xlsx")
        notes.append(f"cardsim cannot write {asked.suffix} files, so it writes {out} instead.")
    sheet = _checked_sheet_path(original, out)
    if sheet != out:
        notes.append(f"The cards go to {sheet}, and {out.name} describes them.")
    if original is None:
        deck_content(deck, sheet)
        if deck._origin:
            notes.append(
                f"The deck no longer has just the cards of {deck._origin.path.name}, so "
                f"{sheet.name} is a plain table, without that file's other columns."
            )
        return out, notes
    original.copy(_with_trial_edits(deck, original), sheet.name)
    if original.needs_converting:
        notes.append(
            f"{original.path.name} is copied as .xlsx. {_LOST_IN_CONVERTING[original.format]} "
            "To keep everything, save it as .xlsx yourself first."
        )
    return out, notes


def write_edited(deck: Deck, edited: Deck, out: Path) -> list[str]:
    """Write `edited`, which is `deck` with other values, to a new file. Returns notes."""
    if outline(edited) != outline(deck):
        raise InputError("The edited deck must have the same cards and attributes, in their order.")
    original = _original(deck)
    sheet = _checked_sheet_path(original, out)
    if original is None:
        (content, choices), notes = Copy(deck_content(edited, sheet), Choices()), []
    else:
        content, choices = original.copy(edited, sheet.name)
        notes = _notes_on_totals(original, edited)
        if choices != original.choices:
            notes.append(f"After these edits {sheet.name} needs more flags than the original did.")
        if edited.die != original.reading.deck.die:
            choices = dataclasses.replace(choices, die=list(edited.die))
    files = {sheet.name: content}
    if sheet != out:
        described = description.Description(sheet, _as_lists(choices, edited), edited.rules)
        files[out.name] = description.description_text(described, out.parent).encode()
    elif flags := _flags(choices, edited):
        notes.append(
            f"Read {sheet.name} with {flags}, or with a .toml description that says so. "
            "To have one written too, end --out in .toml."
        )
    write_files(out.parent, files)
    return notes


def _original(deck: Deck) -> Original | None:
    origin = deck._origin
    return Original(origin) if origin and origin.outline == outline(deck) else None


def _suffix(original: Original) -> str:
    return ".xlsx" if original.needs_converting else original.format


def _checked_sheet_path(original: Original | None, out: Path) -> Path:
    """Where the cards go: to `out`, or beside it if it is a description."""
    sheet = out
    if out.suffix.lower() == description.SUFFIX:
        sheet = out.with_suffix(_suffix(original) if original else ".csv")
    elif original is None:
        if out.suffix.lower() not in WRITERS:
            raise InputError(f"Cannot write {out}: its name must end in {', '.join(WRITERS)}.")
    else:
        allowed = {_suffix(original)}
        if original.grid.sheet is None:
            allowed.add(original.path.suffix.lower())
        if original.grid.separator:
            allowed |= {".csv", ".txt"}
        if out.suffix.lower() not in allowed or str(out) == "-":
            raise InputError(
                f"Cannot write {out}: the new file is a copy of {original.path.name}, so its name "
                f"must end in {_suffix(original)}. `cardsim deck FILE --out NEW` converts a deck."
            )
    for path in (out, sheet):
        check_new_file(path)
    return sheet


def _with_trial_edits(deck: Deck, original: Original) -> Deck:
    """A value changed in each attribute, to learn before a long search whether that can be done."""
    free = {key: place for key, place in original.places.items() if place not in original.locked}
    chosen = {attribute: place for (_, attribute), place in free.items()}
    cards = []
    for number, card in enumerate(deck.cards):
        values = list(card.values)
        for attribute, place in chosen.items():
            if original.places[number, attribute] == place:
                values[attribute] += -1 if values[attribute] > 1 else 1
        cards.append(Card(card.name, card.element, values))
    return deck._replace(cards=cards)


def _notes_on_totals(original: Original, edited: Deck) -> list[str]:
    reading = original.reading
    totals = [f"the column {title}" for title, why in reading.left_out if why == "a total"]
    if any(note.endswith(": a total.") for note in reading.notes):
        totals.append("the row of totals")
    if not totals or not original.edits(edited):
        return []
    return [f"Totals that you typed are unchanged, and may no longer add up: {', '.join(totals)}."]


def _as_lists(choices: Choices, deck: Deck) -> Choices:
    attributes, die = choices.attributes, choices.die
    return dataclasses.replace(
        choices,
        attributes=attributes and split_titles(attributes, deck.attributes),
        die=die and list(deck.die),
    )


def _flags(choices: Choices, deck: Deck) -> str:
    typed = []
    for name, value in choices.given().items():
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        typed.append(flag(name, None if value is True else text))
    return " ".join(typed + [f"--rule {switch}" for switch in changed_switches(deck.rules)])
