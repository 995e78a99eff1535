"""Finding good edits: play altered decks, fit models, play what they propose, and fit again."""

import itertools
from typing import NamedTuple

import numpy as np

from cardsim._design import tables
from cardsim._design.balance.allowed_edits import COPIES, ELEMENT, AllowedEdits, Edits, Mask
from cardsim._design.balance.models import (
    EditedDeck,
    EffectModel,
    Features,
    GuardModel,
    PlayedDeck,
)
from cardsim._design.balance.search import Guards, Search, Targets, Unevenness
from cardsim._design.balance.validation import other_tables
from cardsim._measure.counting import table_work
from cardsim._measure.estimates import Floats
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import SKILL
from cardsim._measure.totals import Totals
from cardsim._measure.trials import Trial
from cardsim._running.plan import Plan
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner

# The games at the main table, as shares of those that check the answer: for the unedited deck, for
# all the probes, and for all the proposals. The other tables together get as many again.
_ORIGINAL_GAMES, _PROBE_GAMES, _PROPOSAL_GAMES = 0.7, 1.2, 1.5
_MENDING_GAMES, _STEP_GAMES = 0.7, 0.2  # For each mending, and for each step edit by edit.
# Many small runs teach the models more than a few large ones.
_FEWEST_PROBES, _MOST_PROBES, _FEWEST_PROPOSALS, _MOST_PROPOSALS = 12, 30, 4, 14
# The share of the cells that a probe edits. Gentle edits need more of them to show anything.
_PROBED_SHARE, _GENTLY_PROBED_SHARE = 0.12, 0.35
# Margins, as in `Guards`. The first proposals go a little past the guards, to learn where they are.
_SAFE_MARGIN, _DARING_MARGIN = 0.035, -0.05
_DARING_PROPOSALS, _FEWEST_MENDINGS = 4, 3
# In mending, the price of overstepping a guard rises for as long as no proposal has helped.
_FIRST_PRICE_OF_OVERSTEP, _DEARER = 0.2, 1.6
_MOST_RETREATS = 6
_MOST_STEPS, _WORTH_A_STEP = 40, 0.02  # In going edit by edit.
# What an edit must gain. A move changes what a card is, and the more so the higher its tier.
_PRICE_OF_EDIT, _PRICE_OF_MOVE = 0.001, 0.002
_JITTER = 0.002  # Added to prices at random, so that proposals differ among edits about as good.


class Proposal(NamedTuple):
    edits: Edits  # The most useful first. There are none if none was found to help.
    too_tied: list[Trial]  # At the main table: the proposals that tied too many rounds.


class Player:
    """Plays edited decks at the search's tables, each on deals of its own."""

    def __init__(self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int) -> None:
        self.runner, self.plan, self.allowed, self.games = runner, plan, allowed, games
        self._tables = [plan, *other_tables(plan, allowed), tables.skill_plan(plan)]
        self._deal_numbers = itertools.count(1)
        # Progress is told of the usual number of games at once, and put right as the search goes.
        self._games_foretold = int(2 * games * (_ORIGINAL_GAMES + _PROBE_GAMES + _PROPOSAL_GAMES))
        runner.expect(self._games_foretold)

    def stop(self) -> None:
        self.runner.expect(-self._games_foretold)

    def play(self, edits: Edits, share_of_games: float) -> PlayedDeck:
        deck, deals = self.allowed.deck(edits), next(self._deal_numbers)
        main_plan, *other_plans = plans = [
            tables.on_other_deals(tables.with_deck(table, deck), deals) for table in self._tables
        ]
        runs = [(table_work(main_plan, "cards"), self._games_of(share_of_games))]
        games = self._games_of(share_of_games / len(other_plans))
        runs += [(table_work(plan, "endings"), games) for plan in other_plans]

        main, *others, skill = map(Trial, plans, self._totals(runs))
        main = Trial(main_plan, main.totals, skill.totals)

        is_in_deck = self.allowed.grid(edits)[:, COPIES] > 0
        effects, noise = np.zeros((2, len(is_in_deck)))
        effects[is_in_deck], noise[is_in_deck] = main.cards.values, main.cards.noise
        return PlayedDeck(edits, [main, *others], effects, noise)

    def measure(self, options: list[Edits], table: int, allowance: Goal) -> list[float]:
        """One guard's figure, in allowances, for each list of edits. All play the same deals."""
        plan = self._tables[-1 if allowance.metric is SKILL else table]
        plan = tables.on_other_deals(plan, next(self._deal_numbers))
        games = self._games_of(_MENDING_GAMES / len(options))
        plans = [tables.with_deck(plan, self.allowed.deck(edits)) for edits in options]
        totals = self._totals([(table_work(plan, "endings"), games) for plan in plans])
        trials = map(Trial, plans, totals, totals)  # Where skill is the guard, these are its games.
        return [allowance.metric.of(trial).value / allowance.ends[0] for trial in trials]

    def _totals(self, runs: list[tuple[Work[Totals], int]]) -> list[Totals]:
        unforetold = sum(games for _, games in runs) - self._games_foretold
        self.runner.expect(max(0, unforetold))
        self._games_foretold = max(0, -unforetold)
        return self.runner.totals(runs)

    def _games_of(self, share: float) -> int:
        return max(tables.FEWEST_GAMES, int(share * self.games))


