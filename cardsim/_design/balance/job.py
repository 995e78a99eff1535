"""`cardsim balance`: the few edits that best even out a deck, checked on fresh deals.

`balanced` has the steps. `causes` come first. Then `allowed_edits` lists what may be changed,
within the `scales` and what is to be `kept`. `proposing` plays altered decks, fits `models` to
them, and has `search` pick the edits that they like best. `validation` checks those on fresh deals,
and `result` and `notes` tell the outcome.
"""

import math
import numbers
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cardsim._common import (
    Flags,
    Floats,
    InputError,
    Message,
    Option,
    input_error,
    sentences,
    whole_number,
    write_each,
    write_new_file,
)
from cardsim._deck_io.editing import edited_copy
from cardsim._document import checked_page_path
from cardsim._game import Edit, Intent, SetCopies, SetValue, apply_edits, intent_of, with_intent
from cardsim._measure import FEW_TIES, ROUNDS, TIED_ROUNDS, Goal
from cardsim._requests import BalanceRequest
from cardsim._running import Plan, Runner, job

from .. import tables
from ..before_after import as_web_page
from ..effects.job import checked_tolerance
from ..effects.verdicts import DeckVerdicts, uneven
from . import notes
from .allowed_edits import COPIES, AllowedEdits, allowed_size
from .causes import causes
from .proposing import Proposal, Proposer
from .result import Balance, chosen_edit
from .search import EVEN_ENOUGH, Targets
from .validation import Validator

MAX_EDITS = 500
_FEW_EDITS = 10
_MANY_EDITS = 40
_EDITS_FOR_FAULT = 3
_BEFORE_SEARCH = _FOR_SIZE, _FOR_FLAT, _FOR_RULE = (
    Message("balance.for_size", "for the deck's size"),
    Message("balance.for_flat", "nearly every card had the same value"),
    Message("balance.for_rule", "for a rule to keep"),
)
# As parts of the tolerance: how near to its tier a card at fault is taken, and how far from it any
# other card may be before it is edited.
_IN_LINE = 0.1
_LEFT_ALONE = 0.85
_FOR_ELEMENTS = Message("balance.for_elements", "to even out the sizes of the elements")


@job(BalanceRequest)
def balance(runner: Runner, request: BalanceRequest) -> Balance:
    """Find the few edits that best even out the cards, each within its tier if there are tiers."""
    plan = tables.plan_for(request, request.players, request.deck)
    asked = Intent.of(cards=request.cards, tie_rate=request.tie_rate, **request.limits())
    plan = tables.with_deck(plan, with_intent(plan.deck, asked))
    out = None if request.out is None else edited_copy.output_path(plan.deck, Path(request.out))
    page = None if request.page is None else checked_page_path(request.page)
    tolerance = checked_tolerance(request.tolerance)
    is_named = request.players is not None
    result = balanced(
        runner, plan, is_named, request.edits, request.games, tolerance, request.rounds
    )
    if out or page:
        runner.storing(result)
    # The page is made first, so that it does not tell where the new deck is kept.
    html = page and as_web_page(plan, result)
    write_each(
        lambda: out and result._write(*out),
        lambda: write_new_file(page, html) if page and html else None,
    )
    return result


def checked_edits(edits: int | None) -> int | None:
    what = Message("The number of edits")
    return None if edits is None else whole_number(what, edits, 1, MAX_EDITS)


