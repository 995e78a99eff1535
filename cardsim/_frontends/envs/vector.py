"""Gymnasium's vector environment: one learner in many games."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cardsim._common.errors import input_error
from cardsim._frontends.envs import spaces
from cardsim._frontends.envs.actions import OnIllegal, as_actions, legal_moves
from cardsim._frontends.envs.games import LEARNER, Games
from cardsim._frontends.envs.kernels import TERMINATED, TRUNCATED
from cardsim._frontends.envs.layout import OBSERVATION_VERSION
from cardsim._frontends.envs.observer import Observations, Seen
from cardsim._running.plan import Plan

Flags = NDArray[np.bool_]


class ManyGames(VectorEnv):  # type: ignore[misc]
    def __init__(self, plan: Plan, num_envs: int, on_illegal: OnIllegal) -> None:
        self._games, self._on_illegal = Games(plan, num_envs), on_illegal
        self._has_ended = np.zeros(num_envs, bool)
        self.num_envs = num_envs
        self.metadata = {
            "autoreset_mode": AutoresetMode.NEXT_STEP,
            "observation_version": OBSERVATION_VERSION,
            "render_modes": [],
        }
        self.single_observation_space = spaces.observation_space(self._games.observer)
        self.single_action_space = spaces.action_space(self._games.observer)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = spaces.ManyActions(np.full(num_envs, self._games.observer.moves))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise input_error(
                "envs.reset_mask", "Games cannot be reset singly. Leave out reset_mask."
            )
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._has_ended[:] = False
        seen = self._observe()
        return seen.observations, self._infos(seen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        is_asked, actions = self._games.player.is_waiting, as_actions(actions, self.num_envs)
        moves = legal_moves(actions, self._masks, is_asked, self._on_illegal)
        self._games.step(moves, restarts=self._has_ended)
        seen = self._observe()
        # A new game may be over before the learner's first decision. It ends at the next step.
        was_played = ~self._has_ended
        terminated = was_played & (seen.standings == TERMINATED)
        truncated = was_played & (seen.standings == TRUNCATED)
        self._has_ended = terminated | truncated
        rewards = seen.win_shares * was_played
        infos, ended = self._infos(seen), self._has_ended.copy()
        if ended.any():
            infos |= {"scores": self._games.scores() * ended[:, None], "_scores": ended}
        return seen.observations, rewards, terminated, truncated, infos

    def action_masks(self) -> Flags:
        return self._games.observe(LEARNER).masks.astype(bool)

    def _observe(self) -> Seen:
        seen = self._games.observe(LEARNER)
        self._masks = seen.masks.copy()  # The caller may write to the one handed out.
        return seen

    def _infos(self, seen: Seen) -> dict[str, Any]:
        infos = {"action_mask": seen.masks, "game": self._games.numbers, "seat": seen.seats}
        # Gymnasium marks which environments have each key.
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
