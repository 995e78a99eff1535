"""Reading a move that a person typed. The view's legal moves alone decide what is allowed."""

import re
from typing import TYPE_CHECKING

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.formatting import number_text
from cardsim._common.messages import Message, said
from cardsim._frontends.cli.play_screen import numbered_hand

if TYPE_CHECKING:
    from cardsim._strategies.api.plain_view import CardInPlay, Move, View

_HELP = {
    "1 3": "play.help_lay",
    "fold 2": "play.help_fold",
    "pass": "play.help_pass",
    "moves": "play.help_moves",
    "hint": "play.help_hint",
    "look": "play.help_look",
    "quit": "play.help_quit",
}
_KINDS = {"lay": "lay", "fold": "fold", "f": "fold", "pass": "pass", "p": "pass"}
_WORDS = ("lay", "fold", "pass", "moves", "hint", "look", "help", "quit")


def help_lines() -> list[str]:
    return [f"  {typed:9}{Message(code)}" for typed, code in _HELP.items()]


def in_commands(typed: str) -> str:
    """The reader's own words for the commands are understood too, which spares a keyboard."""
    own = dict(zip(said("play.own_words").split(), _WORDS, strict=True))
    return re.sub(r"^[^\W\d]+", lambda word: own.get(word[0], word[0]), typed)


def parse_move(typed: str, view: "View") -> "Move":
    """The legal move that lower-case text names, or an InputError that says why there is none."""
    match = re.fullmatch(r"([a-z]*)([0-9\s,+]*)", typed)
    if not match or (match[1] and match[1] not in _KINDS):
        guess = suggestion(match[1], _WORDS) if match and match[1] not in _WORDS else None
        raise input_error("play.not_a_move", typed=typed, hint=guess)
    kind = _KINDS.get(match[1], "lay" if view.lays else "fold")
    # No hand has ten cards, so each digit is one card.
    cards = _cards([int(digit) for digit in re.findall("[0-9]", match[2])], view)
    for move in view.legal_moves:
        if move.kind == kind and set(move.cards) == set(cards):
            return move
    raise InputError(_why_not(kind, cards, view))


def _cards(numbers: list[int], view: "View") -> list["CardInPlay"]:
    hand = numbered_hand(view)
    for number in numbers:
        if number not in hand:
            raise input_error("play.no_such_card", number=number, hand=list(hand))
        if numbers.count(number) > 1:
            raise input_error("play.card_twice", number=number)
    return [hand[number] for number in numbers]


def _why_not(kind: str, cards: list["CardInPlay"], view: "View") -> Message:
    """Words for a move that the engine has not offered."""
    if kind == "pass":
        if view.pass_move:
            return Message("play.pass_with_cards")
        return Message("play.cannot_pass", advice=_instead(view))
    if kind == "fold":
        if view.folds:
            return Message("play.fold_one_card")
        return Message("play.cannot_fold", advice=_instead(view))
    if not cards:
        return Message("play.lay_without_cards")
    elements = sorted({card.element for card in cards})
    if len(elements) > 1:
        return Message("play.mixed_elements", elements=elements)
    begun = view.laid_elements[view.seat]
    if begun not in (None, elements[0]):
        return Message("play.other_element", begun=begun, element=elements[0])
    # Rounding drops the noise of adding floats.
    total = round(view.totals[view.seat] + sum(card.value for card in cards), 9)
    return Message("play.below_target", total=number_text(total), target=number_text(view.target))


def _instead(view: "View") -> Message:
    if not view.lays:
        return Message("play.must_fold")
    return Message("play.lay_or_pass" if view.pass_move else "play.must_lay")
