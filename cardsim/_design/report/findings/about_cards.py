"""Findings about what is printed on the cards: single cards, elements and die faces."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import BRIEF, Quantity
from cardsim._common.messages import Message
from cardsim._deck_io.intent import intent_of
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.judging.limits import TIES
from cardsim._design.judging.phrases import brief, estimate_in, players_listed, sentences
from cardsim._design.measuring.lineups import is_brief
from cardsim._design.pages.card_map import VERDICTS
from cardsim._design.report import charts
from cardsim._design.report.advice.advice import Advice
from cardsim._design.report.advice.of_deck import EditAdvice, of_odd_size
from cardsim._design.report.evidence.gathering import CardRun, Evidence, has_sets
from cardsim._design.report.finding import Finding, Level
from cardsim._game.deck import Deck

Rows = list[dict[str, Any]]
_FACE_FAULTS = {
    "flat": "report.flat_attribute",
    "ties often": "report.attribute_ties_often",
    "twin": "report.twin_attribute",
}
_TOO = {"strong": "report.number_too_strong", "weak": "report.number_too_weak"}
_ALSO = {"strong": "report.also_strong", "weak": "report.also_weak"}
_FOR_TIER = {"strong": "report.strong_for_tier", "weak": "report.weak_for_tier"}
_NAMED_FOR_TIER = {"strong": "report.named_strong", "weak": "report.named_weak"}
_FOR_SIZE = {"strong": "report.strong_for_size", "weak": "report.weak_for_size"}
_NAMED = {"strong": "report.names_too_strong", "weak": "report.names_too_weak"}
_MOST_CHARTED = 7
_TOLD_IN_FULL = 2  # Cards on each side.


class _Kind(NamedTuple):
    """Cards or elements: the topic, and the codes of their messages."""

    topic: str
    even: str
    unclear: str
    uneven: str
    dealt: str
    more: str
    fewer: str
    gist: str
    single: str


_CARDS = _Kind(
    "cards",
    "report.even_cards",
    "report.unclear_cards",
    "report.uneven_cards",
    "report.dealt_card",
    "report.card_wins_more",
    "report.card_wins_fewer",
    "report.cards_gist",
    "report.card_gist",
)
_ELEMENTS = _Kind(
    "elements",
    "report.even_elements",
    "report.unclear_elements",
    "report.uneven_elements",
    "report.dealt_element",
    "report.element_wins_more",
    "report.element_wins_fewer",
    "report.elements_gist",
    "report.element_gist",
)


def deck_findings(evidence: Evidence, advice: Advice) -> Iterator[Finding]:
    # Without a winner every effect is nought, which says nothing about a card.
    runs, main = [run for run in evidence.card_runs if run.effects._fair], evidence.card_runs[0]
    deck, tolerance = evidence.plan.deck, evidence.request.tolerance
    found = []
    if runs:
        found += [_balance(_CARDS, [(run, run.cards) for run in runs], tolerance), *_order(runs[0])]
    if runs and has_sets(deck):
        found.append(_balance(_ELEMENTS, [(run, run.elements) for run in runs], tolerance))
    found += _as_wanted(deck)
    for each in found:
        if each.level == "problem":
            each = advice.with_edits(each)
            yield _traced(each, advice.edits) if each.topic == "elements" else each
        else:
            yield each
    if not is_brief(evidence.plan):
        headline = Message("report.judged_by_opening_hand")
        yield Finding("note", "cards", headline, main.effects._about_the_full_game())
    if has_sets(deck):
        yield from _character(main.effects._elements)
    yield from _faces(main, advice)


def _as_wanted(deck: Deck) -> Iterator[Finding]:
    """The goals that need no games."""
    intent, count = intent_of(deck), len(deck)
    if size := intent.cards:
        detail = Message("report.size_wanted", count=size.nearest(count))
        found = Finding("problem", "reading", Message("report.wrong_size", count=count), detail)
        if size.nearest(count) == count:
            detail = Message("report.size_is", count=count)
            found = Finding("fine", "reading", Message("report.right_size"), detail)
        yield _of_deck(replace(found, chart=charts.of_size(count, size), goal="cards"))
    if broken := broken_rules(deck):
        headline = Message("report.rules_broken", count=len(broken))
        yield _of_deck(Finding("problem", "cards", headline, _listed(broken), goal="keep"))
    elif intent.keep:
        headline = Message("report.rules_kept")
        yield Finding("fine", "cards", headline, _listed(intent.keep), goal="keep")


def _listed(rules: Sequence[str]) -> Message:
    return Message("report.characters", examples=[*rules])


def _of_deck(finding: Finding) -> Finding:
    return replace(finding, source="deck", severity=1) if finding.level == "problem" else finding


def _with(rows: Rows, *verdicts: str) -> Rows:
    return [row for row in rows if row["verdict"] in verdicts]


def _effect(row: dict[str, Any]) -> Quantity:
    return brief(estimate_in(row, "effect"), "points", signed=True)


def _balance(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    faulty = [(run, rows) for run, rows in tables if _with(rows, "strong", "weak")]
    unsettled = [(run, rows) for run, rows in tables if _with(rows, "unclear")]
    if faulty:
        found = _imbalance(kind, faulty, tolerance)
    else:
        found = _doubt(kind, unsettled) if unsettled else _evenness(kind, tables, tolerance)
    chart = charts.of_effects(*(faulty or unsettled or tables)[0], _MOST_CHARTED)
    return replace(found, chart=chart, goal=f"even_{kind.topic}")


def _doubt(kind: _Kind, tables: list[tuple[CardRun, Rows]]) -> Finding:
    counts = [_unclear_at(run.plan.players, rows) for run, rows in tables]
    detail, (run, rows) = Message("report.unclear_counts", counts=counts), tables[0]
    needs = sorted(row["games_to_settle"] or math.inf for row in _with(rows, "unclear"))
    if math.isfinite(games := needs[len(needs) // 2]):
        code = "report.games_to_settle" if len(needs) > 1 else "report.games_to_settle_one"
        detail = sentences(detail, Message(code, count=games, players=run.plan.players))
    return Finding("note", kind.topic, Message(kind.unclear), detail, severity=1)


def _evenness(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    top = max((row for _, rows in tables for row in rows), key=lambda row: abs(row["effect"]))
    headline = Message(kind.even, tables=players_listed(run.plan.players for run, _ in tables))
    most = Quantity.exactly(tolerance, "points")
    detail = Message("report.largest_effect", tolerance=most, name=top["name"], effect=_effect(top))
    plain = Message("report.even_plainly", tolerance=most)
    return Finding("fine", kind.topic, headline, detail, severity=1, plain=plain)


def _unclear_at(players: int, rows: Rows) -> Message:
    names = [row["name"] for row in _with(rows, "unclear")]
    return Message(
        "report.unclear_at_table", count=len(names), among=len(rows), players=players, names=names
    )


def _imbalance(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    (run, rows), *others = tables
    faults = [Message(too, count=n) for v, too in _TOO.items() if (n := len(_with(rows, v)))]
    faults = _named(rows) if kind is _ELEMENTS else faults
    headline = Message(kind.uneven, count=len(rows), faults=faults, players=run.plan.players)
    details, worst = list[Message](), list[dict[str, Any]]()
    for verdict, also in _ALSO.items():
        if ranked := sorted(_with(rows, verdict), key=lambda row: -abs(row["effect"])):
            first, rest = ranked[0], [row["name"] for row in ranked[1:]]
            code = "report.element_in_tiers" if run.effects._tiers else kind.dealt
            details.append(Message(code, name=first["name"], effect=_effect(first)))
            details += [Message(also, names=rest)] if rest else []
            worst.append(first)
    if kind is _CARDS and run.effects._tiers:
        headline, details, worst = _out_of_place(run)
    for other, its in others:
        players = other.plan.players
        details.append(Message("report.uneven_at_table", faults=_named(its), players=players))
    severity = max(abs(row["effect"]) for _, its in tables for row in _with(its, "strong", "weak"))
    names, count = [row["name"] for row in worst], len(_with(rows, "strong", "weak"))
    gist = Message(kind.gist, count=count, names=names)
    if count == 1:
        gist = Message(kind.single, name=names[0], verdict=Message(VERDICTS[worst[0]["verdict"]]))
    found = Finding("problem", kind.topic, headline, sentences(*details), "deck", gist=gist)
    plain = sentences(*(_plainly(kind, run, row) for row in worst))
    return replace(found, severity=severity / tolerance, plain=plain)


def _named(rows: Rows) -> list[Message]:
    return [
        Message(code, names=names, count=len(names))
        for verdict, code in _NAMED.items()
        if (names := [row["name"] for row in _with(rows, verdict)])
    ]


def _plainly(kind: _Kind, run: CardRun, row: dict[str, Any]) -> Message:
    size = Quantity.exactly(abs(row["effect"]), "points", BRIEF)
    usual = Message("report.than_tier" if run.effects._tiers else "report.than_fair")
    code = kind.more if row["verdict"] == "strong" else kind.fewer
    return Message(code, name=row["name"], size=size, than=usual)


def _out_of_place(run: CardRun) -> tuple[Message, list[Message], Rows]:
    """The headline, the details, and the worst card on each side.

    Cards that play like another tier come first, the furthest from their own before all.
    """
    tiers = [tier for tier in run.effects._tiers if tier["effect"] is not None]
    names = [tier["name"] for tier in tiers]

    def plays_like(row: dict[str, Any]) -> str:
        return str(min(tiers, key=lambda tier: abs(tier["effect"] - row["own_effect"]))["name"])

    def distance(row: dict[str, Any]) -> int:
        return (
            abs(names.index(plays_like(row)) - names.index(row["tier"]))
            if row["tier"] in names
            else 0
        )

    faults, details, worst = [], [], []
    for verdict, code in _FOR_TIER.items():
        ranked = sorted(_with(run.cards, verdict), key=lambda r: (-distance(r), -abs(r["effect"])))
        if labels := [row["name"] for row in ranked]:
            faults.append(Message(_NAMED_FOR_TIER[verdict], names=labels, count=len(labels)))
            worst.append(ranked[0])
        for row in ranked[:_TOLD_IN_FULL]:
            ends = sorted(abs(row[end]) for end in ("low", "high"))
            size = brief(Estimate(abs(row["effect"]), *ends), "points")
            details.append(Message(code, name=row["name"], size=size))
            if distance(row):
                details.append(Message("report.plays_like", own=row["tier"], like=plays_like(row)))
    headline = Message("report.cards_out_of_place", faults=faults, players=run.plan.players)
    return headline, details, worst


def _order(run: CardRun) -> Iterator[Finding]:
    known = [tier for tier in run.effects._tiers if tier["effect"] is not None]
    if len(known) > 1:
        orders = {tier["order"] for tier in known[1:]}
        level: Level = "problem" if "wrong" in orders else "note" if "unclear" in orders else "fine"
        faults = run.effects._about_the_order()
        headline = next((each for each in faults if each.code == "cards.tiers_reversed"), faults[0])
        effects = [Message("report.tier_effect", name=t["name"], effect=_effect(t)) for t in known]
        detail = Message("report.tier_effects", effects=effects)
        plain, chart = Message("report.tiers_plainly"), charts.of_tiers(run)
        found = Finding(level, "cards", headline, detail, severity=1, goal="tiers")
        yield _of_deck(replace(found, plain=plain, chart=chart))


def _traced(finding: Finding, edits: EditAdvice | Message | None) -> Finding:
    """An element's size is named as the cause only if moving cards, and nothing else, helps."""
    if not isinstance(edits, EditAdvice):
        return finding
    causes, cures = [], []
    for row in of_odd_size(edits.before):
        name, move = row["name"], edits.moves.get(row["name"])
        if move is None or max(abs(move.element[end]) for end in ("low", "high")) >= min(
            abs(row[end]) for end in ("low", "high")
        ):
            continue
        alike = [
            r["name"] for r in _with(edits.before.cards, row["verdict"]) if r["element"] == name
        ]
        usual = len(edits.before.plan.deck) / len(edits.before.elements)
        causes.append(
            Message(_FOR_SIZE[row["verdict"]], name=name, count=row["cards"], usual=usual)
        )
        causes += [Message("report.its_cards", names=alike)] if alike else []
        moves = [
            Message("report.move", name=each.label, old=each.change.old, new=each.change.new)
            for each in move.edits
        ]
        effects = {"before": _effect(row), "after": _effect(move.element)}
        cures.append(Message("report.move_cards", moves=moves, name=name, **effects))
    if not (cures and finding.advice):
        return finding
    first = sentences(*cures, Message("report.moves_among_edits"))
    advice = Message(finding.advice.code, **finding.advice.values | {"first": first})
    plain = sentences(finding.plain, causes[0])
    return replace(finding, detail=sentences(finding.detail, *causes), plain=plain, advice=advice)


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


def _faces(run: CardRun, advice: Advice) -> Iterator[Finding]:
    for verdict, code in _FACE_FAULTS.items():
        if not (found := _with(run.effects._faces, verdict)):
            continue
        face = max(found, key=lambda each: each["tie_rate"] or 0)
        reason, plain = face["reason"], None
        if verdict == "ties often":
            ties, values = brief(estimate_in(face, "tie_rate"), "share"), face["different_values"]
            reason = [Message("report.tie_rate", players=run.plan.players, ties=ties, count=values)]
            plain = Message("report.tie_rate_plainly", ties=ties, count=values)
        rest = [each["attribute"] for each in found if each is not face]
        detail = sentences(*reason, Message("report.same_for", attributes=rest) if rest else None)
        is_serious = verdict == "flat" or (verdict != "twin" and face["low"] > TIES.bound)
        level: Level = "problem" if is_serious else "note"
        headline = Message(code, attribute=face["attribute"])
        finding = Finding(level, "faces", headline, detail, "deck", severity=1)
        goal = "faces" if is_serious else None
        finding = replace(finding, plain=plain, chart=charts.of_faces(run), goal=goal)
        yield advice.with_die(finding) if verdict == "flat" else finding
