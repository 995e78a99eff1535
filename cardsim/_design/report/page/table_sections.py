"""The evidence on how games go at each table, and on the rule switches."""

from collections.abc import Mapping
from dataclasses import replace

from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, Option
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging import limits
from cardsim._design.judging.limits import Limit
from cardsim._design.judging.phrases import sentences
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring.lineups import JUDGE
from cardsim._design.measuring.words import verdict_word
from cardsim._design.pages.exhibits import (
    Cell,
    Chart,
    Heading,
    Mark,
    PageTable,
    Section,
    figure_cell,
)
from cardsim._design.report.charts import by_seat, by_table, with_neutral
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import (
    COMPARED,
    NOTABLE_LENGTH,
    NOTABLE_SHARE,
    TriedSwitch,
)
from cardsim._game.rules import game_named

_STAGES = 6


def _limits(evidence: Evidence, *usual: Limit) -> list[Limit]:
    """Those that this report has on the same figures."""
    return [each for each in evidence.request.limits if each.name in {its.name for its in usual}]


def _against(found: list[Limit], pairs: Mapping[int, Pair]) -> Chart:
    return with_neutral(by_table(found, pairs))


def _problem_if(*found: Limit) -> Message:
    return Message(
        "report.problem_if",
        "It is a problem if {conditions:or}.",
        conditions=[limit.described for limit in found],
    )


def seats(evidence: Evidence) -> Section:
    (limit,) = _limits(evidence, limits.SEATS)
    charts = [_against([limit], evidence.tables)]
    for players, pair in evidence.tables.items():
        fair, bound = pair.deck.fair_share, limit.bound / players
        reach = max(0, fair - bound), fair + bound
        charts.append(replace(with_neutral(by_seat(pair)), reach=reach))
    words = sentences(
        Message(
            "report.about_seats",
            "The first seat goes to the youngest player, who leads the first round. A drawn game "
            "is split between its winners. A fair share is what each seat would win if all were "
            "equal.",
        ),
        _problem_if(limit),
    )
    return Section("seats", Message("report.section_seats", "Seats"), [words], charts)


def skill(evidence: Evidence) -> Section:
    words = [
        sentences(
            Message(
                "report.about_skill",
                "One skilled player, the strategy {strategy}, meets players who move at random, "
                "and takes each seat in turn. In a game of pure luck it would win only its fair "
                "share.",
                strategy=JUDGE,
            ),
            _problem_if(limits.SKILL),
        )
    ]
    marks = [
        Mark(
            Message("report.players", "{count} players", count=n),
            own.figure("skill"),
            other.figure("skill"),
        )
        for n, (own, other) in evidence.tables.items()
    ]
    charts = [
        with_neutral(
            Chart(Message("report.chart_skill", "A skilled player's wins"), marks, "share")
        )
    ]
    charts.append(_against([limits.SKILL], evidence.tables))
    if child := [each for each in evidence.request.limits if each.name == "child_wins"]:
        words.append(
            sentences(
                Message(
                    "report.about_child",
                    'A child is played by the strategy "child", and an adult by the skilled '
                    "player.",
                ),
                _problem_if(*child),
            )
        )
        charts.append(_against(child, evidence.tables))
    return Section("skill", Message("report.section_skill", "Skill and luck"), words, charts)


def length(evidence: Evidence) -> Section:
    charts = []
    for pairs in (evidence.tables, evidence.other_mode):
        game = game_named(pairs[evidence.plan.players].deck.plan.rules)
        figures = [_limits(evidence, limits.DURATION), [limits.BREVITY]]
        if any(trial.figure("unfinished").value for pair in pairs.values() for trial in pair):
            figures.append([limits.UNFINISHED])
        for chart in (_against(found, pairs) for found in figures):
            title = Message("report.chart_of_game", "{title}: {game}", title=chart.title, game=game)
            charts.append(replace(chart, title=title))
    found = _limits(evidence, limits.BREVITY, limits.DURATION, limits.UNFINISHED)
    pace, cap = intent_of(evidence.plan.deck).pace, evidence.plan.rules.max_rounds
    words = sentences(
        Message(
            "report.about_length",
            "Minutes assume {seconds:g} seconds a turn. A full game is stopped after round "
            "{round:,}, and counts with the length that it had then.",
            seconds=pace,
            round=cap,
        ),
        _problem_if(*found),
    )
    return Section("length", Message("report.section_length", "Length"), [words], charts)


