"""Decks in JSON: a list of cards, each an object that may nest its values, or a row."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.reading.grid import (
    MAX_COLUMNS,
    Grid,
    JsonPath,
    check_size,
    clean,
    collect_rows,
    record_grid,
)
from cardsim._deck_io.reading.numerals import is_number, split_unit
from cardsim._deck_io.reading.vocabulary import NAME, TEXT, bare, word
from cardsim._game.cards import MAX_CARDS

_SHAPE = Message(
    "deck.json_shape",
    "A JSON deck is a list of cards, such as "
    '[{{"name": "Imp", "element": "fire", "strength": 3, "speed": 7}}].',
)
_MOST_OBJECTS, _MOST_VALUES = 48 * MAX_CARDS, MAX_COLUMNS * MAX_CARDS
_HEADER = ("columns", "header", "headers", "fields")
# The keys of an item such as {"name": "speed", "value": 3}.
_LABEL = NAME | {"attribute", "stat", "key", "label", "trait type"}
_VALUE = ("value", "val", "score", "значення")
_DEEPEST = 4
_Names = tuple[str, ...]  # Those that lead to a value, from the card down.


class _Leaf(NamedTuple):
    path: JsonPath  # Within the card.
    value: Any


def read_json(text: str, choices: Choices) -> Grid:
    # Counted before parsing, which could take a gigabyte.
    if text.count("{") + text.count("[") > _MOST_OBJECTS or text.count(",") > _MOST_VALUES:
        raise input_error(
            "deck.json_too_big",
            "It holds too much; the limit for a deck is {limit:,} cards.",
            limit=MAX_CARDS,
        )
    fenced = re.fullmatch(r"\s*```\w*(.*)```\s*", text, re.DOTALL)
    try:
        data = json.loads(fenced[1] if fenced else text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as problem:
        raise input_error(
            "deck.bad_json",
            "It is not valid JSON at line {line}, column {column} {detail:english}. JSON allows "
            "no comments, and no comma after the last item.",
            line=problem.lineno,
            column=problem.colno,
            detail=problem.msg,
        ) from None
    except (ValueError, RecursionError):
        raise input_error(
            "deck.json_too_deep",
            "It has a number too long, or lists nested too deep. {advice}",
            advice=_SHAPE,
        ) from None
    path, cards = _cards(data)
    beside = {key: data[key] for key in data if key != path[0]} if path else {}
    if all(isinstance(card, dict) for card in cards):
        grid = _of_objects(path, cards, choices)
    else:
        grid = _of_rows(
            path, cards, [beside.pop(key) for key in list(beside) if word(key) in _HEADER]
        )
    if others := [key for key, value in beside.items() if isinstance(value, list | dict) and value]:
        grid.notes.append(
            Message(
                "deck.keys_left_out",
                "Read the cards under {key!r}, and left out what is under: {others}.",
                key=path[0],
                others=others,
            )
        )
    return grid


def _of_rows(path: JsonPath, cards: list[list[Any]], headers: list[Any]) -> Grid:
    check_size(len(cards) - (not headers), max(map(len, cards)))
    if headers and isinstance(headers[0], list):
        grid = record_grid(headers[0], cards)
    else:
        grid = Grid(collect_rows(enumerate(cards, 1)))
    cells: dict[int, JsonPath] = {column: (column,) for column in range(max(map(len, cards)))}
    grid.paths = {row + 1: ((*path, row), cells) for row in range(len(cards))}
    return grid


def _without_repeats(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    members: dict[Any, Any] = {}
    for key, value in pairs:
        if key in members:
            raise input_error(
                "deck.key_twice",
                "An object has the key {key!r} twice. Keep one.",
                key=key if isinstance(key, str) else key[-1],
            )
        members[key] = value
    return members


def _cards(data: Any) -> tuple[JsonPath, list[Any]]:
    """The list of cards, and where it is."""

    def is_a_list_of_cards(value: Any) -> bool:
        return isinstance(value, list) and {*map(type, value)} in (set(), {dict}, {list})

    if is_a_list_of_cards(data):
        return (), data
    keys = [key for key in data if is_a_list_of_cards(data[key])] if isinstance(data, dict) else []
    keys = [key for key in keys if key.lower() == "cards"] or [key for key in keys if data[key]]
    if len(keys) != 1:
        raise input_error("deck.not_a_list", "It is not a list of cards. {advice}", advice=_SHAPE)
    return (keys[0],), data[keys[0]]


def _of_objects(path: JsonPath, cards: list[dict[str, Any]], choices: Choices) -> Grid:
    """What holds numbers is opened up, and each thing in it becomes a column."""
    keys = {bare(key): key for card in cards for key in card}
    check_size(len(cards), len(keys))
    chosen = [bare(str(title)) for title in split_titles(choices.attributes, list(keys))]
    opened = set()
    if not chosen or not all(title in keys or title.isdecimal() for title in chosen):
        for card in cards:
            for key, value in card.items():
                if isinstance(value, list | dict) and word(key) not in TEXT and key not in opened:
                    cells = (clean(leaf.value) for _, leaf in _leaves(value, (key,), ()))
                    if any(is_number(split_unit(cell)[0]) for cell in cells):
                        opened.add(key)

    def leaves(card: dict[str, Any]) -> Iterator[tuple[_Names, _Leaf]]:
        for key, value in card.items():
            if key not in opened:
                yield (key,), _Leaf((key,), value)
            elif value is not None:
                yield from _leaves(value, (key,), (key,))

    flat_cards = [_without_repeats(leaves(card)) for card in cards]
    columns = list(dict.fromkeys(names for card in flat_cards for names in card))
    check_size(len(cards), len(columns))
    uses = Counter(names[-1] for names in columns)
    titles = [names[-1] if uses[names[-1]] == 1 else ".".join(names) for names in columns]
    rows = [[card.get(names) or _Leaf(names, None) for names in columns] for card in flat_cards]
    grid = record_grid(titles, [[leaf.value for leaf in row] for row in rows])
    grid.groups = {index: names[:1] for index, names in enumerate(columns) if len(names) > 1}
    grid.paths = {
        index + 1: ((*path, index), dict(enumerate(leaf.path for leaf in row)))
        for index, row in enumerate(rows)
    }
    return grid


def _leaves(value: Any, names: _Names, path: JsonPath) -> Iterator[tuple[_Names, _Leaf]]:
    if isinstance(value, dict) and len(names) < _DEEPEST:
        for key, inner in value.items():
            yield from _leaves(inner, (*names, key), (*path, key))
    elif isinstance(value, list) and all(pairs := list(map(_named_value, value))):
        for index, (name, key) in enumerate(filter(None, pairs)):
            yield (*names, name), _Leaf((*path, index, key), value[index][key])
    elif isinstance(value, list) and any(type(item) in (int, float) for item in value):
        raise input_error(
            "deck.unnamed_values",
            "The numbers in {key!r} have no names. {advice}",
            key=names[-1],
            advice=_SHAPE,
        )
    else:
        yield names, _Leaf(path, value)


def _named_value(item: Any) -> tuple[str, str | int] | None:
    """The name, and the key or the position of the value."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):
        return item[0], 1
    if not isinstance(item, dict):
        return None
    texts = [key for key in item if isinstance(item[key], str) and not is_number(item[key])]
    labels = [key for key in texts if word(key) in _LABEL] or texts
    values = [key for key in item if word(key) in _VALUE] or [*item.keys() - {*texts}]
    return (item[labels[0]], values[0]) if len(labels) == len(values) == 1 else None
