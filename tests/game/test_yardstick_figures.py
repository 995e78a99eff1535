"""The figures come from an independent C implementation of the default rules, on deck-60.csv."""

import json
import math
from pathlib import Path

import pytest

import cardsim
from tests.generators import quick_and_thorough
from tests.support import DECK_60

FIGURES = Path(__file__).with_name("yardstick-figures.jsonl").read_text().splitlines()
# Some sixty figures are compared, so one of them being 3 standard errors out would be no surprise.
STANDARD_ERRORS = 4


@pytest.mark.parametrize(
    "row", [json.loads(line) for line in FIGURES], ids=lambda row: f"{row['seats']}-{row['mode']}"
)
@quick_and_thorough("short_games", 20_000, 400_000)
def test_figures_agree_within_sampling_error(row, short_games):
    games = cardsim.simulate(
        [{"g": "greedy", "r": "random"}[letter] for letter in row["seats"]],
        games=short_games if row["mode"] == "short" else short_games // 20,
        deck=DECK_60,
        rules=cardsim.Rules(mode=row["mode"]),
        seats="fixed",
    ).games
    wins = games.filter(regex=r"^win_\d")
    ours = {f"win_share_seat_{seat}": wins[name].mean() for seat, name in enumerate(wins)} | {
        "rounds": games["rounds"].mean(),
        "tied_rounds": games["tied_rounds"].mean(),
        "drawn": ((wins > 0).sum(axis=1) > 1).mean(),
        "unfinished": (wins.sum(axis=1) == 0).mean(),
    }
    for name, value in ours.items():
        error = row[name]["sd"] * math.sqrt(1 / len(games) + 1 / row["games"])
        assert value == pytest.approx(row[name]["mean"], abs=STANDARD_ERRORS * error), name
    assert games["turns"].mean() == pytest.approx(
        row["turns_per_game"], rel=0.025 * math.sqrt(400_000 / short_games)
    )
