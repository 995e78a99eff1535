"""The sheets and cells of an .ods workbook.

A few bytes can repeat a cell a billion times, and the libraries that read .ods expand them all.
"""

import contextlib
import datetime
import io
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from cardsim._deck_io.reading.grid import MAX_LINES

TABLE, OFFICE, TEXT, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "text", "style")
)
_WIDEST = 2**14  # A spreadsheet's own limit.


class Sheet(NamedTuple):
    name: str
    is_hidden: bool
    node: Element


def document_of(content: bytes) -> Element:
    return fromstring(zipfile.ZipFile(io.BytesIO(content)).read("content.xml"))


def sheets_of(document: Element) -> list[Sheet]:
    hiding = {
        style.get(STYLE + "name")
        for style in document.iter(STYLE + "style")
        for properties in style
        if properties.get(TABLE + "display") == "false"
    }
    return [
        Sheet(name, node.get(TABLE + "style-name") in hiding, node)
        for node in document.iter(TABLE + "table")
        if (name := node.get(TABLE + "name"))
    ]


def filled_rows(sheet: Element) -> Iterator[tuple[range, dict[int, Element]]]:
    """For each run of equal rows: their numbers, and the cells that hold anything, by column."""
    number = 1
    for row in sheet.iter(TABLE + "table-row"):
        cells: dict[int, Element] = {}
        column = 0
        for cell in row:
            end = column + int(cell.get(TABLE + "number-columns-repeated", 1))
            if len(cell) or cell.get(OFFICE + "value-type") or cell.get(TABLE + "formula"):
                cells |= dict.fromkeys(range(column, min(end, _WIDEST)), cell)
            column = end
        following = number + int(row.get(TABLE + "number-rows-repeated", 1))
        if cells:
            yield range(number, following)[:MAX_LINES], cells
        number = following


def value_of(cell: Element) -> object:
    text = "\n".join(map(_text_of, cell.findall(TEXT + "p")))
    kind = cell.get(OFFICE + "value-type")
    if kind in ("float", "percentage", "currency") and not text.startswith(("#", "Err:")):
        return float(cell.attrib[OFFICE + "value"])
    if kind == "boolean":
        return cell.get(OFFICE + "boolean-value") == "true"
    if kind == "date":
        with contextlib.suppress(ValueError):
            moment = datetime.datetime.fromisoformat(cell.get(OFFICE + "date-value", ""))
            return (
                moment.date() if moment.time() == datetime.time() else moment.replace(tzinfo=None)
            )
    return text or None


def _text_of(node: Element) -> str:
    if node.tag == TEXT + "s":
        return " " * min(int(node.get(TEXT + "c", 1)), 100)
    if sign := {TEXT + "tab": "\t", TEXT + "line-break": "\n"}.get(node.tag):
        return sign
    return (node.text or "") + "".join(_text_of(child) + (child.tail or "") for child in node)
