"""What counts as a problem at a table, and whether the deck or the rules are behind it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity, Unit
from cardsim._common.messages import Message
from cardsim._deck_io.intent import SECONDS_PER_TURN
from cardsim._design.measuring.lineups import JUDGE
from cardsim._design.report.evidence.trials import Trial
from cardsim._design.report.findings.finding import Source
from cardsim._design.report.phrases import brief, game_named, seat_place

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
    """From `what` on, the fields are the codes of its messages."""

    topic: str
    unit: Unit
    bound: float
    side: int  # 1 if a figure above the bound is bad, and -1 if one below it is.
    figure: Callable[[Trial], Estimate]
    told: Callable[[Trial], Message]
    what: str
    condition: str
    problem: str
    deck_advice: str
    rules_advice: str | None = None
    fine: str | None = None
    amount: str = "report.amount"

    def amount_of(self, estimate: Estimate) -> Message:
        return Message(self.amount, figure=brief(estimate, self.unit))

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

    def severity(self, estimate: Estimate) -> float:
        return float((max(estimate.value, self.bound / 100) / self.bound) ** self.side)

    def source(self, deck: Estimate, neutral: Estimate) -> Source:
        """For a deck that breaks the limit, from how the neutral deck fares."""
        mine, theirs = self.excess(deck), self.excess(neutral)
        slack = _DIFFERENT * max(self.bound, neutral.value if self.side > 0 else 0)
        is_worse, is_alike = mine.low - theirs.high > slack, mine.high - theirs.low <= slack
        if self.is_broken(neutral):
            return "both" if is_worse else "rules"
        if is_alike:
            return "rules"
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
        game=game_named(trial.plan),
        rounds=brief(trial.figure("rounds"), "count"),
        minutes=brief(trial.figure("minutes"), "count"),
        seconds=SECONDS_PER_TURN,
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


def _share_told(name: str, code: str) -> Callable[[Trial], Message]:
    return lambda it: Message(code, players=it.plan.players, share=brief(it.figure(name), "share"))


def _measured(name: str) -> Callable[[Trial], Estimate]:
    return lambda trial: trial.figure(name)


SEATS = Limit(
    topic="seats",
    unit="share",
    bound=0.08,
    side=1,
    figure=_seat_gap,
    told=_seats_told,
    what="report.seat_gap",
    condition="report.seat_gap_over",
    problem="report.unfair_seats",
    deck_advice="report.vary_cards",
    rules_advice="report.take_turns_to_lead",
    fine="report.fair_seats",
    amount="report.amount_of_fair_share",
)
SKILL = Limit(
    topic="skill",
    unit="points",
    bound=0.05,
    side=-1,
    figure=_skill_edge,
    told=_skill_told,
    what="report.skill_lead",
    condition="report.skill_lead_under",
    problem="report.luck_decides",
    deck_advice="report.give_more_choice",
    fine="report.skill_pays",
    amount="report.amount_in_points",
)
BREVITY = Limit(
    topic="length",
    unit="count",
    bound=5,
    side=-1,
    figure=_measured("rounds"),
    told=_length_told,
    what="report.average_game",
    condition="report.rounds_under",
    problem="report.too_short",
    deck_advice="report.add_cards",
    rules_advice="report.use_bigger_deck",
    amount="report.amount_in_rounds",
)
DURATION = Limit(
    topic="length",
    unit="count",
    bound=60,
    side=1,
    figure=_measured("minutes"),
    told=_length_told,
    what="report.average_game",
    condition="report.minutes_over",
    problem="report.too_long",
    deck_advice="report.shorten_deck",
    rules_advice="report.agree_on_time",
    fine="report.not_too_long",
    amount="report.amount_in_minutes",
)
UNFINISHED = Limit(
    topic="length",
    unit="share",
    bound=0.01,
    side=1,
    figure=_measured("unfinished"),
    told=_share_told("unfinished", "report.unfinished"),
    what="report.unfinished_share",
    condition="report.unfinished_over",
    problem="report.games_do_not_finish",
    deck_advice="report.shorten_deck",
    rules_advice="report.raise_max_rounds",
)
TIES = Limit(
    topic="ties",
    unit="share",
    bound=0.15,
    side=1,
    figure=_measured("tied_rounds"),
    told=_share_told("tied_rounds", "report.ties"),
    what="report.tie_share",
    condition="report.ties_over",
    problem="report.many_ties",
    deck_advice="report.widen_values",
    rules_advice="report.wider_values_help",
    fine="report.few_ties",
)
DRAWS = Limit(
    topic="ties",
    unit="share",
    bound=0.1,
    side=1,
    figure=_measured("drawn_games"),
    told=_share_told("drawn_games", "report.draws"),
    what="report.draw_share",
    condition="report.draws_over",
    problem="report.many_draws",
    deck_advice="report.use_bigger_elements",
    rules_advice="report.settle_equal_scores",
    fine="report.few_draws",
)
COMEBACKS = Limit(
    topic="comebacks",
    unit="share",
    bound=0.15,
    side=-1,
    figure=lambda trial: trial.halfway_comebacks,
    told=_comebacks_told,
    what="report.comeback_share",
    condition="report.comebacks_under",
    problem="report.few_comebacks",
    deck_advice="report.vary_cards",
    fine="report.comebacks_happen",
)
LIMITS = (SEATS, SKILL, BREVITY, DURATION, UNFINISHED, TIES, DRAWS, COMEBACKS)
