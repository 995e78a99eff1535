"""A document as plain text."""

import textwrap
from collections.abc import Sequence

from cardsim._common.messages import Message, with_language
from cardsim._common.text import aligned, printable
from cardsim._document.blocks import Block, Bullets, Command, Drawing, Facts, Findings, Item, Table

_WIDTH = 100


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
