import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator
from open_spiel.python.policy import UniformRandomPolicy

import cardsim
from cardsim import openspiel
from tests.support import same_games

pytestmark = pytest.mark.integration
DECK = cardsim.random_deck(20)


def searcher(game, seat, seed):
    generator = np.random.RandomState(seed)
    return ISMCTSBot(game, RandomRolloutEvaluator(1, generator), 1.4, 12, random_state=generator)


@pytest.mark.parametrize(
    "make_bot",
    [
        searcher,
        lambda game, seat, seed: pyspiel.make_uniform_random_bot(seat, seed),
        lambda game, seat, seed: UniformRandomPolicy(game),
    ],
    ids=["ismcts", "bot in C++", "policy"],
)
def test_a_game_is_the_same_in_a_run_and_alone(make_bot):
    lineup = [openspiel.BotStrategy(make_bot), "greedy"]
    results = cardsim.simulate(lineup, 4, deck=DECK, seed=5, jobs=1)
    assert same_games(results, cardsim.simulate(lineup, 4, deck=DECK, seed=5, jobs=1))
    records = [cardsim.replay(lineup, 3, deck=DECK, seed=5) for _ in range(2)]
    assert records[0].events == records[1].events


def test_worker_processes_play_the_same_games():
    bot = openspiel.BotStrategy(lambda game, seat, seed: UniformRandomPolicy(game))
    runs = [cardsim.simulate([bot, "greedy"], 8, deck=DECK, jobs=jobs) for jobs in (1, 2)]
    assert same_games(*runs)


@pytest.mark.parametrize(("players", "mode"), [(2, "short"), (2, "full"), (3, "full")])
def test_a_strategy_plays_the_same_games_through_both_wrappers(players, mode):
    wrapped = openspiel.BotStrategy(lambda game, seat, seed: openspiel.as_policy(game, "tactician"))
    rules, rivals = cardsim.Rules(mode=mode, max_rounds=15), ["random"] * (players - 1)
    runs = [
        cardsim.simulate([each, *rivals], 6, deck=DECK, rules=rules, jobs=1)
        for each in (wrapped, "tactician")
    ]
    assert same_games(*runs)


def test_a_bot_that_peeks_sees_only_a_guess():
    peeks = []

    class Peeker:
        def step(self, state):
            peeks.append(set(state.history()[6:11]))
            return state.legal_actions()[0]

    lineup, right = [openspiel.BotStrategy(lambda game, seat, seed: Peeker()), "greedy"], 0
    for seed in range(20):
        peeks.clear()
        events = cardsim.replay(lineup, deck=DECK, seed=seed, seats="fixed").events
        right += len(peeks[0] & {card for _, _, card in events[6:11]})
    # By luck it names a third of the rival's hundred cards.
    assert 20 < right < 47


def test_mistakes_are_explained():
    class Stubborn:
        def step(self, state):
            return 999

    with pytest.raises(cardsim.InputError, match="a function that makes"):
        openspiel.BotStrategy(Stubborn())
    for made, message in ((None, "must return a bot"), (Stubborn(), "legal_actions")):
        with pytest.raises(cardsim.StrategyError, match=message):
            cardsim.replay([openspiel.BotStrategy(lambda *_, made=made: made), "greedy"])


def test_the_bot_that_would_crash_python_is_refused():
    def in_cpp(game, seat, seed):
        final = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT
        return pyspiel.ISMCTSBot(
            1, pyspiel.RandomRolloutEvaluator(1, 1), 1, 9, -1, final, False, False
        )

    with pytest.raises(cardsim.StrategyError, match="crashes on a game"):
        cardsim.simulate([openspiel.BotStrategy(in_cpp), "greedy"], 2, deck=DECK)
