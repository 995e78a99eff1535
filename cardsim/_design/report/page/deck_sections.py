"""The evidence on the deck itself, and how to make the report again."""

import hashlib
import json
from collections.abc import Sequence

from cardsim._common.formatting import Quantity, exact
from cardsim._common.messages import Message, local, said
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


def _facts(facts: dict[Message, Words]) -> list[tuple[Message, Words]]:
    return list(facts.items())


def _texts(*codes: Message) -> list[Heading]:
    return [Heading(code, "text") for code in codes]


def _numbers(*codes: Message) -> list[Heading]:
    return [Heading(code) for code in codes]


def _count(count: int) -> Cell:
    return Cell(local(f"{count:,}"), key=count)


def reading(evidence: Evidence, account: Sequence[Message]) -> Section:
    deck = evidence.plan.deck
    designs = distinct_cards(deck)
    sizes = [f"{name} ({n})" for name, n in zip(deck.elements, designs.element_sizes, strict=True)]
    ranges = [
        "{} ({})".format(
            name,
            said(
                "common.range", "{low} to {high}", low=exact(min(values)), high=exact(max(values))
            ),
        )
        for position, name in enumerate(deck.attributes)
        for values in [[card.values[position] for card in designs.cards]]
    ]
    facts: dict[Message, Words] = {
        Message("column.cards", "Cards"): Message(
            "report.different_cards",
            "{cards:,} in all, {count:,} different",
            cards=len(deck),
            count=len(designs),
        ),
        Message("report.section_elements", "Elements"): Message(
            "report.element_sizes", "{sizes:and 30}", sizes=sizes
        ),
        Message("report.attributes", "Attributes"): ", ".join(ranges),
        Message("report.die", "Die"): ", ".join(
            f"{face}: {name}" for face, name in enumerate(deck.die, 1)
        ),
    }
    words = [
        Message("report.about_reading", "Check this first: every figure rests on it."),
        *account,
    ]
    return Section(
        "reading",
        Message("report.section_reading", "How the deck was read"),
        words,
        facts=_facts(facts),
    )


def _effect_headings(evidence: Evidence) -> list[Heading]:
    return [
        Heading(wording.with_values(players=run.plan.players), holds)
        for run in evidence.card_runs
        for wording, holds in (
            (Message("report.effect_with", "Effect, {players} players"), "number"),
            (Message("report.verdict_with", "Verdict, {players} players"), "text"),
        )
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
    return [
        sentences(
            words,
            Message(
                "report.about_tiers",
                "This deck has tiers, so each card's effect is given less the average of its tier.",
            )
            if deck.tiers
            else None,
        )
    ]


def elements(evidence: Evidence) -> Section:
    deck, title = evidence.plan.deck, Message("report.section_elements", "Elements")
    if not has_sets(deck):
        wording = (
            Message(
                "report.one_element",
                "Every card is of one element, so there are no elements to compare.",
            )
            if len(deck.elements) == 1
            else Message(
                "report.own_elements",
                "No two cards share an element, so each is laid alone and there are no elements "
                "to compare.",
            )
        )
        return Section("elements", title, [wording])
    charts = [of_effects(run, run.elements, _MOST_ELEMENTS_CHARTED) for run in evidence.card_runs]
    ranked = [its for _, its in _strongest_first([run.elements for run in evidence.card_runs])]
    headings = [
        *_texts(Message("column.element", "Element")),
        *_numbers(Message("column.cards", "Cards")),
        *_effect_headings(evidence),
    ]
    headings += _texts(Message("column.high_in", "High in"), Message("report.low_in", "Low in"))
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
        Message("report.every_element", "Every element"),
        headings,
        rows,
        True,
        [*map(_reason, ranked)],
    )
    words = _with_tiers(
        deck,
        Message(
            "report.about_elements",
            "An element's effect is the average of its cards' effects, in points. It is high or "
            "low in the attributes where it stands well above or below the rest of the deck.",
        ),
    )
    return Section("elements", title, words, [*charts, table])


