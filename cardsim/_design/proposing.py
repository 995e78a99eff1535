"""Finding good edits: play altered decks, fit a model, play what it proposes, and fit again."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from cardsim._design import tables
from cardsim._design.designs import designs_of
from cardsim._design.guards import Guards, Targets
from cardsim._design.limits import Limits
from cardsim._design.measures import Measure, effects_and_noise, measures_of, skill_of, spread_of
from cardsim._design.model import Model, Numbers, Trial
from cardsim._design.search import Search
from cardsim._design.survey import Survey, survey
from cardsim._running.plan import MAX_SEED, Plan
from cardsim._running.runner import Runner

_PROBES, _PROPOSALS, _MOST_PROPOSALS = 16, 3, 9
_PROBED_SHARE = 0.12  # Of the values that may be edited.
# Games for each deck, as shares of those that validate the answer: for effects, and for skill.
_ORIGINAL, _PROBE, _PROPOSAL = (2, 1), (0.2, 0.1), (1, 0.5)
_MARGIN = 0.1
# A spread under a fifth of a point is not worth a designer's time.
EVEN_ENOUGH = 0.002
# Far from any seed that a person would type, so that the search shares no deal with a check.
_SEED_STRIDE = 2**40 + 1


class Proposer:
    def __init__(self, runner: Runner, plan: Plan, limits: Limits, games: int) -> None:
        self._runner, self._plan, self._limits, self._games = runner, plan, limits, games
        self._designs, self._runs = designs_of(plan.deck), 0
        self._left = 0
        for count, shares in ((1, _ORIGINAL), (_PROBES, _PROBE), (_PROPOSALS, _PROPOSAL)):
            self._expect(count * sum(self._sizes(shares)))

    def _expect(self, games: int) -> None:
        self._left += games
        self._runner.expect(games)

    def propose(self, most: int, targets: Targets) -> Numbers | None:
        """None if the deck needs nothing; no edits if none was found that helps."""
        try:
            return self._propose(most, targets)
        finally:
            self._runner.expect(-self._left)

    def _propose(self, most: int, targets: Targets) -> Numbers | None:
        nothing = np.empty(0, np.int64)
        played, original = self._play(nothing, _ORIGINAL)
        guards, spread = Guards(original, targets), original["spread"].estimate
        if spread.low < EVEN_ENOUGH and not guards.aims.cost(0, guards.of(original)):
            return None
        if not self._limits:
            return nothing
        variance = max(spread.value, 2 * EVEN_ENOUGH) ** 2

        def trial(edits: Numbers, played: Survey, measures: dict[str, Measure]) -> Trial:
            return Trial(
                edits, *effects_and_noise(played), guards.of(measures), guards.noise(measures)
            )

        def cost(measures: dict[str, Measure]) -> float:
            unevenness = measures["spread"].estimate.value ** 2 / variance
            return float(guards.aims.cost(unevenness, guards.of(measures)))

        model = Model(self._designs, self._limits)
        trials = [trial(nothing, played, original)]
        trials += [trial(edits, *self._play(edits, _PROBE)) for edits in self._probes(model)]
        costs, last = {(): cost(original)}, None
        for attempt in range(_MOST_PROPOSALS):
            if attempt >= _PROPOSALS:
                if min(costs.values()) < costs[()]:
                    break
                # The model is poor here, as in a tiny deck, and is best trusted for a few edits.
                most = max(1, most // 2)
                self._expect(sum(self._sizes(_PROPOSAL)))
            forecast = model.fit(trials, last)
            search = Search(self._designs, self._limits, model.clashes, forecast, guards.aims)
            edits = search.best(most, variance, _MARGIN)
            if not len(edits):
                last = None  # Its correction may be all that stands in the way.
                continue
            played, measures = self._play(edits, _PROPOSAL)
            trials.append(last := trial(edits, played, measures))
            costs[tuple(edits.tolist())] = cost(measures)
        return np.array(min(costs, key=costs.__getitem__), np.int64)

    def _sizes(self, shares: tuple[float, float]) -> list[int]:
        return [max(tables.FEWEST_GAMES, int(share * self._games)) for share in shares]

    def _play(
        self, edits: Numbers, shares: tuple[float, float]
    ) -> tuple[Survey, dict[str, Measure]]:
        self._runs += 1
        seed = (self._plan.seed + self._runs * _SEED_STRIDE) % MAX_SEED
        deck = self._limits.applied(self._designs, edits.tolist())
        plan = dataclasses.replace(tables.with_deck(self._plan, deck), seed=seed)
        skilled, (games, skill_games) = tables.skill_plan(plan), self._sizes(shares)
        played = survey(self._runner, plan, games)
        skill = skill_of(skilled, survey(self._runner, skilled, skill_games, of_cards=False))
        self._left -= games + skill_games
        spread = spread_of(plan, played, self._limits.counted)
        return played, measures_of(plan, played) | {"skill": skill, "spread": spread}

    def _probes(self, model: Model) -> Iterator[Numbers]:
        """Random edits that lean one way or another, so that the ways can be told apart."""
        # The legacy generator, whose numbers NumPy promises never to change.
        chance, leanings = np.random.RandomState(self._plan.seed % 2**32), model.leanings()
        cells = self._limits.designs * len(self._plan.deck.attributes) + self._limits.attributes
        count = max(1, round(_PROBED_SHARE * len(np.unique(cells))))
        for probe in range(_PROBES):
            if probe % 2 == 0:
                way = chance.normal(size=leanings.shape[1])
            liking = leanings @ way * (-1) ** probe / np.linalg.norm(way)
            order = np.argsort(-liking - chance.gumbel(size=len(cells)), kind="stable")
            firsts = np.unique(cells[order], return_index=True)[1]
            yield order[np.sort(firsts)[:count]]
