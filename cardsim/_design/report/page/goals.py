"""Each of the designer's goals, and each usual check, as met or missed."""

import math
from collections.abc import Collection, Iterator

from cardsim._common.messages import Message
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging.limits import BREVITY, UNFINISHED, Limit
from cardsim._design.judging.phrases import brief, goals_named, players_listed
from cardsim._design.pages.page import Goal, Verdict
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import Finding, Level

_VERDICTS: dict[Level, Verdict] = {"problem": "missed", "note": "unclear", "fine": "met"}
_WORST_FIRST = [*_VERDICTS.values()]
_USUAL = {
    "even_cards": "report.check_cards",
    "even_elements": "report.check_elements",
    "tiers": "report.check_tiers",
    "faces": "report.check_faces",
    "seat_gap": "report.check_seats",
    "skill_lead": "report.check_skill",
    "rounds": "report.check_rounds",
    "minutes": "report.check_minutes",
    "unfinished": "report.check_finished",
    "tied_rounds": "report.check_ties",
    "drawn_games": "report.check_draws",
    "comebacks": "report.check_comebacks",
}


def goals(evidence: Evidence, findings: list[Finding]) -> list[Goal]:
    deck = evidence.plan.deck
    own = goals_named(intent := intent_of(deck))
    if intent.keep:
        own["keep"] = Message("report.goal_keep", count=len(intent.keep))
    found: dict[str, tuple[Verdict, str, Message | None]] = {}
    if intent.players:
        now = Message("report.now_tables", tables=players_listed(evidence.tables))
        found["players"] = ("missed", "seats", now) if evidence.undealt else ("met", "seats", None)
    for each in findings:  # The worst is first.
        if each.goal:
            found.setdefault(each.goal, (_VERDICTS[each.level], each.topic, None))
    found |= _of_limits(evidence, own.keys())
    listed = [
        Goal(own.get(name) or Message(_USUAL[name]), *its, name in own)
        for name, its in found.items()
    ]
    return sorted(listed, key=lambda goal: _WORST_FIRST.index(goal.verdict))


def _of_limits(
    evidence: Evidence, own: Collection[str]
) -> Iterator[tuple[str, tuple[Verdict, str, Message | None]]]:
    trials, by_figure = evidence.trials.values(), dict[str, list[Limit]]()
    for limit in evidence.request.limits:
        by_figure.setdefault(limit.name, []).append(limit)
    are_cut_off = any(UNFINISHED.verdict(trial) == "missed" for trial in trials)
    for name, limits in by_figure.items():
        verdicts = [limit.verdict(trial) for limit in limits for trial in trials]
        # Games that were cut off would pass for fair, short and seldom drawn.
        verdicts.append("unclear" if are_cut_off else "met")
        verdict = next(each for each in _WORST_FIRST if each in verdicts)
        figures = sorted(e for e in map(limits[0].figure, trials) if math.isfinite(e.value))
        is_idle = name == UNFINISHED.name and not any(each.value for each in figures)
        if is_idle or (name == BREVITY.name and verdict != "missed"):
            continue
        now = None
        if name in own and figures:
            low, high = (brief(each, limits[0].unit) for each in (figures[0], figures[-1]))
            code = "report.now" if f"{low}" == f"{high}" else "report.now_between"
            now = Message(code, low=low, high=high)
        yield name, (verdict, limits[0].topic, now)
