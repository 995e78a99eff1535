"""The sections of evidence on a report's page."""

import hashlib
import json
from collections.abc import Sequence

from cardsim._common.formatting import Quantity, exact
from cardsim._common.messages import Message, Option, sentences
from cardsim._common.version import __version__
from cardsim._design.effects.document import CARD, CARDS, ELEMENT, TIER, face_blocks
from cardsim._design.effects.verdicts import CardRow, EffectRow, ElementRow, uneven
from cardsim._design.goal_words import past, words_for
from cardsim._design.phrases import VERDICT_WORDS
from cardsim._design.report import charts
from cardsim._design.report.evidence import NEUTRAL_ELEMENTS, NEUTRAL_HIGHEST, Evidence
from cardsim._design.report.switches import NOTABLE_LENGTH, NOTABLE_SHARE, TriedSwitch
from cardsim._design.tables import describe_table
from cardsim._document.blocks import Block, Cell, Command, Facts, Row, Section, Table, figure_cell
from cardsim._document.pictures import Chart
from cardsim._game.deck import deck_to_data, intent_of
from cardsim._game.rules import SWITCHES, game_named, meaning
from cardsim._measure.estimates import UNKNOWN
from cardsim._measure.metrics import METRICS
from cardsim._measure.trials import JUDGE, Trials

_MOST_ELEMENTS_CHARTED, _MOST_CARDS_CHARTED = 20, 10
_ELEMENTS = Message("report.section_elements", "Elements")
_ABOUT_TIERS = Message(
    "report.about_tiers",
    "This deck has tiers, so each card's effect is given less the average of its tier.",
)


def sections(evidence: Evidence, reading: Sequence[Message]) -> list[Section]:
    main = evidence.card_runs[0]
    faces = [_exhibits(charts.of_faces(main)), *face_blocks(main)]
    return [
        _reading(evidence, reading),
        *_goals(evidence),
        _all_figures(evidence),
        _elements(evidence),
        Section(faces, title=Message("report.section_faces", "Faces of the die"), anchor="faces"),
        _cards(evidence),
        _switches(evidence),
        _reproducing(evidence),
    ]


def _exhibits(*blocks: Block) -> Section:
    return Section(blocks, "exhibits")


def _reading(evidence: Evidence, reading: Sequence[Message]) -> Section:
    deck, run = evidence.plan.deck, evidence.card_runs[0]
    ranges = []
    for name, *values in zip(deck.attributes, *(card.values for card in deck.cards), strict=True):
        span = Message(
            "common.range", "{low} to {high}", low=exact(min(values)), high=exact(max(values))
        )
        ranges.append(f"{name} ({span})")
    facts = Facts(
        {
            CARDS: Message(
                "report.different_cards",
                "{cards:,} in all, {count:,} different",
                cards=len(deck),
                count=len(run.cards),
            ),
            _ELEMENTS: Message(
                "report.element_sizes",
                "{sizes:and 30}",
                sizes=[f"{row.label} ({row.copies})" for row in run.elements],
            ),
            Message("report.attributes", "Attributes"): ", ".join(ranges),
            Message("report.die", "Die"): ", ".join(
                f"{face}: {name}" for face, name in enumerate(deck.die, 1)
            ),
        }
    )
    warning = Message("report.about_reading", "Check this first: every figure rests on it.")
    title = Message("report.section_reading", "How the deck was read")
    return Section([warning, *reading, facts], title=title, anchor="reading")


def _goals(evidence: Evidence) -> list[Section]:
    """A section for each topic, with a chart of each of its goals."""
    plan, tables = evidence.plan, evidence.tables
    topics = {
        "seats": (
            Message("report.section_seats", "Seats"),
            Message(
                "report.about_seats",
                "The first seat goes to the youngest player, who leads the first round. A drawn "
                "game is split between its winners. A fair share is what each seat would win if "
                "all were equal.",
            ),
        ),
        "skill": (
            Message("report.section_skill", "Skill and luck"),
            Message(
                "report.about_skill",
                "One skilled player, the strategy {strategy}, meets players who move at random, "
                "and takes each seat in turn. In a game of pure luck it would win only its fair "
                "share.",
                strategy=JUDGE,
            ),
        ),
        "length": (
            Message("report.section_length", "Length"),
            Message(
                "report.about_length",
                "Minutes assume {seconds:g} seconds a turn. A full game is stopped after round "
                "{round:,}, and counts with the length that it had then.",
                seconds=intent_of(plan.deck).pace,
                round=plan.rules.max_rounds,
            ),
        ),
        "ties": (
            Message("report.section_ties", "Ties and draws"),
            Message(
                "report.about_ties",
                "A tied round is settled by drawing cards. A drawn game ends with several players "
                "on the highest score.",
            ),
        ),
        "comebacks": (
            Message("report.section_comebacks", "Comebacks"),
            Message(
                "report.about_comebacks",
                "A comeback is a win by anybody but the player who was alone in front. Only games "
                "that go on past that round, and finish, are counted. Halfway is the middle of an "
                "average game.",
            ),
        ),
    }
    about_child = Message(
        "report.about_child",
        'A child is played by the strategy "child", and an adult by the skilled player.',
    )
    rules, made = [trial.plan.rules for trial in tables.own.values()], []
    for topic, (title, about) in topics.items():
        goals = [
            goal
            for goal in evidence.study.goals
            if words_for(goal).topic == topic and goal.metric.matters_under(rules)
        ]
        drawn = [charts.by_table(goal, tables) for goal in goals]
        if topic == "seats":
            drawn += [_seats_up_close(evidence, players, goals[0].high) for players in tables.own]
        if topic == "skill" and intent_of(plan.deck).child_wins:
            about = sentences(about, about_child)
        conditions = [past(goal, end) for goal in goals for end in goal.ends]
        limits = Message(
            "report.problem_if", "It is a problem if {conditions:or}.", conditions=conditions
        )
        blocks: list[Block] = [
            sentences(about, limits),
            _exhibits(*map(charts.with_neutral, drawn)),
        ]
        made.append(Section(blocks, title=title, anchor=topic))
    return made


