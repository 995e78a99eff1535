"""A report's first screen, and its plan with every check before and after."""

from pathlib import Path

from cardsim._common import Message, sentences
from cardsim._document import Cell, Check, Checklist, Command, Document, Row, Section, Table

from ..balance.result import HOW_TO_LOCK
from ..card_map import card_map
from .advice import Advice
from .finding import Finding


def first_screen(advice: Advice, findings: list[Finding]) -> Section:
    evidence = advice.evidence
    problems = [finding for finding in findings if finding.level == "problem"]
    checks = list(evidence.checks.values())
    own = Checklist(Message("Your goals"), [check for check in checks if check.is_own])
    usual = Checklist(
        Message("The usual checks"),
        [check for check in checks if not check.is_own],
    )
    run = evidence.telling_run
    title = Message("Every card, judged with {players} players", players=run.players)
    style = "verdict problem" if problems else "verdict fine"
    blocks = [
        Section([_verdict(problems, checks)], style, is_everywhere=True),
        Section([_next_step(advice, problems)], "step next", is_everywhere=True),
        Section([Section([own, usual], "goals"), card_map(title, run)], "overview"),
    ]
    return Section(blocks, anchor="glance", is_everywhere=True)


def _verdict(problems: list[Finding], checks: list[Check]) -> Message:
    if problems:
        return Message(
            "report.verdict",
            "{count} problem was found. {first}",
            "{count} problems were found. The first: {first}",
            count=len(problems),
            first=problems[0].headline,
        )
    if unsettled := [check for check in checks if check.verdict != "met"]:
        return Message(
            "Nothing is shown to be wrong, but not every check is settled: {checks:clauses}.",
            checks=[
                Message("{check} ({why})", check=check.label, why=check.in_words)
                for check in unsettled
            ],
        )
    return Message("No problem was found: the deck is ready for a playtest.")


def _next_step(advice: Advice, problems: list[Finding]) -> Message:
    if advice.steps:
        return Message(
            "The plan, in full below: {steps}",
            steps=sentences(*(step.summary for step in advice.steps.values())),
        )
    if problems:
        return Message(
            "report.next_by_hand",
            "Nothing that was tried helps. Read the findings below, make a change of your own, "
            'and test it with the command "cardsim compare".',
            in_workbench=(
                "Nothing that was tried helps. Read the findings below, make a change of your "
                "own, and compare the two on the page Versions."
            ),
        )
    return Message(
        "report.next_playtest",
        'Try it with people. The command "cardsim print" makes cards to cut out, with a page '
        "of rules.",
        in_workbench="Try it with people. The page Download makes cards to cut out, with rules.",
    )


def whole_plan(advice: Advice, applied: Path | None) -> Section:
    blocks = []
    for step in advice.steps.values():
        title = Message("Step {number}. {title}", number=step.number, title=step.title)
        blocks += [title, *step.blocks]
    if not blocks:
        blocks = [Message("There is nothing more to advise.")]
    blocks += [
        _check_table(advice),
        advice.balance._notes if advice.balance else None,
        HOW_TO_LOCK if advice.edits else None,
        _how_to_apply(advice, applied),
    ]
    return Section(blocks, "", Message("The plan"), "plan", is_everywhere=True)


def _check_table(advice: Advice) -> Table:
    def cell(check: Check | None) -> Cell | None:
        if not check:
            return None
        wording = Message("{verdict}: {state}")
        text = wording.with_values(verdict=check.in_words, state=check.state)
        return Cell(text if check.state else check.in_words, tone="bad" if check.faults else "")

    rows = []
    before = advice.evidence.checks
    after = advice.checks
    for name, check in (before | after).items():
        row: Row = {Message("Check"): check.label, Message("Now"): cell(before.get(name))}
        if advice.steps:
            row[Message("After the plan")] = cell(after.get(name))
        rows.append(row)
    title = Message("Every check, over all the sizes of table")
    return Table(rows, title)


def _how_to_apply(advice: Advice, applied: Path | None) -> Document:
    command, then = advice.commands(applied)
    if applied:
        written = Message(
            "{path} is the game after this plan, with your goals. Give it to any command as the "
            "deck.",
            path=applied,
        )
        return [written, Command(then) if then else None]
    if not advice.steps:
        return []
    if command:
        return [
            Message("To carry out the plan, in new files:"),
            Command(command),
        ]
    without_command = Message(
        "report.apply_in_python",
        'To carry out the plan, in new files, call report.apply("new.toml").',
        in_workbench="To carry out the plan, use the first option on Rules, and then Suggestions.",
    )
    return [without_command]


def plan_data(advice: Advice) -> dict[str, object]:
    before = advice.evidence.checks
    after = advice.checks
    return {
        "steps": list(advice.steps),
        **advice.option.data(),
        "edits": [edit.data() for edit in advice.edits],
        "checks": {
            name: {"before": check.verdict, "after": after.get(name, check).verdict}
            for name, check in before.items()
        },
    }
