"""The values that the sentences and tables of `report` and `fit` have in common."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity, Unit
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, Span
from cardsim._game.rules import SWITCHES, Rules, game_named, meaning
from cardsim._running.plan import Settings


def estimate_in(row: dict[str, Any], name: str, prefix: str = "") -> Estimate:
    figures = (row[key] for key in (name, f"{prefix}low", f"{prefix}high"))
    return Estimate(*(math.nan if each is None else each for each in figures))


def brief(estimate: Estimate, unit: Unit, signed: bool = False) -> Quantity:
    return Quantity(estimate, unit, signed, BRIEF)


def sentences(*parts: Message | None) -> Message:
    return Message("design.sentences", "{parts:sentences}", parts=[*filter(None, parts)])


def seat_place(seat: int, players: int) -> int:
    """-1 for a seat that is called the last. The second of two is not."""
    return -1 if seat == players - 1 > 1 else seat


def players_listed(counts: Iterable[int]) -> Message:
    ordered = sorted(counts)
    if 2 < len(ordered) == ordered[-1] - ordered[0] + 1:
        return Message(
            "report.range_of_players",
            "{fewest} to {count} players",
            fewest=ordered[0],
            count=ordered[-1],
        )
    return Message(
        "report.list_of_players", "{counts:and} players", counts=ordered, count=ordered[-1]
    )


def rules_told(before: Mapping[int, Rules], after: Mapping[int, Rules]) -> list[Message]:
    """The changes in a rule book's words. Both are by the number of players."""
    tables: dict[tuple[str, object], list[int]] = {}
    for name, switch in SWITCHES.items():
        for players, rules in after.items():
            if getattr(rules, name) != getattr(before[players], name) and switch.has_effect(rules):
                tables.setdefault((name, getattr(rules, name)), []).append(players)
    groups: dict[tuple[int, ...], list[Message]] = {}
    for (name, value), counts in tables.items():
        # A game that is counted at a cap is told by the two switches that make it.
        if (name, value) != ("mode", "full") or any(after[n].at_cap != "count" for n in counts):
            groups.setdefault(tuple(counts), []).append(_rule_told(name, value))
    return [
        Message("report.rules_everywhere", "At every table: {rules:clauses}.", rules=rules)
        if len(counts) == len(after)
        else Message(
            "report.rules_at",
            "With {tables}: {rules:clauses}.",
            tables=players_listed(counts),
            rules=rules,
        )
        for counts, rules in sorted(
            groups.items(), key=lambda its: (len(its[0]) < len(after), its[0])
        )
    ]


def _rule_told(name: str, value: object) -> Message:
    if name == "max_rounds":
        return Message(
            "report.play_until_round", "play until the end of round {count:,}", count=value
        )
    return (
        Message(
            "report.then_count",
            "play on after the stock runs out, drawing from your own piles, and let the most "
            "cards win when play stops",
        )
        if name == "at_cap"
        else meaning(name, value)
    )


def deck_told(plan: Settings, tables: Mapping[int, Rules] | None = None) -> Message:
    """With the rules that are not the printed ones. `tables` has them by the number of players."""
    tables = tables or {plan.players: plan.rules}
    game = game_named(plan.rules)
    deck = Message(
        "design.deck_and_game",
        "{name}: {count:,} card, {game}.",
        "{name}: {count:,} cards, {game}.",
        name=plan.deck.name,
        count=len(plan.deck),
        game=game,
    )
    changes = rules_told(dict.fromkeys(tables, Rules(mode=plan.rules.mode)), tables)
    return sentences(deck, *changes)


def goals_told(intent: Intent) -> Message:
    goals = [*goals_named(intent).values()]
    return (
        Message("report.goals", "Goals: {goals:clauses}. A turn takes {seconds:g} seconds.")
        if goals
        else Message(
            "report.no_goals",
            "No goals were given, so the usual limits stand for them. A turn takes {seconds:g} "
            "seconds.",
        )
    ).with_values(goals=goals, seconds=intent.pace)


def goals_named(intent: Intent) -> dict[str, Message]:
    """By the name of the figure that each is about."""

    def share(wording: Message, value: float | None) -> Message | None:
        return wording.with_values(share=Quantity.exactly(value, "share")) if value else None

    def span(wording: Message, ends: Span | None, unit: Unit = "count") -> Message | None:
        if ends is None:
            return None
        low, high = (Quantity.exactly(each, unit) for each in ends)
        amount = (
            Message("report.one_amount", "{low:plain}")
            if low == high
            else Message("report.span", "{low:plain} to {high:plain}")
        ).with_values(low=low, high=high)
        return wording.with_values(amount=amount)

    goals = {
        "players": span(Message("report.goal_players", "{amount} players"), intent.players),
        "minutes": span(Message("report.goal_minutes", "{amount} minutes"), intent.minutes),
        "cards": span(Message("report.goal_cards", "{amount} cards"), intent.cards),
        "seat_gap": share(
            Message(
                "report.goal_seat_gap", "seats within {share:plain} of a fair share of each other"
            ),
            intent.seat_gap,
        ),
        "tied_rounds": share(
            Message("report.goal_tie_rate", "at most {share:plain} of rounds tied"), intent.tie_rate
        ),
        "child_wins": span(
            Message("report.goal_child_wins", "a child beating an adult {amount} of the time"),
            intent.child_wins,
            "share",
        ),
    }
    return {name: goal for name, goal in goals.items() if goal}
