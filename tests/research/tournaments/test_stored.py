import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import cardsim
from tests.support import PlainRandom, cli

RELEASED = sorted(Path(__file__).parent.glob("format-*"))
AWKWARD = ["Сила", r"$\oops$", "_under", "a very long name " * 9, "=1+1", "5$ or 6$", "<b>"]


@pytest.fixture(scope="module")
def awkward():
    strategies = [type("Named", (PlainRandom,), {})() for _ in AWKWARD]
    for strategy, name in zip(strategies, AWKWARD, strict=True):
        strategy._found_as = name
    return cardsim.tournament(strategies, 3)


def test_a_stored_tournament_comes_back_whole(awkward, folder):
    cardsim.save(awkward, "kept")
    assert cardsim.load("kept").summary() == awkward.summary()
    sheet = pd.read_csv("kept/summary.csv")
    assert "=1+1" not in {*sheet["item"], *sheet["detail"]}
    assert {path.name for path in folder.glob("kept/plots/*")} == {"ratings.png", "win-matrix.png"}
    again = cli("tournament", "--strategies", "greedy,random", "--games", 10**12, "--out", "kept")
    assert (again.code, "is not empty" in again.err) == (2, True)
    assert "keeps no single games" in cli("replay", "kept").err


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("draw", [cardsim.plots.win_matrix, cardsim.plots.ratings])
def test_plots_show_names_as_typed(awkward, draw):
    figure = Figure((9, 7), layout="constrained")
    ax = figure.subplots()
    assert draw(awkward, ax) is ax
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    assert r"$\oops$" in [label.get_text() for label in ax.get_yticklabels()]
    with pytest.raises(cardsim.InputError, match="tournament returns, not a str"):
        draw("results")


@pytest.mark.parametrize("stored", RELEASED, ids=lambda path: path.name)
def test_tournaments_stored_by_earlier_releases_open_whole(stored, tmp_path, monkeypatch):
    """These folders are never regenerated. A new format adds one."""
    monkeypatch.setattr(cardsim.Tournament, "_plots", lambda *_: [])  # Other tests draw them.
    results = cardsim.load(stored)
    assert results.verdict == ("better" if "sequential" in stored.name else None)
    cardsim.save(results, tmp_path / "again")
    then, now = (pd.read_csv(place / "summary.csv") for place in (stored, tmp_path / "again"))
    pd.testing.assert_frame_equal(then, now)
    assert cardsim.load(tmp_path / "again").summary() == results.summary()


def test_plots_are_redrawn(tmp_path):
    ran = cli("plot", RELEASED[0], "--format", "svg", "--out", tmp_path)
    assert [Path(line).name for line in ran.out.splitlines()] == ["win-matrix.svg", "ratings.svg"]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", {"format": 4}, "Upgrade cardsim"),
        ("run.json", {"games": 99}, "edited"),
        ("run.json", {"kind": "run"}, "edited"),
        ("run.json", {"sequential": {}}, "edited"),
        ("blocks.parquet", {}, "not as it was written"),
        ("tables.parquet", {}, "not as it was written"),
    ],
)
def test_a_damaged_or_newer_one_gets_a_clear_message(tmp_path, name, change, message):
    copy = shutil.copytree(RELEASED[0], tmp_path / "copy")
    (copy / name).write_text(json.dumps(json.loads((copy / "run.json").read_bytes()) | change))
    ran = cli("plot", copy)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
