"""One element or tier typed in several ways, and likely typos."""

import difflib
import re
import unicodedata
from collections import Counter

from cardsim._common.messages import Message
from cardsim._deck_io.reading.vocabulary import key

_MOST_COMPARED = 200
_CASES = (str.islower, str.istitle)


# Latin letters that pass for Cyrillic ones, at least as capitals.
_LOOKALIKES = str.maketrans("abcehikmoptxy", "авсенікмортху")


def _identity(element: str) -> str:
    return key(element).rstrip(".") or element


def unify(typed: list[str], wording: Message) -> tuple[list[str], list[Message]]:
    """Each in its commonest spelling, and notes with this code."""
    counts = Counter(typed)
    usual_case = max(_CASES, key=lambda is_case: sum(map(is_case, typed)))
    spellings: dict[str, list[str]] = {}
    for spelling in counts:
        spellings.setdefault(_identity(spelling), []).append(spelling)

    def merit(spelling: str) -> tuple[int, ...]:
        is_plain = unicodedata.is_normalized("NFKC", spelling)
        return (
            counts[spelling],
            usual_case(spelling),
            not spelling.isupper(),
            is_plain,
            -len(spelling),
        )

    best = {identity: max(each, key=merit) for identity, each in spellings.items()}
    unified = [best[_identity(element)] for element in typed]
    notes = [
        wording.with_values(spellings=[*map(repr, each)], element=best[identity])
        for identity, each in spellings.items()
        if len(each) > 1
    ]
    return unified, notes


def likely_typos(elements: list[str]) -> list[tuple[str, str]]:
    """Pairs of a rare element and a commoner one that is spelled nearly alike."""
    counts = Counter(elements)
    common = [name for name, count in counts.most_common(_MOST_COMPARED) if count > 1]
    return [
        (rare, usual)
        for rare in list(counts)[:_MOST_COMPARED]
        for usual in common
        if 2 * counts[rare] <= counts[usual] and _are_close(key(rare), key(usual))
    ]


def _are_close(one: str, other: str) -> bool:
    if one.translate(_LOOKALIKES) == other.translate(_LOOKALIKES):
        return True
    if abs(len(one) - len(other)) > 2 or min(len(one), len(other)) < 3:
        return False
    if re.sub(r"\d", "", one) == re.sub(r"\d", "", other):
        return False
    # One wrong letter, in a word of three or of more.
    enough = 0.66 if len(one) == 3 else 0.75
    return (
        sorted(one) == sorted(other) or difflib.SequenceMatcher(None, one, other).ratio() >= enough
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
