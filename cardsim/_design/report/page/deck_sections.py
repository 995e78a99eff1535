"""The evidence on the deck itself, and how to make the report again."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from cardsim._common.formatting import plain_figure
from cardsim._common.messages import Message
from cardsim._common.text import plain_number
from cardsim._common.version import __version__
from cardsim._design.judging.phrases import estimate_in, sentences
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.report.evidence.gathering import (
    NEUTRAL_ELEMENTS,
    NEUTRAL_HIGHEST,
    Evidence,
    has_sets,
)
from cardsim._design.report.page.exhibits import (
    Cell,
    Chart,
    Heading,
    Mark,
    PageTable,
    Section,
    figure_cell,
)
from cardsim._game.deck import Deck, deck_to_data

Row = dict[str, Any]
_MOST_CHARTED = 20
_IN_TIERS = " This deck has tiers, so each card's effect is given less the mean of its tier."


def reading(evidence: Evidence, account: Sequence[Message]) -> Section:
    deck = evidence.plan.deck
    designs = distinct_cards(deck)
    sizes = [f"{name} ({n})" for name, n in zip(deck.elements, designs.element_sizes, strict=True)]
    ranges = [
        f"{name} ({plain_number(min(values))} to {plain_number(max(values))})"
        for position, name in enumerate(deck.attributes)
        for values in [[card.values[position] for card in designs.cards]]
    ]
    different = "all different" if len(designs) == len(deck) else f"{len(designs):,} different"
    facts: list[tuple[str, str | Message]] = [
        ("Cards", f"{len(deck):,}, {different}"),
        ("Elements", Message("report.element_sizes", sizes=sizes)),
        ("Attributes", ", ".join(ranges)),
        ("Die", ", ".join(f"{face}: {name}" for face, name in enumerate(deck.die, 1))),
    ]
    check = "Check this first: every figure rests on it."
    return Section("reading", "How the deck was read", [check, *account], facts=facts)


def _tone(row: Row) -> str:
    return row["verdict"] if row["verdict"] in ("strong", "weak") else ""


def _effect_headings(evidence: Evidence) -> list[Heading]:
    return [
        heading
        for players in (run.plan.players for run in evidence.card_runs)
        for heading in (
            Heading(f"Effect, {players} players"),
            Heading(f"Verdict, {players} players", "text"),
        )
    ]


def _effect_cells(rows: Sequence[Row]) -> list[Cell]:
    return [
        cell
        for row in rows
        for cell in (
            figure_cell(estimate_in(row, "effect"), "points", signed=True),
            Cell(row["verdict"], tone=_tone(row)),
        )
    ]


def _strongest_first(tables: Sequence[Sequence[Row]]) -> list[tuple[int, tuple[Row, ...]]]:
    """Each thing's number, and its row at every table."""
    return sorted(enumerate(zip(*tables, strict=True)), key=lambda its: -(its[1][0]["effect"] or 0))


