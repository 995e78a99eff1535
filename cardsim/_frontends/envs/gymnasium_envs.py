"""Gymnasium's environments: one learner in one game at a time, or in many."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from cardsim._common import Data, Flags, input_error
from cardsim._running import Plan

from .encoding import MOVER, OBSERVATION_VERSION, TERMINATED, TRUNCATED, Floats, Observer, Seen
from .games import LEARNER, RENDER_MODES, Games, Learner, OnIllegal, as_actions


def observation_space(observer: Observer) -> spaces.Box:
    return spaces.Box(-1, 1, (observer.size,), np.float32)


class ManyActions(spaces.MultiDiscrete):  # type: ignore[misc]
    """Gymnasium's own takes masks only as a tuple, but its environments give them as one array."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        masks = tuple(mask.astype(np.int8)) if isinstance(mask, np.ndarray) else mask
        return super().sample(masks, probability)


class OneGame(gymnasium.Env):  # type: ignore[misc]
    def __init__(self, plan: Plan, on_illegal: OnIllegal, render_mode: str | None) -> None:
        self._games = Games(plan, 1, on_illegal, render_mode)
        self._has_ended = False
        self.render_mode = render_mode
        super().reset(seed=plan.seed)  # So that `np_random_seed` is that of the games.
        self.metadata = {
            "observation_version": OBSERVATION_VERSION,
            "render_fps": 1,
            "render_modes": list(RENDER_MODES),
        }
        self.observation_space = observation_space(self._games.observer)
        self.action_space = spaces.Discrete(self._games.observer.moves)

    def reset(self, *, seed: int | None = None, options: Data | None = None) -> tuple[Floats, Data]:
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._has_ended = False
        seen = self._observe()
        return seen.observations[0], self._info(seen)

    def step(self, action: int) -> tuple[Floats, float, bool, bool, Data]:
        if self._has_ended:
            raise input_error("envs.game_over", "The game is over. Call reset() to begin the next.")
        self._games.step(as_actions(action))
        seen = self._observe()
        standing = int(seen.standings[0])
        reward = float(seen.own_win_shares[0])
        terminated = standing == TERMINATED
        truncated = standing == TRUNCATED
        self._has_ended = terminated or truncated
        info = self._info(seen) | ({"scores": seen.scores[0]} if self._has_ended else {})
        return seen.observations[0], reward, terminated, truncated, info

    def action_masks(self) -> Flags:
        """The legal actions, as MaskablePPO asks for them."""
        return np.asarray(self._games.observe(LEARNER).masks[0], bool)

    def render(self) -> str | None:
        return self._games.render(LEARNER)

    def _observe(self) -> Seen:
        if self.render_mode == "human":
            self.render()
        return self._games.observe(LEARNER)

    def _info(self, seen: Seen) -> Data:
        return {
            "action_mask": seen.masks[0],
            "game": int(self._games.numbers[0]),
            "seat": int(seen.seats[0]),
        }


class ManyGames(VectorEnv):  # type: ignore[misc]
    def __init__(self, plan: Plan, num_envs: int, on_illegal: OnIllegal) -> None:
        self._games = Games(plan, num_envs, on_illegal)
        self._has_ended = np.zeros(num_envs, bool)
        self.num_envs = num_envs
        self._viewer = MOVER if isinstance(plan.strategies[-1], Learner) else LEARNER
        super().reset(seed=plan.seed)  # So that `np_random_seed` is that of the games.
        self.metadata = {
            "autoreset_mode": AutoresetMode.NEXT_STEP,
            "observation_version": OBSERVATION_VERSION,
            "render_modes": [],
        }
        self.single_observation_space = observation_space(self._games.observer)
        self.single_action_space = spaces.Discrete(self._games.observer.moves)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = ManyActions(np.full(num_envs, self._games.observer.moves))

    def reset(self, *, seed: int | None = None, options: Data | None = None) -> tuple[Floats, Data]:
        if options and "reset_mask" in options:
            raise input_error(
                "envs.reset_mask", "Games cannot be reset singly. Leave out reset_mask."
            )
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._has_ended[:] = False
        seen = self._games.observe(self._viewer)
        return seen.observations, self._infos(seen)

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Data]:
        self._games.step(as_actions(actions, self.num_envs), restarts=self._has_ended)
        seen = self._games.observe(self._viewer)
        # A new game may be over before the learner's first decision. It ends at the next step.
        was_played = ~self._has_ended
        terminated = was_played & (seen.standings == TERMINATED)
        truncated = was_played & (seen.standings == TRUNCATED)
        self._has_ended = terminated | truncated
        if self._viewer == MOVER:
            rewards = seen.win_shares * was_played[:, None]
        else:
            rewards = seen.own_win_shares * was_played
        infos = self._infos(seen)
        ended = self._has_ended.copy()
        if ended.any():
            infos |= {"scores": seen.scores * ended[:, None], "_scores": ended}
        return seen.observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Flags:
        return self._games.observe(self._viewer).masks.astype(bool)

    def _infos(self, seen: Seen) -> Data:
        infos = {"action_mask": seen.masks, "game": self._games.numbers, "seat": seen.seats}
        # Gymnasium marks which environments have each key.
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
