"""The verdicts on a deck's cards, elements, tiers and faces. Every tool takes them from here."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, TypeVar

import numpy as np

from cardsim._common import Message, Quantity, brief, sentences
from cardsim._engine import FOLDED, LAID, WINS
from cardsim._game import Card, DistinctCards
from cardsim._measure import UNKNOWN, Estimate, Totals, Trial, Verdict, joint_z, worst
from cardsim._requests import WithTolerance
from cardsim._running import Plan, Runner

from .. import tables
from .faces import FaceRow, face_rows
from .reasons import Reasons, misplaced

_VERDICTS = {"above": "strong", "below": "weak", "within": "fine", "unclear": "unclear"}
_ORDERS = {"above": "right", "below": "wrong"}
_DIRECTIONS = {"above": 1, "below": -1}
_NORMAL_SCORES = np.array([NormalDist().inv_cdf((step + 0.5) / 100) for step in range(100)])
_MOST_GAMES_TO_ASK = 20_000_000
_LEAST_LIMIT = 0.003
_FIRST_LOOK = 0.35  # A part of the usual games.

# It takes a row's number, and 1 or -1 if the row is surely above or below even.
Explain = Callable[[int, int], list[Message]]


class Effect(NamedTuple):
    estimate: Estimate = UNKNOWN
    joint: Estimate = UNKNOWN  # With an interval that holds for all the rows of its table at once.
    verdict: str | None = None
    games_to_settle: int | None = None
    reason: Sequence[Message] = ()

    def data(self, prefix: str = "") -> dict[str, object]:
        figures = {
            **self.estimate.data("effect"),
            "verdict": self.verdict,
            "joint_low": self.joint.low,
            "joint_high": self.joint.high,
            "games_to_settle": self.games_to_settle,
            "reason": sentences(*self.reason) if self.reason else None,
            "reason_codes": [cause.code for cause in self.reason],
        }
        return {prefix + key: figure for key, figure in figures.items()}


@dataclass(frozen=True)
class EffectRow:
    """A card or an element."""

    label: str
    copies: int
    is_counted: bool  # False if it is meant to stand out.
    effect: Effect
    against_tier: Effect | None

    @property
    def judged(self) -> Effect:
        return self.against_tier or self.effect

    @property
    def standing(self) -> str:
        return str(self.judged.verdict) if self.is_counted else "exempt"

    @property
    def value(self) -> float:
        """0 for a card that nobody was dealt, so that rows can be sorted."""
        return float(np.nan_to_num(self.judged.estimate.value))

    @property
    def brief(self) -> Quantity:
        return brief(self.judged.estimate, "points", signed=True)

    def effect_data(self) -> dict[str, object]:
        return self.effect.data() | (self.against_tier or Effect()).data("tier_")


@dataclass(frozen=True)
class CardRow(EffectRow):
    card: Card
    laid: float  # Times a game for one copy, as is the next.
    folded: float
    wins_round: float  # How often its player wins the round when it is laid.
    beaten_by: list[str]

    def data(self) -> dict[str, object]:
        return {
            "name": self.card.name,
            **self.effect_data(),
            **{key: getattr(self, key) for key in ("copies", "laid", "folded", "wins_round")},
            **{key: getattr(self.card, key) for key in ("element", "tier", "row", "sheet")},
            "beaten_by": self.beaten_by,
            "label": self.label,
        }


@dataclass(frozen=True)
class ElementRow(EffectRow):
    high_in: list[str]
    low_in: list[str]

    def data(self) -> dict[str, object]:
        character = {"cards": self.copies, "high_in": self.high_in, "low_in": self.low_in}
        return {"name": self.label, **self.effect_data(), **character}


class TierRow(NamedTuple):
    label: str
    estimate: Estimate
    cards: int
    lower: str | None  # The tier before it, of those that were measured.
    order: str | None  # "right" or "wrong" if it is surely above or below that.

    @property
    def brief(self) -> Quantity:
        return brief(self.estimate, "points", signed=True)

    def data(self) -> dict[str, object]:
        effect = self.estimate.data("effect")
        return {"name": self.label, **effect, "cards": self.cards, "order": self.order}


AnyRow = TypeVar("AnyRow", bound=EffectRow)


def strongest_first(rows: Iterable[AnyRow]) -> list[AnyRow]:
    return sorted(rows, key=lambda row: -row.value)


def furthest_from_even(rows: Iterable[AnyRow]) -> list[AnyRow]:
    """In that order, without those that are meant to stand out."""
    return sorted((row for row in rows if row.is_counted), key=lambda row: -abs(row.value))


def uneven(rows: Iterable[AnyRow]) -> list[AnyRow]:
    """Those that are surely too strong or too weak, the furthest from even first."""
    return furthest_from_even(row for row in rows if row.standing in ("strong", "weak"))


def verdict_on(rows: Sequence[EffectRow]) -> Verdict:
    """On the goal that all are even."""
    if uneven(rows):
        return "missed"
    return "unclear" if any(row.standing == "unclear" for row in rows) else "met"


class DeckVerdicts:
    """From a trial that watched the cards. `tolerance` is the largest effect that is fine."""

    def __init__(self, trial: Trial, tolerance: float = WithTolerance.tolerance) -> None:
        self.trial = trial
        self.tolerance = tolerance
        self.deck = trial.plan.deck
        self.players = trial.plan.players

    @property
    def distinct(self) -> DistinctCards:
        return self.trial.cards.distinct

    @property
    def has_sets(self) -> bool:
        """Whether there are several elements, and different cards that share one."""
        return 1 < len(self.deck.elements) < len(self.distinct)

    @functools.cached_property
    def cards(self) -> list[CardRow]:
        """A row for each distinct card: its effect in the deck and in its tier, and its use."""
        figures = self.trial.cards
        totals = self.trial.totals
        distinct = self.distinct
        reasons = Reasons(distinct)
        effects = self._in_deck("cards", reasons.of_card)
        in_tiers = self._in_tiers(figures.against_tiers, reasons.of_card_in_tier, self._limits())
        uses = np.zeros((len(distinct), totals.others["uses"].shape[1]), np.int64)
        np.add.at(uses, distinct.of_card, totals.others["uses"])
        rows = []
        for place, used in enumerate(uses.tolist()):
            copies = int(distinct.copies[place])
            rows.append(
                CardRow(
                    distinct.labels[place],
                    copies,
                    bool(figures.counted[place]),
                    effects[place],
                    in_tiers[place],
                    distinct.cards[place],
                    laid=used[LAID] / copies / totals.games,
                    folded=used[FOLDED] / copies / totals.games,
                    wins_round=used[WINS] / used[LAID] if used[LAID] else math.nan,
                    beaten_by=reasons.betters(place),
                )
            )
        return rows

    @functools.cached_property
    def by_id(self) -> dict[int, CardRow]:
        return dict(zip(self.distinct.ids, self.cards, strict=True))

    @functools.cached_property
    def elements(self) -> list[ElementRow]:
        figures = self.trial.cards
        reasons = Reasons(self.distinct)
        effects = self._in_deck("elements", reasons.of_element)
        in_tiers = self._in_tiers(figures.elements_against_tiers, reasons.of_element_in_tiers)
        return [
            ElementRow(
                name,
                int(figures.distinct.element_sizes[element]),
                True,
                effects[element],
                in_tiers[element],
                high_in=reasons.character(element, 1),
                low_in=reasons.character(element, -1),
            )
            for element, name in enumerate(self.deck.elements)
        ]

    @functools.cached_property
    def tiers(self) -> list[TierRow]:
        figures = self.trial.cards
        names = self.deck.tiers
        sizes = np.bincount(figures.distinct.tiers, figures.distinct.copies)
        rows = {
            name: TierRow(name, estimate, int(size), None, None)
            for name, estimate, size in zip(names, figures.tiers, sizes, strict=False)
        }
        for (lower, higher), gap in figures.tier_gaps.items():
            order = _ORDERS.get(gap.jointly(len(names)).position(0, 0), "unclear")
            rows[higher] = rows[higher]._replace(lower=lower, order=order)
        return list(rows.values())

    @property
    def order_of_tiers(self) -> Verdict | None:
        """On the goal that each tier is stronger than the one before. None without two tiers."""
        verdicts: dict[str, Verdict] = {"right": "met", "wrong": "missed", "unclear": "unclear"}
        orders = [verdicts[tier.order] for tier in self.tiers if tier.order]
        return worst(orders) if orders else None

    @functools.cached_property
    def faces(self) -> list[FaceRow]:
        return face_rows(self.trial)

    @property
    def faults(self) -> int:
        """How many cards, elements and tiers are surely out of place."""
        elements = uneven(self.elements) if self.has_sets else []
        reversed_tiers = [tier for tier in self.tiers if tier.order == "wrong"]
        return len(uneven(self.cards)) + len(elements) + len(reversed_tiers)

    @property
    def is_unclear(self) -> bool:
        standings = [row.standing for row in (*self.cards, *self.elements)]
        return "unclear" in [*standings, self.order_of_tiers]

    @property
    def lacks_games(self) -> bool:
        """Whether a card or an element is unclear for too few games, though far from the limit."""
        rows = [*self.cards, *self.elements]
        joints = [row.judged.joint for row in rows if row.standing == "unclear"]
        return not all(joint.high - joint.low <= self.tolerance for joint in joints)

    def _limits(self) -> list[float]:
        """By card: the largest effect against its tier that is fine.

        All the tiers may lie within the tolerance. So a card that has the numbers of a far tier is
        at fault as soon as it plays a third of the way to that one.
        """
        means = [tier.value for tier in self.trial.cards.tiers]
        limits = [self.tolerance] * len(self.distinct)
        for card, (own, like) in misplaced(self.distinct).items():
            limits[card] = min(self.tolerance, max(_LEAST_LIMIT, abs(means[like] - means[own]) / 3))
        return limits

    def _in_deck(self, of: str, explain: Explain) -> list[Effect]:
        figures = self.trial.cards
        estimates = figures.effects(of)
        return self._judge(estimates, figures.effects(of, len(estimates)), figures.spread, explain)

    def _in_tiers(
        self, estimates: list[Estimate], explain: Explain, limits: Sequence[float] = ()
    ) -> Sequence[Effect | None]:
        if not self.deck.tiers:
            return [None] * len(estimates)
        joints = [estimate.jointly(len(estimates)) for estimate in estimates]
        return self._judge(estimates, joints, self.trial.cards.tier_spread, explain, limits)

    def _judge(
        self,
        estimates: list[Estimate],
        joints: list[Estimate],
        spread: Estimate,
        explain: Explain,
        limits: Sequence[float] = (),
    ) -> list[Effect]:
        effects = []
        for number, (estimate, joint) in enumerate(zip(estimates, joints, strict=True)):
            if not math.isfinite(joint.low):
                joint = Estimate(0, -1, 1)
            limit = limits[number] if limits else self.tolerance
            verdict = _VERDICTS[joint.position(-limit, limit)]
            games = None
            if verdict == "unclear":
                games = self._games_to_settle(joint, joint_z(len(joints)), spread.value)
            reason = explain(number, _DIRECTIONS.get(joint.position(0, 0), 0))
            effects.append(Effect(estimate, joint, verdict, games, reason))
        return effects

    def _games_to_settle(self, joint: Estimate, z: float, spread: float) -> int | None:
        """Enough for about three in four of the effects that the card may truly have.

        Those are nearer to even than it seems, the more so the less the deck's cards differ.
        None if it lies so near the tolerance that no number of games is worth the wait.
        """
        margin = (joint.high - joint.low) / 2
        error = margin / z
        spread = max(spread, self.tolerance / 2)
        shrinkage = spread**2 / (spread**2 + error**2)
        truths = (
            shrinkage * np.nan_to_num(joint.value) + math.sqrt(shrinkage) * error * _NORMAL_SCORES
        )
        gap = np.quantile(abs(abs(truths) - self.tolerance), 0.25)
        games = self.trial.totals.games * max(2, (margin / gap) ** 2)
        return tables.rounded(games) if games <= _MOST_GAMES_TO_ASK else None


def judge_cards(
    runner: Runner,
    plan: Plan,
    games: int | None,
    tolerance: float = WithTolerance.tolerance,
    so_far: Callable[[DeckVerdicts], object] | None = None,
    is_main: bool = True,
) -> DeckVerdicts:
    """By the short game. `so_far` makes the job's estimate while the games are played.

    Only the main table's figures are studied closely. Others stop once nothing is unclear.
    """
    plan = tables.short_game(plan)

    def estimate(totals: list[Totals]) -> object:
        if so_far and totals[0].games >= tables.FEWEST_GAMES:
            return so_far(DeckVerdicts(Trial(plan, totals[0]), tolerance))
        return None

    usual = tables.card_games(plan, games)
    for count in tables.looks(plan, games, usual, 1 if is_main else _FIRST_LOOK):
        run = tables.Run(plan, "cards", count)
        (totals,) = tables.totals_of(runner, [run], estimate if so_far and count == usual else None)
        verdicts = DeckVerdicts(Trial(plan, totals), tolerance)
        if not (verdicts.is_unclear if count < usual else verdicts.lacks_games):
            break
    return verdicts