def _effect_chart(title: str, rows: Sequence[Row], most: int, tolerance: float) -> Chart:
    ranked = [row for _, (row,) in _strongest_first([rows])]
    if len(ranked) > most:
        ranked = ranked[: most // 2] + ranked[-most // 2 :]
        title += f": the {most // 2} highest and lowest"
    marks = [Mark(row["name"], estimate_in(row, "effect"), tone=_tone(row)) for row in ranked]
    return Chart(title, marks, "points", 0, (-tolerance, tolerance), signed=True)


def _sortable(title: str, headings: list[Heading], rows: list[list[Cell]]) -> PageTable:
    """The last column holds reasons, and is left out if there is none to give."""
    end = None if any(row[-1].text for row in rows) else -1
    return PageTable(title, headings[:end], [row[:end] for row in rows], sortable=True)


def _count(count: int) -> Cell:
    return Cell(f"{count:,}", key=count)


def elements(evidence: Evidence) -> Section:
    if not has_sets(evidence.plan.deck):
        words = "Each card is its own element, so cards are laid one at a time."
        if len(evidence.plan.deck.elements) == 1:
            words = "All the cards are of one element, so any of them can be laid together."
        return Section("elements", "Elements", [f"{words} There are no elements to compare."])
    tables = [run.elements for run in evidence.card_runs]
    charts = [
        _effect_chart(
            f"Effect, {run.plan.players} players", rows, _MOST_CHARTED, evidence.request.tolerance
        )
        for run, rows in zip(evidence.card_runs, tables, strict=True)
    ]
    headings = [Heading("Element", "text"), Heading("Cards"), *_effect_headings(evidence)]
    headings += [Heading("High in", "text"), Heading("Low in", "text"), Heading("Why", "prose")]
    rows = [
        [
            Cell(its[0]["name"]),
            _count(its[0]["cards"]),
            *_effect_cells(its),
            *(Cell(", ".join(its[0][side])) for side in ("high_in", "low_in")),
            _reason(its),
        ]
        for _, its in _strongest_first(tables)
    ]
    words = (
        "An element's effect is the average of its cards' effects, in points. Its character is "
        "the attributes in which it stands well above or below the rest of the deck."
    ) + _IN_TIERS * bool(evidence.plan.deck.tiers)
    table = _sortable("Every element", headings, rows)
    return Section("elements", "Elements", [words], [*charts, table])


def _reason(rows: Sequence[Row]) -> Cell:
    """Only a fault needs explaining."""
    return Cell(next((str(sentences(*row["reason"])) for row in rows if _tone(row)), ""))


def faces(evidence: Evidence) -> Section:
    run = evidence.card_runs[0]
    found = run.effects._faces
    marks = [
        Mark(
            row["attribute"], estimate_in(row, "tie_rate"), tone="bad" * (row["verdict"] != "fine")
        )
        for row in found
    ]
    headings = [Heading("Attribute", "text"), Heading("Faces"), Heading("Different values")]
    headings += [Heading("Winning margin"), Heading("Verdict", "text")]
    rows = [
        [
            Cell(row["attribute"]),
            _count(row["faces"]),
            _count(row["different_values"]),
            figure_cell(estimate_in(row, "margin", "margin_"), "count"),
            Cell(row["verdict"]),
        ]
        for row in found
    ]
    words = (
        f"What happens when each attribute is rolled, with {run.plan.players} players. The margin "
        "is the winner's average lead in rounds where several players lay cards."
    )
    chart = Chart("Tied rounds", marks, "share")
    table = PageTable("Every attribute", headings, rows)
    return Section("faces", "Die faces", [words], [chart, table])


def cards(evidence: Evidence) -> Section:
    runs, deck = evidence.card_runs, evidence.plan.deck
    designs, tables = (
        distinct_cards(deck),
        [run.effects._as_intended(run.effects._cards) for run in runs],
    )
    charts = [
        _effect_chart(f"Effect, {run.plan.players} players", rows, 10, evidence.request.tolerance)
        for run, rows in zip(runs, tables, strict=True)
    ]
    headings = [Heading("Card", "text"), *_effect_headings(evidence), Heading("Element", "text")]
    headings += [Heading("Tier", "text")] * bool(deck.tiers)
    headings += [*map(Heading, deck.attributes), Heading("Why", "prose")]
    rows = [
        [
            Cell(its[0]["name"], f"{its[0]['copies']} copies" * (its[0]["copies"] > 1)),
            *_effect_cells(its),
            Cell(its[0]["element"]),
            *[Cell(its[0]["tier"] or "")] * bool(deck.tiers),
            *(Cell(plain_number(each), key=float(each)) for each in designs.cards[design].values),
            _reason(its),
        ]
        for design, its in _strongest_first(tables)
    ]
    tolerance = plain_figure(evidence.request.tolerance, "points")
    words = (
        "A card's effect is how much more often than the fair share a player wins when dealt it "
        f"in the opening hand, in points. Up to {tolerance} "
        "points either way is fine. Verdicts go by wider intervals than those shown, which hold "
        "for all the cards at once; unclear means that the games played cannot tell."
    ) + _IN_TIERS * bool(deck.tiers)
    table = _sortable("Every card", headings, rows)
    return Section("cards", "Cards", [words], [*charts, table])


def fingerprint(deck: Deck) -> str:
    content = {name: deck_to_data(deck)[name] for name in ("attributes", "die", "cards")}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def reproducing(evidence: Evidence) -> Section:
    plan = evidence.plan
    own, other = (pairs[plan.players].deck for pairs in (evidence.tables, evidence.other_mode))
    assert own.skill is not None
    games = (
        f"{evidence.all_games:,} in all: {evidence.card_runs[0].games:,} for the card effects; "
        f"{own.play.games:,} for each other table, deck and switch, with {own.skill.games:,} more "
        f"for skill; and {other.play.games:,} for each {other.plan.rules.mode}-game figure"
    )
    neutral = (
        f"{len(plan.deck):,} cards spread evenly over "
        f"{min(NEUTRAL_ELEMENTS, len(plan.deck))} elements, with random values from 1 to "
        f"{NEUTRAL_HIGHEST} and one die face for each attribute"
    )
    rules = ", ".join(f"{name}={str(value).lower()}" for name, value in vars(plan.rules).items())
    facts: list[tuple[str, str | Message]] = [
        ("Program", f"cardsim {__version__}"),
        ("Deck", f"{plan.deck.name}, fingerprint {fingerprint(plan.deck)}"),
        ("Players", describe_table(plan)),
        ("Rules", rules),
        ("Seed", str(plan.seed)),
        ("Games", games),
        ("Neutral deck", neutral),
    ]
    words = "With the same deck and the same version, this gives the same figures:"
    line = evidence.request.repeated()
    return Section("reproducing", "Reproducing this report", [words], facts=facts, command=line)
