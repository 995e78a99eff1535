"""`cardsim balance`: the few edits that best even out a deck, checked on fresh deals."""

import math
from pathlib import Path

import numpy as np

from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.files import write_each, write_new_file
from cardsim._common.formatting import Quantity
from cardsim._common.messages import Message, Option
from cardsim._deck_io.editing import edited_copy
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import AllowedEdits, allowed_edits
from cardsim._design.balance.guards import Targets, targets_of
from cardsim._design.balance.proposing import Proposer
from cardsim._design.balance.resizing import resizing
from cardsim._design.balance.result import Balance, ChosenEdit
from cardsim._design.balance.validation import Validator
from cardsim._design.before_after import page_title
from cardsim._design.effects.job import checked_tolerance
from cardsim._design.effects.verdicts import DeckVerdicts, uneven
from cardsim._design.measuring.name_lookup import PARTS
from cardsim._document.html import as_page, checked_page_path
from cardsim._game.deck import Deck, intent_of, with_intent
from cardsim._game.intent import Intent
from cardsim._requests.design import BalanceRequest
from cardsim._running.jobs import job
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

MAX_EDITS = 500
_MUCH_NARROWER = 0.75


@job(BalanceRequest)
def balance(runner: Runner, request: BalanceRequest) -> Balance:
    """Find the few edits that best even out the cards, each within its tier if there are tiers."""
    plan = tables.plan_for(request, request.players, request.deck)
    limits = {
        "keep": request.keep,
        "lock": request.lock,
        "legendary": request.legendary,
        "allow": request.allow,
        "bold": request.bold,
    }
    scales = {"range": request.ranges, "step": request.steps, "max_change": request.max_change}
    asked = Intent.of(cards=request.cards, tie_rate=request.tie_rate, **limits, **scales)
    path = None if request.out is None else edited_copy.output_path(plan.deck, Path(request.out))
    page_path = None if request.page is None else checked_page_path(request.page)
    most = whole_number(
        Message("balance.number_of_edits", "The number of edits"), request.edits, 1, MAX_EDITS
    )
    result = balanced(
        runner,
        plan,
        asked,
        most,
        request.games,
        checked_tolerance(request.tolerance),
        request.rounds,
    )
    if path or page_path:
        runner.storing(result)
    write_each(
        lambda: result._write(*path) if path else None,
        lambda: (
            write_new_file(page_path, as_page(page_title(plan), result._document()).encode())
            if page_path
            else None
        ),
    )
    return result


def balanced(
    runner: Runner,
    plan: Plan,
    asked: Intent,
    most: int,
    games: int | None,
    tolerance: float,
    rounds: float | None = None,
) -> Balance:
    deck = with_intent(plan.deck, asked)
    targets, notes = targets_of(intent_of(deck).tie_rate, rounds), []
    if not tables.is_brief(plan):
        notes.append(
            Message(
                "balance.judged_by_short_game",
                "The deck is judged by the short game, with which every full game starts.",
            )
        )
    plan = tables.made_brief(plan)
    allowed = _allowed(deck, most, plan.players * plan.rules.hand_size, notes)
    games = tables.games_for(plan, games, tables.CARD_GAMES, per_card=True)
    validator = Validator(runner, plan, allowed, games, tolerance)
    runner.stage = "searching"
    proposer = Proposer(runner, plan, allowed, games, tolerance)
    proposal, required = proposer.propose(most, targets), proposer.required

    runner.stage = "checking"
    chosen = proposal or []
    if proposer.second_best and validator.harm(required, chosen, targets):
        chosen = proposer.second_best
    chosen, refusal = _confirmed(validator, allowed, required, chosen, targets)
    edits = required + chosen
    checks = validator.checks([], edits)
    before, after = (
        DeckVerdicts(trial, tolerance) for trial in (checks[0].before, checks[0].after)
    )
    if proposal is None:
        is_unsure = checks[0].spread.before.high > tolerance / 2
        refusal = (
            Message(
                "balance.too_few_games",
                "Change nothing. So few games show no unevenness. More games might.",
            )
            if is_unsure
            else Message(
                "balance.already_even", "Change nothing. The cards are already as even as matters."
            )
        )
    else:
        notes[:0] = _still_uneven(after)
    spread, ties = proposer.with_more_ties
    if spread < _MUCH_NARROWER * checks[0].spread.after.low and "tied_rounds" not in targets:
        option = Option("tie_rate", math.ceil(1020 * ties) / 1000)
        notes.append(
            Message(
                "balance.more_ties_would_help",
                "The search also played edits that even the cards much more, but that tie more "
                "rounds. To allow those, add {option}.",
                option=option,
            )
        )
    if required:
        notes.insert(
            0,
            Message(
                "balance.required",
                "The first edit is needed for your rules or for the deck's size, and so is made "
                "whatever it does to ties, skill and length.",
                "The first {count:,} edits are needed for your rules or for the deck's size, and "
                "so are made whatever they do to ties, skill and length.",
                count=len(required),
            ),
        )
    made = [ChosenEdit.of(allowed, each, before, after) for each in edits]
    refusal = (
        None
        if edits
        else refusal
        or Message(
            "balance.nothing_helps",
            "Change nothing. No allowed edit was found that helps without costing ties, skill or "
            "time. {bold=True}, a wider range of values, or a target that allows more ties would "
            "give it room.",
        )
    )
    deck, sides = allowed.applied(edits), (before, after)
    return Balance(plan, deck, made, checks, allowed.scales, targets, refusal, notes, sides)


