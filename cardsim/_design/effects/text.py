"""The tables and remarks that `cardsim cards` prints."""

import math
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.blocks import Block, Columns
from cardsim._common.formatting import figure, interval
from cardsim._common.text import listed

Rows = list[dict[str, Any]]
_MOST_REMARKS = 12  # More are listed by name alone.


def card_blocks(cards: Rows, fair: float) -> list[Block]:
    header = ["Card", "Element", "Effect", "95% interval", "Verdict", "Laid", "Folded", "Wins"]
    rows = [
        [
            card["name"] + (f" ×{card['copies']}" if card["copies"] > 1 else ""),
            card["element"],
            *_effect_cells(card),
            *(f"{card[use]:.3f}" for use in ("laid", "folded")),
            _whole_percent(card["wins_round"]),
        ]
        for card in _strongest_first(cards)
    ]
    key = (
        "Effect: the win share of a player dealt the card in the opening hand, less the fair "
        f"share of {figure(fair, 'share')}, in points. Laid and Folded: times a game. "
        "Wins: how often its player wins the round when it is laid. Verdicts use wider "
        "intervals, which hold for all the cards at once."
    )
    blocks: list[Block] = [Columns([header, *rows], {2, 3, 5, 6, 7}), [key], _explanations(cards)]
    if beaten := [card for card in cards if card["beaten_by"]]:
        title = "Matched or beaten on every attribute by a card of the same element:"
        lines = [f"{card['name']} (by {listed(card['beaten_by'], 3)})" for card in beaten]
        if len(beaten) > _MOST_REMARKS:
            lines = [", ".join(card["name"] for card in beaten)]
        blocks.append([title, *(f"- {line}" for line in lines)])
    return blocks


def element_blocks(elements: Rows) -> list[Block]:
    header = ["Element", "Cards", "Effect", "95% interval", "Verdict", "High in"]
    rows = [
        [row["name"], str(row["cards"]), *_effect_cells(row), ", ".join(row["high_in"][:3])]
        for row in _strongest_first(elements)
    ]
    return [Columns([header, *rows], {1, 2, 3}), _explanations(elements)]


def face_blocks(faces: Rows) -> list[Block]:
    header = ["Attribute", "Faces", "Ties", "95% interval", "Contested", "Margin", "Verdict"]
    rows = [
        [
            face["attribute"],
            str(face["faces"]),
            figure(_number(face["tie_rate"]), "share"),
            interval(Estimate(0, face["low"], face["high"]), "share"),
            _whole_percent(face["contested"]),
            figure(_number(face["margin"]), "count"),
            face["verdict"],
        ]
        for face in faces
    ]
    key = "Contested: rounds in which several players lay. Margin: the winner's mean lead in those."
    remarks = [f"- {face['attribute']}: {face['reason']}" for face in faces if face["reason"]]
    return [Columns([header, *rows], {1, 2, 3, 4, 5}), [key], remarks]


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _whole_percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _strongest_first(rows: Rows) -> Rows:
    return sorted(rows, key=lambda row: -(row["effect"] or 0))


def _effect_cells(row: dict[str, Any]) -> list[str]:
    effect = Estimate(_number(row["effect"]), row["low"], row["high"])
    return [figure(effect.value, "points", True), interval(effect, "points", True), row["verdict"]]


def _explanations(rows: Rows) -> list[str]:
    rows = sorted(rows, key=lambda row: -abs(row["effect"] or 0))
    judged = [row for row in rows if row["verdict"] in ("strong", "weak")]
    unclear = [row for row in rows if row["verdict"] == "unclear"]
    lines = [f"- {row['name']} is {row['verdict']}. {row['reason']}" for row in judged]
    if len(unclear) > _MOST_REMARKS:
        games = "; ".join(f"{row['name']} {row['games_to_settle']:,}" for row in unclear)
        return [*lines, f"- Unclear, with about the number of games that would settle it: {games}."]
    for row in unclear:
        games = f"About {row['games_to_settle']:,} games would settle it."
        lines.append(f"- {row['name']} is unclear. {games} {row['reason']}")
    return lines
