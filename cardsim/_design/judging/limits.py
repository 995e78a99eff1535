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
    Message(
        "report.first_seat_wins",
        "the first seat, which goes to the youngest player, wins {wins} ({wins:interval})",
    ),
    Message("report.second_seat_wins", "the second seat wins {wins} ({wins:interval})"),
    Message("report.third_seat_wins", "the third seat wins {wins} ({wins:interval})"),
    Message("report.fourth_seat_wins", "the fourth seat wins {wins} ({wins:interval})"),
    Message("report.fifth_seat_wins", "the fifth seat wins {wins} ({wins:interval})"),
    Message("report.last_seat_wins", "the last seat wins {wins} ({wins:interval})"),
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
    what: Message
    condition: Message
    problem: Message
    fine: Message | None = None
    amount: Message = Message("report.amount", "{figure} {interval}")
    is_goal: bool = False  # Whether the designer set it.

    def amount_of(self, estimate: Estimate, with_interval: bool = True) -> Message:
        figure = brief(estimate, self.unit)
        interval = (
            Message("report.interval", "({figure:interval})", figure=figure)
            if with_interval
            else None
        )
        return self.amount.with_values(figure=figure, interval=interval)

    @property
    def described(self) -> Message:
        return self.condition.with_values(bound=Quantity.exactly(self.bound, self.unit))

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
        _SEAT_WINS[seat_place(seat, players)].with_values(wins=brief(trial.seats[seat], "share"))
        for seat in sorted({0, *trial.best_and_worst_seats})
    ]
    gap = brief(_seat_gap(trial), "share")
    return Message(
        "report.seats",
        "With {players} players, {seats:clauses}; the gap is {gap} of a fair share "
        "({gap:interval}).",
        players=players,
        seats=seats,
        gap=gap,
    )


