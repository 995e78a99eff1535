"""How `cardsim play` shows a decision. All of it comes from a view, which hides what is hidden."""

import shutil
from collections.abc import Sequence

from cardsim._common.formatting import exact, number_text, percent
from cardsim._common.messages import Message, said
from cardsim._common.text import aligned
from cardsim._game.deck import card_labels
from cardsim._running.positions.wording import heading, move_in_words, seat_rows
from cardsim._strategies.api.plain_view import CardInPlay, Move, View

# A longer list of moves would push the hand off a small screen.
_MOVES_LISTED_UNASKED = 12


def numbered_hand(view: View) -> dict[int, CardInPlay]:
    """The hand by the numbers that the person types: elements together, highest first."""
    ordered = sorted(view.hand, key=lambda card: (card.element, -card.value, card.number))
    return dict(enumerate(ordered, 1))


def command_for(move: Move, view: View) -> str:
    """What to type for a move."""
    numbers = [str(number) for number, card in numbered_hand(view).items() if card in move.cards]
    return " ".join(numbers if move.kind == "lay" else [move.kind, *numbers])


def all_moves(view: View) -> list[str]:
    moves = _lays_by_total(view) + sorted(view.folds, key=lambda fold: command_for(fold, view))
    if view.pass_move:
        moves.append(view.pass_move)
    return _table([_move_cells(move, view) for move in moves])


def hint(strategy: str, advised: Move, chances: dict[Move, float], view: View) -> list[str]:
    rows = [[percent(chance, 0), *_move_cells(move, view)] for move, chance in chances.items()]
    typed, words = _move_cells(advised, view)
    return [
        said(
            "play.chances",
            "Your chance of winning after each move, if everyone then plays like master:",
        ),
        *_table(rows[:_MOVES_LISTED_UNASKED], 0),
        said(
            "play.hint",
            "{strategy} would {move}. Type `{typed}`.",
            strategy=strategy,
            move=words,
            typed=typed,
        ),
    ]


def _move_cells(move: Move, view: View) -> list[str]:
    return [command_for(move, view), move_in_words(move, view.deck)]


def decision(view: View, names: list[str]) -> list[str]:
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
        *_table(seat_rows(view, names), 1, 2, 3),
        "",
        *_hand(view),
        "",
        *choices(view),
    ]


def choices(view: View) -> list[str]:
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
        sets = [
            Message(
                "play.set",
                "{typed} (total {total})",
                typed=command_for(lay, view),
                total=number_text(lay.total),
            )
            for lay in _lays_by_total(view)
        ]
        lines.append(said("play.lay", "Lay: {sets}.", sets=sets))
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


def _lays_by_total(view: View) -> list[Move]:
    return sorted(view.lays, key=lambda lay: (lay.total, command_for(lay, view)))


def _hand(view: View) -> list[str]:
    """The other attributes matter in later rounds, so they follow if the screen is wide enough."""
    deck, labels = view.deck, card_labels(view.deck)
    others = [name for name in dict.fromkeys(deck.die) if name != view.attribute]
    header = [
        "",
        said("column.your_hand", "Your hand"),
        said("column.element", "Element"),
        view.attribute,
    ]
    rows = []
    for number, card in numbered_hand(view).items():
        values = [
            exact(deck.cards[card.number].values[deck.attributes.index(name)]) for name in others
        ]
        rows.append(
            [number, labels[card.number], card.element, number_text(card.value), "|", *values]
        )
    for names in (others, [name[:3] for name in others]):
        wide = _table([[*header, "|", *names], *rows], *range(3, len(rows[0])))
        fits = max(map(len, wide)) <= shutil.get_terminal_size().columns
        if others and fits and len(set(names)) == len(others):
            return wide
    return _table([header, *(row[:4] for row in rows)], 3)


def _table(rows: Sequence[Sequence[object]], *right_aligned: int) -> list[str]:
    return [f"  {line}" for line in aligned(rows, right_aligned)]
