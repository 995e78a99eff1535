import copy
import pickle

import pyspiel
import pytest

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
from tests.support import DECK_60

pytestmark = pytest.mark.integration


@pytest.mark.parametrize("players", [2, 3, 6])
@pytest.mark.parametrize("mode", ["short", "full"])
def test_openspiels_own_checks_pass(players, mode):
    game = small_game(players, mode=mode, max_rounds=10)
    checked = []
    pyspiel.random_sim_test(game, 2, serialize=True, verbose=False, state_checker_fn=checked.append)
    assert len(checked) > 20


@pytest.mark.parametrize("switches", SWITCHES)
def test_a_recorded_game_has_the_same_result(switches):
    record = cardsim.replay(["random", "greedy", "tactician"], rules=cardsim.Rules(**switches))
    state = retold(record)
    assert state.is_terminal()
    assert [seat for seat, gain in enumerate(state.returns()) if gain > 0] == list(record.winners)


def test_returns_add_up_to_zero_in_won_drawn_and_unfinished_games():
    ends = [list(walk(small_game(3), seed))[-1] for seed in range(60)]
    assert {(-0.5, -0.5, 1), (-0.5, 0.25, 0.25)} <= {tuple(sorted(end.returns())) for end in ends}
    assert all(sum(end.returns()) == 0 for end in ends)
    *_, unfinished = walk(small_game(3, mode="full", max_rounds=1), 0)
    assert unfinished.returns() == [0, 0, 0]


def test_it_loads_by_name_with_parameters():
    game = pyspiel.load_game("cardsim", {"players": 4, "hand_size": 3, "deck": str(DECK_60)})
    assert str(game) == str(openspiel.load_game(DECK_60, cardsim.Rules(hand_size=3), 4))
    assert (game.num_players(), game.num_distinct_actions()) == (4, 11)
    assert pyspiel.load_game("cardsim(mode=full)").get_parameters()["mode"] == "full"


def test_house_rules_hold_unless_others_are_given(folder):
    cardsim.save_deck(cardsim.random_deck(20), "cards.csv")
    (folder / "house.toml").write_text('file = "cards.csv"\n[rules]\nhand_size = 3\n')
    games = [
        pyspiel.load_game("cardsim", {"deck": "house.toml"}),
        pyspiel.load_game("cardsim", {"deck": "house.toml", "hand_size": 4}),
        openspiel.load_game("house.toml"),
        openspiel.load_game("house.toml", cardsim.Rules()),
    ]
    assert [game.get_parameters()["hand_size"] for game in games] == [3, 4, 3, 5]


def _serialised(state):
    text = pyspiel.serialize_game_and_state(state.get_game(), state)
    return pyspiel.deserialize_game_and_state(text)[1]


@pytest.mark.parametrize(
    "copied",
    [lambda s: s.clone(), copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s)), _serialised],
)
def test_a_copy_plays_on_alone(copied):
    game = openspiel.load_game(miniature((0.1, 0.2, 0.3, 0.4, 0.3)))
    *states, end = walk(game, 3)
    for state in states:
        before, twin = shown(state, 0), copied(state)
        assert (shown(twin, 0), twin.history()) == (before, state.history())
        for action in end.history()[state.move_number() :]:
            twin.apply_action(action)
        assert (str(twin), twin.returns()) == (str(end), end.returns())
        assert shown(state, 0) == before


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: openspiel.load_game(players=7), "from 2 to 6"),
        (lambda: openspiel.load_game(rules="full"), "cardsim.Rules"),
        (lambda: openspiel.load_game(miniature(), players=3), "too small"),
        (lambda: pyspiel.load_game("cardsim", {"mode": "long"}), "short or full"),
        (lambda: pyspiel.load_game("cardsim", {"deck": "absent.csv"}), "no deck file"),
        (lambda: pyspiel.load_game("cardsim", {"deck": "packed:abc"}), "damaged"),
        (lambda: after(small_game(), [1, 5, 5]), "not legal"),
        (lambda: after(small_game(), []).resample_from_infostate(2, float), "from 0 to 1"),
        (lambda: small_game().make_py_observer(None, {"depth": 1}), "no parameters"),
    ],
)
def test_bad_input_is_explained(mistake, message):
    with pytest.raises(cardsim.InputError, match=message):
        mistake()


def test_a_match_is_no_parameter_and_is_set_aside_aloud(folder, capsys):
    with pytest.raises(pyspiel.SpielError, match="Unknown parameter 'match'"):
        pyspiel.load_game("cardsim(match=3)")
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    (folder / "deck.toml").write_text('file = "deck.csv"\n[rules]\nmatch = 3')
    for load in (
        lambda: openspiel.load_game(rules=cardsim.Rules(match=3)),
        lambda: pyspiel.load_game("cardsim(deck=deck.toml)"),
    ):
        game = load()
        assert ("match" in game.get_parameters(), game.start.setup.rules.match) == (False, 1)
        assert capsys.readouterr().err.count("match=3 is set aside") == 1
