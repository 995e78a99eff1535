"""Findings about what is printed on the cards: single cards, elements and die faces."""

from collections.abc import Iterator
from typing import Any

from cardsim._common.text import counted, listed
from cardsim._design.report.commands import balance_command, command, tolerance_flags
from cardsim._design.report.evidence.gathering import CardRun, Evidence
from cardsim._design.report.findings.finding import Finding, Level
from cardsim._design.report.findings.limits import TIES
from cardsim._design.report.phrases import estimate_in, players_listed, stated

Rows = list[dict[str, Any]]
_FACE_FAULTS = {
    "flat": ("{} does not tell cards apart.", "Vary its values, or take it off the die."),
    "ties often": ("{} ties far more often than the other attributes.", "Vary its values more."),
    "twin": ("{} adds little to the die.", "Let some cards be high in one and low in the other."),
}
_UNEQUAL_SIZES = 1.35


def deck_findings(evidence: Evidence) -> Iterator[Finding]:
    # Without a winner every effect is nought, which says nothing about a card.
    runs = [run for run in evidence.card_runs if run.summary["fair_share"]]
    if runs:
        yield _balance("card", [(run, run.cards) for run in runs], evidence)
    if runs and evidence.has_sets:
        yield _balance("element", [(run, run.summary["elements"]) for run in runs], evidence)
    if evidence.plan.rules.mode == "full":
        headline = "Cards are judged by the opening hand, and a full game is long."
        detail = evidence.card_runs[0].summary["findings"][-1]
        yield Finding("note", "cards", headline, detail, command=command("cards", evidence.plan))
    if evidence.has_sets:
        yield from _character(evidence.card_runs[0].summary["elements"])
    yield from _faces(evidence.card_runs[0])


def _with(rows: Rows, *verdicts: str) -> Rows:
    return [row for row in rows if row["verdict"] in verdicts]


def _effect(row: dict[str, Any]) -> str:
    return stated(estimate_in(row, "effect"), "points", "points", signed=True)


def _balance(kind: str, tables: list[tuple[CardRun, Rows]], evidence: Evidence) -> Finding:
    if faulty := [(run, rows) for run, rows in tables if _with(rows, "strong", "weak")]:
        return _imbalance(kind, faulty, evidence.tolerance)
    where = players_listed(run.plan.players for run, _ in tables)
    if unsettled := [(run, rows) for run, rows in tables if _with(rows, "unclear")]:
        counts = [
            f"{len(_with(rows, 'unclear'))} of {len(rows)} with {run.plan.players} players "
            f"({listed([row['name'] for row in _with(rows, 'unclear')], 3)})"
            for run, rows in unsettled
        ]
        run, rows = unsettled[0]
        needs = sorted(row["games_to_settle"] for row in _with(rows, "unclear"))
        games = needs[len(needs) // 2]
        return Finding(
            "note",
            f"{kind}s",
            f"No {kind} is shown to be too strong or too weak, but not all are shown to be fine.",
            f"Too close to call: {listed(counts)}.",
            advice=f"About {games:,} games would settle half or more of those "
            f"with {run.plan.players} players.",
            command=command(
                "cards", run.plan, "--games", str(games), *tolerance_flags(evidence.tolerance)
            ),
            severity=1,
        )
    largest = max((row for _, rows in tables for row in rows), key=lambda row: abs(row["effect"]))
    return Finding(
        "fine",
        f"{kind}s",
        f"No {kind} is too strong or too weak with {where}.",
        f"None moves its holder's chance of winning by more than {100 * evidence.tolerance:g} "
        f"points. The largest effect is that of {largest['name']}, {_effect(largest)}.",
        severity=1,
    )


def _imbalance(kind: str, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    def counts(rows: Rows) -> str:
        found = {verdict: len(_with(rows, verdict)) for verdict in ("strong", "weak")}
        return listed(
            [f"{n} {'is' if n == 1 else 'are'} too {verdict}" for verdict, n in found.items() if n]
        )

    (run, rows), *others = tables
    holding = "Being dealt" if kind == "card" else "Being dealt a card of the element"
    sentences = []
    for verdict in ("strong", "weak"):
        if ranked := sorted(_with(rows, verdict), key=lambda row: -abs(row["effect"])):
            first, rest = ranked[0], [row["name"] for row in ranked[1:]]
            sentences.append(
                f"{holding} {first['name']} moves a player's chance of winning by {_effect(first)}."
            )
            sentences += [f"Also {verdict}: {listed(rest, 4)}."] if rest else []
    sentences += [f"With {other.plan.players} players, {counts(its)}." for other, its in others]
    advice = "Let cardsim balance look for a few changes of value that even things out."
    sizes = [row["cards"] for row in rows] if kind == "element" else [1]
    if max(sizes) > _UNEQUAL_SIZES * min(sizes):
        advice = f"Bring the elements closer in size. {advice}"
    return Finding(
        "problem",
        f"{kind}s",
        f"Of {counted(len(rows), 'different card' if kind == 'card' else kind)}, {counts(rows)} "
        f"with {run.plan.players} players.",
        " ".join(sentences),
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
            f"{row['name']} is high in {row['high_in'][0]} and low in {row['low_in'][0]}"
            for row in list(different.values())[:4]
        ]
        yield Finding(
            "fine", "elements", "Elements differ in character.", f"{'; '.join(examples)}."
        )


def _faces(run: CardRun) -> Iterator[Finding]:
    faces = run.summary["faces"]
    for verdict, (headline, advice) in _FACE_FAULTS.items():
        if not (found := _with(faces, verdict)):
            continue
        face = max(found, key=lambda each: each["tie_rate"] or 0)
        detail = face["reason"]
        if verdict == "ties often":
            detail = (
                f"With {run.plan.players} players it ties "
                f"{stated(estimate_in(face, 'tie_rate'), 'share')} of its rounds. "
                f"It has {face['different_values']} different values."
            )
        if rest := [each["attribute"] for each in found if each is not face]:
            detail += f" The same goes for {listed(rest)}."
        is_serious = verdict == "flat" or (verdict != "twin" and face["low"] > TIES.bound)
        level: Level = "problem" if is_serious else "note"
        headline = headline.format(f"The attribute {face['attribute']}")
        yield Finding(level, "faces", headline, detail, "deck", advice, severity=1)
