"""One small deck, and ways to save a table in each format."""

import csv
import io
import json
import re
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import xlwt

import cardsim
from cardsim._design.printing.faces import faces_of

HEADER = ["name", "element", "strength", "speed"]
ROWS = [
    ["Imp", "fire", 3, 7.5],
    ["Old Eel", "None", -1, 1200],
    ["Café Ox", "NA", 10, 0.25],
    ["Newt", "fire", 0, 2],
]
TABLE = [HEADER, *ROWS]
DECK = cardsim.Deck(
    [cardsim.Card(name, element, rest) for name, element, *rest in ROWS], HEADER[2:]
)


def _cards(stats):
    return [
        {"name": name, "element": element, "art": {"width": 9}, "s": stats(values)}
        for name, element, *values in ROWS
    ]


JSON_SHAPES = {
    "nested": _cards(lambda values: dict(zip(HEADER[2:], values, strict=True))),
    "nested twice": _cards(lambda values: {"base": dict(zip(HEADER[2:], values, strict=True))}),
    "pairs": _cards(lambda values: [*zip(HEADER[2:], values, strict=True)]),
    "names and values": _cards(
        lambda values: [
            {"id": index, "name": HEADER[2 + index], "value": values[index]} for index in range(2)
        ]
    ),
    "rows": {"title": "Beasts", "columns": HEADER, "cards": ROWS},
    "rows under a header": TABLE,
}


def text(table=TABLE, separator=",", end="\n", **options):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator=end, **options).writerows(table)
    return content.getvalue()


def as_json(table=TABLE):
    return json.dumps([dict(zip(table[0], row, strict=False)) for row in table[1:]])


def xlsx(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def xls(**sheets):
    book, content = xlwt.Workbook(), io.BytesIO()
    for name, table in sheets.items():
        sheet = book.add_sheet(name)
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if cell == "#DIV/0!":
                    sheet.row(row).set_cell_error(column, cell)
                else:
                    sheet.write(row, column, cell)
    book.save(content)
    return content.getvalue()


def ods(**sheets):
    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind = 'office:value-type="string"'
        if not isinstance(value, str):
            kind = f'office:value-type="float" office:value="{value}"'
        shown = escape(str(value)).replace(" ", "<text:s/>")
        return f"<table:table-cell {kind}><text:p>{shown}</text:p></table:table-cell>"

    # As real files do, every sheet is padded out to the program's limits.
    pad = '<table:table-cell table:number-columns-repeated="16000"/>'
    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(
            f"<table:table-row>{''.join(map(cell, row))}{pad}</table:table-row>" for row in table
        )
        + f'<table:table-row table:number-rows-repeated="1048000">{pad}</table:table-row>'
        + "</table:table>"
        for name, table in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {"content.xml": f"<office:document-content {spaces}>{tables}</office:document-content>"}
    )


def hidden(ods_content, sheet):
    style = (
        '<style:style xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" '
        'style:name="t2"><style:table-properties '
        'table:display="false"/></style:style>'
    )
    tag = f'<table:table table:name="{sheet}"'
    return edited(ods_content, tag.encode(), f'{style}{tag} table:style-name="t2"'.encode())


def strict(workbook):
    for kind in (b"spreadsheetml", b"officeDocument"):
        usual = b"http://schemas.openxmlformats.org/%s/2006/" % kind
        workbook = edited(workbook, usual, b"http://purl.oclc.org/ooxml/%s/" % kind)
    return workbook


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def edited(workbook, old, new):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in files.values())
    return zipped({name: data.replace(old, new) for name, data in files.items()})


def load(content, file="deck.csv", **choices):
    """In the current folder."""
    with open(file, "wb") as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
    return cardsim.load_deck(file, **choices)


def stored(content, **values):
    """Give formulas, by their cells' names, the values that a spreadsheet would have stored."""
    for name, value in values.items():
        kind = ' t="str"' * isinstance(value, str)
        cell = rf'<c r="{name}"[^>]*>(<f[^>]*/>|<f.*?</f>)(?:<v ?/>|<v></v>)'
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = (
                archive.read(part).decode() for part in archive.namelist() if "sheets/" in part
            )
            match = next(filter(None, (re.search(cell, part) for part in parts)))
        new = f'<c r="{name}"{kind}>{match[1]}<v>{value}</v>'
        content = edited(content, match[0].encode(), new.encode())
    return content


def shown(deck):
    """Each card's values, as its printed face and the workbench show them."""
    return [list(face.values.values()) for face in faces_of(deck)]


def formatted(table, formats, save=xlsx):
    """A workbook whose columns, by their indices, have these number formats."""
    if save is xls:
        book, content = xlwt.Workbook(), io.BytesIO()
        sheet = book.add_sheet("Cards")
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                style = xlwt.easyxf(num_format_str=formats.get(column, "General"))
                sheet.write(row, column, cell, style)
    else:
        book, content = openpyxl.load_workbook(io.BytesIO(xlsx(Cards=table))), io.BytesIO()
        for row in book.active.iter_rows(min_row=2):
            for column, number_format in formats.items():
                row[column].number_format = number_format
    book.save(content)
    return content.getvalue()


def part(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()
