"""How `cardsim play` shows a decision. All of it comes from a view, which hides what is hidden."""

import shutil
from typing import TYPE_CHECKING

from cardsim._common.formatting import exact, number_text, percent
from cardsim._common.messages import Message, said
from cardsim._common.text import aligned
from cardsim._game.deck import card_labels
from cardsim._running.positions.wording import heading, move_in_words, seat_rows

if TYPE_CHECKING:
    from cardsim._strategies.api.plain_view import CardInPlay, Move, View

# A longer list of moves would push the hand off a small screen.
_MOVES_LISTED_UNASKED = 12


def numbered_hand(view: "View") -> dict[int, "CardInPlay"]:
    """The hand by the numbers that the person types: elements together, highest first."""
    ordered = sorted(view.hand, key=lambda card: (card.element, -card.value, card.number))
    return dict(enumerate(ordered, 1))


def command_for(move: "Move", view: "View") -> str:
    """What to type for a move."""
    numbers = [str(number) for number, card in numbered_hand(view).items() if card in move.cards]
    return " ".join(numbers if move.kind == "lay" else [move.kind, *numbers])


def all_moves(view: "View") -> list[str]:
    moves = [*_lays_by_total(view), *sorted(view.folds, key=lambda fold: command_for(fold, view))]
    moves += [view.pass_move] if view.pass_move else []
    return _indented(
        aligned([(command_for(move, view), move_in_words(move, view.deck)) for move in moves])
    )


def move_chances(chances: dict["Move", float], view: "View") -> list[str]:
    rows = [
        (percent(chance, 0), command_for(move, view), move_in_words(move, view.deck))
        for move, chance in chances.items()
    ]
    return [
        said(
            "play.chances",
            "Your chance of winning after each move, if everyone then plays like master:",
        ),
        *_indented(aligned(rows[:_MOVES_LISTED_UNASKED], right=(0,))),
    ]


def decision(view: "View", names: list[str]) -> list[str]:
    names = [
        said("play.you", "you") if seat == view.seat else name for seat, name in enumerate(names)
    ]
    return [
        "",
        heading(
            view,
            Message(
                "play.you_open", "Your turn in round {round}: {attribute}, you open. {pot} {stock}"
            ),
            Message(
                "play.your_turn",
                "Your turn in round {round}: {attribute}, target {target}. {pot} {stock}",
            ),
        ),
        *_indented(aligned(seat_rows(view, names), right=(1, 2, 3))),
        "",
        *_indented(_hand(view)),
        "",
        *choices(view),
    ]


def choices(view: "View") -> list[str]:
    lines = []
    if len(view.lays) > _MOVES_LISTED_UNASKED:
        lines.append(
            said(
                "play.many_sets",
                "Lay one of {count} sets, by card numbers. `moves` lists them.",
                count=len(view.lays),
            )
        )
    elif view.lays:
        lines.append(said("play.lay", "Lay:"))
        for lay in _lays_by_total(view):
            typed, total = command_for(lay, view), number_text(lay.total)
            choice = (
                " " + said("play.set", "{typed} (total {total})", typed=typed, total=total) + ","
            )
            if len(lines[-1] + choice) >= shutil.get_terminal_size().columns:
                lines.append("    ")
            lines[-1] += choice
        lines[-1] = lines[-1].removesuffix(",") + "."
    if view.folds and view.lays:
        lines.append(said("play.or_fold", "Or give up a card and this round, as in `fold 1`."))
    elif view.folds:
        lines.append(
            said("play.only_fold", "You have no set to lay. Type the number of a card to fold.")
        )
    if view.pass_move:
        lines.append(
            said(
                "play.or_pass",
                "Or `pass`, on a total of {total}.",
                total=number_text(view.pass_move.total),
            )
        )
    return lines


def _lays_by_total(view: "View") -> list["Move"]:
    return sorted(view.lays, key=lambda lay: (lay.total, command_for(lay, view)))


def _hand(view: "View") -> list[str]:
    """The other attributes matter in later rounds, so they follow if the screen is wide enough."""
    others = [name for name in dict.fromkeys(view.deck.die) if name != view.attribute]
    columns = [view.deck.attributes.index(name) for name in others]
    labels = card_labels(view.deck)
    rows = [
        [
            "",
            said("column.your_hand", "Your hand"),
            said("column.element", "Element"),
            view.attribute,
            "|",
            *others,
        ]
    ]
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
