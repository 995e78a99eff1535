"""`cardsim balance`: the few edits that best even out a deck, checked on fresh deals.

`balanced` has the steps. `allowed_edits` lists what may be changed, within the designer's `limits`.
`proposing` plays altered decks, fits `models` to them, and has `search` pick the edits that they
like best. `validation` checks those on fresh deals, and `result` tells the outcome.
"""

import itertools
import math
import numbers
from collections.abc import Iterator
from pathlib import Path

from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.files import write_each, write_new_file
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, Option
from cardsim._deck_io.editing import edited_copy
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.limits import Cell
from cardsim._design.balance.proposing import Player, Proposal, Proposer, best_resizing
from cardsim._design.balance.result import Balance, chosen_edit
from cardsim._design.balance.search import Targets
from cardsim._design.balance.validation import Check, Validator
from cardsim._design.before_after import page_title
from cardsim._design.effects.job import checked_tolerance
from cardsim._design.effects.verdicts import DeckVerdicts, uneven
from cardsim._design.name_lookup import PARTS
from cardsim._document.html import as_page, checked_page_path
from cardsim._game.deck import Deck, intent_of, with_intent
from cardsim._game.intent import Intent
from cardsim._measure.goals import Goal
from cardsim._measure.metrics import ROUNDS, TIED_ROUNDS
from cardsim._requests.design import BalanceRequest
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner, job

MAX_EDITS = 500
_MUCH_NARROWER = 0.75
_ROOM_FOR_TIES = 1.02


@job(BalanceRequest)
def balance(runner: Runner, request: BalanceRequest) -> Balance:
    """Find the few edits that best even out the cards, each within its tier if there are tiers."""
    plan = tables.plan_for(request, request.players, request.deck)
    asked = Intent.of(
        cards=request.cards,
        tie_rate=request.tie_rate,
        keep=request.keep,
        lock=request.lock,
        legendary=request.legendary,
        allow=request.allow,
        bold=request.bold,
        range=request.ranges,
        step=request.steps,
        max_change=request.max_change,
    )
    out = None if request.out is None else edited_copy.output_path(plan.deck, Path(request.out))
    page = None if request.page is None else checked_page_path(request.page)
    what = Message("balance.number_of_edits", "The number of edits")
    most_edits = whole_number(what, request.edits, 1, MAX_EDITS)
    tolerance = checked_tolerance(request.tolerance)
    result = balanced(runner, plan, asked, most_edits, request.games, tolerance, request.rounds)
    if out or page:
        runner.storing(result)
    # The page is made first, so that it does not tell where the new deck is kept.
    html = page and as_page(page_title(plan), result._document()).encode()
    write_each(
        lambda: out and result._write(*out),
        lambda: write_new_file(page, html) if page and html else None,
    )
    return result


def balanced(
    runner: Runner,
    plan: Plan,
    asked: Intent,
    most_edits: int,
    games: int | None,
    tolerance: float,
    rounds: float | None = None,
) -> Balance:
    deck, brief_plan = with_intent(plan.deck, asked), tables.made_brief(plan)
    targets = _targets(intent_of(deck).tie_rate, rounds)
    allowed, file_locks = _allowed(deck, most_edits, plan.players * plan.rules.hand_size)
    games = tables.games_for(brief_plan, games, tables.CARD_GAMES, per_card=True)

    runner.stage = "searching"
    player = Player(runner, brief_plan, allowed, games)
    if allowed.missing_cards:
        # No guard can hold across a change of size, so the search starts from the resized deck.
        allowed.required += best_resizing(player, most_edits - len(allowed.required), tolerance)
    proposal = Proposer(player, targets, tolerance).propose(most_edits - len(allowed.required))
    player.stop()

    runner.stage = "checking"
    validator = Validator(runner, brief_plan, allowed, games, targets, tolerance)
    chosen, objection = validator.confirmed(proposal.edits if proposal else [])
    edited = allowed.deck(chosen)
    checks = validator.checks(deck, edited)

    main = checks[0]
    before, after = DeckVerdicts(main.before, tolerance), DeckVerdicts(main.after, tolerance)
    edits = [chosen_edit(allowed, edit, before, after) for edit in allowed.required + chosen]
    refusal = None if edits else objection or _why_no_edits(proposal, main, tolerance)
    notes = [*_still_uneven(after), *_notes_on_limits(plan, allowed, file_locks)]
    if proposal and TIED_ROUNDS.name not in targets:
        notes += _whether_more_ties_would_help(proposal, main)
    return Balance(
        brief_plan,
        edited,
        edits,
        checks,
        (before, after),
        allowed.scales,
        targets,
        refusal,
        notes,
    )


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


