"""The tables and remarks that `cardsim cards` prints."""

import math
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.blocks import Block, Columns, headings
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import Message, local
from cardsim._design.measuring.words import verdict_word

Rows = list[dict[str, Any]]
_MOST_REMARKS = 12  # More are listed by name alone.
_JUDGED = {"strong": "cards.strong", "weak": "cards.weak"}
_FOR_TIER = {"strong": "cards.strong_for_tier", "weak": "cards.weak_for_tier"}


def tier_blocks(tiers: Rows) -> list[Block]:
    rows = [[tier["name"], str(tier["cards"]), *_effect_cells(tier)[:2]] for tier in tiers]
    header = headings("column.tier", "column.cards", "column.effect", "column.interval")
    return [Columns([header, *rows], {1, 2, 3})] * bool(tiers)


def card_blocks(cards: Rows, judged: Rows, fair: float) -> list[Block]:
    """`judged` has the same cards, against their tiers if there are any."""
    has_tiers = cards[0]["tier_verdict"] is not None
    header = headings(
        "column.card", "column.element", *["column.tier", "column.effect"] * has_tiers
    )
    header += headings(_effect_heading(has_tiers), "column.interval", "column.verdict")
    header += headings("column.laid", "column.folded", "column.wins")
    rows = [
        [
            str(card["name"]) + (f" ×{card['copies']}" if card["copies"] > 1 else ""),
            card["element"],
            *[card["tier"] or "", _effect_cells(plain)[0]] * has_tiers,
            *_effect_cells(card),
            *(local(f"{card[use]:.3f}") for use in ("laid", "folded")),
            _whole_percent(card["wins_round"]),
        ]
        for card, plain in _strongest_first(judged, cards)
    ]
    key = Message("cards.key", fair=figure(fair, "share"))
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
    header = headings("column.element", "column.cards", effect, "column.interval")
    header += headings("column.verdict", "column.high_in")
    rows = [
        [row["name"], str(row["cards"]), *_effect_cells(row), ", ".join(row["high_in"][:3])]
        for row, _ in _strongest_first(judged, elements)
    ]
    return [Columns([header, *rows], {1, 2, 3}), _explanations(judged)]


def _effect_heading(has_tiers: bool) -> str:
    return "column.against_tier" if has_tiers else "column.effect"


def face_blocks(faces: Rows) -> list[Block]:
    header = headings("column.attribute", "column.faces", "column.ties", "column.interval")
    header += headings("column.contested", "column.margin", "column.verdict")
    rows = [
        [
            face["attribute"],
            str(face["faces"]),
            figure(_number(face["tie_rate"]), "share"),
            interval(Estimate(0, face["low"], face["high"]), "share"),
            _whole_percent(face["contested"]),
            figure(_number(face["margin"]), "count"),
            verdict_word(face["verdict"]),
        ]
        for face in faces
    ]
    key = Message("cards.faces_key")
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
        verdict_word(row["verdict"]) if "verdict" in row else "",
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
