"""What a report recommends: new rules, edits to the cards, or a die without its idle faces.

Each is played first, and must be a step forward, or following advice could go in a circle.
"""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from cardsim._common.errors import InputError
from cardsim._common.files import free_path
from cardsim._common.messages import Message, Option, sentences
from cardsim._common.text import shell_command
from cardsim._deck_io.editing.edited_copy import sheet_suffix
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import broken_rules
from cardsim._design.balance.job import balanced
from cardsim._design.effects.verdicts import DeckVerdicts, uneven
from cardsim._design.fit.options import allowed_sizes, find_options
from cardsim._design.phrases import describe_move, side_effects
from cardsim._design.report.evidence import Evidence
from cardsim._game.deck import Deck, intent_of
from cardsim._game.intent import Intent
from cardsim._measure.goals import FEW_TIES, Goal
from cardsim._measure.metrics import TIED_ROUNDS
from cardsim._measure.trials import Trial, Trials
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

_FEW_EDITS, _MANY_EDITS, _MANY_FAULTS = 10, 20, 4
_PART_OF_GAMES = 0.4  # Of those that `balance` would play by itself.
_MORE_TIES = 1.2
_WORTHWHILE = 0.1  # Of the spread. Smaller gains could be advised for ever.
_HELPS = 0.5  # Of a figure's excess: what advice must take away, to be said to help it.
_SIZE_REASONS = {"weak": "cards.small_element", "strong": "cards.big_element"}


class Advice(NamedTuple):
    step: Message  # What to do.
    trials: Trials  # How the game plays after it.
    side_effects: Message
    command: str | None
    then: str | None = None  # The command to run after that.
    gain: Message | None = None  # What it does, whichever finding it is given for.


class Remedies(NamedTuple):
    now: Trials
    die: Advice | None
    rules: Advice | None
    edits: Advice | None
    why_no_edits: Message | None

    def for_goal(self, goal: Goal, sizes: Sequence[int]) -> tuple[Advice, Message] | None:
        """The first advice that helps at one of these tables, and what it does there."""
        die = self.die if goal.metric is TIED_ROUNDS else None
        for advice in (die, self.rules, self.edits):
            for size in sizes:
                after = advice and advice.trials.get(size)
                if advice and after and _mends(goal, self.now[size], after, _HELPS):
                    return advice, describe_move(goal, self.now[size], after)
        return None


def find_remedies(runner: Runner, evidence: Evidence) -> Remedies:
    rules, die = _new_rules(runner, evidence), _new_die(runner, evidence)
    edits = _edits(runner, evidence)
    if isinstance(edits, Advice):
        return Remedies(evidence.tables.own, die, rules, edits, None)
    return Remedies(evidence.tables.own, die, rules, None, edits)


def _mends(goal: Goal, before: Trial, after: Trial, part: float = 1) -> bool:
    """Whether it was surely missed, is surely better, and has lost this part of its excess."""
    old, new = goal.excess(before), goal.excess(after)
    return (
        old.low > 0 and new.high < old.value and new.value <= min(old.low, (1 - part) * old.value)
    )


def _worsens(goal: Goal, before: Trial, after: Trial) -> bool:
    old, new = goal.excess(before), goal.excess(after)
    return new.low > 0 and (old.low <= 0 or new.low > old.high)


def _goals_mended(
    goals: Collection[Goal], before: Trials, after: Trials, part: float
) -> list[Goal]:
    sizes = before.keys() & after.keys()
    return [
        goal
        for goal in goals
        if any(_mends(goal, before[size], after[size], part) for size in sizes)
    ]