def balanced(
    runner: Runner,
    plan: Plan,
    is_named: bool,
    most_edits: int | None,
    games: int | None,
    tolerance: float,
    rounds: float | None = None,
) -> Balance:
    """`is_named` is whether the plan's table was asked for, and so is the one to even out.

    Without `most_edits`, edits go only to what is out of line. With it, all cards are evened out.
    """
    deck = plan.deck
    main = tables.short_game(plan)
    targets = _targets(intent_of(deck).tie_rate, rounds)
    first, allowed, file_locks = _before_any_game(main, checked_edits(most_edits))
    mended = allowed.deck([])
    judged = [
        tables.short_game(table) for table in tables.judged_tables(tables.with_deck(plan, mended))
    ]
    second, is_second_judged = _second_table(judged, allowed)
    guarded = [main, *second]
    validator = Validator(runner, judged, guarded, games, targets, tolerance)

    runner.stage = "playing"
    before = validator.verdicts(deck)
    runs = validator.verdicts(mended)
    if most_edits is None and FEW_TIES.verdict(runs[0].trial) == "missed":
        targets.setdefault(TIED_ROUNDS.name, FEW_TIES)
    room = most_edits - _counted(first, allowed) if most_edits else _room_for_faults(runs)
    refusal = _why_no_search(runs, targets, is_thorough=most_edits is not None)
    proposal = Proposal([], [], np.zeros(0))  # Of no edits, until one stands up.
    if not refusal:
        refusal = Message(
            "balance.nothing_helps",
            "No allowed edit was found that helps without costing ties, skill or time. "
            "{bold=True}, a wider range of values, or a target that allows more ties would give "
            "it room.",
        )
        if room > 0 and allowed.may_follow([]).any():
            runner.stage = "searching"
            allowed.small_elements = notes.weak_and_small(runs)
            if not allowed.fills_small_element([]).any():
                # A small element lacks cards. No value, its own or another's, must make up for it.
                allowed.counted &= ~np.isin(allowed.original.elements, allowed.small_elements)
            proposer = Proposer(
                runner,
                guarded,
                1 + (is_second_judged and not is_named),
                allowed,
                tables.games_for(main, games, tables.CARD_GAMES, per_card=True),
                tolerance,
                np.zeros(len(allowed.cards)) if most_edits else _slack(allowed, runs, before),
            )
            for tried in proposer.proposals(room, targets):
                runner.stage = "checking"
                decks = map(allowed.deck, ([], tried.moves, tried.edits))
                if not (refusal := validator.objection(*decks)):
                    proposal = tried
                    break

    runner.stage = "checking"
    edited = allowed.deck(proposal.edits)
    after = validator.verdicts(edited)
    # A value is edited for how its card stands once the causes are mended, and cards are moved.
    (moved,) = validator.verdicts(allowed.deck(proposal.moves), [main])
    standing = dict.fromkeys(_BEFORE_SEARCH, before[0]) | {_FOR_ELEMENTS: runs[0]}
    edits = [
        chosen_edit(edit, why, standing.get(why, moved), after[0])
        for edit, why in _reasons(first, allowed, proposal, after[0])
    ]
    edits = [edit for edit in edits if edit.change.old != edit.change.new]
    remarks = [
        *notes.still_uneven(after),
        *notes.small_elements(after),
        *notes.about_sheets(allowed.original, edits),
        *notes.about_limits(plan, before, file_locks),
    ]
    checks = validator.checks(deck, edited)
    sides = before[0], after[0]
    return Balance(main, edited, edits, checks, sides, allowed.scales, targets, refusal, remarks)


def _second_table(judged: list[Plan], allowed: AllowedEdits) -> tuple[list[Plan], bool]:
    """One of about two players more or fewer if it can be dealt, and whether it is among those."""
    main, *others = judged
    fewest_cards = allowed.size.low if COPIES in allowed.columns else len(main.deck)
    sizes = [table.players for table in others] or [
        size for size in (4, 3, 2) if size != main.players
    ]
    tried = tables.at_tables(
        main, sorted(sizes, key=lambda size: abs(abs(size - main.players) - 2))
    )
    dealt = [
        table for table in tried.values() if table.players * table.rules.hand_size <= fewest_cards
    ]
    return list(map(tables.short_game, dealt[:1])), bool(others and dealt)


def _slack(allowed: AllowedEdits, runs: list[DeckVerdicts], before: list[DeckVerdicts]) -> Floats:
    """By edit: how far from its tier the card must be.

    `before` is before any new values. What only those have put out of line is mended in them.
    """

    def at_fault(runs: list[DeckVerdicts]) -> Flags:
        ids = set()
        for run in runs:
            elements = {row.label for row in uneven(run.elements)}
            for card_id, row in run.by_id.items():
                if row.standing in ("strong", "weak") or row.card.element in elements:
                    ids.add(card_id)
        return np.isin(np.take(allowed.original.ids, allowed.cards), list(ids))

    slack = np.where(at_fault(runs), _IN_LINE, _LEFT_ALONE)
    if allowed.renewed:
        is_new = np.isin(allowed.columns, allowed.renewed)
        slack = np.select([at_fault(before), is_new], [_IN_LINE, _LEFT_ALONE / 2], np.inf)
    return slack * runs[0].tolerance


def _room_for_faults(runs: list[DeckVerdicts]) -> int:
    """Enough that one plan does all that gentle edits can, and few enough to read."""
    return min(max(_EDITS_FOR_FAULT * max(run.faults for run in runs), _FEW_EDITS), _MANY_EDITS)


def _counted(first: list[Edit], allowed: AllowedEdits) -> int:
    """How many of the edits that were asked for are used up. A renewal uses none."""
    return sum(isinstance(edit, SetCopies) for edit in first) + len(allowed.required)


