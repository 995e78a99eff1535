"""What is measured at a table.

To add a metric, add it to `METRICS`. `compare`, `sweep`, `report` and the workbench then show it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cardsim._common import BRIEF, Message, Quantity, Unit, Words
from cardsim._game import Rules, intent_of

from .estimates import UNKNOWN, Estimate, Ratio
from .rows import Rows
from .totals import Count
from .trials import JUDGE, Trial, fair_share


@dataclass(frozen=True)
class Metric:
    """Most are a `count` for each game, and the `interval` that suits it.

    The others `derive` their estimate from the trial, or give None where it does not apply.
    """

    name: str  # In JSON and DataFrames.
    label: Words
    unit: Unit
    short_label: Words | None = None  # For the heading of a column.
    count: Callable[[Rows], Count] | None = None
    interval: Callable[[Ratio], Estimate] = Ratio.share
    derive: Callable[[Trial], Estimate | None] | None = None
    is_signed: bool = False
    needs_details: bool = False  # Whether its count reads the engine's `Details`.
    only_in_full_game: bool = False

    @property
    def heading(self) -> Words:
        return self.short_label or self.label

    def of(self, trial: Trial) -> Estimate:
        """`UNKNOWN` if the trial did not measure it."""
        if self.name not in trial.estimates:
            estimate = None
            if self.derive:
                estimate = self.derive(trial)
            elif self.name in trial.totals.moments:
                estimate = self.interval(trial.totals.ratio(self.name))
            trial.estimates[self.name] = estimate or UNKNOWN
        return trial.estimates[self.name]

    def shown(self, estimate: Estimate, decimals: int | None = BRIEF) -> Quantity:
        return Quantity(estimate, self.unit, self.is_signed, decimals)

    def brief(self, trial: Trial) -> Quantity:
        return self.shown(self.of(trial))

    def matters_under(self, rules: Iterable[Rules]) -> bool:
        return not self.only_in_full_game or any(ruling.mode == "full" for ruling in rules)


class Figure(NamedTuple):
    metric: Metric
    estimate: Estimate


def _spread(trial: Trial) -> Estimate | None:
    return trial.cards.spread if "cards" in trial.totals.moments else None


def _spread_within_tiers(trial: Trial) -> Estimate | None:
    return trial.cards.tier_spread if trial.plan.deck.tiers and _spread(trial) else None


def _minutes(trial: Trial) -> Estimate:
    return trial.totals.ratio("minutes").mean().times(intent_of(trial.plan.deck).pace / 60)


def _has_a_player_out(rows: Rows) -> Count:
    out_after = rows["out_after"]  # By seat: the round after which it had no cards, or 0.
    is_out_early = (out_after > 0) & (out_after < rows["rounds"])
    return Count(np.asarray(is_out_early.any(axis=0)))


def _rounds_sat_out(rows: Rows) -> Count:
    """By whoever is out first."""
    out_after = np.where(rows["out_after"], rows["out_after"], rows["rounds"]).min(axis=0)
    return Count(rows["rounds"] - out_after, rows["rounds"])


SPREAD = Metric(
    "spread",
    Message("Spread of card effects"),
    "points",
    Message("Spread"),
    derive=_spread,
)
TIER_SPREAD = Metric(
    "tier_spread",
    Message("Spread within tiers"),
    "points",
    derive=_spread_within_tiers,
)
FIRST_SEAT = Metric(
    "first_seat",
    Message("Win share of the first seat"),
    "share",
    Message("report.first_seat", "First seat"),
    derive=lambda trial: trial.seats[0],
)
LAST_SEAT = Metric(
    "last_seat",
    Message("Win share of the last seat"),
    "share",
    Message("report.last_seat", "Last seat"),
    derive=lambda trial: trial.seats[-1] if trial.plan.players > 2 else None,
)
TIED_ROUNDS = Metric(
    "tied_rounds",
    Message("Tied rounds"),
    "share",
    count=lambda rows: Count(rows["tied_rounds"], rows["rounds"]),
    interval=Ratio.rate,
)
DRAWN_GAMES = Metric(
    "drawn_games",
    Message("Drawn games"),
    "share",
    Message("Drawn"),
    count=lambda rows: Count(np.bitwise_count(rows["winners"]) > 1),
)
UNFINISHED = Metric(
    "unfinished",
    Message("Unfinished games"),
    "share",
    Message("Unfinished"),
    count=lambda rows: Count(rows["winners"] == 0),
    only_in_full_game=True,
)
ROUNDS = Metric(
    "rounds",
    Message("Rounds in a game"),
    "count",
    Message("Rounds"),
    count=lambda rows: Count(rows["rounds"]),
    interval=Ratio.mean,
)
MINUTES = Metric(
    "minutes",
    Message("Minutes a game"),
    "count",
    Message("Minutes"),
    count=lambda rows: Count(rows["turns"]),
    derive=_minutes,
)
SKILL = Metric(
    "skill",
    Message(
        "design.skill",
        "Skill: {strategy} against random",
        in_workbench="Skill beats random play",
        strategy=JUDGE,
    ),
    "share",
    derive=lambda trial: trial.skill.ratio("strategies").share() if trial.skill else None,
)
SITTING_OUT = Metric(
    "sitting_out",
    Message("Part of the game that a player sits out"),
    "share",
    Message("Sitting out"),
    count=_rounds_sat_out,
    interval=Ratio.rate,
    needs_details=True,
    only_in_full_game=True,
)
REAL_CHOICES = Metric(
    "real_choices",
    Message("Turns with a real choice"),
    "share",
    Message("Choices"),
    count=lambda rows: Count(rows["decisions"], rows["turns"]),
    interval=Ratio.rate,
)
METRICS = (
    SPREAD,
    TIER_SPREAD,
    FIRST_SEAT,
    LAST_SEAT,
    TIED_ROUNDS,
    DRAWN_GAMES,
    UNFINISHED,
    ROUNDS,
    MINUTES,
    Metric(
        "lead_changes",
        Message("Changes of lead in a game"),
        "count",
        Message("Lead changes"),
        count=lambda rows: Count(rows["lead_changes"]),
        interval=Ratio.mean,
        needs_details=True,
    ),
    Metric(
        "player_out",
        Message("Games with a player out before the end"),
        "share",
        Message("Player out"),
        count=_has_a_player_out,
        needs_details=True,
        only_in_full_game=True,
    ),
    SITTING_OUT,
    REAL_CHOICES,
    SKILL,
)


def figures_of(trial: Trial) -> dict[str, Figure]:
    """By name: the wins of each strategy, if they differ, and every metric that was measured."""
    figures = []
    if len(set(trial.plan.names)) > 1:
        for place, ratio in enumerate(trial.totals.ratios("strategies")):
            metric = win_share_of(f"strategy_{place}", trial.plan.labels[place])
            figures.append(Figure(metric, ratio.share()))
    figures += [Figure(metric, metric.of(trial)) for metric in METRICS]
    return {figure.metric.name: figure for figure in figures if figure.estimate is not UNKNOWN}


def win_share_of(name: str, strategy: str) -> Metric:
    label = Message("Win share of {strategy}", strategy=strategy)
    return Metric(name, label, "share", strategy)


def effect_of(card: str) -> Metric:
    """Or of an element."""
    return Metric(card, card, "points", is_signed=True)


# The rest are for goals to be set on. They have no errors by block, so they are never compared.


def _skill_lead(trial: Trial) -> Estimate | None:
    fair = trial.skill and fair_share(trial.skill)
    return SKILL.of(trial).less(fair) if fair else None


def _child_wins(trial: Trial) -> Estimate | None:
    """Of the games that go to the child or to one chosen adult, the child's share."""
    if trial.child is None:
        return None
    adults = trial.plan.players - 1
    finished = fair_share(trial.child) * trial.plan.players
    value, low, high = (
        share / (share + max(0, finished - share) / adults or 1)
        for share in trial.child.ratio("strategies").share()
    )
    return Estimate(value, low, high)


