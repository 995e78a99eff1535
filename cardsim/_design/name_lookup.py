"""Finding the card, attribute or number that a designer typed."""

import re
from collections.abc import Iterator
from decimal import Decimal

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._game.cards import exact_value
from cardsim._game.deck import Deck, cards_called, no_card_called

PARTS = ("element", "copies")  # Of a card, beside its values.
PART_NAMES = {
    "element": Message("design.element", "element"),
    "copies": Message("design.copies", "copies"),
    "tier": Message("design.tier", "tier"),
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_WITH_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d{1,2}")  # 1,234 could be either.


def card_names(deck: Deck) -> list[str]:
    """With their labels."""
    return list(cards_called(deck))


def _cards_before_a_dot(deck: Deck, typed: str) -> Iterator[tuple[str, str]]:
    """Each card that `Card.attribute` could name, with the rest. Names may hold dots."""
    for dot in re.finditer(r"\.", typed):
        if card := matching(typed[: dot.start()], cards_called(deck)):
            yield card, typed[dot.end() :]


def find_cell(deck: Deck, typed: str) -> tuple[str, str] | None:
    """The card and the attribute, or one of `PARTS`, in English or in the reader's language."""
    parts = {name: part for part in PARTS for name in (part, str(PART_NAMES[part]))}
    for card, rest in _cards_before_a_dot(deck, typed):
        if part := matching(rest, deck.attributes) or parts.get(matching(rest, parts) or ""):
            return card, part
    return None


def no_such_cell(deck: Deck, typed: str) -> InputError:
    for _, rest in _cards_before_a_dot(deck, typed):
        return no_such_attribute(deck, rest)
    return no_such_card(deck, typed.rpartition(".")[0])


def no_such_card(deck: Deck, typed: str) -> InputError:
    if tier := matching(typed, deck.tiers):
        return input_error(
            "design.tier_not_card",
            "{name} is a tier, and a card's name is needed here. Name each card of it that you "
            "mean.",
            name=tier,
        )
    return no_card_called(typed, card_names(deck))


def no_such_attribute(deck: Deck, typed: str) -> InputError:
    return input_error(
        "design.no_such_attribute",
        "The deck has no attribute {name!r}. {hint} Its attributes are: {known}.",
        name=typed,
        hint=suggestion(typed, deck.attributes),
        known=deck.attributes,
    )


def exact_number(value: object, what: Message | str) -> Decimal:
    """`what` is text only where it is the name of a setting."""
    if isinstance(value, str):
        if _WITH_DECIMAL_COMMA.fullmatch(value.strip()):
            value = value.replace(",", ".")
        if not _NUMBER.fullmatch(value.strip()):
            raise input_error(
                "design.not_a_number",
                "{what} must be a number such as 8 or 7.5, not {given!r}.",
                what=what,
                given=value,
            )
        value = Decimal(value)
    try:
        return exact_value(value)
    except InputError as problem:
        raise input_error(
            "design.bad_number", "{what}: {problem}.", what=what, problem=problem.message
        ) from None
