"""Sentences about tables, rules and goals, and about what a change does to the goals."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cardsim._common import Message, Option, Quantity, Unit, sentences
from cardsim._game import (
    SECONDS_PER_TURN,
    SWITCHES,
    Intent,
    Rules,
    Span,
    game_named,
    intent_of,
    meaning,
)
from cardsim._measure import Goal, Trial, Trials, metrics
from cardsim._running import Settings

# By the word that JSON holds, which is always English.
VERDICT_WORDS = {
    "strong": Message("strong"),
    "weak": Message("weak"),
    "unclear": Message("unclear"),
    "fine": Message("fine"),
    "exempt": Message("meant to stand out"),
    "flat": Message("flat"),
    "ties often": Message("ties often"),
    "twin": Message("twin"),
    "higher": Message("higher"),
    "lower": Message("lower"),
    "no detectable change": Message("no detectable change"),
    "matters": Message("matters"),
    "hardly matters": Message("hardly matters"),
}
ABOUT_FIGURES = Message(
    "Every figure comes from games played by the computer, which people will not match exactly. "
    "The range beside a figure is its 95% interval: how far chance could have moved it. A point "
    "is one game in a hundred.",
)

# A side effect is worth telling if it is surely this part of the figure, and half a point.
_NOTABLE_PART = 0.1
_NOTABLE_SHARE = 0.005


def players_listed(sizes: Iterable[int]) -> Message:
    ordered = sorted(sizes)
    fewest = ordered[0]
    most = ordered[-1]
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


def about_match(rules: Mapping[int, Rules]) -> Message | None:
    """For one who is advised to play one."""
    about = Message(
        "report.about_match",
        "In a match, shuffle all the cards for each game, and let the next player lead. Add up "
        "the scores, and the highest sum wins.",
    )
    return about if any(table.match != 1 for table in rules.values()) else None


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
    if seconds := intent_of(plan.deck).seconds_per_turn:
        return Message("design.pace", "A turn takes {seconds:g} seconds.", seconds=seconds)
    return Message(
        "design.guessed_pace",
        "Lengths are a guess, from {seconds:g} seconds a turn. Time a real game, and give it to "
        "report as "
        "{example}, for four players and 11 minutes.",
        in_workbench="Lengths are a guess, from {seconds:g} seconds a turn. Time a real game, and "
        "give it in Goals.",
        seconds=SECONDS_PER_TURN,
        example=Option("timed", "4:11"),
    )


def describe_goals(plan: Settings) -> Message:
    goals = Message("No goals were given, so the usual limits stand for them.")
    if named := own_goals(intent_of(plan.deck)):
        goals = Message("Goals: {goals:clauses}.", goals=list(named.values()))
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


class GoalWords(NamedTuple):
    topic: str  # The section of a report that holds its evidence.
    what: Message  # The figure, as the subject of a sentence.
    check: Message  # What is so if the goal is met.
    too_low: Message | None = None  # These three are a report's headlines.
    too_high: Message | None = None
    fine: Message | None = None
    amount: Message = Message("report.amount", "{figure} {interval}")


_AVERAGE_GAME = Message("report.average_game", "the average game")
_WORDS = {
    "seat_gap": GoalWords(
        "seats",
        Message("report.seat_gap", "the gap between the best and worst seats"),
        Message("report.check_seats", "all seats are equal"),
        too_high=Message("report.unfair_seats", "Some seats win more than others with {tables}."),
        fine=Message("report.fair_seats", "The seats are close to fair with {tables}."),
        amount=Message("report.amount_of_fair_share", "{figure} of a fair share {interval}"),
    ),
    "skill_lead": GoalWords(
        "skill",
        Message("report.skill_lead", "a skilled player's lead over a fair share"),
        Message("report.check_skill", "skill pays"),
        too_low=Message("report.luck_decides", "Luck decides nearly everything with {tables}."),
        fine=Message("report.skill_pays", "Skill pays with {tables}."),
        amount=Message("report.amount_in_points", "{figure} points {interval}"),
    ),
    "child_wins": GoalWords(
        "skill",
        Message("report.child_share", "the share of games in which a child beats an adult"),
        Message("report.check_child", "a child can win"),
        Message("report.child_loses", "A child wins less often than you want with {tables}."),
        Message("report.child_wins", "A child wins more often than you want with {tables}."),
        Message("report.child_as_wanted", "A child wins as often as you want with {tables}."),
    ),
    "rounds": GoalWords(
        "length",
        _AVERAGE_GAME,
        Message("report.check_rounds", "the game lasts more than a few rounds"),
        too_low=Message("report.too_short", "The game is over in a few rounds with {tables}."),
        amount=Message("report.amount_in_rounds", "{figure} rounds {interval}"),
    ),
    "minutes": GoalWords(
        "length",
        _AVERAGE_GAME,
        Message("report.check_minutes", "the game takes under an hour"),
        too_high=Message("report.too_long", "The {game} takes over an hour with {tables}."),
        fine=Message("report.not_too_long", "The {game} averages under an hour with {tables}."),
        amount=Message("report.amount_in_minutes", "{figure} minutes {interval}"),
    ),
    "unfinished": GoalWords(
        "length",
        Message("report.unfinished_share", "the share of unfinished games"),
        Message("report.check_finished", "games come to an end"),
        too_high=Message(
            "report.games_do_not_finish", "Some full games do not finish with {tables}."
        ),
    ),
    "tied_rounds": GoalWords(
        "ties",
        Message("report.tie_share", "the share of tied rounds"),
        Message("report.check_ties", "rounds seldom tie"),
        too_high=Message("report.many_ties", "Rounds often tie with {tables}."),
        fine=Message("report.few_ties", "Rounds do not tie too often with {tables}."),
    ),
    "drawn_games": GoalWords(
        "ties",
        Message("report.draw_share", "the share of drawn games"),
        Message("report.check_draws", "games are seldom drawn"),
        too_high=Message("report.many_draws", "Games are often drawn with {tables}."),
        fine=Message("report.few_draws", "Drawn games are not too common with {tables}."),
    ),
    "sitting_out": GoalWords(
        "feel",
        Message("report.sitting_out", "the part of the game that a player sits out"),
        Message("report.check_sitting_out", "nobody sits out for long"),
        too_high=Message(
            "report.players_wait", "Players are out of the game for long with {tables}."
        ),
    ),
    "real_choices": GoalWords(
        "feel",
        Message("report.real_choices", "the share of turns with a real choice"),
        Message("report.check_choices", "turns often offer a choice"),
        too_low=Message("report.few_choices", "Most turns offer no choice with {tables}."),
        fine=Message("report.enough_choices", "Turns often offer a choice with {tables}."),
    ),
    "still_open": GoalWords(
        "comebacks",
        Message("report.still_open", "the share of comebacks in the last quarter"),
        Message("report.check_open", "games are still open near the end"),
        too_low=Message(
            "report.decided_early", "Games are decided well before they end with {tables}."
        ),
        fine=Message("report.open_late", "Games are often still open near the end with {tables}."),
    ),
    "comebacks": GoalWords(
        "comebacks",
        Message("report.comeback_share", "the share of comebacks from halfway"),
        Message("report.check_comebacks", "a player who is behind can still win"),
        too_low=Message("report.few_comebacks", "Comebacks are rare with {tables}."),
        fine=Message("report.comebacks_happen", "Comebacks happen with {tables}."),
    ),
}
_OWN_MINUTES = _WORDS["minutes"]._replace(
    too_low=Message(
        "report.shorter_than_goal", "The {game} is shorter than you want with {tables}."
    ),
    too_high=Message(
        "report.longer_than_goal", "The {game} is longer than you want with {tables}."
    ),
    fine=Message("report.length_as_wanted", "The {game} is as long as you want with {tables}."),
)


def words_for(goal: Goal) -> GoalWords:
    if goal.is_own and goal.metric is metrics.MINUTES:
        return _OWN_MINUTES
    return _WORDS[goal.metric.name]


def amount_at(goal: Goal, trial: Trial, with_interval: bool = False) -> Message:
    figure = goal.metric.brief(trial)
    interval = Message("({figure:interval})", figure=figure)
    return words_for(goal).amount.with_values(
        figure=figure, interval=interval if with_interval else None
    )


def past(goal: Goal, end: float) -> Message:
    """What is so if the figure lies beyond this end of the goal."""
    words = words_for(goal)
    figure = f"{Quantity.exactly(end, goal.metric.unit):plain}"
    limit = words.amount.with_values(figure=figure, interval=None)
    if end == goal.high:
        return Message("report.is_over", "{what} is over {limit}", what=words.what, limit=limit)
    return Message("report.is_under", "{what} is under {limit}", what=words.what, limit=limit)


def doubts(goal: Goal, trials: Trials) -> Iterator[tuple[Message, list[int]]]:
    """For the tables at which it is unclear: a sentence that says why, and those tables."""
    wordings = {
        True: Message(
            "report.too_few_games",
            "With {tables}, there were too few games to tell whether {condition}.",
        ),
        False: Message(
            "report.too_close_to_call",
            "With {tables}, it is too close to call whether {condition}.",
        ),
    }
    for lacks_games, wording in wordings.items():
        alike = {
            size: trial for size, trial in trials.items() if goal.lacks_games(trial) == lacks_games
        }
        for end, sizes in goal.tables_where("unclear", alike).items():
            yield (
                wording.with_values(tables=players_listed(sizes), condition=past(goal, end)),
                sizes,
            )


def describe_move(goal: Goal, before: Trial, after: Trial) -> Message:
    wording = Message(
        "report.moves", "With {players} players, {what} goes from {before} to {after}."
    )
    if _is_newly_missed(goal, before, after):
        wording = Message(
            "report.moves_past_limit",
            "With {players} players, {what} goes from {before} to {after}, which is past its "
            "limit.",
        )
    return wording.with_values(
        players=after.plan.players,
        what=words_for(goal).what,
        before=amount_at(goal, before),
        after=amount_at(goal, after),
    )


def _is_newly_missed(goal: Goal, before: Trial, after: Trial) -> bool:
    return goal.verdict(after) == "missed" != goal.verdict(before)


@dataclass(order=True)
class _SideEffect:
    """The more important is the greater."""

    is_newly_missed: bool
    size: float  # As a multiple of a change that is worth telling.
    sentence: Message = field(compare=False)


def side_effects(
    before: Trials, after: Trials, goals: Sequence[Goal], aims: Collection[Goal] = ()
) -> Message:
    """For each goal, its biggest change for the worse. `aims` are named only if newly missed."""
    biggest = []
    for goal in goals:
        effects = []
        for players in sorted(before.keys() & after.keys()):
            old = before[players]
            new = after[players]
            size = _worsening(goal, old, new)
            is_missed = _is_newly_missed(goal, old, new)
            # The minutes already tell of a change in rounds.
            is_notable = size > 1 and goal not in aims and goal.metric is not metrics.ROUNDS
            if is_missed or is_notable:
                effects.append(_SideEffect(is_missed, size, describe_move(goal, old, new)))
        biggest += sorted(effects)[-1:]
    if not biggest and any(goal.lacks_games(trial) for goal in goals for trial in after.values()):
        return Message(
            "report.side_effects_unknown", "There were too few games to rule out side effects."
        )
    if not biggest:
        return Message(
            "report.no_side_effects",
            "It does no real harm to length, seats, skill, ties or comebacks.",
        )
    biggest.sort(reverse=True)
    effects_told = sentences(*(effect.sentence for effect in biggest))
    return Message("report.side_effects", "Side effects: {effects}", effects=effects_told)


def _worsening(goal: Goal, before: Trial, after: Trial) -> float:
    """The least by which the figure moves the wrong way, which for length is either way."""
    old = goal.metric.of(before)
    new = goal.metric.of(after)
    rise = new.low - old.high if goal.high < math.inf else 0
    fall = old.low - new.high if goal.low > -math.inf or goal.metric is metrics.MINUTES else 0
    return max(rise, fall) / max(_NOTABLE_PART * abs(old.value), _NOTABLE_SHARE)
