"""Compiling the practice games takes half a minute, so most of these are left to CI."""

import json
import lzma
import threading
from pathlib import Path

import numpy as np
import pytest

import cardsim
from cardsim._engine.compiling.jit import Kernel
from cardsim._engine.compiling.structs import address, allocate, array_at
from cardsim._research.training import gradients, practice
from cardsim._research.training.gradients import Lessons
from cardsim._research.training.job import exploitability
from cardsim._research.training.network import _first_weights
from cardsim._strategies.builtin.network import layers
from cardsim._strategies.builtin.network.layers import workspace_at, workspace_size
from tests.support import PlainRandom, cli, same_games

_as_floats = array_at(np.float32)
slow = pytest.mark.integration
TINY = {"network": True, "generations": 2, "games": 200}


@slow
def test_a_network_is_learned_from_scratch_saved_and_played(folder):
    training = cardsim.train(network=True, start="scratch", generations=4, out="mine.json")
    assert training.scores().loc["tactician", "low"] > 0.53
    runs = [cardsim.simulate([each, "greedy"], 200) for each in ("mine.json", training.strategy)]
    assert same_games(*runs)
    assert list(json.loads(Path("mine.json").read_bytes())["modes"]) == ["short"]
    both = cardsim.train(
        start="mine.json", rules=cardsim.Rules(mode="full"), generations=1, games=8
    )
    assert same_games(runs[0], cardsim.simulate([both.strategy, "greedy"], 200))
    assert "Before training" in str(both)


@slow
def test_it_repeats_for_a_seed_on_any_number_of_cores():
    one, two, other = (
        cardsim.train(seed=seed, jobs=jobs, players=3, varied=True, **TINY).strategy.file_text()
        for seed, jobs in ((0, 1), (0, 3), (1, 3))
    )
    assert one == two != other


@slow
def test_a_best_response_starts_from_master_and_can_face_it():
    found = cardsim.train(against="learned", **TINY).summary()
    assert (found["start"], found["verdict"]) == ("master", "shown")
    assert found["exploitability"] > 0.03
    assert cardsim.train(against="master:search=4", **TINY).summary()["verdict"] != "shown"


@slow
def test_training_that_does_harm_says_so(monkeypatch):
    right = gradients.GRADIENTS["player"]
    backwards = lambda *given: {name: -each for name, each in right(*given).items()}  # noqa: E731
    monkeypatch.setitem(gradients.GRADIENTS, "player", backwards)
    told = str(cardsim.train(network=True, rivals="greedy", generations=4, games=3000))
    assert "Training made it weaker against greedy. Keep to master" in told


class Fails(cardsim.CompiledStrategy):
    def choose(self, view):
        return 999


@slow
def test_a_rival_that_fails_is_named():
    with pytest.raises(cardsim.StrategyError, match=r"rival Fails failed.*not legal"):
        cardsim.train(rivals=["greedy", Fails], **TINY)


@slow
def test_it_can_be_cancelled_in_the_middle_of_a_long_game():
    cardsim.train(**TINY)  # Compiles.
    threading.Timer(0.5, (cancel := threading.Event()).set).start()
    with pytest.raises(cardsim.CancelledError):
        cardsim.train(network=True, against="ismcts:simulations=30000", cancel=cancel)


def test_training_that_fails_is_not_taken_for_safety(folder):
    words = ["train", "--against", "tactician", "--generations", "1", "--games", "50", "--out"]
    told = cli(*words, "one.json").out
    assert "Training failed" in told
    assert "--network" in told
    found = json.loads(cli(*words, "two.json", "--json").out)
    assert (found["exploitability"], found["verdict"]) == (None, "failed")


