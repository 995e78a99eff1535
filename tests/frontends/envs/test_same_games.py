"""The environments play the games of `simulate`, and show a policy what its strategy is shown."""

from collections import Counter

import numpy as np
import pytest

import cardsim
from cardsim import Rules, envs
from tests.frontends.envs.playing import FULL, SHORT, episodes, recording, scatter, win_share
from tests.support import BatchGreedy, PlainRandom

pytestmark = pytest.mark.integration

SMALL = cardsim.random_deck(13, elements=2, attributes=2, low=-3, high=3)
LARGE = cardsim.random_deck(131, elements=7, attributes=3, low=0, high=10**9)


@pytest.mark.parametrize(
    ("opponents", "table"),
    [
        (["greedy"], {"rules": SHORT}),
        (["random", "greedy"], {"rules": FULL, "seats": "fixed"}),
        ([PlainRandom, BatchGreedy, "greedy"], {"rules": SHORT}),
        (["random"], {"rules": Rules(hand_size=8, concede="any-time"), "deck": LARGE}),
        (["random"] * 2, {"rules": Rules(mode="full", hand_size=2, max_rounds=30), "deck": SMALL}),
        (["random"] * 5, {"rules": Rules(hand_size=1), "deck": SMALL}),
    ],
)
def test_the_vector_environment_plays_the_games_of_a_run(opponents, table):
    decisions, endings = episodes(envs.vector_env(5, opponents, seed=7, **table), 18)
    for game, (seat, reward, truncated) in endings.items():
        handed = []
        record = cardsim.replay([recording(handed), *opponents], game, seed=7, **table)
        assert handed == decisions[game]
        assert (seat, reward) == (record.strategies.index("learner"), win_share(record, seat))
        assert truncated == (not record.winners and record.scores[seat] > 0)


def test_mean_reward_is_the_win_share_even_if_the_learner_never_decides():
    table = {"rules": Rules(hand_size=1), "deck": SMALL, "seed": 2}
    decisions, endings = episodes(envs.vector_env(16, "greedy", **table), 200)
    assert not any(decisions.values())
    results = cardsim.simulate([envs.policy_strategy(scatter), "greedy"], 200, **table)
    rewards = [reward for _, reward, _ in endings.values()]
    assert np.mean(rewards) == pytest.approx(results.win_rates()["win_share"].iloc[0])


@pytest.mark.parametrize(
    ("players", "table", "endings"),
    [
        (2, {"rules": SHORT}, {"terminated"}),
        (
            4,
            {"rules": Rules(mode="full", hand_size=2, max_rounds=25), "deck": SMALL},
            {"terminated", "eliminated", "truncated"},
        ),
    ],
)
def test_the_turn_based_environment_plays_the_games_of_a_run(players, table, endings):
    env, met = envs.aec_env(players, seed=4, **table), set()
    for game in range(12):
        handed, decisions, moves, first_end = [], [], 0, None
        lineup = [recording(handed)] * players
        record = cardsim.replay(lineup, game, seed=4, seats="fixed", **table)
        turns = [event[1] for event in record.events if event[0] in ("lay", "fold", "pass")]
        env.reset()
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, info = env.last()
            seat, observation, mask = int(agent[-1]), seen["observation"], seen["action_mask"]
            assert info == {"game": game}
            if terminated or truncated:
                assert reward == win_share(record, seat)
                assert truncated == (not record.winners and record.scores[seat] > 0)
                met.add("terminated" if terminated else "truncated")
                first_end = moves if first_end is None else first_end
                env.step(None)
                continue
            assert (seat, reward) == (turns[moves], 0)
            if mask.sum() > 1:
                decisions.append(observation.tobytes() + mask.tobytes())
            env.step(scatter([observation], [mask])[0])
            moves += 1
        assert (decisions, moves) == (handed, len(turns))
        met |= {"eliminated"} if first_end < moves else set()
    assert met == endings


def test_a_seed_starts_the_games_again_and_no_seed_goes_on():
    env = envs.vector_env(4, seed=5)
    first, infos = env.reset()
    assert infos["game"].tolist() == [0, 1, 2, 3]
    assert env.reset()[1]["game"].tolist() == [4, 5, 6, 7]
    assert not np.array_equal(env.reset(seed=6)[0], first)
    assert np.array_equal(env.reset(seed=5)[0], first)


@pytest.mark.parametrize("rules", [cardsim.Rules(), cardsim.Rules(mode="full", max_rounds=20)])
def test_self_play_gives_every_decision_and_rewards_by_seat(rules):
    def policy(observations, masks):
        weights = np.random.RandomState(0).normal(size=(observations.shape[1], masks.shape[1]))
        return np.where(masks, observations @ weights, -np.inf).argmax(axis=1)

    env = cardsim.envs.vector_env(8, players=3, seed=5, rules=rules)
    observations, infos = env.reset()
    rewards_by_game, steps, restarting = {}, Counter(), np.zeros(8, bool)
    while not rewards_by_game.keys() >= set(range(16)):
        steps.update(infos["game"][~restarting].tolist())
        observations, rewards, won, cut, infos = env.step(
            policy(observations, infos["action_mask"])
        )
        restarting = won | cut
        assert not rewards[~won].any()
        rewards_by_game |= zip(infos["game"][restarting], rewards[restarting], strict=True)

    player = cardsim.envs.policy_strategy(policy)
    games = cardsim.simulate([player] * 3, 16, seed=5, rules=rules, seats="fixed").games
    for row in games.to_dict("records"):
        assert steps[row["game"]] == row["decisions"]
        assert rewards_by_game[row["game"]] == pytest.approx([row[f"win_{s}"] for s in range(3)])
