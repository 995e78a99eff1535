"""Findings about what is printed on the cards: single cards, elements and die faces."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._design.report.commands import balance_command, command, tolerance_flags
from cardsim._design.report.evidence.gathering import CardRun, Evidence
from cardsim._design.report.findings.finding import Finding, Level
from cardsim._design.report.findings.limits import TIES
from cardsim._design.report.phrases import brief, estimate_in, players_listed, sentences

Rows = list[dict[str, Any]]
_FACE_FAULTS = {
    "flat": ("report.flat_attribute", "report.vary_or_remove"),
    "ties often": ("report.attribute_ties_often", "report.vary_more"),
    "twin": ("report.twin_attribute", "report.part_twins"),
}
_TOO = {"strong": "report.number_too_strong", "weak": "report.number_too_weak"}
_ALSO = {"strong": "report.also_strong", "weak": "report.also_weak"}
_UNEQUAL_SIZES = 1.35


class _Kind(NamedTuple):
    """Cards or elements: the topic, and the codes of their messages."""

    topic: str
    even: str
    unclear: str
    uneven: str
    dealt: str


_CARDS = _Kind(
    "cards", "report.even_cards", "report.unclear_cards", "report.uneven_cards", "report.dealt_card"
)
_ELEMENTS = _Kind(
    "elements",
    "report.even_elements",
    "report.unclear_elements",
    "report.uneven_elements",
    "report.dealt_element",
)


def deck_findings(evidence: Evidence) -> Iterator[Finding]:
    # Without a winner every effect is nought, which says nothing about a card.
    runs, main = [run for run in evidence.card_runs if run.effects._fair], evidence.card_runs[0]
    if runs:
        yield _balance(
            _CARDS, [(run, run.effects._as_intended(run.effects._cards)) for run in runs], evidence
        )
    if runs and evidence.has_sets:
        yield _balance(_ELEMENTS, [(run, run.effects._elements) for run in runs], evidence)
    if evidence.plan.rules.mode == "full":
        headline = Message("report.judged_by_opening_hand")
        detail = main.effects._about_the_full_game()
        yield Finding("note", "cards", headline, detail, command=command("cards", evidence.plan))
    if evidence.has_sets:
        yield from _character(main.effects._elements)
    yield from _faces(main)


def _with(rows: Rows, *verdicts: str) -> Rows:
    return [row for row in rows if row["verdict"] in verdicts]


def _effect(row: dict[str, Any]) -> Quantity:
    return brief(estimate_in(row, "effect"), "points", signed=True)


def _balance(kind: _Kind, tables: list[tuple[CardRun, Rows]], evidence: Evidence) -> Finding:
    if faulty := [(run, rows) for run, rows in tables if _with(rows, "strong", "weak")]:
        return _imbalance(kind, faulty, evidence.tolerance)
    if unsettled := [(run, rows) for run, rows in tables if _with(rows, "unclear")]:
        counts = [_unclear_at(run.plan.players, rows) for run, rows in unsettled]
        run, rows = unsettled[0]
        needs = sorted(row["games_to_settle"] for row in _with(rows, "unclear"))
        games = needs[len(needs) // 2]
        return Finding(
            "note",
            kind.topic,
            Message(kind.unclear),
            Message("report.unclear_counts", counts=counts),
            advice=Message("report.games_to_settle", count=games, players=run.plan.players),
            command=command(
                "cards", run.plan, "--games", str(games), *tolerance_flags(evidence.tolerance)
            ),
            severity=1,
        )
    top = max((row for _, rows in tables for row in rows), key=lambda row: abs(row["effect"]))
    headline = Message(kind.even, tables=players_listed(run.plan.players for run, _ in tables))
    most = Quantity.exactly(evidence.tolerance, "points")
    detail = Message("report.largest_effect", tolerance=most, name=top["name"], effect=_effect(top))
    return Finding("fine", kind.topic, headline, detail, severity=1)


def _unclear_at(players: int, rows: Rows) -> Message:
    names = [row["name"] for row in _with(rows, "unclear")]
    return Message(
        "report.unclear_at_table", count=len(names), among=len(rows), players=players, names=names
    )


def _imbalance(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    def counted(code: str, run: CardRun, rows: Rows) -> Message:
        faults = [Message(too, count=n) for v, too in _TOO.items() if (n := len(_with(rows, v)))]
        return Message(code, count=len(rows), faults=faults, players=run.plan.players)

    (run, rows), *others = tables
    details = []
    for verdict, also in _ALSO.items():
        if ranked := sorted(_with(rows, verdict), key=lambda row: -abs(row["effect"])):
            first, rest = ranked[0], [row["name"] for row in ranked[1:]]
            details.append(Message(kind.dealt, name=first["name"], effect=_effect(first)))
            details += [Message(also, names=rest)] if rest else []
    details += [counted("report.uneven_at_table", *other) for other in others]
    advice = Message("report.try_balance")
    sizes = [row["cards"] for row in rows] if kind is _ELEMENTS else [1]
    if max(sizes) > _UNEQUAL_SIZES * min(sizes):
        advice = sentences(Message("report.even_out_sizes"), advice)
    return Finding(
        "problem",
        kind.topic,
        counted(kind.uneven, run, rows),
        sentences(*details),
        "deck",
        advice,
        balance_command(run.plan),
        max(abs(row["effect"]) for _, its in tables for row in _with(its, "strong", "weak"))
        / tolerance,
    )


def _character(elements: Rows) -> Iterator[Finding]:
    leaning = [row for row in elements if row["high_in"] and row["low_in"]]
    different = {tuple(sorted(row["high_in"])): row for row in leaning}
    if len(different) > 1:
        examples = [
            Message("report.character", name=e["name"], high=e["high_in"][0], low=e["low_in"][0])
            for e in list(different.values())[:4]
        ]
        detail = Message("report.characters", examples=examples)
        yield Finding("fine", "elements", Message("report.elements_differ"), detail)


def _faces(run: CardRun) -> Iterator[Finding]:
    for verdict, (code, advice) in _FACE_FAULTS.items():
        if not (found := _with(run.effects._faces, verdict)):
            continue
        face = max(found, key=lambda each: each["tie_rate"] or 0)
        reason = face["reason"]
        if verdict == "ties often":
            ties, values = brief(estimate_in(face, "tie_rate"), "share"), face["different_values"]
            reason = [Message("report.tie_rate", players=run.plan.players, ties=ties, count=values)]
        rest = [each["attribute"] for each in found if each is not face]
        detail = sentences(*reason, Message("report.same_for", attributes=rest) if rest else None)
        is_serious = verdict == "flat" or (verdict != "twin" and face["low"] > TIES.bound)
        level: Level = "problem" if is_serious else "note"
        headline = Message(code, attribute=face["attribute"])
        yield Finding(level, "faces", headline, detail, "deck", Message(advice), severity=1)
