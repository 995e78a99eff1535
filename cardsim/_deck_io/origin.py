"""What a deck remembers of its file: enough to find it again, and to notice a change."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._deck_io.reading.choices import Choices


class Origin(NamedTuple):
    path: Path  # Of the sheet, even if a description led to it.
    choices: Choices
    digest: str

    def __reduce__(self) -> tuple[Any, ...]:
        """A `WindowsPath` cannot be made on Linux, nor the other way round."""
        return _origin, (self.path.as_posix(), self.choices, self.digest)


def _origin(path: str, choices: Choices, digest: str) -> Origin:
    return Origin(Path(path), choices, digest)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
