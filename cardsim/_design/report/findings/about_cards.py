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
    "flat": Message(
        "report.flat_attribute", "The attribute {attribute} does not tell cards apart."
    ),
    "ties often": Message(
        "report.attribute_ties_often",
        "The attribute {attribute} ties far more often than the other attributes.",
    ),
    "twin": Message("report.twin_attribute", "The attribute {attribute} adds little to the die."),
}
_TOO = {
    "strong": Message(
        "report.number_too_strong", "{count} is too strong", "{count} are too strong"
    ),
    "weak": Message("report.number_too_weak", "{count} is too weak", "{count} are too weak"),
}
_ALSO = {
    "strong": Message("report.also_strong", "Also strong: {names:and 4}."),
    "weak": Message("report.also_weak", "Also weak: {names:and 4}."),
}
_FOR_TIER = {
    "strong": Message(
        "report.strong_for_tier",
        "A player dealt {name} wins {size} more games in 100 ({size:interval}) than with an "
        "average card of its tier.",
    ),
    "weak": Message(
        "report.weak_for_tier",
        "A player dealt {name} wins {size} fewer games in 100 ({size:interval}) than with an "
        "average card of its tier.",
    ),
}
_NAMED_FOR_TIER = {
    "strong": Message(
        "report.named_strong",
        "{names:and 6} is too strong for its tier",
        "{names:and 6} are too strong for their tiers",
    ),
    "weak": Message(
        "report.named_weak",
        "{names:and 6} is too weak for its tier",
        "{names:and 6} are too weak for their tiers",
    ),
}
_FOR_SIZE = {
    "strong": Message(
        "report.strong_for_size",
        "The element {name} is strong because it is big: it has {count} cards, where an equal "
        "share is {usual:.0f}, so sets are easy to make.",
    ),
    "weak": Message(
        "report.weak_for_size",
        "The element {name} is weak because it is small: it has {count} card, where an equal "
        "share is {usual:.0f}, so sets are hard to make.",
        "The element {name} is weak because it is small: it has {count} cards, where an equal "
        "share is {usual:.0f}, so sets are hard to make.",
    ),
}
_NAMED = {
    "strong": Message(
        "report.names_too_strong", "{names:and 4} is too strong", "{names:and 4} are too strong"
    ),
    "weak": Message(
        "report.names_too_weak", "{names:and 4} is too weak", "{names:and 4} are too weak"
    ),
}
_MOST_CHARTED = 7
_TOLD_IN_FULL = 2  # Cards on each side.


class _Kind(NamedTuple):
    """Cards or elements: the topic, and the codes of their messages."""

    topic: str
    even: Message
    unclear: Message
    uneven: Message
    dealt: Message
    more: Message
    fewer: Message
    gist: Message
    single: Message