def _allowed(deck: Deck, most: int, fewest_cards: int, notes: list[Message]) -> AllowedEdits:
    """What cannot be done is refused here, before any game."""
    in_file = edited_copy.locked_values(deck)
    allowed = allowed_edits(deck, in_file, most, fewest_cards)
    designs, parts = allowed.original, [*deck.attributes, *PARTS]
    kinds = [*["values"] * len(deck.attributes), "elements", "copies"]
    wanted = {*allowed.kinds, *["copies"] * (allowed.size.nearest(len(deck)) != len(deck))}
    held = {
        (designs.of_card[card], part): why
        for (card, part), why in in_file.items()
        if kinds[part] in wanted
    }
    locks = None
    if held:
        (design, part), why = next(iter(held.items()))
        example = Message(
            "balance.cell", "{card}.{part}", card=designs.labels[design], part=parts[part]
        )
        notes.append(
            locks := Message(
                "balance.formulas",
                "The file locks {count:,} cell, {example}: {reason}.",
                "The file locks {count:,} cells, such as {example}: {reason}. To free them, paste "
                "the formulas' results over them as values.",
                count=len(held),
                example=example,
                reason=why,
            )
        )
    try:
        required = [*allowed.repairs(), *resizing(allowed, most)]
    except InputError as problem:
        raise input_error(
            "design.sentences", "{parts:sentences}", parts=[problem.message, locks]
        ) from None
    if len(required) > most:
        raise input_error(
            "balance.more_edits_needed",
            "Your rules and the deck's size alone need {count:,} edit. Give {option}, or more.",
            "Your rules and the deck's size alone need {count:,} edits. Give {option}, or more.",
            count=len(required),
            option=Option("edits", len(required)),
        )
    are_alike = (designs.values == designs.values[0]).all()  # Then no lock is to blame.
    if not (required or are_alike or allowed.may_follow([]).any()):
        raise input_error(
            "balance.all_locked",
            "Nothing may be edited. {locks} Free some cards, give a wider {ranges=}, or add "
            "{allow=} for other kinds of edit.",
            locks=locks,
        )
    if legendary := [designs.labels[each] for each in np.flatnonzero(~allowed.counted)]:
        notes.append(
            Message(
                "balance.legendary",
                "Legendary, so left out of the spread: {cards:and 5}.",
                cards=legendary,
            )
        )
    return allowed


def _confirmed(
    validator: Validator,
    allowed: AllowedEdits,
    required: list[int],
    chosen: list[int],
    targets: Targets,
) -> tuple[list[int], Message | None]:
    """The edits that stand up on fresh deals, and why the last that were dropped did not."""
    objection = None
    while chosen:
        objection = validator.harm(required, chosen, targets)
        if objection is None and validator.has_gain(required, chosen, targets):
            break
        objection = objection or Message(
            "balance.edits_did_nothing",
            "No edit could be confirmed: on fresh deals, the best that were found made no "
            "detectable difference. Try more games, or more edits.",
        )
        spoiled = validator.spoiled(required, chosen)
        harmless = [each for each in chosen if allowed.designs[each] not in spoiled]
        chosen = harmless if len(harmless) < len(chosen) else chosen[: len(chosen) * 2 // 3]
        while chosen and not allowed.holds(required + chosen, required):
            chosen.pop()
    return chosen, objection


def _still_uneven(after: DeckVerdicts) -> list[Message]:
    named = [
        Message(
            "balance.card_effect",
            "{name} ({effect})",
            name=row.label,
            effect=Quantity(row.judged.estimate, "points", signed=True),
        )
        for row in uneven(after.cards)
    ]
    wording = Message(
        "balance.still_uneven",
        "Surely still more than {tolerance:plain} points from even: {cards:and 5}.",
    )
    if after.tiers:
        wording = Message(
            "balance.still_out_of_tier",
            "Surely still more than {tolerance:plain} points from their tiers: {cards:and 5}.",
        )
    tolerance = Quantity.exactly(after.tolerance, "points")
    return [wording.with_values(cards=named, tolerance=tolerance)] if named else []
