"""What libraries built on Gymnasium expect beyond its own checks."""

import numpy as np
import pytest

import cardsim
from tests.support import python

pytestmark = pytest.mark.integration


def test_the_registered_id_needs_no_import():
    code = "import gymnasium; env = gymnasium.make('cardsim.envs:cardsim/Game-v1')"
    code += "; print(env.reset(seed=1)[1]['game'])"
    assert python("-c", code).out == "0\n"


def test_without_a_seed_each_copy_gets_games_of_its_own():
    import gymnasium

    def first_sights(make, **reset):
        return len({make().reset(**reset)[0].tobytes() for _ in range(3)})

    assert first_sights(lambda: cardsim.envs.gym_env(seed=0)) == 1
    for make in (
        cardsim.envs.gym_env,
        lambda: cardsim.envs.vector_env(4),
        lambda: gymnasium.make("cardsim/Game-v1", opponents="random"),
        lambda: gymnasium.make_vec("cardsim/Game-v1", 4, render_mode=None),
    ):
        assert (first_sights(make), first_sights(make, seed=5)) == (3, 1)


def test_the_seed_that_was_picked_is_told_and_gives_the_same_games():
    envs = cardsim.envs
    for make in (envs.gym_env, lambda **seed: envs.vector_env(2, **seed), envs.aec_env):
        env = make()
        twin = make(seed=env.np_random_seed)
        assert env.np_random_seed != make().np_random_seed
        sights = [(each.reset() or each.last())[0] for each in (env, twin)]
        np.testing.assert_equal(*sights)
        env.reset(seed=7)
        assert env.np_random_seed == 7


def test_masks_and_final_scores():
    env = cardsim.envs.gym_env(["greedy", "greedy"])
    _, info = env.reset(seed=2)
    while "scores" not in info:
        assert env.action_masks().tolist() == (info["action_mask"] == 1).tolist()
        *_, terminated, _, info = env.step(env.action_masks().argmax())
    lowest = cardsim.envs.policy_strategy(lambda observations, masks: masks.argmax(axis=1))
    assert terminated
    assert info["scores"].tolist() == cardsim.replay([lowest, "greedy", "greedy"], seed=2).scores


def test_the_vector_environments_own_masks_can_be_sampled():
    env = cardsim.envs.vector_env(16)
    env.action_space.seed(0)
    _, infos = env.reset()
    for kind in (np.asarray, tuple, lambda masks: env.action_masks()):
        actions = env.action_space.sample(kind(infos["action_mask"]))
        assert infos["action_mask"][np.arange(16), actions].all()
        *_, infos = env.step(actions)
