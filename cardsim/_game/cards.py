"""A card, its exact values, and the limits on the size of a deck."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from cardsim._common import InputError, Message, input_error, local

MAX_CARDS = 4096
MAX_ATTRIBUTES = 32
MAX_FACES = 32
MAX_VALUE = 10**9
MAX_DECIMALS = 6
_WITHOUT_ROUNDING = Context(MAX_PREC)

Number = int | float | Decimal


@dataclass(frozen=True, init=False)
class Card:
    """One card. `values` follow the deck's attributes. Cards that play alike are equal.

    `row` is its row in the deck's file, and `sheet` is given if the deck came from several.
    `columns` has the text in the rest of its row, by header.
    """

    name: str
    element: str
    values: tuple[Decimal, ...]
    row: int | None = field(default=None, compare=False)
    tier: str | None = field(default=None, compare=False)
    sheet: str | None = field(default=None, compare=False, repr=False)
    columns: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __init__(
        self,
        name: str,
        element: str,
        values: Iterable[Number],
        row: int | None = None,
        *,
        tier: str | None = None,
        sheet: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        check_name("name", name)
        check_name("element", element)
        if tier is not None:
            check_name("tier", tier)
        vars(self).update(name=name, element=element, values=exact_values(name, values), tier=tier)
        vars(self).update(row=row, sheet=sheet, columns=dict(columns or {}))


class Notation(NamedTuple):
    """How the designer's sheet shows the values of an attribute."""

    before: str = ""  # The unit, with any space.
    after: str = ""
    decimals: Mapping[Decimal, int] = {}  # By each value that is shown rounded or padded.
    least_decimals: int = 0
    has_decimal_comma: bool = False  # If not, the marks are those of the reader's language.
    separator: str = ""  # Of thousands.
    is_signed: bool = False  # Whether a positive value has a plus sign.

    def text(self, value: Decimal) -> str:
        places = self.decimals.get(value, max(self.least_decimals, decimal_places(value)))
        rounded = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
        sign = "-" if rounded < 0 else "+" if rounded and self.is_signed else ""
        digits = f"{abs(rounded):,f}"
        if self.has_decimal_comma or self.separator == ".":
            digits = digits.translate({ord(","): self.separator, ord("."): ","})
        else:
            digits = local(digits.replace(",", self.separator))
        return f"{sign}{self.before}{digits}{self.after}"


def check_name(keyword: str, given: object) -> None:
    if not (isinstance(given, str) and given.strip()):
        raise input_error(
            "deck.not_a_name",
            "The {keyword} must be text and not blank, not {given}.",
            keyword=keyword,
            given=repr(given),
        )


def exact_values(name: str, values: Iterable[Number]) -> tuple[Decimal, ...]:
    """The values of the card that is called `name`, checked."""
    if isinstance(values, Mapping):
        raise input_error(
            "deck.values_not_a_list",
            "Card {name!r}: give its values as a list, in the attributes' order.",
            name=name,
        )
    try:
        return tuple(map(exact_value, values))
    except InputError as problem:
        raise input_error(
            "deck.bad_value", "Card {name!r}: {problem}.", name=name, problem=problem.message
        ) from None


def exact_value(value: object) -> Decimal:
    """A card's value as a Decimal. A float means the decimal that it prints as."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        exact = Decimal("NaN")
    elif isinstance(value, numbers.Integral):
        exact = Decimal(int(value))
    else:
        exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
    if not exact.is_finite():
        raise input_error("deck.not_a_number", "{given} is not a number", given=repr(value))
    if exact.copy_abs() > MAX_VALUE:
        raise InputError(too_big(str(value)))
    places = decimal_places(exact)
    if places > MAX_DECIMALS:
        raise input_error(
            "deck.too_many_decimals",
            "{given} is past the limit of {count} decimal",
            "{given} is past the limit of {count} decimals",
            given=str(value),
            count=MAX_DECIMALS,
        )
    return exact.quantize(Decimal(1).scaleb(-places)) + 0  # Adding 0 turns -0 into 0.


def too_big(given: str) -> Message:
    return Message(
        "deck.value_too_big",
        "{given} is past the limit of {limit:,} in size",
        given=given,
        limit=MAX_VALUE,
    )


def decimal_places(value: Decimal) -> int:
    """How many decimals a finite value needs; trailing zeros do not count."""
    if value == value.to_integral_value():
        return 0
    return -int(value.normalize(_WITHOUT_ROUNDING).as_tuple().exponent)


def json_number(value: Decimal) -> int | float:
    """Within the deck limits a float has digits enough to print as the same decimal."""
    return int(value) if value == int(value) else float(value)
