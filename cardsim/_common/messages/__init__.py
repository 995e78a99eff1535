"""What cardsim tells people: English sentences with codes, and their translations."""

# ruff: noqa: F401
# mypy: implicit-reexport

from .language import language, local, speaking
from .message import Message, Option, naming, said, worded
