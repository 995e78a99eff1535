"""Environments for reinforcement learning, and the way back from a policy to a strategy.

All share one observation and one set of actions, which docs/integrations.md describes. The
environments need the `pettingzoo` extra; `policy_strategy` and `observation_layout` do not.
Importing this module registers `cardsim/Game-v1` with Gymnasium.
"""

from cardsim._frontends.envs.encoding import OBSERVATION_VERSION
from cardsim._frontends.envs.making import (
    aec_env,
    gym_env,
    observation_layout,
    policy_strategy,
    register as _register,
    vector_env,
)

_register()

__all__ = [
    "OBSERVATION_VERSION",
    "aec_env",
    "gym_env",
    "observation_layout",
    "policy_strategy",
    "vector_env",
]