def _targets(tie_rate: float | None, rounds: float | None) -> Targets:
    """Ties are to be at most their target, and rounds as near to theirs as can be."""
    targets = {}
    if tie_rate is not None:
        targets[TIED_ROUNDS.name] = Goal(TIED_ROUNDS, high=tie_rate)
    if rounds is not None:
        if not (isinstance(rounds, numbers.Real) and 0 < rounds < math.inf):
            raise input_error(
                "balance.bad_rounds",
                "The target number of rounds must be above 0, such as 12, not {given}.",
                given=repr(rounds),
            )
        targets[ROUNDS.name] = Goal(ROUNDS, rounds, rounds)
    return targets


def _before_any_game(
    plan: Plan, most_edits: int | None
) -> tuple[list[Edit], AllowedEdits, Message | None]:
    """The edits of causes, those allowed after them, and a note on what the file locks.

    What cannot be done is refused here.
    """
    deck = plan.deck
    fewest_cards = plan.players * plan.rules.hand_size
    allowed_size(deck, fewest_cards)
    first = causes(deck, most_edits)
    mended = apply_edits(deck, first) if first else deck
    locked_by_file = edited_copy.locked_values(mended)
    file_locks = notes.about_file_locks(mended, locked_by_file)
    try:
        allowed = AllowedEdits(mended, locked_by_file, first, fewest_cards)
    except InputError as problem:
        raise InputError(sentences(problem.message, file_locks)) from None
    if most_edits and (needed := _counted(first, allowed)) > most_edits:
        raise input_error(
            "balance.more_edits_needed",
            "Your rules and the deck's size alone need {count:,} edit. Give {option}, or more.",
            "Your rules and the deck's size alone need {count:,} edits. Give {option}, or more.",
            count=needed,
            option=Option("edits", needed),
        )
    are_alike = len({card.values for card in deck.cards}) == 1  # Then no lock is to blame.
    if not (first or allowed.required or are_alike or allowed.may_follow([]).any()):
        raise input_error(
            "balance.all_locked",
            "Nothing may be edited. {locks} Free some cards, give a wider {ranges=}, or add "
            "{allow=} for other kinds of edit.",
            locks=file_locks,
        )
    return first, allowed, file_locks


def _why_no_search(runs: list[DeckVerdicts], targets: Targets, is_thorough: bool) -> Message | None:
    main = runs[0]
    if any(run.faults for run in runs):
        return None
    if any(goal.verdict(main.trial) == "missed" for goal in targets.values()):
        return None
    if is_thorough and any(run.trial.cards.tier_spread.low > EVEN_ENOUGH for run in runs):
        return None
    if any(run.lacks_games for run in runs):
        return Message(
            "balance.too_few_games", "So few games show no unevenness. More games might."
        )
    if is_thorough or main.trial.cards.tier_spread.low <= EVEN_ENOUGH:
        return Message("balance.already_even", "The cards are already as even as matters.")
    return Message(
        "balance.none_out_of_line",
        "No card is out of line. To even them out further all the same, give {edits=10}.",
        in_workbench="No card is out of line. To even them out further, choose a number of edits.",
    )


def _reasons(
    first: list[Edit], allowed: AllowedEdits, proposal: Proposal, after: DeckVerdicts
) -> Iterator[tuple[Edit, Message]]:
    """Every edit, with why it is made."""
    yield from ((edit, _FOR_SIZE) for edit in first if isinstance(edit, SetCopies))
    for column in allowed.renewed:
        for card_id in allowed.original.ids:
            if row := after.by_id.get(card_id):
                value = row.card.values[column]
                yield SetValue(card_id, after.deck.attributes[column], value), _FOR_FLAT
    for number in allowed.required + proposal.edits:
        card = allowed.cards[number]
        column = allowed.columns[number]
        if column in allowed.renewed:
            continue
        rise = allowed.numbers[number] - allowed.original_grid[card, column]
        if number in allowed.required:
            why = _FOR_RULE
        elif column < 0:
            why = _FOR_ELEMENTS
        elif rise * proposal.reasons[card] >= 0:  # It does not take the card toward its tier.
            why = Message("balance.for_target", "for your target, or the order of the tiers")
        elif card in allowed.misplaced:
            why = Message("balance.for_misplaced", "it has the numbers of another tier")
        elif rise < 0:
            why = Message("balance.for_strong", "it wins too often")
        else:
            why = Message("balance.for_weak", "it wins too seldom")
        yield allowed.spelled_out(number), why