def is_progress(goals: Collection[Goal], before: Trials, after: Trials) -> bool:
    """More tables can play; or fewer goals are missed; or as many, and fewer usual limits; or one
    miss is halved at no cost."""
    sizes = before.keys() & after.keys()

    def misses(trials: Trials) -> tuple[int, int]:
        are_own = [
            goal.is_own
            for goal in goals
            for size in sizes
            if goal.verdict(trials[size]) == "missed"
        ]
        return are_own.count(True), are_own.count(False)

    if after.keys() - before.keys():
        return True
    if misses(after) < misses(before) and _goals_mended(goals, before, after, 1):
        return True
    is_worse = any(_worsens(goal, before[size], after[size]) for goal in goals for size in sizes)
    return bool(_goals_mended(goals, before, after, _HELPS)) and not is_worse


def _side_effects(evidence: Evidence, after: Trials) -> Message:
    now, goals = evidence.tables.own, evidence.study.goals
    return side_effects(now, after, goals, _goals_mended(goals, now, after, _HELPS))


def _new_rules(runner: Runner, evidence: Evidence) -> Advice | None:
    """The first option of `fit`."""
    study, plan, now = evidence.study, evidence.plan, evidence.tables.own
    lacks_a_table = intent_of(plan.deck).players and evidence.undealt
    if not (lacks_a_table or any(goal.tables_where("missed", now) for goal in study.goals)):
        return None
    try:
        sizes = allowed_sizes(plan)
    except InputError:
        return None  # No rules could seat them all, and a finding says how many cards would.
    best = find_options(runner, plan, sizes, now, study.trial_games)[0]
    # Edits are what brings a deck to the nearest size that is allowed.
    is_new = best.rules != best.rules_now or best.cards != sizes.nearest(len(plan.deck))
    if not (is_new and is_progress(study.goals, now, best.trials)):
        return None

    step = sentences(Message("report.change_rules", "Change the rules."), *best.changes)
    advice = Advice(step, best.trials, _side_effects(evidence, best.trials), None)
    goals, others = best.new_size.over(study.asked).flags(), study.flags(with_goals=False)
    if not (plan.flags() and plan.deck_flags):
        return advice._replace(
            command=tables.command("report", plan, *others, *goals, rules=best.rules)
        )
    # Wherever the deck has a file, the rules are saved with the goals, in a description.
    out = str(free_path(f"{tables.first_stem(plan)}-rules", ".toml"))
    flags = [*plan.deck_flags, *tables.flags_for(plan, best.rules), *goals, "--out", out]
    return advice._replace(
        command=shell_command(["cardsim", "deck", *flags]),
        then=tables.command("report", plan, *others, rules={}, deck_flags=["--deck", out]),
    )


def _new_die(runner: Runner, evidence: Evidence) -> Advice | None:
    plan, now = evidence.plan, evidence.tables.own
    flat = [face.attribute for face in evidence.card_runs[0].faces if face.verdict == "flat"]
    faces = [face for face in plan.deck.die if face not in flat]
    if not (flat and faces):
        return None
    trials = _trials_with(runner, evidence, plan.deck.with_die(faces))
    before, after = now[plan.players], trials[plan.players]
    if TIED_ROUNDS.of(after).high >= TIED_ROUNDS.of(before).low:
        return None
    flags = list(plan.deck_flags or ())
    if "--die" in flags:
        del flags[flags.index("--die") : flags.index("--die") + 2]
    flags += Option("die", faces).words
    return Advice(
        Message("report.take_off_die", "Take {attributes:and} off the die.", attributes=flat),
        trials,
        _side_effects(evidence, trials),
        tables.command("report", plan, *evidence.study.flags(), deck_flags=flags),
        gain=describe_move(FEW_TIES, before, after),
    )


