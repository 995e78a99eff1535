"""The evidence on the deck itself, and how to make the report again."""

import hashlib
import json
from collections.abc import Sequence

from cardsim._common.formatting import Quantity, exact
from cardsim._common.messages import Message, local
from cardsim._common.version import __version__
from cardsim._design.judging.phrases import estimate_in, sentences
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.measuring.words import verdict_word
from cardsim._design.pages.exhibits import Cell, Heading, PageTable, Section, Words, figure_cell
from cardsim._design.report.charts import Row, of_effects, of_faces, tone_of
from cardsim._design.report.evidence.gathering import (
    NEUTRAL_ELEMENTS,
    NEUTRAL_HIGHEST,
    Evidence,
    has_sets,
)
from cardsim._game.deck import Deck, deck_to_data
from cardsim._game.rules import SWITCHES, meaning

_MOST_ELEMENTS_CHARTED, _MOST_CARDS_CHARTED = 20, 10


def _facts(facts: dict[str, Words]) -> list[tuple[Message, Words]]:
    return [(Message(code), fact) for code, fact in facts.items()]


def _texts(*codes: str) -> list[Heading]:
    return [Heading(Message(code), "text") for code in codes]


def _numbers(*codes: str) -> list[Heading]:
    return [Heading(Message(code)) for code in codes]


def _count(count: int) -> Cell:
    return Cell(local(f"{count:,}"), key=count)


def reading(evidence: Evidence, account: Sequence[Message]) -> Section:
    deck = evidence.plan.deck
    designs = distinct_cards(deck)
    sizes = [f"{name} ({n})" for name, n in zip(deck.elements, designs.element_sizes, strict=True)]
    ranges = [
        f"{name} ({Message('common.range', low=exact(min(values)), high=exact(max(values)))})"
        for position, name in enumerate(deck.attributes)
        for values in [[card.values[position] for card in designs.cards]]
    ]
    facts: dict[str, Words] = {
        "column.cards": Message("report.different_cards", cards=len(deck), count=len(designs)),
        "report.section_elements": Message("report.element_sizes", sizes=sizes),
        "report.attributes": ", ".join(ranges),
        "report.die": ", ".join(f"{face}: {name}" for face, name in enumerate(deck.die, 1)),
    }
    words = [Message("report.about_reading"), *account]
    return Section("reading", Message("report.section_reading"), words, facts=_facts(facts))


def _effect_headings(evidence: Evidence) -> list[Heading]:
    return [
        Heading(Message(code, players=run.plan.players), holds)
        for run in evidence.card_runs
        for code, holds in (("report.effect_with", "number"), ("report.verdict_with", "text"))
    ]


def _effect_cells(rows: Sequence[Row]) -> list[Cell]:
    return [
        cell
        for row in rows
        for cell in (
            figure_cell(estimate_in(row, "effect"), "points", signed=True),
            Cell(verdict_word(row["verdict"]), tone=tone_of(row)),
        )
    ]


def _strongest_first(tables: Sequence[Sequence[Row]]) -> list[tuple[int, tuple[Row, ...]]]:
    """Each thing's number, and its row at every table."""
    return sorted(enumerate(zip(*tables, strict=True)), key=lambda its: -(its[1][0]["effect"] or 0))


def _reason(rows: Sequence[Row]) -> Message | None:
    """Only a fault needs explaining."""
    return next((sentences(*row["reason"]) for row in rows if tone_of(row)), None)


def _with_tiers(deck: Deck, words: Message) -> list[Message]:
    return [sentences(words, Message("report.about_tiers") if deck.tiers else None)]


def elements(evidence: Evidence) -> Section:
    deck, title = evidence.plan.deck, Message("report.section_elements")
    if not has_sets(deck):
        code = "report.one_element" if len(deck.elements) == 1 else "report.own_elements"
        return Section("elements", title, [Message(code)])
    charts = [of_effects(run, run.elements, _MOST_ELEMENTS_CHARTED) for run in evidence.card_runs]
    ranked = [its for _, its in _strongest_first([run.elements for run in evidence.card_runs])]
    headings = [*_texts("column.element"), *_numbers("column.cards"), *_effect_headings(evidence)]
    headings += _texts("column.high_in", "report.low_in")
    rows = [
        [
            Cell(its[0]["name"]),
            _count(its[0]["cards"]),
            *_effect_cells(its),
            *(Cell(", ".join(its[0][side])) for side in ("high_in", "low_in")),
        ]
        for its in ranked
    ]
    table = PageTable(
        Message("report.every_element"), headings, rows, True, [*map(_reason, ranked)]
    )
    words = _with_tiers(deck, Message("report.about_elements"))
    return Section("elements", title, words, [*charts, table])


