"""Findings about how games go at each table: seats, skill, length, ties and comebacks."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging.limits import BREVITY, DURATION, SEATS, UNFINISHED, Limit, Source
from cardsim._design.judging.phrases import brief, players_listed, seat_place, sentences
from cardsim._design.judging.trials import Trial
from cardsim._design.pages.exhibits import Chart, Mark
from cardsim._design.report import charts
from cardsim._design.report.advice.advice import Advice
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import COMPARED
from cardsim._design.report.finding import Finding
from cardsim._game.rules import game_named
from cardsim._running.costs import is_capped

Pairs = dict[int, Pair]
_PLAINLY = {
    "report.skill": Message(
        "report.skill_plainly",
        "With {players} players, a skilled player wins {wins:whole} of games against players who "
        "move at random. Luck alone would give {fair:whole}.",
    ),
    "report.length": Message(
        "report.length_plainly",
        "With {players} players, a game takes about {minutes} minutes and {rounds} rounds.",
    ),
    "report.length_until_stopped": Message(
        "report.length_until_stopped_plainly",
        "With {players} players, a game takes at least {minutes} minutes on average: some were "
        "stopped before they ended.",
    ),
    "report.unfinished": Message(
        "report.unfinished_plainly",
        "With {players} players, {share} of games still have no winner at the round limit.",
    ),
    "report.ties": Message(
        "report.ties_plainly", "With {players} players, {share} of rounds go to a tie-break."
    ),
    "report.draws": Message(
        "report.draws_plainly", "With {players} players, {share} of games end with a shared win."
    ),
    "report.comebacks": Message(
        "report.comebacks_plainly",
        "With {players} players, whoever is in front halfway goes on to lose {share:whole} of the "
        "time.",
    ),
    "report.child": Message(
        "report.child_plainly",
        "With {players} players, a child beats an adult {share} of the time.",
    ),
}
_SEATS = (
    Message("report.the_first_seat", "the first seat"),
    Message("report.the_second_seat", "the second seat"),
    Message("report.the_third_seat", "the third seat"),
    Message("report.the_fourth_seat", "the fourth seat"),
    Message("report.the_fifth_seat", "the fifth seat"),
    Message("report.the_last_seat", "the last seat"),
)
_WIDE_GAP = 0.02  # Between seats: enough to tell in whole games.
_MOST_SWITCHES_CHARTED = 5


def table_findings(evidence: Evidence, advice: Advice) -> Iterator[Finding]:
    tables, plan, intent = evidence.tables, evidence.plan, intent_of(evidence.plan.deck)
    limits = evidence.request.limits
    for limit in limits:
        alike = [each for each in limits if each.name == limit.name]
        for found, where in _problems(limit, alike, tables):
            yield advice.for_limit(found, limit, where)
        yield from _doubts(limit, alike, tables)
    for name in dict.fromkeys(each.name for each in limits):
        yield from _passes([each for each in limits if each.name == name], tables, plan.players)
    # The mode that was not asked for is no problem yet, but is in the same rule book.
    if not (intent.minutes or is_capped(plan.rules)):
        for limit in (DURATION, UNFINISHED) if plan.rules.mode == "short" else (BREVITY,):
            for found, _ in _problems(limit, [limit], evidence.other_mode):
                yield replace(found, level="note")
    yield from _about_switches(evidence)
    if undealt := evidence.undealt:
        hand, most = plan.rules_for(undealt[0]).hand_size, undealt[-1]
        headline = Message(
            "report.deck_too_small",
            "The deck is too small for more than {count} players.",
            count=undealt[0] - 1,
        )
        detail = sentences(
            Message(
                "report.deck_size",
                "It has {count} cards, and each player needs {hand}.",
                count=len(plan.deck),
                hand=hand,
            ),
            Message(
                "report.cards_for_table",
                "For {players} players it needs at least {count} cards.",
                players=most,
                count=most * plan.rules_for(most).hand_size,
            ),
        )
        found = Finding("problem" if intent.players else "note", "seats", headline, detail, "deck")
        chart = charts.of_size(len(plan.deck), [most * plan.rules_for(most).hand_size])
        yield advice.with_rules(replace(found, chart=chart), undealt, None)


def _headline(wording: Message, pairs: Pairs) -> Message:
    games = {game_named(pair.deck.plan.rules) for pair in pairs.values()}
    game = games.pop() if len(games) == 1 else Message("report.any_game", "game")
    return wording.with_values(game=game, tables=players_listed(pairs))


def _plainly(limit: Limit, trial: Trial) -> Message:
    if limit.name != SEATS.name:
        told = limit.told(trial)
        return _PLAINLY[told.code].with_values(**told.values)
    players, seats = trial.plan.players, trial.best_and_worst_seats
    decimals = 0 if trial.seat_gap.value >= _WIDE_GAP else 1
    most, least = (Quantity(trial.seats[seat], "points", False, decimals) for seat in seats)
    if limit.verdict(trial) != "missed":
        return Message(
            "report.even_seats_plainly",
            "With {players} players the best seat wins {most} games in 100, and the worst {least}.",
            players=players,
            most=most,
            least=least,
        )
    best, worst = (_SEATS[seat_place(seat, players)] for seat in seats)
    return Message(
        "report.seats_plainly",
        "With {players} players {best} has an edge: it wins {most} games in 100, and {worst} "
        "{least}.",
        players=players,
        best=best,
        worst=worst,
        most=most,
        least=least,
    )


def _problems(
    limit: Limit, alike: list[Limit], pairs: Pairs
) -> Iterator[tuple[Finding, list[int]]]:
    """One finding for all the tables, worst first, at which the limit is broken for one reason.

    `alike` are all the limits on its figure.
    """
    by_source: dict[Source, Pairs] = {}
    for players, pair in pairs.items():
        if limit.is_broken(limit.figure(pair.deck)):
            by_source.setdefault(limit.source(*map(limit.figure, pair)), {})[players] = pair
    for source, broken in by_source.items():
        severities = {n: limit.severity(limit.figure(pair.deck)) for n, pair in broken.items()}
        order = sorted(broken, key=lambda players: -severities[players])
        worst = broken[order[0]]
        amount = limit.amount_of(limit.figure(worst.neutral))
        neutral = Message(
            "report.with_neutral_deck",
            "With a neutral deck of the same size, {what} is {amount}.",
            what=limit.what,
            amount=amount,
        )
        detail = sentences(limit.told(worst.deck), neutral)
        headline, severity = _headline(limit.problem, broken), severities[order[0]]
        found = Finding("problem", limit.topic, headline, detail, source, severity=severity)
        chart = charts.by_seat(worst) if limit.name == SEATS.name else charts.by_table(alike, pairs)
        yield replace(found, plain=_plainly(limit, worst.deck), chart=chart), order


def _finished(pairs: Pairs) -> Pairs:
    """Games that were cut off would pass for fair, short and seldom drawn."""
    return {n: pair for n, pair in pairs.items() if UNFINISHED.verdict(pair.deck) != "missed"}


def _passes(limits: list[Limit], pairs: Pairs, chosen: int) -> Iterator[Finding]:
    """`limits` are all those on one figure."""
    kept = {
        players: pair
        for players, pair in _finished(pairs).items()
        if all(each.verdict(pair.deck) == "met" for each in limits)
    }
    if kept and (code := limits[0].fine):
        pair, first = kept[chosen if chosen in kept else min(kept)], limits[0]
        chart = charts.by_seat(pair) if first.name == SEATS.name else charts.by_table(limits, kept)
        found = Finding("fine", first.topic, _headline(code, kept), first.told(pair.deck))
        yield replace(found, plain=_plainly(first, pair.deck), chart=chart)


def _doubts(limit: Limit, alike: list[Limit], pairs: Pairs) -> Iterator[Finding]:
    figures = {players: limit.figure(pair.deck) for players, pair in _finished(pairs).items()}
    if limit is UNFINISHED and not any(each.value for each in figures.values()):
        return
    unsettled = [
        players
        for players, each in figures.items()
        if limit.verdict(pairs[players].deck) == "unclear" and math.isfinite(each.value)
    ]
    if unsettled:
        tables = players_listed(unsettled)
        headline = Message(
            "report.too_close_to_call",
            "With {tables}, it is too close to call whether {condition}.",
            tables=tables,
            condition=limit.described,
        )
        close = [
            Message(
                "report.figure_at_table",
                "{figure} ({figure:interval}) with {players} players",
                figure=brief(figures[n], limit.unit),
                players=n,
            )
            for n in unsettled
        ]
        detail, plain = (
            Message(
                "report.close_figures",
                "It is {figures:and}. More games would narrow that.",
                figures=close,
            ),
            Message(
                "report.near_limit",
                "The figure is so near the limit that chance could put it on either side.",
            ),
        )
        chart = charts.by_table(alike, pairs)
        yield Finding("note", limit.topic, headline, detail, plain=plain, chart=chart)


def _about_switches(evidence: Evidence) -> Iterator[Finding]:
    players = evidence.plan.players
    switches = evidence.switches[players]
    if mattering := [each for each in switches if each.notable]:
        biggest = mattering[0]
        name = biggest.notable[0]
        before, after = (brief(side.estimate, side.unit) for side in biggest.changes[name][:2])
        headline = Message(
            "report.switches_matter",
            "With {players} players, {count} of the {tried} changes of rule that were tried is "
            "shown to matter.",
            "With {players} players, {count} of the {tried} changes of rule that were tried are "
            "shown to matter.",
            players=players,
            count=len(mattering),
            tried=len(switches),
        )
        what, rule = COMPARED[name], biggest.meaning
        figures = {"what": what, "rule": rule, "before": before, "after": after}
        detail = sentences(
            Message(
                "report.biggest_switches",
                "Biggest first: {rules:clauses}.",
                rules=[each.meaning for each in mattering],
            ),
            Message(
                "report.switch_moves",
                "{what}: {before} ({before:interval}) without the first of these, and {after} "
                "({after:interval}) with it.",
                **figures,
            ),
        )
        marks = [
            Mark(
                Message("report.as_it_is", "As it is"),
                biggest.changes[name].before.estimate,
                None,
                "earlier",
            )
        ]
        marks += [
            Mark(each.meaning, each.changes[name].after.estimate)
            for each in [its for its in mattering if name in its.notable][:_MOST_SWITCHES_CHARTED]
        ]
        plain, chart = (
            Message(
                "report.switch_plainly",
                "The change of rules that would matter most: {rule}. {what}: {before} without it, "
                "and {after} with it.",
                **figures,
            ),
            Chart(what, marks, before.unit),
        )
        yield Finding("note", "switches", headline, detail, severity=0.5, plain=plain, chart=chart)
