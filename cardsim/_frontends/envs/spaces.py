"""The Gymnasium spaces of a table. Each call makes a new one, with its own random numbers."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cardsim._frontends.envs.observer import Observer


def observation_space(observer: Observer) -> spaces.Box:
    return spaces.Box(-1, 1, (observer.size,), np.float32)


def masked_observation_space(observer: Observer) -> spaces.Dict:
    mask = spaces.Box(0, 1, (observer.moves,), np.int8)
    return spaces.Dict(observation=observation_space(observer), action_mask=mask)


def action_space(observer: Observer) -> spaces.Discrete:
    return spaces.Discrete(observer.moves)


class ManyActions(spaces.MultiDiscrete):  # type: ignore[misc]
    """Gymnasium's own takes masks only as a tuple, but its environments give them as one array."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        masks = tuple(mask.astype(np.int8)) if isinstance(mask, np.ndarray) else mask
        return super().sample(masks, probability)
