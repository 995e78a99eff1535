"""A workbook as a designer keeps it: a title, numbers, totals by formula, copies and notes."""

import openpyxl

ELEMENTS, TIERS = ("Вогонь", "Вода", "Земля"), ("звичайна", "звичайна", "рідкісна")
HEADER = "№ Назва Стихія Рідкість Сила Розум Магія Разом К-сть Примітки"
CARDS, FIRST_ROW = 30, 4


def _cards():
    """For each: its name, element and tier, its values, and its copies."""
    for number in range(CARDS):
        bonus = 2 * (number // 3 % 3 == 2)
        values = [bonus + 1 + (number * step + step // 2) % 7 for step in (2, 3, 5)]
        name, values = ("Пес", [10, 10, 9]) if number == 0 else (f"Звір {number}", values)
        yield [name, ELEMENTS[number % 3], TIERS[number // 3 % 3]], values, 1 + (number == 1)


def monsters_csv():
    """The same cards as a file's name and content, which is much quicker to read."""
    lines = ["Назва,Стихія,Рідкість,Сила,Розум,Магія,К-сть"]
    lines += [",".join(map(str, [*labels, *values, copies])) for labels, values, copies in _cards()]
    return "m.csv", "\n".join(lines).encode()


def monsters(path, **cells):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Потвори"])
    sheet.append([])
    sheet.append(HEADER.split())
    for number, (labels, values, copies) in enumerate(_cards()):
        total = f"=SUM(E{number + FIRST_ROW}:G{number + FIRST_ROW})"
        note = "з лісу" if number == 2 else None
        sheet.append([number + 1, *labels, *values, total, copies, note])
    sheet.append([None, "Усього карт", *[None] * 6, f"=SUM(I{FIRST_ROW}:I{CARDS + FIRST_ROW - 1})"])
    for cell, value in cells.items():
        sheet[cell] = value
    book.create_sheet("Нотатки")["A1"] = "Не забути про коробку"
    book.save(path)
    return path
