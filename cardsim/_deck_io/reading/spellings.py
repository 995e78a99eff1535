"""The cards' elements and tiers: several spellings of one, likely typos, and the tiers' order."""

import difflib
import re
import unicodedata
from collections import Counter

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message
from cardsim._deck_io.reading.columns import spelled_as
from cardsim._deck_io.reading.grid import NESTED, Row
from cardsim._deck_io.reading.numerals import is_placeholder
from cardsim._deck_io.reading.table import MOST_SHOWN, Table
from cardsim._deck_io.reading.vocabulary import key
from cardsim._game.tiers import usual_rank

_MOST_COMPARED = 200
# Latin letters that pass for Cyrillic ones, at least as capitals.
_LOOKALIKES = str.maketrans("abcehikmoptxy", "авсенікмортху")


def unified_elements(table: Table, rows: list[Row], typed: list[str]) -> list[str]:
    """By row, given how each was typed."""
    note = Message("deck.merged_spellings", "{spellings} were read as one element, {element!r}.")
    spellings = _best_spellings(table, typed, note)
    elements = [spellings[element] for element in typed]
    for rare, usual in _likely_typos(elements):
        table.notes.append(
            Message(
                "deck.likely_typo",
                "Warning: the element {element!r} ({row}) may be a typo for {usual!r}. It is "
                "played as an element of its own.",
                element=rare,
                row=table.row_name(rows[elements.index(rare)]),
                usual=usual,
            )
        )
    return elements


def read_tiers(table: Table, rows: list[Row]) -> list[str | None]:
    """By row. No game depends on a tier, so a card may lack one."""
    column = table.roles.tier
    if not column:
        return [None] * len(rows)
    typed = [column.text_at(row) for row in rows]
    named = [tier for tier in typed if tier and tier != NESTED and not is_placeholder(tier)]
    note = Message("deck.merged_tiers", "{spellings} were read as one tier, {element!r}.")
    spellings = _best_spellings(table, named, note)
    tiers = [spellings.get(tier) for tier in typed]
    if lacking := [table.row_name(row) for row in rows if column.text_at(row) not in spellings]:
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
    for rare, usual in _likely_typos([tier for tier in tiers if tier]):
        # "Uncommon" is no typo for "common".
        if usual_rank(rare) in (None, usual_rank(usual)):
            table.notes.append(
                Message(
                    "deck.likely_tier_typo",
                    "Warning: the tier {tier!r} ({row}) may be a typo for {usual!r}. It counts as "
                    "a tier of its own.",
                    tier=rare,
                    row=table.row_name(rows[tiers.index(rare)]),
                    usual=usual,
                )
            )
    return tiers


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
    if not given:
        return None
    known = [tier for tier in dict.fromkeys(tiers) if tier]
    order = spelled_as(known, given)
    if missing := [tier for tier in known if order.count(tier) != 1]:
        hints = [suggestion(tier, missing) for tier in order if tier not in known]
        raise input_error(
            "deck.bad_tier_order",
            "The order of tiers must name each tier once, weakest first, and does not for "
            "{missing:and}. {hint} The tiers are: {known}.",
            missing=missing,
            hint=next((hint for hint in hints if hint), None),
            known=known,
        )
    return order


def _identity(label: str) -> str:
    """The same for every spelling of it."""
    return key(label).rstrip(".") or label


def _best_spellings(table: Table, typed: list[str], note: Message) -> dict[str, str]:
    """For each spelling, the commonest one of that label. `note` tells of those that merge."""
    counts = Counter(typed)
    has_usual_case = max(str.islower, str.istitle, key=lambda has_case: sum(map(has_case, typed)))
    groups: dict[str, list[str]] = {}
    for spelling in counts:
        groups.setdefault(_identity(spelling), []).append(spelling)

    def merit(spelling: str) -> tuple[int, ...]:
        is_plain = unicodedata.is_normalized("NFKC", spelling)
        return (
            counts[spelling],
            has_usual_case(spelling),
            not spelling.isupper(),
            is_plain,
            -len(spelling),
        )

    best_spellings: dict[str, str] = {}
    for spellings in groups.values():
        best = max(spellings, key=merit)
        best_spellings |= dict.fromkeys(spellings, best)
        if len(spellings) > 1:
            table.notes.append(note.with_values(spellings=list(map(repr, spellings)), element=best))
    return best_spellings


def _likely_typos(labels: list[str]) -> list[tuple[str, str]]:
    """Pairs of a rare label and a commoner one that is spelled nearly alike."""
    counts = Counter(labels)
    common = counts.most_common(_MOST_COMPARED)
    return [
        (rare, usual)
        for rare in list(counts)[:_MOST_COMPARED]
        for usual, count in common
        if 2 * counts[rare] <= count and _are_close(key(rare), key(usual))
    ][:MOST_SHOWN]


def _are_close(rare: str, usual: str) -> bool:
    if rare.translate(_LOOKALIKES) == usual.translate(_LOOKALIKES):
        return True
    if abs(len(rare) - len(usual)) > 2 or min(len(rare), len(usual)) < 3:
        return False
    if re.sub(r"\d", "", rare) == re.sub(r"\d", "", usual):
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
