"""What each attribute of the die does to a round."""

import functools
import operator
from typing import Any

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.plain_data import estimate_data, finite
from cardsim._design.measuring.run_totals import RunTotals
from cardsim._engine.scalar.setups import margin_units
from cardsim._running.plan import Settings

_TWINS = 0.9  # A rank correlation.
# An attribute ties too often if it is surely both this many times and this far above the others.
_TIES_TIMES, _TIES_ABOVE = 1.5, 0.03


def face_rows(plan: Settings, totals: RunTotals) -> list[dict[str, Any]]:
    deck, designs = plan.deck, distinct_cards(plan.deck)
    ties, margins = totals.ratios("ties"), totals.ratios("margins")
    on_die = np.flatnonzero(designs.on_die).tolist()
    ranks = designs.standings[designs.of_card] - 0.5
    lengths = np.linalg.norm(ranks, axis=0)
    alike = ranks.T @ ranks / np.maximum(np.outer(lengths, lengths), 1e-12)

    rows = []
    for attribute in on_die:
        others = [each for each in on_die if each != attribute]
        rest = functools.reduce(operator.add, [ties[each] for each in others] or [ties[attribute]])
        twins = [deck.attributes[each] for each in others if alike[attribute, each] >= _TWINS]
        rate, values = ties[attribute].rate(), len(np.unique(designs.values[:, attribute]))
        unit = margin_units(deck)[attribute] / deck.scale
        margin = Estimate(*(float(each * unit) for each in margins[attribute].mean()))
        verdict, reason = _judged(rate, rest.rate(), values, twins)
        rounds = ties[attribute].whole
        rows.append(
            {
                "attribute": deck.attributes[attribute],
                "faces": deck.die.count(deck.attributes[attribute]),
                **estimate_data(rate, "tie_rate"),
                "verdict": verdict,
                "contested": margins[attribute].whole / rounds if rounds else None,
                "margin": finite(margin.value),
                "margin_low": finite(margin.low),
                "margin_high": finite(margin.high),
                "different_values": values,
                "same_as": twins,
                "reason": reason,
            }
        )
    return rows


def _judged(
    rate: Estimate, usual: Estimate, values: int, twins: list[str]
) -> tuple[str, list[Message]]:
    if values == 1:
        return "flat", [
            Message(
                "cards.flat_attribute",
                "Every card has the same value, so only the number of cards laid counts.",
            )
        ]
    if rate.low > max(usual.value * _TIES_TIMES, usual.value + _TIES_ABOVE):
        ties, others = (Quantity(each, "share", decimals=1) for each in (rate, usual))
        return "ties often", [
            Message(
                "cards.ties_often",
                "It ties {ties} of its rounds, and the other attributes {others}. It has {count} "
                "different values: spread them wider.",
                ties=ties,
                others=others,
                count=values,
            )
        ]
    if twins:
        return "twin", [
            Message(
                "cards.twin_attribute",
                "It ranks the cards almost exactly as {twins:and 5} does.",
                twins=twins,
            )
        ]
    return "fine", []
