"""CMA-ES over the policy's weights, against a pool of rivals that grows with its own past."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._measure.rows import WIN, rows_of, wins_by_seat
from cardsim._running.plan import make_plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.builtin.learned import Learned
from cardsim._strategies.builtin.policy import SHAPE
from cardsim._strategies.builtin.trained import TrainedWeights

POPULATION = 32
_GENERATIONS_PER_SNAPSHOT = 15
# A full game is cut short in training, and judged by who holds more cards.
_ROUNDS = 50
_LENGTH, _STEP, _STEP_FROM_A_POLICY = 8.0, 1.0, 0.4
# A lead of this share of the deck counts as a sure win. Smaller ones count for less, which
# tells candidates apart with fewer games than wins alone would.
_SURE_LEAD = {"short": 0.1, "full": 1.0}


class Evolution:
    """`rivals` are always in the pool; with `self_play`, so is one of its past policies."""

    def __init__(
        self,
        deck: Deck,
        rules: Rules,
        players: int,
        rivals: Sequence[BaseStrategy],
        self_play: bool,
        start: NDArray[np.float64] | None,
        seed: int,
    ) -> None:
        from cmaes import CMA

        most_rounds = min(rules.max_rounds, _ROUNDS + len(deck) // 4)
        self._rules = dataclasses.replace(rules, max_rounds=most_rounds)
        self._deck, self._players = deck, players
        start = np.zeros(SHAPE) if start is None else start
        self._rivals, self._self_play = list(rivals), self_play
        self._random = np.random.RandomState([seed >> 32, seed & 2**32 - 1])
        # Only the weights' proportions matter, so any policy can be brought to one length.
        mean = start.ravel() * (_LENGTH / np.linalg.norm(start) if start.any() else 0)
        step = _STEP_FROM_A_POLICY if start.any() else _STEP
        self._search = CMA(mean, step, seed=self._random.randint(2**31), population_size=POPULATION)
        self._past: list[BaseStrategy] = []
        self._merits: list[list[float]] = []

    @property
    def generation(self) -> int:
        return len(self._merits)

    @property
    def weights(self) -> NDArray[np.float64]:
        mean: NDArray[np.float64] = self._search.mean
        return mean.round(4).reshape(SHAPE)

    def cost(self, games: int) -> int:
        """How many games a generation takes."""
        return POPULATION * games

    def state(self) -> dict[str, Any]:
        return {"merits": self._merits}

    def restore(self, state: dict[str, Any]) -> None:
        """Go through the generations again from their merits, without playing."""
        for merits in state["merits"]:
            self._learn(self._begin_generation()[1], merits)

    def advance(self, runner: Runner, seed: int, games: int) -> None:
        """All the candidates play the same deals, about `games` each."""
        rivals, candidates = self._begin_generation()
        merit = functools.partial(
            _merit, self._players, _SURE_LEAD[self._rules.mode] * len(self._deck)
        )
        lineups = [
            [self._policy(weights), *[rival] * (self._players - 1)]
            for weights in candidates
            for rival in rivals
        ]
        plans = [make_plan(each, self._deck, self._rules, seed, "rotate") for each in lineups]
        each = max(1, games // len(rivals) // self._players) * self._players
        merits = runner.each([Work(plan, merit, Keep()) for plan in plans], each)
        runner.advance(games * POPULATION - each * len(plans))
        by_candidate: list[float] = np.reshape(merits, (POPULATION, -1)).mean(axis=1).tolist()
        self._learn(candidates, by_candidate)

    def _policy(self, weights: NDArray[np.float64]) -> Learned:
        return Learned.holding({self._rules.mode: TrainedWeights(weights.reshape(SHAPE), {})})

    def _begin_generation(self) -> tuple[list[BaseStrategy], list[NDArray[np.float64]]]:
        if self._self_play and self._search.generation % _GENERATIONS_PER_SNAPSHOT == 0:
            self._past.append(self._policy(self.weights))
        # Mostly its recent selves, since its first ones teach nothing.
        past = self._past[len(self._past) // 2 :]
        rivals = self._rivals + ([past[self._random.randint(len(past))]] if past else [])
        return rivals, [self._search.ask() for _ in range(POPULATION)]

    def _learn(self, candidates: list[NDArray[np.float64]], merits: list[float]) -> None:
        self._search.tell([(each, -merit) for each, merit in zip(candidates, merits, strict=True)])
        self._merits.append(merits)


def _merit(players: int, sure_lead: float, chunk: Chunk) -> float:
    rows: Any = rows_of(chunk, players)
    is_mine, scores = rows["seating"] == 0, rows["scores"]
    lead = np.where(is_mine, scores, 0).sum(axis=0) - np.where(is_mine, 0, scores).max(axis=0)
    sureness = np.clip(lead / sure_lead, -1, 1)
    return float(sureness.mean() + 0.1 * (wins_by_seat(rows) * is_mine).sum(axis=0).mean() / WIN)
