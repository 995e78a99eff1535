"""Carrying a draft's edits over to a new reading of its file."""

from collections import Counter
from collections.abc import Hashable, Iterator

from cardsim._frontends.workbench.draft import LABELS, Draft, Row


def with_edits_of(edited: Draft, fresh: Draft) -> Draft:
    """Cards are matched by name. Where the file changed a cell too, the file wins."""
    if not (edited.rows and fresh.rows):
        return fresh
    first, now = Draft.read(edited.source, edited.rules, edited.intent), _by_name(fresh)
    rows, mine = {row.id: row for row in fresh.rows}, {(n.sheet, n.line): n for n in edited.rows}
    for name, old in _by_name(first).items():
        if new := now.get(name):
            del rows[new.id]
            if own := mine.get((old.sheet, old.line)):
                rows[new.id] = _merged(old, own, new, dict(_columns(edited, fresh)))
    names = {row.name for row in fresh.rows}
    for own in (n for n in edited.rows if n.line is None and n.name not in names):
        if {*fresh.attributes} <= {*edited.attributes}:
            values = tuple(own.values[edited.attributes.index(n)] for n in fresh.attributes)
            key = max([*rows, len(fresh.rows)]) + 1
            rows[key] = Row(key, own.name, own.element, own.tier, own.copies, values)
    if not any(row.copies for row in rows.values()):
        return fresh
    order = fresh.tiers if edited.tiers == first.tiers else (*edited.tiers, *fresh.tiers)
    merged = fresh.but(tiers=order).with_rows(rows[key] for key in sorted(rows))
    return merged.meant(edited.whole_intent).but(intent=fresh.intent)


def _by_name(draft: Draft) -> dict[Hashable, Row]:
    """Namesakes are told apart by their order."""
    seen, found = Counter[str](), dict[Hashable, Row]()
    for row in draft.rows:
        seen[row.name] += 1
        found[row.name, seen[row.name]] = row
    return found


def _columns(before: Draft, after: Draft) -> Iterator[tuple[str, str]]:
    """Those that both have, as each calls them."""
    yield from zip(LABELS, LABELS, strict=True)
    for index, name in enumerate(before.attributes):
        if name in after.attributes:
            yield str(index), str(after.attributes.index(name))


def _merged(old: Row, own: Row, new: Row, columns: dict[str, str]) -> Row:
    for before, after in columns.items():
        if new.at(after) == old.at(before):
            new = new.with_cell(after, own.at(before))
    return new._replace(rejected=frozenset(columns[n] for n in own.rejected if n in columns))
