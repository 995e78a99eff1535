"""What counts as a problem at a table, and whether the deck or the rules are behind it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity, Unit
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.judging.phrases import brief, seat_place
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring.lineups import JUDGE
from cardsim._game.rules import game_named

Source = Literal["deck", "rules", "both", "unclear"]
# Two decks differ if their figures are further apart than this part of the limit.
_DIFFERENT = 0.25
_SEAT_WINS = (
    "report.first_seat_wins",
    "report.second_seat_wins",
    "report.third_seat_wins",
    "report.fourth_seat_wins",
    "report.fifth_seat_wins",
    "report.last_seat_wins",
)


@dataclass(frozen=True)
class Limit:
    """From `what` to `amount`, the fields are the codes of its messages."""

    name: str  # Of its figure.
    topic: str
    unit: Unit
    bound: float
    side: int  # 1 if a figure above the bound is bad, and -1 if one below it is.
    figure: Callable[[Trial], Estimate]
    told: Callable[[Trial], Message]
    what: str
    condition: str
    problem: str
    fine: str | None = None
    amount: str = "report.amount"
    is_goal: bool = False  # Whether the designer set it.

    def amount_of(self, estimate: Estimate, with_interval: bool = True) -> Message:
        figure = brief(estimate, self.unit)
        interval = Message("report.interval", figure=figure) if with_interval else None
        return Message(self.amount, figure=figure, interval=interval)

    @property
    def described(self) -> Message:
        return Message(self.condition, bound=Quantity.exactly(self.bound, self.unit))

    def excess(self, estimate: Estimate) -> Estimate:
        """How far it is on the bad side of the bound."""
        value, *ends = (self.side * (each - self.bound) for each in estimate)
        return Estimate(value, min(ends), max(ends))

    def is_broken(self, estimate: Estimate) -> bool:
        return self.excess(estimate).low > 0

    def is_kept(self, estimate: Estimate) -> bool:
        return self.excess(estimate).high <= 0

    def verdict(self, trial: Trial) -> Literal["met", "missed", "unclear"]:
        figure = self.figure(trial)
        return "met" if self.is_kept(figure) else "missed" if self.is_broken(figure) else "unclear"

    def severity(self, estimate: Estimate) -> float:
        return float((max(estimate.value, self.bound / 100) / self.bound) ** self.side)

    def source(self, deck: Estimate, neutral: Estimate) -> Source:
        """For a deck that breaks the limit, from how the neutral deck fares."""
        mine, theirs = self.excess(deck), self.excess(neutral)
        slack = _DIFFERENT * max(self.bound, neutral.value if self.side > 0 else 0)
        is_worse = mine.low - theirs.high > slack
        if self.is_broken(neutral):
            return "both" if is_worse else "rules"
        return "deck" if is_worse or self.is_kept(neutral) else "unclear"


def _seat_gap(trial: Trial) -> Estimate:
    """Two points are little between two players, and much among six."""
    return Estimate(*(each / (trial.fair_share or 1) for each in trial.seat_gap))


def _seats_told(trial: Trial) -> Message:
    players = trial.plan.players
    seats = [
        Message(_SEAT_WINS[seat_place(seat, players)], wins=brief(trial.seats[seat], "share"))
        for seat in sorted({0, *trial.best_and_worst_seats})
    ]
    gap = brief(_seat_gap(trial), "share")
    return Message("report.seats", players=players, seats=seats, gap=gap)


def _length_told(trial: Trial) -> Message:
    return Message(
        "report.length_until_stopped" if trial.figure("unfinished").value else "report.length",
        players=trial.plan.players,
        game=game_named(trial.plan.rules),
        rounds=brief(trial.figure("rounds"), "count"),
        minutes=brief(trial.figure("minutes"), "count"),
        seconds=intent_of(trial.plan.deck).pace,
    )


def _skill_edge(trial: Trial) -> Estimate:
    fair = trial.fair_share_against_random
    if not fair:
        return Estimate(math.nan, -math.inf, math.inf)
    return Estimate(*(each - fair for each in trial.figure("skill")))


def _skill_told(trial: Trial) -> Message:
    wins, players = brief(trial.figure("skill"), "share"), trial.plan.players
    fair = Quantity.exactly(trial.fair_share_against_random, "share", BRIEF)
    return Message("report.skill", players=players, strategy=JUDGE, wins=wins, fair=fair)


def _comebacks_told(trial: Trial) -> Message:
    share = brief(trial.halfway_comebacks, "share")
    return Message("report.comebacks", players=trial.plan.players, round=trial.halfway, share=share)


def _child_told(trial: Trial) -> Message:
    share = brief(trial.child_wins, "share")
    return Message("report.child", players=trial.plan.players, share=share)


def _share_told(name: str, code: str) -> Callable[[Trial], Message]:
    return lambda it: Message(code, players=it.plan.players, share=brief(it.figure(name), "share"))


def _measured(name: str) -> Callable[[Trial], Estimate]:
    return lambda trial: trial.figure(name)


SEATS = Limit(
    name="seat_gap",
    topic="seats",
    unit="share",
    bound=0.08,
    side=1,
    figure=_seat_gap,
    told=_seats_told,
    what="report.seat_gap",
    condition="report.seat_gap_over",
    problem="report.unfair_seats",
    fine="report.fair_seats",
    amount="report.amount_of_fair_share",
)
SKILL = Limit(
    name="skill_lead",
    topic="skill",
    unit="points",
    bound=0.05,
    side=-1,
    figure=_skill_edge,
    told=_skill_told,
    what="report.skill_lead",
    condition="report.skill_lead_under",
    problem="report.luck_decides",
    fine="report.skill_pays",
    amount="report.amount_in_points",
)
BREVITY = Limit(
    name="rounds",
    topic="length",
    unit="count",
    bound=5,
    side=-1,
    figure=_measured("rounds"),
    told=_length_told,
    what="report.average_game",
    condition="report.rounds_under",
    problem="report.too_short",
    amount="report.amount_in_rounds",
)
DURATION = Limit(
    name="minutes",
    topic="length",
    unit="count",
    bound=60,
    side=1,
    figure=_measured("minutes"),
    told=_length_told,
    what="report.average_game",
    condition="report.minutes_over",
    problem="report.too_long",
    fine="report.not_too_long",
    amount="report.amount_in_minutes",
)
UNFINISHED = Limit(
    name="unfinished",
    topic="length",
    unit="share",
    bound=0.01,
    side=1,
    figure=_measured("unfinished"),
    told=_share_told("unfinished", "report.unfinished"),
    what="report.unfinished_share",
    condition="report.unfinished_over",
    problem="report.games_do_not_finish",
)
TIES = Limit(
    name="tied_rounds",
    topic="ties",
    unit="share",
    bound=0.15,
    side=1,
    figure=_measured("tied_rounds"),
    told=_share_told("tied_rounds", "report.ties"),
    what="report.tie_share",
    condition="report.ties_over",
    problem="report.many_ties",
    fine="report.few_ties",
)
DRAWS = Limit(
    name="drawn_games",
    topic="ties",
    unit="share",
    bound=0.1,
    side=1,
    figure=_measured("drawn_games"),
    told=_share_told("drawn_games", "report.draws"),
    what="report.draw_share",
    condition="report.draws_over",
    problem="report.many_draws",
    fine="report.few_draws",
)
COMEBACKS = Limit(
    name="comebacks",
    topic="comebacks",
    unit="share",
    bound=0.15,
    side=-1,
    figure=lambda trial: trial.halfway_comebacks,
    told=_comebacks_told,
    what="report.comeback_share",
    condition="report.comebacks_under",
    problem="report.few_comebacks",
    fine="report.comebacks_happen",
)
_LONGEST = replace(
    DURATION, problem="report.longer_than_goal", fine="report.length_as_wanted", is_goal=True
)
_SHORTEST = replace(
    _LONGEST, side=-1, condition="report.minutes_under", problem="report.shorter_than_goal"
)
_LEAST_FOR_CHILD = Limit(
    name="child_wins",
    topic="skill",
    unit="share",
    bound=0,
    side=-1,
    figure=lambda trial: trial.child_wins,
    told=_child_told,
    what="report.child_share",
    condition="report.child_under",
    problem="report.child_loses",
    fine="report.child_as_wanted",
    is_goal=True,
)
_MOST_FOR_CHILD = replace(
    _LEAST_FOR_CHILD, side=1, condition="report.child_over", problem="report.child_wins"
)


def limits_for(intent: Intent) -> list[Limit]:
    """The usual limits, with the designer's goals in the place of those on the same figure."""

    def at(limit: Limit, bound: float | None) -> Limit:
        return limit if bound is None else replace(limit, bound=bound, is_goal=True)

    length, child = [BREVITY, DURATION], []
    if intent.minutes:
        length = [at(_SHORTEST, intent.minutes.low), at(_LONGEST, intent.minutes.high)]
    if (wins := intent.child_wins) is not None:
        child = [
            at(_LEAST_FOR_CHILD, wins.low),
            *[at(_MOST_FOR_CHILD, wins.high)] * (wins.high < 1),
        ]
    found = [at(SEATS, intent.seat_gap), SKILL, *child, *length, UNFINISHED]
    return [each for each in (*found, at(TIES, intent.tie_rate), DRAWS, COMEBACKS) if each.bound]
