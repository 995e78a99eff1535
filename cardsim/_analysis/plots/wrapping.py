"""Wrapping and shortening text, for any test of whether a line fits."""

import bisect
import re
from collections.abc import Callable, Sequence

Fits = Callable[[str], bool]
_MARK = r"[-_/:,.…](?!\d)"  # As in `mine.py:depth=2`, but not in a number.


def _most(limit: int, is_allowed: Callable[[int], bool]) -> int:
    return bisect.bisect(range(1, limit + 1), False, key=lambda count: not is_allowed(count))


def _shared_start(one: str, other: str) -> int:
    return _most(len(one), lambda count: other.startswith(one[:count]))


def words_of(text: str) -> list[str]:
    """The parts that are broken only as a last resort."""
    return re.sub(_MARK, r"\g<0> ", text).split()


def _first_line(text: str, fits: Fits) -> str:
    """Up to a unit in brackets, or else a space, or else a mark, or else a letter."""
    if fits(text):
        return text
    end = max(1, _most(len(text), lambda count: fits(text[:count])))
    if unit := re.match(r"(.+) \([^)]*$", text[:end]):
        return unit[1]
    if (space := text.rfind(" ", 0, end + 1)) > 0:
        return text[:space]
    marked = [mark.end() for mark in re.finditer(_MARK, text[: end + 1]) if mark.end() <= end]
    return text[: max(marked, default=end)]


def wrapped(text: str, fits: Fits, lines: int) -> str | None:
    """None if it takes more lines."""
    found: list[str] = []
    for rest in text.split("\n"):
        while rest:
            if len(found) >= lines - 1 and not (len(found) < lines and fits(rest)):
                return None
            found.append(_first_line(rest, fits))
            rest = rest[len(found[-1]) :].lstrip(" ")
    return "\n".join(found)


def _shortened(text: str, fits: Fits, lines: int, focus: int | None = None) -> str:
    """Cut in the middle, as names tend to differ at their ends; or round the letter in focus."""

    def keeping(count: int) -> str | None:
        head = (count + 1) // 2 if focus is None else count // 4
        start = len(text) - (count - head)
        if focus is not None:
            start = max(head, min(start, focus - (count - head) * 2 // 3))
        end = start + count - head
        cut = text[:head] + "…" * (start > head) + text[start:end] + "…" * (end < len(text))
        return wrapped(cut, fits, lines)

    if (whole := wrapped(text, fits, lines)) is not None:
        return whole
    return keeping(_most(len(text) - 1, lambda count: keeping(count) is not None)) or "…"


def fitted(texts: Sequence[str], fits: Fits, lines: int) -> list[str]:
    """Wrapped, or else shortened. Names that would look alike keep the part where they differ."""
    labels = [_shortened(text, fits, lines) for text in texts]

    def apart(text: str, label: str) -> str:
        alike = {other for other, its in zip(texts, labels, strict=True) if its == label} - {text}
        shared = [_shared_start(text, other) for other in alike]
        return _shortened(text, fits, lines, max(shared)) if shared else label

    return [*map(apart, texts, labels)]