def faces(evidence: Evidence) -> Section:
    run = evidence.card_runs[0]
    headings = _texts(Message("column.attribute", "Attribute"))
    headings += _numbers(
        Message("column.faces", "Faces"),
        Message("report.different_values", "Different values"),
        Message("column.margin", "Margin"),
    )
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
    table = PageTable(
        Message("report.attributes", "Attributes"),
        headings + _texts(Message("column.verdict", "Verdict")),
        rows,
    )
    words = Message(
        "report.about_faces",
        "What happens when each attribute is rolled, with {players} players. The margin is the "
        "winner's average lead in rounds where several players lay cards.",
        players=run.plan.players,
    )
    return Section(
        "faces",
        Message("report.section_faces", "Faces of the die"),
        [words],
        [of_faces(run), table],
    )


def cards(evidence: Evidence) -> Section:
    runs, deck = evidence.card_runs, evidence.plan.deck
    designs = distinct_cards(deck)
    ranked = _strongest_first([run.effects._as_intended(run.effects._cards) for run in runs])
    headings = [
        *_texts(Message("column.card", "Card")),
        *_effect_headings(evidence),
        *_texts(Message("column.element", "Element")),
    ]
    headings += [
        *_texts(Message("column.tier", "Tier")) * bool(deck.tiers),
        *map(Heading, deck.attributes),
    ]
    rows = [
        [
            Cell(
                its[0]["name"],
                Message("report.copies", "{count} copies", count=copies) if copies > 1 else "",
            ),
            *_effect_cells(its),
            Cell(its[0]["element"]),
            *[Cell(its[0]["tier"] or "")] * bool(deck.tiers),
            *(Cell(exact(each), key=float(each)) for each in designs.cards[design].values),
        ]
        for design, its in ranked
        for copies in [its[0]["copies"]]
    ]
    reasons = [_reason(its) for _, its in ranked]
    table = PageTable(Message("report.every_card", "Every card"), headings, rows, True, reasons)
    tolerance = Quantity.exactly(evidence.request.tolerance, "points")
    words = _with_tiers(
        deck,
        Message(
            "report.about_cards",
            "A card's effect is how many more games in 100 than the fair share a player wins when "
            "dealt it in the opening hand. Up to {tolerance:plain} either way is fine. Verdicts "
            "go by wider intervals than those shown, which hold for all the cards at once; "
            "unclear means that the games played cannot tell.",
            tolerance=tolerance,
        ),
    )
    charts = [of_effects(run, run.cards, _MOST_CARDS_CHARTED) for run in runs]
    return Section("cards", Message("report.section_cards", "Cards"), words, [*charts, table])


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
    facts: dict[Message, Words] = {
        Message("report.program", "Program"): f"cardsim {__version__}",
        Message("report.deck", "Deck"): Message(
            "report.fingerprint",
            "{name}, fingerprint {code}",
            name=deck.name,
            code=fingerprint(deck),
        ),
        Message("fit.players", "Players"): describe_table(plan),
        Message("report.rules", "Rules"): Message(
            "report.all_rules", "{rules:clauses}", rules=[*dict.fromkeys(rules)]
        ),
        Message("report.seed", "Seed"): str(plan.seed),
        Message("report.games_played", "Games"): Message(
            "report.games_in_all",
            "{all:,} in all: {cards:,} for the card effects; {trial:,} for each other table, deck "
            "and rule, with {skill:,} more for skill; and {other:,} for each figure about the "
            "other length of game",
            **games,
        ),
        Message("report.neutral_deck", "Neutral deck"): Message(
            "report.neutral_made",
            "{count:,} cards spread evenly over {elements} elements, with random values from 1 to "
            "{highest} and one die face for each attribute",
            count=len(deck),
            **neutral,
        ),
    }
    title, words = (
        Message("report.section_reproducing", "Making this report again"),
        Message(
            "report.about_reproducing",
            "With the same deck and the same version, the same settings give the same figures.",
        ),
    )
    line = evidence.request.repeated()
    return Section("reproducing", title, [words], facts=_facts(facts), command=line)
