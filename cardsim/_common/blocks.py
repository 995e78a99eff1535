"""An account of paragraphs and tables, shown as text in a terminal or as HTML in a notebook."""

import html
import textwrap
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from cardsim._common.messages import Message, speaking, with_language
from cardsim._common.text import aligned, printable

_WIDTH = 100


class Columns(NamedTuple):
    """A table whose first row is its header."""

    rows: Sequence[Sequence[str | Message]]
    right: Collection[int] = ()


class Drawing(NamedTuple):
    """Lines whose every character must stay in its place."""

    lines: Sequence[str]


# Anything else is a paragraph of lines.
Block = Sequence[str | Message] | Columns | Drawing


def as_text(blocks: Sequence[Block]) -> str:
    def lines(block: Block) -> list[str]:
        if isinstance(block, Columns):
            return aligned(block.rows, block.right)
        if isinstance(block, Drawing):
            return [*map(printable, block.lines)]
        return [part for line in block for part in _wrapped(printable(str(line)))]

    return "\n\n".join("\n".join(lines(block)) for block in blocks if block)


def _wrapped(line: str) -> list[str]:
    if line.startswith("cardsim "):
        return [with_language(line)]  # A command must stay whole, to be copied.
    indent = "  " if line.startswith("- ") else ""
    return textwrap.wrap(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def as_html(blocks: Sequence[Block]) -> str:
    def marked(block: Block) -> str:
        if isinstance(block, Drawing):
            return f'<pre style="line-height: 1">{html.escape(as_text([block]))}</pre>'
        if not isinstance(block, Columns):
            lines = (html.escape(printable(with_language(str(line)))) for line in block)
            return f"<p>{'<br>'.join(lines)}</p>"
        header, *rows = block.rows
        body = html_row(header, "th", block.right) + "".join(
            html_row(r, "td", block.right) for r in rows
        )
        return f'<table style="margin-left: 0">{body}</table>'

    # The classes stop a notebook from reading dollar signs in names as mathematics.
    content = "".join(marked(block) for block in blocks if block)
    return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


def html_row(cells: Sequence[str | Message], tag: str, right: Collection[int]) -> str:
    marked = (
        f'<{tag} style="text-align: {"right" if column in right else "left"}">'
        f"{html.escape(printable(str(cell)))}</{tag}>"
        for column, cell in enumerate(cells)
    )
    return f"<tr>{''.join(marked)}</tr>"


class Spoken:
    """A result that keeps to the language in which it was asked for."""

    _language: str | None = None

    def _spoken_in(self, language: str | None) -> Self:
        vars(self).update(_language=language)
        return self


class Account(Spoken):
    """A result that prints as its blocks."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        with speaking(self._language):
            return as_text(self._blocks())

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return as_html(self._blocks())
