"""The sections of evidence on a report's page."""

from collections.abc import Iterator, Sequence

from cardsim._common import (
    Message,
    Option,
    Quantity,
    Words,
    __version__,
    exact,
    is_in_workbench,
    sentences,
)
from cardsim._document import Cell, Command, Document, Facts, Row, Section, Table, figure_cell
from cardsim._game import Deck, game_named, intent_of, meaning
from cardsim._measure import JUDGE, METRICS, UNKNOWN, Trials

from ..effects.document import face_blocks, naming_cells
from ..effects.verdicts import CardRow, uneven
from ..phrases import VERDICT_WORDS, past, words_for
from ..tables import goals_of
from .evidence import NOTABLE_LENGTH, NOTABLE_SHARE, Evidence, TriedSwitch
from .finding import effect_chart, face_chart, goal_chart, seat_chart, table_named

_DECKS = Message("This deck"), Message("Neutral")


def sections(evidence: Evidence, reading: Sequence[Message]) -> Iterator[Section]:
    main = evidence.card_runs[0]
    yield _reading(main.deck, reading)
    yield from _goals(evidence)
    figures = [_figure_table(tables.own) for tables in (evidence.tables, evidence.other_mode)]
    yield Section(figures, title=Message("All the figures"), anchor="figures")

    about_elements = Message(
        "An element's effect is the average of its cards' effects, in points. It is high or "
        "low in the attributes where it stands well above or below the rest of the deck.",
    )
    if main.has_sets:
        title = Message("Elements")
        yield _effects(evidence, "elements", title, about_elements)
    faces = [Section([face_chart(main)], "exhibits"), *face_blocks(main)]
    yield Section(faces, title=Message("Faces of the die"), anchor="faces")
    about_cards = Message(
        "A card's effect is how many more games in 100 than the fair share a player wins when "
        "dealt it in the opening hand. Up to {tolerance:plain} either way is fine. Verdicts "
        "go by wider intervals than those shown, which hold for all the cards at once; "
        "unclear means that the games played cannot tell.",
        tolerance=Quantity.exactly(main.tolerance, "points"),
    )
    yield _effects(evidence, "cards", Message("Cards"), about_cards)
    yield _switches(evidence)

    about_reproducing = Message(
        "In the deck's folder, with cardsim {version}, this gives the same figures:",
        version=__version__,
    )
    title = Message("Making this report again")
    line = Command(evidence.study.repeated())
    if not is_in_workbench():
        yield Section([about_reproducing, line], title=title, anchor="reproducing")


def _reading(deck: Deck, reading: Sequence[Message]) -> Section:
    facts: dict[Words, Words] = {Message("Die"): ", ".join(deck.die)}
    for name, *values in zip(deck.attributes, *(card.values for card in deck.cards), strict=True):
        facts[name] = Message(
            "common.range", "{low} to {high}", low=exact(min(values)), high=exact(max(values))
        )
    warning = Message("Check this first: every figure rests on it.")
    title = Message("How the deck was read")
    return Section([warning, *reading, Facts(facts)], title=title, anchor="reading")


def _goals(evidence: Evidence) -> Iterator[Section]:
    """A section for each topic, with a chart of each of its goals."""
    plan = evidence.plan
    tables = evidence.tables
    topics = {
        "seats": (
            Message("Seats"),
            Message(
                "The first seat goes to the youngest player, who leads the first round. A drawn "
                "game is split between its winners. A fair share is what each seat would win if "
                "all were equal.",
            ),
        ),
        "skill": (
            Message("Skill and luck"),
            Message(
                "One skilled player, the strategy {strategy}, meets players who move at random, "
                "and takes each seat in turn. In a game of pure luck it would win only its fair "
                "share.",
                strategy=JUDGE,
            ),
        ),
        "length": (
            Message("Length"),
            Message(
                "Minutes assume {seconds:g} seconds a turn. A full game is stopped after round "
                "{round:,}, and counts with the length that it had then.",
                seconds=intent_of(plan.deck).pace,
                round=plan.rules.max_rounds,
            ),
        ),
        "feel": (
            Message("At the table"),
            Message(
                "A player who has no cards left sits out. A turn has a real choice if there is "
                "more than one legal move.",
            ),
        ),
        "ties": (
            Message("report.section_ties", "Ties and draws"),
            Message(
                "A tied round is settled by drawing cards. A drawn game ends with several players "
                "on the highest score.",
            ),
        ),
        "comebacks": (
            Message("Comebacks"),
            Message(
                "A comeback is a win by anybody but the player who was alone in front. Only games "
                "that go on past that round, and finish, are counted. Halfway is the middle of an "
                "average game.",
            ),
        ),
    }
    about_child = Message(
        'A child is played by the strategy "child", and an adult by the skilled player.',
    )
    rules = [trial.plan.rules for trial in tables.own.values()]
    for topic, (title, about) in topics.items():
        goals = [
            goal
            for goal in goals_of(plan)
            if words_for(goal).topic == topic and goal.metric.matters_under(rules)
        ]
        drawn = [goal_chart(goal, tables) for goal in goals]
        if topic == "seats":
            drawn += [seat_chart(tables, players) for players in tables.own]
        if topic == "skill" and intent_of(plan.deck).child_wins:
            about = sentences(about, about_child)
        conditions = [past(goal, end) for goal in goals for end in goal.ends]
        limits = Message("It is a problem if {conditions:or}.", conditions=conditions)
        exhibits = Section([chart._replace(sides=_DECKS) for chart in drawn], "exhibits")
        yield Section([sentences(about, limits), exhibits], title=title, anchor=topic)


