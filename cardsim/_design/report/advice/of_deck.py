"""Changes to the deck: the edits that `balance` finds, and a die without its idle faces."""

import math
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common.errors import InputError
from cardsim._common.files import free_path
from cardsim._common.messages import Message, Option
from cardsim._deck_io.editing.edited_copy import sheet_suffix
from cardsim._deck_io.intent import Intent, intent_of
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.balance.job import USUAL_GAMES, balanced
from cardsim._design.balance.result import Balance, ChosenEdit
from cardsim._design.judging.commands import command, first_stem
from cardsim._design.judging.limits import TIES
from cardsim._design.judging.trials import Trial
from cardsim._design.measuring import lineups
from cardsim._design.report.advice.progress import mends
from cardsim._design.report.evidence.gathering import CardRun, Evidence, has_sets
from cardsim._game.deck import Deck, apply_edits
from cardsim._running.runner import Runner

_FEW_EDITS, _MANY_EDITS, _MANY_FAULTS = 10, 20, 4
_PART_OF_GAMES = 0.4  # Of those that `balance` would play by itself.
_MORE_TIES = 1.2
_WORTHWHILE = 0.1  # Of the spread. Smaller gains could be advised for ever.
_SIZE_REASONS = {"weak": "cards.small_element", "strong": "cards.big_element"}


class Move(NamedTuple):
    """The cards that go into or out of one element, played without the other edits."""

    edits: list[ChosenEdit]
    element: dict[str, Any]  # Its row after that.


class EditAdvice(NamedTuple):
    balance: Balance
    before: CardRun
    after: CardRun
    trials: dict[int, Trial]
    moves: dict[str, Move]  # By the element's name.
    command: str | None
    then: str | None


class DieAdvice(NamedTuple):
    removed: list[str]
    trials: dict[int, Trial]
    command: str | None


def of_odd_size(run: CardRun) -> list[dict[str, Any]]:
    """The elements that are weak and small, or strong and big."""
    return [
        row
        for row in run.elements * has_sets(run.plan.deck)
        if _SIZE_REASONS.get(row["verdict"]) in (each.code for each in row["reason"])
    ]


def advice_of_edits(runner: Runner, evidence: Evidence) -> EditAdvice | Message | None:
    """A message says why there is no advice, where some is needed."""
    request, deck, intent = evidence.request, evidence.plan.deck, intent_of(evidence.plan.deck)
    run, broken = evidence.telling_run, broken_rules(deck)
    now, ties = (
        evidence.trials[run.plan.players],
        next(e for e in request.limits if e.name == TIES.name),
    )
    missing = abs(int(intent.cards.nearest(len(deck))) - len(deck)) if intent.cards else 0
    many_ties = ties.verdict(now) == "missed"
    if not (run.faults or missing or broken or many_ties):
        return None
    asked = Intent(tie_rate=ties.bound) if many_ties else Intent()
    if of_odd_size(run) and intent.allow is None:
        # Cards tie more often as their element fills, and no move could be made without that.
        room = min(ties.bound, round(_MORE_TIES * ties.figure(now).value, 3))
        asked = Intent(allow="values,elements", tie_rate=intent.tie_rate or room or None)
    asked = asked.over(request.goals)
    most = (
        missing
        + len(broken) * len(deck.attributes)
        + (_MANY_EDITS if run.faults >= _MANY_FAULTS or many_ties else _FEW_EDITS)
    )
    usual = lineups.games_for(lineups.made_brief(run.plan), request.games, USUAL_GAMES, True)
    games = max(lineups.FEWEST_GAMES, math.ceil(_PART_OF_GAMES * usual))
    try:
        found = balanced(runner, run.plan, asked, most, games)
    except InputError as problem:
        return Message(
            "report.cannot_edit", "No edit could be tried. {reason}", reason=problem.message
        )
    if not found._edits:
        return Message(
            "report.no_edit_helps", "No edits that were tried helped enough to advise them."
        )

    after = request.card_run(runner, lineups.with_deck(run.plan, found.deck))
    trials, spread = _trials_with(runner, evidence, found.deck), found._checks[0].spread
    is_more_even = spread.interval().high < 0 and (
        after.faults < run.faults or spread.value < -_WORTHWHILE * spread.before.estimate.value
    )
    if not (
        missing
        or broken
        or (run.faults and is_more_even)
        or mends(ties, now, trials[now.plan.players], 0.5)
    ):
        return Message(
            "report.no_edit_helps", "No edits that were tried helped enough to advise them."
        )
    moves = {}
    for name in (row["name"] for row in of_odd_size(run)):
        if edits := [
            e for e in found._edits if e.change.kind == "element" and name in e.change[2:]
        ]:
            moved = lineups.with_deck(run.plan, apply_edits(deck, [each.edit for each in edits]))
            rows = request.card_run(runner, moved).elements
            moves[name] = Move(edits, next(row for row in rows if row["name"] == name))
    out, plan = str(_new_name(evidence)), evidence.plan
    flags = [*asked.flags("allow", "cards", "tie_rate"), "--games", str(games)]
    flags += ["--players", str(run.plan.players)] * (run.plan.players != 2 or bool(intent.players))
    line = command("balance", plan, "--edits", str(most), *flags, "--out", out)
    then = command("report", plan, *request.flags(), deck_flags=["--deck", out])
    return EditAdvice(found, run, after, trials, moves, line, then)


def _new_name(evidence: Evidence) -> Path:
    """That of a description, if the deck needs more than its file to be read as it was."""
    plan, suffix = evidence.plan, sheet_suffix(evidence.plan.deck)
    flags, stem = plan.deck_flags or (), first_stem(plan)
    is_plain = len(flags) <= 2 and not "".join(flags).lower().endswith(".toml")
    return free_path(f"{stem}-balanced", suffix if is_plain else ".toml", suffix)


def advice_of_die(runner: Runner, evidence: Evidence) -> DieAdvice | None:
    request, plan, now = evidence.request, evidence.plan, evidence.trials
    flat = [
        row["attribute"] for row in evidence.card_runs[0].effects._faces if row["verdict"] == "flat"
    ]
    if not (flat and (faces := [face for face in plan.deck.die if face not in flat])):
        return None
    trials = _trials_with(runner, evidence, plan.deck.with_die(faces))
    before, after = (TIES.figure(each[plan.players]) for each in (now, trials))
    if after.high >= before.low:
        return None
    flags = [*(plan.deck_flags or ())]
    if "--die" in flags:
        del flags[flags.index("--die") : flags.index("--die") + 2]
    flags += Option("die", faces).words
    return DieAdvice(flat, trials, command("report", plan, *request.flags(), deck_flags=flags))


def _trials_with(runner: Runner, evidence: Evidence, deck: Deck) -> dict[int, Trial]:
    plans = {n: lineups.with_deck(trial.plan, deck) for n, trial in evidence.trials.items()}
    dealt = {n: plan for n, plan in plans.items() if lineups.seats_enough(plan, n)}
    return evidence.request.trials(runner, dealt)
