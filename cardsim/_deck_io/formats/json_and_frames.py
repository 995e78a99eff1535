"""Decks given as a list of cards: JSON and DataFrames."""

import json
import re
from typing import Any

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.grid import MAX_COLUMNS, NESTED, Grid, Row, TooBigError, clean
from cardsim._game.deck import MAX_CARDS

_SHAPE = Message("deck.json_shape")
_MOST_OBJECTS, _MOST_VALUES = 16 * MAX_CARDS, MAX_COLUMNS * MAX_CARDS


def read_json(text: str, choices: Choices) -> Grid:
    # Counted before parsing, which could take a gigabyte.
    if text.count("{") + text.count("[") > _MOST_OBJECTS or text.count(",") > _MOST_VALUES:
        raise TooBigError(Message("deck.json_too_big", limit=MAX_CARDS))
    fenced = re.fullmatch(r"\s*```\w*(.*)```\s*", text, re.DOTALL)
    try:
        data = json.loads(fenced[1] if fenced else text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as problem:
        raise input_error(
            "deck.bad_json", line=problem.lineno, column=problem.colno, detail=problem.msg
        ) from None
    except (ValueError, RecursionError):
        raise input_error("deck.json_too_deep", advice=_SHAPE) from None
    cards = _cards(data)
    keys = list(dict.fromkeys(key for card in cards for key in card))
    if choices.attributes is None:
        for number, card in enumerate(cards, 1):
            for key, value in card.items():
                if isinstance(value, list | dict) and _holds_numbers(value):
                    raise input_error("deck.nested_values", card=number, key=key, advice=_SHAPE)
    _check_size(len(cards), len(keys))
    return _grid(keys, [[card.get(key) for key in keys] for card in cards])


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise input_error("deck.key_twice", key=key)
        found[key] = value
    return found


def _cards(data: Any) -> list[dict[str, Any]]:
    cards = data.get("cards") if isinstance(data, dict) else data
    if not isinstance(cards, list) or not all(isinstance(card, dict) for card in cards):
        raise input_error("deck.not_a_list", advice=_SHAPE)
    return cards


def _holds_numbers(value: object) -> bool:
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) in (int, float):
            return True
        pending += (
            item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        )
    return False


def read_frame(frame: Any) -> Grid:
    _check_size(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for position in range(frame.shape[1]):
        column = frame.iloc[:, position]
        # A float32 means the decimal that it prints as, not the longer one of its float64.
        is_narrow = str(column.dtype).lower() in ("float32", "float16")
        values = (
            [float(str(each)) for each in column.dropna().to_numpy()]
            if is_narrow
            else column.dropna()
        )
        filled = iter(values)
        columns.append([None if is_blank else next(filled) for is_blank in column.isna()])
    return _grid(list(frame.columns), [list(row) for row in zip(*columns, strict=True)])


def _check_size(cards: int, columns: int) -> None:
    if cards > MAX_CARDS:
        raise TooBigError(Message("deck.too_many_cards", count=cards, limit=MAX_CARDS))
    if columns > MAX_COLUMNS:
        raise TooBigError(Message("deck.too_many_columns", count=MAX_COLUMNS))


def _grid(header: list[Any], cards: list[list[Any]]) -> Grid:
    def cell(value: object) -> Any:
        return NESTED if isinstance(value, list | dict) else clean(value)

    rows = [
        Row(number, [cell(value) for value in values], len(header))
        for number, values in enumerate([header, *cards])
    ]
    return Grid([row for row in rows if row.filled], is_records=True)
