"""Delimited text, with its encoding and separator; and records, as in JSON and DataFrames."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cardsim._common import Data, InputError, Message, Option, from_spreadsheet_text, input_error

from ..reading.choices import Choices
from ..reading.columns import split_titles
from ..reading.grid import (
    MAX_COLUMNS,
    SPACE,
    WIDE_GAP,
    Grid,
    JsonPath,
    Row,
    check_size,
    clean,
    collect_rows,
    is_number,
    is_quantity,
)
from ..reading.vocabulary import NAME, TEXT, TIER, bare, roles_in, word

# In order of preference: a comma or a space is the likeliest to be part of a cell.
_SEPARATORS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "gap": WIDE_GAP,
    "space": SPACE,
}
# What spreadsheet programs write: Unicode, and the code pages of Windows, MS-DOS and the Mac.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 850, 852, 866)),
    *("gb18030", "big5hkscs", "mac-roman", "mac-cyrillic"),
)
_SAMPLE_SIZE = 2**17 - 2  # Less than the longest cell that the csv module takes.
_SAMPLE_ROWS = 200
_WORD = re.compile(rb"[@-\xff]+")
_AS_LIKELY = 0.7  # Of the best guess's confidence.


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and its encoding."""
    encoding = encoding or _likely_encoding(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except (LookupError, TypeError):
        raise input_error(
            "deck.no_such_encoding",
            "There is no encoding {encoding!r}. Try utf-8, utf-16, windows-1251 or windows-1252.",
            encoding=encoding,
        ) from None
    except ValueError:
        raise input_error(
            "deck.wrong_encoding",
            "It is neither a workbook nor text in {encoding}. Save the deck as .xlsx or as .csv "
            "in UTF-8, or name its encoding with {encoding=}.",
            encoding=encoding,
        ) from None


def _likely_encoding(content: bytes) -> str:
    import chardet

    # English headers would mislead it. Text with zero bytes is UTF-16, and cannot be cut up.
    words = dict.fromkeys(word for word in _WORD.findall(content) if not word.isascii())
    sample = content if b"\0" in content else b" ".join(words)
    best, *others = chardet.detect_all(
        sample, ignore_threshold=True, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS
    )
    encoding = (best["encoding"] or "utf-8").lower() if sample else "utf-8"
    for other in others:
        if other["encoding"] and other["confidence"] >= _AS_LIKELY * best["confidence"]:
            _check_same_spelling(list(words), encoding, other["encoding"].lower())
    return encoding


def _check_same_spelling(words: list[bytes], *encodings: str) -> None:
    for letters in words:
        first, second = (letters.decode(encoding, "replace") for encoding in encodings)
        if first != second:
            raise input_error(
                "deck.ambiguous_encoding",
                "It can be read in two ways. If this word is {first!r}, add {first_option}. If it "
                "is {second!r}, add {second_option}. Or save the file as CSV in UTF-8.",
                encodings=encodings,
                first=first,
                second=second,
                first_option=Option("encoding", encodings[0]),
                second_option=Option("encoding", encodings[1]),
            )


def read_text(text: str, choices: Choices) -> Grid:
    text = text.replace("\0", "")
    separator = _chosen_separator(choices.separator)
    start = 0
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator = separator or hint[1]
        start = hint.end()
    if separator is None:
        separator = max(_SEPARATORS.values(), key=lambda sign: _fit(text[:_SAMPLE_SIZE], sign))
    rows = collect_rows(_numbered_rows(text[start:], separator))
    return Grid(rows, separator=separator, start=start)


def _numbered_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    row = 1
    width = 2
    try:
        for cells in _split(text, separator):
            width = max(width, len(cells))
            if separator != SPACE and any(_holds_a_row(cell, separator, width) for cell in cells):
                raise csv.Error
            yield row, [from_spreadsheet_text(cell) if "'" in cell else cell for cell in cells]
            row += 1
    except csv.Error:  # The module raises it too, for a cell longer than any that people type.
        raise input_error(
            "deck.unclosed_quote",
            "A quotation mark in row {row} runs on into the rows below. Close or remove it.",
            row=row,
        ) from None


def _holds_a_row(cell: str, separator: str, width: int) -> bool:
    """An unclosed quote swallows the rows that follow it, numbers and all."""
    lines = cell.splitlines()
    if len(lines) < 2:
        return False
    parts = [part for line in lines for part in line.split(separator)]
    return len(parts) > width and any(is_quantity(clean(part)) for part in parts[1:-1])


def _chosen_separator(given: object) -> str | None:
    separator = _SEPARATORS.get(str(given), "\t" if given == r"\t" else given)
    if separator in (None, WIDE_GAP, SPACE):
        return separator
    if isinstance(separator, str) and len(sign := separator.strip(" ")) == 1:
        return sign
    raise input_error(
        "deck.bad_separator",
        "{separator=} must be comma, semicolon, tab, space or one sign, not {given}.",
        in_python=(
            "{separator=} must be 'comma', 'semicolon', 'tab', 'space' or one sign, not {given}."
        ),
        given=repr(given),
    )


def _split(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text, newline="")
    if separator == WIDE_GAP:
        return (re.split(r"\s{2,}|\t", line.strip()) for line in lines)
    if separator == SPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> tuple[bool, bool, float]:
    """How well a separator splits the text: into a known header, and into rows of one width."""
    rows = list(filter(any, itertools.islice(_split(sample, separator), _SAMPLE_ROWS)))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    # Any title has spaces, and may hold the word "name"; so there the rows must match it too.
    is_loose = separator in (SPACE, WIDE_GAP)
    has_header = any(
        len(cells) > 1 and roles_in(cells) and (not is_loose or widths[len(cells)] > len(rows) / 3)
        for cells in rows
    )
    share = max(widths.values()) / len(rows) if widths else 0
    # Among those that fit well the share is left out, so that the order of preference decides.
    fits_well = share > 0.6
    return has_header and widths.total() > len(rows) / 3, fits_well, 0 if fits_well else share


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
    titles = []
    columns = []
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
    members = {}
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


def _of_objects(cards: list[Data], choices: Choices) -> Grid:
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

    def leaves_of(card: Data) -> Iterator[_Leaf]:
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
