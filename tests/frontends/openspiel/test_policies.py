import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, expected_game_score, exploitability

import cardsim
from cardsim import openspiel
from tests.frontends.openspiel.tables import miniature, small_game, walk
from tests.strategies.test_kinds import BatchMixed, CompiledMixed
from tests.support import BatchGreedy, PlainGreedy, PlainRandom

pytestmark = pytest.mark.integration


def test_every_kind_of_strategy_gives_the_same_policy():
    game = small_game(3)
    policies = [openspiel.as_policy(game, each) for each in ("greedy", PlainGreedy, BatchGreedy)]
    turns = [state for seed in range(4) for state in walk(game, seed) if state.is_player_node()]
    compiled, plain, batch = ([policy(state) for state in turns] for policy in policies)
    assert compiled == plain == batch
    assert any(len(probabilities) > 1 for probabilities in compiled)


@pytest.mark.parametrize("first", ["tactician", "random", "child", CompiledMixed, BatchMixed])
def test_a_policys_exact_value_is_what_simulation_finds(first):
    game = openspiel.load_game(miniature())
    policies = [openspiel.as_policy(game, name) for name in (first, "greedy")]
    value = expected_game_score.policy_value(game.new_initial_state(), policies)[0]
    results = cardsim.simulate([first, "greedy"], 200_000, deck=miniature(), seats="fixed", jobs=1)
    assert results.win_rates()["win_share"].iloc[0] == pytest.approx((1 + value) / 2, abs=0.004)


def test_cfr_in_cpp_becomes_less_exploitable_than_thrifty():
    game = openspiel.load_game(miniature())
    tree = pyspiel.convert_to_cached_tree(game)
    solver = pyspiel.CFRPlusSolver(tree)
    for _ in range(30):
        solver.evaluate_and_update_policy()
    thrifty = exploitability.nash_conv(game, openspiel.as_policy(game, "thrifty")) / 2
    assert 0 <= pyspiel.exploitability(tree, solver.average_policy()) < thrifty / 5


def test_cfr_in_python_converges():
    game = openspiel.load_game(miniature((1, 2, 3, 4)))
    solver = cfr.CFRPlusSolver(game)
    before = exploitability.exploitability(game, solver.average_policy())
    for _ in range(5):
        solver.evaluate_and_update_policy()
    assert exploitability.exploitability(game, solver.average_policy()) < before / 5


def test_a_strategy_that_draws_its_own_moves_is_refused():
    game = openspiel.load_game(miniature())
    with pytest.raises(cardsim.InputError, match="moves at random"):
        exploitability.nash_conv(game, openspiel.as_policy(game, PlainRandom))


def test_an_equilibrium_that_is_seated_wins_what_it_should():
    deck = miniature((1, 2, 3, 4))
    game = openspiel.load_game(deck)
    solver = cfr.CFRPlusSolver(game)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    policies = [solver.average_policy(), openspiel.as_policy(game, "random")]
    value = expected_game_score.policy_value(game.new_initial_state(), policies)[0]
    seated = openspiel.BotStrategy(lambda game, seat, seed: policies[0])
    results = cardsim.simulate([seated, "random"], 2000, deck=deck, seats="fixed")
    assert results.win_rates()["win_share"].iloc[0] == pytest.approx((1 + value) / 2, abs=0.03)


def test_another_game_is_refused():
    with pytest.raises(cardsim.InputError, match="not a cardsim game"):
        openspiel.as_policy(pyspiel.load_game("kuhn_poker"), "greedy")


class PlainMemory(cardsim.Strategy):
    moves = 0

    def choose(self, view):
        self.moves += 1
        return view.legal_moves[self.moves % 2]


class CompiledMemory(cardsim.CompiledStrategy):
    def prepare(self, deck, rules, players):
        self.moves = 0

    def choose(self, view):
        self.moves += 1
        return view.move(self.moves % 2)


@pytest.mark.parametrize("strategy", [PlainMemory, CompiledMemory])
def test_a_strategy_with_a_memory_is_refused_not_misjudged(strategy):
    game = openspiel.load_game()
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    with pytest.raises(cardsim.InputError, match="no such memory"):
        openspiel.as_policy(game, strategy).action_probabilities(state)
    for name in ("greedy", "thrifty", "counter", "tactician", "learned"):
        assert max(openspiel.as_policy(game, name).action_probabilities(state).values()) == 1
