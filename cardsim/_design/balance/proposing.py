"""Finding good edits: play altered decks, fit a model, play what it proposes, and fit again."""

import dataclasses
from collections.abc import Iterator

import numpy as np

from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.constraints import Guards, Targets, broken
from cardsim._design.balance.search import Search
from cardsim._design.balance.surrogate import Numbers, PlayedDeck, Surrogate
from cardsim._design.balance.validation import Validator
from cardsim._design.measuring import lineups
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import (
    Measure,
    effects_and_noise,
    measures_of,
    skill_of,
    spread_of,
)
from cardsim._design.measuring.run_totals import RunTotals, play_totals
from cardsim._running.plan import MAX_SEED, Plan
from cardsim._running.runner import Runner

_PROBES, _PROPOSALS, _STEPS = 16, 3, 40
_PROBED_SHARE = 0.12  # Of the values that may be edited.
# Games for each deck, as shares of those that validate the answer: for effects, and for skill.
_ORIGINAL, _PROBE, _PROPOSAL, _STEP = (2, 1), (0.2, 0.1), (1, 0.5), (0.2, 0.2)
_MARGIN, _WORTH_A_STEP = 0.1, 0.02
# A spread under a fifth of a point is not worth a designer's time.
EVEN_ENOUGH = 0.002
# Far from any seed that a person would type, so that the search shares no deal with a check.
_SEED_STRIDE = 2**40 + 1


class Proposer:
    def __init__(self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int) -> None:
        self._runner, self._plan, self._allowed, self._games = runner, plan, allowed, games
        self._designs, self._runs = distinct_cards(plan.deck), 0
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
        if not self._allowed:
            return nothing
        variance = max(spread.value, 2 * EVEN_ENOUGH) ** 2

        def trial(edits: Numbers, played: RunTotals, measures: dict[str, Measure]) -> PlayedDeck:
            return PlayedDeck(
                edits, *effects_and_noise(played), guards.of(measures), guards.noise(measures)
            )

        def cost(measures: dict[str, Measure]) -> float:
            unevenness = measures["spread"].estimate.value ** 2 / variance
            return float(guards.aims.cost(unevenness, guards.of(measures)))

        def search(last: PlayedDeck | None) -> Search:
            forecast = model.fit(trials, last)
            return Search(self._designs, self._allowed, model.clashes, forecast, guards.aims)

        def tried(edits: Numbers, shares: tuple[float, float]) -> float:
            played, measures = self._play(edits, shares)
            trials.append(trial(edits, played, measures))
            return cost(measures)

        model, trials = Surrogate(self._designs, self._allowed), [trial(nothing, played, original)]
        for edits in self._probes(model):
            tried(edits, _PROBE)
        best, lowest, last = nothing, cost(original), None
        for _ in range(_PROPOSALS):
            if not len(edits := search(last).best(most, variance, _MARGIN)):
                break
            if (found := tried(edits, _PROPOSAL)) < lowest:
                best, lowest = edits, found
            last = trials[-1]
        if len(best) or last is None:
            return best

        # The model is poor here, as in a tiny deck, so each edit is played before it is kept.
        self._expect(_STEPS * sum(self._sizes(_STEP)))
        validator = Validator(self._runner, self._reseeded(), self._allowed, self._sizes(_STEP)[0])
        chosen: list[int] = []
        failed: set[int] = set()
        for _ in range(_STEPS):
            ranked = search(None).ranked(chosen, variance)
            edit = next((each for each in ranked if each not in failed), None)
            if edit is None or len(chosen) == most:
                break
            found = tried(np.array([*chosen, edit]), _STEP)
            if found < lowest - _WORTH_A_STEP and not any(
                broken(check.changes, targets, surely=False)
                for check in validator.check(
                    self._allowed.applied(self._plan.deck, [*chosen, edit])
                )[0]
            ):
                chosen, lowest = [*chosen, edit], found
            else:
                failed.add(edit)
        return np.array(chosen, np.int64)

    def _reseeded(self) -> Plan:
        self._runs += 1
        seed = (self._plan.seed + self._runs * _SEED_STRIDE) % MAX_SEED
        return dataclasses.replace(self._plan, seed=seed)

    def _sizes(self, shares: tuple[float, float]) -> list[int]:
        return [max(lineups.FEWEST_GAMES, int(share * self._games)) for share in shares]

    def _play(
        self, edits: Numbers, shares: tuple[float, float]
    ) -> tuple[RunTotals, dict[str, Measure]]:
        edited = self._allowed.applied(self._plan.deck, edits.tolist())
        plan = lineups.with_deck(self._reseeded(), edited)
        skilled, (games, skill_games) = lineups.skill_plan(plan), self._sizes(shares)
        played = play_totals(self._runner, plan, games)
        skill = skill_of(skilled, play_totals(self._runner, skilled, skill_games, of_cards=False))
        self._left -= games + skill_games
        spread = spread_of(plan, played, self._allowed.counted)
        return played, measures_of(plan, played) | {"skill": skill, "spread": spread}

    def _probes(self, model: Surrogate) -> Iterator[Numbers]:
        """Random edits that lean one way or another, so that the ways can be told apart."""
        # The legacy generator, whose numbers NumPy promises never to change.
        chance, leanings = np.random.RandomState(self._plan.seed % 2**32), model.leanings()
        cells = self._allowed.designs * len(self._plan.deck.attributes) + self._allowed.attributes
        count = max(1, round(_PROBED_SHARE * len(np.unique(cells))))
        for probe in range(_PROBES):
            if probe % 2 == 0:
                way = chance.normal(size=leanings.shape[1])
            liking = leanings @ way * (-1) ** probe / np.linalg.norm(way)
            order = np.argsort(-liking - chance.gumbel(size=len(cells)), kind="stable")
            firsts = np.unique(cells[order], return_index=True)[1]
            yield order[np.sort(firsts)[:count]]
