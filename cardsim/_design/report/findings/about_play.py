"""Findings about how games go at each table: seats, skill, length, ties and comebacks."""

import math
from collections.abc import Iterator
from dataclasses import replace

from cardsim._common.text import listed
from cardsim._design.report.commands import command
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import COMPARED, TriedSwitch
from cardsim._design.report.findings.finding import Finding, Source
from cardsim._design.report.findings.limits import BREVITY, DURATION, LIMITS, UNFINISHED, Limit
from cardsim._design.report.phrases import players_listed, stated
from cardsim._game.rules import MAX_PLAYERS

Pairs = dict[int, Pair]
Switches = dict[int, list[TriedSwitch]]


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
        plan = evidence.plan
        yield Finding(
            "note",
            "seats",
            f"The deck is too small for more than {max(tables)} players.",
            f"It has {len(plan.deck)} cards, and each player needs {plan.rules.hand_size}.",
            "deck",
            f"Six players need at least {MAX_PLAYERS * plan.rules.hand_size} cards.",
        )


def _headline(words: str, pairs: Pairs) -> str:
    mode = next(iter(pairs.values())).deck.plan.rules.mode
    return f"{words.format(mode=mode)} with {players_listed(pairs)}."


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
        yield Finding(
            "problem",
            limit.topic,
            _headline(limit.problem, broken),
            f"With {order[0]} players, {limit.told(worst.deck)}. With a neutral deck of the same "
            f"size, {limit.what} is {limit.stated(limit.figure(worst.neutral))}.",
            source,
            advice,
            line,
            severities[order[0]],
        )


def _advice(
    limit: Limit, source: Source, broken: list[Pair], switches: Switches
) -> tuple[str, str | None]:
    """What to do and a command to try. `broken` has the worst table first."""
    own = [limit.deck_advice] if source in ("deck", "both") else []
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
            remedy = (
                f"The rule {best.setting} ({best.meaning}) helps: with {players} "
                f"players it takes {limit.what} from {limit.stated(before)} "
                f"to {limit.stated(after[best.setting])}."
            )
            return " ".join([*own, remedy]), command("report", best.trial.plan)
    words, plan = own or [limit.rules_advice], broken[0].deck.plan
    if plan.players in switches:
        return " ".join([*words, "No single rule switch was shown to help."]).strip(), None
    further = (
        f"A report on the {plan.rules.mode} game with {plan.players} players "
        "will try each rule switch there."
    )
    return " ".join([*words, further]).strip(), command("report", plan)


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
        detail = f"With {players} players, {limit.told(kept[players].deck)}."
        yield Finding("fine", limit.topic, _headline(limit.fine, kept), detail)
    if unsettled:
        details = [f"{stated(figures[n], limit.unit)} with {n} players" for n in unsettled]
        yield Finding(
            "note",
            limit.topic,
            f"With {players_listed(unsettled)}, it is too close to call whether {limit.described}.",
            f"It is {listed(details)}. More games would narrow that.",
        )


def _about_switches(evidence: Evidence) -> Iterator[Finding]:
    players = evidence.plan.players
    switches = evidence.switches[players]
    if mattering := [each for each in switches if each.notable]:
        biggest = mattering[0]
        name = biggest.notable[0]
        before, after, *_ = biggest.changes[name]
        yield Finding(
            "note",
            "switches",
            f"With {players} players, {len(mattering)} of {len(switches)} rule switches "
            f"{'is' if len(mattering) == 1 else 'are'} shown to matter.",
            f"Biggest first: {listed([each.setting for each in mattering], len(switches))}. "
            f"With {biggest.setting} ({biggest.meaning}), "
            f"{COMPARED[name].lower()} go from {stated(before.estimate, before.unit)} "
            f"to {stated(after.estimate, after.unit)}.",
            "rules",
            "Say in your rule book how these are to be played.",
            severity=0.5,
        )
