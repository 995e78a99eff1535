"""summary.csv: the tables of a run or tournament in one long sheet."""

import csv
import io
import math

import pandas as pd

from cardsim._analysis.results import Results
from cardsim._analysis.summary import SECONDS_PER_TURN
from cardsim._text import spreadsheet_text
from cardsim._tournaments.results import Tournament


def _tournament_tables(results: Tournament) -> dict[str, pd.DataFrame]:
    matrix = results.win_matrix()
    return {
        "rating (Elo)": results.ratings(),
        "win share by strategy": results.win_rates(),
        "finishes ahead of opponent": matrix,
        "unfinished with opponent": matrix[["unfinished_rate"]].assign(low=math.nan, high=math.nan),
    }


def _run_tables(results: Results) -> dict[str, pd.DataFrame]:
    return {
        "win share by strategy": results.win_rates("strategy"),
        "win share by seat": results.win_rates("seat"),
        "win share by strategy and seat": results.win_rates("both"),
        "mean winning margin (cards)": results.margins(),
        "game length": results.lengths(),
        "rounds until a player is out": results.eliminations(),
        "share of ties and draws": results.ties(),
        "share of rounds tied, by attribute": results.ties("attribute"),
        "share of ties, by depth": results.ties("depth"),
        "how games unfold": results.unfolding(),
        "win share of the player in front, by round": results.leader_chances(),
    }


def summary_sheet(results: Results | Tournament) -> bytes:
    tables = _run_tables(results) if isinstance(results, Results) else _tournament_tables(results)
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
