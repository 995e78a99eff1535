"""Finding good edits: play altered decks, fit a model, play what it proposes, and fit again."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._design import tables
from cardsim._design.balance.allowed_edits import COPIES, AllowedEdits, Floats
from cardsim._design.balance.evenness import Evenness
from cardsim._design.balance.features import Features
from cardsim._design.balance.guards import GUARDS, Aims, Guards, Targets
from cardsim._design.balance.resizing import resizing
from cardsim._design.balance.search import Search
from cardsim._design.balance.surrogate import Forecast, PlayedDeck
from cardsim._design.balance.validation import EVEN_ENOUGH, Validator, other_tables
from cardsim._measure.counting import table_work
from cardsim._measure.metrics import SKILL, TIED_ROUNDS
from cardsim._measure.trials import Trial
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

# The fewest and the most. Many small runs teach the model more than a few large ones.
_PROBES, _PROPOSALS, _STEPS, _GAMES_FOR_MOST = (12, 30), (4, 14), 40, 1_000_000
# Of the cells that may be edited. Small edits need more of them to show anything.
_PROBED_SHARE, _GENTLY_PROBED_SHARE, _PROBED_STRUCTURE = 0.12, 0.35, 0.12
# Games, as shares of those that validate the answer: at the main table, and at the others together.
# They are for all the probes, for all the proposals, and for each step.
_ORIGINAL, _PROBING, _PROPOSING, _STEP = (0.7, 0.6), (1.2, 1.2), (1.5, 1.5), (0.2, 0.3)
_MENDING = 0.7
# The price of going past a guard, which rises for as long as no proposal keeps to them all.
_FOR_EXCESS, _DEARER = 0.2, 1.6
_FEWEST_MENDED, _WARY = 3, 6  # Proposals.
_MARGIN, _VENTURE, _WORTH_A_STEP = 0.035, -0.05, 0.02


class _Played(NamedTuple):
    edits: list[int]
    effects: Floats  # By design of the original, as is the next.
    noise: Floats
    trials: list[Trial]  # By table.


class Proposer:
    """`required` has the edits that the designer's rules and the deck's size need."""

    def __init__(
        self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int, tolerance: float
    ) -> None:
        self._runner, self._plan, self._allowed, self._games = runner, plan, allowed, games
        self.second_best: list[int] = []
        # Of the proposals that tie too often: the smallest spread, and its share of tied rounds.
        self.with_more_ties = math.inf, math.nan
        self._features, self._tolerance = Features(allowed), tolerance
        # The legacy generator, whose numbers NumPy promises never to change.
        self._chance = np.random.RandomState(plan.seed % 2**32)
        self._tables = [tables.skill_plan(plan), *other_tables(plan, allowed)]
        self.required, self._runs, self._left = allowed.repairs(), 0, 0
        self._probe_count, self._proposal_count = (
            min(most, max(fewest, most * games // _GAMES_FOR_MOST))
            for fewest, most in (_PROBES, _PROPOSALS)
        )
        self._probe = _PROBING[0] / self._probe_count, _PROBING[1] / self._probe_count
        self._proposal = _PROPOSING[0] / self._proposal_count, _PROPOSING[1] / self._proposal_count
        runs = [
            _ORIGINAL,
            *[self._probe] * self._probe_count,
            *[self._proposal] * self._proposal_count,
        ]
        self._expect(sum(sum(self._sizes(shares)) for shares in runs))

    def _expect(self, games: int) -> None:
        self._left += games
        self._runner.expect(games)

    def propose(self, most: int, targets: Targets) -> list[int] | None:
        """Beside the required. None if the deck needs no more; none if none was found to help."""
        try:
            if resizing(self._allowed, most):
                self.required += self._resized(most - len(self.required))
            return self._propose(most - len(self.required), targets)
        finally:
            self._runner.expect(-self._left)

    def _resized(self, most: int) -> list[int]:
        """No guard can hold across a change of size, so those count from the resized deck."""
        self._expect(sum(self._sizes(_ORIGINAL)))
        played, none = self._play([], _ORIGINAL), np.zeros(len(GUARDS))
        forecast = Forecast(self._features, [PlayedDeck(*played[:3], none, none + 1)])
        search = Search(
            self._allowed, self.required, forecast, self._evenness(played), Aims(none, none), 1
        )
        return resizing(self._allowed, most, search.unevenness)

    def _evenness(self, first: _Played) -> Evenness:
        return Evenness(self._allowed, first.effects, self._copies(first), self._tolerance)

    def _copies(self, played: _Played) -> Floats:
        return self._allowed.table(played.edits)[:, COPIES]

    def _propose(self, most: int, targets: Targets) -> list[int] | None:
        first = self._play([], _ORIGINAL)
        guards, evenness = Guards(first.trials, targets), self._evenness(first)
        spread, means = (
            first.trials[0].cards.tier_spread,
            evenness.against_tiers(first.effects, self._copies(first))[0],
        )
        variance = spread.value**2 + float(evenness.crowding(means))
        is_even = spread.low**2 + variance - spread.value**2 < EVEN_ENOUGH**2
        if is_even and not guards.aims.cost(0, guards.of(first.trials)):
            return None
        if most < 1 or not self._allowed.may_follow(self.required).any():
            return []
        variance, trials = max(variance, (2 * EVEN_ENOUGH) ** 2), list[PlayedDeck]()

        def cost(played: _Played) -> float:
            """And it joins the trials."""
            measures, copies = played.trials, self._copies(played)
            trials.append(PlayedDeck(*played[:3], guards.of(measures), guards.noise(measures)))
            own, weights = (
                evenness.against_tiers(played.effects, copies)[1],
                copies * self._allowed.counted,
            )
            chance = weights @ own**2 / weights.sum() - measures[0].cards.tier_spread.value ** 2
            unevenness = (
                evenness.cost(played.effects, copies, played.noise + first.noise) - chance
            ) / variance
            return float(
                guards.aims.cost(unevenness, guards.of(measures), _MARGIN * bool(trials[1:]))
            )

        def search(proposals: list[PlayedDeck], is_wary: bool = False) -> Search:
            forecast = Forecast(self._features, trials, proposals, is_wary)
            return Search(self._allowed, self.required, forecast, evenness, guards.aims, variance)

        best, lowest, proposals = list[int](), cost(first), list[PlayedDeck]()
        for probed in self._play_each([*self._probes()], self._probe):
            cost(probed)
        edits, helpful = list[int](), list[tuple[float, list[int]]]()
        excesses = list[float]()
        ventures, price = max(_PROPOSALS[0], 2 * self._proposal_count // 5), _FOR_EXCESS
        for number in range(self._proposal_count + _WARY):
            # First several as even as can be, and then the most promising is brought within the
            # guards. Only if that fails does the search back away from the last.
            is_wary = number >= self._proposal_count
            if len(helpful) > 1 and number >= ventures + _FEWEST_MENDED:
                break
            if helpful and number == self._proposal_count:
                break
            planner = search(proposals, is_wary)
            if is_wary:
                self._expect(sum(self._sizes(self._proposal)))
            if number >= ventures and not is_wary:
                soft = [planner.cost(p.edits[len(self.required) :], None) for p in proposals]
                base = proposals[int(np.argmin(np.add(soft, price * np.array(excesses))))]
                edits = self._mended(planner, guards, base, proposals, price)
                price *= 1 if helpful else _DEARER
            else:
                whim = self._chance if proposals and not is_wary else None
                edits = planner.best(most, _MARGIN if is_wary else _VENTURE, edits, whim)
            if not edits:
                break
            if (found := cost(played := self._play(edits, self._proposal))) < lowest:
                helpful.append((found, edits))
            if guards.aims.excess(trials[-1].guards, _MARGIN)[0]:
                ties, left = (
                    TIED_ROUNDS.of(played.trials[0]).value,
                    played.trials[0].cards.tier_spread.value,
                )
                self.with_more_ties = min(self.with_more_ties, (left, ties))
            proposals.append(trials[-1])
            excesses.append(float(guards.aims.excess(trials[-1].guards, _MARGIN).sum()))
        if helpful:
            # The model has seen every trial, and so tempers the luck of each one.
            last = search(proposals)
            helpful.sort(key=lambda each: each[0] + last.cost(each[1], None))
            best = helpful[0][1]
            second = next((its for _, its in helpful if {*its} != {*best}), [])
            self.second_best = last.in_order(second, _MARGIN)
            return last.in_order(best, _MARGIN)
        if not proposals:
            return []

        # The model is poor here, as in a tiny deck, so each edit is played before it is kept.
        self._expect(_STEPS * sum(self._sizes(_STEP)))
        validator = Validator(
            self._runner, self._reseeded(), self._allowed, self._sizes(_STEP)[0], self._tolerance
        )
        failed: set[int] = set()
        for _ in range(_STEPS):
            edit = next((each for each in search([]).ranked(best) if each not in failed), None)
            if edit is None or len(best) == most:
                break
            found = cost(self._play([*best, edit], _STEP))
            if found < lowest - _WORTH_A_STEP and not validator.harm(
                self.required, [*best, edit], targets, strictly=True
            ):
                best, lowest = [*best, edit], found
            else:
                failed.add(edit)
        return best

    def _mended(
        self,
        search: Search,
        guards: Guards,
        base: PlayedDeck,
        tried: list[PlayedDeck],
        price: float,
    ) -> list[int]:
        """With one edit exchanged. Ties jump about between decks that are much alike, which no
        model foresees, so each exchange is played for the guard that is most strained."""
        edits, seen = base.edits[len(self.required) :], [{*each.edits} for each in tried]
        lists = [edits, *search.neighbours(edits, _MARGIN)]
        lists[1:] = [each for each in lists[1:] if {*self.required, *each} not in seen]
        guard = int(np.argmax(guards.aims.beyond(base.guards, _MARGIN)))
        number, allowance = guards.place(guard)
        table = self._tables[number] if number or allowance.metric is SKILL else self._plan
        table = dataclasses.replace(table, seed=self._reseeded().seed)
        games = max(tables.FEWEST_GAMES, int(_MENDING * self._games / len(lists)))
        self._runner.expect(games * len(lists))
        plans = [tables.with_deck(table, self._allowed.applied(self.required + e)) for e in lists]
        played = self._runner.totals([(table_work(plan, "endings"), games) for plan in plans])
        # Where skill is the guard, these are its games.
        trials = map(Trial, plans, played, played)
        figures = [allowance.metric.of(trial).value for trial in trials]
        foreseen = np.array([search.guards(each) for each in lists])
        foreseen[:, guard] = np.array(figures) / allowance.ends[0]
        excess = guards.aims.excess(foreseen - foreseen[0] + base.guards, 2 * _MARGIN).sum(axis=1)
        costs = np.array([search.cost(each, None) for each in lists]) + price * excess
        return lists[1 + int(costs[1:].argmin())] if lists[1:] else []

    def _reseeded(self) -> Plan:
        self._runs += 1
        return tables.on_other_deals(self._plan, self._runs)

    def _sizes(self, shares: tuple[float, float]) -> list[int]:
        """For the main table, and then for each of the others."""
        parts = [shares[0], *[shares[1] / len(self._tables)] * len(self._tables)]
        return [max(tables.FEWEST_GAMES, int(part * self._games)) for part in parts]

    def _play(self, chosen: list[int], shares: tuple[float, float]) -> _Played:
        return self._play_each([chosen], shares)[0]

    def _play_each(self, lists: list[list[int]], shares: tuple[float, float]) -> list[_Played]:
        runs, sizes = [], self._sizes(shares)
        for chosen in lists:
            deck, seed = self._allowed.applied([*self.required, *chosen]), self._reseeded().seed
            for table, games in zip([self._plan, *self._tables], sizes, strict=True):
                plan = dataclasses.replace(tables.with_deck(table, deck), seed=seed)
                runs.append(
                    (table_work(plan, "cards" if table is self._plan else "endings"), games)
                )
        trials = map(Trial, (work.plan for work, _ in runs), self._runner.totals(runs))
        self._left -= len(lists) * sum(sizes)
        return [self._measured(each, [*itertools.islice(trials, len(sizes))]) for each in lists]

    def _measured(self, chosen: list[int], trials: list[Trial]) -> _Played:
        edits, (main, skilled, *others) = [*self.required, *chosen], trials
        main = Trial(main.plan, main.totals, skilled.totals)
        remains = self._allowed.table(edits)[:, COPIES] > 0
        effects, noise = np.zeros((2, len(remains)))
        effects[remains], noise[remains] = main.cards.values, main.cards.noise
        return _Played(edits, effects, noise, [main, *others])

    def _probes(self) -> Iterator[list[int]]:
        """Random edits that lean one way or another, so that the ways can be told apart."""
        allowed, required, chance = self._allowed, self.required, self._chance
        leanings = self._features.trends(self._features.state(required)).deck
        may_follow, is_value = allowed.may_follow(required), allowed.parts >= 0
        is_free = ~np.isin(allowed.cells, allowed.cells[required]) & (
            allowed.table(required)[allowed.designs, COPIES] > 0
        )

        def some(among: NDArray[np.bool_], share: float, way: Floats) -> list[int]:
            edits = np.flatnonzero(among)
            if not len(edits):
                return []
            liking = leanings[edits] / leanings[edits].std(axis=0).clip(1e-12) @ way
            order = edits[np.argsort(-liking - chance.gumbel(size=len(edits)), kind="stable")]
            firsts = np.sort(np.unique(allowed.cells[order], return_index=True)[1])
            return list(map(int, order[firsts[: max(1, round(share * len(firsts)))]]))

        for probe in range(self._probe_count):
            if probe % 2 == 0:
                way = chance.normal(size=leanings.shape[1])
            way = -way / np.linalg.norm(way)
            structure: list[int] = []
            for edit in some(may_follow & ~is_value, _PROBED_STRUCTURE, way):
                structure += [edit] * bool(allowed.may_follow([*required, *structure])[edit])
            share = _GENTLY_PROBED_SHARE if allowed.is_gentle else _PROBED_SHARE
            yield structure + some(is_free & is_value, share, way)
