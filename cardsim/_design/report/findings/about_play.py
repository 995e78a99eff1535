"""Findings about how games go at each table: seats, skill, length, ties and comebacks."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cardsim._common.messages import Message
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging.limits import BREVITY, DURATION, UNFINISHED, Limit, Source
from cardsim._design.judging.phrases import brief, players_listed, sentences
from cardsim._design.measuring.lineups import is_capped
from cardsim._design.report.advice.advice import Advice
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.finding import Finding
from cardsim._game.rules import game_named

Pairs = dict[int, Pair]
_MOVES = {
    "first_seat": "report.switch_moves_first_seat",
    "last_seat": "report.switch_moves_last_seat",
    "skill": "report.switch_moves_skill",
    "tied_rounds": "report.switch_moves_ties",
    "drawn_games": "report.switch_moves_draws",
    "rounds": "report.switch_moves_rounds",
    "minutes": "report.switch_moves_minutes",
}


def table_findings(evidence: Evidence, advice: Advice) -> Iterator[Finding]:
    tables, plan, intent = evidence.tables, evidence.plan, intent_of(evidence.plan.deck)
    limits = evidence.request.limits
    for limit in limits:
        for found, where in _problems(limit, tables):
            yield advice.for_limit(found, limit, where)
        yield from _doubts(limit, tables)
    for name in dict.fromkeys(each.name for each in limits):
        yield from _passes([each for each in limits if each.name == name], tables, plan.players)
    # The mode that was not asked for is no problem yet, but is in the same rule book.
    if not (intent.minutes or is_capped(plan.rules)):
        for limit in (DURATION, UNFINISHED) if plan.rules.mode == "short" else (BREVITY,):
            yield from (replace(f, level="note") for f, _ in _problems(limit, evidence.other_mode))
    yield from _about_switches(evidence)
    if undealt := evidence.undealt:
        hand, most = plan.rules_for(undealt[0]).hand_size, undealt[-1]
        headline = Message("report.deck_too_small", count=undealt[0] - 1)
        detail = sentences(
            Message("report.deck_size", count=len(plan.deck), hand=hand),
            Message(
                "report.cards_for_table", players=most, count=most * plan.rules_for(most).hand_size
            ),
        )
        found = Finding("problem" if intent.players else "note", "seats", headline, detail, "deck")
        yield advice.with_rules(found, undealt, None)


def _headline(code: str, pairs: Pairs) -> Message:
    games = {game_named(pair.deck.plan.rules) for pair in pairs.values()}
    game = games.pop() if len(games) == 1 else Message("report.any_game")
    return Message(code, game=game, tables=players_listed(pairs))


def _problems(limit: Limit, pairs: Pairs) -> Iterator[tuple[Finding, list[int]]]:
    """One finding for all the tables, worst first, at which the limit is broken for one reason."""
    by_source: dict[Source, Pairs] = {}
    for players, pair in pairs.items():
        if limit.is_broken(limit.figure(pair.deck)):
            by_source.setdefault(limit.source(*map(limit.figure, pair)), {})[players] = pair
    for source, broken in by_source.items():
        severities = {n: limit.severity(limit.figure(pair.deck)) for n, pair in broken.items()}
        order = sorted(broken, key=lambda players: -severities[players])
        worst = broken[order[0]]
        amount = limit.amount_of(limit.figure(worst.neutral))
        neutral = Message("report.with_neutral_deck", what=Message(limit.what), amount=amount)
        detail = sentences(limit.told(worst.deck), neutral)
        headline, severity = _headline(limit.problem, broken), severities[order[0]]
        yield Finding("problem", limit.topic, headline, detail, source, severity=severity), order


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
        detail = limits[0].told(kept[chosen if chosen in kept else min(kept)].deck)
        yield Finding("fine", limits[0].topic, _headline(code, kept), detail)


def _doubts(limit: Limit, pairs: Pairs) -> Iterator[Finding]:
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
        headline = Message("report.too_close_to_call", tables=tables, condition=limit.described)
        close = [
            Message("report.figure_at_table", figure=brief(figures[n], limit.unit), players=n)
            for n in unsettled
        ]
        yield Finding("note", limit.topic, headline, Message("report.close_figures", figures=close))


def _about_switches(evidence: Evidence) -> Iterator[Finding]:
    players = evidence.plan.players
    switches = evidence.switches[players]
    if mattering := [each for each in switches if each.notable]:
        biggest = mattering[0]
        name = biggest.notable[0]
        before, after = (brief(side.estimate, side.unit) for side in biggest.changes[name][:2])
        headline = Message(
            "report.switches_matter", players=players, count=len(mattering), tried=len(switches)
        )
        detail = sentences(
            Message("report.biggest_switches", rules=[each.setting for each in mattering]),
            Message(
                _MOVES[name],
                rule=biggest.setting,
                meaning=biggest.meaning,
                before=before,
                after=after,
            ),
        )
        yield Finding("note", "switches", headline, detail, severity=0.5)