def faces(evidence: Evidence) -> Section:
    run = evidence.card_runs[0]
    headings = _texts("column.attribute")
    headings += _numbers("column.faces", "report.different_values", "column.margin")
    rows = [
        [
            Cell(row["attribute"]),
            _count(row["faces"]),
            _count(row["different_values"]),
            figure_cell(estimate_in(row, "margin", "margin_"), "count"),
            Cell(verdict_word(row["verdict"])),
        ]
        for row in run.effects._faces
    ]
    table = PageTable(Message("report.attributes"), headings + _texts("column.verdict"), rows)
    words = Message("report.about_faces", players=run.plan.players)
    return Section("faces", Message("report.section_faces"), [words], [of_faces(run), table])


def cards(evidence: Evidence) -> Section:
    runs, deck = evidence.card_runs, evidence.plan.deck
    designs = distinct_cards(deck)
    ranked = _strongest_first([run.effects._as_intended(run.effects._cards) for run in runs])
    headings = [*_texts("column.card"), *_effect_headings(evidence), *_texts("column.element")]
    headings += [*_texts("column.tier") * bool(deck.tiers), *map(Heading, deck.attributes)]
    rows = [
        [
            Cell(its[0]["name"], Message("report.copies", count=copies) if copies > 1 else ""),
            *_effect_cells(its),
            Cell(its[0]["element"]),
            *[Cell(its[0]["tier"] or "")] * bool(deck.tiers),
            *(Cell(exact(each), key=float(each)) for each in designs.cards[design].values),
        ]
        for design, its in ranked
        for copies in [its[0]["copies"]]
    ]
    reasons = [_reason(its) for _, its in ranked]
    table = PageTable(Message("report.every_card"), headings, rows, True, reasons)
    tolerance = Quantity.exactly(evidence.request.tolerance, "points")
    words = _with_tiers(deck, Message("report.about_cards", tolerance=tolerance))
    charts = [of_effects(run, run.cards, _MOST_CARDS_CHARTED) for run in runs]
    return Section("cards", Message("report.section_cards"), words, [*charts, table])


def fingerprint(deck: Deck) -> str:
    content = {name: deck_to_data(deck)[name] for name in ("attributes", "die", "cards")}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def reproducing(evidence: Evidence) -> Section:
    plan, deck = evidence.plan, evidence.plan.deck
    own, other = (pairs[plan.players].deck for pairs in (evidence.tables, evidence.other_mode))
    assert own.skill is not None
    games = {"all": evidence.all_games, "cards": evidence.card_runs[0].games}
    games |= {"trial": own.play.games, "skill": own.skill.games, "other": other.play.games}
    neutral = {"elements": min(NEUTRAL_ELEMENTS, len(deck)), "highest": NEUTRAL_HIGHEST}
    rules = [
        meaning(name, getattr(plan.rules, name))
        for name, switch in SWITCHES.items()
        if switch.has_effect(plan.rules)
    ]
    facts: dict[str, Words] = {
        "report.program": f"cardsim {__version__}",
        "report.deck": Message("report.fingerprint", name=deck.name, code=fingerprint(deck)),
        "fit.players": describe_table(plan),
        "report.rules": Message("report.all_rules", rules=[*dict.fromkeys(rules)]),
        "report.seed": str(plan.seed),
        "report.games_played": Message("report.games_in_all", **games),
        "report.neutral_deck": Message("report.neutral_made", count=len(deck), **neutral),
    }
    title, words = Message("report.section_reproducing"), Message("report.about_reproducing")
    line = evidence.request.repeated()
    return Section("reproducing", title, [words], facts=_facts(facts), command=line)
