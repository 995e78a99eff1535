"""The best few sets of rules for a deck's goals, confirmed on fresh deals.

`fit` lists them, and `report` advises the first.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._design import tables
from cardsim._design.fit.search import SMALLEST_HAND, Candidate, RuleSearch, price_of
from cardsim._design.phrases import describe_rule_changes
from cardsim._game.deck import Deck, apply_edits, intent_of
from cardsim._game.distinct_cards import DistinctCards
from cardsim._game.edits import SetCopies
from cardsim._game.intent import Intent, Span
from cardsim._game.rules import Rules
from cardsim._measure.goals import WORST_FIRST, Goal, Verdict, goals_for, worst
from cardsim._measure.metrics import MINUTES
from cardsim._measure.trials import Trial, Trials
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

MOST_OPTIONS = 3
_SEARCHING = 0.2  # The games of a trial in the search, as a part of those that confirm.
_FOR_RESIZING = 2  # In rule changes.
_LOOKS = (1, 4, 16)  # So many times the games, for as long as a goal is too close to call.


class Option(NamedTuple):
    plan: Plan  # As the game is now.
    trials: Trials
    complexity: float

    @property
    def rules(self) -> dict[int, Rules]:
        return {players: trial.plan.rules for players, trial in self.trials.items()}

    @property
    def rules_now(self) -> dict[int, Rules]:
        return {players: self.plan.rules_for(players) for players in self.trials}

    @property
    def cards(self) -> int:
        return len(next(iter(self.trials.values())).plan.deck)

    @property
    def new_size(self) -> Intent:
        """As a goal, if it is not the deck's own."""
        is_own = self.cards == len(self.plan.deck)
        return Intent(cards=None if is_own else Span(self.cards, self.cards))

    @property
    def changes(self) -> list[Message]:
        changes = describe_rule_changes(self.rules_now, self.rules)
        resize = Message(
            "fit.resize",
            "Make the deck {count} cards. Here copies were added or cut evenly; cardsim balance "
            "with {cards=} chooses which.",
            count=self.cards,
        )
        return [resize, *changes] if self.new_size.cards else changes

    @property
    def verdict(self) -> Verdict:
        """On the designer's goals or, if there are none, on the usual limits."""
        goals = _own_goals(self.plan) or goals_for(intent_of(self.plan.deck))
        return _verdict_on(goals, self.trials.values())

    @property
    def rank(self) -> tuple[int, float]:
        """The designer's goals come before all. A usual limit is worth only a rule or two."""
        verdict = _verdict_on(_own_goals(self.plan), self.trials.values())
        return -WORST_FIRST.index(verdict), sum(price_of(self.trials.values())) + self.complexity


def _own_goals(plan: Plan) -> list[Goal]:
    return [goal for goal in goals_for(intent_of(plan.deck)) if goal.is_own]


def _verdict_on(goals: Sequence[Goal], trials: Iterable[Trial]) -> Verdict:
    return worst(goal.verdict(trial) for trial in trials for goal in goals)


def allowed_sizes(plan: Plan) -> Span:
    """Of the deck."""
    sizes = intent_of(plan.deck).cards or Span(len(plan.deck), len(plan.deck))
    players = max(tables.tables_meant(plan))
    fewest = players * min(SMALLEST_HAND, plan.rules_for(players).hand_size)
    if sizes.high < fewest:
        raise input_error(
            "fit.too_few_cards",
            "For {players} players a deck needs at least {count} cards. Add cards, or ask for "
            "fewer players.",
            count=fewest,
            players=players,
        )
    return Span(max(sizes.low, fewest), sizes.high)


def find_options(
    runner: Runner, plan: Plan, sizes: Span, now: Trials, games: int | None
) -> list[Option]:
    """The best first. `now` has the trials of the game as it is, and `games` is for each trial."""
    runner.stage = "searching"
    own_size, players = len(plan.deck), tables.tables_meant(plan)
    search_games = round(_SEARCHING * (games or tables.TRIAL_GAMES))
    candidates: list[Candidate] = []
    for size in dict.fromkeys([int(sizes.nearest(own_size)), _likeliest_size(plan, now, sizes)]):
        sized = plan if size == own_size else tables.with_deck(plan, _resized(plan.deck, size))
        search = RuleSearch(runner, sized, players, search_games)
        # Once the goals can be met, another size is worth having only with simpler rules.
        can_be_met = any(candidate.price.goals < 1 for candidate in candidates)
        for candidate in search.candidates(1) if can_be_met else search.candidates():
            resizing = 0 if size == own_size else _FOR_RESIZING
            candidates.append(candidate._replace(complexity=candidate.complexity + resizing))

    runner.stage = "checking"
    played = {_run_of(trial.plan, 1): trial for trial in now.values()}
    options = [
        Option(plan, _confirmed(runner, candidate, games, played), candidate.complexity)
        for candidate in _shortlist(candidates)
    ]
    options.sort(key=lambda option: option.rank)
    # Beside one that meets the goals, one that misses them is no option.
    return [option for option in options if option.verdict == "met" or options[0].verdict != "met"]


def _likeliest_size(plan: Plan, now: Trials, sizes: Span) -> int:
    """That at which the rules as they are come nearest to the minutes, which grow with it."""
    size: float = len(plan.deck)
    lengths = [
        MINUTES.of(now[players]).value for players in tables.tables_meant(plan) if players in now
    ]
    if lengths and (wanted := intent_of(plan.deck).minutes):
        size *= sum(wanted) / (min(lengths) + max(lengths))
    return round(sizes.nearest(size))


def _resized(deck: Deck, size: int) -> Deck:
    """A stand-in for a deck that is yet to be made: copies are added or cut evenly."""
    distinct = DistinctCards(deck)
    order = np.lexsort((distinct.standings @ distinct.on_die, distinct.tiers, distinct.elements))
    cards = np.repeat(order, distinct.copies[order])
    taken = cards[((np.arange(size) + 0.5) * len(cards) / size).astype(int)]
    copies = np.bincount(taken, minlength=len(distinct)).tolist()
    return apply_edits(deck, list(map(SetCopies, distinct.ids, copies)))


def _shortlist(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best few that are not a better one with more rules, and the simplest."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate.cost):
        if not any(candidate.adds_to(better) for better in kept):
            kept.append(candidate)
    simplest = min(kept, key=lambda candidate: candidate.price.goals + candidate.complexity)
    kept.remove(simplest)
    return [*kept[: MOST_OPTIONS - 1], simplest]


def _confirmed(
    runner: Runner, candidate: Candidate, games: int | None, played: dict[Hashable, Trial]
) -> Trials:
    """On the deals of the plan's own seed, which the search never saw. It adds to `played`."""
    goals = _own_goals(candidate.plan)
    trials: dict[int, Trial] = {}
    plans = [tables.with_rules(candidate.plan, *table) for table in candidate.rules.items()]
    for times in (1,) if games else _LOOKS:
        wanted = {_run_of(plan, times): plan for plan in plans}
        new_runs = {
            run: (plan, times * tables.trial_games(plan, games))
            for run, plan in wanted.items()
            if run not in played
        }
        played |= tables.play_trials(runner, new_runs)
        trials |= {plan.players: played[run] for run, plan in wanted.items()}
        if _verdict_on(goals, trials.values()) != "unclear":
            break
        plans = [
            trial.plan for trial in trials.values() if _verdict_on(goals, [trial]) == "unclear"
        ]
    return trials


def _run_of(plan: Plan, times: int) -> Hashable:
    """What tells one trial from another, so that none is played twice."""
    return len(plan.deck), plan.players, plan.rules, times
