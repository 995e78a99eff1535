"""`cardsim balance`: the few edits that best even out a deck, checked on fresh deals."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from cardsim._common.errors import whole_number
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message
from cardsim._deck_io.editing import edited_copy
from cardsim._deck_io.loading import DeckLike
from cardsim._design.balance.allowed_edits import AllowedEdits, EditOptions, allowed_edits
from cardsim._design.balance.constraints import Targets, broken
from cardsim._design.balance.proposing import EVEN_ENOUGH, Proposer
from cardsim._design.balance.result import Balance, ChosenEdit
from cardsim._design.balance.validation import Validation, Validator
from cardsim._design.effects.result import TOLERANCE
from cardsim._design.measuring import lineups
from cardsim._design.measuring.distinct_cards import distinct_cards
from cardsim._design.measuring.measures import Measure
from cardsim._game.rules import RulesLike
from cardsim._running.jobs import JobOptions, job
from cardsim._running.plan import Plan, shell_command
from cardsim._running.runner import Runner

USUAL_GAMES = 1_000_000
MAX_EDITS = 500
_WORSENED = {
    "tied_rounds": "balance.worse_ties",
    "skill": "balance.worse_skill",
    "rounds": "balance.worse_rounds",
    "spread": "balance.worse_spread",
}


@job
def balance(
    runner: Runner,
    deck: DeckLike = None,
    edits: int = 10,
    *,
    out: str | os.PathLike[str] | None = None,
    lock: Iterable[str] = (),
    legendary: Iterable[str] = (),
    ranges: Any = None,
    steps: Any = None,
    max_change: Any = None,
    tie_rate: float | None = None,
    rounds: float | None = None,
    strategies: lineups.Players = lineups.JUDGE,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    rules: RulesLike = None,
    **_: Unpack[JobOptions],
) -> Balance:
    """Find the few edits of values that best narrow the spread of card effects.

    Args:
        edits: The most values to change. Copies of a card share one edit.
        out: A new file for the edited deck, written in the format of the deck's own file.
        lock: Cards, attributes and single values ("Dragon.strength") to leave as they are.
        legendary: Cards that are meant to stand out. They are neither edited nor counted.
        ranges: `(1, 10)` for every attribute, or `{"speed": (1, 10)}`; by default, the deck's own.
        steps: A number, or numbers by attribute; by default, the step that the deck's values have.
        max_change: The most that an edit may move a value by: a number, or numbers by attribute.
        tie_rate: A target: the largest share of rounds that should tie.
        rounds: A target: the mean number of rounds that a game should last.
        games: For the main check of each deck. The search plays about 12 times as many.

    The other arguments are as for `cards`.
    """
    plan = lineups.table_plan(strategies, players, deck, rules, seed)
    options = EditOptions(lock, legendary, ranges, steps, max_change)
    targets = Targets(tie_rate, rounds)
    path = None if out is None else edited_copy.output_path(plan.deck, Path(out))
    most = whole_number(Message("balance.number_of_edits"), edits, 1, MAX_EDITS)
    targets.check()
    result = _balanced(runner, plan, most, options, targets, games)
    if path is not None:
        runner.storing(result)
        result._write(*path)
    return result


def _balanced(
    runner: Runner, plan: Plan, most: int, options: EditOptions, targets: Targets, games: int | None
) -> Balance:
    notes = []
    if plan.rules.mode == "full":
        plan = dataclasses.replace(plan, rules=dataclasses.replace(plan.rules, mode="short"))
        notes.append(Message("balance.judged_by_short_game"))
    designs, in_file = distinct_cards(plan.deck), edited_copy.locked_values(plan.deck)
    if in_file:
        (card, attribute), why = next(iter(in_file.items()))
        rows = [(each.sheet, each.row) for each in plan.deck.cards]
        cells = {(rows[number], column) for number, column in in_file}
        example = f"{designs.labels[designs.of_card[card]]}.{plan.deck.attributes[attribute]}"
        notes.append(Message("balance.formulas", count=len(cells), example=example, reason=why))
    allowed = allowed_edits(designs, options, in_file)
    if legendary := [designs.labels[each] for each in np.flatnonzero(~allowed.counted)]:
        notes.append(Message("balance.legendary", cards=legendary))
    games = lineups.games_for(plan, games, USUAL_GAMES, per_card=True)
    validator = Validator(runner, plan, allowed, games)
    runner.stage = "searching"
    proposal = Proposer(runner, plan, allowed, games).propose(most, targets)

    chosen = [] if proposal is None else proposal.tolist()
    refusal = None
    if proposal is None:
        refusal = Message("balance.already_even")
    elif not allowed:
        refusal = Message("balance.all_locked")
        if in_file and plan.deck_flags:
            words = ["cardsim", "deck", *plan.deck_flags[1:], "--out", "plain.csv"]
            command = Message("balance.command", command=shell_command(words))
            notes += [Message("balance.copy_without_formulas"), command]
    elif not chosen:
        refusal = Message("balance.nothing_helps")
    runner.stage = "checking"
    while True:
        deck = allowed.applied(plan.deck, chosen)
        checks, cards = validator.check(deck)
        if not chosen or not (refusal := _objection(checks, targets)):
            break
        chosen = chosen[: len(chosen) // 2]
    if proposal is None and checks[0].changes["spread"].before.estimate.high > TOLERANCE / 2:
        refusal = Message("balance.too_few_games")

    edits = [
        ChosenEdit(
            edit,
            designs.cards[design],
            designs.labels[design],
            *(side[design].estimate for side in cards),
        )
        for edit, design in zip(
            allowed.edits_of(plan.deck, chosen), allowed.designs[chosen], strict=True
        )
    ]
    if proposal is not None:
        notes[:0] = _still_uneven(designs.labels, cards[1], allowed)
    return Balance(plan, deck, edits, checks, allowed.scales, targets, refusal, notes)


def _still_uneven(
    names: Iterable[str], cards: list[Measure], allowed: AllowedEdits
) -> list[Message]:
    uneven = [
        (name, card.estimate)
        for name, card, is_counted in zip(names, cards, allowed.counted, strict=True)
        if is_counted and max(card.estimate.low, -card.estimate.high) > TOLERANCE
    ]
    named = [
        Message("balance.card_effect", name=name, effect=Quantity(effect, "points", True))
        for name, effect in sorted(uneven, key=lambda each: -abs(each[1].value))
    ]
    tolerance = Quantity.exactly(TOLERANCE, "points")
    return [Message("balance.still_uneven", cards=named, tolerance=tolerance)] if named else []


def _objection(checks: list[Validation], targets: Targets) -> Message | None:
    """Why the edits do not stand up on fresh deals; None if they do."""
    for check in checks:
        worse = broken(check.changes, targets, surely=check is not checks[0])
        if check.changes["spread"].interval().low > EVEN_ENOUGH:
            worse.append("spread")
        if worse:
            table = lineups.describe_table(check.plan)
            measures = [Message(_WORSENED[name]) for name in worse]
            return Message("balance.edits_did_harm", table=table, measures=measures)
    changes = checks[0].changes
    gains = [changes["spread"].interval().high < 0]
    for name, target in zip(("tied_rounds", "rounds"), targets, strict=True):
        if target is not None:
            _, low, high = changes[name].interval()
            gains.append(low > 0 if target > changes[name].before.estimate.value else high < 0)
    return None if any(gains) else Message("balance.edits_did_nothing")
