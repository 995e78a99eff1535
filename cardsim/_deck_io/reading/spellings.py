"""The cards' elements and tiers: several spellings of one, likely typos, and the tiers' order."""

import difflib
import itertools
import re
import unicodedata
from collections import Counter

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.columns import Column, spelled_as
from cardsim._deck_io.reading.grid import NESTED, Row, grouped, is_placeholder
from cardsim._deck_io.reading.table import MOST_SHOWN, Table
from cardsim._deck_io.reading.vocabulary import key
from cardsim._game.tiers import usual_rank

_MOST_COMPARED = 200
# Latin letters that pass for Cyrillic ones, at least as capitals.
_LOOKALIKES = str.maketrans("abcehikmoptxy", "авсенікмортху")


def unified(table: Table, rows: list[Row], column: Column) -> list[str]:
    """The rows' elements or tiers, each in its best spelling. Notes tell of merges and typos."""
    typed = list(map(column.text_at, rows))
    counts = Counter(typed)
    has_usual_case = max(str.islower, str.istitle, key=lambda has_case: sum(map(has_case, typed)))

    def merit(spelling: str) -> tuple[int, ...]:
        return (
            counts[spelling],
            has_usual_case(spelling),
            not spelling.isupper(),
            unicodedata.is_normalized("NFKC", spelling),
            -len(spelling),
        )

    best = {}
    for identity, spellings in grouped(counts, _identity).items():
        best[identity] = max(spellings, key=merit)
        if len(spellings) > 1:
            table.notes.append(
                Message(
                    "deck.merged_spellings",
                    "Under {title}, {spellings} were all read as {best!r}.",
                    title=column.title,
                    spellings=list(map(repr, spellings)),
                    best=best[identity],
                )
            )
    labels = [best[_identity(label)] for label in typed]
    common = Counter(labels).most_common(_MOST_COMPARED)
    typos = [
        Message(
            "deck.likely_typo",
            "Warning: under {title}, {rare!r} ({row}) may be a typo for {usual!r}. They count as "
            "two different ones.",
            title=column.title,
            rare=rare,
            row=table.row_name(rows[labels.index(rare)]),
            usual=usual,
        )
        for (rare, rare_count), (usual, usual_count) in itertools.permutations(common, 2)
        if 2 * rare_count <= usual_count and _are_close(key(rare), key(usual))
    ]
    table.notes += typos[:MOST_SHOWN]
    return labels


def read_tiers(table: Table, rows: list[Row], column: Column) -> list[str | None]:
    """By row. No game depends on a tier, so a card may lack one."""

    def has_tier(row: Row) -> bool:
        return column.at(row) not in (None, NESTED) and not is_placeholder(column.at(row))

    tiers = iter(unified(table, list(filter(has_tier, rows)), column))
    if lacking := [table.row_name(row) for row in rows if not has_tier(row)]:
        table.notes.append(
            Message(
                "deck.no_tier",
                "Warning: {rows:and 8} has nothing under {title}, and so no tier.",
                "Warning: {rows:and 8} have nothing under {title}, and so no tier.",
                count=len(lacking),
                title=column.title,
                rows=lacking,
            )
        )
    return [next(tiers) if has_tier(row) else None for row in rows]


def tier_order(table: Table, tiers: list[str | None]) -> list[str] | None:
    """As the user or the header gives it. It may name the tiers of cards that were left out."""
    column = table.roles.tier
    if not column and table.choices.tiers:
        raise input_error(
            "deck.tiers_without_column",
            "{tiers=} gives the order of tiers, but no tier column was found. Name it with "
            "{tier=}.",
        )
    given = column and (table.choices.tiers or column.order)
    return spelled_as([tier for tier in tiers if tier], given) if given else None


def _identity(label: str) -> str:
    """The same for every spelling of it."""
    return key(label).rstrip(".") or label


def _are_close(rare: str, usual: str) -> bool:
    if rare.translate(_LOOKALIKES) == usual.translate(_LOOKALIKES):
        return True
    if abs(len(rare) - len(usual)) > 2 or min(len(rare), len(usual)) < 3:
        return False
    if re.sub(r"\d", "", rare) == re.sub(r"\d", "", usual):
        return False
    if usual_rank(rare) not in (None, usual_rank(usual)):  # "Uncommon" is no typo for "common".
        return False
    # One wrong letter, in a word of three or of more.
    enough = 0.66 if len(rare) == 3 else 0.75
    return (
        sorted(rare) == sorted(usual)
        or difflib.SequenceMatcher(None, rare, usual).ratio() >= enough
    )


def one_each(names: list[str]) -> list[str]:
    """An element for every card, named after it."""
    taken: Counter[str] = Counter()
    elements = []
    for name in names:
        element = name
        while taken[_identity(element)]:
            taken[_identity(name)] += 1
            element = f"{name} #{taken[_identity(name)]}"
        taken[_identity(element)] += 1
        elements.append(element)
    return elements
