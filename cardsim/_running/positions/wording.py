"""A view in words. It hides what is hidden."""

from typing import TYPE_CHECKING

from cardsim._common.blocks import headings
from cardsim._common.formatting import number_text
from cardsim._common.messages import Message, said
from cardsim._game.deck import Deck, card_labels

if TYPE_CHECKING:
    from cardsim._strategies.api.plain_view import Move, View

_MOVES = {"lay": "play.move_lay", "fold": "play.move_fold", "pass": "play.move_pass"}


def move_in_words(move: "Move", deck: Deck) -> str:
    labels, cards = card_labels(deck), sorted(move.cards, key=lambda card: -card.value)
    names, total = [labels[card.number] for card in cards], number_text(move.total)
    return said(_MOVES[move.kind], names=names, total=total)


def heading(view: "View", opening: str, answering: str) -> str:
    """From one of two codes."""
    return said(
        opening if view.opens else answering,
        seat=view.seat,
        round=view.round,
        attribute=view.attribute,
        target=None if view.opens else number_text(view.target),
        pot=said("play.on_the_table", count=view.pot_size) if view.pot_size else None,
        stock=None if view.own_piles else said("story.stock", count=view.stock_size),
    )


def seat_rows(view: "View", names: list[str]) -> list[list[str | Message]]:
    rows = [
        headings("column.seat", "column.hand", "column.pile", "column.total", "column.on_table")
    ]
    for seat, name in enumerate(names):
        turns = [turn for turn in view.turns if turn.seat == seat]
        values = [card.value for turn in turns if turn.kind == "lay" for card in turn.cards]
        laid = f"{view.laid_elements[seat]} {', '.join(map(number_text, values))}" if values else ""
        if not view.in_round[seat]:
            laid += " " + said("play.folded" if turns and not values else "play.out")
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
