"""The tables and remarks that `cardsim cards` prints."""

import math
from typing import Any

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.blocks import Block, Columns
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import Message, local
from cardsim._design.measuring.words import verdict_word

Rows = list[dict[str, Any]]
_MOST_REMARKS = 12  # More are listed by name alone.
_JUDGED = {
    "strong": Message("cards.strong", "{name} is strong. {reason:sentences}"),
    "weak": Message("cards.weak", "{name} is weak. {reason:sentences}"),
}
_FOR_TIER = {
    "strong": Message(
        "cards.strong_for_tier", "{name} is strong for its tier, {tier}. {reason:sentences}"
    ),
    "weak": Message(
        "cards.weak_for_tier", "{name} is weak for its tier, {tier}. {reason:sentences}"
    ),
}


def tier_blocks(tiers: Rows) -> list[Block]:
    rows = [[tier["name"], str(tier["cards"]), *_effect_cells(tier)[:2]] for tier in tiers]
    header = [
        Message("column.tier", "Tier"),
        Message("column.cards", "Cards"),
        Message("column.effect", "Effect"),
        Message("column.interval", "95% interval"),
    ]
    return [Columns([header, *rows], {1, 2, 3})] * bool(tiers)


def card_blocks(cards: Rows, judged: Rows, fair: float) -> list[Block]:
    """`judged` has the same cards, against their tiers if there are any."""
    has_tiers = cards[0]["tier_verdict"] is not None
    header = [
        Message("column.card", "Card"),
        Message("column.element", "Element"),
        *[Message("column.tier", "Tier"), Message("column.effect", "Effect")] * has_tiers,
    ]
    header += [
        _effect_heading(has_tiers),
        Message("column.interval", "95% interval"),
        Message("column.verdict", "Verdict"),
    ]
    header += [
        Message("column.laid", "Laid"),
        Message("column.folded", "Folded"),
        Message("column.wins", "Wins"),
    ]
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
    key = Message(
        "cards.key",
        "Effect: the win share of a player dealt the card in the opening hand, less the fair "
        "share of {fair}, in points. Laid and Folded: times a game. Wins: how often its player "
        "wins the round when it is laid. Verdicts use wider intervals, which hold for all the "
        "cards at once.",
        fair=figure(fair, "share"),
    )
    right = {3, 4, 5, 7, 8, 9} if has_tiers else {2, 3, 5, 6, 7}
    keys: list[str | Message] = [
        key,
        *[
            Message(
                "cards.tier_key",
                "Against tier (tier_effect): the effect less the mean effect of the card's tier. "
                "The interval and the verdict beside it are about that.",
            )
        ]
        * has_tiers,
    ]
    blocks: list[Block] = [Columns([header, *rows], right), keys, _explanations(judged)]
    # A lower tier is meant to be beaten.
    if beaten := [card for card in cards if card["beaten_by"] and not has_tiers]:
        lines = [
            Message(
                "cards.beaten_by",
                "{name} (by {cards:and 3})",
                name=c["label"],
                cards=c["beaten_by"],
            )
            for c in beaten
        ]
        if len(beaten) > _MOST_REMARKS:
            lines = [Message("cards.names", "{names}", names=[card["label"] for card in beaten])]
        blocks.append(
            [
                Message(
                    "cards.beaten_cards",
                    "Matched or beaten on every attribute by a card of the same element:",
                ),
                *_bulleted(lines),
            ]
        )
    return blocks


def element_blocks(elements: Rows, judged: Rows) -> list[Block]:
    effect = _effect_heading(elements[0]["tier_verdict"] is not None)
    header = [
        Message("column.element", "Element"),
        Message("column.cards", "Cards"),
        effect,
        Message("column.interval", "95% interval"),
    ]
    header += [Message("column.verdict", "Verdict"), Message("column.high_in", "High in")]
    rows = [
        [row["name"], str(row["cards"]), *_effect_cells(row), ", ".join(row["high_in"][:3])]
        for row, _ in _strongest_first(judged, elements)
    ]
    return [Columns([header, *rows], {1, 2, 3}), _explanations(judged)]


def _effect_heading(has_tiers: bool) -> Message:
    return (
        Message("column.against_tier", "Against tier")
        if has_tiers
        else Message("column.effect", "Effect")
    )


def face_blocks(faces: Rows) -> list[Block]:
    header = [
        Message("column.attribute", "Attribute"),
        Message("column.faces", "Faces"),
        Message("column.ties", "Ties"),
        Message("column.interval", "95% interval"),
    ]
    header += [
        Message("column.contested", "Contested"),
        Message("column.margin", "Margin"),
        Message("column.verdict", "Verdict"),
    ]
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
    key = Message(
        "cards.faces_key",
        "Contested: rounds in which several players lay. Margin: the winner's mean lead in those.",
    )
    remarks = [
        Message("cards.about_attribute", "{attribute}: {reason:sentences}", **face)
        for face in faces
        if face["reason"]
    ]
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
        (_FOR_TIER if row.get("tier") else _JUDGED)[row["verdict"]].with_values(**row)
        for row in rows
        if row["verdict"] in _JUDGED
    ]
    unclear = [
        row | {"count": row["games_to_settle"]} for row in rows if row["verdict"] == "unclear"
    ]
    if len(open_cases := [row for row in unclear if row["count"]]) > _MOST_REMARKS:
        games = [Message("cards.games_to_settle", "{name} {count:,}", **row) for row in open_cases]
        lines.append(
            Message(
                "cards.many_unclear",
                "Unclear, with about the number of games that would settle it: {games:clauses}.",
                games=games,
            )
        )
    else:
        lines += [
            Message(
                "cards.unclear",
                "{name} is unclear. About {count:,} games would settle it. {reason:sentences}",
                **row,
            )
            for row in open_cases
        ]
    if names := [row["name"] for row in unclear if not row["count"]]:
        lines.append(
            Message(
                "cards.borderline",
                "So near the limit that more games are not worth the wait: {names:and 12}.",
                names=names,
            )
        )
    return _bulleted(lines)


def _bulleted(lines: list[Message]) -> list[str]:
    return [f"- {line}" for line in lines]
