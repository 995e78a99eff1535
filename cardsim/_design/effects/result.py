"""What `cards` returns."""

import itertools
import math
import os
from collections import Counter
from functools import cached_property
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate, Ratio
from cardsim._common.blocks import Account, Block
from cardsim._common.errors import in_language
from cardsim._common.files import write_new_file
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, json_text
from cardsim._design.effects import reasons, sheet, text
from cardsim._design.effects.faces import face_rows
from cardsim._design.measuring import lineups
from cardsim._design.measuring.card_measures import AgainstTiers, spread_of
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import Measure, effect_of, fair_share, joint_reach
from cardsim._design.measuring.plain_data import estimate_data, frame, messages_data
from cardsim._design.measuring.run_totals import RunTotals
from cardsim._engine.scalar.card_stats import FOLDED, LAID, WINS
from cardsim._running.plan import Settings, describe_deck

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 0.02
_NORMAL_SCORES = np.array([NormalDist().inv_cdf((step + 0.5) / 100) for step in range(100)])
_CHARACTER = 0.1
_MOST_GAMES_TO_ASK = 20_000_000
_TIER_KEYS = [
    f"tier_{key}"
    for key in (
        "effect",
        "low",
        "high",
        "verdict",
        "joint_low",
        "joint_high",
        "games_to_settle",
        "reason",
    )
]
_ORDERS = {
    "wrong": Message(
        "cards.tiers_reversed", "The tier {higher} should be stronger than {lower}, but is weaker."
    ),
    "unclear": Message(
        "cards.tiers_close",
        "These games cannot tell whether the tier {higher} is stronger than {lower}.",
    ),
}
_COUNTS = {
    "strong": Message("cards.number_strong", "{count} strong"),
    "weak": Message("cards.number_weak", "{count} weak"),
    "unclear": Message("cards.number_unclear", "{count} unclear"),
    "fine": Message("cards.number_fine", "{count} fine"),
}


