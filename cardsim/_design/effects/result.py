"""What `cards` returns."""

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
from cardsim._common.files import write_new_file
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, json_text
from cardsim._design.effects import reasons, sheet, text
from cardsim._design.effects.faces import face_rows
from cardsim._design.measuring import lineups
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import effect_of, fair_share, joint_reach, spread_of
from cardsim._design.measuring.plain_data import estimate_data, frame, messages_data
from cardsim._design.measuring.run_totals import RunTotals
from cardsim._game.engine.card_stats import FOLDED, LAID, WINS
from cardsim._running.plan import MAX_GAMES, Settings

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 0.02
_NORMAL_SCORES = np.array([NormalDist().inv_cdf((step + 0.5) / 100) for step in range(100)])
_CHARACTER = 0.1
_COUNTS = {
    "strong": "cards.number_strong",
    "weak": "cards.number_weak",
    "unclear": "cards.number_unclear",
    "fine": "cards.number_fine",
}


class CardEffects(Account):
    """What `cardsim.cards` found.

    An effect is the win share of a player who was dealt the card in the opening hand, less the
    fair share, as a fraction of 1. `low` and `high` are its 95% interval. Verdicts go by
    `joint_low` and `joint_high`, which hold for all the rows of a table at once.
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

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write each card's values and figures to a new .csv or .xlsx file. Returns the path."""
        sheet.check_path(path := Path(path))
        write_new_file(
            path, sheet.content(self._settings.deck, self.summary(), self._heading(), path)
        )
        return path

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim cards --json` gives it. Its cards have their copies expanded."""
        cards = [*map(_with_codes, self._cards)]
        return {
            **lineups.settings_data(self._settings, self._totals.games),
            "tolerance": self._tolerance,
            "fair_share": self._fair,
            "spread": estimate_data(self._spread),
            **messages_data(self._findings(), "findings", "finding_codes"),
            "cards": [dict(cards[design]) for design in self._designs.of_card],
            "elements": [*map(_with_codes, self._elements)],
            "faces": [*map(_with_codes, self._faces)],
        }

    @cached_property
    def _spread(self) -> Estimate:
        return spread_of(self._settings, self._totals).estimate

    def _judged(self, ratio: Ratio, among: int) -> tuple[dict[str, Any], int]:
        """Its figures, and whether it is surely above (1) or below (-1) even."""
        reach, tolerance = joint_reach(among), self._tolerance
        effect, low, high = effect_of(ratio, self._fair, reach)
        verdict, games = "unclear", None
        if low > tolerance or high < -tolerance:
            verdict = "strong" if low > 0 else "weak"
        elif low >= -tolerance and high <= tolerance:
            verdict = "fine"
        else:
            games = self._games_to_settle(effect, (high - low) / 2 / reach, reach)
        figures = {
            **estimate_data(effect_of(ratio, self._fair), "effect"),
            "verdict": verdict,
            "joint_low": low,
            "joint_high": high,
            "games_to_settle": games,
        }
        return figures, (low > 0) - (high < 0)

    def _games_to_settle(self, effect: float, error: float, reach: float) -> int:
        """Enough for about three in four of the effects that the card may truly have.

        Those are nearer to even than it seems, the more so the less the deck's cards differ.
        """
        spread = max(self._spread.value, self._tolerance / 2)
        kept = spread**2 / (spread**2 + error**2)
        truths = kept * np.nan_to_num(effect) + math.sqrt(kept) * error * _NORMAL_SCORES
        gap = np.quantile(abs(abs(truths) - self._tolerance), 0.25)
        games = self._totals.games * max(2, (reach * error / gap) ** 2)
        return min(MAX_GAMES, int(float(f"{games:.2g}")))

    @cached_property
    def _cards(self) -> list[dict[str, Any]]:
        designs, rows = self._designs, []
        uses = np.zeros((len(designs), self._totals.sums["uses"].shape[1]), np.int64)
        np.add.at(uses, designs.of_card, self._totals.sums["uses"])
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
            )
        return rows

    @cached_property
    def _elements(self) -> list[dict[str, Any]]:
        designs, names, rows = self._designs, self._settings.deck.elements, []
        standings, sizes = reasons.element_standings(designs), designs.element_sizes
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
            )
        return rows

    @cached_property
    def _faces(self) -> list[dict[str, Any]]:
        return face_rows(self._settings, self._totals)

    def _findings(self) -> list[Message]:
        verdicts = Counter(row["verdict"] for row in self._cards)
        counts = [Message(code, count=n) for name, code in _COUNTS.items() if (n := verdicts[name])]
        tolerance = Quantity.exactly(self._tolerance, "points")
        return [
            Message("cards.verdicts", count=len(self._cards), counts=counts, tolerance=tolerance),
            Message("cards.spread", spread=Quantity(self._spread, "points")),
            *([self._about_the_full_game()] if self._settings.rules.mode == "full" else []),
        ]

    def _about_the_full_game(self) -> Message:
        advice = Message("cards.judge_otherwise")
        if self._fair == 0:
            return Message("cards.no_game_finished", advice=advice)
        if any(row["verdict"] in ("strong", "weak") for row in self._cards):
            return Message("cards.deal_decides")
        if (unfinished := self._totals.tally.unfinished.share()).value > 1 / 2:
            share = Quantity(unfinished, "share", decimals=0)
            return Message("cards.most_unfinished", share=share, advice=advice)
        if self._spread.high < self._tolerance / 2:
            return Message("cards.deal_washed_out", advice=advice)
        return Message("cards.deal_not_seen_to_decide", advice=advice)

    def _heading(self) -> list[Message]:
        settings, games = self._settings, self._totals.games
        return [lineups.describe_deck(settings), lineups.describe_games(settings, games)]

    def _blocks(self) -> list[Block]:
        blocks = [self._heading(), self._findings(), *text.card_blocks(self._cards, self._fair)]
        if len(self._elements) < len(self._cards):
            blocks += text.element_blocks(self._elements)
        return [*blocks, *text.face_blocks(self._faces)]


def _worded(row: dict[str, Any]) -> dict[str, Any]:
    return row | {"reason": " ".join(map(json_text, row["reason"]))}


def _with_codes(row: dict[str, Any]) -> dict[str, Any]:
    return _worded(row) | {"reason_codes": [each.code for each in row["reason"]]}
