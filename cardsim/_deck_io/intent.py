"""The old home of `Intent`, until every import names the new one."""

from cardsim._game.deck import intent_of, with_intent
from cardsim._game.intent import SECONDS_PER_TURN, Intent, Span, SpanLike, typed_number

__all__ = [
    "SECONDS_PER_TURN",
    "Intent",
    "Span",
    "SpanLike",
    "intent_of",
    "typed_number",
    "with_intent",
]
