"""summary.csv: the tables of a result in one long sheet."""

import csv
import io
import math
from collections.abc import Mapping

import pandas as pd

from cardsim._common.text import spreadsheet_text
from cardsim._deck_io.intent import SECONDS_PER_TURN


def summary_sheet(tables: Mapping[str, pd.DataFrame]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["table", "item", "detail", "value", "low", "high"])
    for title, table in tables.items():
        for label, *numbers in table.iloc[:, :3].itertuples():
            item, detail = label if isinstance(label, tuple) else (label, "")
            figures = [f"{number:.10g}" if math.isfinite(number) else "" for number in numbers]
            item = (
                f"minutes at {SECONDS_PER_TURN} s a turn"
                if (title, item) == ("game length", "minutes")
                else item
            )
            writer.writerow(
                [title, *(spreadsheet_text(str(each)) for each in (item, detail)), *figures]
            )
    # The byte-order mark tells a spreadsheet program that this is UTF-8.
    return text.getvalue().encode("utf-8-sig", "backslashreplace")
