"""The verdicts on the attributes that are on the die."""

from typing import NamedTuple

import numpy as np

from cardsim._common import Message, Quantity, sentences
from cardsim._engine import margin_units
from cardsim._measure import FEW_TIES, Estimate, Ratio, Trial

_TWINS = 0.9  # A rank correlation.
# An attribute ties too often if it is surely both this many times and this far above the others.
_TIES_TIMES = 1.5
_TIES_ABOVE = 0.03


class FaceRow(NamedTuple):
    attribute: str
    faces: int
    tie_rate: Estimate
    contested: float  # The share of its rounds in which several players lay.
    margin: Estimate  # The winner's mean lead in those.
    different_values: int
    same_as: list[str]
    verdict: str
    reason: Message | None

    @property
    def is_serious(self) -> bool:
        if self.verdict == "ties often":
            return FEW_TIES.verdict_on(self.tie_rate) == "missed"
        return self.verdict == "flat"

    def data(self) -> dict[str, object]:
        return {
            **self._asdict(),
            **self.tie_rate.data("tie_rate"),
            **self.margin.data("margin", "margin_"),
            "reason": sentences(self.reason),
            "reason_codes": [self.reason.code] if self.reason else [],
        }


def face_rows(trial: Trial) -> list[FaceRow]:
    deck = trial.plan.deck
    distinct = trial.cards.distinct
    totals = trial.totals
    ties = totals.ratios("ties")
    margins = totals.ratios("margins")
    on_die = np.flatnonzero(distinct.on_die).tolist()
    ranks = distinct.standings[distinct.of_card] - 0.5
    lengths = np.linalg.norm(ranks, axis=0)
    correlations = ranks.T @ ranks / np.maximum(np.outer(lengths, lengths), 1e-12)

    rows = []
    for attribute in on_die:
        others = [other for other in on_die if other != attribute]
        usual_ties = Ratio(*totals.moments["ties"][others or on_die].sum(axis=0)).value
        twins = [
            deck.attributes[other] for other in others if correlations[attribute, other] >= _TWINS
        ]
        name = deck.attributes[attribute]
        tie_rate = ties[attribute].rate()
        values = len(np.unique(distinct.values[:, attribute]))
        contested = Ratio(part=margins[attribute].whole, whole=ties[attribute].whole).value
        margin = margins[attribute].mean().times(float(margin_units(deck)[attribute] / deck.scale))
        verdict = _face_verdict(tie_rate, usual_ties, values, twins)
        rows.append(
            FaceRow(
                name, deck.die.count(name), tie_rate, contested, margin, values, twins, *verdict
            )
        )
    return rows


def _face_verdict(
    tie_rate: Estimate, usual_ties: float, values: int, twins: list[str]
) -> tuple[str, Message | None]:
    """With its reason."""
    if values == 1:
        return "flat", Message(
            "cards.flat_attribute",
            "Every card has the same value, so only the number of cards laid counts.",
        )
    if tie_rate.position(0, max(usual_ties * _TIES_TIMES, usual_ties + _TIES_ABOVE)) == "above":
        return "ties often", Message(
            "cards.ties_often",
            "It ties {ties} of its rounds, and the other attributes {others}. It has {count} "
            "different values: spread them wider.",
            ties=Quantity(tie_rate, "share", decimals=1),
            others=Quantity.exactly(usual_ties, "share", 1),
            count=values,
        )
    if twins:
        return "twin", Message(
            "cards.twin_attribute",
            "It ranks the cards almost exactly as {twins:and 5} does.",
            twins=twins,
        )
    return "fine", None
