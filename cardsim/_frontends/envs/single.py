"""Gymnasium's plain environment: one learner in one game at a time."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._frontends.envs import spaces, text
from cardsim._frontends.envs.actions import OnIllegal, as_one_action, legal_moves
from cardsim._frontends.envs.games import LEARNER, Games
from cardsim._frontends.envs.kernels import TERMINATED, TRUNCATED
from cardsim._frontends.envs.layout import OBSERVATION_VERSION
from cardsim._frontends.envs.observer import Observations, Seen
from cardsim._running.plan import Plan


class OneGame(gymnasium.Env):  # type: ignore[misc]
    def __init__(self, plan: Plan, on_illegal: OnIllegal, render_mode: str | None) -> None:
        self._games, self._on_illegal, self._has_ended = Games(plan, 1), on_illegal, False
        self.render_mode = render_mode
        self.metadata = {
            "observation_version": OBSERVATION_VERSION,
            "render_fps": 1,
            "render_modes": list(text.RENDER_MODES),
        }
        self.observation_space = spaces.observation_space(self._games.observer)
        self.action_space = spaces.action_space(self._games.observer)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        self._games.reset(seed)
        super().reset(seed=None if seed is None else int(seed))
        self._has_ended = False
        seen = self._observe()
        return seen.observations[0], self._info(seen)

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._has_ended:
            raise input_error("envs.game_over", "The game is over. Call reset() to begin the next.")
        is_asked, actions = self._games.player.is_waiting, as_one_action(action)
        self._games.step(legal_moves(actions, self._masks, is_asked, self._on_illegal))
        seen = self._observe()
        standing, reward = int(seen.standings[0]), float(seen.win_shares[0])
        terminated, truncated = standing == TERMINATED, standing == TRUNCATED
        self._has_ended = terminated or truncated
        info = self._info(seen) | ({"scores": self._games.scores()[0]} if self._has_ended else {})
        return seen.observations[0], reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, as MaskablePPO asks for them."""
        return np.asarray(self._games.observe(LEARNER).masks[0], bool)

    def render(self) -> str | None:
        return text.render(self._games, LEARNER, self.render_mode)

    def _observe(self) -> Seen:
        if self.render_mode == "human":
            self.render()
        seen = self._games.observe(LEARNER)
        self._masks = seen.masks.copy()  # The caller may write to the one handed out.
        return seen

    def _info(self, seen: Seen) -> dict[str, Any]:
        game, seat = int(self._games.numbers[0]), int(seen.seats[0])
        return {"action_mask": seen.masks[0], "game": game, "seat": seat}
