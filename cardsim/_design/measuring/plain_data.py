"""Figures as JSON and DataFrames hold them."""

import math
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.messages import Message, json_text
from cardsim._game.deck import json_number

if TYPE_CHECKING:
    import pandas as pd


def finite(number: float) -> float | None:
    """For JSON, which has no NaN."""
    return number if math.isfinite(number) else None


def json_cell(content: object) -> object:
    return json_number(content) if isinstance(content, Decimal) else content


def estimate_data(estimate: Estimate, name: str = "value") -> dict[str, float | None]:
    return dict(zip((name, "low", "high"), map(finite, estimate), strict=True))


def messages_data(messages: list[Message], texts: str, codes: str) -> dict[str, list[str]]:
    return {texts: [*map(json_text, messages)], codes: [each.code for each in messages]}


def frame(
    rows: list[dict[str, Any]], index: str | None = None, columns: list[str] | None = None
) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(rows, columns=columns if rows or index is None else [index])
    return table if index is None else table.set_index(index)
