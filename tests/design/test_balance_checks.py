"""What `balance` proposes must stand up on fresh deals, and go the way that was asked."""

from types import SimpleNamespace

import numpy as np
import pytest

import cardsim
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.models import EditedDeck
from cardsim._design.balance.proposing import Proposal, Proposer
from cardsim._design.balance.search import Guards, Unevenness
from cardsim._design.balance.validation import Validator
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import TIED_ROUNDS
from cardsim._running.runner import Runner
from tests.design.decks import planted
from tests.support import DECK_60


def proposing(monkeypatch, *answers):
    """In place of the search's: lists of edits, each a card's number, an attribute and a value."""

    def proposals(self, most_edits, targets):
        allowed = self._allowed
        choices = list(zip(allowed.cards, allowed.columns, allowed.numbers, strict=True))
        for edits in answers:
            yield Proposal([], list(map(choices.index, edits)), np.zeros(len(allowed.original)))

    monkeypatch.setattr(Proposer, "proposals", proposals)


def test_edits_that_fresh_deals_show_to_be_harmful_are_dropped(monkeypatch):
    proposing(monkeypatch, [(3, attribute, 30) for attribute in range(4)])
    deck = planted(monster=8)
    found = cardsim.balance(deck, ranges=(0, 30), steps=2, bold=True, games=5000)
    assert found.deck == deck
    assert "on fresh deals" in found.summary()["findings"][0]


@pytest.mark.integration
def test_the_next_best_answer_is_kept_if_the_best_does_not_stand_up(monkeypatch):
    proposing(monkeypatch, [(10, 0, 48), (10, 1, 48)], [(3, 0, 4), (3, 1, 4)])
    found = cardsim.balance(planted(monster=12), ranges=(0, 48), steps=2, bold=True, games=60_000)
    assert found.edits()["card"].tolist() == ["Monster", "Monster"]


def test_edits_that_make_no_difference_are_dropped(monkeypatch):
    deck = planted(monster=40)
    proposing(monkeypatch, [(3, 0, 48)])
    found = cardsim.balance(deck, ranges=(0, 48), steps=2, bold=True, games=5000)
    assert found.deck == deck
    assert "no detectable difference" in found.summary()["findings"][0]


@pytest.mark.integration
@pytest.mark.parametrize(("further", "verdict"), [(-1, "lower"), (1, "higher")])
def test_the_length_moves_toward_its_target(further, verdict):
    now = cardsim.simulate(["tactician"] * 2, 20_000, deck=DECK_60).summary()["rounds"]["mean"]
    found = cardsim.balance(DECK_60, 20, rounds=now + further, bold=True, games=30_000)
    rounds = found.checks().query("measure == 'rounds'").iloc[0]
    assert rounds["verdict"] == verdict
    assert further * rounds["difference"] > 0.1


@pytest.mark.integration
def test_an_even_deck_is_edited_for_its_length_alone():
    now = cardsim.simulate(["tactician"] * 2, 20_000).summary()["rounds"]["mean"]
    checks = cardsim.balance(None, 20, rounds=now + 1, games=30_000).checks()
    verdicts = checks.groupby("measure")["verdict"].first()
    assert verdicts["rounds"] == "higher"
    assert verdicts["spread"] != "lower"


def test_a_target_that_is_missed_is_told(monkeypatch):
    proposing(monkeypatch)
    summary = cardsim.balance(DECK_60, tie_rate=0.01, rounds=50, games=500).summary()
    assert summary["finding_codes"][1:] == ["balance.tie_rate_not_met", "balance.rounds_not_met"]


def test_the_tolerance_decides_whether_a_fine_card_was_spoiled(monkeypatch):
    proposing(monkeypatch, [(3, attribute, 1) for attribute in range(1, 6)])
    deck = planted(monster=6, dud=6)
    options = {"edits": 5, "ranges": (1, 10), "max_change": 9, "games": 20_000}
    strict, lax = (cardsim.balance(deck, tolerance=limit, **options) for limit in (0.02, 0.2))
    assert "a card that was fine" in strict.summary()["findings"][0]
    assert "a card that was fine" not in lax.summary()["findings"][0]


@pytest.mark.parametrize(
    ("players", "mended", "is_refused"), [(2, 5, True), (5, 2, True), (5, 3, False)]
)
def test_a_card_may_slip_only_at_a_table_that_was_not_searched(players, mended, is_refused):
    def verdicts(*values):
        rows = [
            SimpleNamespace(
                label=card, value=value, is_counted=True, standing="strong" if value else "fine"
            )
            for card, value in enumerate(values)
        ]
        return SimpleNamespace(cards=rows, trial=SimpleNamespace(plan=table(players)))

    def table(size):
        return SimpleNamespace(players=size)

    validator = Validator(None, [], [table(2)], None, {}, 0.02)
    old, new = verdicts(0, *[0.05] * mended), verdicts(0.05, *[0] * mended)
    assert validator._spoils_cards(old, new) == is_refused


@pytest.fixture
def proposer(monkeypatch):
    """It plays nothing more, and gives every deck the games of the unedited one."""
    plan = tables.table_plan("tactician", 2, DECK_60, None, 0)
    allowed = AllowedEdits(plan.deck, (), [], 10)
    runner, slack = Runner(1, lambda progress: None), np.zeros(len(allowed.cards))
    proposer = Proposer(runner, [plan], 1, allowed, 60_000, 0.02, slack)

    def play_each(decks, share):
        proposer._played += [
            proposer._original._replace(edits=edits, features=EditedDeck(proposer._features, edits))
            for edits in decks
        ]

    monkeypatch.setattr(proposer, "_play_each", play_each)
    return proposer


def test_where_no_proposal_helps_each_edit_is_played_before_it_is_kept(proposer, monkeypatch):
    """In this made-up game only edits of the first two attributes help, which no model can tell."""
    columns = proposer._allowed.columns

    def unevenness(self, deck):
        return 1 - 0.1 * len(deck.edits) if all(columns[deck.edits] < 2) else 2

    monkeypatch.setattr(Unevenness, "measured", unevenness)
    edits = next(proposer.proposals(4, {})).others
    assert len(edits) == 4
    assert all(columns[edits] < 2)


def test_a_target_is_pursued_by_the_model(proposer, monkeypatch):
    """In this made-up game, ties fall as values rise, and nothing else changes."""
    allowed = proposer._allowed
    rises = allowed.numbers - allowed.original_grid[allowed.cards, allowed.columns]

    def losses(guards, deck):
        return np.r_[-0.03 * rises[deck.edits].sum(), np.zeros(len(guards.guards) - 1)]

    monkeypatch.setattr(Guards, "losses", losses)
    monkeypatch.setattr(Unevenness, "measured", lambda self, deck: 0.8 if deck.edits else 1)
    best = next(proposer.proposals(4, {"tied_rounds": Goal(TIED_ROUNDS, high=0.01)}))
    assert rises[best.others].tolist() == [2] * 4  # The most that a gentle edit may add.


def test_more_ties_are_no_gain_just_because_a_limit_allows_them(monkeypatch):
    """These edits surely add ties, and so few games show no narrower spread."""
    cards = [cardsim.Card(f"c{n}", f"e{n % 4}", [5 if n > 3 else 6]) for n in range(40)]
    proposing(monkeypatch, [(0, 0, 5), (1, 0, 5)])
    monkeypatch.setattr(Validator, "_guards_passed", lambda self, check: [])
    found = cardsim.balance(cardsim.Deck(cards, ["a"]), tie_rate=0.99, games=1000)
    assert found.summary()["finding_codes"][0] == "balance.edits_did_nothing"
