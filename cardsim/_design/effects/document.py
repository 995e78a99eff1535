"""The findings, tables and remarks of `cardsim cards`. A report uses some of them too."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from cardsim._common import Message, Quantity
from cardsim._document import Block, Bullets, Document, Row, Table, interval_cell
from cardsim._measure import Estimate
from cardsim._running import describe_deck

from ..phrases import VERDICT_WORDS
from ..tables import describe_games
from .verdicts import CardRow, DeckVerdicts, EffectRow, furthest_from_even, strongest_first, uneven

CARDS = Message("Cards")
ELEMENT = Message("Element")
TIER = Message("Tier")
EFFECT = Message("Effect")
TIER_KEY = Message(
    "cards.tier_key",
    "Against tier (tier_effect): the effect less the mean effect of the card's tier. The "
    "interval and the verdict beside it are about that.",
)
BY_SHORT_GAME = Message(
    "balance.judged_by_short_game",
    "Cards are judged by one short game. In a longer one the deal matters less, which hides uneven "
    "cards.",
)
_INTERVAL = Message("95% interval")
_VERDICT = Message("Verdict")
_EXPLAINED = Message("cards.explained", "{name} is {verdict}. {reason:sentences}")
_EXPLAINED_IN_TIER = Message(
    "cards.explained_in_tier", "{name} is {verdict} for its tier, {tier}. {reason:sentences}"
)


def document(verdicts: DeckVerdicts) -> Document:
    tiers = [
        {TIER: tier.label, CARDS: tier.cards, **_effect_cells(EFFECT, tier.estimate)}
        for tier in verdicts.tiers
    ]
    blocks = [heading(verdicts), findings(verdicts), Table(tiers), *_cards(verdicts)]
    if len(verdicts.elements) < len(verdicts.cards):
        elements = [
            {
                **naming_cells(row),
                **_judged_cells(row),
                Message("High in"): ", ".join(row.high_in[:3]),
            }
            for row in strongest_first(verdicts.elements)
        ]
        blocks += [Table(elements), _explanations(verdicts, verdicts.elements)]
    return [*blocks, *face_blocks(verdicts)]


def heading(verdicts: DeckVerdicts) -> list[Message]:
    return [describe_deck(verdicts.trial.plan), describe_games(verdicts.trial)]


def findings(verdicts: DeckVerdicts) -> list[Message]:
    figures = verdicts.trial.cards
    counts = Counter(row.standing for row in verdicts.cards)
    overview = Message(
        "cards.verdicts",
        "Of {count:,} different card: {counts:and}. Up to {tolerance:plain} points either way is "
        "fine.",
        "Of {count:,} different cards: {counts:and}. Up to {tolerance:plain} points either way is "
        "fine.",
    )
    details = [
        Message(
            "cards.spread",
            "The spread of card effects (their standard deviation) is {spread} points "
            "({spread:interval}).",
            spread=Quantity(figures.spread, "points"),
        )
    ]
    if verdicts.tiers:
        overview = Message(
            "cards.tier_verdicts",
            "Of {count:,} different card, against its tier: {counts:and}. Up to "
            "{tolerance:plain} points either way is fine.",
            "Of {count:,} different cards, each against its own tier: {counts:and}. "
            "Up to {tolerance:plain} points either way is fine.",
        )
        within_tiers = Message(
            "cards.tier_spread",
            "Within tiers, the spread is {spread} points ({spread:interval}).",
            spread=Quantity(figures.tier_spread, "points"),
        )
        details += [within_tiers, *about_the_order(verdicts)]
    overview = overview.with_values(
        count=len(verdicts.cards),
        counts=[
            Message("{count} {verdict}", count=counts[name], verdict=words)
            for name, words in VERDICT_WORDS.items()
            if counts[name]
        ],
        tolerance=Quantity.exactly(verdicts.tolerance, "points"),
    )
    return [overview, *details]


def about_the_order(verdicts: DeckVerdicts) -> list[Message]:
    """Tiers that are the wrong way round come first."""
    if verdicts.order_of_tiers == "met":
        return [Message("cards.tiers_in_order", "The tiers are in order.")]
    faults = {
        "wrong": Message(
            "cards.tiers_reversed",
            "The tier {higher} should be stronger than {lower}, but is weaker.",
        ),
        "unclear": Message(
            "cards.tiers_close",
            "These games cannot tell whether the tier {higher} is stronger than {lower}.",
        ),
    }
    return [
        fault.with_values(lower=tier.lower, higher=tier.label)
        for order, fault in faults.items()
        for tier in verdicts.tiers
        if tier.order == order
    ]


def _effect_cells(title: Message, estimate: Estimate) -> Row:
    effect = Quantity(estimate, "points", signed=True)
    return {title: effect, _INTERVAL: interval_cell(effect)}


def _judged_cells(row: EffectRow) -> Row:
    title = Message("Against tier") if row.against_tier else EFFECT
    return _effect_cells(title, row.judged.estimate) | {_VERDICT: VERDICT_WORDS[row.standing]}


def _whole_percent(share: float) -> Quantity | None:
    return Quantity.exactly(share, "share", 0) if math.isfinite(share) else None


def naming_cells(row: EffectRow) -> Row:
    if not isinstance(row, CardRow):
        return {ELEMENT: row.label, CARDS: row.copies}
    name = f"{row.label} ×{row.copies}" if row.copies > 1 else row.label
    cells: Row = {Message("Card"): name, ELEMENT: row.card.element}
    return cells | {TIER: row.card.tier} if row.against_tier else cells


def _card_cells(row: CardRow) -> Row:
    cells = naming_cells(row)
    if row.against_tier:
        cells[EFFECT] = Quantity(row.effect.estimate, "points", signed=True)
    return {
        **cells,
        **_judged_cells(row),
        Message("Laid"): Quantity.exactly(row.laid, "count", 3),
        Message("Folded"): Quantity.exactly(row.folded, "count", 3),
        Message("Wins"): _whole_percent(row.wins_round),
    }


def _cards(verdicts: DeckVerdicts) -> Document:
    key = Message(
        "cards.key",
        "Effect: the win share of a player dealt the card in the opening hand, less the fair "
        "share of {fair}, in points. Laid and Folded: times a game. Wins: how often its player "
        "wins the round when it is laid. Verdicts use wider intervals, which hold for all the "
        "cards at once.",
        fair=Quantity.exactly(verdicts.trial.fair_share, "share"),
    )
    beaten = [row.label for row in verdicts.cards if row.beaten_by]
    about_beaten = Message(
        "cards.beaten_cards",
        "Matched or beaten on every attribute by a card of the same element: {names:and 12}.",
        names=beaten,
    )
    return [
        Table([_card_cells(row) for row in strongest_first(verdicts.cards)]),
        [key, TIER_KEY if verdicts.tiers else None],
        _explanations(verdicts, verdicts.cards),
        # A lower tier is meant to be beaten.
        about_beaten if beaten and not verdicts.tiers else None,
    ]


def judged_tables(rows: Sequence[EffectRow], title: Message) -> Iterator[Table]:
    """One for the elements and one for the cards."""
    for _, alike in itertools.groupby(rows, type):
        yield Table(
            [naming_cells(row) | _judged_cells(row) for row in strongest_first(alike)], title
        )


def explanation(row: EffectRow) -> Message:
    tier = row.card.tier if isinstance(row, CardRow) else None
    wording = _EXPLAINED_IN_TIER if tier else _EXPLAINED
    verdict = VERDICT_WORDS[row.standing]
    reason = row.judged.reason
    return wording.with_values(name=row.label, verdict=verdict, tier=tier, reason=reason)


def _explanations(verdicts: DeckVerdicts, rows: Sequence[EffectRow]) -> Block:
    if not verdicts.trial.fair_share:
        return None  # The findings say why nothing can be told.
    lines = list(map(explanation, uneven(rows)))
    unclear = furthest_from_even(row for row in rows if row.standing == "unclear")
    needs = [
        Message("cards.games_to_settle", "{name} {count:,}", name=row.label, count=games)
        for row in unclear
        if (games := row.judged.games_to_settle)
    ]
    if needs:
        lines.append(
            Message(
                "cards.many_unclear",
                "Unclear, with about the number of games that would settle it: {games:clauses}.",
                games=needs,
            )
        )
    if names := [row.label for row in unclear if not row.judged.games_to_settle]:
        lines.append(
            Message(
                "cards.borderline",
                "So near the limit that more games are not worth the wait: {names:and 12}.",
                names=names,
            )
        )
    return Bullets(lines)


def face_blocks(verdicts: DeckVerdicts) -> Document:
    rows: list[Row] = [
        {
            Message("Attribute"): face.attribute,
            Message("Faces"): face.faces,
            Message("Ties"): Quantity(face.tie_rate, "share"),
            _INTERVAL: interval_cell(Quantity(face.tie_rate, "share")),
            Message("Contested"): _whole_percent(face.contested),
            Message("Margin"): Quantity(face.margin, "count"),
            _VERDICT: VERDICT_WORDS[face.verdict],
        }
        for face in verdicts.faces
    ]
    key = Message(
        "cards.faces_key",
        "Contested: rounds in which several players lay. Margin: the winner's mean lead in those.",
    )
    remarks = [f"{face.attribute}: {face.reason}" for face in verdicts.faces if face.reason]
    return [Table(rows), key, Bullets(remarks)]
