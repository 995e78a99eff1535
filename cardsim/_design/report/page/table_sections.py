"""The evidence on how games go at each table, and on the rule switches."""

from collections.abc import Callable

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Unit, percent, plain_figure
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging import limits
from cardsim._design.judging.limits import Limit
from cardsim._design.judging.phrases import seat_place
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring.lineups import JUDGE
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import (
    COMPARED,
    NOTABLE_LENGTH,
    NOTABLE_SHARE,
    TriedSwitch,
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

_STAGES = 6
_SEATS = ("First seat", "Second seat", "Third seat", "Fourth seat", "Fifth seat", "Last seat")
_GAMES = {"short": "Short game", "full": "Full game"}


def _by_table(
    title: str, pairs: dict[int, Pair], figure: Callable[[Trial], Estimate], unit: Unit
) -> Chart:
    marks = [Mark(f"{n} players", figure(own), figure(other)) for n, (own, other) in pairs.items()]
    return Chart(title, marks, unit)


def _limits(evidence: Evidence, *usual: Limit) -> list[Limit]:
    """Those that this report has on the same figures."""
    return [each for each in evidence.request.limits if each.name in {its.name for its in usual}]


def _against(found: list[Limit], title: str, pairs: dict[int, Pair]) -> Chart:
    """`found` has one limit, or the two ends of a range."""
    marks = [
        mark._replace(tone="bad" * any(each.is_broken(mark.estimate) for each in found))
        for mark in _by_table(title, pairs, found[0].figure, found[0].unit).marks
    ]
    if len(found) > 1:
        return Chart(title, marks, found[0].unit, None, (found[0].bound, found[1].bound))
    return Chart(title, marks, found[0].unit, found[0].bound, (0, found[0].bound))


def _problem_if(*found: Limit) -> str:
    conditions = ", or ".join(str(limit.described) for limit in found)
    return f"It counts as a problem if {conditions}."


def seats(evidence: Evidence) -> Section:
    title = "Best seat less worst seat, as a part of a fair share"
    (limit,) = _limits(evidence, limits.SEATS)
    charts = [_against([limit], title, evidence.tables)]
    for players, (own, neutral) in evidence.tables.items():
        marks = [
            Mark(_SEATS[seat_place(seat, players)], *shares)
            for seat, shares in enumerate(zip(own.seats, neutral.seats, strict=True))
        ]
        fair, bound = own.fair_share, limit.bound / players
        title = f"Wins with {players} players (fair share {percent(fair)})"
        charts.append(Chart(title, marks, "share", fair, (max(0, fair - bound), fair + bound)))
    words = (
        "The first seat goes to the youngest player, who leads the first round. A drawn game is "
        f"split between its winners. {_problem_if(limit)}"
    )
    return Section("seats", "Seat fairness", [words], charts)


def skill(evidence: Evidence) -> Section:
    words = (
        f"One skilled player, {JUDGE}, meets players who move at random, and takes each seat in "
        f"turn. In a game of pure luck it would win only its fair share. "
        f"{_problem_if(limits.SKILL)}"
    )
    charts = [
        _by_table("Wins of the skilled player", evidence.tables, _skill, "share"),
        _against([limits.SKILL], "Its lead over a fair share, in points", evidence.tables),
    ]
    if child := [each for each in evidence.request.limits if each.name == "child_wins"]:
        words += f" A child is played by the strategy child. {_problem_if(*child)}"
        charts.append(_against(child, "How often a child beats an adult", evidence.tables))
    return Section("skill", "Skill against luck", [words], charts)


def _skill(trial: Trial) -> Estimate:
    return trial.figure("skill")


def length(evidence: Evidence) -> Section:
    charts, minutes = [], _limits(evidence, limits.DURATION)
    for pairs in (evidence.tables, evidence.other_mode):
        game = _GAMES[pairs[evidence.plan.players].deck.plan.rules.mode]
        charts.append(_against(minutes, f"{game}: average minutes", pairs))
        charts.append(_against([limits.BREVITY], f"{game}: average rounds", pairs))
        if any(trial.figure("unfinished").value for pair in pairs.values() for trial in pair):
            charts.append(_against([limits.UNFINISHED], f"{game}: unfinished", pairs))
    found = _limits(evidence, limits.BREVITY, limits.DURATION, limits.UNFINISHED)
    words = (
        f"Minutes assume {intent_of(evidence.plan.deck).pace:g} seconds a turn. A full game "
        f"is stopped after {evidence.plan.rules.max_rounds:,} rounds, and counts with the length "
        f"it had then. {_problem_if(*found)}"
    )
    return Section("length", "Length", [words], charts)


def ties(evidence: Evidence) -> Section:
    words = (
        "A tied round is settled by drawing cards. A drawn game ends with several players on the "
        f"highest score. {_problem_if(*_limits(evidence, limits.TIES, limits.DRAWS))}"
    )
    charts = [
        _against(_limits(evidence, limits.TIES), "Tied rounds", evidence.tables),
        _against([limits.DRAWS], "Drawn games", evidence.tables),
    ]
    return Section("ties", "Ties", [words], charts)


def comebacks(evidence: Evidence) -> Section:
    players = evidence.plan.players
    own, neutral = evidence.tables[players]
    stages = (own.round_at(part / _STAGES) for part in range(_STAGES))
    shown = sorted({after for after in stages if after is not None})
    charts = [_against([limits.COMEBACKS], "Comebacks from about halfway", evidence.tables)]
    if marks := [Mark(f"Round {n}", own.comebacks[n], neutral.comebacks.get(n)) for n in shown]:
        charts.append(Chart(f"Comebacks as the game goes on, {players} players", marks, "share"))
    words = (
        "A comeback is a win by anybody but the player who was alone in front. Only games that go "
        "on past that round, and finish, are counted. Halfway is the round nearest the middle of "
        f"an average game. {_problem_if(limits.COMEBACKS)}"
    )
    return Section("comebacks", "Comebacks", [words], charts)


def switches(evidence: Evidence) -> Section:
    words = (
        "Each switch is turned on its own, and the same deals are played again. The first row "
        "gives the figures as they are, and the others what changes: shares in points, lengths "
        f"in rounds and minutes. A change matters, and is marked, if it is surely over "
        f"{plain_figure(NOTABLE_SHARE, 'points')} point, or {percent(NOTABLE_LENGTH, 0)} of a "
        "length. A switch may matter more to people who use it in ways that these "
        "strategies do not."
    )
    tables = [_switch_table(evidence.tables[n].deck, some) for n, some in evidence.switches.items()]
    return Section("switches", "Which rule switches matter", [words], tables)


def _switch_table(base: Trial, found: list[TriedSwitch]) -> PageTable:
    units = {name: base.measures[name].unit for name in COMPARED if name in base.measures}
    now = [figure_cell(base.figure(name), unit) for name, unit in units.items()]
    rows = [[Cell("As it is"), Cell(""), *now]]
    for switch in found:
        changes = [
            figure_cell(each.interval(), units[name], True, "notable" * (name in switch.notable))
            for name, each in switch.changes.items()
        ]
        rows.append([Cell(switch.setting, str(switch.meaning)), Cell(switch.verdict), *changes])
    headings = [Heading("Switch", "text"), Heading("Verdict", "text")]
    headings += [Heading(COMPARED[name]) for name in units]
    return PageTable(f"With {base.plan.players} players", headings, rows)
