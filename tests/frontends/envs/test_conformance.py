"""PettingZoo's and Gymnasium's own checks."""

import numpy as np
import pytest

from cardsim import envs
from tests.frontends.envs.playing import FULL, SHORT, scatter

pytestmark = [
    pytest.mark.integration,
    pytest.mark.parametrize("players", [2, 3, 6]),
    pytest.mark.parametrize("rules", [SHORT, FULL], ids=["short", "full"]),
]


# The check excuses PettingZoo's own masked games from these by name.
@pytest.mark.filterwarnings("error", "ignore:Observation (space for each|is not a NumPy)")
def test_pettingzoo_accepts_the_turn_based_environment(players, rules, capsys):
    from pettingzoo.test import api_test, seed_test

    env = envs.aec_env(players, rules=rules)
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)
    api_test(env, num_cycles=1000)
    seed_test(lambda: envs.aec_env(players, rules=rules), num_cycles=50)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
def test_gymnasium_accepts_the_plain_environment(players, rules):
    from gymnasium.utils.env_checker import check_env

    opponents = ["greedy"] * (players - 1)
    env = envs.gym_env(opponents, rules=rules, on_illegal="replace", render_mode="ansi")
    env.action_space.seed(0)
    check_env(env)
    assert env.reset()[0] in env.observation_space


@pytest.mark.filterwarnings("error")
def test_the_vector_environment_steps_as_gymnasiums_own_does(players, rules):
    from gymnasium.utils.env_checker import data_equivalence
    from gymnasium.vector import SyncVectorEnv

    opponents = ["random"] * (players - 1)
    ours = envs.vector_env(1, opponents, rules=rules)
    theirs = SyncVectorEnv([lambda: envs.gym_env(opponents, rules=rules)])
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    observations, infos = ours.reset(seed=3)
    assert data_equivalence((observations, infos), theirs.reset(seed=3), exact=True)
    while infos["game"][0] < 4:
        actions = scatter(observations, infos["action_mask"])
        *arrays, infos = ours.step(actions)
        *expected, expected_infos = theirs.step(actions)
        assert all(map(np.array_equal, arrays, expected))
        assert data_equivalence(infos, expected_infos, exact=True)
        observations = arrays[0]
        assert observations in ours.observation_space


def test_gymnasiums_vector_wrapper_counts_the_episodes(players, rules):
    from gymnasium.wrappers.vector import RecordEpisodeStatistics

    env = envs.vector_env(8, ["random"] * (players - 1), rules=rules, on_illegal="replace")
    env = RecordEpisodeStatistics(env)
    env.action_space.seed(0)
    env.reset(seed=0)
    ended = 0
    for _ in range(100):
        _, rewards, terminated, truncated, infos = env.step(env.action_space.sample())
        for row in np.flatnonzero(terminated | truncated):
            assert infos["episode"]["r"][row] == rewards[row]
            ended += 1
    assert ended >= 8
