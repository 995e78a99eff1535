"""What cardsim tells people: English sentences with codes, and their translations."""

# ruff: noqa: F401
# mypy: implicit-reexport

from .language import language, local, speaking, with_language
from .message import (
    Message,
    Option,
    Words,
    is_for_python,
    json_text,
    naming,
    naming_on_page,
    said,
    sentences,
    worded,
)
