"""The table of decisions, and running a run again."""

from pathlib import Path

import pandas as pd
import pytest

import cardsim
from tests.support import PlainRandom, same_games

DECIMALS = cardsim.Deck(
    [
        cardsim.Card(f"c{n % 20}", "abc"[n % 20 % 3], [n % 20 / 4, 3 - n % 20 % 7])
        for n in range(24)
    ],
    ["x", "y"],
)


def row_of(record, position):
    """From the record and the plain view alone."""
    view = position.view
    (move,) = (move for move in view.legal_moves if move.number == position.played)
    winners = [event[1] for event in record.events if event[0] == "win"]
    scores = [
        pile + held * (view.rules.mode == "full")
        for pile, held in zip(view.pile_sizes, view.hand_sizes, strict=True)
    ]
    has_moved = any(turn.seat == view.seat for turn in view.turns)
    situation = "opening" if view.opens else "raising" if has_moved else "answering"
    element = move.cards[0].element if move.kind == "lay" else view.laid_elements[view.seat]

    def names(cards):
        return tuple(card.name for card in sorted(cards))

    return {
        "seat": view.seat,
        "strategy": record.strategies[view.seat],
        "round": view.round,
        "situation": "folding"
        if not view.lays
        else "alone"
        if sum(view.in_round) == 1
        else situation,
        "attribute": view.attribute,
        "hand": names(view.hand),
        "target": view.target,
        "best_total": max(each.total for each in view.legal_moves),
        "lead": scores[view.seat] - max(scores[: view.seat] + scores[view.seat + 1 :]),
        "stock_size": view.stock_size,
        "choices": len(view.legal_moves),
        "move": move.number,
        "kind": move.kind,
        "cards": names(move.cards),
        "card_count": len(move.cards),
        "total": move.total,
        "reserve": sum(card.element == element for card in {*view.hand} - {*move.cards}),
        "won_round": winners[view.round - 1] == view.seat,
        "win": (view.seat in record.winners) / max(1, len(record.winners)),
    }


@pytest.mark.parametrize(
    ("lineup", "settings"),
    [
        (["greedy", "random"], {}),
        (
            ["tactician", PlainRandom, "child"],
            {"deck": DECIMALS, "rules": cardsim.Rules(concede="any-time")},
        ),
        (["random", "thrifty"], {"rules": cardsim.Rules(mode="full", hand_size=7, max_rounds=30)}),
    ],
)
def test_every_row_agrees_with_the_games_record(lineup, settings):
    results = cardsim.simulate(lineup, 7, **settings)
    rows = [
        {"game": record.game, "decision": decision, **row_of(record, position)}
        for record in map(results.replay, range(7))
        for decision, position in enumerate(record._positions())
    ]
    assert results.decisions().to_dict("records") == rows


@pytest.mark.parametrize("lineup", ["greedy,random", "tactician,random"])
def test_a_stored_run_gives_any_range_of_its_games(folder, monkeypatch, lineup):
    monkeypatch.setattr("cardsim._analysis.storage.parts.games_per_part", lambda settings: 10)
    monkeypatch.setattr("cardsim._analysis.simulate.plot_files", lambda results: {})
    whole = cardsim.simulate(lineup, 35).decisions()
    cardsim.simulate(lineup, 35, out="run")
    stored = cardsim.load("run")
    pd.testing.assert_frame_equal(stored.decisions(), whole)
    for games, condition in (
        (range(9, 21), "9 <= game < 21"),
        (33, "game == 33"),
        (range(30, 99), "game >= 30"),
    ):
        pd.testing.assert_frame_equal(
            stored.decisions(games), whole.query(condition).reset_index(drop=True)
        )
    for bad in (35, range(0, 9, 2), [1, 2], range(3, 3), -1):
        with pytest.raises(cardsim.InputError, match="range"):
            stored.decisions(bad)
    monkeypatch.setattr("cardsim._analysis.results._MOST_DECISIONS", 100)
    with pytest.raises(cardsim.InputError, match="some of its games"):
        stored.decisions()
    assert stored.rerun()


SOURCE = """
import cardsim
class Mine(cardsim.Strategy):
    late: int = 9
    def choose(self, view):
        return view.legal_moves[-(view.round >= self.late and view.target > {})]
"""


def test_a_rerun_confirms_the_games_or_says_what_changed(folder, monkeypatch):
    monkeypatch.setattr("cardsim._analysis.simulate.plot_files", lambda results: {})
    Path("mine.py").write_text(SOURCE.format(99))
    before = cardsim.simulate({"a": "mine.py", "b": "random", "c": PlainRandom}, 60, out="run")
    stored, given = cardsim.load("run"), {"c": PlainRandom}
    with pytest.raises(cardsim.InputError, match=r"rerun\(\{'c': strategy"):
        stored.rerun()
    assert (stored.rerun(given).changes, bool(stored.rerun(given)), bool(before.rerun())) == (
        [],
        True,
        True,
    )

    Path("mine.py").write_text(SOURCE.format(99).replace("= 9", "= 10"))
    harmless = stored.rerun(given)
    assert harmless
    assert [each.code for each in harmless.changes] == ["rerun.code", "rerun.parameter"]

    Path("mine.py").write_text(SOURCE.format(20) + "# Longer.")
    after = cardsim.simulate({"a": "mine.py", "b": "random", "c": PlainRandom}, 60)
    moves_before, moves_after = (
        run.decisions().groupby("game")["move"].agg(list) for run in (before, after)
    )
    differing = [game for game in range(60) if moves_before[game] != moves_after[game]]
    found = stored.rerun(given)
    assert not found
    assert 0 < len(differing) < 60
    assert (found.differing, found.first_differing) == (len(differing), differing[0])
    assert "code or data of a has changed" in str(found)


@pytest.mark.parametrize("name", ["format-1-short", "format-1-full"])
def test_a_run_of_the_first_release_has_decisions(name):
    stored = cardsim.load(Path(__file__).with_name(name))
    assert len(stored.decisions()) == stored.summary()["decisions"]


def test_a_runs_strategies_are_a_line_up():
    results = cardsim.simulate("tactician:nerve=1,greedy,tactician:nerve=1", 30)
    assert results.strategies[0] == "tactician:nerve=1.0#1"
    assert same_games(results, cardsim.simulate(results.strategies, 30))