_CARDS = _Kind(
    "cards",
    Message("report.even_cards", "No card is too strong or too weak with {tables}."),
    Message(
        "report.unclear_cards",
        "No card is shown to be too strong or too weak, but not all are shown to be fine.",
    ),
    Message(
        "report.uneven_cards",
        "Of {count:,} different card, {faults:and} with {players} players.",
        "Of {count:,} different cards, {faults:and} with {players} players.",
    ),
    Message(
        "report.dealt_card",
        "Being dealt {name} moves a player's chance of winning by {effect} points "
        "({effect:interval}).",
    ),
    Message(
        "report.card_wins_more", "A player dealt {name} wins {size} more games in 100 than {than}."
    ),
    Message(
        "report.card_wins_fewer",
        "A player dealt {name} wins {size} fewer games in 100 than {than}.",
    ),
    Message("report.cards_gist", "{count} cards are too strong or too weak, such as {names:and}."),
    Message("report.card_gist", "The card {name} is {verdict}."),
)
_ELEMENTS = _Kind(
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
    Message(
        "report.dealt_element",
        "Being dealt a card of the element {name} moves a player's chance of winning by {effect} "
        "points ({effect:interval}).",
    ),
    Message(
        "report.element_wins_more",
        "A player dealt a card of the element {name} wins {size} more games in 100 than {than}.",
    ),
    Message(
        "report.element_wins_fewer",
        "A player dealt a card of the element {name} wins {size} fewer games in 100 than {than}.",
    ),
    Message(
        "report.elements_gist", "{count} elements are too strong or too weak, such as {names:and}."
    ),
    Message("report.element_gist", "The element {name} is {verdict}."),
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
        headline = Message(
            "report.judged_by_opening_hand",
            "Cards are judged by the opening hand, and a full game is long.",
        )
        yield Finding("note", "cards", headline, main.effects._about_the_full_game())
    if has_sets(deck):
        yield from _character(main.effects._elements)
    yield from _faces(main, advice)


def _as_wanted(deck: Deck) -> Iterator[Finding]:
    """The goals that need no games."""
    intent, count = intent_of(deck), len(deck)
    if size := intent.cards:
        detail = Message(
            "report.size_wanted",
            "The nearest size that you allow is {count} cards.",
            count=size.nearest(count),
        )
        found = Finding(
            "problem",
            "reading",
            Message(
                "report.wrong_size",
                "The deck has {count} cards, which is not the size that you want.",
                count=count,
            ),
            detail,
        )
        if size.nearest(count) == count:
            detail = Message("report.size_is", "It has {count} cards.", count=count)
            found = Finding(
                "fine",
                "reading",
                Message("report.right_size", "The deck is the size that you want."),
                detail,
            )
        yield _of_deck(replace(found, chart=charts.of_size(count, size), goal="cards"))
    if broken := broken_rules(deck):
        headline = Message(
            "report.rules_broken",
            "The deck breaks {count} of the rules that you asked to keep.",
            count=len(broken),
        )
        yield _of_deck(Finding("problem", "cards", headline, _listed(broken), goal="keep"))
    elif intent.keep:
        headline = Message("report.rules_kept", "All that you asked to keep is true of the deck.")
        yield Finding("fine", "cards", headline, _listed(intent.keep), goal="keep")


def _listed(rules: Sequence[str]) -> Message:
    return Message("report.characters", "{examples:clauses}.", examples=[*rules])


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
    detail, (run, rows) = (
        Message("report.unclear_counts", "Too close to call: {counts:and}.", counts=counts),
        tables[0],
    )
    needs = sorted(row["games_to_settle"] or math.inf for row in _with(rows, "unclear"))
    if math.isfinite(games := needs[len(needs) // 2]):
        wording = (
            Message(
                "report.games_to_settle",
                "About {count:,} games would settle half or more of those with {players} players.",
            )
            if len(needs) > 1
            else Message(
                "report.games_to_settle_one",
                "About {count:,} games would settle the one with {players} players.",
            )
        )
        detail = sentences(detail, wording.with_values(count=games, players=run.plan.players))
    return Finding("note", kind.topic, kind.unclear, detail, severity=1)


def _evenness(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    top = max((row for _, rows in tables for row in rows), key=lambda row: abs(row["effect"]))
    headline = kind.even.with_values(tables=players_listed(run.plan.players for run, _ in tables))
    most = Quantity.exactly(tolerance, "points")
    detail = Message(
        "report.largest_effect",
        "None moves its holder's chance of winning by more than {tolerance:plain} points. The "
        "largest effect is that of {name}, {effect} points ({effect:interval}).",
        tolerance=most,
        name=top["name"],
        effect=_effect(top),
    )
    plain = Message(
        "report.even_plainly",
        "None wins or loses its holder more than {tolerance:plain} games in 100.",
        tolerance=most,
    )
    return Finding("fine", kind.topic, headline, detail, severity=1, plain=plain)


def _unclear_at(players: int, rows: Rows) -> Message:
    names = [row["name"] for row in _with(rows, "unclear")]
    return Message(
        "report.unclear_at_table",
        "{count} of {among} with {players} players ({names:and 3})",
        count=len(names),
        among=len(rows),
        players=players,
        names=names,
    )


def _imbalance(kind: _Kind, tables: list[tuple[CardRun, Rows]], tolerance: float) -> Finding:
    (run, rows), *others = tables
    faults = [too.with_values(count=n) for v, too in _TOO.items() if (n := len(_with(rows, v)))]
    faults = _named(rows) if kind is _ELEMENTS else faults
    headline = kind.uneven.with_values(count=len(rows), faults=faults, players=run.plan.players)
    details, worst = list[Message](), list[dict[str, Any]]()
    for verdict, also in _ALSO.items():
        if ranked := sorted(_with(rows, verdict), key=lambda row: -abs(row["effect"])):
            first, rest = ranked[0], [row["name"] for row in ranked[1:]]
            wording = (
                Message(
                    "report.element_in_tiers",
                    "A card of the element {name} moves its holder's chance of winning by "
                    "{effect} points ({effect:interval}), against an average card of its tier.",
                )
                if run.effects._tiers
                else kind.dealt
            )
            details.append(wording.with_values(name=first["name"], effect=_effect(first)))
            details += [also.with_values(names=rest)] if rest else []
            worst.append(first)
    if kind is _CARDS and run.effects._tiers:
        headline, details, worst = _out_of_place(run)
    for other, its in others:
        players = other.plan.players
        details.append(
            Message(
                "report.uneven_at_table",
                "With {players} players, {faults:clauses}.",
                faults=_named(its),
                players=players,
            )
        )
    severity = max(abs(row["effect"]) for _, its in tables for row in _with(its, "strong", "weak"))
    names, count = [row["name"] for row in worst], len(_with(rows, "strong", "weak"))
    gist = kind.gist.with_values(count=count, names=names)
    if count == 1:
        gist = kind.single.with_values(name=names[0], verdict=VERDICTS[worst[0]["verdict"]])
    found = Finding("problem", kind.topic, headline, sentences(*details), "deck", gist=gist)
    plain = sentences(*(_plainly(kind, run, row) for row in worst))
    return replace(found, severity=severity / tolerance, plain=plain)


def _named(rows: Rows) -> list[Message]:
    return [
        wording.with_values(names=names, count=len(names))
        for verdict, wording in _NAMED.items()
        if (names := [row["name"] for row in _with(rows, verdict)])
    ]


def _plainly(kind: _Kind, run: CardRun, row: dict[str, Any]) -> Message:
    size = Quantity.exactly(abs(row["effect"]), "points", BRIEF)
    usual = (
        Message("report.than_tier", "with an average card of its tier")
        if run.effects._tiers
        else Message("report.than_fair", "with an average card")
    )
    wording = kind.more if row["verdict"] == "strong" else kind.fewer
    return wording.with_values(name=row["name"], size=size, than=usual)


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
    for verdict, wording in _FOR_TIER.items():
        ranked = sorted(_with(run.cards, verdict), key=lambda r: (-distance(r), -abs(r["effect"])))
        if labels := [row["name"] for row in ranked]:
            faults.append(_NAMED_FOR_TIER[verdict].with_values(names=labels, count=len(labels)))
            worst.append(ranked[0])
        for row in ranked[:_TOLD_IN_FULL]:
            ends = sorted(abs(row[end]) for end in ("low", "high"))
            size = brief(Estimate(abs(row["effect"]), *ends), "points")
            details.append(wording.with_values(name=row["name"], size=size))
            if distance(row):
                details.append(
                    Message(
                        "report.plays_like",
                        "Its tier is {own}, and it plays more like the tier {like}.",
                        own=row["tier"],
                        like=plays_like(row),
                    )
                )
    headline = Message(
        "report.cards_out_of_place",
        "With {players} players, {faults:clauses}.",
        faults=faults,
        players=run.plan.players,
    )
    return headline, details, worst


def _order(run: CardRun) -> Iterator[Finding]:
    known = [tier for tier in run.effects._tiers if tier["effect"] is not None]
    if len(known) > 1:
        orders = {tier["order"] for tier in known[1:]}
        level: Level = "problem" if "wrong" in orders else "note" if "unclear" in orders else "fine"
        faults = run.effects._about_the_order()
        headline = next((each for each in faults if each.code == "cards.tiers_reversed"), faults[0])
        effects = [
            Message(
                "report.tier_effect",
                "{name} {effect} ({effect:interval})",
                name=t["name"],
                effect=_effect(t),
            )
            for t in known
        ]
        detail = Message(
            "report.tier_effects",
            "The points that a card of each tier adds to its holder's chance of winning: "
            "{effects:clauses}.",
            effects=effects,
        )
        plain, chart = (
            Message(
                "report.tiers_plainly",
                "The chart shows how many games in 100 a card of each tier wins or loses for its "
                "holder.",
            ),
            charts.of_tiers(run),
        )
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
            _FOR_SIZE[row["verdict"]].with_values(name=name, count=row["cards"], usual=usual)
        )
        causes += (
            [Message("report.its_cards", "That shows in its cards: {names:and 8}.", names=alike)]
            if alike
            else []
        )
        moves = [
            Message(
                "report.move",
                "{name} from {old} to {new}",
                name=each.label,
                old=each.change.old,
                new=each.change.new,
            )
            for each in move.edits
        ]
        effects = {"before": _effect(row), "after": _effect(move.element)}
        cures.append(
            Message(
                "report.move_cards",
                "Move {moves:and}. That alone takes the element {name} from {before} to {after} "
                "points.",
                moves=moves,
                name=name,
                **effects,
            )
        )
    if not (cures and finding.advice):
        return finding
    first = sentences(
        *cures,
        Message("report.moves_among_edits", "The command below makes these moves among its edits."),
    )
    advice = finding.advice.with_values(first=first)
    plain = sentences(finding.plain, causes[0])
    return replace(finding, detail=sentences(finding.detail, *causes), plain=plain, advice=advice)


def _character(elements: Rows) -> Iterator[Finding]:
    leaning = [row for row in elements if row["high_in"] and row["low_in"]]
    different = {tuple(sorted(row["high_in"])): row for row in leaning}
    if len(different) > 1:
        examples = [
            Message(
                "report.character",
                "{name} is high in {high} and low in {low}",
                name=e["name"],
                high=e["high_in"][0],
                low=e["low_in"][0],
            )
            for e in list(different.values())[:4]
        ]
        detail = Message("report.characters", "{examples:clauses}.", examples=examples)
        yield Finding(
            "fine",
            "elements",
            Message("report.elements_differ", "Elements differ in character."),
            detail,
        )


def _faces(run: CardRun, advice: Advice) -> Iterator[Finding]:
    for verdict, wording in _FACE_FAULTS.items():
        if not (found := _with(run.effects._faces, verdict)):
            continue
        face = max(found, key=lambda each: each["tie_rate"] or 0)
        reason, plain = face["reason"], None
        if verdict == "ties often":
            ties, values = brief(estimate_in(face, "tie_rate"), "share"), face["different_values"]
            reason = [
                Message(
                    "report.tie_rate",
                    "With {players} players it ties {ties} ({ties:interval}) of its rounds. It "
                    "has {count} different values.",
                    players=run.plan.players,
                    ties=ties,
                    count=values,
                )
            ]
            plain = Message(
                "report.tie_rate_plainly",
                "When it is rolled, {ties} of rounds tie. It has {count} different values.",
                ties=ties,
                count=values,
            )
        rest = [each["attribute"] for each in found if each is not face]
        detail = sentences(
            *reason,
            Message("report.same_for", "The same goes for {attributes:and 5}.", attributes=rest)
            if rest
            else None,
        )
        is_serious = verdict == "flat" or (verdict != "twin" and face["low"] > TIES.bound)
        level: Level = "problem" if is_serious else "note"
        headline = wording.with_values(attribute=face["attribute"])
        finding = Finding(level, "faces", headline, detail, "deck", severity=1)
        goal = "faces" if is_serious else None
        finding = replace(finding, plain=plain, chart=charts.of_faces(run), goal=goal)
        yield advice.with_die(finding) if verdict == "flat" else finding
