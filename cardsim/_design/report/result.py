"""What `report` returns."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cardsim._common.blocks import Account, Block
from cardsim._common.errors import input_error
from cardsim._common.files import check_new_file, write_new_file
from cardsim._common.messages import Message
from cardsim._design.measuring.plain_data import messages_data
from cardsim._design.report.advice.advice import Advice, without_repeats
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import LEVELS, SOURCES, Finding, worst_first
from cardsim._design.report.findings.about_cards import deck_findings
from cardsim._design.report.findings.about_play import table_findings
from cardsim._design.report.page import rendering
from cardsim._design.report.summary import report_data


def checked_page_path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise input_error("report.not_a_file_name", given=repr(given))
    path = Path(given)
    if path.suffix.lower() not in (".html", ".htm"):
        raise input_error("report.not_html", path=path)
    check_new_file(path)
    return path


class Report(Account):
    """What `cardsim.report` found. It prints as its findings, worst first."""

    def __init__(self, evidence: Evidence, advice: Advice, account: Sequence[Message]) -> None:
        """`account` says how the deck's file was read."""
        self._evidence, self._account = evidence, list(account)
        found = [*deck_findings(evidence, advice), *table_findings(evidence, advice)]
        self._findings = [*without_repeats(worst_first(found, bool(evidence.plan.deck.tiers)))]

    @property
    def html(self) -> str:
        """The whole page."""
        return rendering.render(self._evidence, self._findings, self._account)

    def summary(self) -> dict[str, Any]:
        """The findings and the figures, as `cardsim report --json` gives them."""
        data = report_data(self._evidence, self._findings)
        return copy.deepcopy(data | messages_data(self._account, "reading", "reading_codes"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a new .html file."""
        write_new_file(checked_page_path(path), self.html.encode())

    def _blocks(self) -> list[Block]:
        key = "Figures in brackets are 95% intervals."
        blocks: list[Block] = [[*rendering.introduction(self._evidence), key]]
        for level, title in LEVELS.items():
            found = [each for each in self._findings if each.level == level]
            if found and level == "fine":
                blocks += [[f"{title}:"], [f"- {each.headline}" for each in found]]
            elif found:
                blocks += [[f"{title}:"], *map(_lines, found)]
        return [*blocks, [rendering.conclusion(self._findings)]]


def _lines(finding: Finding) -> list[str]:
    source = finding.source and f"{SOURCES[finding.source]}."
    sentences = filter(None, [finding.headline, finding.detail, source])
    lines = [f"- {' '.join(map(str, sentences))}"]
    if finding.advice:
        lines.append(str(Message("report.what_to_try", advice=finding.advice)))
    return [*lines, *filter(None, [finding.command, finding.then])]
