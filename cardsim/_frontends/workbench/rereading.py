"""A new reading of a draft's file: its cards keep their ids, and the draft's edits carry over."""

from collections import Counter
from collections.abc import Iterator

from cardsim._common.errors import InputError
from cardsim._frontends.workbench.draft import LABELS, Cell, Draft, content
from cardsim._game.edits import AddCard, Edit, RemoveCard, Row


def with_ids_of(earlier: Draft, fresh: Draft, new_ids: Iterator[int]) -> Draft:
    """A card keeps the id that it had in the earlier reading, and any other gets a new one."""
    known = _by_name(earlier)
    rows = [
        row._replace(id=known[name].id if name in known else next(new_ids))
        for name, row in _by_name(fresh).items()
    ]
    return fresh.replace(rows=tuple(rows))


def with_edits_of(edited: Draft, fresh: Draft, new_ids: Iterator[int]) -> Draft:
    """Cards are matched by name. Where the file changed a cell too, the file wins."""
    if not (edited.rows and fresh.rows):
        return fresh
    unedited, fresh_rows = Draft.read(edited.source), _by_name(fresh)
    edited_rows = {(row.sheet, row.line): row for row in edited.rows}
    columns = _shared_columns(edited, fresh)
    edits: list[Edit] = []
    rejected = set()
    for name, old in _by_name(unedited).items():
        new, own = fresh_rows.get(name), edited_rows.get((old.sheet, old.line))
        if new and own:
            for old_column, new_column in columns.items():
                cell = Cell(new.id, new_column)
                if content(new, new_column) == content(old, old_column) != content(own, old_column):
                    edits.append(fresh.edit_of(cell, content(own, old_column)))
                if (own.id, old_column) in edited.rejected:
                    rejected.add(cell)
        elif new:
            edits.append(RemoveCard(new.id))
    edits += _added_cards(edited, fresh, new_ids)
    tiers = fresh.tiers if edited.tiers == unedited.tiers else (*edited.tiers, *fresh.tiers)
    try:
        merged = fresh.replace(tiers=tiers, rejected=frozenset(rejected)).edited(edits)
    except InputError:  # The edits leave no deck of the new file.
        return fresh
    return merged.with_locks_of(edited.whole_intent)


def _added_cards(edited: Draft, fresh: Draft, new_ids: Iterator[int]) -> Iterator[AddCard]:
    """Those that the new file lacks, unless it has an attribute for which they have no value."""
    if not set(fresh.attributes) <= set(edited.attributes):
        return
    names, ids = {row.name for row in fresh.rows}, {row.id for row in fresh.rows}
    for row in edited.rows:
        if row.line is None and row.name not in names:
            values = tuple(row.values[edited.attributes.index(name)] for name in fresh.attributes)
            # Work from the first release numbered each reading from 0, so the id may be taken.
            yield AddCard(
                row._replace(id=next(new_ids) if row.id in ids else row.id, values=values)
            )


def _by_name(draft: Draft) -> dict[tuple[str, int], Row]:
    """Namesakes are told apart by their order."""
    rows = {}
    seen = Counter[str]()
    for row in draft.rows:
        seen[row.name] += 1
        rows[row.name, seen[row.name]] = row
    return rows


def _shared_columns(before: Draft, after: Draft) -> dict[str, str]:
    """For each column that both have, what `after` calls it."""
    columns = {label: label for label in LABELS}
    for index, name in enumerate(before.attributes):
        if name in after.attributes:
            columns[str(index)] = str(after.attributes.index(name))
    return columns
