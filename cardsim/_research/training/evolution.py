"""CMA-ES over the policy's weights, against a pool of rivals that grows with its own past."""

import dataclasses
from typing import Any

import numpy as np

from cardsim._common import Data, Floats
from cardsim._measure import WIN, rows_of, wins_by_strategy
from cardsim._running import Chunk, Plan, Runner, Work
from cardsim._strategies import SHAPE, BaseStrategy, Learned, TrainedWeights

from ..candidates import against_table, random_from

_GENERATIONS_PER_SNAPSHOT = 15
# A full game is cut short in training, and judged by who holds more cards.
_ROUNDS = 50
_LENGTH = 8.0
_STEP = 1.0
_STEP_FROM_A_POLICY = 0.4
# A lead of this share of the deck counts as a sure win. Smaller ones count for less, which
# tells candidates apart with fewer games than wins alone would.
_SURE_LEAD = {"short": 0.1, "full": 1.0}


class Evolution:
    """`rivals` are always in the pool; with `self_play`, so is one of its past policies."""

    candidates = 32  # In a generation.

    def __init__(
        self, table: Plan, rivals: list[BaseStrategy], self_play: bool, start: Floats | None
    ) -> None:
        from cmaes import CMA

        most_rounds = min(table.rules.max_rounds, _ROUNDS + len(table.deck) // 4)
        rules = dataclasses.replace(table.rules, max_rounds=most_rounds)
        self._table = dataclasses.replace(table, rules=rules)
        self._rivals = rivals
        self._self_play = self_play
        self._random = random_from(table.seed)
        mean = np.zeros(SHAPE)
        step = _STEP
        if start is not None and start.any():
            # Only the weights' proportions matter, so any policy can be brought to one length.
            mean = start * (_LENGTH / np.linalg.norm(start))
            step = _STEP_FROM_A_POLICY
        self._search = CMA(
            mean.ravel(), step, seed=self._random.randint(2**31), population_size=self.candidates
        )
        self._past: list[BaseStrategy] = []
        self._merits: list[list[float]] = []

    @property
    def generation(self) -> int:
        return len(self._merits)

    def weights(self) -> Any:
        return self._search.mean.round(4).reshape(SHAPE)

    def state(self) -> Data:
        return {"merits": self._merits}

    def restore(self, state: Data) -> None:
        """Go through the generations again from their merits, without playing."""
        for merits in state["merits"]:
            _, candidates = self._begin_generation()
            self._learn(candidates, merits)

    def advance(self, runner: Runner, seed: int, games: int) -> None:
        """All the candidates play the same deals, about `games` each."""
        rivals, candidates = self._begin_generation()
        table = self._table
        players = table.players
        sure_lead = _SURE_LEAD[table.rules.mode] * len(table.deck)

        def merit(chunk: Chunk) -> float:
            """Of the first strategy: mostly its lead in cards, and a little its wins."""
            rows = rows_of(chunk, players)
            is_mine = rows["seating"] == 0
            scores = rows["scores"]
            lead = (scores * is_mine).sum(axis=0) - (scores * ~is_mine).max(axis=0)
            wins = wins_by_strategy(rows)[0]
            return float(np.clip(lead / sure_lead, -1, 1).mean() + 0.1 * wins.mean() / WIN)

        run_games = max(1, games // len(rivals) // players) * players
        plans = [
            against_table(table, self._policy(weights), rival, seed)
            for weights in candidates
            for rival in rivals
        ]
        # A merit is a mean, which does not add up, so each run is one chunk.
        merits = runner.totals(
            [(Work(plan, merit, chunk_size=run_games), run_games) for plan in plans]
        )
        runner.advance(games * self.candidates - run_games * len(plans))
        self._learn(candidates, np.reshape(merits, (self.candidates, -1)).mean(axis=1).tolist())

    def _policy(self, weights: Floats) -> Learned:
        return Learned.holding({self._table.rules.mode: TrainedWeights(weights.reshape(SHAPE), {})})

    def _begin_generation(self) -> tuple[list[BaseStrategy], list[Floats]]:
        """Its rivals and its candidates."""
        rivals = self._rivals.copy()
        if self._self_play:
            if self.generation % _GENERATIONS_PER_SNAPSHOT == 0:
                self._past.append(self._policy(self.weights()))
            # One of its recent selves, since its first ones teach nothing.
            rivals.append(self._past[self._random.randint(len(self._past) // 2, len(self._past))])
        return rivals, [self._search.ask() for _ in range(self.candidates)]

    def _learn(self, candidates: list[Floats], merits: list[float]) -> None:
        self._search.tell(list(zip(candidates, np.negative(merits), strict=True)))
        self._merits.append(merits)
