"""What `report` returns."""

import copy
import os
from collections.abc import Sequence
from typing import Any

from cardsim._common.blocks import Account, Block
from cardsim._common.errors import in_language
from cardsim._common.files import write_new_file
from cardsim._common.messages import Message, said
from cardsim._design.judging.phrases import sentences
from cardsim._design.measuring.plain_data import messages_data
from cardsim._design.pages.rendering import checked_page_path, render
from cardsim._design.report.advice.advice import Advice, without_repeats
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import LEVELS, SOURCES, Finding, worst_first
from cardsim._design.report.findings.about_cards import deck_findings
from cardsim._design.report.findings.about_play import table_findings
from cardsim._design.report.page import front
from cardsim._design.report.summary import report_data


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
        with in_language(self._language):
            return render(front.page(self._evidence, self._findings, self._account))

    def summary(self) -> dict[str, Any]:
        """The findings and the figures, as `cardsim report --json` gives them."""
        data = report_data(self._evidence, self._findings)
        return copy.deepcopy(data | messages_data(self._account, "reading", "reading_codes"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to a new .html file."""
        with in_language(self._language):
            write_new_file(checked_page_path(path), self.html.encode())

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [front.introduction(self._evidence)]
        for level, title in LEVELS.items():
            found = [each for each in self._findings if each.level == level]
            if found and level == "fine":
                blocks += [[f"{title}:"], [f"- {each.headline}" for each in found]]
            elif found:
                blocks += [[f"{title}:"], *map(_lines, found)]
        return [*blocks, [front.conclusion(self._findings)]]


def _lines(finding: Finding) -> list[str]:
    source = [f"{SOURCES[finding.source]}."] if finding.source else []
    told = sentences(finding.headline, finding.plain or finding.detail)
    lines = [" ".join([f"- {told}", *source])]
    if finding.advice:
        lines.append(said("report.what_to_try", "What to try: {advice}", advice=finding.advice))
    return [*lines, *filter(None, [finding.command, finding.then])]
