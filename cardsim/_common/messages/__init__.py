"""What cardsim tells people: English sentences with codes, and their translations."""

from cardsim._common.messages.language import language, local, speaking, with_language
from cardsim._common.messages.message import (
    Message,
    Words,
    json_text,
    naming,
    parts_of,
    said,
    sentences,
    worded,
)
from cardsim._common.messages.options import Option

__all__ = [
    "Message",
    "Option",
    "Words",
    "json_text",
    "language",
    "local",
    "naming",
    "parts_of",
    "said",
    "sentences",
    "speaking",
    "with_language",
    "worded",
]
