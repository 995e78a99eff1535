"""Decks that are lists of records: DataFrames, and JSON with an object or a row for a card."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import split_titles
from cardsim._deck_io.reading.grid import (
    MAX_COLUMNS,
    Grid,
    JsonPath,
    Row,
    check_size,
    clean,
    collect_rows,
    is_number,
    is_quantity,
)
from cardsim._deck_io.reading.vocabulary import NAME, TEXT, TIER, bare, word

_MOST_OBJECTS_IN_A_CARD = 48
_HEADER = ("columns", "header", "headers", "fields")
# The keys of an item such as {"name": "speed", "value": 3}.
_LABEL = NAME | {"attribute", "stat", "key", "label", "trait type"}
_VALUE = ("value", "val", "score", "значення")
_DEEPEST = 4
_Names = tuple[str, ...]  # Those that lead to a value, from the card down.


class _Leaf(NamedTuple):
    names: _Names
    path: JsonPath  # Within the card.
    value: Any = None


def _record_grid(header: Sequence[object], cards: Sequence[Sequence[object]]) -> Grid:
    rows = [
        Row(number, list(map(clean, values)), len(header))
        for number, values in enumerate([header, *cards])
    ]
    return Grid([row for row in rows if row.filled], is_records=True)


def read_frame(frame: Any) -> Grid:
    check_size(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    titles, columns = [], []
    for title, column in frame.items():
        is_ordered_tier = getattr(column.dtype, "ordered", False) and word(str(title)) in TIER
        order = list(map(str, column.cat.categories)) if is_ordered_tier else []
        titles.append(f"{title} [{' < '.join(order)}]" if len(order) > 1 else title)
        values = column.dropna()
        if str(column.dtype).lower() in ("float32", "float16"):
            # It means the decimal that it prints as, not the longer one of its float64.
            values = [float(str(value)) for value in values.to_numpy()]
        filled = iter(values)
        columns.append([None if is_blank else next(filled) for is_blank in column.isna()])
    return _record_grid(titles, list(zip(*columns, strict=True)))


def read_json(text: str, choices: Choices) -> Grid:
    # Counted before parsing, which could take a gigabyte.
    objects = text.count("{") + text.count("[")
    check_size(max(objects // _MOST_OBJECTS_IN_A_CARD, text.count(",") // MAX_COLUMNS))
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
    except (ValueError, RecursionError):  # A number is too long, or lists are nested too deep.
        data = None
    path, cards = _cards(data)
    beside = {key: data[key] for key in data if key != path[0]} if path else {}
    check_size(len(cards) - 1, max(map(len, cards), default=0))  # One row may be the header.
    if all(isinstance(card, dict) for card in cards):
        grid = _of_objects(cards, choices)
    elif headers := [key for key in beside if word(key) in _HEADER and type(data[key]) is list]:
        grid = _record_grid(beside.pop(headers[0]), cards)
    else:
        grid = Grid(collect_rows(enumerate(cards, 1)))
    grid.list_path = path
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
        raise input_error(
            "deck.not_a_list",
            "It is not a list of cards, such as "
            '[{{"name": "Imp", "element": "fire", "strength": 3, "speed": 7}}].',
        )
    return (keys[0],), data[keys[0]]


def _of_objects(cards: list[dict[str, Any]], choices: Choices) -> Grid:
    """What holds numbers is opened up, and each thing in it becomes a column."""
    keys = {bare(key): key for card in cards for key in card}
    check_size(columns=len(keys))
    chosen = [bare(str(title)) for title in split_titles(choices.attributes, list(keys))]
    opened = set()
    if not chosen or not all(title in keys or title.isdecimal() for title in chosen):
        for card in cards:
            for key, value in card.items():
                if isinstance(value, list | dict) and word(key) not in TEXT and key not in opened:
                    leaves = _leaves(value, (key,), ())
                    if any(is_quantity(clean(leaf.value)) for leaf in leaves):
                        opened.add(key)

    def leaves_of(card: dict[str, Any]) -> Iterator[_Leaf]:
        for key, value in card.items():
            if key not in opened:
                yield _Leaf((key,), (key,), value)
            elif value is not None:
                yield from _leaves(value, (key,), (key,))

    flat_cards = [
        _without_repeats((leaf.names, leaf) for leaf in leaves_of(card)) for card in cards
    ]
    columns = list(dict.fromkeys(names for card in flat_cards for names in card))
    check_size(columns=len(columns))
    uses = Counter(names[-1] for names in columns)
    titles = [names[-1] if uses[names[-1]] == 1 else ".".join(names) for names in columns]
    rows = [[card.get(names) or _Leaf(names, names) for names in columns] for card in flat_cards]
    grid = _record_grid(titles, [[leaf.value for leaf in row] for row in rows])
    grid.groups = {index: names[0] for index, names in enumerate(columns) if len(names) > 1}
    grid.paths = [[leaf.path for leaf in row] for row in rows]
    return grid


def _leaves(value: Any, names: _Names, path: JsonPath) -> Iterator[_Leaf]:
    if isinstance(value, dict) and len(names) < _DEEPEST:
        for key, inner in value.items():
            yield from _leaves(inner, (*names, key), (*path, key))
    elif isinstance(value, list) and all(pairs := list(map(_named_value, value))):
        for index, (name, key) in enumerate(filter(None, pairs)):
            yield _Leaf((*names, name), (*path, index, key), value[index][key])
    elif isinstance(value, list) and any(type(item) in (int, float) for item in value):
        raise input_error(
            "deck.unnamed_values",
            'The numbers in {key!r} have no names. Write them as {{"strength": 3, "speed": 7}}.',
            key=names[-1],
        )
    else:
        yield _Leaf(names, path, value)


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
