"""Nothing is lost, and nobody else gets in."""

import contextlib
import os
import shutil
import socket
from pathlib import Path
from urllib.request import url2pathname

import pytest

import cardsim
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench.bench import Library
from tests.frontends.workbench.conftest import HOST, Tab
from tests.frontends.workbench.sheets import monsters, monsters_csv
from tests.support import cli

pytestmark = pytest.mark.usefixtures("no_games")


def test_work_is_there_after_a_restart(start):
    tab = start()
    tab.drop(monsters_csv())
    tab.cells("edit", [0, "0", "1,5"], [-1, "name", "Мавка"])
    tab.cells("lock", [0, "0"])
    tab.act("goals", "goal", goal="child_wins", end=["25", ""])
    tab.act("rules", "use", setting=["laps=one", "3:hand_size=4"])
    tab.act("versions", "save", name="Перша")
    work = tab.bench.work
    again = start()
    again.drop(monsters_csv())
    assert again.bench.work == work


def test_work_in_format_1_opens(start, folder):
    key = "0123456789abcdef"
    shutil.copytree(Path(__file__).with_name("work-format-1"), folder / "data" / "workbench" / key)
    tab = start(key)
    assert (tab.grid()[0][4], tab.grid()[-1][0]) == ("1.5", "Мавка")
    assert "Перша" in tab.look("versions")["text"]
    tab.download("sheet")
    assert cardsim.load_deck(tab.download("description")).rules.laps == "one"

    assert start(key).bench.work == tab.bench.work


@pytest.mark.parametrize("number", [1, 2])
def test_older_work_opens_with_all_its_marks_and_is_saved_whole(start, folder, number):
    """Format 2 has the keys of format 1, and differs only in how percentages were read."""
    key = "0123456789abcdef"
    sample = Path(__file__).with_name("work-format-1-marks")
    stored = Path(shutil.copytree(sample, folder / "data" / "workbench" / key), "work.json")
    stored.write_text(stored.read_text().replace('"format": 1', f'"format": {number}'))
    tab = start(key)
    assert (tab.grid()[0][4], tab.grid()[4][0], tab.grid()[-1][0]) == ("1.5", "Звір 5", "Мавка")
    draft = tab.bench.draft
    assert draft.whole_intent.given() == {
        "minutes": "15..20",
        "keep": ["Пес >= Звір 2"],
        "lock": ["Звір 1.Розум", "Звір 6"],
        "legendary": ["Звір 7"],
    }
    assert (draft.rules.settings, draft.rejected) == (
        ["laps=one", "3:hand_size=4"],
        {(2, ".Магія")},
    )
    assert [version.name for version in tab.bench.work.versions] == [None, "Перша"]
    tab.act("cards", "players", players=3)
    work = tab.bench.work
    assert start(key).bench.work == work


@pytest.mark.parametrize(("content", "problem"), [("{", "damaged"), ('{"format": 4}', "newer")])
def test_work_that_cannot_be_opened_is_left_alone(start, content, problem):
    tab = start()
    tab.drop(monsters_csv())
    (saved := tab.library.folder / tab.key / "work.json").write_text(content)
    assert problem in start().drop(monsters_csv())["problem"][0]
    assert saved.read_text() == content


def test_a_change_that_cannot_be_saved_is_not_made(tab, monkeypatch):
    tab.drop(monsters_csv())
    monkeypatch.setattr("cardsim._common.files.draft_in", lambda folder: folder / "gone" / "draft")
    assert "problem" in tab.cells("edit", [0, "0", "1"])
    assert tab.grid()[0][4] == "10"


def test_a_tab_cannot_overwrite_what_it_has_not_seen(tab):
    tab.drop(monsters_csv())
    other = Tab(tab.library, "other", tab.key)
    other.look("cards")
    tab.cells("edit", [0, "0", "1"])
    assert "another tab" in other.cells("edit", [0, "0", "2"])["problem"][0]
    assert other.grid()[0][4] == "1"
    assert "problem" not in other.cells("edit", [0, "0", "2"])


def test_two_workbenches_do_not_share_a_deck(tab):
    tab.drop(monsters_csv())
    with contextlib.closing(Library()) as second:
        assert "another workbench" in Tab(second).drop(monsters_csv())["problem"][0]


