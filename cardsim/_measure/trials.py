"""A trial: one deck under one set of rules at one table, and the totals of its games."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

from cardsim._engine.scalar.state import CHECKPOINTS
from cardsim._measure.cards import CardFigures, fair_share
from cardsim._measure.estimates import Estimate, joint_z
from cardsim._measure.totals import Totals
from cardsim._running.plan import Plan

# The strategy that stands for a skilled player.
JUDGE = "tactician"


@dataclass(frozen=True)
class Trial:
    plan: Plan
    totals: Totals
    skill: Totals | None = None  # The judge, among players who move at random.
    child: Totals | None = None  # A child, among judges.
    estimates: dict[str, Estimate] = field(default_factory=dict)  # The metrics worked out so far.

    @property
    def all_games(self) -> int:
        return sum(totals.games for totals in (self.totals, self.skill, self.child) if totals)

    @property
    def fair_share(self) -> float:
        return fair_share(self.totals)

    @functools.cached_property
    def cards(self) -> CardFigures:
        return CardFigures(self.plan.deck, self.totals)

    @functools.cached_property
    def seats(self) -> list[Estimate]:
        return [ratio.share() for ratio in self.totals.ratios("seats")]

    @property
    def seat_gap(self) -> Estimate:
        """The best seat's share less the worst's. Its interval allows for picking the extremes."""
        z = joint_z(self.plan.players)
        seats = [ratio.share(z) for ratio in self.totals.ratios("seats")]
        shares, lows, highs = zip(*seats, strict=True)
        return Estimate(
            max(shares) - min(shares), max(0.0, max(lows) - min(highs)), max(highs) - min(lows)
        )

    @functools.cached_property
    def comebacks(self) -> dict[int, Estimate]:
        """By round: the share of wins that do not go to the one player in front after it."""
        ratios = zip(CHECKPOINTS, self.totals.ratios("comebacks"), strict=True)
        return {after: ratio.share() for after, ratio in ratios if ratio.whole}


Trials = Mapping[int, Trial]  # By the number of players.
