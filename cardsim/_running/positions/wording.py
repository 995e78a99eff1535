"""A view in words. It hides what is hidden."""

from typing import TYPE_CHECKING

from cardsim._common.formatting import number_text
from cardsim._common.messages import Message, said
from cardsim._game.deck import Deck, card_labels

if TYPE_CHECKING:
    from cardsim._strategies.api.plain_view import Move, View


def move_in_words(move: "Move", deck: Deck) -> str:
    labels, cards = card_labels(deck), sorted(move.cards, key=lambda card: -card.value)
    names = [labels[card.number] for card in cards]
    if move.kind == "lay":
        return said(
            "play.move_lay",
            "lay {names}, for a total of {total}",
            names=names,
            total=number_text(move.total),
        )
    return (
        said("play.move_fold", "fold {names}", names=names)
        if names
        else said("play.move_pass", "pass")
    )


def heading(view: "View", opening: Message, answering: Message) -> str:
    """The first sentence if the seat to move opens the round, or else the second."""
    pot = said(
        "play.on_the_table",
        "{count:,} card on the table.",
        "{count:,} cards on the table.",
        count=view.pot_size,
    )
    stock = said("story.stock", "Stock: {count}.", count=view.stock_size)
    sentence = opening if view.opens else answering.with_values(target=number_text(view.target))
    return str(
        sentence.with_values(
            seat=view.seat,
            round=view.round,
            attribute=view.attribute,
            pot=pot if view.pot_size else None,
            stock=None if view.own_piles else stock,
        )
    )


def seat_rows(view: "View", names: list[str]) -> list[list[str | Message]]:
    rows: list[list[str | Message]] = [
        [
            Message("column.seat", "Seat"),
            Message("column.hand", "Hand"),
            Message("column.pile", "Pile"),
            Message("column.total", "Total"),
            Message("column.on_table", "Laid"),
        ]
    ]
    for seat, name in enumerate(names):
        turns = [turn for turn in view.turns if turn.seat == seat]
        values = [card.value for turn in turns if turn.kind == "lay" for card in turn.cards]
        laid = (
            f"{view.laid_elements[seat]} {', '.join(map(number_text, values))} " if values else ""
        )
        if not view.in_round[seat]:
            has_folded = turns and not values
            laid += said("play.folded", "(folded)") if has_folded else said("play.out", "(out)")
        rows.append(
            [
                f"{seat} {name}".strip(),
                str(view.hand_sizes[seat]),
                str(view.pile_sizes[seat]),
                number_text(view.totals[seat]) if values else "",
                laid.strip(),
            ]
        )
    return rows