def test_a_file_that_changes_is_told_and_reading_it_keeps_the_work(tab):
    tab.key = tab.library.open_file(monsters(Path("m.xlsx")), Choices())
    assert "has been changed" not in tab.look("cards")["text"]
    tab.cells("edit", [0, "0", "1"])
    tab.act("goals", "goal", goal="minutes", end=["15", "20"])
    tab.cells("edit", [0, "1", "3"], [1, "name", "Лев"], [-1, "name", "Мавка"])
    tab.cells("remove", [2, "name"])
    tab.cells("lock", [1, "0"])
    bench = tab.bench
    bench.change(bench.draft.replace(rejected=frozenset({(1, ".Магія")})))
    monsters("m.xlsx", F4=2)
    assert "m.xlsx has been changed" in tab.look("cards")["text"]
    assert cardsim.load_deck(tab.download("sheet")).cards[0].values == (1, 3, 9)
    assert "has been changed" not in tab.act("cards", "read_again")["text"]
    assert tab.grid()[0][4:6] == ["1", "2"]
    assert [tab.grid()[row][0] for row in (1, 2, -1)] == ["Лев", "Звір 3", "Мавка"]
    assert tab.bench.draft.whole_intent.lock == ("Лев.Сила",)
    assert bench.draft.rejected == {(bench.draft.rows[1].id, ".Магія")}
    assert tab.bench.draft.intent.minutes == (15, 20)
    tab.act("versions", "restore", version=1)
    assert tab.grid()[0][4:6] == ["1", "3"]


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/secret/start", {"Origin": HOST}, 200),
        ("/secret/static/page.js", {"Host": "localhost:8123"}, 200),
        ("/", {}, 403),
        ("/secre/start", {}, 403),
        ("/static/page.js", {}, 403),
        ("/secret/start", {"Host": "other.test:8123"}, 403),
        ("/secret/start", {"Origin": "http://127.0.0.1:8124"}, 403),
        ("/secret/start", {"Origin": "null"}, 403),
        ("/secret/../cards", {}, 404),
    ],
)
def test_only_the_printed_address_gets_in(tab, path, headers, status):
    with tab.client.get(path, base_url=HOST, headers=headers) as response:
        assert response.status_code == status
        assert response.headers["Content-Security-Policy"].startswith("default-src 'self';")


def test_it_listens_on_loopback_with_a_new_secret_each_time(tab, monkeypatch, capsys):
    hosts = []

    def run(server):
        hosts.append(server.socket.getsockname()[0])
        server.task_dispatcher.shutdown()
        server.close()

    monkeypatch.setattr("waitress.server.BaseWSGIServer.run", run)
    for _ in range(2):
        cardsim.workbench(browser=False)
    assert hosts == ["127.0.0.1"] * 2
    secrets = {address.split("/")[3] for address in capsys.readouterr().out.splitlines()}
    assert [len(secret) for secret in secrets] == [32, 32]


def test_the_browser_is_given_a_private_file_and_not_the_secret(tab, monkeypatch, capsys):
    opened = []

    def open_in_browser(address):
        link = Path(url2pathname(address.removeprefix("file://")))
        opened.extend([address, link, link.read_text(), link.parent.stat().st_mode])

    def run(server):
        server.task_dispatcher.shutdown()
        server.close()

    monkeypatch.setattr("webbrowser.open", open_in_browser)
    monkeypatch.setattr("waitress.server.BaseWSGIServer.run", run)
    cardsim.workbench()
    (command_line, link, page, mode), address = opened, capsys.readouterr().out.strip()
    assert address.split("/")[3] not in command_line
    assert f"url={address}" in page
    assert os.name == "nt" or mode & 0o077 == 0
    assert not link.exists()


def test_an_upload_reaches_no_other_file_and_runs_no_code(tab, folder):
    cardsim.save_deck(cardsim.random_deck(12), "private.csv")
    pointer = ("deck.toml", f"file = '{folder / 'private.csv'}'".encode())
    assert "holds no cards" in tab.drop(pointer)["problem"][0]
    tab.drop(pointer, ("../../out.csv", monsters_csv()[1]))
    assert tab.grid()[0][0] == "Пес"
    assert [copy.parents[2] for copy in folder.rglob("out.csv")] == [tab.library.folder]
    Path("rival.py").write_text("open('ran', 'w')")
    assert "problem" in tab.act("play", "deal", rival="rival.py", seat="first")
    assert not Path("ran").exists()


def test_uploads_obey_the_limits(tab):
    assert "20 MB" in tab.drop(("big.csv", b"x" * (20 * 2**20 + 1)))["problem"][0]
    assert "4,096" in tab.drop(("many.csv", b"name,element,speed\n" + b"a,b,1\n" * 4097))["text"]


def test_a_mistake_on_the_command_line_is_told(tab):
    assert "none.xlsx" in cli("workbench", "none.xlsx", "--no-browser").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("workbench", "--port", taken.getsockname()[1], "--no-browser")
    assert (ran.code, "leave out --port" in ran.err) == (2, True)


def test_work_stored_when_ten_percent_was_a_tenth_opens_with_its_file_unchanged(start, folder):
    """Its file also has a column that counts up, and an element that looks like a typo."""
    key = "0123456789abcdef"
    sample = Path(__file__).with_name("work-format-1-percent")
    shutil.copytree(sample, folder / "data" / "workbench" / key)
    tab = start(key)
    assert tab.grid()[3] == ["c3", "frie", "", "1", "4", "100"]
    assert tab.download("sheet").read_bytes() == next(sample.glob("*/p.xlsx")).read_bytes()
