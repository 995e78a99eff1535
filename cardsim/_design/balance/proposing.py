"""Finding good edits: play altered decks, fit models, play what they propose, and fit again."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cardsim._common import Flags, Floats
from cardsim._measure import FEW_TIES, TIED_ROUNDS, Trial
from cardsim._running import Plan, Runner

from .. import tables
from .allowed_edits import COPIES, ELEMENT, AllowedEdits, Edits
from .models import EditedDeck, EffectModel, Features, GuardModel, PlayedDeck
from .search import Guards, Search, Targets, Unevenness

# The games at each table, as shares of those that check the answer: for the unedited deck, for all
# the probes, and for each proposal.
_ORIGINAL_GAMES = 0.35
_PROBE_GAMES = 0.5
_PROPOSAL_GAMES = 0.12
# Many small runs teach the models more than a few large.
_FEWEST_PROBES = 12
_MOST_PROBES = 24
# The share of the cells that a probe edits. Gentle edits need more of them to show anything.
_PROBED_SHARE = 0.12
_GENTLY_PROBED_SHARE = 0.35
# For each proposal, how far inside the guards it aims, as in `Guards`. Ties jump about between
# decks that are much alike, so several are played, and more only while none is a good answer.
_MARGINS = (0, 0.1, 0.1, 0.2, 0.2, 0.3, 0.5, 0.7, 0.9)
_SAFE_MARGIN = 0.035
_FEWEST_PROPOSALS = 5
_NEARLY = 0.08  # As a share of the first unevenness.
# What an edit must gain. A move changes what a card is, and the more so the higher its tier.
_PRICE_OF_EDIT = 0.001
_PRICE_OF_MOVE = 0.004
# For going edit by edit.
_TINY_DECK = 16
_MOST_STEPS = 30
_STEP_GAMES = 0.2
_WORTH_A_STEP = 0.02
_MOST_OFFERED = 3
_JITTER = 0.002  # Added to prices at random, so that proposals differ among edits about as good.


class Proposal(NamedTuple):
    """Moves mend a cause, a small element, so only the other edits are held to the guards."""

    moves: Edits
    others: Edits  # The most useful first.
    reasons: Floats  # By card: its effect against its tier, once the moves are made.

    @property
    def edits(self) -> Edits:
        return self.moves + self.others


class Proposer:
    """Effects are the mean of those at the `judged` tables. The guards hold at all the `plans`.

    An edit is made only if its card is further from its tier than the edit's `slack`.
    """

    def __init__(
        self,
        runner: Runner,
        plans: Sequence[Plan],
        judged: int,
        allowed: AllowedEdits,
        games: int,
        tolerance: float,
        slack: Floats,
    ) -> None:
        self._runner = runner
        self._plans = plans
        self._judged = judged
        self._games = games
        self._allowed = allowed
        self._features = Features(allowed)
        self._deal_numbers = itertools.count(1)
        # The legacy generator, whose numbers NumPy promises never to change.
        self._random = np.random.RandomState(plans[0].seed % 2**32)
        self._played: list[PlayedDeck] = []
        self._proposals: list[PlayedDeck] = []
        self._original = self._play([], _ORIGINAL_GAMES)
        self._unevenness = Unevenness(allowed, self._original, tolerance, slack)

    def proposals(self, most_edits: int, targets: Targets) -> Iterator[Proposal]:
        """Those that help and keep the guards, the best first, and then less of the best."""
        self._play_probes()
        moves, base = self._moves(most_edits, targets)
        guards = Guards(base.trials, targets)
        if guards.missed_targets:
            self._play_probes()  # An edit moves ties and length so little that more are needed.
        # A limit that is kept already only gives more room. The search is first made without it,
        # so that more room never gives a worse answer.
        needed = {name: goal for name, goal in targets.items() if name in guards.missed_targets}
        self._play_proposals(base, most_edits, Guards(base.trials, needed), _MARGINS)
        if needed != targets:
            self._play_proposals(base, most_edits, guards, _MARGINS[1:3])

        if len(self._allowed.original) <= _TINY_DECK or not self._helpful(base, guards):
            self._proposals.append(self._edit_by_edit(base, most_edits, guards))

        search = self._search(guards)
        effects = search.effect_model.predict(base.features)
        _, _, reasons = self._unevenness.against_tiers(effects, moves)
        # The models have seen every deck, and so temper the luck of each one.
        helpful = sorted(
            self._helpful(base, guards),
            key=lambda deck: self._cost(deck, guards) + search.predict(deck.edits).unevenness,
        )
        answers = [
            search.in_order(deck.edits[len(moves) :], moves) for deck in helpful[:_MOST_OFFERED]
        ]
        for edits in answers + [best[: len(best) // 2] for best in answers[:1]]:
            if edits and self._allowed.holds(moves + edits):
                yield Proposal(moves, edits, reasons)
        if moves:
            yield Proposal(moves, [], reasons)

    def _play(self, edits: Edits, share_of_games: float) -> PlayedDeck:
        self._play_each([edits], share_of_games)
        return self._played[-1]

    def _play_each(self, decks: list[Edits], share_of_games: float) -> None:
        """Each on deals of its own. They are played together, so that no core waits."""
        games = max(tables.FEWEST_GAMES, int(share_of_games * self._games))
        plans = []
        runs = []
        for edits in decks:
            deck = self._allowed.deck(edits)
            deals = next(self._deal_numbers)
            at_tables = [
                tables.on_other_deals(tables.with_deck(plan, deck), deals) for plan in self._plans
            ]
            plans.append(at_tables)
            runs += [tables.Run(plan, "cards", games) for plan in at_tables]
            runs.append(tables.Run(tables.skill_plan(at_tables[0]), "endings", games // 2))
        totals = iter(tables.totals_of(self._runner, runs))
        for edits, at_tables in zip(decks, plans, strict=True):
            trials = [Trial(plan, next(totals)) for plan in at_tables]
            trials[0] = replace(trials[0], skill=next(totals))
            judged = [trial.cards for trial in trials[: self._judged]]
            effects = np.mean([cards.values for cards in judged], axis=0)
            noise = np.mean([cards.noise for cards in judged], axis=0) / len(judged)
            features = EditedDeck(self._features, edits)
            self._played.append(PlayedDeck(edits, features, trials, effects, noise))

    def _play_probes(self) -> None:
        """A probe is many random edits that lean one way, such as to higher values or to fewer
        ties. Probes come in opposite pairs, so that the models can tell the ways apart."""
        allowed = self._allowed
        count = min(
            _MOST_PROBES, max(_FEWEST_PROBES, _MOST_PROBES * self._games // tables.CARD_GAMES)
        )
        deck_changes = self._original.features.rough_changes().deck
        deck_changes /= deck_changes.std(axis=0).clip(1e-12)
        is_value = allowed.columns >= 0
        share = _GENTLY_PROBED_SHARE if allowed.is_gentle else _PROBED_SHARE
        probes = []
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
                probes.append(edits)
        self._play_each(probes, _PROBE_GAMES / count)

    def _sample(self, is_open: Flags, share: float, leaning: Floats) -> Edits:
        """An edit each for a share of the open cells, the more likely the higher its leaning."""
        options = np.flatnonzero(is_open)
        scores = leaning[options] + self._random.gumbel(size=len(options))
        by_cell: dict[int, int] = {}
        for edit in options[np.argsort(-scores)].tolist():
            by_cell.setdefault(self._allowed.cells[edit], edit)
        return list(by_cell.values())[: max(1, round(share * len(by_cell)))]

    def _moves(self, most_edits: int, targets: Targets) -> tuple[Edits, PlayedDeck]:
        """Those among the best edits if nothing were guarded, within the limit on ties."""
        allowed = self._allowed
        search = self._search(Guards(self._original.trials, {}))
        search.moves_cards = True
        # What a small element lacks is cards, so it gets those or further copies, and not values.
        is_in_small = np.isin(allowed.original.elements[allowed.cards], allowed.small_elements)
        is_recount = allowed.columns == COPIES
        is_move = (allowed.columns == ELEMENT) | (is_recount & is_in_small)
        search.prices[~is_move & (is_in_small | is_recount)] = np.inf
        # It gets all that it lacks at once, since the first few would only be weak there too.
        chosen: Edits = []
        while len(chosen) < most_edits and (is_needed := allowed.fills_small_element(chosen)).any():
            chosen.append(next(edit for edit in search.ranked(chosen) if is_needed[edit]))
        chosen = search.best(most_edits, chosen, chosen) if is_move.any() else []
        moves = [edit for edit in chosen if is_move[edit]]
        limit = targets.get(TIED_ROUNDS.name, FEW_TIES)
        most_ties = max(limit.high, TIED_ROUNDS.of(self._original.trials[0]).high)
        while moves:
            if allowed.holds(moves):
                moved = self._play(moves, _ORIGINAL_GAMES)
                if TIED_ROUNDS.of(moved.trials[0]).value <= most_ties:
                    return moves, moved
            moves = moves[:-1]
        return [], self._original

    def _play_proposals(
        self, base: PlayedDeck, most_edits: int, guards: Guards, margins: Sequence[float]
    ) -> None:
        last = base
        for number, margin in enumerate(margins):
            if number >= _FEWEST_PROPOSALS and self._has_good_answer(base, guards):
                return
            search = self._search(guards, margin, _JITTER if number else 0)
            # The losses of a deck much like the next are known better than the model knows them.
            search.guard_model.anchor(last.features, guards.losses(last))
            edits = search.best(most_edits, base.edits, last.edits)
            if all(set(edits) != set(deck.edits) for deck in (base, *self._proposals)):
                last = self._play(edits, _PROPOSAL_GAMES)
                self._proposals.append(last)

    def _has_good_answer(self, base: PlayedDeck, guards: Guards) -> bool:
        """One that keeps the guards, and is nearly as even as any that does not."""
        most_even = min(map(self._unevenness.measured, [base, *self._proposals]))
        helpful = map(self._unevenness.measured, self._helpful(base, guards))
        return min(helpful, default=np.inf) < most_even + _NEARLY

    def _edit_by_edit(self, best: PlayedDeck, most_edits: int, guards: Guards) -> PlayedDeck:
        """Where the models are poor, as in a tiny deck, each edit is played before it is kept."""
        failed = []
        for _ in range(_MOST_STEPS):
            options = [
                edit for edit in self._search(guards, 0).ranked(best.edits) if edit not in failed
            ]
            if len(best.edits) == most_edits or not options:
                break
            deck = self._play([*best.edits, options[0]], _STEP_GAMES)
            if self._cost(deck, guards) < self._cost(best, guards, 0) - _WORTH_A_STEP:
                best = deck
            else:
                failed.append(options[0])
        return best

    def _helpful(self, base: PlayedDeck, guards: Guards) -> list[PlayedDeck]:
        to_beat = self._cost(base, guards, margin=0)
        return [deck for deck in self._proposals if self._cost(deck, guards) < to_beat]

    def _cost(self, deck: PlayedDeck, guards: Guards, margin: float = _SAFE_MARGIN) -> float:
        return float(guards.cost(self._unevenness.measured(deck), guards.losses(deck), margin))

    def _search(self, guards: Guards, margin: float = _SAFE_MARGIN, jitter: float = 0) -> Search:
        """With models fitted to every deck so far."""
        features = self._features
        allowed = self._allowed
        played = self._played
        effect_model = EffectModel(features, played)
        guard_model = GuardModel(
            played,
            np.array([guards.losses(deck) for deck in played]),
            np.array([guards.noise(deck) for deck in played]),
        )
        for proposal in self._proposals:
            effect_model.learn_edits(proposal)

        ranks = 1 + allowed.original.tiers[allowed.cards]
        prices = _PRICE_OF_EDIT + _PRICE_OF_MOVE * ranks * (allowed.columns == ELEMENT)
        prices += jitter * self._random.random_sample(len(prices))
        return Search(features, effect_model, guard_model, self._unevenness, guards, prices, margin)