def _figure_table(trials: Trials) -> Table:
    rules = [trial.plan.rules for trial in trials.values()]
    rows = []
    for metric in METRICS:
        cells: Row = {
            table_named(size): None
            if metric.of(trial) is UNKNOWN
            else figure_cell(metric.brief(trial))
            for size, trial in trials.items()
        }
        if any(cells.values()) and metric.matters_under(rules):
            rows.append({Message("Measure"): metric.label} | cells)
    return Table(rows, Message("In the {game}", game=game_named(rules[0])))


def _effects(evidence: Evidence, topic: str, title: Message, about: Message) -> Section:
    """Of "cards" or "elements": charts, and a row for each with its effect at every table."""
    by_run = [getattr(run, topic) for run in evidence.card_runs]
    rows = []
    reasons = []
    for at_tables in sorted(zip(*by_run, strict=True), key=lambda same: -same[0].value):
        first = at_tables[0]
        cells = naming_cells(first)
        for run, row in zip(evidence.card_runs, at_tables, strict=True):
            effect = Message("Effect, {players} players", players=run.players)
            verdict = Message("Verdict, {players} players", players=run.players)
            tone = row.standing if uneven([row]) else ""
            cells |= {
                effect: figure_cell(row.brief),
                verdict: Cell(VERDICT_WORDS[row.standing], tone=tone),
            }
        if isinstance(first, CardRow):
            cells.update(zip(evidence.plan.deck.attributes, first.card.values, strict=True))
        else:
            cells[Message("High in")] = ", ".join(first.high_in)
            cells[Message("Low in")] = ", ".join(first.low_in)
        rows.append(cells)
        # Only a fault needs explaining.
        reasons.append(next((sentences(*row.judged.reason) for row in uneven(at_tables)), None))
    about_tiers = Message(
        "This deck has tiers, so each card's effect is given less the average of its tier.",
    )
    blocks: Document = [
        sentences(about, about_tiers if evidence.plan.deck.tiers else None),
        Section(list(map(effect_chart, evidence.card_runs, by_run)), "exhibits"),
        Table(rows, title, is_sortable=True, remarks=reasons),
    ]
    return Section(blocks, title=title, anchor=topic)


def _switches(evidence: Evidence) -> Section:
    about = Message(
        "Each rule is changed on its own, and the same deals are played again. The table gives "
        "what changes: shares in points, lengths in rounds and minutes. A change matters, and is "
        "marked, if it is surely over {share:plain} point of a share or {part:plain} of a length. "
        "A rule may matter more to people who use it in ways that these strategies do not.",
        share=Quantity.exactly(NOTABLE_SHARE, "points"),
        part=Quantity.exactly(NOTABLE_LENGTH, "share"),
    )
    blocks = [
        Table([_switch_cells(switch) for switch in switches], table_named(players))
        for players, switches in evidence.switches.items()
    ]
    title = Message("Changes of rule")
    return Section([about, *blocks], title=title, anchor="switches")


def _switch_cells(switch: TriedSwitch) -> Row:
    rule = switch.setting.partition("=")[0]
    in_words = meaning(rule, getattr(switch.trial.plan.rules, rule))
    flag = "" if is_in_workbench() else Option("rules", switch.setting).flag
    cells: Row = {
        Message("Rule"): Cell(in_words, under=flag),
        Message("Verdict"): VERDICT_WORDS[switch.verdict],
    }
    for name, change in switch.changes.items():
        size = change.metric.shown(change.difference)._replace(signed=True)
        cells[change.metric.label] = figure_cell(size, "notable" if name in switch.notable else "")
    return cells
