import json
import shlex
from unittest import mock

import pytest

import cardsim
from cardsim._common.messages import naming
from tests.design.report.decks import HOSTILE_NAMES, hostile_deck
from tests.support import cli

SHEET = "Name,Element,Speed,Size,Notes\n" + "".join(
    f"Imp {number},{'fire' if number % 2 else 'ice'},{number * 7 % 10},{number * 3 % 8},a b\n"
    for number in range(12)
)


@pytest.fixture
def sheet(folder):
    (folder / "imps.csv").write_text(SHEET)
    return "imps.csv"


@pytest.mark.integration
def test_the_page_takes_a_free_name_and_is_the_same_from_python(folder, sheet):
    (folder / "imps-report.html").write_text("mine")
    ran = cli("report", "--deck", sheet, "--games", 300, "--jobs", 1)
    assert "open imps-report-2.html" in ran.out
    assert (folder / "imps-report.html").read_text() == "mine"
    report = cardsim.report(sheet, games=300, jobs=2, out="python.html")
    assert (folder / "python.html").read_bytes() == (folder / "imps-report-2.html").read_bytes()
    with naming("flag"):
        assert str(report) in ran.out
    assert "Not attributes: Notes" in report.html
    assert "tactician in every seat" in report.html


@pytest.mark.integration
def test_the_command_on_the_page_makes_the_same_page(folder, sheet):
    flags = "--games 300 --seed 5 --rule hand_size=4 --players 3 --tolerance 0.05"
    ran = cli("report", "--deck", sheet, *flags.split(), "--strategies", "greedy,random", "--json")
    summary = json.loads(ran.out)
    assert cli(*shlex.split(summary["reproduce"])[1:], "--out", "again.html").code == 0
    assert (folder / "again.html").read_bytes() == (folder / summary["page"]).read_bytes()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out taken.html", "already exists"),
        ("--out nowhere/page.html", "there is no folder"),
        ("--out imps.csv", "must end in .html"),
        ("--tolerance 2", "give 0.02"),
        ("--games 5", "number of games"),
        ("--players 6", "cards"),
    ],
)
def test_bad_input_is_refused_before_any_game(folder, sheet, flags, message):
    (folder / "taken.html").touch()
    with mock.patch("cardsim._running.runner.play_runs", side_effect=AssertionError):
        ran = cli("report", "--deck", sheet, *flags.split())
    assert ran.code == 2
    assert message in ran.err.split("Error:")[1]
    assert {path.name for path in folder.iterdir()} == {"taken.html", "imps.csv"}


def test_names_stay_text():
    deck = hostile_deck()
    report = cardsim.report(deck, games=300, players=(2, 2))
    assert HOSTILE_NAMES[0] in str(report)
    assert report.html.count("<script") == 1
    for marked_up in (report.html, report._repr_html_()):
        assert "&lt;script&gt;document" in marked_up
        assert not any(tag in marked_up for tag in ("<img", "<b>E", "<i>"))
