"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence.

Its document is a first screen, the findings, the plan, and then the sections of evidence.
"""

import numbers
from collections.abc import Sequence
from pathlib import Path

from cardsim._common import Data, Message, PathLike, in_language, notify, write_each, write_new_file
from cardsim._deck_io.editing import edited_copy
from cardsim._document import (
    Contents,
    Document,
    Findings,
    Result,
    Section,
    as_page,
    checked_page_path,
    checked_path,
    plain_data,
    with_codes,
)
from cardsim._game import Deck, Intent, intent_of
from cardsim._measure import CHILD_WINS, ROUNDS, Trial, figures_of
from cardsim._requests import ReportRequest
from cardsim._running import Runner, job

from .. import tables
from ..balance.allowed_edits import broken_rules
from ..balance.job import checked_edits
from ..effects.job import CardEffects, checked_tolerance
from ..phrases import ABOUT_FIGURES, describe_game, describe_goals
from .about_cards import card_findings
from .about_plan import first_screen, plan_data, whole_plan
from .about_play import play_findings
from .advice import Advice, find_advice
from .evidence import Evidence, Study, Tables, gather
from .finding import LEVELS, in_order
from .sections import sections


class Report(Result):
    """What `cardsim.report` found. It prints as its plan and its findings."""

    def __init__(self, advice: Advice, reading: Sequence[Message]) -> None:
        """`reading` says how the deck's file was read."""
        self._advice = advice
        self._evidence = advice.evidence
        self._reading = reading
        findings = [*card_findings(self._evidence, advice), *play_findings(self._evidence, advice)]
        self._findings = in_order(findings, cards_lead=bool(self._evidence.plan.deck.tiers))
        self._applied: Path | None = None

    @property
    def deck(self) -> Deck:
        """The deck after the plan, with its rules and goals."""
        return self._advice.trials[self._evidence.plan.players].plan.deck

    @property
    def html(self) -> str:
        """The whole page."""
        deck = self._evidence.plan.deck
        title = Message("report.title", "Report on {name}", name=intent_of(deck).title or deck.name)
        with in_language(self._language):
            return as_page(title, self._document())

    def summary(self) -> Data:
        """The findings and the figures, as `cardsim report --json` gives them."""
        evidence = self._evidence
        advice = self._advice
        commands = advice.commands(self._applied)
        switches = [
            {
                "players": players,
                "rule": switch.setting,
                "verdict": switch.verdict,
                "matters_for": switch.notable,
                "changes": {
                    name: change.difference.data() for name, change in switch.changes.items()
                },
            }
            for players, tried in evidence.switches.items()
            for switch in tried
        ]
        return plain_data(
            {
                **tables.settings_data(evidence.plan, evidence.card_runs[0].trial.totals.games),
                "all_games": evidence.all_games,
                "tolerance": evidence.study.tolerance,
                "goals": intent_of(evidence.plan.deck).goals_data(),
                "reproduce": evidence.study.repeated(),
                "findings": [finding.data(*commands) for finding in self._findings],
                "plan": plan_data(advice),
                "tables": _tables_data(evidence.tables),
                "other_mode": _tables_data(evidence.other_mode),
                "card_effects": [CardEffects(run).summary() for run in evidence.card_runs],
                "switches": switches,
                **with_codes(self._reading, "reading", "reading_codes"),
            }
        )

    def save(self, path: PathLike) -> None:
        """Write the page to a new .html file."""
        with in_language(self._language):
            write_new_file(checked_page_path(path), self.html.encode())

    def apply(self, path: PathLike) -> None:
        """Carry out the plan: write a new .toml description, and the edited deck beside it."""
        with in_language(self._language):
            path = _checked_description(self._evidence.plan.deck, path)
            for note in self._advice.write(path):
                notify(note)
        self._applied = path

    def _document(self) -> Document:
        evidence = self._evidence
        findings = self._findings
        groups = [
            Findings(
                title, level, [finding.item() for finding in findings if finding.level == level]
            )
            for level, title in LEVELS.items()
        ]
        evidence_sections = list(sections(evidence, self._reading))
        return [
            first_screen(self._advice, findings),
            _introduction(evidence),
            *groups,
            whole_plan(self._advice, self._applied),
            _guide(evidence_sections),
            *evidence_sections,
        ]


def _checked_description(deck: Deck, given: object) -> Path:
    return edited_copy.output_path(deck, checked_path(given, ".toml"))[0]


def _tables_data(played: Tables) -> list[Data]:
    return [
        {
            "players": size,
            "deck": _trial_data(own),
            "neutral_deck": _trial_data(played.neutral[size]),
        }
        for size, own in played.own.items()
    ]


def _trial_data(trial: Trial) -> Data:
    halfway = ROUNDS.of(trial).value / 2
    return {
        "games": trial.totals.games,
        "mode": trial.plan.rules.mode,
        "seats": [seat.data("win_share") for seat in trial.seats],
        "seat_gap": trial.seat_gap.data(),
        **{name: figure.estimate.data() for name, figure in figures_of(trial).items()},
        "child_wins": trial.child and CHILD_WINS.of(trial).data(),
        "halfway_round": min(trial.comebacks, key=lambda after: abs(after - halfway), default=None),
        "comebacks": [
            {"after_round": after, **share.data()} for after, share in trial.comebacks.items()
        ],
    }


@job(ReportRequest)
def report(runner: Runner, request: ReportRequest) -> Report:
    """Find what is wrong with a deck or its rules, and one plan that was played and helps."""
    path = None if request.out is None else checked_page_path(request.out)
    main = int(request.players) if isinstance(request.players, numbers.Integral) else None
    goals = request.goals() | {"players": request.players if main is None else None}
    asked = Intent.of(**goals, **request.limits())
    reading = tables.intended(request.deck, asked)
    plan = tables.plan_for(request, main, reading)
    broken_rules(plan.deck)  # A rule or a lock that names no card is refused before any game.

    applied = None if request.apply is None else _checked_description(plan.deck, request.apply)
    tolerance = checked_tolerance(request.tolerance)
    edits = checked_edits(request.edits)
    evidence = gather(runner, Study(plan, asked, main, request.games, tolerance, edits))
    result = Report(find_advice(runner, evidence), reading.account())
    if path or applied:
        runner.storing(result)
    write_each(
        lambda: result.apply(applied) if applied else None,
        lambda: result.save(path) if path else None,
    )
    return result


def _introduction(evidence: Evidence) -> Document:
    plan = evidence.plan
    played = Message(
        "report.games",
        "Main table: {table}. {count:,} game in all, seed {seed}.",
        "Main table: {table}. {count:,} games in all, seed {seed}.",
        table=tables.describe_table(plan.names),
        count=evidence.all_games,
        seed=plan.seed,
    )
    rules = {players: plan.rules_for(players) for players in evidence.tables.own}
    return [describe_game(plan, rules), played, describe_goals(plan)]


def _guide(evidence_sections: list[Section]) -> Section:
    about_neutral = Message(
        "To tell a deck's problem from a rule's, the same rules were also played with a neutral "
        "deck: as many cards as yours, with equal elements and random values. What both decks "
        "show comes from the rules, for a deck of this size. What only yours shows comes from "
        "your deck.",
    )
    about_charts = Message(
        "In the charts below, a dot is a figure, the line through it is its interval, and a "
        "dashed line is the limit or the fair share. A problem is reported only if the whole "
        "interval is past its limit.",
    )
    contents = Contents({section.anchor: section.title for section in evidence_sections})
    title = Message("The evidence")
    return Section([ABOUT_FIGURES, about_neutral, about_charts, contents], title=title)
