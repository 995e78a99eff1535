"""How `cardsim play` shows a decision. All of it comes from a view, which hides what is hidden."""

import shutil
from typing import TYPE_CHECKING

from cardsim._common.blocks import headings
from cardsim._common.formatting import exact, number_text
from cardsim._common.messages import said
from cardsim._common.text import aligned
from cardsim._game.deck import card_labels

if TYPE_CHECKING:
    from cardsim._strategies.api.plain_view import CardInPlay, Move, View

# A longer list of moves would push the hand off a small screen.
_MOVES_LISTED_UNASKED = 12
_MOVES = {"lay": "play.move_lay", "fold": "play.move_fold", "pass": "play.move_pass"}


def numbered_hand(view: "View") -> dict[int, "CardInPlay"]:
    """The hand by the numbers that the person types: elements together, highest first."""
    ordered = sorted(view.hand, key=lambda card: (card.element, -card.value, card.number))
    return dict(enumerate(ordered, 1))


def command_for(move: "Move", view: "View") -> str:
    """What to type for a move."""
    numbers = [str(number) for number, card in numbered_hand(view).items() if card in move.cards]
    return " ".join(numbers if move.kind == "lay" else [move.kind, *numbers])


def move_in_words(move: "Move", view: "View") -> str:
    labels, cards = card_labels(view.deck), sorted(move.cards, key=lambda card: -card.value)
    names, total = [labels[card.number] for card in cards], number_text(move.total)
    return said(_MOVES[move.kind], names=names, total=total)


def all_moves(view: "View") -> list[str]:
    moves = [*_lays_by_total(view), *sorted(view.folds, key=lambda fold: command_for(fold, view))]
    moves += [view.pass_move] if view.pass_move else []
    return _indented(
        aligned([(command_for(move, view), move_in_words(move, view)) for move in moves])
    )


def decision(view: "View", names: list[str]) -> list[str]:
    heading = said(
        "play.you_open" if view.opens else "play.your_turn",
        round=view.round,
        attribute=view.attribute,
        target=None if view.opens else number_text(view.target),
        pot=said("play.on_the_table", count=view.pot_size) if view.pot_size else None,
        stock=None if view.own_piles else said("story.stock", count=view.stock_size),
    )
    return [
        "",
        heading,
        *_indented(_table(view, names)),
        "",
        *_indented(_hand(view)),
        "",
        *choices(view),
    ]


def choices(view: "View") -> list[str]:
    lines = []
    if len(view.lays) > _MOVES_LISTED_UNASKED:
        lines.append(said("play.many_sets", count=len(view.lays)))
    elif view.lays:
        lines.append(said("play.lay"))
        for lay in _lays_by_total(view):
            typed, total = command_for(lay, view), number_text(lay.total)
            choice = f" {said('play.set', typed=typed, total=total)},"
            if len(lines[-1] + choice) >= shutil.get_terminal_size().columns:
                lines.append("    ")
            lines[-1] += choice
        lines[-1] = lines[-1].removesuffix(",") + "."
    if view.folds and view.lays:
        lines.append(said("play.or_fold"))
    elif view.folds:
        lines.append(said("play.only_fold"))
    if view.pass_move:
        lines.append(said("play.or_pass", total=number_text(view.pass_move.total)))
    return lines


def _lays_by_total(view: "View") -> list["Move"]:
    return sorted(view.lays, key=lambda lay: (lay.total, command_for(lay, view)))


def _table(view: "View", names: list[str]) -> list[str]:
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
                f"{seat} {said('play.you') if seat == view.seat else name}",
                str(view.hand_sizes[seat]),
                str(view.pile_sizes[seat]),
                number_text(view.totals[seat]) if values else "",
                laid.strip(),
            ]
        )
    return aligned(rows, right=(1, 2, 3))


def _hand(view: "View") -> list[str]:
    """The other attributes matter in later rounds, so they follow if the screen is wide enough."""
    others = [name for name in dict.fromkeys(view.deck.die) if name != view.attribute]
    columns = [view.deck.attributes.index(name) for name in others]
    labels = card_labels(view.deck)
    rows = [["", said("column.your_hand"), said("column.element"), view.attribute, "|", *others]]
    for number, card in numbered_hand(view).items():
        values = [exact(view.deck.cards[card.number].values[each]) for each in columns]
        rows.append(
            [str(number), labels[card.number], card.element, number_text(card.value), "|", *values]
        )
    for headers in (others, [name[:3] for name in others]):
        wide = aligned([rows[0][:5] + headers, *rows[1:]], right=range(3, len(rows[0])))
        fits = max(map(len, _indented(wide))) <= shutil.get_terminal_size().columns
        if others and fits and len(set(headers)) == len(others):
            return wide
    return aligned([row[:4] for row in rows], right=(3,))


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
