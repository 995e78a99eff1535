"""The blocks that a document is made of, and how they read as plain text.

A document is a list of blocks. Text is a paragraph, a list inside it is blocks that stay close
together, and None is nothing.
"""

import textwrap
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from cardsim._common import (
    Message,
    Quantity,
    Words,
    aligned,
    exact,
    local,
    printable,
    with_language,
)

from .pictures import Picture

_WIDTH = 100  # Of plain text.

Block: TypeAlias = (
    "Words | Command | Bullets | Drawing | Facts | Table | Findings | Section | Picture"
    " | Sequence[Block] | None"
)
Document = list[Block]


class Command(NamedTuple):
    """A line to copy, which must stay whole."""

    text: str


class Bullets(NamedTuple):
    items: Sequence[Words]


class Drawing(NamedTuple):
    """Lines whose every character must stay in its place."""

    lines: Sequence[str]


class Facts(NamedTuple):
    by_name: Mapping[Words, Words]


class Cell(NamedTuple):
    text: Words
    number: float | None = None  # A column with numbers is aligned right, and sorts by them.
    under: Words = ""  # In small type on a page: an interval or a remark.
    tone: str = ""  # A class of page.css.


Content = Cell | Words | Quantity | Decimal | int | None


def as_cell(content: Content) -> Cell:
    match content:
        case Cell():
            return content
        case Quantity():
            return Cell(f"{content}", content.value)
        case Decimal():
            return Cell(exact(content), float(content))
        case int():
            return Cell(local(f"{content:,}"), content)
    return Cell(content or "")


def interval_cell(figure: Quantity) -> Cell:
    return Cell(f"{figure:interval}", figure.value)


def figure_cell(figure: Quantity, tone: str = "") -> Cell:
    """For a page: the figure with its interval under it, and with true minus signs."""
    text, interval = (f"{figure:{part}}".replace("-", "−") for part in ("", "interval"))
    return Cell(text, figure.value, interval, tone)


Row = dict[Words, Content]  # By the column's heading.


class Table(NamedTuple):
    rows: Sequence[Row]
    title: Message | None = None
    is_sortable: bool = False
    remarks: Sequence[Message | None] = ()  # By row: a sentence that goes under it on a page.

    @property
    def headings(self) -> list[Words]:
        return list(self.rows[0])

    @property
    def cells(self) -> list[list[Cell]]:
        return [[as_cell(content) for content in row.values()] for row in self.rows]

    @property
    def number_columns(self) -> set[int]:
        return {
            column
            for row in self.cells
            for column, cell in enumerate(row)
            if cell.number is not None
        }


class Item(NamedTuple):
    """One finding. Its `detail` and `chart` are shown only on a page."""

    headline: Message
    text: Message | None = None
    detail: Message | None = None
    chart: Picture | None = None
    topic: str | None = None  # The anchor of the section that holds its evidence.
    source: Message | None = None
    advice: Block = None


class Findings(NamedTuple):
    """At the level "fine", only a page gives more than the headlines."""

    title: Words
    level: str
    items: Sequence[Item]


class Section(NamedTuple):
    """A part that only a page shows, unless `is_everywhere`. Those of `pictures.py` go in these."""

    blocks: Sequence[Block]
    style: str = ""  # Classes of page.css.
    title: Message | None = None
    anchor: str | None = None
    is_everywhere: bool = False


def as_text(document: Sequence[Block]) -> str:
    paragraphs = ("\n".join(_lines(block)) for block in document)
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def _lines(block: Block) -> list[str]:
    match block:
        case str() | Message():
            return _wrapped(str(block))
        case Command(text):
            return [printable(with_language(text))]
        case Bullets(items):
            return [line for item in items for line in _wrapped(f"- {item}", indent="  ")]
        case Drawing(lines):
            return [printable(line) for line in lines]
        case Facts(by_name):
            return aligned(list(by_name.items()))
        case Table(rows, title) if rows:
            texts = [[cell.text for cell in row] for row in block.cells]
            return _lines(title) + aligned([block.headings, *texts], block.number_columns)
        case Findings(title, "fine", items) if items:
            return _lines([f"{title}:", Bullets([item.headline for item in items])])
        case Findings(title, _, items) if items:
            paragraphs = [f"{title}:", *map(_told, items)]
            are_long = any(item.text for item in items)
            return as_text(paragraphs).split("\n") if are_long else _lines(paragraphs)
        case Section(blocks, title=title, is_everywhere=True):
            return as_text([title and f"{title}:", *blocks]).split("\n")
        case list():
            return [line for part in block for line in _lines(part)]
    return []


def _told(item: Item) -> Block:
    parts = [item.headline, item.text, item.source and f"{item.source}."]
    return [Bullets([" ".join(str(part) for part in parts if part)]), item.advice]


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
