"""`cardsim.report`, and what it returns."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardsim._analysis.layout import Account, Block
from cardsim._decks.choices import Choices
from cardsim._decks.loading import DeckLike, describe, print_account, read_file
from cardsim._design import tables
from cardsim._design.effects import TOLERANCE
from cardsim._errors import InputError
from cardsim._files import check_new_file, write_new_file
from cardsim._report import page
from cardsim._report.deck_findings import deck_findings
from cardsim._report.evidence import Evidence, gather
from cardsim._report.figures import report_data
from cardsim._report.finding import LEVELS, SOURCES, Finding, worst_first
from cardsim._report.table_findings import table_findings
from cardsim._rules import Rules
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner, running


def report(
    deck: DeckLike = None,
    *,
    out: str | os.PathLike[str] | None = None,
    strategies: tables.Players = tables.JUDGE,
    players: int | None = None,
    games: int | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    rules: Rules | None = None,
    jobs: int | None = None,
    cluster: object = None,
    progress: bool | None = None,
) -> "Report":
    """Find what is wrong with a deck or its rules, and set out the evidence on one page.

    Args:
        out: A new .html file for the page. By default nothing is written.
        games: The size of the main run of card effects. The other runs are scaled to it.

    The other arguments are as for `cards`.
    """
    path = None if out is None else checked_page_path(out)
    account: list[str] = []
    flags = None
    if isinstance(deck, str | os.PathLike):
        reading, flags = read_file(describe(Path(deck), Choices())), ["--deck", os.fspath(deck)]
        if reading.left_out or reading.notes:
            print_account(reading)
        deck, account = reading.deck, reading.account()
    plan = tables.table_plan(strategies, players, deck, rules, seed, flags)
    with running(jobs, cluster, progress) as runner:
        made = make_report(runner, plan, games, tolerance, account)
    if path is not None:
        made.save(path)
    return made


def make_report(
    runner: Runner, plan: Plan, games: int | None, tolerance: float, account: Sequence[str] = ()
) -> "Report":
    """`account` says how the deck's file was read."""
    return Report(gather(runner, plan, games, tolerance), account)


def checked_page_path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"The page needs a file's name, such as 'report.html', not {given!r}.")
    path = Path(given)
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so its name must end in .html, unlike {path}.")
    check_new_file(path)
    return path


class Report(Account):
    """What `cardsim.report` found. It prints as its findings, worst first."""

    def __init__(self, evidence: Evidence, account: Sequence[str]) -> None:
        self._evidence, self._account = evidence, list(account)
        self._findings = worst_first([*deck_findings(evidence), *table_findings(evidence)])

    @property
    def html(self) -> str:
        """The whole page."""
        return page.render(self._evidence, self._findings, self._account)

    def summary(self) -> dict[str, Any]:
        """The findings and the figures, as `cardsim report --json` gives them."""
        data = report_data(self._evidence, self._findings)
        return copy.deepcopy({**data, "reading": self._account})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a new .html file."""
        write_new_file(checked_page_path(path), self.html.encode())

    def _blocks(self) -> list[Block]:
        key = "Figures in brackets are 95% intervals."
        blocks: list[Block] = [[*page.introduction(self._evidence), key]]
        for level, title in LEVELS.items():
            found = [each for each in self._findings if each.level == level]
            if found and level == "fine":
                blocks += [[f"{title}:"], [f"- {each.headline}" for each in found]]
            elif found:
                blocks += [[f"{title}:"], *map(_lines, found)]
        return blocks


def _lines(finding: Finding) -> list[str]:
    source = finding.source and f"{SOURCES[finding.source]}."
    sentences = filter(None, [finding.headline, finding.detail, source, finding.advice])
    return [f"- {' '.join(sentences)}", *filter(None, [finding.command])]
