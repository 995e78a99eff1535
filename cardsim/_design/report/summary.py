"""A report's figures as plain data."""

from typing import Any

from cardsim._common.messages import Message, json_text
from cardsim._deck_io.intent import intent_of
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring.lineups import settings_data
from cardsim._design.measuring.plain_data import estimate_data
from cardsim._design.report.evidence.gathering import Evidence, Pair
from cardsim._design.report.evidence.switches import TriedSwitch
from cardsim._design.report.finding import Finding

_FINDING_KEYS = ["level", "topic", "headline", "detail", "source", "advice", "command"]
_FINDING_KEYS += ["severity", "then"]


def report_data(evidence: Evidence, findings: list[Finding]) -> dict[str, Any]:
    return {
        **settings_data(evidence.plan, evidence.card_runs[0].games),
        "all_games": evidence.all_games,
        "tolerance": evidence.request.tolerance,
        "goals": intent_of(evidence.plan.deck).goals_data(),
        "reproduce": evidence.request.repeated(),
        "findings": [_finding_data(each) for each in findings],
        "tables": _pairs_data(evidence.tables),
        "other_mode": _pairs_data(evidence.other_mode),
        "card_effects": [run.effects.summary() for run in evidence.card_runs],
        "switches": [
            _switch_data(players, each)
            for players, some in evidence.switches.items()
            for each in some
        ],
    }


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {"code": finding.headline.code} | {
        name: json_text(value) if isinstance(value, Message) else value
        for name in _FINDING_KEYS
        for value in [getattr(finding, name)]
    }


def _pairs_data(pairs: dict[int, Pair]) -> list[dict[str, Any]]:
    return [
        {"players": players, "deck": _trial_data(own), "neutral_deck": _trial_data(neutral)}
        for players, (own, neutral) in pairs.items()
    ]


def _trial_data(trial: Trial) -> dict[str, Any]:
    return {
        "games": trial.play.games,
        "mode": trial.plan.rules.mode,
        "seats": [estimate_data(each, "win_share") for each in trial.seats],
        "seat_gap": estimate_data(trial.seat_gap),
        **{name: estimate_data(each.estimate) for name, each in trial.measures.items()},
        "child_wins": trial.child and estimate_data(trial.child_wins),
        "halfway_round": trial.halfway,
        "comebacks": [
            {"after_round": after, **estimate_data(each)} for after, each in trial.comebacks.items()
        ],
    }


def _switch_data(players: int, switch: TriedSwitch) -> dict[str, Any]:
    return {
        "players": players,
        "rule": switch.setting,
        "verdict": switch.verdict,
        "matters_for": switch.notable,
        "changes": {name: estimate_data(each.interval()) for name, each in switch.changes.items()},
    }
