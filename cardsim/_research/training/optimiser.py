"""SOAP (Vyas and others, 2024): Adam, along the main axes of each layer's gradients."""

import numpy as np
from numpy.typing import NDArray

_MOMENTUM, _SIZE_MEMORY, _AXES_MEMORY = 0.9, 0.99, 0.98
_STEPS_PER_TURN, _WARM_UP, _DECAY = 40, 30, 0.01


class Optimiser:
    """For one layer, which it changes in place. `memory` holds all that it remembers."""

    def __init__(self, layer: NDArray[np.float32]) -> None:
        self._layer, (rows, columns) = layer, layer.shape
        fields = [("steps", "<i4"), ("mean", "<f4", layer.shape), ("square", "<f4", layer.shape)]
        for side, size in (("left", rows), ("right", columns)):
            fields += [(side, "<f4", (size, size)), (f"{side}_axes", "<f4", (size, size))]
        self.memory = np.zeros(1, fields)

    def step(self, gradient: NDArray[np.float32], rate: float) -> None:
        memory = self.memory[0]
        memory["steps"] = steps = int(memory["steps"]) + 1
        memory["left"] += (1 - _AXES_MEMORY) * (gradient @ gradient.T - memory["left"])
        memory["right"] += (1 - _AXES_MEMORY) * (gradient.T @ gradient - memory["right"])
        left, right, mean, square = (
            memory[n] for n in ("left_axes", "right_axes", "mean", "square")
        )
        if steps < _WARM_UP or steps % _STEPS_PER_TURN == 0:
            new = [np.linalg.eigh(memory[side].astype(float))[1] for side in ("left", "right")]
            square[:] = (new[0].T @ left) ** 2 @ square @ (right.T @ new[1]) ** 2
            left[:], right[:] = new
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _SIZE_MEMORY) * ((left.T @ gradient @ right) ** 2 + 1e-20 - square)
        direction = left @ (left.T @ mean @ right / (np.sqrt(square) + 1e-7)) @ right.T
        unbiased = (1 - _SIZE_MEMORY**steps) ** 0.5 / (1 - _MOMENTUM**steps)
        self._layer -= rate * (
            min(1, steps / _WARM_UP) * unbiased * direction + _DECAY * self._layer
        )
