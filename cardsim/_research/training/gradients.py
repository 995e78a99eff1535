"""What each network should have said in the lessons, and which way that moves its weights."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray
from cardsim._strategies import HAND, WIDE

from .practice import HANDS

Floats = NDArray[np.float32]
Layers = dict[str, Floats]

_MOMENTUM = 0.9
_SIZE_MEMORY = 0.99
_AXES_MEMORY = 0.98
_STEPS_PER_TURN = 40
_WARM_UP = 30
_DECAY = 0.01


class Lessons(NamedTuple):
    """Arrays of the records in `practice`."""

    decisions: AnyArray
    trials: AnyArray
    outlooks: AnyArray
    readings: AnyArray


class _Pass:
    """A network's outputs for groups of options, computed as in `layers`."""

    def __init__(self, layers: Layers, common: Floats, options: Floats, sizes: Any) -> None:
        self._layers = layers
        self._common = common
        self._options = options
        self._sizes = sizes
        self._starts = np.cumsum(sizes) - sizes
        for_common, for_options = np.split(layers["first"], [common.shape[1]])
        wide = options @ for_options
        if common.size:
            wide += np.repeat(common @ for_common, sizes, axis=0)
        self._wide = np.maximum(wide, 0, out=wide)
        self._narrow = np.maximum(wide @ layers["second"][:WIDE] + layers["second"][WIDE], 0)
        self.outputs = self._narrow @ layers["last"].T

    def of_group(self, combine: np.ufunc, numbers: Floats) -> Any:
        """For each option: its group's numbers, combined."""
        return np.repeat(combine.reduceat(numbers, self._starts), self._sizes)

    def shares(self, powers: Floats, least: float = -30) -> Any:
        """The softmax within each group."""
        weights = np.exp(np.maximum(powers - self.of_group(np.maximum, powers), least))
        return weights / self.of_group(np.add, weights)

    def gradients(self, *errors: Any) -> Layers:
        """Given the loss's derivative by the first output, or by both. With no lessons, none."""
        if not len(self._sizes):
            return {}
        by_output = np.zeros_like(self.outputs)
        by_output[:, : len(errors)] = np.transpose(errors) / len(self._sizes)
        by_narrow = (by_output @ self._layers["last"]) * (self._narrow > 0)
        by_wide = by_narrow @ self._layers["second"][:WIDE].T
        by_wide *= self._wide > 0
        common = np.repeat(self._common, self._sizes, axis=0)
        return {
            "first": np.vstack([common.T @ by_wide, self._options.T @ by_wide]),
            "second": np.vstack([self._wide.T @ by_narrow, by_narrow.sum(axis=0)]),
            "last": by_output.T @ self._narrow,
        }


def _corrected(odds: Any, correction: Floats) -> Any:
    return 1 - 1 / (1 + odds * np.exp(correction.clip(-30, 30)))


def _player(layers: Layers, lessons: Lessons, temperature: float) -> Layers:
    """Scores should differ as merits did. Likelier moves count for more."""
    decisions = lessons.decisions
    trials = lessons.trials
    run = _Pass(layers, decisions["features"], trials["features"], decisions["trials"])
    scores = run.outputs[:, 0]
    weights = run.shares(scores / (2 * temperature), least=-4)
    errors = scores - trials["merit"]
    return run.gradients(weights * (errors - run.of_group(np.add, weights * errors)))


def _chance(layers: Layers, lessons: Lessons, temperature: float) -> Layers:
    """From self-play alone, since the chance is that among equals."""
    is_wanted = lessons.decisions["is_self_play"] > 0
    decisions = lessons.decisions[is_wanted]
    trials = lessons.trials[np.repeat(is_wanted, lessons.decisions["trials"])]
    run = _Pass(layers, decisions["features"], trials["features"], decisions["trials"])
    odds = np.repeat(decisions["odds"], decisions["trials"])
    return run.gradients(_corrected(odds, run.outputs[:, 0]) - trials["chance"])


def _judge(layers: Layers, lessons: Lessons, temperature: float) -> Layers:
    rows = lessons.outlooks
    run = _Pass(layers, rows["features"][:, :0], rows["features"], np.ones(len(rows), int))
    chances = _corrected(rows["odds"], run.outputs[:, 0])
    gains = run.outputs[:, 1]
    return run.gradients(chances - rows["chance"], 0.3 * (gains - rows["gain"]))


def _reader(layers: Layers, lessons: Lessons, temperature: float) -> Layers:
    rows = lessons.readings
    run = _Pass(
        layers, rows["features"], rows["hands"].reshape(-1, HAND), np.full(len(rows), HANDS)
    )
    errors = run.shares(run.outputs[:, 0])
    errors[::HANDS] -= 1
    return run.gradients(errors)


GRADIENTS = {
    "player": _player,
    "chance": _chance,
    "judge": _judge,
    "reader": _reader,
}


class Optimiser:
    """SOAP (Vyas and others, 2024): Adam, along the main axes of a layer's gradients.

    It changes its layer in place. `memory` holds all that it remembers.
    """

    def __init__(self, layer: Floats) -> None:
        self._layer = layer
        rows, columns = layer.shape
        fields = [("steps", "<i4"), ("mean", "<f4", layer.shape), ("square", "<f4", layer.shape)]
        for side, size in (("left", rows), ("right", columns)):
            fields += [(side, "<f4", (size, size)), (f"{side}_axes", "<f4", (size, size))]
        self.memory = np.zeros(1, fields)

    def step(self, gradient: Floats, rate: float) -> None:
        memory = self.memory[0]
        memory["steps"] = steps = int(memory["steps"]) + 1
        memory["left"] += (1 - _AXES_MEMORY) * (gradient @ gradient.T - memory["left"])
        memory["right"] += (1 - _AXES_MEMORY) * (gradient.T @ gradient - memory["right"])
        left, right, mean, square = (
            memory[name] for name in ("left_axes", "right_axes", "mean", "square")
        )
        if steps < _WARM_UP or steps % _STEPS_PER_TURN == 0:
            new_left, new_right = (
                np.linalg.eigh(memory[side].astype(float))[1] for side in ("left", "right")
            )
            square[:] = (new_left.T @ left) ** 2 @ square @ (right.T @ new_right) ** 2
            left[:] = new_left
            right[:] = new_right
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _SIZE_MEMORY) * ((left.T @ gradient @ right) ** 2 + 1e-20 - square)
        direction = left @ (left.T @ mean @ right / (np.sqrt(square) + 1e-7)) @ right.T
        unbiased = (1 - _SIZE_MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        self._layer -= rate * (
            min(1, steps / _WARM_UP) * unbiased * direction + _DECAY * self._layer
        )
