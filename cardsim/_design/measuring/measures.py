"""The figures by which decks and rules are compared, and how far chance could move each."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._analysis.statistics.ratios import Z_95, Estimate, Ratio
from cardsim._analysis.statistics.rows import WIN
from cardsim._analysis.summary import SECONDS_PER_TURN
from cardsim._common.formatting import Unit
from cardsim._common.messages import Message
from cardsim._design.measuring.distinct_cards import distinct_cards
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


class Change(NamedTuple):
    before: Measure
    after: Measure
    standard_error: float
    freedom: int

    @property
    def value(self) -> float:
        return self.after.estimate.value - self.before.estimate.value

    def interval(self, among: int = 1) -> Estimate:
        """One of `among` intervals that all hold together 95% of the time."""
        margin = _student(self.freedom, among) * self.standard_error
        if self.before.is_root:
            # The roots differ by the squares' difference over their sum, and never by more than
            # the root of that difference.
            both = self.before.estimate.value + self.after.estimate.value
            margin /= max(both, math.sqrt(margin))
        return Estimate(self.value, self.value - margin, self.value + margin)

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
    return Change(before, after, _standard_error(errors, before.grain), blocks - 1)


def _standard_error(errors: Floats, grain: float) -> float:
    return math.sqrt(errors @ errors * len(errors) / (len(errors) - 1) + grain * grain)


@functools.cache
def _student(freedom: int, among: int = 1) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - 0.025 / among))


def joint_reach(among: int) -> float:
    """In standard errors: how far each of so many intervals must reach for all to hold at 95%."""
    from statistics import NormalDist

    return NormalDist().inv_cdf(1 - 0.025 / among)


def _used(totals: RunTotals, sums: Sums) -> Sums:
    """Without the blocks that a very short run left empty."""
    return sums[..., totals.sums["games"] > 0]


def _errors(part: Sums, whole: Sums) -> Floats:
    total = np.maximum(whole.sum(axis=-1, keepdims=True), 1)
    return np.asarray((part - part.sum(axis=-1, keepdims=True) / total * whole) / total)


def measures_of(plan: Settings, totals: RunTotals) -> dict[str, Measure]:
    """By the name that JSON and tables give each."""
    tally, sums = totals.tally, totals.sums
    games = sums["games"]

    def share(code: str, estimate: Estimate, part: Sums, whole: Sums, **values: str) -> Measure:
        errors = _errors(_used(totals, part), _used(totals, whole))
        return Measure(Message(code, **values), "share", estimate, errors, 1 / totals.games)

    def mean(label: Message, part: Sums, factor: float = 1) -> Measure:
        errors = factor * _errors(_used(totals, part), _used(totals, games))
        value, grain = factor * int(part.sum()) / totals.games, factor / totals.games
        margin = _student(len(errors) - 1) * _standard_error(errors, grain)
        estimate = Estimate(value, max(0.0, value - margin), value + margin)
        return Measure(label, "count", estimate, errors, grain)

    found = {}
    if is_mixed(plan):
        for entry, label in enumerate(plan.labels):
            wins = tally.strategies[entry].share(), sums["strategies"][entry], WIN * games
            found[f"strategy_{entry}"] = share("design.strategy_wins", *wins, strategy=label)
    if "cards" in sums:
        found["spread"] = spread_of(plan, totals)
    seats = ("first_seat", 0, "design.first_seat_wins"), ("last_seat", -1, "design.last_seat_wins")
    for name, seat, code in seats[: plan.players - 1]:
        found[name] = share(code, tally.seats[seat].share(), sums["seats"][seat], WIN * games)
    ties, unfinished = tally.tied_rounds.rate(), tally.unfinished.share()
    minutes = Message("design.minutes", count=SECONDS_PER_TURN)
    found |= {
        "tied_rounds": share("design.tied_rounds", ties, sums["tied_rounds"], sums["rounds"]),
        "drawn_games": share("design.drawn_games", tally.drawn.share(), sums["drawn"], games),
        "unfinished": share("design.unfinished_games", unfinished, sums["unfinished"], games),
        "rounds": mean(Message("design.rounds"), sums["rounds"]),
        "minutes": mean(minutes, sums["turns"], SECONDS_PER_TURN / 60),
    }
    if "lead_changes" in sums:
        found["lead_changes"] = mean(Message("design.lead_changes"), sums["lead_changes"])
    return found


def skill_of(plan: Settings, totals: RunTotals) -> Measure:
    """From a run of `skill_plan`."""
    label = Message("design.skill", strategy=JUDGE)
    return replace(measures_of(plan, totals)["strategy_0"], label=label)


def fair_share(plan: Settings, totals: RunTotals) -> float:
    return (1 - totals.tally.unfinished.part / totals.games) / plan.players


def effect_of(ratio: Ratio, fair: float, reach: float = Z_95) -> Estimate:
    """From the wins of those who were dealt a card. It is NaN for a card that nobody was dealt."""
    return Estimate(*(each - fair for each in ratio.share(reach)))


def _card_errors(totals: RunTotals) -> Floats:
    """[designs, blocks]"""
    won, stakes = _used(totals, totals.sums["card_blocks"])
    return _errors(won, stakes)


def card_measures(plan: Settings, totals: RunTotals) -> list[Measure]:
    """By design."""
    fair, labels = fair_share(plan, totals), distinct_cards(plan.deck).labels
    names = [Message("common.text", text=label) for label in labels]
    by_card = zip(names, totals.ratios("cards"), _card_errors(totals), strict=True)
    return [
        Measure(name, "points", effect_of(ratio, fair), errors, 1 / max(1, ratio.deals))
        for name, ratio, errors in by_card
    ]


def effects_and_noise(totals: RunTotals) -> tuple[Floats, Floats]:
    """By design: its holders' win share less all holders', and that figure's sampling variance."""
    deals, won, stakes, won_squares, products, stake_squares = totals.sums["cards"].T.astype(float)
    mean = won.sum() / stakes.sum()
    known = np.maximum(stakes, 1)
    scatter = won_squares - 2 * mean * products + mean * mean * stake_squares
    return np.where(deals > 0, won / known - mean, 0), scatter / known**2


def spread_of(plan: Settings, totals: RunTotals, counted: Any = True) -> Measure:
    """The standard deviation of the cards' true effects: what chance adds is taken out.

    `counted` says, by design, which cards to take.
    """
    weights = distinct_cards(plan.deck).copies * counted
    weights = weights / weights.sum()
    effects, noise = effects_and_noise(totals)
    effects = effects - weights @ effects
    square = weights @ (effects * effects - noise * (1 - weights))
    errors = 2 * (weights * effects) @ _card_errors(totals)
    grain = (2 * math.sqrt(max(square, 0)) + 1 / totals.games) / totals.games
    margin = _student(len(errors) - 1) * _standard_error(errors, grain)
    ends = (square, square - margin, max(square, 0) + margin)
    estimate = Estimate(*(math.sqrt(max(0.0, each)) for each in ends))
    return Measure(Message("design.spread"), "points", estimate, errors, grain, is_root=True)
