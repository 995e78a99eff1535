"""A workbook as a designer keeps it: a title, numbers, totals by formula, copies and notes."""

import openpyxl

ELEMENTS, TIERS = ("Вогонь", "Вода", "Земля"), ("звичайна", "звичайна", "рідкісна")
HEADER = "№ Назва Стихія Рідкість Сила Розум Магія Разом К-сть Примітки"
CARDS, FIRST_ROW = 30, 4


def monsters(path, **cells):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Потвори"])
    sheet.append([])
    sheet.append(HEADER.split())
    for n in range(CARDS):
        values = [2 * (n // 3 % 3 == 2) + 1 + (n * step + step // 2) % 7 for step in (2, 3, 5)]
        name, values = ("Пес", [10, 10, 9]) if n == 0 else (f"Звір {n}", values)
        total = f"=SUM(E{n + FIRST_ROW}:G{n + FIRST_ROW})"
        labels = [n + 1, name, ELEMENTS[n % 3], TIERS[n // 3 % 3]]
        sheet.append([*labels, *values, total, 1 + (n == 1), "з лісу" if n == 2 else None])
    sheet.append([None, "Усього карт", *[None] * 6, f"=SUM(I{FIRST_ROW}:I{CARDS + FIRST_ROW - 1})"])
    for cell, value in cells.items():
        sheet[cell] = value
    book.create_sheet("Нотатки")["A1"] = "Не забути про коробку"
    book.save(path)
    return path