def _length_told(trial: Trial) -> Message:
    return (
        Message(
            "report.length_until_stopped",
            "With {players} players, a {game} averages {rounds} rounds ({rounds:interval}), or "
            "{minutes} minutes ({minutes:interval}) at {seconds:g} seconds a turn, counting "
            "unfinished games only until they were stopped.",
        )
        if trial.figure("unfinished").value
        else Message(
            "report.length",
            "With {players} players, a {game} averages {rounds} rounds ({rounds:interval}), or "
            "{minutes} minutes ({minutes:interval}) at {seconds:g} seconds a turn.",
        )
    ).with_values(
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
    return Message(
        "report.skill",
        "With {players} players, {strategy} wins {wins} ({wins:interval}) of games against random "
        "play, where luck alone would give {fair}.",
        players=players,
        strategy=JUDGE,
        wins=wins,
        fair=fair,
    )


def _comebacks_told(trial: Trial) -> Message:
    share = brief(trial.halfway_comebacks, "share")
    return Message(
        "report.comebacks",
        "With {players} players, the player in front halfway, near round {round}, goes on to lose "
        "{share} ({share:interval}) of the time.",
        players=trial.plan.players,
        round=trial.halfway,
        share=share,
    )


def _child_told(trial: Trial) -> Message:
    share = brief(trial.child_wins, "share")
    return Message(
        "report.child",
        "With {players} players, a child beats an adult {share} ({share:interval}) of the time.",
        players=trial.plan.players,
        share=share,
    )


def _share_told(name: str, wording: Message) -> Callable[[Trial], Message]:
    return lambda it: wording.with_values(
        players=it.plan.players, share=brief(it.figure(name), "share")
    )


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
    what=Message("report.seat_gap", "the gap between the best and worst seats"),
    condition=Message(
        "report.seat_gap_over",
        "the gap between the best and worst seats is over {bound:plain} of a fair share",
    ),
    problem=Message("report.unfair_seats", "Some seats win more than others with {tables}."),
    fine=Message("report.fair_seats", "The seats are close to fair with {tables}."),
    amount=Message("report.amount_of_fair_share", "{figure} of a fair share {interval}"),
)
SKILL = Limit(
    name="skill_lead",
    topic="skill",
    unit="points",
    bound=0.05,
    side=-1,
    figure=_skill_edge,
    told=_skill_told,
    what=Message("report.skill_lead", "a skilled player's lead over a fair share"),
    condition=Message(
        "report.skill_lead_under",
        "a skilled player's lead over a fair share is under {bound:plain} points",
    ),
    problem=Message("report.luck_decides", "Luck decides nearly everything with {tables}."),
    fine=Message("report.skill_pays", "Skill pays with {tables}."),
    amount=Message("report.amount_in_points", "{figure} points {interval}"),
)
BREVITY = Limit(
    name="rounds",
    topic="length",
    unit="count",
    bound=5,
    side=-1,
    figure=_measured("rounds"),
    told=_length_told,
    what=Message("report.average_game", "the average game"),
    condition=Message("report.rounds_under", "the average game is under {bound:plain} rounds"),
    problem=Message("report.too_short", "The game is over in a few rounds with {tables}."),
    amount=Message("report.amount_in_rounds", "{figure} rounds {interval}"),
)
DURATION = Limit(
    name="minutes",
    topic="length",
    unit="count",
    bound=60,
    side=1,
    figure=_measured("minutes"),
    told=_length_told,
    what=Message("report.average_game", "the average game"),
    condition=Message("report.minutes_over", "the average game is over {bound:plain} minutes"),
    problem=Message("report.too_long", "The {game} takes over an hour with {tables}."),
    fine=Message("report.not_too_long", "The {game} averages under an hour with {tables}."),
    amount=Message("report.amount_in_minutes", "{figure} minutes {interval}"),
)
UNFINISHED = Limit(
    name="unfinished",
    topic="length",
    unit="share",
    bound=0.01,
    side=1,
    figure=_measured("unfinished"),
    told=_share_told(
        "unfinished",
        Message(
            "report.unfinished",
            "With {players} players, {share} ({share:interval}) of games are stopped at the round "
            "limit, with no winner.",
        ),
    ),
    what=Message("report.unfinished_share", "the share of unfinished games"),
    condition=Message(
        "report.unfinished_over", "the share of unfinished games is over {bound:plain}"
    ),
    problem=Message("report.games_do_not_finish", "Some full games do not finish with {tables}."),
)
TIES = Limit(
    name="tied_rounds",
    topic="ties",
    unit="share",
    bound=0.15,
    side=1,
    figure=_measured("tied_rounds"),
    told=_share_told(
        "tied_rounds",
        Message(
            "report.ties",
            "With {players} players, {share} ({share:interval}) of rounds go to a tie-break.",
        ),
    ),
    what=Message("report.tie_share", "the share of tied rounds"),
    condition=Message("report.ties_over", "the share of tied rounds is over {bound:plain}"),
    problem=Message("report.many_ties", "Rounds often tie with {tables}."),
    fine=Message("report.few_ties", "Rounds do not tie too often with {tables}."),
)
DRAWS = Limit(
    name="drawn_games",
    topic="ties",
    unit="share",
    bound=0.1,
    side=1,
    figure=_measured("drawn_games"),
    told=_share_told(
        "drawn_games",
        Message(
            "report.draws",
            "With {players} players, {share} ({share:interval}) of games end with a shared win.",
        ),
    ),
    what=Message("report.draw_share", "the share of drawn games"),
    condition=Message("report.draws_over", "the share of drawn games is over {bound:plain}"),
    problem=Message("report.many_draws", "Games are often drawn with {tables}."),
    fine=Message("report.few_draws", "Drawn games are not too common with {tables}."),
)
COMEBACKS = Limit(
    name="comebacks",
    topic="comebacks",
    unit="share",
    bound=0.15,
    side=-1,
    figure=lambda trial: trial.halfway_comebacks,
    told=_comebacks_told,
    what=Message("report.comeback_share", "the share of comebacks from halfway"),
    condition=Message(
        "report.comebacks_under", "the share of comebacks from halfway is under {bound:plain}"
    ),
    problem=Message("report.few_comebacks", "Comebacks are rare with {tables}."),
    fine=Message("report.comebacks_happen", "Comebacks happen with {tables}."),
)
_LONGEST = replace(
    DURATION,
    problem=Message("report.longer_than_goal", "The {game} is longer than you want with {tables}."),
    fine=Message("report.length_as_wanted", "The {game} is as long as you want with {tables}."),
    is_goal=True,
)
_SHORTEST = replace(
    _LONGEST,
    side=-1,
    condition=Message("report.minutes_under", "the average game is under {bound:plain} minutes"),
    problem=Message(
        "report.shorter_than_goal", "The {game} is shorter than you want with {tables}."
    ),
)
_LEAST_FOR_CHILD = Limit(
    name="child_wins",
    topic="skill",
    unit="share",
    bound=0,
    side=-1,
    figure=lambda trial: trial.child_wins,
    told=_child_told,
    what=Message("report.child_share", "the share of games in which a child beats an adult"),
    condition=Message(
        "report.child_under", "a child beats an adult under {bound:plain} of the time"
    ),
    problem=Message("report.child_loses", "A child wins less often than you want with {tables}."),
    fine=Message("report.child_as_wanted", "A child wins as often as you want with {tables}."),
    is_goal=True,
)
_MOST_FOR_CHILD = replace(
    _LEAST_FOR_CHILD,
    side=1,
    condition=Message("report.child_over", "a child beats an adult over {bound:plain} of the time"),
    problem=Message("report.child_wins", "A child wins more often than you want with {tables}."),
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
