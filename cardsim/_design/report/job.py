"""`cardsim.report`: what is wrong with a deck or its rules, with the evidence.

Its document is a first screen, the findings, and then the sections of evidence.
"""

import numbers
import os
from collections.abc import Sequence
from typing import Any

from cardsim._common.errors import in_language
from cardsim._common.files import write_new_file
from cardsim._common.messages import Message, sentences
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.card_map import card_map
from cardsim._design.checks import checks_of
from cardsim._design.effects.job import CardEffects, checked_tolerance
from cardsim._design.phrases import ABOUT_FIGURES, describe_game, describe_goals
from cardsim._design.report.about_cards import card_findings
from cardsim._design.report.about_play import play_findings
from cardsim._design.report.advice import Remedies, find_remedies
from cardsim._design.report.evidence import Evidence, Study, Tables, gather
from cardsim._design.report.finding import LEVELS, Finding, in_order
from cardsim._design.report.sections import sections
from cardsim._document.blocks import Block, Findings, Section
from cardsim._document.html import as_page, checked_page_path
from cardsim._document.pictures import Check, Checklist, Contents
from cardsim._document.result import Result, plain_data, with_codes
from cardsim._game.deck import intent_of
from cardsim._game.intent import Intent
from cardsim._measure.metrics import CHILD_WINS, ROUNDS, figures_of
from cardsim._measure.trials import Trial
from cardsim._requests.design import ReportRequest
from cardsim._running.runner import Runner, job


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
        evidence, findings = self._evidence, self._findings
        groups = [
            Findings(
                title, level, [finding.item() for finding in findings if finding.level == level]
            )
            for level, title in LEVELS.items()
        ]
        evidence_sections = list(sections(evidence, self._reading))
        return [
            _first_screen(evidence, findings),
            _introduction(evidence),
            *groups,
            _conclusion(findings),
            _guide(evidence_sections),
            *evidence_sections,
        ]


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


def _introduction(evidence: Evidence) -> list[Block]:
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


def _conclusion(findings: list[Finding]) -> Message:
    if not any(finding.advice for finding in findings):
        return Message("report.nothing_to_advise", "There is nothing more to advise.")
    return Message(
        "report.advice_was_played",
        "Each thing to try was played first, on its own. After you take one, make a new report. "
        "Change the rules before the cards, since rules change what each card is worth.",
    )


def _first_screen(evidence: Evidence, findings: list[Finding]) -> Section:
    problems = [finding for finding in findings if finding.level == "problem"]
    checks = list(checks_of(evidence.plan.deck, evidence.card_runs, evidence.tables.own).values())
    own = Checklist(
        Message("page.own_goals", "Your goals"), [check for check in checks if check.is_own]
    )
    usual = Checklist(
        Message("page.usual_goals", "The usual checks"),
        [check for check in checks if not check.is_own],
    )
    run = evidence.telling_run
    title = Message("report.map", "Every card, judged with {players} players", players=run.players)
    overview = [Section([own, usual], "goals"), card_map(title, run)]
    blocks = [
        Section([_verdict(problems, checks)], "verdict problem" if problems else "verdict fine"),
        Section(_next_step(problems), "step next", Message("page.next", "What to do next.")),
        Section(overview, "overview"),
    ]
    return Section(blocks, anchor="glance")


def _verdict(problems: list[Finding], checks: list[Check]) -> Message:
    if len(problems) > 1:
        return Message(
            "report.verdict",
            "Worst of {count} problems: {worst}",
            count=len(problems),
            worst=problems[0].headline,
        )
    if problems:
        return Message(
            "report.one_problem",
            "{worst} That is the only problem found.",
            worst=problems[0].headline,
        )
    if unclear := sum(check.verdict == "unclear" for check in checks):
        return Message(
            "report.no_problem_shown",
            "No problem was found, though {count} check is too close to call.",
            "No problem was found, though {count} checks are too close to call.",
            count=unclear,
        )
    return Message("report.no_problem", "No problem was found: the deck is ready for a playtest.")


def _next_step(problems: list[Finding]) -> list[Block]:
    if not problems:
        playtest = Message(
            "report.next_playtest",
            'Try it with people. The command "cardsim print" makes cards to cut out, with a page '
            "of rules.",
        )
        return [playtest]
    # A wrong length comes before a worse problem, as its cure changes the game.
    wrong_lengths = ("report.shorter_than_goal", "report.longer_than_goal")
    for problem in sorted(problems, key=lambda finding: finding.headline.code not in wrong_lengths):
        if advice := problem.advice:
            another = Message(
                "report.next_other", "Begin with another problem. {other}", other=problem.headline
            )
            which = None if advice is problems[0].advice else another
            return [sentences(which, advice.step, problem.gain or advice.gain), *problem.commands()]
    by_hand = Message(
        "report.next_by_hand",
        "Nothing that was tried helps. Read the findings below, make a change of your own, "
        'and test it with the command "cardsim compare".',
    )
    return [by_hand]


def _guide(evidence_sections: list[Section]) -> Section:
    about_neutral = Message(
        "report.about_neutral",
        "To tell a deck's problem from a rule's, the same rules were also played with a neutral "
        "deck: as many cards as yours, with equal elements and random values. What both decks "
        "show comes from the rules, for a deck of this size. What only yours shows comes from "
        "your deck.",
    )
    about_charts = Message(
        "report.about_charts",
        "In the charts below, a dot is a figure, the line through it is its interval, and a "
        "dashed line is the limit or the fair share. A problem is reported only if the whole "
        "interval is past its limit.",
    )
    contents = Contents({section.anchor: section.title for section in evidence_sections})
    title = Message("page.evidence", "The evidence")
    return Section([ABOUT_FIGURES, about_neutral, about_charts, contents], title=title)