def _seats_up_close(evidence: Evidence, players: int, largest_gap: float) -> Chart:
    fair = evidence.tables.own[players].fair_share
    span = fair * (1 - largest_gap), fair * (1 + largest_gap)
    return charts.by_seat(evidence.tables, players)._replace(span=span)


def _all_figures(evidence: Evidence) -> Section:
    blocks = [_figure_table(tables.own) for tables in (evidence.tables, evidence.other_mode)]
    return Section(blocks, title=Message("page.all_figures", "All the figures"), anchor="figures")


def _figure_table(trials: Trials) -> Table:
    rules, rows = [trial.plan.rules for trial in trials.values()], []
    for metric in METRICS:
        cells: Row = {
            charts.table_named(size): None
            if metric.of(trial) is UNKNOWN
            else figure_cell(metric.brief(trial))
            for size, trial in trials.items()
        }
        if any(cells.values()) and metric.matters_under(rules):
            rows.append({Message("column.measure", "Measure"): metric.label} | cells)
    return Table(rows, Message("report.in_the_game", "In the {game}", game=game_named(rules[0])))


def _effect_table(evidence: Evidence, title: Message, by_run: list[Sequence[EffectRow]]) -> Table:
    """A row for each card or element, the strongest first, with its effect at every table."""
    rows, reasons = [], []
    for at_tables in sorted(zip(*by_run, strict=True), key=lambda same: -same[0].value):
        name, facts = _described(evidence, at_tables[0])
        for run, row in zip(evidence.card_runs, at_tables, strict=True):
            effect = Message("report.effect_with", "Effect, {players} players", players=run.players)
            verdict = Message(
                "report.verdict_with", "Verdict, {players} players", players=run.players
            )
            tone = row.standing if uneven([row]) else ""
            name |= {
                effect: figure_cell(row.brief),
                verdict: Cell(VERDICT_WORDS[row.standing], tone=tone),
            }
        rows.append(name | facts)
        # Only a fault needs explaining.
        reasons.append(next((sentences(*row.judged.reason) for row in uneven(at_tables)), None))
    return Table(rows, title, is_sortable=True, remarks=reasons)


def _described(evidence: Evidence, row: EffectRow) -> tuple[Row, Row]:
    """The cells that go before its effects, and those that go after."""
    if isinstance(row, ElementRow):
        return {ELEMENT: row.label, CARDS: row.copies}, {
            Message("column.high_in", "High in"): ", ".join(row.high_in),
            Message("report.low_in", "Low in"): ", ".join(row.low_in),
        }
    assert isinstance(row, CardRow)
    deck, facts = evidence.plan.deck, Row({ELEMENT: row.card.element})
    if deck.tiers:
        facts[TIER] = row.card.tier
    facts.update(zip(deck.attributes, row.card.values, strict=True))
    copies = Message("report.copies", "{count} copies", count=row.copies) if row.copies > 1 else ""
    return {CARD: Cell(row.label, under=copies)}, facts


def _elements(evidence: Evidence) -> Section:
    runs = evidence.card_runs
    if not runs[0].has_sets:
        why = Message(
            "report.own_elements",
            "No two cards share an element, so each is laid alone and there are no elements to "
            "compare.",
        )
        if len(runs[0].elements) == 1:
            why = Message(
                "report.one_element",
                "Every card is of one element, so there are no elements to compare.",
            )
        return Section([why], title=_ELEMENTS, anchor="elements")
    about = Message(
        "report.about_elements",
        "An element's effect is the average of its cards' effects, in points. It is high or "
        "low in the attributes where it stands well above or below the rest of the deck.",
    )
    every = Message("report.every_element", "Every element")
    blocks: list[Block] = [
        sentences(about, _ABOUT_TIERS if runs[0].tiers else None),
        _exhibits(*(charts.of_effects(run, run.elements, _MOST_ELEMENTS_CHARTED) for run in runs)),
        _effect_table(evidence, every, [run.elements for run in runs]),
    ]
    return Section(blocks, title=_ELEMENTS, anchor="elements")


