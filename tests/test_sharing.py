"""What people send to others names files, and not the folders above them."""

import json
import shutil
from pathlib import Path

import pytest

import cardsim
from cardsim._running.resume.checkpoints import checksum
from tests.support import ROOT, cli

STRATEGY = """
import cardsim

class Mine(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[{}]
"""


@pytest.fixture
def private(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda results: {})
    (private := folder / "Olena's secret plans").mkdir()
    shutil.copy(ROOT / "experiments" / "deck-60.csv", private / "deck.csv")
    (private / "mine.py").write_text(STRATEGY.format(0))
    return private


def test_pages_and_stored_runs_name_no_folder(private):
    deck, mine = ("--deck", private / "deck.csv"), ("--strategies", f"{private}/mine.py,random")
    for words in [
        ("run", *deck, *mine, "--games", 4, "--jobs", 1, "--out", private / "run"),
        ("tournament", *deck, *mine, "--games", 4, "--jobs", 1, "--out", private / "cup"),
        ("compare", *deck, *mine, "--set", "fire-1.speed=1", "--games", 100, "--page", "c.html"),
        ("balance", *deck, "--games", 100, "--out", private / "new.csv", "--page", "b.html"),
        ("report", *deck, "--players", "2..2", "--games", 300, "--out", "r.html"),
    ]:  # fmt: skip
        assert cli(*words).code == 0
    sent = [
        path for path in Path().rglob("*") if path.suffix in (".html", ".json", ".csv", ".parquet")
    ]
    assert [path for path in sent if path.is_file() and b"secret" in path.read_bytes()] == []
    assert "deck.csv" in Path("r.html").read_text("utf-8").partition("<pre>")[2]
    assert cardsim.load(private / "run").strategies == ["mine.py", "random"]


def test_files_of_one_name_stay_two_strategies(private):
    Path("mine.py").write_text(STRATEGY.format(-1))
    lineup = [str(private / "mine.py"), str(Path("mine.py").absolute())]
    results = cardsim.simulate(lineup, 4, jobs=1, out="run")
    assert list(results.win_rates("pooled").index) == ["mine.py (1)", "mine.py (2)"]


def test_a_checkpoint_that_names_a_folder_still_resumes(private):
    request = {"strategies": [f"{private}/mine.py", "random"], "games": 4, "jobs": 1, "out": "run"}
    cardsim.simulate(**request)
    path = Path("run/checkpoint.json")
    data = json.loads(path.read_text().replace("mine.py", json.dumps(f"{private}/mine.py")[1:-1]))
    data["sha256"] = checksum({key: data[key] for key in ("settings", "state")})
    path.write_text(json.dumps(data))
    assert cardsim.simulate(**request, resume=True).summary()["games"] == 4
