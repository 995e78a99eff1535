"""What a deck remembers of its file: enough to find it again, and to notice a change."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from cardsim._deck_io.reading.choices import Choices


class Origin(NamedTuple):
    path: Path  # Of the sheet, even if a description led to it.
    choices: Choices
    digest: str


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
