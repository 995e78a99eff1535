"""All that differs between two drafts, for a comparison and for saying what is undone."""

from collections.abc import Iterator

from cardsim._common import FIELDS, Data, Message, sentences
from cardsim._design import describe_rule_changes, own_goals
from cardsim._game import Intent, Overrides, Rules

from .draft import Cell, Draft

_EVERY_TABLE = Intent().tables


def _difference(what: object, before: object, after: object) -> Message:
    old, new = ("—" if side in (None, []) else side for side in (before, after))
    return Message("{part}: {old} → {new}", part=what, old=old, new=new)


def by_table(rules: Overrides, sizes: range = _EVERY_TABLE) -> dict[int, Rules]:
    return {players: rules.over(Rules(), players) for players in sizes}


def differences(before: Draft, after: Draft) -> Iterator[Message]:
    if before.source != after.source:
        what = Message("The file, or how it is read")
        yield _difference(what, before.source.path.name, after.source.path.name)
    old_rules = by_table(before.rules)
    new_rules = by_table(after.rules)
    if old_rules != new_rules:
        yield _difference(
            Message("Rules"),
            sentences(*describe_rule_changes(new_rules, old_rules)),
            sentences(*describe_rule_changes(old_rules, new_rules)),
        )
    old_settings = _settings(before)
    new_settings = _settings(after)
    for name in old_settings | new_settings:
        old = old_settings.get(name)
        new = new_settings.get(name)
        if old != new:
            if name in ("keep", "lock", "legendary"):  # These lists can be long.
                old, new = (
                    sorted({*(old or ())} - {*(new or ())}),
                    sorted({*(new or ())} - {*(old or ())}),
                )
            yield _difference(FIELDS.get(name, name), old, new)
    for card in dict.fromkeys(row.id for row in (*before.rows, *after.rows)):
        old_name, new_name = (side.cells.get(Cell(card, "name")) for side in (before, after))
        if not (old_name and new_name):
            yield _difference(Message("Card"), old_name, new_name)
            continue
        for column, title in after.columns.items():
            new = after.cells[Cell(card, column)]
            if (old := before.cells.get(Cell(card, column), new)) != new:
                yield _difference(Message("{card}, {part}", card=new_name, part=title), old, new)


def _settings(draft: Draft) -> Data:
    goals = own_goals(draft.intent)
    return {
        **draft.whole_intent.given(),
        "tie_rate": goals.pop("tied_rounds", None),
        **goals,
        "tiers": draft.tiers,
        "attributes": draft.attributes,
        "die": None if draft.die == draft.attributes else draft.die,
        "rejected": len(draft.rejected),
        "waiting": len(draft.unplaced),
    }
