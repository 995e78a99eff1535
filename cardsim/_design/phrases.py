"""Sentences about tables, rules and goals that several tools say."""

from collections.abc import Iterable, Mapping

from cardsim._common.formatting import Quantity, Unit
from cardsim._common.messages import Message, sentences
from cardsim._game.deck import intent_of
from cardsim._game.intent import Intent, Span
from cardsim._game.rules import SWITCHES, Rules, game_named, meaning
from cardsim._running.plan import Settings

# By the word that JSON holds, which is always English.
VERDICT_WORDS = {
    "strong": Message("verdict.strong", "strong"),
    "weak": Message("verdict.weak", "weak"),
    "fine": Message("verdict.fine", "fine"),
    "unclear": Message("verdict.unclear", "unclear"),
    "exempt": Message("page.exempt", "meant to stand out"),
    "flat": Message("verdict.flat", "flat"),
    "ties often": Message("verdict.ties_often", "ties often"),
    "twin": Message("verdict.twin", "twin"),
    "higher": Message("verdict.higher", "higher"),
    "lower": Message("verdict.lower", "lower"),
    "no detectable change": Message("verdict.no_change", "no detectable change"),
    "matters": Message("verdict.matters", "matters"),
    "hardly matters": Message("verdict.hardly_matters", "hardly matters"),
}
ABOUT_FIGURES = Message(
    "page.about_figures",
    "Every figure comes from games played by the computer, which people will not match exactly. "
    "The range beside a figure is its 95% interval: how far chance could have moved it. A point "
    "is one game in a hundred.",
)


def players_listed(sizes: Iterable[int]) -> Message:
    ordered = sorted(sizes)
    fewest, most = ordered[0], ordered[-1]
    if 2 < len(ordered) == most - fewest + 1:
        return Message(
            "report.range_of_players", "{fewest} to {count} players", fewest=fewest, count=most
        )
    return Message("report.list_of_players", "{counts:and} players", counts=ordered, count=most)


def describe_rule_changes(before: Mapping[int, Rules], after: Mapping[int, Rules]) -> list[Message]:
    """In a rule book's words. Both are by the number of players."""
    tables_by_change: dict[tuple[str, object], list[int]] = {}
    for name, switch in SWITCHES.items():
        for players, rules in after.items():
            if getattr(rules, name) != getattr(before[players], name) and switch.has_effect(rules):
                tables_by_change.setdefault((name, getattr(rules, name)), []).append(players)

    changes_by_tables: dict[tuple[int, ...], list[Message]] = {tuple(after): []}
    for (name, value), tables in sorted(tables_by_change.items(), key=lambda change: change[1]):
        # A game that is counted at a cap is told by the two switches that make it.
        if (
            name != "mode"
            or value == "short"
            or any(after[size].at_cap != "count" for size in tables)
        ):
            changes_by_tables.setdefault(tuple(tables), []).append(_describe_switch(name, value))

    lines = []
    if everywhere := changes_by_tables.pop(tuple(after)):
        lines.append(
            Message("report.rules_everywhere", "At every table: {rules:clauses}.", rules=everywhere)
        )
    return lines + [
        Message(
            "report.rules_at",
            "With {tables}: {rules:clauses}.",
            tables=players_listed(sizes),
            rules=changes,
        )
        for sizes, changes in changes_by_tables.items()
    ]


def _describe_switch(name: str, value: object) -> Message:
    if name == "max_rounds":
        return Message(
            "report.play_until_round", "play until the end of round {count:,}", count=value
        )
    if name == "at_cap":
        return Message(
            "report.then_count",
            "play on after the stock runs out, drawing from your own piles, and let the most "
            "cards win when play stops",
        )
    return meaning(name, value)


def describe_game(plan: Settings, tables: Mapping[int, Rules]) -> Message:
    """The deck, and the rules at these tables that are not the printed ones."""
    deck = Message(
        "design.deck_and_game",
        "{name}: {count:,} card, {game}.",
        "{name}: {count:,} cards, {game}.",
        name=plan.deck.name,
        count=len(plan.deck),
        game=game_named(plan.rules),
    )
    printed = dict.fromkeys(tables, Rules(mode=plan.rules.mode))
    return sentences(deck, *describe_rule_changes(printed, tables))


def describe_pace(plan: Settings) -> Message:
    pace = intent_of(plan.deck).pace
    return Message("design.pace", "A turn takes {seconds:g} seconds.", seconds=pace)


def describe_goals(plan: Settings) -> Message:
    goals = Message("report.no_goals", "No goals were given, so the usual limits stand for them.")
    if named := own_goals(intent_of(plan.deck)):
        goals = Message("report.goals", "Goals: {goals:clauses}.", goals=list(named.values()))
    return sentences(goals, describe_pace(plan))


def own_goals(intent: Intent) -> dict[str, Message]:
    """By the name of the figure that each is about."""
    goals = {}
    if intent.players:
        amount = _amount(intent.players)
        goals["players"] = Message("report.goal_players", "{amount} players", amount=amount)
    if intent.minutes:
        amount = _amount(intent.minutes)
        goals["minutes"] = Message("report.goal_minutes", "{amount} minutes", amount=amount)
    if intent.cards:
        goals["cards"] = Message(
            "report.goal_cards", "{amount} cards", amount=_amount(intent.cards)
        )
    if intent.seat_gap:
        goals["seat_gap"] = Message(
            "report.goal_seat_gap",
            "seats within {share:plain} of a fair share of each other",
            share=Quantity.exactly(intent.seat_gap, "share"),
        )
    if intent.tie_rate:
        goals["tied_rounds"] = Message(
            "report.goal_tie_rate",
            "at most {share:plain} of rounds tied",
            share=Quantity.exactly(intent.tie_rate, "share"),
        )
    if intent.child_wins:
        goals["child_wins"] = Message(
            "report.goal_child_wins",
            "a child beating an adult {amount} of the time",
            amount=_amount(intent.child_wins, "share"),
        )
    return goals


def _amount(span: Span, unit: Unit = "count") -> Message:
    low, high = (Quantity.exactly(end, unit) for end in span)
    if low == high:
        return Message("report.one_amount", "{low:plain}", low=low)
    return Message("report.span", "{low:plain} to {high:plain}", low=low, high=high)