def best_resizing(player: Player, most_edits: int, tolerance: float) -> Edits:
    """Of the ways to bring the deck to its size, one that leaves it even."""
    allowed, original = player.allowed, player.play([], _ORIGINAL_GAMES)
    features, unevenness = Features(allowed), Unevenness(allowed, original, tolerance)
    model = EffectModel(features, [original])

    def costs(chosen: Edits) -> Floats:
        effects = model.predict(EditedDeck(features, chosen))
        return unevenness.after_each_edit(effects, chosen, np.zeros(len(allowed.cards)))

    return allowed.resizing(most_edits, costs)


class Proposer:
    """Making one plays the deck with just the required edits. All else is measured from that."""

    def __init__(self, player: Player, targets: Targets, tolerance: float) -> None:
        self._player, self._allowed = player, player.allowed
        self._features = Features(self._allowed)
        # The legacy generator, whose numbers NumPy promises never to change.
        self._random = np.random.RandomState(player.plan.seed % 2**32)
        self._original = player.play([], _ORIGINAL_GAMES)
        self._unevenness = Unevenness(self._allowed, self._original, tolerance)
        self._guards = Guards(self._original.trials, targets)
        self._probes: list[PlayedDeck] = []
        self._proposals: list[PlayedDeck] = []

    def propose(self, most_edits: int) -> Proposal | None:
        """None if the deck needs no edits."""
        if self._unevenness.may_be_even and not self._guards.misses_a_target:
            return None
        if most_edits < 1 or not self._allowed.may_follow([]).any():
            return Proposal([], [])
        self._play_probes()
        if self._guards.misses_a_target and 2 * len(self._probes) <= _MOST_PROBES:
            # An edit moves ties and length so little that a few probes do not show which way.
            self._play_probes()
        self._play_proposals(most_edits)
        too_tied = [
            deck.trials[0]
            for deck in self._proposals
            if self._guards.overstep(self._guards.losses(deck), _SAFE_MARGIN)[0] > 0
        ]
        if not (helpful := self._helpful()):
            return Proposal(self._edit_by_edit(most_edits), too_tied)
        # The models have seen every deck, and so temper the luck of each one.
        search = self._search(_SAFE_MARGIN)
        best = min(
            helpful,
            key=lambda deck: self._measured_cost(deck) + search.predict(deck.edits).unevenness,
        )
        return Proposal(search.in_order(best.edits), too_tied)

    def _scaled_to_games(self, fewest: int, most: int) -> int:
        return min(most, max(fewest, most * self._player.games // tables.CARD_GAMES))

    def _play_probes(self) -> None:
        """A probe is many random edits that lean one way, such as to higher values or to fewer
        ties. Probes come in opposite pairs, so that the models can tell the ways apart."""
        allowed, count = self._allowed, self._scaled_to_games(_FEWEST_PROBES, _MOST_PROBES)
        deck_changes = EditedDeck(self._features, []).rough_changes().deck
        deck_changes /= deck_changes.std(axis=0).clip(1e-12)
        is_value = allowed.columns >= 0
        share = _GENTLY_PROBED_SHARE if allowed.is_gentle else _PROBED_SHARE
        for _ in range(count // 2):
            way = self._random.normal(size=deck_changes.shape[1])
            way /= np.linalg.norm(way)
            for leaning in (deck_changes @ way, deck_changes @ -way):
                edits: Edits = []
                # A probe need not keep the designer's rules, but its deck must keep its size.
                for edit in self._sample(
                    allowed.may_follow([]) & ~is_value, _PROBED_SHARE, leaning
                ):
                    if allowed.may_follow(edits)[edit]:
                        edits.append(edit)
                edits += self._sample(allowed.untouched([]) & is_value, share, leaning)
                self._probes.append(self._player.play(edits, _PROBE_GAMES / count))

    def _sample(self, is_open: Mask, share: float, leaning: Floats) -> Edits:
        """An edit each for a share of the open cells, the more likely the higher its leaning."""
        options = np.flatnonzero(is_open)
        scores = leaning[options] + self._random.gumbel(size=len(options))
        by_cell: dict[int, int] = {}
        for edit in options[np.argsort(-scores)].tolist():
            by_cell.setdefault(self._allowed.cells[edit], edit)
        return list(by_cell.values())[: max(1, round(share * len(by_cell)))]

    def _play_proposals(self, most_edits: int) -> None:
        """First several that are as even as can be, and then mendings of the most promising."""
        count = self._scaled_to_games(_FEWEST_PROPOSALS, _MOST_PROPOSALS)
        edits, price = list[int](), _FIRST_PRICE_OF_OVERSTEP
        for number in range(count):
            if number < _DARING_PROPOSALS:
                search = self._search(_DARING_MARGIN, _JITTER if number else 0)
                edits = search.best(most_edits, start=edits)
            elif self._helpful() and number >= _DARING_PROPOSALS + _FEWEST_MENDINGS:
                return
            else:
                edits = self._mended(price)
                price *= 1 if self._helpful() else _DEARER
            if not edits:
                return
            self._proposals.append(self._player.play(edits, _PROPOSAL_GAMES / count))
        # If no mending helped, search again, now knowing how far the guards were underrated.
        for _ in range(_MOST_RETREATS):
            if self._helpful():
                return
            last = self._proposals[-1]
            edits = self._search_near(last).best(most_edits, start=last.edits)
            self._proposals.append(self._player.play(edits, _PROPOSAL_GAMES / count))

    def _mended(self, price: float) -> Edits:
        """The most promising proposal with one edit exchanged, to bring it within the guards or,
        once that is done, nearer to a target.

        Ties jump about between decks that are much alike, which no model predicts. So every
        exchange is played, for the one figure that is at issue.
        """
        search, guards = self._search(_SAFE_MARGIN), self._guards
        is_for_target = guards.misses_a_target and self._helpful()

        def cost(edits: Edits, losses: Floats, margin: float = _SAFE_MARGIN) -> float:
            unevenness = search.predict(edits).unevenness
            if is_for_target:
                return float(search.cost(unevenness, losses))
            return float(unevenness + price * guards.overstep(losses, margin).clip(0).sum())

        base = min(self._proposals, key=lambda deck: cost(deck.edits, guards.losses(deck)))
        search = self._search_near(base)
        tried = [set(deck.edits) for deck in self._proposals]
        options = [base.edits]
        options += [
            edits for edits in search.exchanges(base.edits, price) if set(edits) not in tried
        ]

        overstep = guards.overstep(guards.losses(base), _SAFE_MARGIN)
        at_issue = np.argmax(guards.missed_at_first if is_for_target else overstep)
        losses = np.array([search.predict(edits).losses for edits in options])
        losses[:, at_issue] = self._player.measure(options, *guards.guards[at_issue])
        losses += guards.losses(base) - losses[0]  # Only how they differ from the base is trusted.
        return min(
            options[1:],
            key=lambda edits: cost(edits, losses[options.index(edits)], 2 * _SAFE_MARGIN),
            default=[],
        )

    def _edit_by_edit(self, most_edits: int) -> Edits:
        """Where the models are poor, as in a tiny deck, each edit is played before it is kept."""
        best, failed = self._original, list[int]()
        for _ in range(_MOST_STEPS):
            costs = self._search(0).rough_costs(best.edits)
            costs[failed] = np.inf
            if len(best.edits) == most_edits or np.isinf(costs.min()):
                break
            deck = self._player.play([*best.edits, int(costs.argmin())], _STEP_GAMES)
            self._probes.append(deck)
            if self._measured_cost(deck) < self._measured_cost(best) - _WORTH_A_STEP:
                best = deck
            else:
                failed.append(deck.edits[-1])
        return best.edits

    def _helpful(self) -> list[PlayedDeck]:
        """The proposals that did better than no edits."""
        to_beat = self._measured_cost(self._original)
        return [deck for deck in self._proposals if self._measured_cost(deck) < to_beat]

    def _measured_cost(self, deck: PlayedDeck) -> float:
        unevenness, margin = self._unevenness.measured(deck), _SAFE_MARGIN if deck.edits else 0
        return float(self._guards.cost(unevenness, self._guards.losses(deck), margin))

    def _search_near(self, deck: PlayedDeck) -> Search:
        """For edits much like this deck's, whose losses are known better than the model knows."""
        search = self._search(_SAFE_MARGIN)
        search.guard_model.anchor(EditedDeck(self._features, deck.edits), self._guards.losses(deck))
        return search

    def _search(self, margin: float, jitter: float = 0) -> Search:
        """With models fitted to every deck so far."""
        features, guards, allowed = self._features, self._guards, self._allowed
        played = [self._original, *self._probes, *self._proposals]
        effect_model = EffectModel(features, played)
        guard_model = GuardModel(
            [EditedDeck(features, deck.edits) for deck in played],
            np.array([guards.losses(deck) for deck in played]),
            np.array([guards.noise(deck) for deck in played]),
        )
        for proposal in self._proposals:
            effect_model.learn_edits(EditedDeck(features, proposal.edits), proposal)

        ranks = 1 + allowed.original.tiers[allowed.cards]
        prices = _PRICE_OF_EDIT + _PRICE_OF_MOVE * ranks * (allowed.columns == ELEMENT)
        prices += jitter * self._random.random_sample(len(prices))
        return Search(features, effect_model, guard_model, self._unevenness, guards, prices, margin)
