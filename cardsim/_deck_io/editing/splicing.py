"""Replacing stretches of text or bytes, and leaving the rest as it is."""

from collections.abc import Iterable
from typing import AnyStr


def spliced(whole: AnyStr, changes: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each change is a start, an end and what goes there. Insertions keep their order."""
    pieces: list[AnyStr] = []
    position = 0
    for start, end, new in sorted(changes, key=lambda change: change[:2]):
        pieces += [whole[position:start], new]
        position = end
    pieces.append(whole[position:])
    return whole[:0].join(pieces)
