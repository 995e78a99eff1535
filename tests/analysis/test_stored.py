import csv
import json
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
import pytest

import cardsim
from cardsim._analysis.plots.charts import stored_figures
from tests.support import BatchRandom, PlainGreedy, cli

RELEASED = sorted(Path(__file__).parent.glob("format-*"))
TABLES = [
    ("win_rates", "strategy"),
    ("win_rates", "seat"),
    ("win_rates", "both"),
    ("margins",),
    ("lengths",),
    ("distribution",),
    ("eliminations",),
    ("ties",),
    ("ties", "attribute"),
    ("ties", "depth"),
    ("unfolding",),
    ("leader_chances",),
]


def without_plots():
    """Drawing takes most of the time that storing does."""
    return mock.patch("cardsim._analysis.plots.files.draw", return_value={})


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A run whose strategies exist only in this process, on a deck with awkward names."""
    sample = cardsim.sample_deck()
    deck = cardsim.Deck(sample.cards[:30], ["=1+1", "Сила", "$x$", "a,b", "@me", "-x"], name="Моя")
    folder = tmp_path_factory.mktemp("runs") / "new" / "run"
    settings = {"deck": deck, "rules": cardsim.Rules(mode="full", max_rounds=60), "seed": 8}
    lineup = [PlainGreedy, BatchRandom, "random"]
    with without_plots():
        results = cardsim.simulate(
            lineup, 100, out=folder, record=folder / "games.jsonl", **settings
        )
    return results, folder


@pytest.fixture
def copy(stored, tmp_path):
    return shutil.copytree(stored[1], tmp_path / "copy")


def test_a_stored_run_comes_back_whole(stored):
    results, folder = stored
    loaded = cardsim.load(folder)
    assert (loaded.summary(), loaded.deck, loaded.rules) == (
        results.summary(), results.deck, results.rules,
    )  # fmt: skip
    pd.testing.assert_frame_equal(loaded.games, results.games)
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "games.parquet"), results.games)
    for name, *arguments in TABLES:
        assert getattr(loaded, name)(*arguments).equals(getattr(results, name)(*arguments))


def test_the_current_format_is_written(stored):
    assert json.loads((stored[1] / "run.json").read_bytes())["format"] == 3


def test_a_stored_run_has_the_plots_that_suit_its_mode(stored, monkeypatch):
    charts = "cardsim._analysis.plots.charts"
    monkeypatch.setattr(f"{charts}.overview", mock.Mock())
    monkeypatch.setattr(f"{charts}.style.with_footer", mock.Mock())
    # A panel that has nothing to draw with, and ignores the failure, since drawing is slow.
    panel = mock.MagicMock()
    panel.return_value.__enter__.return_value = SimpleNamespace(ax=mock.Mock())
    panel.return_value.__exit__.return_value = True
    monkeypatch.setattr(f"{charts}.Panel", panel)
    names = [name for name, _ in stored_figures(stored[0], 5)]
    assert (len(names), "eliminations" in names, "margins" in names) == (14, True, False)


def test_any_game_is_told_without_its_strategies(stored):
    loaded = cardsim.load(stored[1])
    for record in list(cardsim.read_records(stored[1] / "games.jsonl"))[::33]:
        assert loaded.replay(record.game) == record
    assert cli("replay", stored[1], "--game", 99).out == f"{record}\n"
    assert "from 0 to 99" in cli("replay", stored[1], "--game", 100).err


def test_names_stay_text_in_the_sheet_and_in_a_notebook(stored):
    with (stored[1] / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        items = [row["item"] for row in csv.DictReader(file) if "by attribute" in row["table"]]
    assert items == ["'=1+1", "Сила", "$x$", "a,b", "'@me", "'-x"]
    deck = cardsim.Deck(stored[0].deck.cards, stored[0].deck.attributes, name="<script>")
    html = cardsim.simulate("greedy,random", 2, deck=deck)._repr_html_()
    assert "&lt;script&gt;" in html
    assert "<script>" not in html


@pytest.mark.integration
def test_the_command_at_the_end_of_a_summary_gives_its_plots(folder):
    (folder / "results").mkdir()
    ran = cli("run", "--strategies", "greedy,random", "--precision", 0.1, "--rule", "laps=one")
    summary, command = ran.out.split("For plots:\n")
    assert cli(*shlex.split(command)[1:]).out.startswith(summary)
    assert (folder / "results-2" / "plots" / "overview.png").read_bytes().startswith(b"\x89PNG")
    assert not (folder / "results-2" / "moves.parquet").exists()
    again = ("--strategies", "greedy,random", "--rule", "laps=one", "--game", 5)
    assert cli("replay", "results-2", "--game", 5).out == cli("replay", *again).out


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
@pytest.mark.integration
def test_plots_are_redrawn(copy, kind, start):
    files = json.loads(cli("plot", copy, "--format", kind, "--json").out)["files"]
    assert len(files) == len(list(copy.glob("plots/*"))) == 14
    assert all(Path(path).read_bytes().startswith(start) for path in files)


def test_nothing_of_the_users_is_overwritten(folder, stored, monkeypatch):
    (folder / "mine").mkdir()
    (folder / "mine" / "ties.png").write_text("mine")
    drawn = {"seats.png": b"new", "ties.png": b"new"}
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda *arguments, **_: drawn)
    run = ("run", "--strategies", "greedy,random", "--games", 10**12, "--out")
    for words in (
        (*run, "mine"),
        (*run, "mine/ties.png"),
        (*run, "mine/ties.png/inside"),
        (*run, stored[1]),
        ("plot", stored[1], "--out", "mine"),
        ("plot", "mine"),
    ):
        assert cli(*words).code == 2
    assert [path.read_text() for path in (folder / "mine").iterdir()] == ["mine"]


def edit(**changes):
    def change(folder):
        data = json.loads((folder / "run.json").read_text("utf-8"))
        (folder / "run.json").write_text(json.dumps(data | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit(format=4), "Upgrade cardsim"),
        (edit(format="1"), "not one of cardsim's"),
        (edit(games=99), "edited"),
        (edit(games_per_deal=1), "edited"),
        (edit(strategies=[]), "damaged"),
        (edit(deck=None), "damaged"),
        (edit(rules={"laps": 3}), "damaged"),
        (edit(seed=9), "damaged"),
        (lambda folder: (folder / "run.json").write_text("{"), "not one of cardsim's"),
        (lambda folder: (folder / "run.json").unlink(), "is unfinished"),
        (lambda folder: shutil.rmtree(folder / "moves.parquet"), "part-000000.parquet is missing"),
        (
            lambda folder: (folder / "games.parquet/part-000000.parquet").write_bytes(b"PAR1"),
            "not as it was written",
        ),
    ],
)
def test_a_damaged_or_newer_run_gets_a_clear_message(copy, damage, message):
    damage(copy)
    ran = cli("plot", copy)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize("folder", RELEASED, ids=lambda path: path.name)
def test_runs_stored_by_earlier_releases_open_whole(folder, tmp_path):
    """These folders are never regenerated. A new format adds one."""
    results = cardsim.load(folder)
    assert results.rules.match == (3 if folder.name == "format-3-match" else 1)
    if results.rules.match == 1:  # Matches have no records.
        for record in cardsim.read_records(folder / "games.jsonl"):
            assert results.replay(record.game) == record
    else:
        assert results.rerun()
    with without_plots():
        cardsim.save(results, tmp_path / "again")
    then, now = (pd.read_csv(each / "summary.csv") for each in (folder, tmp_path / "again"))
    pd.testing.assert_frame_equal(then, now)


def test_a_stored_sample_is_resumed_and_played_again(tmp_path):
    sample = Path(__file__).with_name("format-2-short")
    folder = shutil.copytree(sample, tmp_path / "run")
    (folder / "run.json").unlink()
    with without_plots():
        results = cardsim.simulate(
            "tactician,random", 7, seed=3, out=folder, record=folder / "games.jsonl", resume=True
        )
    assert results.games.equals(cardsim.load(sample).games)
    assert cardsim.load(folder).rerun()


@pytest.mark.parametrize(
    ("failure", "code"), [(RuntimeError("no latex"), 2), (KeyboardInterrupt, 130)]
)
@pytest.mark.integration
def test_the_games_and_the_summary_survive_the_plots(folder, failure, code):
    words = ("run", "--strategies", "greedy,random", "--games", 20, "--out", "kept")
    with mock.patch("cardsim._analysis.plots.charts.stored_figures", side_effect=failure):
        ran = cli(*words)
    assert (ran.code, ran.out.strip()) == (code, str(cardsim.load("kept")))
    assert "--resume" in ran.err
    (folder / "kept" / "summary.csv").write_text("my notes")
    assert cli(*words, "--resume").out.startswith(ran.out)
    assert (folder / "kept" / "plots" / "overview.png").exists()
    assert (folder / "kept" / "summary.csv").read_text() == "my notes"


def test_a_run_in_many_parts_gives_the_figures_of_one_in_memory(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.storage.parts._USUAL_PART", 600)
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda *arguments, **_: {})
    settings = {"rules": cardsim.Rules(mode="full", max_rounds=40), "games": 541}
    settings |= {"strategies": "tactician,greedy,random", "deck": cardsim.random_deck(24)}
    whole = cardsim.simulate(**settings)
    streamed = cardsim.simulate(**settings, out="streamed", keep_games=False)
    cardsim.save(whole, "saved")
    assert len(list(folder.glob("streamed/games.parquet/*"))) == 10
    for name, *arguments in TABLES:
        assert getattr(streamed, name)(*arguments).equals(getattr(whole, name)(*arguments))
    assert streamed.games.equals(whole.games)
    assert cardsim.load("saved").replay(427) == streamed.replay(427) == whole.replay(427)
    assert pd.read_parquet("streamed/games.parquet").equals(whole.games)
    # With the checksums in it, this shows that every part is the same.
    assert (folder / "saved/run.json").read_text() == (folder / "streamed/run.json").read_text()
