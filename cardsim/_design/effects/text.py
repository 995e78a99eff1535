"""The tables and remarks that `cardsim cards` prints."""

import math
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.blocks import Block, Columns
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import Message

Rows = list[dict[str, Any]]
_MOST_REMARKS = 12  # More are listed by name alone.
_JUDGED = {"strong": "cards.strong", "weak": "cards.weak"}


def card_blocks(cards: Rows, fair: float) -> list[Block]:
    header = ["Card", "Element", "Effect", "95% interval", "Verdict", "Laid", "Folded", "Wins"]
    rows = [
        [
            card["label"] + (f" ×{card['copies']}" if card["copies"] > 1 else ""),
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
        lines = [Message("cards.beaten_by", name=c["label"], cards=c["beaten_by"]) for c in beaten]
        if len(beaten) > _MOST_REMARKS:
            lines = [Message("cards.names", names=[card["label"] for card in beaten])]
        blocks.append([Message("cards.beaten_cards"), *_bulleted(lines)])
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
    remarks = [Message("cards.about_attribute", **face) for face in faces if face["reason"]]
    return [Columns([header, *rows], {1, 2, 3, 4, 5}), [key], _bulleted(remarks)]


def labelled(rows: Rows) -> Rows:
    """For people to read: a card's label takes the place of its name."""
    return [row | {"name": row.get("label", row["name"])} for row in rows]


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _whole_percent(share: float | None) -> str:
    return "" if share is None else percent(share, 0)


def _strongest_first(rows: Rows) -> Rows:
    return sorted(rows, key=lambda row: -(row["effect"] or 0))


def _effect_cells(row: dict[str, Any]) -> list[str]:
    effect = Estimate(_number(row["effect"]), row["low"], row["high"])
    return [figure(effect.value, "points", True), interval(effect, "points", True), row["verdict"]]


def _explanations(rows: Rows) -> list[str]:
    rows = sorted(labelled(rows), key=lambda row: -abs(row["effect"] or 0))
    lines = [Message(_JUDGED[row["verdict"]], **row) for row in rows if row["verdict"] in _JUDGED]
    unclear = [
        row | {"count": row["games_to_settle"]} for row in rows if row["verdict"] == "unclear"
    ]
    if len(unclear) > _MOST_REMARKS:
        games = [Message("cards.games_to_settle", **row) for row in unclear]
        return _bulleted([*lines, Message("cards.many_unclear", games=games)])
    return _bulleted(lines + [Message("cards.unclear", **row) for row in unclear])


def _bulleted(lines: list[Message]) -> list[str]:
    return [f"- {line}" for line in lines]
