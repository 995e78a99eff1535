"""The built-in players go by what a value can beat, and refuse rules that they cannot play."""

from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim._strategies.builtin.judged_values import judged_values
from tests.strategies.test_built_in import share
from tests.support import cli, same_games

FORMAT_1 = Path(__file__).with_name("format-1")  # The released players. Never regenerated.
CAPPED = cardsim.Rules(mode="full", max_rounds=30, at_cap="count")


def changed(change):
    sample = cardsim.sample_deck()
    cards = [
        cardsim.Card(card.name, card.element, [change(number, int(value)) for value in card.values])
        for number, card in enumerate(sample.cards)
    ]
    return cardsim.Deck(cards, sample.attributes)


def with_outlier(size):
    return changed(lambda number, value: size if number == 7 else value)


DECKS = {
    "outlier": with_outlier(1000),
    "offset": changed(lambda _, value: value + 999),
    "tail": changed(lambda number, value: value * 10 ** (number % 5 // 2)),
    "negative": changed(lambda _, value: value - 10),
    "0 to 100": cardsim.random_deck(40, low=0, high=100),
    "some negative": cardsim.random_deck(90, elements=7, low=-3, high=9),
}


@pytest.mark.parametrize("deck", ["outlier", "offset", "tail", "negative"])
def test_the_ladder_holds(deck):
    assert share("master,tactician", 2000, deck=DECKS[deck])["win_share"] > 0.55
    for name in ("tactician", "learned"):
        assert share([name, "greedy"], 2000, deck=DECKS[deck])["win_share"] > 0.49


@pytest.mark.parametrize("name", ["tactician", "learned", "master"])
def test_the_size_of_an_outlier_changes_no_game(name):
    decks = map(with_outlier, (1000, 10**6))
    assert same_games(*(cardsim.simulate([name, "greedy"], 100, deck=deck) for deck in decks))


def test_one_attribute_in_other_units_does_not_mislead_tactician():
    sample = cardsim.sample_deck()
    cards = [
        cardsim.Card(card.name, card.element, [1000 * card.values[0], *card.values[1:]])
        for card in sample.cards
    ]
    deck = cardsim.Deck(cards, sample.attributes)
    assert share("tactician,greedy", 20_000, deck=deck)["win_share"] > 0.69


@pytest.mark.parametrize("deck", DECKS)
def test_judged_values_keep_their_signs_and_their_order(deck):
    true = np.array([card.values for card in DECKS[deck].cards], int).T
    for values, judged in zip(true, judged_values(DECKS[deck], 5), strict=True):
        assert (np.sign(judged) == np.sign(values)).all()
        assert (np.diff(judged[values.argsort()]) >= 0).all()


@pytest.mark.parametrize(
    ("name", "deck", "rules", "turns"),
    [
        ("network.json", "outlier", None, 1344),
        ("network.json", "offset", CAPPED, 4515),
        ("policy.json", "outlier", None, 1404),
        ("policy.json", "negative", None, 1893),
        ("tactician", "0 to 100", None, 850),
        ("tactician", "some negative", CAPPED, 4773),
        ("learned", "0 to 100", None, 853),
        ("learned", "some negative", CAPPED, 4873),
    ],
)
def test_old_files_and_sound_players_keep_the_games_of_the_release(name, deck, rules, turns):
    name = str(FORMAT_1 / name) if name.endswith(".json") else name
    results = cardsim.simulate([name, "greedy", "greedy"], 30, deck=DECKS[deck], rules=rules)
    assert results.summary()["turns"] == turns


@pytest.mark.parametrize(
    ("name", "switch"),
    [("learned", "concede=any-time"), ("learned", "laps=one"), ("counter", "laps=one")],
)
def test_rules_that_it_cannot_play_are_refused_by_name(name, switch):
    ran = cli("run", "--strategies", f"{name},greedy", "--rule", switch)
    assert (ran.code, ran.out) == (2, "")
    assert f"{name} cannot play sensibly with the rule {switch}" in ran.err


def test_a_users_own_policy_may_play_any_rules():
    lineup, rules = [str(FORMAT_1 / "policy.json"), "greedy"], cardsim.Rules(laps="one")
    assert len(cardsim.simulate(lineup, 2, rules=rules).games) == 2


def test_chances_know_that_the_cap_is_near():
    """In the last round before the count, a big lead is safe, however long the game could be."""
    results, gaps = cardsim.simulate("master,greedy", 20, rules=CAPPED), []
    for record in map(results.replay, range(20)):
        last = cardsim.win_chances(record, worlds=0).iloc[-1]
        gaps.append(abs(last.chance - (last.seat in record.winners) / len(record.winners)))
    assert np.median(gaps) < 0.05
