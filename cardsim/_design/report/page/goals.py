"""Each of the designer's goals, and each usual check, as met or missed."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence

from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.balance.allowed_edits import broken_rules, counted_designs
from cardsim._design.effects.result import CardEffects
from cardsim._design.judging.limits import BREVITY, UNFINISHED, Limit, limits_for
from cardsim._design.judging.phrases import brief, goals_named, players_listed
from cardsim._design.judging.side_effects import Trials
from cardsim._design.judging.trials import Trial
from cardsim._design.pages.page import Goal, Verdict
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import Finding, Level
from cardsim._game.deck import Deck

_VERDICTS: dict[Level, Verdict] = {"problem": "missed", "note": "unclear", "fine": "met"}
_WORST_FIRST = [*_VERDICTS.values()]
_IF_TRUE: dict[bool, Verdict] = {True: "met", False: "missed"}
_Judged = tuple[Verdict, str, Message | None]  # With its topic, and the figure as it is now.
_USUAL = {
    "even_cards": Message("report.check_cards", "the cards are balanced"),
    "even_elements": Message("report.check_elements", "the elements are balanced"),
    "tiers": Message("report.check_tiers", "higher tiers are stronger"),
    "faces": Message("report.check_faces", "every attribute tells cards apart"),
    "seat_gap": Message("report.check_seats", "all seats are equal"),
    "skill_lead": Message("report.check_skill", "skill pays"),
    "rounds": Message("report.check_rounds", "the game lasts more than a few rounds"),
    "minutes": Message("report.check_minutes", "the game takes under an hour"),
    "unfinished": Message("report.check_finished", "games come to an end"),
    "tied_rounds": Message("report.check_ties", "rounds seldom tie"),
    "drawn_games": Message("report.check_draws", "games are seldom drawn"),
    "comebacks": Message("report.check_comebacks", "a player who is behind can still win"),
}

_FAULTS = {
    "seat_gap": Message("report.fault_seats", "unequal seats"),
    "skill_lead": Message("report.fault_skill", "luck decides"),
    "rounds": Message("report.fault_rounds", "few rounds"),
    "minutes": Message("report.fault_minutes", "over an hour"),
    "unfinished": Message("report.fault_finished", "may not end"),
    "tied_rounds": Message("report.fault_ties", "many ties"),
    "drawn_games": Message("report.fault_draws", "many drawn games"),
    "comebacks": Message("report.fault_comebacks", "few comebacks"),
}


def goals(evidence: Evidence, findings: list[Finding]) -> list[Goal]:
    deck = evidence.plan.deck
    own, found = _own_goals(intent := intent_of(deck)), dict[str, _Judged]()
    if intent.players:
        now = Message(
            "report.now_tables",
            "(enough cards for {tables})",
            tables=players_listed(evidence.tables),
        )
        found["players"] = ("missed", "seats", now) if evidence.undealt else ("met", "seats", None)
    for each in findings:  # The worst is first.
        if each.goal:
            found.setdefault(each.goal, (_VERDICTS[each.level], each.topic, None))
    found |= _of_limits(evidence.trials.values(), evidence.request.limits, own.keys())
    return [*_listed(found, own).values()]


def quick_goals(deck: Deck, effects: CardEffects | None, trials: Trials | None) -> dict[str, Goal]:
    """By name, from a run of `cards` and a trial at each table. What is None is not judged yet."""
    intent, found = intent_of(deck), dict[str, _Judged]()
    own = _own_goals(intent)
    if intent.cards:
        has_size = intent.cards.low <= len(deck) <= intent.cards.high
        size = Quantity.exactly(len(deck), "count", 0)
        found["cards"] = (
            _IF_TRUE[has_size],
            "cards",
            Message("report.now", "(now {low})", low=size),
        )
    if intent.keep:
        found["keep"] = (_IF_TRUE[not broken_rules(deck)], "cards", None)
    if effects:
        found |= _of_effects(deck, effects)
    if trials and intent.players:
        is_dealt = len(trials) == intent.players.high - intent.players.low + 1
        now = (
            None
            if is_dealt
            else Message(
                "report.now_tables", "(enough cards for {tables})", tables=players_listed(trials)
            )
        )
        found["players"] = (_IF_TRUE[is_dealt], "seats", now)
    if trials:
        found |= _of_limits(trials.values(), limits_for(intent), own.keys())
    return _listed(found, own)


def faults_at(trial: Trial, intent: Intent) -> tuple[Verdict | None, list[Message]]:
    """Whether one table meets the designer's goals, if any; and the checks that it fails."""
    judged = [(limit, limit.verdict(trial)) for limit in limits_for(intent)]
    failed = [_FAULTS[n.name] for n, its in judged if its == "missed" and not n.is_goal]
    own = {its for limit, its in judged if limit.is_goal}
    if UNFINISHED.verdict(trial) == "missed":
        own = own and own | {"unclear"}
    return next((each for each in _WORST_FIRST if each in own), None), failed


def _own_goals(intent: Intent) -> dict[str, Message]:
    kept = (
        {
            "keep": Message(
                "report.goal_keep",
                "your {count} rule about cards",
                "your {count} rules about cards",
                count=len(intent.keep),
            )
        }
        if intent.keep
        else {}
    )
    return goals_named(intent) | kept


def _of_effects(deck: Deck, effects: CardEffects) -> Iterator[tuple[str, _Judged]]:
    cards = itertools.compress(effects._as_intended(effects._cards), counted_designs(deck))
    tables = {"even_cards": [*cards]}
    if 1 < len(deck.elements) < len(effects._cards):
        tables["even_elements"] = effects._as_intended(effects._elements)
    for name, rows in tables.items():
        verdicts = [row["verdict"] if effects._fair else "unclear" for row in rows]
        faults, players = sum(map(verdicts.count, ("strong", "weak"))), effects._settings.players
        now = (
            Message(
                "report.now_uneven",
                "({count} is not, with {players} players)",
                "({count} are not, with {players} players)",
            )
            if faults
            else Message("report.now_at", "(with {players} players)")
        ).with_values(count=faults, players=players)
        yield name, (_worst({*verdicts}, "strong", "weak"), "cards", now)
    if orders := {tier["order"] for tier in effects._tiers} - {None}:
        yield "tiers", (_worst(orders, "wrong"), "cards", None)


def _worst(found: set[str], *faults: str) -> Verdict:
    return "missed" if found & {*faults} else "unclear" if "unclear" in found else "met"


def _listed(found: dict[str, _Judged], own: dict[str, Message]) -> dict[str, Goal]:
    names = sorted(found, key=lambda name: _WORST_FIRST.index(found[name][0]))
    return {n: Goal(own.get(n) or _USUAL[n], *found[n], n in own) for n in names}


def _of_limits(
    trials: Collection[Trial], every: Sequence[Limit], own: Collection[str]
) -> Iterator[tuple[str, _Judged]]:
    by_figure = dict[str, list[Limit]]()
    for limit in every:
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
            wording = (
                Message("report.now", "(now {low})")
                if f"{low}" == f"{high}"
                else Message("report.now_between", "(now {low} to {high})")
            )
            now = wording.with_values(low=low, high=high)
        yield name, (verdict, limits[0].topic, now)
