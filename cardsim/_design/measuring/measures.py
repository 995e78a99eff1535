"""The figures by which decks and rules are compared, and how far chance could move each."""

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Z_95, Estimate, Ratio
from cardsim._analysis.statistics.rows import WIN
from cardsim._common.formatting import Unit
from cardsim._common.messages import Message
from cardsim._deck_io.intent import intent_of
from cardsim._design.measuring.lineups import JUDGE, is_mixed
from cardsim._design.measuring.run_totals import RunTotals, Sums
from cardsim._running.plan import Settings

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Measure:
    label: Message
    unit: Unit
    estimate: Estimate
    # By block, to first order: its part in the error. The parts of two runs can be subtracted.
    errors: Floats
    grain: float  # What one game could change it by, which keeps an interval from having no width.
    is_root: bool = False  # If so, the errors and the grain are those of its square.

    def jointly(self, among: int) -> Estimate:
        """With one of `among` intervals that all hold together 95% of the time."""
        margin = student(len(self.errors) - 1, among) * standard_error(self.errors, self.grain)
        value = self.estimate.value
        return Estimate(value, value - margin, value + margin)


class Change(NamedTuple):
    before: Measure
    after: Measure
    error: float
    freedom: int

    @property
    def value(self) -> float:
        return self.after.estimate.value - self.before.estimate.value

    def interval(self, among: int = 1) -> Estimate:
        """One of `among` intervals that all hold together 95% of the time."""
        margin = student(self.freedom, among) * self.error
        if self.before.is_root:
            # The roots differ by the squares' difference over their sum, and never by more than
            # the root of that difference.
            both = self.before.estimate.value + self.after.estimate.value
            margin /= max(both, math.sqrt(margin))
        most = math.inf if self.before.unit == "count" else 1  # No share moves by more than all.
        return Estimate(self.value, max(self.value - margin, -most), min(self.value + margin, most))

    def verdict(self, among: int) -> str:
        if self.interval(among).low > 0:
            return "higher"
        if self.interval(among).high < 0:
            return "lower"
        _, low, high = self.interval()
        return "unclear" if low > 0 or high < 0 or math.isnan(low) else "no detectable change"


def change(before: Measure, after: Measure) -> Change:
    blocks = min(len(before.errors), len(after.errors))
    errors = np.zeros(max(len(before.errors), len(after.errors)))
    errors[: len(after.errors)] += after.errors
    errors[: len(before.errors)] -= before.errors
    return Change(before, after, standard_error(errors, before.grain), blocks - 1)


def standard_error(errors: Floats, grain: float) -> float:
    return math.sqrt(errors @ errors * len(errors) / (len(errors) - 1) + grain * grain)


@functools.cache
def student(freedom: int, among: int = 1) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - 0.025 / among))


def joint_reach(among: int) -> float:
    """In standard errors: how far each of so many intervals must reach for all to hold at 95%."""
    from statistics import NormalDist

    return NormalDist().inv_cdf(1 - 0.025 / among)


def used_blocks(totals: RunTotals, sums: Sums) -> Sums:
    """Without the blocks that a very short run left empty."""
    return sums[..., totals.sums["games"] > 0]


def block_errors(part: Sums, whole: Sums) -> Floats:
    total = np.maximum(whole.sum(axis=-1, keepdims=True), 1)
    return np.asarray((part - part.sum(axis=-1, keepdims=True) / total * whole) / total)


def measures_of(plan: Settings, totals: RunTotals) -> dict[str, Measure]:
    """By the name that JSON and tables give each."""
    tally, sums = totals.tally, totals.sums
    games = sums["games"]

    def share(
        wording: Message, estimate: Estimate, part: Sums, whole: Sums, **values: str
    ) -> Measure:
        errors = block_errors(used_blocks(totals, part), used_blocks(totals, whole))
        return Measure(wording.with_values(**values), "share", estimate, errors, 1 / totals.games)

    def mean(label: Message, part: Sums, factor: float = 1) -> Measure:
        errors = factor * block_errors(used_blocks(totals, part), used_blocks(totals, games))
        value, grain = factor * int(part.sum()) / totals.games, factor / totals.games
        margin = student(len(errors) - 1) * standard_error(errors, grain)
        estimate = Estimate(value, max(0.0, value - margin), value + margin)
        return Measure(label, "count", estimate, errors, grain)

    found = {}
    if is_mixed(plan):
        for entry, label in enumerate(plan.labels):
            wins = tally.strategies[entry].share(), sums["strategies"][entry], WIN * games
            found[f"strategy_{entry}"] = share(
                Message("design.strategy_wins", "Win share of {strategy}"), *wins, strategy=label
            )
    seats = (
        ("first_seat", 0, Message("design.first_seat_wins", "Win share of the first seat")),
        ("last_seat", -1, Message("design.last_seat_wins", "Win share of the last seat")),
    )
    for name, seat, wording in seats[: plan.players - 1]:
        found[name] = share(wording, tally.seats[seat].share(), sums["seats"][seat], WIN * games)
    ties, unfinished = tally.tied_rounds.rate(), tally.unfinished.share()
    pace = intent_of(plan.deck).pace
    minutes = Message(
        "design.minutes",
        "Minutes, at {seconds:g} second a turn",
        "Minutes, at {seconds:g} seconds a turn",
        count=math.ceil(pace),
        seconds=pace,
    )
    found |= {
        "tied_rounds": share(
            Message("design.tied_rounds", "Tied rounds"), ties, sums["tied_rounds"], sums["rounds"]
        ),
        "drawn_games": share(
            Message("design.drawn_games", "Drawn games"), tally.drawn.share(), sums["drawn"], games
        ),
        "unfinished": share(
            Message("design.unfinished_games", "Unfinished games"),
            unfinished,
            sums["unfinished"],
            games,
        ),
        "rounds": mean(Message("design.rounds", "Rounds in a game"), sums["rounds"]),
        "minutes": mean(minutes, sums["turns"], pace / 60),
    }
    if "lead_changes" in sums:
        found["lead_changes"] = mean(
            Message("design.lead_changes", "Changes of lead in a game"), sums["lead_changes"]
        )
    return found


def skill_of(plan: Settings, totals: RunTotals) -> Measure:
    """From a run of `skill_plan`."""
    label = Message("design.skill", "Skill: {strategy} against random", strategy=JUDGE)
    return replace(measures_of(plan, totals)["strategy_0"], label=label)


def fair_share(plan: Settings, totals: RunTotals) -> float:
    return (1 - totals.tally.unfinished.part / totals.games) / plan.players


def effect_of(ratio: Ratio, fair: float, reach: float = Z_95) -> Estimate:
    """From the wins of those who were dealt a card. It is NaN for a card that nobody was dealt."""
    return Estimate(*(each - fair for each in ratio.share(reach)))
