"""What every result has: a document that tells it, and its figures as plain data."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from cardsim._common import Data, Message, json_text, speaking

from .blocks import Block, as_text
from .html import as_html

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """It prints as its document, in the language in which it was asked for."""

    _language: str | None = None

    def _in_language(self, language: str | None) -> Self:
        vars(self).update(_language=language)  # Some results are frozen.
        return self

    def _document(self) -> Sequence[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        with speaking(self._language):
            return as_text(self._document())

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return as_html(self._document())


def plain_data(data: Mapping[str, Any]) -> Data:
    """A copy that JSON can hold. Sentences are in English, and a figure that is unknown is None."""
    return {key: _plain(value) for key, value in data.items()}


def _plain(value: Any) -> Any:
    match value:
        case Message():
            return json_text(value)
        case Path():
            return str(value)
        case Decimal():
            return int(value) if value == int(value) else float(value)
        case float():
            return float(value) if math.isfinite(value) else None
        case Mapping():
            return plain_data(value)
        case list() | tuple():
            return [_plain(part) for part in value]
    return value


def with_codes(messages: Sequence[Message], key: str, codes_key: str) -> dict[str, object]:
    return {key: messages, codes_key: [message.code for message in messages]}


def frame(
    rows: Sequence[Mapping[str, Any]], index: str | None = None, columns: list[str] | None = None
) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(_plain(rows), columns=columns if rows or index is None else [index])
    return table if index is None else table.set_index(index)
