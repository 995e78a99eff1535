"""Findings about how games go at each table: seats, skill, length, ties and comebacks."""

import math
from collections.abc import Iterator

from cardsim._common import BRIEF, Message, Quantity, sentences
from cardsim._document import Chart
from cardsim._game import game_named, intent_of
from cardsim._measure import Goal, Trial, Trials, fair_share, goals, metrics
from cardsim._running import is_capped

from ..phrases import amount_at, doubts, players_listed, words_for
from ..tables import goals_of
from .advice import Advice
from .evidence import Evidence, Tables
from .finding import Finding, Source, goal_chart, seat_chart

# Two decks differ if their figures are further apart than this part of the limit.
_DIFFERENT = 0.25
_WIDE_GAP = 0.02  # Between seats: enough to tell in whole games.
_SHARES = {
    "unfinished": Message(
        "report.unfinished_plainly",
        "With {players} players, {share} of games still have no winner at the round limit.",
    ),
    "tied_rounds": Message(
        "report.ties_plainly", "With {players} players, {share} of rounds go to a tie-break."
    ),
    "drawn_games": Message(
        "report.draws_plainly", "With {players} players, {share} of games end with a shared win."
    ),
    "comebacks": Message(
        "report.comebacks_plainly",
        "With {players} players, whoever is in front halfway goes on to lose {share:whole} of the "
        "time.",
    ),
    "sitting_out": Message(
        "report.sitting_out_plainly",
        "With {players} players, a player is out for {share:whole} of the game on average.",
    ),
    "real_choices": Message(
        "report.choices_plainly",
        "With {players} players, {share:whole} of turns have more than one legal move.",
    ),
    "still_open": Message(
        "report.open_plainly",
        "With {players} players, whoever is in front with a quarter to go loses {share:whole} of "
        "the time.",
    ),
    "child_wins": Message(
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


def play_findings(evidence: Evidence, advice: Advice) -> Iterator[Finding]:
    plan = evidence.plan
    tables = evidence.tables
    for goal in goals_of(plan):
        for finding, sizes in _problems(goal, tables):
            finding.help = advice.for_goal(goal, sizes)
            finding.is_own = goal.is_own
            yield finding
        if goal.metric.matters_under(trial.plan.rules for trial in tables.own.values()):
            yield from _doubts(goal, tables)
        yield from _passes(goal, tables, plan.players)

    # The mode that was not asked for is no problem yet, but is in the same rule book.
    if not (intent_of(plan.deck).minutes or is_capped(plan.rules)):
        is_short = plan.rules.mode == "short"
        for goal in (
            (goals.UNDER_AN_HOUR, goals.GAMES_FINISH) if is_short else [goals.ENOUGH_ROUNDS]
        ):
            for finding, _ in _problems(goal, evidence.other_mode):
                finding.level = "note"
                yield finding
    if evidence.undealt:
        yield _too_few_cards(evidence, advice)


def source_of(goal: Goal, own: Trial, neutral: Trial) -> Source:
    """For a deck that misses the goal, from how the neutral deck fares."""
    end = goal.nearest_end(own)
    side = Goal(goal.metric, high=end) if end == goal.high else Goal(goal.metric, low=end)
    slack = _DIFFERENT * max(end, goal.metric.of(neutral).value if end == goal.high else 0)
    is_worse = side.excess(own).low - side.excess(neutral).high > slack
    verdict = side.verdict_on(goal.metric.of(neutral))
    if verdict == "missed":
        return "both" if is_worse else "rules"
    return "deck" if is_worse or verdict == "met" else "unclear"


def _severity(goal: Goal, trial: Trial) -> float:
    end = goal.nearest_end(trial)
    times = max(goal.metric.of(trial).value, end / 100) / end
    return times if end == goal.high else 1 / times


def _problems(goal: Goal, tables: Tables) -> Iterator[tuple[Finding, list[int]]]:
    """One finding for all the tables, worst first, at which the goal is missed for one reason."""
    words = words_for(goal)
    for end, missed in goal.tables_where("missed", tables.own).items():
        by_source: dict[Source, list[int]] = {}
        for size in sorted(missed, key=lambda size: -_severity(goal, tables.own[size])):
            source = source_of(goal, tables.own[size], tables.neutral[size])
            by_source.setdefault(source, []).append(size)
        for source, sizes in by_source.items():
            worst = tables.own[sizes[0]]
            wording = words.too_high if end == goal.high else words.too_low
            assert wording is not None
            with_neutral = Message(
                "With a neutral deck of the same size, {what} is {amount}.",
                what=words.what,
                amount=amount_at(goal, tables.neutral[sizes[0]], with_interval=True),
            )
            finding = Finding(
                "problem",
                words.topic,
                _headline(wording, tables.own, sizes),
                sentences(_exactly(goal, worst), with_neutral),
                _plainly(goal, worst),
                _chart(goal, tables, sizes[0]),
                source,
                _severity(goal, worst),
            )
            yield finding, sizes


def _passes(goal: Goal, tables: Tables, main: int) -> Iterator[Finding]:
    words = words_for(goal)
    sizes = [size for size, trial in tables.own.items() if goal.verdict(trial) == "met"]
    if sizes and words.fine:
        trial = tables.own[main if main in sizes else sizes[0]]
        headline = _headline(words.fine, tables.own, sizes)
        chart = _chart(goal, tables, trial.plan.players)
        yield Finding(
            "fine", words.topic, headline, _exactly(goal, trial), _plainly(goal, trial), chart
        )


def _doubts(goal: Goal, tables: Tables) -> Iterator[Finding]:
    measured = {
        size: trial
        for size, trial in tables.own.items()
        if math.isfinite(goal.metric.of(trial).value) and not goals.is_cut_off(trial)
    }
    for headline, sizes in doubts(goal, measured):
        detail = sentences(*(_exactly(goal, measured[size]) for size in sizes))
        why = Message(
            "The figure is so near the limit that chance could put it on either side.",
        )
        if goal.lacks_games(measured[sizes[0]]):
            why = Message("More games would tell.")
        yield Finding(
            "note", words_for(goal).topic, headline, detail, why, goal_chart(goal, tables)
        )


def _headline(wording: Message, trials: Trials, sizes: list[int]) -> Message:
    games = {game_named(trials[size].plan.rules) for size in sizes}
    is_single = all(trials[size].plan.games_in_match == 1 for size in sizes)
    game = games.pop() if is_single and len(games) == 1 else Message("game")
    return wording.with_values(game=game, tables=players_listed(sizes))


def _chart(goal: Goal, tables: Tables, players: int) -> Chart:
    if goal.metric is metrics.SEAT_GAP:
        return seat_chart(tables, players)
    return goal_chart(goal, tables)


def _exactly(goal: Goal, trial: Trial) -> Message:
    return Message(
        "report.figure_is",
        "With {players} players, {what} is {amount}.",
        players=trial.plan.players,
        what=words_for(goal).what,
        amount=amount_at(goal, trial, with_interval=True),
    )


def _plainly(goal: Goal, trial: Trial) -> Message:
    players = trial.plan.players
    if goal.metric.name in _SHARES:
        return _SHARES[goal.metric.name].with_values(
            players=players, share=goal.metric.brief(trial)
        )
    if goal.metric is metrics.SEAT_GAP:
        return _seats_plainly(trial, has_edge=goal.verdict(trial) == "missed")
    if goal.metric is metrics.SKILL_LEAD and trial.skill:
        return Message(
            "report.skill_plainly",
            "With {players} players, a skilled player wins {wins:whole} of games against players "
            "who move at random. Luck alone would give {fair:whole}.",
            players=players,
            wins=metrics.SKILL.brief(trial),
            fair=Quantity.exactly(fair_share(trial.skill), "share", BRIEF),
        )
    length = Message(
        "report.length_plainly",
        "With {players} players, a game takes about {minutes} minutes and {rounds} rounds.",
    )
    if metrics.UNFINISHED.of(trial).value:
        length = Message(
            "report.length_until_stopped_plainly",
            "With {players} players, a game takes at least {minutes} minutes on average: some were "
            "stopped before they ended.",
        )
    minutes = metrics.MINUTES.brief(trial)
    rounds = metrics.ROUNDS.brief(trial)
    return length.with_values(players=players, minutes=minutes, rounds=rounds)


def _seats_plainly(trial: Trial, has_edge: bool) -> Message:
    players = trial.plan.players
    wins = [seat.value for seat in trial.seats]
    wording = Message(
        "report.even_seats_plainly",
        "With {players} players the best seat wins {most} games in 100, and the worst {least}.",
    )
    if has_edge:
        wording = Message(
            "report.seats_plainly",
            "With {players} players {best} has an edge: it wins {most} games in 100, and {worst} "
            "{least}.",
        )
    # The second of two is not called the last.
    seats = [*_SEATS[: players - 1], _SEATS[-1]] if players > 2 else _SEATS
    decimals = 0 if max(wins) - min(wins) >= _WIDE_GAP else 1
    return wording.with_values(
        players=players,
        best=seats[wins.index(max(wins))],
        worst=seats[wins.index(min(wins))],
        most=Quantity.exactly(max(wins), "points", decimals),
        least=Quantity.exactly(min(wins), "points", decimals),
    )


def _too_few_cards(evidence: Evidence, advice: Advice) -> Finding:
    plan = evidence.plan
    biggest = evidence.undealt[-1]
    headline = Message(
        "report.deck_too_small",
        "The deck is too small for more than {count} players.",
        count=evidence.undealt[0] - 1,
    )
    detail = Message(
        "It has {size} cards. For {players} players it needs at least {count} cards.",
        size=len(plan.deck),
        players=biggest,
        count=biggest * plan.rules_for(biggest).hand_size,
    )
    finding = Finding("note", "seats", headline, detail, source="deck")
    if intent_of(plan.deck).players:
        finding.level = "problem"
        finding.is_own = True
        if biggest in advice.trials:
            finding.help = advice.by_step("size", "rules")
    return finding
