import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import cardsim
from tests.design.decks import renamed
from tests.support import ROOT, cli


def test_each_point_is_the_run_that_it_stands_for():
    table = cardsim.sweep({"players": [2, 4], "laps": ["many", "one"]}, games=500, seed=3).table()
    assert list(table.columns) == ["players", "laps", "measure", "value", "low", "high", "games"]
    values = table.set_index(["players", "laps", "measure"])["value"]
    run = cardsim.simulate(
        ["tactician"] * 4, 500, seed=3, rules=cardsim.Rules(laps="one")
    ).summary()
    assert values[4, "one", "rounds"] == run["rounds"]["mean"]
    assert values[4, "one", "last_seat_edge"] == pytest.approx(run["seats"][3]["win_share"] - 0.25)


def test_a_parameter_changes_one_seat_only():
    swept = cardsim.sweep({"tactician:nerve": "0.85,5"}, games=4000).table()
    shares = swept[swept["measure"] == "win_share of tactician#1"].set_index("tactician:nerve")
    run = cardsim.simulate(["tactician:nerve=5", "tactician"], 4000).win_rates()
    assert shares.loc[5, "value"] == run["win_share"].iloc[0]
    assert shares.loc[0.85, "low"] < 0.5 < shares.loc[0.85, "high"]


@pytest.fixture
def plots_as_text(monkeypatch):
    """Rendering a figure is slow, so its texts are written in the place of the picture."""

    def save_texts(figure, file, **options):
        texts = [text.get_text() for text in figure.findobj(Text)]
        file.write("\n".join(texts).encode())

    monkeypatch.setattr(Figure, "savefig", save_texts)


@pytest.mark.usefixtures("plots_as_text")
@pytest.mark.integration
def test_a_cards_value_is_swept_to_a_sheet_and_a_plot(folder):
    cardsim.save_deck(renamed(cardsim.sample_deck(), ["=1+1"]), "deck.xlsx")
    words = ["sweep", "--deck", "deck.xlsx", "--vary", "=1+1.speed=0..40:20", "--games", 5000]
    assert cli(*words, "--vary", "count_hands=false,true", "--out", "out").code == 0
    with open("out/sweep.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "'=1+1.speed"
    effects = [float(row[3]) for row in rows if row[1:3] == ["False", "effect of =1+1"]]
    assert len(effects) == 3
    assert effects[0] < effects[2]
    assert (folder / "out/plots/sweep.png").read_text("utf-8").count("=1+1.speed")
    assert "is not empty" in cli(*words, "--out", "out").err


def test_a_mixed_table_can_grow_and_shrink():
    words = ["sweep", "--strategies=tactician,random", "--players=4", "--vary=players=2,6"]
    rows = json.loads(cli(*words, "--games", 600, "--json").out)["rows"]
    shares = [row["value"] for row in rows if row["measure"] == "win_share of tactician"]
    assert "win_share of random#1" in {row["measure"] for row in rows}
    assert shares[0] > 0.8 > shares[1] > 1 / 6


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("players=2..7", "from 2 to 6"),
        ("players=4..2", "from low to high"),
        ("players=2,2", "twice"),
        ("Pyjama Bat.speed=1,5, 2,8", "write decimals with a point"),
        ("tactician.nerve=1", "write tactician:nerve"),
        ("laps=many,few", "many or one"),
        ("max_rounds=1..999999999", "the limit is 1,000"),
        ("hand_size=a..b", "must be a number"),
    ],
)
def test_bad_grids_are_refused_before_any_game(vary, message):
    ran = cli("sweep", "--vary", vary, "--games", "1e12")
    assert ran.code == 2
    assert message in ran.err


@pytest.fixture(scope="module")
def swept():
    return cardsim.sweep({"laps": ["many", "one"], "players": [4, 2, 3]}, games=120)


def test_one_measure_is_drawn_on_the_axes_given(swept):
    figure = Figure()
    ax = figure.subplots()
    assert cardsim.plots.sweep(swept, measure="tied_rounds", ax=ax) is ax
    assert figure.axes == [ax]
    figure.savefig(io.BytesIO())
    assert [text.get_text() for text in ax.get_legend().texts] == ["many", "one"]
    rows = swept.table().query("measure == 'tied_rounds'").sort_values("players")
    for drawn, (_, line) in zip(ax.containers, rows.groupby("laps"), strict=True):
        assert drawn[0].get_xdata().tolist() == [2, 3, 4]
        assert drawn[0].get_ydata().tolist() == pytest.approx((100 * line["value"]).tolist())
    whole = Figure((15, 10))
    assert cardsim.plots.sweep(swept, whole) is whole
    assert len(whole.axes) == swept.table()["measure"].nunique()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "One panel shows one measure"),
        ({"measure": "round"}, "'rounds'.*not 'round'"),
    ],
)
def test_a_plot_of_no_one_measure_is_refused(swept, asked, message):
    with pytest.raises(cardsim.InputError, match=message):
        cardsim.plots.sweep(swept, ax=Figure().subplots(), **asked)


@pytest.mark.usefixtures("plots_as_text")
@pytest.mark.integration
def test_only_what_is_read_is_ukrainian_and_a_stored_sweep_is_redrawn_alike(folder):
    words = ["sweep", "--vary", "players=2,3", "--games", 120]
    shown = {lang: cli(*words, "--out", lang, "--lang", lang).out for lang in ("en", "uk")}
    assert "Перше місце" in shown["uk"]
    assert "±0," in shown["uk"]
    for name in ("sweep.csv", "checkpoint.json"):
        assert Path("uk", name).read_bytes() == Path("en", name).read_bytes()
    assert cli(*words, "--json", "--lang", "uk").out == cli(*words, "--json").out
    assert cli("plot", "en", "--lang", "uk", "--out", "again").code == 0
    again, uk, en = (
        Path(each, "sweep.png").read_bytes() for each in ("again", "uk/plots", "en/plots")
    )
    assert again == uk != en


@pytest.mark.usefixtures("plots_as_text")
@pytest.mark.parametrize("stored", ["format-1-sweep", "format-2-sweep"])
def test_a_sweep_stored_by_an_earlier_release_is_redrawn(folder, stored):
    """These folders are never regenerated. A new format adds one."""
    shutil.copytree(ROOT / "tests/design" / stored, "old")
    assert cli("plot", "old").code == 0
    drawn = Path("old/plots/sweep.png").read_text(encoding="utf-8").replace("\n", " ")
    assert all(text in drawn for text in ("Win share of greedy", "at 5 seconds", "laps", "many"))


def test_an_unfinished_sweep_is_not_redrawn(folder):
    shutil.copytree(ROOT / "tests/running/checkpoint-format-1/sweep", "begun")
    assert "is unfinished" in cli("plot", "begun").err
    Path("begun/sweep.csv").touch()
    assert "is unfinished" in cli("plot", "begun").err
