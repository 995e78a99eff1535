"""Findings about what is printed on the cards: single cards, elements, tiers and die faces."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cardsim._common import BRIEF, Message, Quantity, sentences
from cardsim._document import Check
from cardsim._game import Deck, intent_of
from cardsim._measure import Verdict, worst

from ..balance.allowed_edits import broken_rules
from ..effects.document import BY_SHORT_GAME, about_the_order
from ..effects.verdicts import (
    CardRow,
    DeckVerdicts,
    EffectRow,
    TierRow,
    furthest_from_even,
    uneven,
    verdict_on,
)
from ..phrases import players_listed
from .advice import Advice
from .evidence import Evidence
from .finding import Finding, Level, effect_chart, face_chart, tier_chart

_LEVELS: dict[Verdict, Level] = {"missed": "problem", "unclear": "note", "met": "fine"}
_HELPS = 0.75  # At most this part of the faults is left by a step that is said to help.
_NAMED = {
    "strong": Message(
        "report.names_too_strong", "{names:and 4} is too strong", "{names:and 4} are too strong"
    ),
    "weak": Message(
        "report.names_too_weak", "{names:and 4} is too weak", "{names:and 4} are too weak"
    ),
}
_NAMED_IN_TIERS = {
    "strong": Message(
        "report.named_strong",
        "{names:and 4} is too strong for its tier",
        "{names:and 4} are too strong for their tiers",
    ),
    "weak": Message(
        "report.named_weak",
        "{names:and 4} is too weak for its tier",
        "{names:and 4} are too weak for their tiers",
    ),
}
_FACE_FAULTS = {
    "flat": Message(
        "report.flat_attribute", "The attribute {attribute} does not tell cards apart."
    ),
    "ties often": Message(
        "report.attribute_ties_often",
        "The attribute {attribute} ties far more often than the other attributes.",
    ),
    "twin": Message("report.twin_attribute", "The attribute {attribute} adds little to the die."),
}


class _Subject(NamedTuple):
    """Cards or elements, and the sentences about them."""

    topic: str  # Also the attribute of `DeckVerdicts` that has their rows.
    even: Message
    unclear: Message
    uneven: Message

    def rows(self, run: DeckVerdicts) -> list[EffectRow]:
        return list(getattr(run, self.topic))


_CARDS = _Subject(
    "cards",
    Message("report.even_cards", "No card is too strong or too weak with {tables}."),
    Message(
        "report.unclear_cards",
        "No card is shown to be too strong or too weak, but not all are shown to be fine.",
    ),
    Message("report.uneven_cards", "With {players} players, {faults:clauses}."),
)
_CARDS_IN_TIERS = _CARDS._replace(
    uneven=Message("report.cards_out_of_place", "With {players} players, {faults:clauses}.")
)
_ELEMENTS = _Subject(
    "elements",
    Message("report.even_elements", "No element is too strong or too weak with {tables}."),
    Message(
        "report.unclear_elements",
        "No element is shown to be too strong or too weak, but not all are shown to be fine.",
    ),
    Message(
        "report.uneven_elements",
        "Of {count:,} element, {faults:and} with {players} players.",
        "Of {count:,} elements, {faults:and} with {players} players.",
    ),
)


def card_findings(evidence: Evidence, advice: Advice) -> Iterator[Finding]:
    main = evidence.card_runs[0]
    findings = {}
    # Without a winner every effect is nought, which says nothing about a card.
    if runs := [run for run in evidence.card_runs if run.trial.fair_share]:
        findings["even_cards"] = _evenness(_CARDS_IN_TIERS if main.tiers else _CARDS, runs)
        if main.has_sets:
            findings["even_elements"] = _evenness(_ELEMENTS, runs)
        if runs[0].order_of_tiers:
            findings["tiers"] = _order(runs[0], runs[0].order_of_tiers)
    if main.trial.plan.rules != evidence.plan.rules and findings:
        findings["even_cards"].add(BY_SHORT_GAME)
    before = evidence.checks
    after = advice.checks
    for name, finding in (*findings.items(), *_as_wanted(evidence.plan.deck), *_faces(main)):
        if finding.level == "problem":
            finding.source = "deck"
            finding.is_own = before[name].is_own
            if name in after and after[name].faults <= before[name].faults * _HELPS:
                gain = _gain(after[name])
                finding.help = advice.by_step("size" if name == "cards" else "edits", gain=gain)
            elif name != "faces":
                finding.add(advice.why_no_edits)
        yield finding
    if main.has_sets:
        yield from _character(main)


def _gain(after: Check) -> Message | None:
    still = Message("report.still", "It does not cure it all: {state}.", state=after.state)
    return still if after.faults else None


def _evenness(subject: _Subject, runs: list[DeckVerdicts]) -> Finding:
    """From the runs that have the worst verdict. The first of them is told in most detail."""
    verdict = worst(verdict_on(subject.rows(run)) for run in runs)
    runs = [run for run in runs if verdict_on(subject.rows(run)) == verdict]
    finding = {"missed": _uneven, "unclear": _unclear, "met": _even}[verdict](subject, runs)
    finding.chart = effect_chart(runs[0], subject.rows(runs[0]))
    return finding


def _effects_listed(run: DeckVerdicts, rows: Sequence[EffectRow | TierRow]) -> Message:
    return Message(
        "report.effects_listed",
        "The effects with {players} players, in points: {effects:and 9}.",
        players=run.players,
        effects=[
            Message(
                "{name} {effect} ({effect:interval})",
                name=row.label,
                effect=row.brief,
            )
            for row in rows
        ],
    )


def _uneven(subject: _Subject, runs: list[DeckVerdicts]) -> Finding:
    run = runs[0]
    rows = subject.rows(run)
    faults = []
    remarks = []
    # Cards that their element explains have a finding of their own, so the others are named first.
    elements = {row.label for row in uneven(run.elements)}
    named = sorted(
        uneven(rows), key=lambda row: isinstance(row, CardRow) and row.card.element in elements
    )
    for standing, wording in (_NAMED_IN_TIERS if subject is _CARDS_IN_TIERS else _NAMED).items():
        if faulty := [row for row in named if row.standing == standing]:
            faults.append(
                wording.with_values(names=[row.label for row in faulty], count=len(faulty))
            )
            remarks += _about_the_worst(run, faulty[0])
    headline = subject.uneven.with_values(count=len(rows), faults=faults, players=run.players)
    detail = sentences(*(_effects_listed(run, uneven(subject.rows(run))) for run in runs))
    severity = max(abs(uneven(subject.rows(run))[0].value) for run in runs) / run.tolerance
    return Finding(
        "problem", subject.topic, headline, detail, sentences(*remarks), severity=severity
    )


def _about_the_worst(run: DeckVerdicts, row: EffectRow) -> list[Message]:
    usual = Message("with an average card")
    if run.tiers:
        usual = Message("with an average card of its tier")
    wording = Message(
        "report.wins_fewer", "A player dealt {name} wins {size} fewer games in 100 than {than}."
    )
    if row.value > 0:
        wording = Message(
            "report.wins_more", "A player dealt {name} wins {size} more games in 100 than {than}."
        )
    size = Quantity.exactly(abs(row.value), "points", BRIEF)
    remarks = [wording.with_values(name=row.label, size=size, than=usual)]
    if not isinstance(row, CardRow):
        return [*remarks, *row.judged.reason]
    measured = [tier for tier in run.tiers if math.isfinite(tier.estimate.value)]
    if measured and row.card.tier:
        nearest = min(
            measured, key=lambda tier: abs(tier.estimate.value - row.effect.estimate.value)
        )
        if nearest.label != row.card.tier:
            remarks.append(
                Message(
                    "report.plays_like",
                    "Its tier is {own}, and it plays more like the tier {like}.",
                    own=row.card.tier,
                    like=nearest.label,
                )
            )
    return remarks


def _unclear(subject: _Subject, runs: list[DeckVerdicts]) -> Finding:
    run = runs[0]
    rows = [row for row in subject.rows(run) if row.standing == "unclear"]
    detail = Message(
        "report.unclear_names", "Too close to call with {players} players: {names:and 4}."
    )
    if run.lacks_games:
        detail = Message(
            "report.unsettled_names", "Too few games to tell with {players} players: {names:and 4}."
        )
    detail = detail.with_values(players=run.players, names=[row.label for row in rows])
    finding = Finding("note", subject.topic, subject.unclear, detail, severity=1)
    needs = sorted(row.judged.games_to_settle or math.inf for row in rows)
    if math.isfinite(games := needs[len(needs) // 2]):
        finding.add(
            Message(
                "report.games_to_settle",
                "About {count:,} games would settle half or more of those with {players} players.",
                count=games,
                players=run.players,
            )
        )
    return finding


def _even(subject: _Subject, runs: list[DeckVerdicts]) -> Finding:
    text = Message(
        "None wins or loses its holder more than {tolerance:plain} games in 100.",
        tolerance=Quantity.exactly(runs[0].tolerance, "points"),
    )
    detail = _effects_listed(runs[0], furthest_from_even(subject.rows(runs[0]))[:3])
    headline = subject.even.with_values(tables=players_listed(run.players for run in runs))
    return Finding("fine", subject.topic, headline, detail, text, severity=1)


def _order(run: DeckVerdicts, verdict: Verdict) -> Finding:
    detail = _effects_listed(run, run.tiers)
    text = Message(
        "The chart shows how many games in 100 a card of each tier wins or loses for its holder.",
    )
    level = _LEVELS[verdict]
    headline = about_the_order(run)[0]
    return Finding(level, "cards", headline, detail, text, tier_chart(run), severity=1)


def _as_wanted(deck: Deck) -> Iterator[tuple[str, Finding]]:
    """The goals that need no games, by the name of their check."""
    intent = intent_of(deck)
    size = len(deck)
    if intent.cards and (nearest := intent.cards.nearest(size)) == size:
        headline = Message("report.right_size", "The deck is the size that you want.")
        detail = Message("It has {count} cards.", count=size)
        yield "cards", Finding("fine", "reading", headline, detail)
    elif intent.cards:
        headline = Message(
            "report.wrong_size",
            "The deck has {count} cards, which is not the size that you want.",
            count=size,
        )
        detail = Message("The nearest size that you allow is {count} cards.", count=nearest)
        yield "cards", Finding("problem", "reading", headline, detail, severity=1)
    if broken := broken_rules(deck):
        headline = Message(
            "report.rules_broken",
            "The deck breaks {count} of the rules that you asked to keep.",
            count=len(broken),
        )
        yield "keep", Finding("problem", "cards", headline, _listed(broken), severity=1)
    elif intent.keep:
        headline = Message("report.rules_kept", "All that you asked to keep is true of the deck.")
        yield "keep", Finding("fine", "cards", headline, _listed(intent.keep))


def _listed(examples: Sequence[object]) -> Message:
    return Message("report.characters", "{examples:clauses}.", examples=list(examples))


def _character(run: DeckVerdicts) -> Iterator[Finding]:
    by_strengths = {
        frozenset(row.high_in): row for row in run.elements if row.high_in and row.low_in
    }
    examples = [
        Message(
            "report.character",
            "{name} is high in {high} and low in {low}",
            name=row.label,
            high=row.high_in[0],
            low=row.low_in[0],
        )
        for row in by_strengths.values()
    ]
    if len(examples) > 1:
        headline = Message("report.elements_differ", "Elements differ in character.")
        yield Finding("fine", "elements", headline, _listed(examples[:4]))


def _faces(run: DeckVerdicts) -> Iterator[tuple[str, Finding]]:
    for verdict, wording in _FACE_FAULTS.items():
        if not (faulty := [face for face in run.faces if face.verdict == verdict]):
            continue
        face, *others = sorted(faulty, key=lambda face: -face.tie_rate.value)
        finding = Finding(
            "problem" if face.is_serious else "note",
            "faces",
            wording.with_values(attribute=face.attribute),
            sentences(face.reason),
            chart=face_chart(run),
            source="deck",
            severity=1,
        )
        if names := [other.attribute for other in others]:
            finding.add(
                Message(
                    "report.same_for", "The same goes for {attributes:and 5}.", attributes=names
                )
            )
        yield "faces", finding