def _allowed(deck: Deck, most_edits: int, fewest_cards: int) -> tuple[AllowedEdits, Message | None]:
    """With a note on what the file locks. What cannot be done is refused here, before any game."""
    locked_by_file = edited_copy.locked_values(deck)
    allowed = AllowedEdits(deck, locked_by_file, most_edits, fewest_cards)
    file_locks = _file_locks_note(allowed, locked_by_file)
    try:
        allowed.required = allowed.repairs()
        needed = len(allowed.required + allowed.resizing(most_edits))
    except InputError as problem:
        parts = [problem.message, file_locks]
        raise input_error("design.sentences", "{parts:sentences}", parts=parts) from None
    if needed > most_edits:
        raise input_error(
            "balance.more_edits_needed",
            "Your rules and the deck's size alone need {count:,} edit. Give {option}, or more.",
            "Your rules and the deck's size alone need {count:,} edits. Give {option}, or more.",
            count=needed,
            option=Option("edits", needed),
        )
    are_alike = len({card.values for card in deck.cards}) == 1  # Then no lock is to blame.
    if not (needed or are_alike or allowed.may_follow([]).any()):
        raise input_error(
            "balance.all_locked",
            "Nothing may be edited. {locks} Free some cards, give a wider {ranges=}, or add "
            "{allow=} for other kinds of edit.",
            locks=file_locks,
        )
    return allowed, file_locks


def _why_no_edits(proposal: Proposal | None, main: Check, tolerance: float) -> Message:
    if proposal:
        return Message(
            "balance.nothing_helps",
            "Change nothing. No allowed edit was found that helps without costing ties, skill or "
            "time. {bold=True}, a wider range of values, or a target that allows more ties would "
            "give it room.",
        )
    if main.spread.before.high > tolerance / 2:
        return Message(
            "balance.too_few_games",
            "Change nothing. So few games show no unevenness. More games might.",
        )
    return Message(
        "balance.already_even", "Change nothing. The cards are already as even as matters."
    )


def _notes_on_limits(
    plan: Plan, allowed: AllowedEdits, file_locks: Message | None
) -> Iterator[Message]:
    if allowed.required:
        yield Message(
            "balance.required",
            "The first edit is needed for your rules or for the deck's size, and so is made "
            "whatever it does to ties, skill and length.",
            "The first {count:,} edits are needed for your rules or for the deck's size, and "
            "so are made whatever they do to ties, skill and length.",
            count=len(allowed.required),
        )
    if not tables.is_brief(plan):
        yield Message(
            "balance.judged_by_short_game",
            "The deck is judged by the short game, with which every full game starts.",
        )
    if file_locks:
        yield file_locks
    if legendary := list(itertools.compress(allowed.original.labels, ~allowed.counted)):
        yield Message(
            "balance.legendary",
            "Legendary, so left out of the spread: {cards:and 5}.",
            cards=legendary,
        )


def _still_uneven(after: DeckVerdicts) -> Iterator[Message]:
    cards = [
        Message(
            "balance.card_effect",
            "{name} ({effect})",
            name=row.label,
            effect=Quantity(row.judged.estimate, "points", signed=True),
        )
        for row in uneven(after.cards)
    ]
    values = {"cards": cards, "tolerance": Quantity.exactly(after.tolerance, "points")}
    if cards and after.tiers:
        yield Message(
            "balance.still_out_of_tier",
            "Surely still more than {tolerance:plain} points from their tiers: {cards:and 5}.",
            **values,
        )
    elif cards:
        yield Message(
            "balance.still_uneven",
            "Surely still more than {tolerance:plain} points from even: {cards:and 5}.",
            **values,
        )


def _file_locks_note(allowed: AllowedEdits, reasons: dict[Cell, Message]) -> Message | None:
    """On the cells that could have been edited, but for the file."""
    cards, columns = allowed.original, [*allowed.original.deck.attributes, *PARTS]
    locked = {
        (cards.labels[cards.of_card[card]], columns[column]): reason
        for (card, column), reason in reasons.items()
        if allowed.is_column_open[column]
    }
    if not locked:
        return None
    (label, column_name), reason = next(iter(locked.items()))
    return Message(
        "balance.formulas",
        "The file locks {count:,} cell, {example}: {reason}. If a column is calculated from the "
        "others, leave it out by listing them with {attributes=}.",
        "The file locks {count:,} cells, such as {example}: {reason}. If a column is "
        "calculated from the others, leave it out by listing them with {attributes=}. Or paste the "
        "formulas' results over them as values.",
        count=len(locked),
        example=Message("balance.cell", "{card}.{part}", card=label, part=column_name),
        reason=reason,
    )


def _whether_more_ties_would_help(proposal: Proposal, main: Check) -> Iterator[Message]:
    evenest = min(proposal.too_tied, key=lambda trial: trial.cards.tier_spread.value, default=None)
    if evenest and evenest.cards.tier_spread.value < _MUCH_NARROWER * main.spread.after.low:
        tie_rate = math.ceil(1000 * _ROOM_FOR_TIES * TIED_ROUNDS.of(evenest).value) / 1000
        yield Message(
            "balance.more_ties_would_help",
            "The search also played edits that even the cards much more, but that tie more "
            "rounds. To allow those, add {option}.",
            option=Option("tie_rate", tie_rate),
        )
