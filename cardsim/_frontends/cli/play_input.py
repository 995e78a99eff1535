"""Reading a move that a person typed. The view's legal moves alone decide what is allowed."""

import re

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.formatting import number_text
from cardsim._common.messages import Message, said
from cardsim._frontends.cli.play_screen import numbered_hand
from cardsim._strategies.api.plain_view import CardInPlay, Move, View

_HELP = {
    "1 3": Message(
        "play.help_lay", "Lay cards 1 and 3 of your hand. `13` and `lay 1 3` do the same."
    ),
    "fold 2": Message(
        "play.help_fold", "Give up card 2, face down. If you can only fold, `2` is enough."
    ),
    "pass": Message("play.help_pass", "Lay nothing more for now; `p` for short."),
    "moves": Message("play.help_moves", "List every move that you can make."),
    "hint": Message("play.help_hint", "Show what the hint strategy would do."),
    "look": Message("play.help_look", "Show the table and your hand again."),
    "quit": Message("play.help_quit", "Leave the game."),
}
_KINDS = {"lay": "lay", "fold": "fold", "f": "fold", "pass": "pass", "p": "pass"}
_WORDS = ("lay", "fold", "pass", "moves", "hint", "look", "help", "quit")


def help_lines() -> list[str]:
    return [f"  {typed:9}{meaning}" for typed, meaning in _HELP.items()]


def in_english(typed: str) -> str:
    """The reader's own words for the commands are understood too, which spares a keyboard."""
    own_words = said("play.own_words", "lay fold pass moves hint look help quit").split()
    english = dict(zip(own_words, _WORDS, strict=True))
    return re.sub(r"^[^\W\d]+", lambda word: english.get(word[0], word[0]), typed)


def parse_move(typed: str, view: View) -> Move:
    """The legal move that lower-case text names, or an InputError that says why there is none."""
    match = re.fullmatch(r"([a-z]*)([0-9\s,+]*)", typed)
    if not match or (match[1] and match[1] not in _KINDS):
        guess = suggestion(match[1], _WORDS) if match and match[1] not in _WORDS else None
        raise input_error(
            "play.not_a_move",
            "{typed!r} is not a move. {hint} Type card numbers, or `help`.",
            typed=typed,
            hint=guess,
        )
    kind = _KINDS.get(match[1], "lay" if view.lays else "fold")
    # No hand has ten cards, so each digit is one card.
    numbers, hand = [int(digit) for digit in match[2] if digit.isdigit()], numbered_hand(view)
    for number in numbers:
        if number not in hand:
            raise input_error(
                "play.no_such_card",
                "You have no card {number}. Yours are {hand}.",
                number=number,
                hand=list(hand),
            )
        if numbers.count(number) > 1:
            raise input_error(
                "play.card_twice", "You named card {number} more than once.", number=number
            )
    cards = {hand[number] for number in numbers}
    for move in view.legal_moves:
        if move.kind == kind and set(move.cards) == cards:
            return move
    raise InputError(_why_not(kind, cards, view))


def _why_not(kind: str, cards: set[CardInPlay], view: View) -> Message:
    """Words for a move that the engine has not offered."""
    if kind == "pass":
        if view.pass_move:
            return Message("play.pass_with_cards", "A pass takes no cards. Type just `pass`.")
        return Message(
            "play.cannot_pass",
            "You cannot pass on your first move of a round.",
        )
    if kind == "fold":
        if view.folds:
            return Message("play.fold_one_card", "Name one card to fold, as in `fold 1`.")
        return Message("play.cannot_fold", "You cannot fold now.")
    if not cards:
        return Message("play.lay_without_cards", "Name the cards to lay, as in `lay 1`.")
    elements = sorted({card.element for card in cards})
    if len(elements) > 1:
        return Message(
            "play.mixed_elements",
            "A set is of one element, and those cards are {elements:and}.",
            elements=elements,
        )
    begun = view.laid_elements[view.seat]
    if begun not in (None, elements[0]):
        return Message(
            "play.other_element",
            "You began this round with {begun}, so you cannot add {element}.",
            begun=begun,
            element=elements[0],
        )
    # Rounding drops the noise of adding floats.
    total = round(view.totals[view.seat] + sum(card.value for card in cards), 9)
    return Message(
        "play.below_target",
        "That makes {total}, short of the target of {target}.",
        total=number_text(total),
        target=number_text(view.target),
    )
