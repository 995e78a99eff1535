"""`player_out` is named only in `METRICS`, and every tool shows it."""

import pytest

import cardsim
from tests.support import ROOT

LABEL = "Games with a player out before the end"
TABLE = {
    "deck": cardsim.random_deck(24),
    "rules": cardsim.Rules(mode="full", max_rounds=8, at_cap="count", hand_size=3),
    "strategies": "greedy",
    "players": 3,
    "games": 100,
}


@pytest.fixture(scope="module")
def swept():
    return cardsim.sweep({"laps": ["many"]}, **TABLE)


@pytest.fixture(scope="module")
def share(swept):
    return swept.table().set_index("measure").loc["player_out", "value"]


def test_it_is_named_in_one_file():
    packages = [ROOT / "cardsim" / name for name in ("_design", "_measure", "_frontends")]
    sources = [path for package in packages for path in package.rglob("*.py")]
    naming = [path.name for path in sources if '"player_out"' in path.read_text("utf-8")]
    assert naming == ["metrics.py"]


def test_sweep(swept, share):
    assert "player_out" in [row["measure"] for row in swept.summary()["rows"]]
    assert "Player out" in str(swept)
    assert f"{share:.2%}" in str(swept)


def test_compare(share, folder):
    compared = cardsim.compare(changes={"laps": "one"}, page="page.html", **TABLE)
    assert compared.measures().loc["player_out", "before"] == share
    for shown in (str(compared), compared._repr_html_(), (folder / "page.html").read_text("utf-8")):
        assert LABEL in shown


def test_report(share):
    report = cardsim.report(**TABLE | {"players": (3, 3)})
    assert report.summary()["tables"][0]["deck"]["player_out"]["value"] == share
    assert LABEL in report.html
