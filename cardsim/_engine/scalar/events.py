"""The log of a game: one int32 per event, and its form in records."""

from collections.abc import Iterable
from typing import Any

from ..compiling import compiled
from .state import NO_CARD

Event = list[Any]

# A lay of several cards is logged as a LAY and then a LAY_MORE for each further card.
ROLLED, DREW, LAID, LAID_MORE, FOLDED, PASSED, TIEBREAK_DREW, WON, GOT_LAST_CARD = range(9)
EVENT_NAMES = ("roll", "draw", "lay", "lay", "fold", "pass", "tiebreak", "win", "last-card")
# These are never logged. They tell the engine what a variant has decided.
BETWEEN, SCORED, SETTLED, TURN_GIVEN, OFFERED, USUAL_OFFER = range(9, 15)
# No step of a game logs more events than this.
MAX_EVENTS_PER_STEP = 16


@compiled
def pack(kind: int, seat: int, detail: int) -> int:
    """`detail` is the card, the face of a roll, or NO_CARD."""
    return kind | seat << 4 | detail << 8


@compiled
def unpack(packed: Any) -> tuple[Any, Any, Any]:
    """Kind, seat and detail, of one packed event or of an array of them."""
    return packed & 15, packed >> 4 & 15, packed >> 8


@compiled
def as_seen_by(packed: Any, viewer: int) -> Any:
    """One event or an array of them, with NO_CARD for a card that the viewer was not shown."""
    kind, seat, _ = unpack(packed)
    hidden = (kind == GOT_LAST_CARD) | ((kind == DREW) | (kind == FOLDED)) & (seat != viewer)
    return packed | hidden * (NO_CARD << 8)


def decode(log: Iterable[int]) -> list[Event]:
    """Events as a record lists them, with None for a hidden card."""
    events: list[Event] = []
    for packed in log:
        kind, seat, detail = unpack(packed)
        if kind == LAID_MORE:
            events[-1][2].append(detail)
        elif kind == LAID:
            events.append(["lay", seat, [detail]])
        elif kind == ROLLED:
            events.append(["roll", detail])
        elif kind in (PASSED, WON):
            events.append([EVENT_NAMES[kind], seat])
        else:
            events.append([EVENT_NAMES[kind], seat, None if detail == NO_CARD else detail])
    return events