def _comebacks_from(part_of_game: float, trial: Trial) -> Estimate:
    """Between the two nearest rounds, or a game a little longer would make the figure jump."""
    if not trial.comebacks:  # A game of one round has none.
        return Estimate(0, 0, 0) if trial.fair_share else Ratio().share()
    rounds = ROUNDS.of(trial).value * part_of_game
    value, low, high = (
        float(np.interp(rounds, list(trial.comebacks), by_round))
        for by_round in zip(*trial.comebacks.values(), strict=True)
    )
    return Estimate(value, low, high)


SEAT_GAP = Metric(
    "seat_gap",
    Message("Gap between seats, as a part of a fair share"),
    "share",
    Message("Seat gap"),
    # Two points are little between two players, and much among six.
    derive=lambda trial: trial.seat_gap.times(1 / (trial.fair_share or 1)),
)
SKILL_LEAD = Metric(
    "skill_lead",
    Message("A skilled player's extra wins, in 100 games"),
    "points",
    Message("Skill"),
    derive=_skill_lead,
)
CHILD_WINS = Metric(
    "child_wins",
    Message("A child's wins against an adult"),
    "share",
    Message("Child wins"),
    derive=_child_wins,
)
COMEBACKS = Metric(
    "comebacks",
    Message("Comebacks from halfway"),
    "share",
    Message("Comebacks"),
    derive=partial(_comebacks_from, 1 / 2),
)
STILL_OPEN = Metric(
    "still_open",
    Message("Comebacks in the last quarter"),
    "share",
    Message("Open late"),
    derive=partial(_comebacks_from, 3 / 4),
)
