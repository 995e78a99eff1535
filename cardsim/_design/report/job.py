"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence."""

import numbers
import os
from collections.abc import Sequence
from typing import Any

from cardsim._common.errors import in_language
from cardsim._common.files import write_new_file
from cardsim._common.messages import Message
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.effects.job import CardEffects, checked_tolerance
from cardsim._design.report.about_cards import card_findings
from cardsim._design.report.about_play import play_findings
from cardsim._design.report.advice import Remedies, find_remedies
from cardsim._design.report.document import document
from cardsim._design.report.evidence import Evidence, Study, Tables, gather
from cardsim._design.report.finding import in_order
from cardsim._document.blocks import Block
from cardsim._document.html import as_page, checked_page_path
from cardsim._document.result import Result, plain_data, with_codes
from cardsim._game.deck import intent_of
from cardsim._game.intent import Intent
from cardsim._measure.metrics import CHILD_WINS, ROUNDS, figures_of
from cardsim._measure.trials import Trial
from cardsim._requests.design import ReportRequest
from cardsim._running.jobs import job
from cardsim._running.runner import Runner


class Report(Result):
    """What `cardsim.report` found. It prints as its findings, worst first."""

    def __init__(self, evidence: Evidence, remedies: Remedies, reading: Sequence[Message]) -> None:
        """`reading` says how the deck's file was read."""
        self._evidence, self._reading = evidence, reading
        findings = [*card_findings(evidence, remedies), *play_findings(evidence, remedies)]
        self._findings = in_order(findings, cards_lead=bool(evidence.plan.deck.tiers))

    @property
    def html(self) -> str:
        """The whole page."""
        title = Message("report.title", "Report on {name}", name=self._evidence.plan.deck.name)
        with in_language(self._language):
            return as_page(title, self._document())

    def summary(self) -> dict[str, Any]:
        """The findings and the figures, as `cardsim report --json` gives them."""
        evidence = self._evidence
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
                "findings": [finding.data() for finding in self._findings],
                "tables": _tables_data(evidence.tables),
                "other_mode": _tables_data(evidence.other_mode),
                "card_effects": [CardEffects(run).summary() for run in evidence.card_runs],
                "switches": switches,
                **with_codes(self._reading, "reading", "reading_codes"),
            }
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a new .html file."""
        with in_language(self._language):
            write_new_file(checked_page_path(path), self.html.encode())

    def _document(self) -> list[Block]:
        return document(self._evidence, self._findings, self._reading)


def _tables_data(played: Tables) -> list[dict[str, Any]]:
    return [
        {
            "players": size,
            "deck": _trial_data(own),
            "neutral_deck": _trial_data(played.neutral[size]),
        }
        for size, own in played.own.items()
    ]


def _trial_data(trial: Trial) -> dict[str, Any]:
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
    """Find what is wrong with a deck or its rules, and changes that were played and help."""
    path = None if request.out is None else checked_page_path(request.out)
    main = int(request.players) if isinstance(request.players, numbers.Integral) else None
    asked = Intent.of(**request.goals() | {"players": request.players if main is None else None})
    reading = tables.intended(request.deck, asked)
    plan = tables.plan_for(request, main, reading)
    broken_rules(plan.deck)  # A rule or a lock that names no card is refused before any game.

    study = Study(plan, asked, main, request.games, checked_tolerance(request.tolerance))
    evidence = gather(runner, study)
    result = Report(evidence, find_remedies(runner, evidence), reading.account())
    if path is not None:
        runner.storing(result)
        result.save(path)
    return result
