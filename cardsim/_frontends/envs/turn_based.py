"""PettingZoo's turn-based environment: an agent in every seat."""

# mypy: disable-error-code=var-annotated
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from cardsim._common import AnyArray, Data, check_choice, input_error
from cardsim._running import Plan

from .encoding import OBSERVATION_VERSION, TERMINATED, TRUNCATED
from .games import RENDER_MODES, Games, OnIllegal, as_actions
from .gymnasium_envs import observation_space


class TurnBasedGame(AECEnv):  # type: ignore[misc]
    """Seats are fixed, so an agent's seat is also its place in the line-up."""

    def __init__(self, plan: Plan, on_illegal: OnIllegal, render_mode: str | None) -> None:
        super().__init__()
        self._games = Games(plan, 1, on_illegal, render_mode, is_turn_based=True)
        self.render_mode = render_mode
        self.metadata = {
            "is_parallelizable": False,
            "name": f"cardsim_v{OBSERVATION_VERSION}",
            "observation_version": OBSERVATION_VERSION,
            "render_modes": list(RENDER_MODES),
        }
        self.possible_agents = agents = [f"seat_{seat}" for seat in range(plan.players)]
        self.agents = []
        self.agent_selection = agents[0]
        observer = self._games.observer
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(observer),
                action_mask=spaces.Box(0, 1, (observer.moves,), np.int8),
            )
            for agent in agents
        }
        self.action_spaces = {agent: spaces.Discrete(observer.moves) for agent in agents}

    @property
    def np_random_seed(self) -> int:
        """Of the games, under Gymnasium's name."""
        return self._games.seed

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Data | None = None) -> None:
        self._games.reset(seed)
        self.agents = list(self.possible_agents)
        self.rewards = {}
        self._cumulative_rewards = {}
        self.terminations = {}
        self.truncations = {}
        self.infos = {agent: {"game": int(self._games.numbers[0])} for agent in self.agents}
        self._skip_agent_selection = None
        self._update_agents()

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise input_error("envs.not_reset", "No game is being played. Call reset() first.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise input_error(
                    "envs.agent_is_done",
                    "The game has ended for {agent}, so its action must be None.",
                    agent=agent,
                )
            self._was_dead_step(action)
            return
        self._games.observe(self._seat(agent))  # The action is checked against this agent's mask.
        self._games.step(as_actions(action))
        self._update_agents()

    def observe(self, agent: str) -> dict[str, AnyArray]:
        seen = self._games.observe(self._seat(agent))
        return {"observation": seen.observations[0], "action_mask": seen.masks[0]}

    def render(self) -> str | None:
        return self._games.render(self._seat(self.agent_selection))

    def close(self) -> None:
        """There is nothing to release."""

    def _seat(self, agent: str) -> int:
        check_choice("agent", agent, tuple(self.possible_agents))
        return self.possible_agents.index(agent)

    def _update_agents(self) -> None:
        for agent in self.agents:
            seen = self._games.observe(self._seat(agent))
            # An agent's one reward comes with its end, so there is nothing to add up.
            self.rewards[agent] = self._cumulative_rewards[agent] = float(seen.own_win_shares[0])
            self.terminations[agent] = int(seen.standings[0]) == TERMINATED
            self.truncations[agent] = int(seen.standings[0]) == TRUNCATED
        player = self._games.player
        if player.is_waiting[0]:
            self.agent_selection = self.possible_agents[player.slots["mover"][0]]
            self._deads_step_first()
        else:
            self.agent_selection = self.agents[0]
        if self.render_mode == "human":
            self.render()
