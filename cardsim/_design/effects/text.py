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
_FOR_TIER = {"strong": "cards.strong_for_tier", "weak": "cards.weak_for_tier"}


def tier_blocks(tiers: Rows) -> list[Block]:
    rows = [[tier["name"], str(tier["cards"]), *_effect_cells(tier)[:2]] for tier in tiers]
    return [Columns([["Tier", "Cards", "Effect", "95% interval"], *rows], {1, 2, 3})] * bool(tiers)


def card_blocks(cards: Rows, judged: Rows, fair: float) -> list[Block]:
    """`judged` has the same cards, against their tiers if there are any."""
    has_tiers = cards[0]["tier_verdict"] is not None
    header = ["Card", "Element", *["Tier", "Effect"] * has_tiers, _effect_heading(has_tiers)]
    header += ["95% interval", "Verdict", "Laid", "Folded", "Wins"]
    rows = [
        [
            card["name"] + (f" ×{card['copies']}" if card["copies"] > 1 else ""),
            card["element"],
            *[card["tier"] or "", _effect_cells(plain)[0]] * has_tiers,
            *_effect_cells(card),
            *(f"{card[use]:.3f}" for use in ("laid", "folded")),
            _whole_percent(card["wins_round"]),
        ]
        for card, plain in _strongest_first(judged, cards)
    ]
    key = (
        "Effect: the win share of a player dealt the card in the opening hand, less the fair "
        f"share of {figure(fair, 'share')}, in points. Laid and Folded: times a game. "
        "Wins: how often its player wins the round when it is laid. Verdicts use wider "
        "intervals, which hold for all the cards at once."
    )
    right = {3, 4, 5, 7, 8, 9} if has_tiers else {2, 3, 5, 6, 7}
    keys: list[str | Message] = [key, *[Message("cards.tier_key")] * has_tiers]
    blocks: list[Block] = [Columns([header, *rows], right), keys, _explanations(judged)]
    # A lower tier is meant to be beaten.
    if beaten := [card for card in cards if card["beaten_by"] and not has_tiers]:
        lines = [Message("cards.beaten_by", name=c["label"], cards=c["beaten_by"]) for c in beaten]
        if len(beaten) > _MOST_REMARKS:
            lines = [Message("cards.names", names=[card["label"] for card in beaten])]
        blocks.append([Message("cards.beaten_cards"), *_bulleted(lines)])
    return blocks


def element_blocks(elements: Rows, judged: Rows) -> list[Block]:
    effect = _effect_heading(elements[0]["tier_verdict"] is not None)
    header = ["Element", "Cards", effect, "95% interval", "Verdict", "High in"]
    rows = [
        [row["name"], str(row["cards"]), *_effect_cells(row), ", ".join(row["high_in"][:3])]
        for row, _ in _strongest_first(judged, elements)
    ]
    return [Columns([header, *rows], {1, 2, 3}), _explanations(judged)]


def _effect_heading(has_tiers: bool) -> str:
    return "Against tier" if has_tiers else "Effect"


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


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _whole_percent(share: float | None) -> str:
    return "" if share is None else percent(share, 0)


def _strongest_first(rows: Rows, beside: Rows) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    return sorted(zip(rows, beside, strict=True), key=lambda pair: -(pair[0]["effect"] or 0))


def _effect_cells(row: dict[str, Any]) -> list[str]:
    effect = Estimate(*(_number(row[key]) for key in ("effect", "low", "high")))
    return [
        figure(effect.value, "points", True),
        interval(effect, "points", True),
        row.get("verdict", ""),
    ]


def _explanations(rows: Rows) -> list[str]:
    rows = sorted(rows, key=lambda row: -abs(row["effect"] or 0))
    lines = [
        Message((_FOR_TIER if row.get("tier") else _JUDGED)[row["verdict"]], **row)
        for row in rows
        if row["verdict"] in _JUDGED
    ]
    unclear = [
        row | {"count": row["games_to_settle"]} for row in rows if row["verdict"] == "unclear"
    ]
    if len(open_cases := [row for row in unclear if row["count"]]) > _MOST_REMARKS:
        games = [Message("cards.games_to_settle", **row) for row in open_cases]
        lines.append(Message("cards.many_unclear", games=games))
    else:
        lines += [Message("cards.unclear", **row) for row in open_cases]
    if names := [row["name"] for row in unclear if not row["count"]]:
        lines.append(Message("cards.borderline", names=names))
    return _bulleted(lines)


def _bulleted(lines: list[Message]) -> list[str]:
    return [f"- {line}" for line in lines]
