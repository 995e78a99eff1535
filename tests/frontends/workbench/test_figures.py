"""The figures, suggestions, rules and games that the workbench shows."""

import dataclasses
import re
import threading

import pytest

import cardsim
from cardsim._common.context import Caller, called_by, check_cancelled
from cardsim._frontends.workbench.bench import Task, Worker
from cardsim._frontends.workbench.draft import Draft
from cardsim._frontends.workbench.figures import arrows, measures_of
from cardsim._game.edits import rows_of
from cardsim._measure import metrics
from tests.frontends.workbench.sheets import monsters_csv


@pytest.fixture
def opened(tab):
    tab.drop(monsters_csv(), ("m.toml", b'file = ""\nplayers = 2'))
    return tab


def test_the_figures_are_those_of_cards(opened):
    opened.cells("edit", [0, "0", "1"], [0, "1", "1"])
    opened.act("cards", "players", players=3)
    rows = opened.settled("cards")["grid"]["rows"]
    effects = cardsim.cards(opened.download("sheet"), players=3).cards()
    assert [row["effect"]["key"] for row in rows] == effects.tier_effect.tolist()
    for row, verdict in zip(rows, effects.tier_verdict, strict=True):
        assert row["effect"]["table"] or row["effect"]["verdict"] == verdict
    assert rows[0]["effect"]["change"].startswith("↓")

    opened.act("versions", "save", name="tamed")
    assert {row["effect"]["change"] for row in opened.settled("cards")["grid"]["rows"]} == {""}


def test_figures_of_an_earlier_deck_are_marked_until_new_ones_come(opened):
    before, release = opened.settled("cards")["grid"], threading.Event()
    bench, started = opened.bench, threading.Event()
    with bench.lock:
        bench.live.want(Task(lambda **_: (started.set(), release.wait())))
    started.wait()
    waiting = opened.cells("edit", [0, "0", "1"])
    release.set()
    assert (before["state"], waiting["grid"]["state"]) == ("settled", "stale")
    assert "Out of date" in waiting["text"]
    assert opened.settled("cards")["grid"]["rows"][0]["effect"] != before["rows"][0]["effect"]


def test_the_tile_and_the_comparison_count_the_same_uneven_cards(opened, monkeypatch):
    monkeypatch.setattr("cardsim._design.tables._PATIENCE", 0.06)

    def on_the_tile():
        tile = opened.settled("cards")["text"].partition('id="check-even_cards"')[2]
        return int(re.search(r"\(now (\d+) uneven", tile)[1])

    opened.act("goals", "goal", goal="players", end=["2", "2"])  # A comparison is at one table.
    before = on_the_tile()
    opened.cells("stand_out", [0, "name"])
    assert opened.settled("cards")["grid"]["rows"][0]["effect"]["verdict"] == "exempt"
    counts = [before, on_the_tile()]
    opened.act("versions", "save", name="legendary")
    opened.cells("edit", *([card, column, "9"] for card in (4, 5) for column in "012"))
    counts.append(on_the_tile())
    assert counts[0] != counts[1] != counts[2]

    for version in (0, 1):
        opened.act("versions", "compare", before=version, after=-1)
        opened.settled("versions")
        page = opened.download("compare").read_text("utf-8")
        sides = dict(re.findall(r"(Before|After): (\d+) cards? (?:is|are) too strong", page))
        assert sides == {"Before": str(counts[version]), "After": str(counts[2])}


def test_every_metric_that_applies_is_shown_even_a_new_one(opened, monkeypatch):
    def shown():
        text = opened.settled("cards")["text"]
        return dict(re.findall(r'id="metric-(\w+)"><dt[^>]*>(.*?)<', text))

    new = dataclasses.replace(metrics.FIRST_SEAT, name="new", short_label="A new metric")
    monkeypatch.setattr(metrics, "METRICS", (*metrics.METRICS, new))
    names = {metric.name for metric in metrics.METRICS}
    assert shown().keys() == names - {"last_seat", "unfinished", "player_out", "sitting_out"}
    opened.act("cards", "players", players=3)
    opened.act("rules", "use", setting=["mode=full", "at_cap=count", "max_rounds=30"])
    assert shown().keys() == names
    assert (shown()["player_out"], shown()["new"]) == ("Player out", "A new metric")


def test_chance_is_not_shown_as_a_change():
    draft = Draft(None, rows=rows_of(cardsim.sample_deck().cards, range(60)))
    first, *others = (
        measures_of(draft, cardsim.cards(games=5000, seed=seed), {}) for seed in range(6)
    )
    assert [arrows(first, other, looks=1) for other in others] == [{}] * 5


def test_quick_edits_leave_no_queue():
    lock = threading.Condition()
    worker, finished, started, done = Worker(lock), [], threading.Event(), threading.Event()

    def task(number):
        def work(cancel, **_):
            started.set()
            if number < 19:
                cancel.wait(60)
            with called_by(Caller(cancel=cancel)):
                check_cancelled()
            finished.append(number)
            done.set()

        return Task(work, number)

    for number in range(20):
        with lock:
            worker.wanted.clear()
            worker.want(task(number))
        started.wait()
    done.wait(30)
    worker.close()
    assert finished == [19]


