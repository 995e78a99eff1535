"""A view in words and tables, for a position and for `cardsim play`. It hides what is hidden."""

from collections.abc import Collection

from cardsim._common import Message, number_text, said
from cardsim._document import Cell, Row, Table
from cardsim._game import Deck, card_labels
from cardsim._strategies import CardInPlay, Move, View


def numbered_hand(view: View) -> dict[int, CardInPlay]:
    """The hand by the numbers that a person types: elements together, highest first."""
    ordered = sorted(view.hand, key=lambda card: (card.element, -card.value, card.number))
    return dict(enumerate(ordered, 1))


def move_in_words(move: Move, deck: Deck) -> str:
    labels = card_labels(deck)
    cards = sorted(move.cards, key=lambda card: -card.value)
    names = [labels[card.number] for card in cards]
    if move.kind == "lay":
        return said(
            "lay {names}, for a total of {total}",
            names=names,
            total=number_text(move.total),
        )
    if move.kind == "fold":
        return said("fold {names}", names=names)
    return said("pass")


def why_illegal(view: View, kind: str, cards: Collection[int]) -> Message:
    """Words for a move that the engine has not offered. The cards are given by their numbers."""
    if kind == "pass":
        return Message(
            "A pass takes no cards, and nobody may pass on their first move of a round.",
        )
    if kind == "fold":
        return Message(
            "A fold gives up one card. A player folds only on their first move, never when "
            "opening, and as a rule only with no set that reaches the target of {target}.",
            target=number_text(view.target),
        )
    elements = {view.deck.cards[card].element for card in cards}
    if len(elements) == 1 and view.laid_elements[view.seat] in (None, *elements):
        return Message(
            "position.below_target",
            "It falls short of the target of {target}.",
            target=number_text(view.target),
        )
    return Message(
        "position.not_one_element",
        "All that a player lays in a round must be one or more cards of one element.",
    )


def heading(view: View, opening: Message, answering: Message) -> Message:
    """The first sentence if the seat to move opens the round, or else the second, filled in."""
    pot = Message(
        "play.on_the_table",
        "{count:,} card on the table.",
        "{count:,} cards on the table.",
        count=view.pot_size,
    )
    stock = Message("Stock: {count}.", count=view.stock_size)
    sentence = opening if view.opens else answering.with_values(target=number_text(view.target))
    return sentence.with_values(
        seat=view.seat,
        round=view.round,
        attribute=view.attribute,
        pot=pot if view.pot_size else None,
        stock=None if view.own_piles else stock,
    )


def seat_table(view: View, names: list[str]) -> Table:
    rows: list[Row] = []
    for seat, name in enumerate(names):
        turns = [turn for turn in view.turns if turn.seat == seat]
        values = [
            number_text(card.value) for turn in turns if turn.kind == "lay" for card in turn.cards
        ]
        laid = ""
        total = None
        if values:
            laid = f"{view.laid_elements[seat]} {', '.join(values)} "
            total = Cell(number_text(view.totals[seat]), view.totals[seat])
        if not view.in_round[seat]:
            has_folded = turns and not values
            laid += said("(folded)") if has_folded else said("(out)")
        rows.append(
            {
                Message("Seat"): f"{seat} {name}",
                Message("Hand"): view.hand_sizes[seat],
                Message("Pile"): view.pile_sizes[seat],
                Message("Total"): total,
                Message("Laid"): laid,
            }
        )
    return Table(rows)


def hand_table(view: View, letters: int | None = None) -> Table:
    """The other attributes follow the one that was rolled, with names cut to so many `letters`.

    They are left out if that makes any two names the same.
    """
    deck = view.deck
    labels = card_labels(deck)
    others = {name[:letters]: name for name in deck.die if name != view.attribute}
    are_all_told_apart = len({view.attribute, *others} - {""}) == len(set(deck.die))
    rows = []
    for number, card in numbered_hand(view).items():
        values = dict(zip(deck.attributes, deck.cards[card.number].values, strict=True))
        row: Row = {
            "": number,
            Message("Your hand"): labels[card.number],
            Message("Element"): card.element,
            view.attribute: values[view.attribute],
        }
        if others and are_all_told_apart:
            row["|"] = "|"
            row.update({short: values[name] for short, name in others.items()})
        rows.append(row)
    return Table(rows)
