"""Finding the card, attribute or number that a designer typed."""

import re
from decimal import Decimal

from cardsim._common.errors import InputError, input_error, suggestion
from cardsim._common.messages import Message, said
from cardsim._common.text import matching
from cardsim._game.cards import exact_value
from cardsim._game.deck import Deck, cards_called

PARTS = ("element", "copies")  # Of a card, beside its values.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_WITH_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d{1,2}")  # 1,234 could be either.


def card_names(deck: Deck) -> list[str]:
    """With their labels."""
    return list(cards_called(deck))


def find_cell(deck: Deck, typed: str) -> tuple[str, str] | None:
    """The card and attribute of `Card.attribute`, or one of `PARTS`. Names may hold dots."""
    for dot in (match.start() for match in re.finditer(r"\.", typed)):
        card = matching(typed[:dot], card_names(deck))
        attribute = matching(typed[dot + 1 :], deck.attributes) or _part(typed[dot + 1 :])
        if card is not None and attribute is not None:
            return card, attribute
    return None


def _part(typed: str) -> str | None:
    """In English, or as the reader's language prints it."""
    names = {
        said("design.element", "element"): "element",
        said("design.copies", "copies"): "copies",
    }
    return matching(typed, PARTS) or names.get(matching(typed, names) or "")


def no_such_cell(deck: Deck, typed: str) -> InputError:
    for dot in (match.start() for match in re.finditer(r"\.", typed)):
        if matching(typed[:dot], card_names(deck)):
            return no_such_attribute(deck, typed[dot + 1 :])
    return no_such_card(deck, typed.rpartition(".")[0])


def no_such_card(deck: Deck, typed: str) -> InputError:
    if tier := matching(typed, deck.tiers):
        return input_error(
            "design.tier_not_card",
            "{name} is a tier, and a card's name is needed here. Name each card of it that you "
            "mean.",
            name=tier,
        )
    return input_error(
        "deck.no_such_card",
        "The deck has no card {name!r}. {hint}",
        name=typed,
        hint=suggestion(typed, card_names(deck)),
    )


def no_such_attribute(deck: Deck, typed: str) -> InputError:
    hint = suggestion(typed, deck.attributes)
    return input_error(
        "design.no_such_attribute",
        "The deck has no attribute {name!r}. {hint} Its attributes are: {known}.",
        name=typed,
        hint=hint,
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