def _cards(evidence: Evidence) -> Section:
    runs = evidence.card_runs
    about = Message(
        "report.about_cards",
        "A card's effect is how many more games in 100 than the fair share a player wins when "
        "dealt it in the opening hand. Up to {tolerance:plain} either way is fine. Verdicts "
        "go by wider intervals than those shown, which hold for all the cards at once; "
        "unclear means that the games played cannot tell.",
        tolerance=Quantity.exactly(evidence.study.tolerance, "points"),
    )
    every = Message("report.every_card", "Every card")
    blocks: list[Block] = [
        sentences(about, _ABOUT_TIERS if runs[0].tiers else None),
        _exhibits(*(charts.of_effects(run, run.cards, _MOST_CARDS_CHARTED) for run in runs)),
        _effect_table(evidence, every, [run.cards for run in runs]),
    ]
    return Section(blocks, title=Message("report.section_cards", "Cards"), anchor="cards")


def _switches(evidence: Evidence) -> Section:
    about = Message(
        "report.about_switches",
        "Each rule is changed on its own, and the same deals are played again. The table gives "
        "what changes: shares in points, lengths in rounds and minutes. A change matters, and is "
        "marked, if it is surely over {share:plain} point of a share or {part:plain} of a length. "
        "A rule may matter more to people who use it in ways that these strategies do not.",
        share=Quantity.exactly(NOTABLE_SHARE, "points"),
        part=Quantity.exactly(NOTABLE_LENGTH, "share"),
    )
    blocks: list[Block] = [
        Table([_switch_cells(switch) for switch in switches], charts.table_named(players))
        for players, switches in evidence.switches.items()
    ]
    title = Message("report.section_switches", "Changes of rule")
    return Section([about, *blocks], title=title, anchor="switches")


def _switch_cells(switch: TriedSwitch) -> Row:
    cells: Row = {
        Message("report.rule", "Rule"): Cell(
            switch.meaning, under=Option("rules", switch.setting).flag
        ),
        Message("column.verdict", "Verdict"): VERDICT_WORDS[switch.verdict],
    }
    for name, change in switch.changes.items():
        size = change.metric.shown(change.difference)._replace(signed=True)
        cells[change.metric.label] = figure_cell(size, "notable" if name in switch.notable else "")
    return cells


def _reproducing(evidence: Evidence) -> Section:
    plan, deck = evidence.plan, evidence.plan.deck
    content = {name: deck_to_data(deck)[name] for name in ("attributes", "die", "cards")}
    fingerprint = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
    own, other = evidence.tables.own[plan.players], evidence.other_mode.own[plan.players]
    rules = dict.fromkeys(
        meaning(name, getattr(plan.rules, name))
        for name, switch in SWITCHES.items()
        if switch.has_effect(plan.rules)
    )
    facts = Facts(
        {
            Message("report.program", "Program"): f"cardsim {__version__}",
            Message("report.deck", "Deck"): Message(
                "report.fingerprint", "{name}, fingerprint {code}", name=deck.name, code=fingerprint
            ),
            Message("fit.players", "Players"): describe_table(plan.names),
            Message("report.rules", "Rules"): Message(
                "report.all_rules", "{rules:clauses}", rules=list(rules)
            ),
            Message("report.seed", "Seed"): str(plan.seed),
            Message("report.games_played", "Games"): Message(
                "report.games_in_all",
                "{all:,} in all: {cards:,} for the card effects; {trial:,} for each other table, "
                "deck and rule, with {skill:,} more for skill; and {other:,} for each figure about "
                "the other length of game",
                all=evidence.all_games,
                cards=evidence.card_runs[0].trial.totals.games,
                trial=own.totals.games,
                skill=own.skill and own.skill.games,
                other=other.totals.games,
            ),
            Message("report.neutral_deck", "Neutral deck"): Message(
                "report.neutral_made",
                "{count:,} cards spread evenly over {elements} elements, with random values from 1 "
                "to {highest} and one die face for each attribute",
                count=len(deck),
                elements=min(NEUTRAL_ELEMENTS, len(deck)),
                highest=NEUTRAL_HIGHEST,
            ),
        }
    )
    about = Message(
        "report.about_reproducing",
        "With the same deck and the same version, the same settings give the same figures.",
    )
    title = Message("report.section_reproducing", "Making this report again")
    return Section(
        [about, Command(evidence.study.repeated()), facts], title=title, anchor="reproducing"
    )
