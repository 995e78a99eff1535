"""What a user is told after a mistake."""

import copy
import sys

import numpy as np
import pytest

import cardsim
from cardsim import InputError, envs
from tests.frontends.envs.playing import scatter

integration = pytest.mark.integration


@pytest.mark.parametrize("make", [envs.aec_env, envs.gym_env, lambda: envs.vector_env(2)])
def test_a_missing_extra_gives_its_install_command(make, monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[pettingzoo\]"'):
        make()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: envs.policy_strategy("greedy"), "function of"),
        (lambda: envs.policy_strategy(scatter, " "), "name must be text"),
        (lambda: envs.observation_layout(7), "players must be .* 2 to 6"),
    ],
)
def test_bad_arguments_that_need_no_extra(call, message):
    with pytest.raises(InputError, match=message):
        call()


@integration
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: envs.aec_env(1), "players must be .* 2 to 6"),
        (lambda: envs.aec_env(render_mode="rgb_array"), "ansi or human or None"),
        (lambda: envs.aec_env().step(0), "Call reset"),
        (lambda: envs.aec_env().observe("player_0"), "agent must be seat_0 or seat_1"),
        (lambda: envs.gym_env([]), "opponents must be .* 1 to 5"),
        (lambda: envs.gym_env("gredy"), "Did you mean 'greedy'"),
        (lambda: envs.gym_env().render(), "render_mode='ansi'"),
        (lambda: envs.gym_env().step(0), "Call reset"),
        (lambda: envs.vector_env(0), "num_envs= must be"),
        (lambda: envs.vector_env(2, on_illegal="lose"), "raise or replace"),
        (lambda: envs.vector_env(2).step([0, 0]), "Call reset"),
        (lambda: envs.vector_env(2).reset(seed=[1, 2]), "seed must be a whole number"),
        (lambda: envs.vector_env(2).reset(options={"reset_mask": [True] * 2}), "singly"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call()


@integration
@pytest.mark.parametrize("wrong", [0, -1, 37, 2**40])
def test_an_illegal_action_changes_no_game_unless_it_is_replaced(wrong):
    strict, lenient = (envs.vector_env(3, seed=0, on_illegal=how) for how in ("raise", "replace"))
    lenient.reset()
    masks = strict.reset()[1]["action_mask"]
    lowest = masks.argmax(axis=1)
    masks[:] = 1
    actions = np.array([lowest[0], wrong, lowest[2]])
    with pytest.raises(InputError, match=f"action {wrong} is illegal in environment 1; the legal"):
        strict.step(actions)
    for malformed in (lowest[:2], lowest.astype(float)):
        with pytest.raises(InputError, match=r"one whole move number for each game, shape \(3,\)"):
            strict.step(malformed)
    assert np.array_equal(strict.step(lowest)[0], lenient.step(actions)[0])


@integration
def test_an_agent_may_try_again_after_an_illegal_action():
    env = envs.aec_env()
    env.reset()
    assert not env.observe("seat_1")["action_mask"].any()
    for action, message in ((0, "action 0 is illegal"), (None, "one whole move number")):
        with pytest.raises(InputError, match=message):
            env.step(action)
    env.step(1)
    assert env.agent_selection == "seat_1"


@integration
def test_a_finished_game_asks_for_a_reset(capsys):
    env = envs.gym_env(seed=0, on_illegal="replace", render_mode="human")
    env.reset()
    while not env.step(0)[2]:
        pass
    printed = capsys.readouterr().out
    assert printed.startswith("Round 1. Seat 0 rolled")
    assert printed.rstrip().endswith("has lost the game.")
    with pytest.raises(InputError, match="game is over"):
        env.step(0)


@integration
def test_an_opponent_that_fails_is_named():
    class Broken(cardsim.Strategy):
        def choose(self, view):
            return 1 / 0

    env = envs.vector_env(4, Broken, seats="fixed", on_illegal="replace")
    env.reset()
    with pytest.raises(cardsim.StrategyError, match=r"Broken failed in game .* ZeroDivisionError"):
        env.step([0] * 4)
    with pytest.raises(InputError, match="Call reset"):
        env.step([0] * 4)


@integration
def test_an_environment_refuses_to_be_copied():
    with pytest.raises(TypeError, match="Pass a function that makes one"):
        copy.deepcopy(envs.gym_env())