def ties(evidence: Evidence) -> Section:
    found = _limits(evidence, limits.TIES, limits.DRAWS)
    words = sentences(
        Message(
            "report.about_ties",
            "A tied round is settled by drawing cards. A drawn game ends with several players on "
            "the highest score.",
        ),
        _problem_if(*found),
    )
    charts = [_against([limit], evidence.tables) for limit in found]
    return Section("ties", Message("report.section_ties", "Ties and draws"), [words], charts)


def comebacks(evidence: Evidence) -> Section:
    players = evidence.plan.players
    own, neutral = evidence.tables[players]
    stages = (own.round_at(part / _STAGES) for part in range(_STAGES))
    charts = [_against([limits.COMEBACKS], evidence.tables)]
    if marks := [
        Mark(
            Message("report.round", "Round {round}", round=n),
            own.comebacks[n],
            neutral.comebacks.get(n),
        )
        for n in sorted({after for after in stages if after is not None})
    ]:
        title = Message(
            "report.chart_stages",
            "Comebacks after each round, with {players} players",
            players=players,
        )
        charts.append(with_neutral(Chart(title, marks, "share")))
    words = sentences(
        Message(
            "report.about_comebacks",
            "A comeback is a win by anybody but the player who was alone in front. Only games "
            "that go on past that round, and finish, are counted. Halfway is the middle of an "
            "average game.",
        ),
        _problem_if(limits.COMEBACKS),
    )
    return Section("comebacks", Message("report.section_comebacks", "Comebacks"), [words], charts)


def switches(evidence: Evidence) -> Section:
    share, part = (
        Quantity.exactly(NOTABLE_SHARE, "points"),
        Quantity.exactly(NOTABLE_LENGTH, "share"),
    )
    words = Message(
        "report.about_switches",
        "Each rule is changed on its own, and the same deals are played again. The first row "
        "gives the figures as they are, and the others what changes: shares in points, lengths in "
        "rounds and minutes. A change matters, and is marked, if it is surely over {share:plain} "
        "point of a share or {part:plain} of a length. A rule may matter more to people who use "
        "it in ways that these strategies do not.",
        share=share,
        part=part,
    )
    tables = [_switch_table(evidence.tables[n].deck, some) for n, some in evidence.switches.items()]
    return Section(
        "switches", Message("report.section_switches", "Changes of rule"), [words], tables
    )


def _switch_table(base: Trial, found: list[TriedSwitch]) -> PageTable:
    units = {name: base.measures[name].unit for name in COMPARED if name in base.measures}
    now = [figure_cell(base.figure(name), unit) for name, unit in units.items()]
    rows = [[Cell(Message("report.as_it_is", "As it is")), Cell(""), *now]]
    for switch in found:
        changes = [
            figure_cell(each.interval(), units[name], True, "notable" * (name in switch.notable))
            for name, each in switch.changes.items()
        ]
        name = Cell(switch.meaning, Option("rules", switch.setting).flag)
        rows.append([name, Cell(verdict_word(switch.verdict)), *changes])
    headings = [
        Heading(code, "text")
        for code in (Message("report.rule", "Rule"), Message("column.verdict", "Verdict"))
    ]
    headings += [Heading(COMPARED[name]) for name in units]
    return PageTable(
        Message("report.players", "{count} players", count=base.plan.players), headings, rows
    )
