"""`cardsim.compare`: two decks or rule sets on the same deals."""

import dataclasses
from collections.abc import Mapping

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.context import notify
from cardsim._common.errors import input_error
from cardsim._common.messages import Message
from cardsim._deck_io.loading import open_deck
from cardsim._design.compare.result import Comparison
from cardsim._design.effects.result import TOLERANCE, CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.card_measures import card_measures, figures_of
from cardsim._design.measuring.changes import changes_between
from cardsim._design.measuring.differences import paired
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import Measure, change, skill_of
from cardsim._design.measuring.run_totals import play_totals
from cardsim._design.measuring.settings import note_idle_switches, with_changes
from cardsim._design.pages.rendering import checked_page_path, write_page
from cardsim._game.rules import Rules
from cardsim._requests.design import CompareRequest, Side
from cardsim._running.jobs import job
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

USUAL_GAMES = 500_000


@job(CompareRequest)
def compare(runner: Runner, request: CompareRequest) -> Comparison:
    """Play A and B on the same deals, and say what differs."""
    if request.b is None and not request.changes:
        raise input_error(
            "compare.no_second_side",
            "Give a second deck, a second set of rules, or changes to compare with.",
        )
    path = None if request.page is None else checked_page_path(request.page)
    decks = [
        each
        for each in ([request.a] if request.b is None else [request.a, request.b])
        if not isinstance(each, Rules | Mapping)
    ]
    if request.deck is not None and any(each is not None for each in decks):
        raise input_error(
            "design.deck_and_sides", "The decks are named as A and B. Leave out {deck=}."
        )
    first = open_deck(decks[0] if decks and request.deck is None else request.deck)

    def plan_of(side: Side) -> Plan:
        if isinstance(side, Rules):
            return lineups.table_plan(
                request.strategies, request.players, first, side, request.seed
            )
        if isinstance(side, Mapping):
            return with_changes(
                lineups.table_plan(
                    request.strategies, request.players, first, request.rules, request.seed
                ),
                side,
            )
        return lineups.table_plan(
            request.strategies,
            request.players,
            first if side is decks[0] else side,
            request.rules,
            request.seed,
        )

    before = plan_of(request.a)
    after = with_changes(before if request.b is None else plan_of(request.b), request.changes or {})
    note_idle_switches([before, after])
    if all(getattr(before, each) == getattr(after, each) for each in ("deck", "rules", "entrants")):
        notify(Message("compare.same_sides", "A and B are the same, so no difference can show."))
    count = min(lineups.games_for(plan, request.games, USUAL_GAMES) for plan in (before, after))
    runner.expect(4 * count)

    def measured(plan: Plan) -> tuple[dict[str, Measure], list[Measure], CardEffects]:
        played, skilled = play_totals(runner, plan, count), lineups.skill_plan(plan)
        skill = skill_of(skilled, play_totals(runner, skilled, count, of_cards=False))
        measures = figures_of(plan, played) | {"skill": skill}
        if before.players != after.players:
            for name in measures:
                if name.endswith("_seat") or name.startswith(("strategy_", "skill")):
                    measures[name] = _beyond_even(measures[name], plan.players)
        return measures, card_measures(plan, played), CardEffects(plan, played, TOLERANCE)

    (measures, cards, judged), (new_measures, new_cards, new_judged) = map(
        measured, (before, after)
    )
    pairs = paired(distinct_cards(before.deck), distinct_cards(after.deck)).items()
    effects = {(old, new): change(cards[old], new_cards[new]) for old, new in pairs}
    result = Comparison(before, after, count, changes_between(measures, new_measures), effects)
    if path:
        runner.storing(result)
        write_page(path, result._page([judged, new_judged]))
    return result


def _beyond_even(share: Measure, players: int) -> Measure:
    """Win shares at tables of different sizes cannot be compared as they are."""
    estimate = Estimate(*(each - 1 / players for each in share.estimate))
    label = Message("compare.beyond_even", "{measure}, less an even share", measure=share.label)
    return dataclasses.replace(share, label=label, unit="points", estimate=estimate)
