"""What `balance` proposes must stand up on fresh deals, and go the way that was asked."""

import pytest

import cardsim
from cardsim._design.balance.proposing import Proposal, Proposer
from tests.design.decks import planted
from tests.support import DECK_60


def proposing(monkeypatch, *edits):
    """Put these in place of the search's answer: each a card's number, an attribute and a value."""

    def propose(self, most_edits):
        allowed = self._allowed
        choices = list(zip(allowed.cards, allowed.columns, allowed.numbers, strict=True))
        return Proposal([choices.index(edit) for edit in edits], [])

    monkeypatch.setattr(Proposer, "propose", propose)


def test_edits_that_fresh_deals_show_to_be_harmful_are_dropped(monkeypatch):
    proposing(monkeypatch, *((3, attribute, 30) for attribute in range(4)))
    deck = planted(monster=8)
    found = cardsim.balance(deck, ranges=(0, 30), steps=2, bold=True, games=5000)
    assert found.deck == deck
    assert "on fresh deals" in found.summary()["findings"][0]


def test_the_half_that_stands_up_is_kept(monkeypatch):
    proposing(monkeypatch, (3, 0, 4), (3, 1, 4), (10, 0, 48), (10, 1, 48))
    found = cardsim.balance(planted(monster=12), ranges=(0, 48), steps=2, bold=True, games=60_000)
    assert found.edits()["card"].tolist() == ["Monster", "Monster"]


def test_edits_that_make_no_difference_are_dropped(monkeypatch):
    deck = planted(monster=40)
    proposing(monkeypatch, (3, 0, 48))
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
    proposing(monkeypatch, *((3, attribute, 1) for attribute in range(1, 6)))
    deck = planted(monster=5, dud=5)
    options = {"ranges": (1, 10), "max_change": 9, "games": 20_000}
    strict, lax = (cardsim.balance(deck, tolerance=limit, **options) for limit in (0.02, 0.2))
    assert "a card that was fine" in strict.summary()["findings"][0]
    assert "a card that was fine" not in lax.summary()["findings"][0]
