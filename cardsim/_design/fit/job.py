"""`cardsim fit`: rules that meet a designer's goals, confirmed on fresh deals."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, Span, intent_of
from cardsim._design.fit.result import Fit, Option, checked_description_path
from cardsim._design.fit.search import SMALLEST_HAND, Candidate, RuleSearch
from cardsim._design.judging.limits import Limit, limits_for
from cardsim._design.judging.trials import Trial, play_trials
from cardsim._design.measuring import lineups
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._game.deck import Deck, apply_edits
from cardsim._game.edits import SetCopies
from cardsim._game.rules import MIN_PLAYERS, Rules
from cardsim._requests.design import FitRequest
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_GAMES, Plan
from cardsim._running.runner import Runner

USUAL_GAMES = 150_000
SEARCHING = 0.2  # The games of a trial in the search, as a part of those that confirm.
_CONFIRMED = 3
_FOR_RESIZING = 2  # In rule changes.
_CLOSER_LOOKS = (4, 16)  # So many times the games, at a table where a goal is too close to call.


@job(FitRequest)
def fit(runner: Runner, request: FitRequest) -> Fit:
    """Find the simplest rules that meet your goals at each size of table."""
    asked = Intent.of(**request.goals())
    # At the smallest table, since one of those wanted may need smaller hands.
    named = lineups.named_players(request.strategies)
    plan = lineups.table_plan(
        named,
        max(MIN_PLAYERS, len(named)),
        lineups.intended(request.deck, asked),
        request.rules,
        request.seed,
    )
    games = request.games
    if games is not None:
        games = whole_number(
            Message("common.number_of_games", "The number of games"),
            games,
            lineups.FEWEST_GAMES,
            MAX_GAMES,
        )
    path = None if request.out is None else checked_description_path(plan.deck, Path(request.out))
    option = whole_number(Message("common.text", "{text}", text="option"), request.option, 1, 3)
    result = _fitted(runner, plan, asked, games)
    if path is not None:
        runner.storing(result)
        result.save(path, option)
    return result


def _fitted(runner: Runner, plan: Plan, asked: Intent, games: int | None) -> Fit:
    intent, own = intent_of(plan.deck), len(plan.deck)
    limits, rules = limits_for(intent), {n: plan.rules_for(n) for n in lineups.tables_meant(plan)}
    if not any(each.is_goal for each in limits):
        limits = [dataclasses.replace(each, is_goal=True) for each in limits]
    sizes, fewest = intent.cards or Span(own, own), max(rules) * SMALLEST_HAND
    if sizes.high < fewest:
        raise input_error(
            "fit.too_few_cards",
            "For {players} players a deck needs at least {count} cards. Add cards, or ask for "
            "fewer players.",
            count=fewest,
            players=max(rules),
        )
    sizes = sizes._replace(low=max(sizes.low, fewest))
    dealt = {players: its for players, its in rules.items() if lineups.seats_enough(plan, players)}
    now = _confirmed(runner, plan, dealt, [], games)

    runner.stage = "searching"
    found: list[tuple[Plan, Candidate]] = []
    for size in dict.fromkeys([int(sizes.nearest(own)), _likeliest_size(now, own, sizes)]):
        sized = plan if size == own else lineups.with_deck(plan, _resized(plan.deck, size))
        search = RuleSearch(runner, sized, rules, limits, round(SEARCHING * (games or USUAL_GAMES)))
        # Once the goals can be met, another size is worth having only with simpler rules.
        is_met = any(each.missed < 1 for _, each in found)
        for each in search.candidates(1) if is_met else search.candidates():
            complexity = each.complexity + _FOR_RESIZING * (size != own)
            found.append((sized, each._replace(complexity=complexity)))

    runner.stage = "checking"
    options = [
        Option(_confirmed(runner, sized, each.rules, limits, games), each.complexity, limits)
        for sized, each in _shortlist(found)
    ]
    return Fit(plan, asked, limits, now, options)


def _likeliest_size(now: Mapping[int, Trial], own: int, sizes: Span) -> int:
    """That at which the rules as they are come nearest to the minutes, which grow with it."""
    for trial in now.values():
        if minutes := intent_of(trial.plan.deck).minutes:
            lengths = [each.figure("minutes").value for each in now.values()]
            return round(sizes.nearest(own * sum(minutes) / (min(lengths) + max(lengths))))
    return round(sizes.nearest(own))


def _resized(deck: Deck, size: int) -> Deck:
    """A stand-in for a deck that is yet to be made: copies are added or cut evenly."""
    designs = distinct_cards(deck)
    order = np.lexsort((designs.standings @ designs.on_die, designs.tiers, designs.elements))
    cards = np.repeat(order, designs.copies[order])
    taken = cards[((np.arange(size) + 0.5) * len(cards) / size).astype(int)]
    copies = np.bincount(taken, minlength=len(designs)).tolist()
    return apply_edits(deck, [SetCopies(*each) for each in zip(designs.ids, copies, strict=True)])


def _shortlist(found: list[tuple[Plan, Candidate]]) -> list[tuple[Plan, Candidate]]:
    """The best few that are not a better one with more rules, and the simplest."""
    kept: list[tuple[Plan, Candidate]] = []
    for plan, each in sorted(found, key=lambda its: sum(its[1][2:])):
        if not any(plan is its and each.adds_to(better) for its, better in kept):
            kept.append((plan, each))
    simplest = min(kept, key=lambda its: its[1].missed + its[1].complexity)
    return [*[each for each in kept if each is not simplest][: _CONFIRMED - 1], simplest]


def _confirmed(
    runner: Runner,
    plan: Plan,
    rules: Mapping[int, Rules],
    limits: Sequence[Limit],
    games: int | None,
) -> dict[int, Trial]:
    """On the deals of the plan's own seed, which the search never saw."""
    plans = {players: lineups.with_rules(plan, players, its) for players, its in rules.items()}
    trials: dict[int, Trial] = {}
    for times in (1, *(() if games else _CLOSER_LOOKS)):
        tables = [
            (its, times * lineups.games_for(its, games, USUAL_GAMES)) for its in plans.values()
        ]
        trials |= zip(plans, play_trials(runner, tables), strict=True)
        verdicts = {n: {g.verdict(its) for g in limits if g.is_goal} for n, its in trials.items()}
        if any("missed" in its for its in verdicts.values()):
            break
        plans = {players: its for players, its in plans.items() if "unclear" in verdicts[players]}
    return trials
