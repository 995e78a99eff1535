"""Findings about how games go at each table: seats, skill, length, ties and comebacks."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cardsim._common.messages import Message
from cardsim._design.report.commands import command
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import TriedSwitch
from cardsim._design.report.findings.finding import Finding, Source
from cardsim._design.report.findings.limits import BREVITY, DURATION, LIMITS, UNFINISHED, Limit
from cardsim._design.report.phrases import brief, game_named, players_listed, sentences
from cardsim._game.rules import MAX_PLAYERS

Pairs = dict[int, Pair]
Switches = dict[int, list[TriedSwitch]]
_MOVES = {
    "first_seat": "report.switch_moves_first_seat",
    "last_seat": "report.switch_moves_last_seat",
    "skill": "report.switch_moves_skill",
    "tied_rounds": "report.switch_moves_ties",
    "drawn_games": "report.switch_moves_draws",
    "rounds": "report.switch_moves_rounds",
    "minutes": "report.switch_moves_minutes",
}


def table_findings(evidence: Evidence) -> Iterator[Finding]:
    tables, chosen = evidence.tables, evidence.plan.players
    for limit in LIMITS:
        yield from _problems(limit, tables, evidence.switches)
        yield from _doubts_and_passes(limit, tables, chosen)
    # The mode that was not asked for is no problem yet, but is in the same rule book.
    for limit in (DURATION, UNFINISHED) if evidence.plan.rules.mode == "short" else (BREVITY,):
        for found in _problems(limit, evidence.other_mode, {}):
            yield replace(found, level="note")
    yield from _about_switches(evidence)
    if max(tables) < MAX_PLAYERS:
        cards, hand = len(evidence.plan.deck), evidence.plan.rules.hand_size
        headline = Message("report.deck_too_small", count=max(tables))
        detail = Message("report.deck_size", count=cards, hand=hand)
        advice = Message("report.cards_for_six", count=MAX_PLAYERS * hand)
        yield Finding("note", "seats", headline, detail, "deck", advice)


def _headline(code: str, pairs: Pairs) -> Message:
    game = game_named(next(iter(pairs.values())).deck.plan)
    return Message(code, game=game, tables=players_listed(pairs))


def _problems(limit: Limit, pairs: Pairs, switches: Switches) -> Iterator[Finding]:
    """One finding for all the tables at which the limit is broken for the same reason."""
    by_source: dict[Source, Pairs] = {}
    for players, pair in pairs.items():
        if limit.is_broken(limit.figure(pair.deck)):
            by_source.setdefault(limit.source(*map(limit.figure, pair)), {})[players] = pair
    for source, broken in by_source.items():
        severities = {n: limit.severity(limit.figure(pair.deck)) for n, pair in broken.items()}
        order = sorted(broken, key=lambda players: -severities[players])
        worst = broken[order[0]]
        advice, line = _advice(limit, source, [broken[n] for n in order], switches)
        amount = limit.amount_of(limit.figure(worst.neutral))
        neutral = Message("report.with_neutral_deck", what=Message(limit.what), amount=amount)
        detail = sentences(limit.told(worst.deck), neutral)
        headline, severity = _headline(limit.problem, broken), severities[order[0]]
        yield Finding("problem", limit.topic, headline, detail, source, advice, line, severity)


def _advice(
    limit: Limit, source: Source, broken: list[Pair], switches: Switches
) -> tuple[Message, str | None]:
    """What to do and a command to try. `broken` has the worst table first."""
    own = Message(limit.deck_advice) if source in ("deck", "both") else None
    for pair in broken:
        players, before = pair.deck.plan.players, limit.figure(pair.deck)
        after = {each.setting: limit.figure(each.trial) for each in switches.get(players, ())}
        better = [
            each
            for each in switches.get(players, ())
            if limit.excess(after[each.setting]).high < limit.excess(before).low
        ]
        if better:
            best = min(better, key=lambda each: limit.excess(after[each.setting]).value)
            remedy = Message(
                "report.switch_helps",
                rule=best.setting,
                meaning=best.meaning,
                players=players,
                what=Message(limit.what),
                before=limit.amount_of(before),
                after=limit.amount_of(after[best.setting]),
            )
            return sentences(own, remedy), command("report", best.trial.plan)
    if own is None and limit.rules_advice:
        own = Message(limit.rules_advice)
    plan = broken[0].deck.plan
    if plan.players in switches:
        return sentences(own, Message("report.no_switch_helps")), None
    further = Message("report.try_switches_there", game=game_named(plan), players=plan.players)
    return sentences(own, further), command("report", plan)


def _doubts_and_passes(limit: Limit, pairs: Pairs, chosen: int) -> Iterator[Finding]:
    # Games that were cut off would pass for fair, short and seldom drawn.
    figures = {
        n: limit.figure(pair.deck)
        for n, pair in pairs.items()
        if not UNFINISHED.is_broken(UNFINISHED.figure(pair.deck))
    }
    if limit is UNFINISHED and not any(each.value for each in figures.values()):
        return
    kept = {n: pairs[n] for n, each in figures.items() if limit.is_kept(each)}
    unsettled = [
        n
        for n, each in figures.items()
        if n not in kept and not limit.is_broken(each) and math.isfinite(each.value)
    ]
    if kept and limit.fine:
        players = chosen if chosen in kept else min(kept)
        detail = limit.told(kept[players].deck)
        yield Finding("fine", limit.topic, _headline(limit.fine, kept), detail)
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
        advice = Message("report.write_down_rules")
        yield Finding("note", "switches", headline, detail, "rules", advice, severity=0.5)
