"""Findings and evidence as one HTML page that needs nothing else."""

import base64
import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from cardsim._common.messages import Message
from cardsim._common.text import printable
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.judging.phrases import goals_told
from cardsim._design.measuring.lineups import describe_table
from cardsim._design.report.evidence.gathering import Evidence
from cardsim._design.report.finding import LEVELS, SOURCES, Finding
from cardsim._design.report.page import deck_sections, table_sections
from cardsim._running.plan import describe_deck

_FOLDER = Path(__file__).parent


def introduction(evidence: Evidence) -> list[Message]:
    plan, table = evidence.plan, describe_table(evidence.plan)
    played = Message("report.games", table=table, count=evidence.all_games, seed=plan.seed)
    intent = intent_of(plan.deck)
    has_goals = intent.goals_data() != Intent().goals_data()
    return [describe_deck(plan), played, *[goals_told(intent)] * has_goals]


def conclusion(findings: list[Finding]) -> Message:
    is_advised = any(each.advice for each in findings)
    return Message("report.advice_was_played" if is_advised else "report.nothing_to_advise")


def render(evidence: Evidence, findings: list[Finding], account: Sequence[Message]) -> str:
    sections = [
        deck_sections.reading(evidence, account),
        table_sections.seats(evidence),
        table_sections.skill(evidence),
        table_sections.length(evidence),
        table_sections.ties(evidence),
        table_sections.comebacks(evidence),
        deck_sections.elements(evidence),
        deck_sections.faces(evidence),
        deck_sections.cards(evidence),
        table_sections.switches(evidence),
        deck_sections.reproducing(evidence),
    ]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(str(value)) if type(value) in (str, Message) else value,
    )
    environment.tests["finite"] = math.isfinite
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "sorting.js"))
    return environment.get_template("page.html").render(
        name=evidence.plan.deck.name,
        introduction=introduction(evidence),
        findings=findings,
        conclusion=conclusion(findings),
        levels=LEVELS,
        sources=SOURCES,
        sections=sections,
        style=Markup(style),
        script=Markup(script),
        style_hash=_hashed(style),
        script_hash=_hashed(script),
    )


def _hashed(text: str) -> Markup:
    """As a Content-Security-Policy names the only style or script that it allows."""
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'")