def _edits(runner: Runner, evidence: Evidence) -> Advice | Message | None:
    """Those of `balance`. A message says why there are none, where some are needed."""
    study, deck, intent = evidence.study, evidence.plan.deck, intent_of(evidence.plan.deck)
    before, broken = evidence.telling_run, broken_rules(deck)
    table, now = before.trial.plan, evidence.tables.own[before.players]
    ties = next(goal for goal in study.goals if goal.metric is TIED_ROUNDS)
    has_many_ties = ties.verdict(now) == "missed"
    # The size and the rules to keep need edits, whatever else those do.
    required = len(broken) * len(deck.attributes)
    if intent.cards:
        required += abs(int(intent.cards.nearest(len(deck))) - len(deck))
    if not (required or before.faults or has_many_ties):
        return None

    asked = Intent(tie_rate=ties.high if has_many_ties else None)
    if _has_element_of_odd_size(before) and intent.allow is None:
        # Cards tie more often as their element fills, and no move could be made without that.
        room = min(ties.high, round(_MORE_TIES * TIED_ROUNDS.of(now).value, 3))
        asked = Intent(allow="values,elements", tie_rate=intent.tie_rate or room or None)
    asked = asked.over(study.asked)
    most = required + (
        _MANY_EDITS if before.faults >= _MANY_FAULTS or has_many_ties else _FEW_EDITS
    )
    usual = tables.games_for(
        tables.made_brief(table), study.games, tables.CARD_GAMES, per_card=True
    )
    games = max(tables.FEWEST_GAMES, math.ceil(_PART_OF_GAMES * usual))
    try:
        result = balanced(runner, table, asked, most, games, study.tolerance)
    except InputError as problem:
        return Message(
            "report.cannot_edit", "No edit could be tried. {reason}", reason=problem.message
        )
    none_helps = Message(
        "report.no_edit_helps", "No edits that were tried helped enough to advise them."
    )
    if not result._edits:
        return none_helps

    after = study.judge_cards(runner, tables.with_deck(table, result.deck))
    trials, spread = _trials_with(runner, evidence, result.deck), result._checks[0].spread
    is_more_even = spread.difference.high < 0 and (
        after.faults < before.faults or spread.difference.value < -_WORTHWHILE * spread.before.value
    )
    mends_ties = _goals_mended([ties], {before.players: now}, trials, _HELPS)
    if not (required or (before.faults and is_more_even) or mends_ties):
        return none_helps

    options = [Option("edits", most), Option("games", games)]
    if before.players != 2 or intent.players:
        options.append(Option("players", before.players))
    flags = [word for option in (*options, *study.tolerance_option) for word in option.words]
    out = str(_new_name(evidence.plan))
    fewer_uneven = Message(
        "report.fewer_uneven_at",
        "With {players} players, the number of cards that are too strong or too weak goes from "
        "{before} to {after}.",
        before=len(uneven(before.cards)),
        after=len(uneven(after.cards)),
        players=after.players,
    )
    return Advice(
        sentences(result._gain(spread), result._kinds()),
        trials,
        _side_effects(evidence, trials),
        tables.command(
            "balance",
            table,
            *flags,
            *asked.flags("allow", "cards", "tie_rate"),
            "--out",
            out,
        ),
        tables.command("report", evidence.plan, *study.flags(), deck_flags=["--deck", out]),
        fewer_uneven if uneven(before.cards + after.cards) else None,
    )


def _has_element_of_odd_size(run: DeckVerdicts) -> bool:
    """One that is weak and small, or strong and big."""
    return run.has_sets and any(
        cause.code == _SIZE_REASONS[row.standing]
        for row in uneven(run.elements)
        for cause in row.judged.reason
    )


def _new_name(plan: Plan) -> Path:
    """That of a description, if the deck needs more than its file to be read as it was."""
    suffix, flags = sheet_suffix(plan.deck), plan.deck_flags or ()
    is_plain = len(flags) <= 2 and not "".join(flags).lower().endswith(".toml")
    return free_path(f"{tables.first_stem(plan)}-balanced", suffix if is_plain else ".toml", suffix)


def _trials_with(runner: Runner, evidence: Evidence, deck: Deck) -> Trials:
    plans = {
        size: tables.with_deck(trial.plan, deck)
        for size, trial in evidence.tables.own.items()
        if size * trial.plan.rules.hand_size <= len(deck)
    }
    return tables.play_tables(runner, plans, evidence.study.trial_games)
