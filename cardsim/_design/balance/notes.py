"""What is said beside the edits: what is still uneven, and what stood in the way."""

from collections.abc import Iterator, Sequence

import numpy as np

from cardsim._common import Message, Option
from cardsim._deck_io import locked_values
from cardsim._game import PARTS, Deck, DistinctCards, Names, intent_of
from cardsim._running import Plan

from .. import tables
from ..effects.document import BY_SHORT_GAME
from ..effects.verdicts import DeckVerdicts, uneven
from .allowed_edits import COPIES, ELEMENT, affinities, locks_of, open_columns
from .filling import enough_cards, is_small
from .kept import Cell
from .result import ChosenEdit

_MOST_CANDIDATES = 12
_COPIES_BY_US = Message(
    "balance.allow_copies",
    "To have copies chosen for you, give balance {option}.",
    in_workbench="To have copies chosen for you, tick Copies under Suggestions.",
    option=Option("allow", "values,copies"),
)


def weak_and_small(runs: Sequence[DeckVerdicts]) -> list[int]:
    """The elements that are weak at some table, and far smaller than the others."""
    is_weak = np.any([[row.standing == "weak" for row in run.elements] for run in runs], axis=0)
    return np.flatnonzero(is_weak & is_small(runs[0].distinct)).tolist()


def small_elements(runs: Sequence[DeckVerdicts]) -> Iterator[Message]:
    """Only the designer knows the theme, so they choose among the cards whose values suit it."""
    if not (elements := weak_and_small(runs)):
        return  # The locks below would have the file read again.
    cards = runs[0].distinct
    sizes = cards.element_sizes
    intent = intent_of(cards.deck)
    _, is_locked = locks_of(cards, intent, locked_values(cards.deck))
    can_go = ~is_locked[:, ELEMENT] & (sizes[cards.elements] > sizes.mean())
    sheets = np.array([card.sheet or "" for card in cards.cards])
    for element in elements:
        more = enough_cards(cards) - int(sizes[element])
        # An expansion's element takes no card from the base game.
        is_beside = np.isin(sheets, sheets[cards.elements == element])
        affinity = np.where(can_go & is_beside, affinities(cards)[:, element], -1)
        by_suit = np.argsort(-affinity, kind="stable")[: min(2 * more, _MOST_CANDIDATES)]
        names = [cards.labels[card] for card in by_suit if affinity[card] >= 0]
        candidates = Message(
            "Or move some into it that suit your theme. By their values, the likeliest are "
            "{names:and}.",
            names=names,
        )
        can_be_copied = not is_locked[cards.elements == element, COPIES].all()
        yield Message(
            "balance.small_element",
            "{name} is weak, and with {size} cards it needs {count} more. Add a card or a copy. "
            "{candidates} {by_us}",
            "{name} is weak, and with {size} cards it needs {count} more. Add cards or copies. "
            "{candidates} {by_us}",
            by_us=_COPIES_BY_US if can_be_copied and "copies" not in (intent.allow or ()) else None,
            name=cards.deck.elements[element],
            size=int(sizes[element]),
            count=more,
            candidates=candidates if names else None,
        )


def about_sheets(cards: DistinctCards, edits: Sequence[ChosenEdit]) -> Iterator[Message]:
    """The first of several sheets is likely to be a base game, which may be in print already."""
    base = cards.cards[0].sheet
    if base and (count := sum(edit.before.card.sheet == base for edit in edits)):
        yield Message(
            "balance.base_edited",
            "{count:,} edit is on the sheet {sheet}. To leave those cards alone, add {option}.",
            "{count:,} edits are on the sheet {sheet}. To leave those cards alone, add {option}.",
            in_workbench=(
                "Some edits are on the sheet {sheet}. To leave those cards alone, lock it in Goals."
            ),
            count=count,
            sheet=base,
            option=Option("lock", [Names(cards).spelling("sheet", base)]),
        )


def about_limits(
    plan: Plan, runs: Sequence[DeckVerdicts], file_locks: Message | None
) -> Iterator[Message]:
    if plan.rules != tables.short_rules(plan.rules):
        yield BY_SHORT_GAME
    if not runs[0].tiers and max(run.faults for run in runs) > len(runs[0].cards) / 4:
        yield Message(
            "balance.perhaps_tiers",
            "If some cards are meant to be stronger than others, give your sheet a column of "
            "tiers.",
        )
    if file_locks:
        yield file_locks
    if legendary := intent_of(plan.deck).legendary:
        yield Message(
            "balance.legendary",
            "Legendary, so left out of the spread: {cards:and 5}.",
            cards=legendary,
        )


def still_uneven(runs: Sequence[DeckVerdicts]) -> Iterator[Message]:
    """At the first table where any card is."""
    for run in runs:
        if rows := uneven(run.cards):
            yield Message(
                "balance.still_uneven",
                "With {players} players, surely still too strong or too weak: {cards:and 5}.",
                players=run.players,
                cards=[
                    Message("{name} ({effect})", name=row.label, effect=row.brief) for row in rows
                ],
            )
            break


def about_file_locks(deck: Deck, reasons: dict[Cell, Message]) -> Message | None:
    """On the cells that could have been edited, but for the file."""
    cards = DistinctCards(deck)
    columns = [*deck.attributes, *PARTS]
    is_open = open_columns(cards)
    locked = {
        (cards.labels[cards.of_card[card]], columns[column]): reason
        for (card, column), reason in reasons.items()
        if is_open[column]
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
        example=Message("{card}.{part}", card=label, part=column_name),
        reason=reason,
    )