class CardEffects(Account):
    """What `cardsim.cards` found.

    An effect is the win share of a player who was dealt the card in the opening hand, less the
    fair share, as a fraction of 1. `low` and `high` are its 95% interval. Verdicts go by
    `joint_low` and `joint_high`, which hold for all the rows of a table at once.

    In a deck with tiers, `tier_effect` is the effect less the mean of the card's tier, and has its
    own interval and verdict. Without tiers, those are None.
    """

    def __init__(self, settings: Settings, totals: RunTotals, tolerance: float) -> None:
        self._settings, self._totals, self._tolerance = settings, totals, tolerance
        self._designs, self._fair = distinct_cards(settings.deck), fair_share(settings, totals)

    def cards(self) -> "pd.DataFrame":
        """A row for each different card, in the deck's order."""
        return frame([*map(_worded, self._cards)], "name")

    def elements(self) -> "pd.DataFrame":
        """A row for each element, whose effect is the mean of its cards'."""
        return frame([*map(_worded, self._elements)], "name")

    def faces(self) -> "pd.DataFrame":
        """A row for each attribute on the die."""
        return frame([*map(_worded, self._faces)], "attribute")

    def tiers(self) -> "pd.DataFrame":
        """A row for each tier, weakest first, whose effect is the mean of its cards'."""
        return frame(self._tiers, "name")

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write each card's values and figures to a new .csv or .xlsx file. Returns the path."""
        cards = [self._cards[design] for design in self._designs.of_card]
        tables = {"cards": cards, "elements": self._elements, "faces": self._faces}
        with in_language(self._language):
            sheet.check_path(path := Path(path))
            about = [*self._heading(), *self._findings()]
            write_new_file(path, sheet.content(self._settings.deck, tables, about, path))
        return path

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim cards --json` gives it. Its cards have their copies expanded."""
        cards = [*map(_with_codes, self._cards)]
        return {
            **lineups.settings_data(self._settings, self._totals.games),
            "tolerance": self._tolerance,
            "fair_share": self._fair,
            "spread": estimate_data(self._spread),
            "tier_spread": estimate_data(self._by_tier.spread().estimate) if self._tiers else None,
            "tiers": [dict(each) for each in self._tiers],
            **messages_data(self._findings(), "findings", "finding_codes"),
            "cards": [dict(cards[design]) for design in self._designs.of_card],
            "elements": [*map(_with_codes, self._elements)],
            "faces": [*map(_with_codes, self._faces)],
        }

    @cached_property
    def _spread(self) -> Estimate:
        return spread_of(self._settings, self._totals).estimate

    @cached_property
    def _by_tier(self) -> AgainstTiers:
        return AgainstTiers(self._settings, self._totals)

    def _judged(self, ratio: Ratio, among: int) -> tuple[dict[str, Any], int]:
        joint = effect_of(ratio, self._fair, joint_reach(among))
        return self._verdict(effect_of(ratio, self._fair), joint, among, self._spread.value)

    def _judged_by_tier(self, measures: list[Measure]) -> list[tuple[dict[str, Any], int]]:
        among, spread = len(measures), self._by_tier.spread().estimate.value
        return [self._verdict(m.estimate, m.jointly(among), among, spread) for m in measures]

    def _verdict(
        self, estimate: Estimate, joint: Estimate, among: int, spread: float
    ) -> tuple[dict[str, Any], int]:
        """Its figures, and whether it is surely above (1) or below (-1) even."""
        effect, low, high = joint if math.isfinite(joint.low) else (math.nan, -1, 1)
        verdict, games, tolerance = "unclear", None, self._tolerance
        if low > tolerance or high < -tolerance:
            verdict = "strong" if low > 0 else "weak"
        elif low >= -tolerance and high <= tolerance:
            verdict = "fine"
        else:
            games = self._games_to_settle(effect, (high - low) / 2, joint_reach(among), spread)
        figures = {
            **estimate_data(estimate, "effect"),
            "verdict": verdict,
            "joint_low": low,
            "joint_high": high,
            "games_to_settle": games,
        }
        return figures, int(low > 0) - int(high < 0)

    def _games_to_settle(
        self, effect: float, margin: float, reach: float, spread: float
    ) -> int | None:
        """Enough for about three in four of the effects that the card may truly have.

        Those are nearer to even than it seems, the more so the less the deck's cards differ.
        None if it lies so near the tolerance that no number of games is worth the wait.
        """
        error, spread = margin / reach, max(spread, self._tolerance / 2)
        kept = spread**2 / (spread**2 + error**2)
        truths = kept * np.nan_to_num(effect) + math.sqrt(kept) * error * _NORMAL_SCORES
        gap = np.quantile(abs(abs(truths) - self._tolerance), 0.25)
        games = self._totals.games * max(2, (reach * error / gap) ** 2)
        return int(float(f"{games:.2g}")) if games <= _MOST_GAMES_TO_ASK else None

    @cached_property
    def _cards(self) -> list[dict[str, Any]]:
        designs, rows = self._designs, []
        uses = np.zeros((len(designs), self._totals.sums["uses"].shape[1]), np.int64)
        np.add.at(uses, designs.of_card, self._totals.sums["uses"])
        in_tiers = self._judged_by_tier(self._by_tier.cards()) if self._tiers else []
        for design, ratio in enumerate(self._totals.ratios("cards")):
            card, copies, used = designs.cards[design], designs.copies[design], uses[design]
            figures, direction = self._judged(ratio, len(designs))
            beaten_by = reasons.betters(designs, design)
            rows.append(
                {
                    "name": card.name,
                    **figures,
                    "element": card.element,
                    "copies": int(copies),
                    "laid": float(used[LAID] / copies / self._totals.games),
                    "folded": float(used[FOLDED] / copies / self._totals.games),
                    "wins_round": float(used[WINS] / used[LAID]) if used[LAID] else None,
                    "beaten_by": beaten_by,
                    "reason": reasons.card_reason(designs, design, direction, beaten_by),
                    "label": designs.labels[design],
                    "row": card.row,
                    "sheet": card.sheet,
                    "tier": card.tier,
                }
                | dict.fromkeys(_TIER_KEYS)
            )
            if in_tiers:
                figures, direction = in_tiers[design]
                reason = reasons.reason_in_tier(designs, design, direction)
                rows[-1] |= _as_tier_keys(figures | {"reason": reason})
        return rows

    @cached_property
    def _elements(self) -> list[dict[str, Any]]:
        designs, names, rows = self._designs, self._settings.deck.elements, []
        standings, sizes = reasons.element_standings(designs), designs.element_sizes
        in_tiers = self._judged_by_tier(self._by_tier.elements()) if self._tiers else []
        for element, ratio in enumerate(self._totals.ratios("elements")):
            figures, direction = self._judged(ratio, len(names))
            rows.append(
                {
                    "name": names[element],
                    **figures,
                    "cards": int(sizes[element]),
                    "high_in": reasons.character(designs, standings[element], 1, _CHARACTER),
                    "low_in": reasons.character(designs, standings[element], -1, _CHARACTER),
                    "reason": reasons.element_reason(designs, element, direction, standings),
                }
                | dict.fromkeys(_TIER_KEYS)
            )
            if in_tiers:
                figures, direction = in_tiers[element]
                reason = reasons.element_reason_in_tiers(designs, element, direction)
                rows[-1] |= _as_tier_keys(figures | {"reason": reason})
        return rows

    @cached_property
    def _tiers(self) -> list[dict[str, Any]]:
        """`order` is "right" or "wrong" if a tier is surely above or below the one before."""
        if not (names := self._settings.deck.tiers):
            return []
        gaps = {high: gap.jointly(len(names)) for (_, high), gap in self._by_tier.gaps().items()}
        orders = {
            n: "right" if g.low > 0 else "wrong" if g.high < 0 else "unclear"
            for n, g in gaps.items()
        }
        sizes = np.bincount(self._designs.tiers, self._designs.copies)
        return [
            {
                "name": name,
                **estimate_data(tier.estimate, "effect"),
                "cards": int(sizes[n]),
                "order": orders.get(n),
            }
            for n, (name, tier) in enumerate(zip(names, self._by_tier.tiers(), strict=True))
        ]

    def _as_intended(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """For people to read: under their labels, and against their tiers if there are any."""
        own = [{key[5:]: row[key] for key in _TIER_KEYS if self._tiers} for row in rows]
        return [
            row | its | {"name": row.get("label", row["name"])}
            for row, its in zip(rows, own, strict=True)
        ]

    @cached_property
    def _faces(self) -> list[dict[str, Any]]:
        return face_rows(self._settings, self._totals)

    def _findings(self) -> list[Message]:
        def counted(wording: Message, key: str) -> Message:
            found = Counter(row[key] for row in self._cards)
            counts = [
                its.with_values(count=n) for name, its in _COUNTS.items() if (n := found[name])
            ]
            return wording.with_values(count=len(self._cards), counts=counts, tolerance=tolerance)

        tolerance = Quantity.exactly(self._tolerance, "points")
        found = [
            Message(
                "cards.spread",
                "The spread of card effects (their standard deviation) is {spread} points "
                "({spread:interval}).",
                spread=Quantity(self._spread, "points"),
            )
        ]
        if self._tiers:
            spread = Quantity(self._by_tier.spread().estimate, "points")
            found = [
                counted(
                    Message(
                        "cards.tier_verdicts",
                        "Of {count:,} different card, against its tier: {counts:and}. Up to "
                        "{tolerance:plain} points either way is fine.",
                        "Of {count:,} different cards, each against its own tier: {counts:and}. "
                        "Up to {tolerance:plain} points either way is fine.",
                    ),
                    "tier_verdict",
                ),
                *found,
            ]
            found += [
                Message(
                    "cards.tier_spread",
                    "Within tiers, the spread is {spread} points ({spread:interval}).",
                    spread=spread,
                ),
                *self._about_the_order(),
            ]
        else:
            found = [
                counted(
                    Message(
                        "cards.verdicts",
                        "Of {count:,} different card: {counts:and}. Up to {tolerance:plain} "
                        "points either way is fine.",
                        "Of {count:,} different cards: {counts:and}. Up to {tolerance:plain} "
                        "points either way is fine.",
                    ),
                    "verdict",
                ),
                *found,
            ]
        rules = self._settings.rules
        is_long = rules.mode == "full" and not lineups.is_brief(self._settings)
        return [*found, self._about_the_full_game()] if is_long else found

    def _about_the_order(self) -> list[Message]:
        known = [tier for tier in self._tiers if tier["effect"] is not None]
        faults = [
            _ORDERS[higher["order"]].with_values(lower=lower["name"], higher=higher["name"])
            for lower, higher in itertools.pairwise(known)
            if higher["order"] != "right"
        ]
        return faults or [Message("cards.tiers_in_order", "The tiers are in order.")] * (
            len(known) > 1
        )

    def _about_the_full_game(self) -> Message:
        advice = Message(
            "cards.judge_otherwise",
            "Judge cards by how often they win the round when laid, or by the short game, with "
            "which every full game starts.",
        )
        if self._fair == 0:
            return Message(
                "cards.no_game_finished",
                "No game was finished, so no card can have an effect. {advice}",
                advice=advice,
            )
        if any(row["verdict"] in ("strong", "weak") for row in self._cards):
            return Message(
                "cards.deal_decides",
                "The deal has not washed out: some opening cards still decide full games.",
            )
        if (unfinished := self._totals.tally.unfinished.share()).value > 1 / 2:
            share = Quantity(unfinished, "share", decimals=0)
            return Message(
                "cards.most_unfinished",
                "{share} of the games were unfinished, so they cannot show what a card is worth. "
                "Raise max_rounds, or set at_cap=count. {advice}",
                share=share,
                advice=advice,
            )
        if any(row["verdict"] == "unclear" for row in self._cards):
            return Message(
                "cards.too_few_full_games",
                "These are too few games to tell whether opening cards decide full games. Play "
                "more, or judge the cards by the short game.",
            )
        return Message(
            "cards.deal_washed_out",
            "In the full game the deal has washed out: opening cards hardly matter. {advice}",
            advice=advice,
        )

    def _heading(self) -> list[Message]:
        settings, games = self._settings, self._totals.games
        return [describe_deck(settings), lineups.describe_games(settings, games)]

    def _blocks(self) -> list[Block]:
        blocks = [self._heading(), self._findings(), *text.tier_blocks(self._tiers)]
        blocks += text.card_blocks(self._cards, self._as_intended(self._cards), self._fair)
        if len(self._elements) < len(self._cards):
            blocks += text.element_blocks(self._elements, self._as_intended(self._elements))
        return [*blocks, *text.face_blocks(self._faces)]


def _as_tier_keys(figures: dict[str, Any]) -> dict[str, Any]:
    return {f"tier_{key}": value for key, value in figures.items()}


def _worded(row: dict[str, Any]) -> dict[str, Any]:
    reasons = (key for key in ("reason", "tier_reason") if row.get(key) is not None)
    return row | {key: " ".join(map(json_text, row[key])) for key in reasons}


def _with_codes(row: dict[str, Any]) -> dict[str, Any]:
    reasons = (key for key in ("reason", "tier_reason") if key in row)
    return _worded(row) | {f"{k}_codes": [each.code for each in row[k] or ()] for k in reasons}
