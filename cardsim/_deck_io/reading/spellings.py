"""The cards' elements and tiers: several spellings of one, likely typos, and the tiers' order."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from cardsim._common.errors import input_error
from cardsim._common.messages import Message, Option
from cardsim._deck_io.reading.columns import Column, spelled_as
from cardsim._deck_io.reading.grid import NESTED, Row, grouped, is_placeholder
from cardsim._deck_io.reading.table import MOST_SHOWN, Problem, Table
from cardsim._deck_io.reading.vocabulary import key

_MOST_COMPARED = 200
_MOST_SLIPS, _LARGE_ELEMENT = 2, 3  # In rows.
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
    table.notes += list(_typos(table, rows, column, labels))[:MOST_SHOWN]
    return labels


def _typos(table: Table, rows: list[Row], column: Column, labels: list[str]) -> Iterator[Message]:
    """Warnings. An element of a card or two is more likely a slip than not, and is a problem."""
    common = Counter(filter(None, labels)).most_common(_MOST_COMPARED)
    meant = spelled_as(labels, table.choices.meant or ())
    # Headers that give their faces were written by cardsim, from a deck that had these elements.
    is_typed = column is table.roles.element and table.roles.attributes[0].faces is None
    for (rare, rare_count), (usual, usual_count) in itertools.permutations(common, 2):
        if rare in meant or 2 * rare_count > usual_count or not _is_a_slip(key(rare), key(usual)):
            continue
        row = rows[labels.index(rare)]
        if is_typed and rare_count <= _MOST_SLIPS and usual_count >= _LARGE_ELEMENT:
            table.suspects.append(rare)
            what = Message(
                "deck.typo", "{rare!r} looks like a typo for {usual!r}", rare=rare, usual=usual
            )
            advice = Message(
                "deck.mend_typo",
                "Mend it. Or, if it is an element of its own, add {option}.",
                in_workbench="Mend it. Or, if it is an element of its own, tick it below.",
                option=Option("meant", [*meant, rare]),
            )
            table.problems.append(Problem(row, column, what, advice))
        else:
            yield Message(
                "deck.likely_typo",
                "Warning: under {title}, {rare!r} ({row}) may be a typo for {usual!r}. They count "
                "as two different ones.",
                title=column.title,
                rare=rare,
                row=table.row_name(row),
                usual=usual,
            )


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


def _is_a_slip(rare: str, usual: str) -> bool:
    """Whether one letter is wrong, missing or extra, or two are swapped."""
    if rare.translate(_LOOKALIKES) == usual.translate(_LOOKALIKES):
        return True
    if min(len(rare), len(usual)) < 3 or re.sub(r"\d", "", rare) == re.sub(r"\d", "", usual):
        return False
    start = max(end for end in range(len(rare) + 1) if usual.startswith(rare[:end]))
    rare_rest, usual_rest = rare[start:], usual[start:]
    if re.search(r"\b\w$", rare) and len(rare_rest) == 1:  # "Team A" is no typo for "Team B".
        return False
    swapped = rare_rest[1::-1] + rare_rest[2:]
    return usual_rest in (rare_rest[1:], swapped) or usual_rest[1:] in (rare_rest, rare_rest[1:])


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
