"""What a seat is told, and the states that are sampled from it."""

import random
from collections import Counter

import pytest
from open_spiel.python.algorithms.get_all_states import get_all_states

import cardsim
from cardsim import openspiel
from tests.frontends.openspiel.tables import (
    SWITCHES,
    after,
    miniature,
    retold,
    shown,
    small_game,
    walk,
)

pytestmark = pytest.mark.integration


def known_to(state, seat):
    """The rules' account of what a player knows, which shares no code with the adapter's."""
    return str(
        [
            event[:2]
            if event[0] == "last-card" or (event[0] in ("draw", "fold") and event[1] != seat)
            else [*event[:2], sorted(event[2])]
            if event[0] == "lay"
            else event
            for event in state.position.events
        ]
    )


@pytest.fixture(scope="module")
def every_state():
    game = openspiel.load_game(miniature())
    return list(get_all_states(game, include_chance_states=True, to_string=str).values())


def leaks(states, telling):
    """How many states a seat is told apart from one that differs only in hidden cards."""
    first, found = {}, 0
    for state in states:
        for seat in range(state.num_players()):
            told = telling(state, seat)
            found += first.setdefault((seat, known_to(state, seat)), told) != told
    return found


def test_nothing_hidden_is_told_anywhere_in_a_whole_game_tree(every_state):
    assert {"fold", "last-card", "tiebreak"} <= {
        event[0] for state in every_state for event in state.position.events
    }
    assert leaks(every_state, shown) == 0


@pytest.mark.parametrize(
    "leaky",
    [
        lambda state, seat: sorted(state.position.hands[1 - seat]),
        lambda state, seat: [card < 0 for card in state.position.slots(1 - seat)],
        lambda state, seat: sorted(state.position.table),
        lambda state, seat: sorted(state.position.piles[seat]),
    ],
    ids=["rival's hand", "rival's slots", "folded card", "won cards"],
)
def test_the_leak_test_can_fail(every_state, leaky):
    assert leaks(every_state, leaky) > 0


def test_an_information_state_forgets_nothing(every_state):
    for seat in (0, 1):
        known = {known_to(state, seat) for state in every_state}
        assert len({state.information_state_string(seat) for state in every_state}) == len(known)


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.parametrize("switches", SWITCHES)
def test_a_resampled_state_is_a_legal_game_that_looks_the_same(players, switches):
    game, generator, changed = small_game(players, **switches), random.Random(0), 0
    states = [state for seed in range(3) for state in walk(game, seed)]
    for state in [*generator.sample(states, 40), states[-1]]:
        seat = generator.randrange(players)
        twin = state.resample_from_infostate(seat, generator.random)
        assert known_to(twin, seat) == known_to(state, seat)
        assert shown(twin, seat) == shown(state, seat)
        assert str(after(game, twin.history())) == str(twin)
        changed += str(twin) != str(state)
    assert changed > 20


def test_resampling_depends_on_the_seed_and_not_on_hidden_cards():
    state = list(walk(small_game(3), 0))[30]
    twin = state.resample_from_infostate(1, lambda: 0.1)
    samples = [each.resample_from_infostate(1, lambda: 0.7).history() for each in (state, twin)]
    assert state.history() != twin.history() != samples[0] == samples[1]


def test_a_forced_fold_rules_out_just_the_hands_that_could_have_answered():
    cards = [("A", 5), ("A", 1), ("A", 2), ("A", 3), ("B", 2), ("B", 1), ("B", 5)]
    deck = cardsim.Deck([cardsim.Card("C", element, [value]) for element, value in cards], ["x"])
    game = openspiel.load_game(deck, cardsim.Rules(hand_size=2))
    # Seat 0 holds cards 0 and 1 and lays the 5; seat 1 holds 2 and 4, and folds.
    state, sampler = after(game, [1, 0, 1, 2, 4, 1, 4]), random.Random(0).random
    hands = Counter(
        tuple(sorted(state.resample_from_infostate(0, sampler).history()[3:5])) for _ in range(1000)
    )
    assert set(hands) == {(2, 4), (2, 5), (3, 4), (3, 5), (4, 5)}
    assert all(150 < count < 250 for count in hands.values())


def test_a_fold_that_very_few_hands_explain_can_be_resampled():
    game = openspiel.load_game(cardsim.random_deck(24))
    # The only hands that could fold in the first round hold card 23, which is laid in the third.
    actions = (
        "4 8 15 22 11 6 3 10 16 23 17 10 36 0 5 19 12 14 4 2 0 0 6 "
        "13 4 8 13 0 0 5 1 2 21 18 9 32 0 5 5 20 7 20 33 0 2 0 9"
    )
    state = after(game, map(int, actions.split()))
    sampler = random.Random(0).random
    for _ in range(30):
        assert 23 in state.resample_from_infostate(0, sampler).history()[6:11]


@pytest.mark.parametrize("lineup", [["random"] * 2, ["greedy"] * 4])
def test_a_long_full_game_can_be_resampled(lineup):
    rules = cardsim.Rules(mode="full", max_rounds=80)
    end = retold(cardsim.replay(lineup, rules=rules))
    twin = end.resample_from_infostate(0, random.Random(0).random)
    assert end.position.rounds == 80
    assert shown(twin, 0) == shown(end, 0)
