"""A view as text, and as a picture of cards for a notebook."""

import html
from collections.abc import Iterable

from cardsim._common.blocks import Block, Columns
from cardsim._common.formatting import exact, number_text
from cardsim._common.messages import Message, said
from cardsim._common.text import printable
from cardsim._game.deck import card_labels
from cardsim._running.positions.wording import heading, move_in_words, seat_rows
from cardsim._strategies.api.plain_view import CardInPlay, Move, View

_HUES = ("#D55E00", "#0072B2", "#009E73", "#8C6D1F", "#A3538A", "#56687A")
_ROW = "display: flex; flex-wrap: wrap; align-items: center; gap: .5em; margin: .4em 0"
_CARD = "width: 7.5em; border: 2px solid {}; border-radius: .5em; overflow-wrap: anywhere"


def _in_order(view: View) -> list[CardInPlay]:
    return sorted(view.hand, key=lambda card: (card.element, -card.value, card.number))


def _title(view: View) -> str:
    return heading(
        view,
        Message("position.opens", "Seat {seat} opens the round: {attribute}. {stock}"),
        Message(
            "position.to_move", "Seat {seat} is to move: {attribute}, target {target}. {stock}"
        ),
    )


def _move_made(view: View, played: Move | None) -> list[str]:
    if played is None:
        return []
    return [
        said("position.played", "The move made: {move}.", move=move_in_words(played, view.deck))
    ]


def as_blocks(view: View, played: Move | None) -> list[Block]:
    deck, labels = view.deck, card_labels(view.deck)
    shown = [*dict.fromkeys([view.attribute, *deck.die])]
    hand = [[said("column.hand", "Hand"), said("column.element", "Element"), *shown]]
    for card in _in_order(view):
        values = (deck.cards[card.number].values[deck.attributes.index(name)] for name in shown)
        hand.append([labels[card.number], card.element, *map(exact, values)])
    return [
        [_title(view)],
        Columns(seat_rows(view, [""] * view.players), right=(1, 2, 3)),
        Columns(hand, right=range(2, len(hand[0]))),
        _move_made(view, played),
    ]


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def as_picture(view: View, played: Move | None) -> str:
    labels = card_labels(view.deck)

    def face_up(card: CardInPlay) -> str:
        hue = _HUES[view.deck.elements.index(card.element) % len(_HUES)]
        return (
            f'<div style="{_CARD.format(hue)}; text-align: center; align-self: stretch">'
            f'<div style="background: {hue}; color: white">{_escaped(card.element)}</div>'
            f'<div style="font-size: 2em; line-height: 1.3"><b>{number_text(card.value)}</b></div>'
            f'<div style="padding: 0 .3em .3em">{_escaped(labels[card.number])}</div></div>'
        )

    def row(label: str, cards: Iterable[str], after: str = "") -> str:
        name = f'<div style="width: 11em">{label}</div>'
        return f'<div style="{_ROW}">{name}{"".join(cards)}<b>{_escaped(after)}</b></div>'

    back = f'<div style="{_CARD.format("#888")}; height: 5.5em; background: #888"></div>'
    picture = f"<p><b>{_escaped(_title(view))}</b></p>"
    for seat in range(view.players):
        turns = [turn for turn in view.turns if turn.seat == seat]
        laid = [face_up(card) for turn in turns if turn.kind == "lay" for card in turn.cards]
        laid += [back for turn in turns if turn.kind == "fold"]
        holds = said(
            "bench.holds",
            "In hand: {hand}. Won: {pile}.",
            hand=view.hand_sizes[seat],
            pile=view.pile_sizes[seat],
        )
        standing = f"= {number_text(view.totals[seat])} " if view.laid_elements[seat] else ""
        if not view.in_round[seat]:
            standing += said("play.out", "(out)")
        seat_word = said("column.seat", "Seat")
        picture += row(f"<b>{seat_word} {seat}</b><br>{holds}", laid, standing)
    whose = said("position.hand", "The hand of seat {seat}", seat=view.seat)
    picture += row(f"<b>{whose}</b>", map(face_up, _in_order(view)))
    for line in _move_made(view, played):
        picture += f"<p>{_escaped(line)}</p>"
    # The classes stop a notebook from reading dollar signs in names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{picture}</div>'
