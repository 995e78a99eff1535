"""What a reading has to say: notes, and problems that stop it, each with its place in the file."""

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.reading.columns import Column
from cardsim._deck_io.reading.grid import Grid, Row, as_text, cell_name

MOST_SHOWN = 10


class Remarks:
    def __init__(self, first: Grid) -> None:
        self._grid = first
        self.notes: list[Message] = []
        # Of a deck from several sheets, by sheet: where it has each column of the table.
        self.own_columns: dict[str | None, dict[int, int]] = {}
        # Each with its position before it, and its advice after it.
        self._problems: list[tuple[tuple[str, int, int], Message, Message | None]] = []

    def note(self, wording: Message, **values: object) -> None:
        self.notes.append(wording.with_values(**values))

    def place(self, row: Row, column: Column | None = None) -> Message:
        wording = (
            Message("deck.card", "card {number}")
            if self._grid.is_records
            else Message("deck.row", "row {number}")
        )
        place = (
            Message("deck.row_of", "row {number} of {sheet}") if row.sheet else wording
        ).with_values(number=row.number, sheet=row.sheet)
        if column is None:
            return place
        index = self.own_columns.get(row.sheet, {}).get(column.index, column.index)
        wording = (
            Message("deck.place", "{row}, {title}")
            if self._grid.sheet is None
            else Message("deck.place_in_sheet", "{row}, {title} (cell {cell})")
        )
        return wording.with_values(row=place, title=column.title, cell=cell_name(row.number, index))

    def lacks(self, row: Row, column: Column) -> bool:
        """Whether the row's sheet has no such column."""
        return row.sheet is not None and column.index not in self.own_columns[row.sheet]

    def left_out(self, rows: list[Row], why: Message) -> None:
        for sheet in dict.fromkeys(row.sheet for row in rows):
            its = [row for row in rows if row.sheet == sheet]
            numbers = [row.number for row in its[:8]] + ["..."] * (len(its) > 8)
            wording = (
                Message(
                    "deck.rows_left_out_of",
                    "Left out row {rows} of {sheet} ({text!r}): {why}.",
                    "Left out rows {rows} of {sheet} ({text!r}): {why}.",
                )
                if sheet
                else Message(
                    "deck.rows_left_out",
                    "Left out row {rows} ({text!r}): {why}.",
                    "Left out rows {rows} ({text!r}): {why}.",
                )
            )
            text = as_text(its[0].filled[0])[:40]
            self.note(wording, count=len(its), rows=numbers, sheet=sheet, text=text, why=why)

    def problem(
        self, row: Row, column: Column | None, what: Message, advice: Message | None = None
    ) -> None:
        if column is not None:
            what = Message(
                "common.about",
                "{subject}: {problem}",
                subject=self.place(row, column),
                problem=what,
            )
        position = (row.sheet or "", row.number, column.index if column else 0)
        self._problems.append((position, what, advice))

    def raise_problems(self) -> None:
        if not self._problems:
            return
        problems = sorted(self._problems, key=lambda problem: problem[0])
        # A rare kind of problem must not be buried under a common one.
        firsts: dict[Message | None, int] = {}
        for index, (_, _, advice) in enumerate(problems):
            firsts.setdefault(advice, index)
        shown = sorted({*range(len(problems))[:MOST_SHOWN], *firsts.values()})
        lines = [problems[index][1] for index in shown]
        if len(problems) > len(shown):
            lines.append(
                Message("deck.more", "and {count:,} more", count=len(problems) - len(shown))
            )
        lines = [Message("deck.indented", "  {line}", line=line) for line in lines]
        fixes = [advice for advice in firsts if advice]
        raise input_error(
            "deck.problems",
            "{count:,} problem:\n{problems:lines}\n{advice:lines}",
            "{count:,} problems:\n{problems:lines}\n{advice:lines}",
            count=len(problems),
            problems=lines,
            advice=fixes,
        )