def suggestions(tab):
    text = tab.settled("suggestions")["text"]
    return re.findall(
        r'"suggestion-(\d+)"><th scope="row">(.*?)</th><td>(.*?): \S+ → (.*?) <', text
    )


@pytest.mark.integration
def test_an_accepted_suggestion_is_made_and_a_rejected_one_does_not_come_back(opened):
    ask = {"edits": 5, "allow": "values", "bold": "on"}
    opened.act("suggestions", "ask", **ask)
    first, second, *_ = suggestions(opened)
    assert first[1] == "Пес"
    assert re.search(r'class="figure strong">\+\d', opened.look("suggestions")["text"])
    opened.decide("reject", first[0])
    opened.decide("accept", second[0])
    row = next(row for row in opened.grid() if row[0] == second[1])
    assert row[4 + ["Сила", "Розум", "Магія"].index(second[2])] == second[3]
    assert not {first, second} & {*suggestions(opened)}

    opened.act("cards", "undo")
    opened.act("suggestions", "ask", **ask)
    again = [suggestion[1:3] for suggestion in suggestions(opened)]
    assert len(again) == len(opened.bench.asked["suggestions"].task.result.edits()) > 0
    assert first[1:3] not in again


@pytest.mark.integration
def test_rules_are_judged_by_the_goals_and_fit_finds_some_that_meet_them(opened):
    opened.act("goals", "goal", goal="players", end=["2", "2"])
    opened.act("goals", "goal", goal="minutes", end=["8", "12"])
    table = opened.settled("rules")["text"].partition('id="variants"')[2]
    assert re.findall(r'<td class="(met|missed)"', table)[0] == "missed"
    opened.act("rules", "fit")
    fitted = opened.settled("rules")["text"].partition('id="use-fitted1')[2].partition("</form>")[0]
    opened.act("rules", "use", setting=re.findall(r'name="setting" value="(.*?)"', fitted))
    table = opened.settled("rules")["text"].partition('id="variants"')[2]
    assert re.findall(r'<td class="(met|missed)"', table)[0] == "met"


def test_the_page_of_a_game_names_no_card_that_is_hidden(opened, monkeypatch):
    monkeypatch.setattr("secrets.randbelow", lambda limit: 987654321)
    opened.act("rules", "set", switch="hand_size", value="3")
    answer, looks = opened.act("play", "deal", rival="greedy", seat="last"), 0
    sitting = opened.bench.kept["play"]
    while view := sitting.view:
        events = (
            event for event in view.history if event[0] in ("draw", "lay", "fold", "tiebreak")
        )
        seen = {
            card for *_, cards in events for card in (cards if isinstance(cards, list) else [cards])
        }
        allowed = {view.deck.cards[number].name for number in seen - {None}}
        assert set(re.findall(r"Звір \d+|Пес", str(answer))) <= allowed
        assert "987654321" not in str(answer)
        offered = re.findall(r'name="move" value="(\d+)"', answer["text"])
        assert sorted(map(int, offered)) == [move.number for move in view.legal_moves]
        opened.act("play", "hint", turn=sitting.turn)
        hinted = opened.settled("play")["html"]
        assert (hinted.count("★ "), hinted.count("%</button>")) == (1, len(offered))
        answer, looks = opened.act("play", "move", move=offered[0], turn=sitting.turn), looks + 1
    assert looks > 1
    assert "The game is over" in answer["text"]
    opened.headers = {"Accept-Language": "uk"}
    monkeypatch.setattr("cardsim._research.positions.evaluation._MOST_WORLDS", 50)
    opened.act("play", "review", turn=sitting.turn)
    page = opened.settled("play")["html"]
    assert "Везіння" in page
    assert "data:image/svg+xml" in page


def test_a_ukrainian_browser_gets_ukrainian_and_names_stay_text(opened):
    opened.headers = {"Accept-Language": "uk-UA,uk;q=0.9,en;q=0.8"}
    opened.cells("edit", [0, "name", "<ж>"], [1, "element", "<ж>"], [2, "tier", "<ж>"])
    opened.act("versions", "save", name="<ж>")
    names = {
        "cardsim",
        "csv",
        "toml",
        "Tab",
        "utf",
        "windows",
        "koi",
        "PDF",
        "Letter",
        "Tabletop",
        "Simulator",
        "screentop",
        "Sheet",
        "edit",
    }
    for screen in ("file", "goals", "cards", "rules", "suggestions", "play", "versions", "export"):
        page = opened.settled(screen)["html"]
        assert "<ж" not in page
        text = re.sub(r"<[^>]*>", " ", page)
        assert (screen, set(re.findall(r"[A-Za-z]{3,}", text)) - names) == (screen, set())