@pytest.mark.parametrize(
    ("low", "high", "unfinished", "verdict"),
    [
        (0.26, 0.28, 0, "shown"),
        (0.24, 0.26, 0, "not shown"),
        (0.2, 0.22, 0, "failed"),
        (0.2, 0.22, 0.2, "not shown"),
    ],
)
def test_the_verdict_goes_by_what_a_copy_of_the_rival_would_win(low, high, unfinished, verdict):
    assert (
        exploitability({"low": low, "high": high, "unfinished": unfinished}, 4)["verdict"]
        == verdict
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"network": True, "start": "learned"}, "To practise against learned, name it in rivals="),
        ({"varied": True}, "Add network=True"),
        ({"network": True, "against": PlainRandom}, "PlainRandom is not"),
        ({"rivals": []}, "one or more"),
        ({"rivals": "greedy,greedy"}, "each once"),
        ({"rivals": "greedy", "against": "greedy"}, "not both"),
    ],
)
def test_bad_input_is_refused_before_any_training(request_, message):
    with pytest.raises(cardsim.InputError, match=message):
        cardsim.train(**request_)


def test_a_policy_takes_a_pool_too():
    training = cardsim.train(rivals=["child", PlainRandom], generations=1, games=4)
    assert list(training.scores().index) == ["child", "PlainRandom"]


def test_gradients_are_the_slopes_of_the_loss():
    random = np.random.RandomState(0)
    weights = {
        n: each.astype(float) for n, each in layers.split(_first_weights(random))["reader"].items()
    }
    rows = np.zeros(20, practice.Reading.dtype)
    rows["features"], rows["hands"] = (random.rand(*rows[name].shape) for name in rows.dtype.names)
    hands = rows["hands"].reshape(-1, layers.HAND)

    def loss():
        run = gradients._Pass(weights, rows["features"], hands, np.full(20, practice.HANDS))
        return -np.log(run.shares(run.outputs[:, 0])[:: practice.HANDS]).mean()

    for name, gradient in gradients.GRADIENTS["reader"](weights, Lessons(0, 0, 0, rows), 1).items():
        before, step = loss(), 1e-8 * random.randn(*gradient.shape)
        weights[name] += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=1e-3)


def _score(memory, weights, features):
    work = workspace_at(memory, 0, weights)
    row = _as_floats(features)
    layers.take_common(work.reader, work.units, row, layers.RIVAL)
    layers.take_option(work.reader, work.units, row + layers.RIVAL, layers.RIVAL, layers.HAND)
    return int(1e6 * layers.output(work.reader, work.units, 0))


def test_training_and_play_compute_the_same_network():
    weights = cardsim.make_strategy("master").weights_for("short")
    row = np.random.RandomState(0).rand(1, layers.RIVAL + layers.HAND).astype(np.float32)
    run = gradients._Pass(layers.split(weights)["reader"], *np.hsplit(row, [layers.RIVAL]), [1])
    memory, kernel = (
        allocate(np.uint8, workspace_size(5, 1)),
        Kernel(_score),
    )
    compiled = kernel(address(memory), address(weights), address(row)) / 1e6
    assert compiled == pytest.approx(run.outputs[0, 0], abs=1e-4)
    assert abs(compiled) > 0.01


@pytest.mark.integration
def test_a_network_and_a_checkpoint_of_an_earlier_release_open(folder):
    """These samples are never regenerated. The checkpoint learned nothing, to keep it small."""
    samples = Path(__file__).with_name("network-format-1")
    results = cardsim.simulate([str(samples / "network.json"), "greedy"], 50)
    assert results.summary()["turns"] == 2464

    Path("new.json.checkpoint").mkdir()
    content = lzma.decompress((samples / "checkpoint.json.xz").read_bytes())
    Path("new.json.checkpoint/checkpoint.json").write_bytes(content)
    request, seen = {"network": True, "generations": 2, "games": 8, "rivals": "greedy"}, []
    resumed = cardsim.train(**request, out="new.json", resume=True, progress=seen.append)
    assert (seen[0].done, len(resumed.curve())) == (8, 2)
