"""Hypothesis strategies for decks, rules and tables, leaning toward the awkward ones."""

from decimal import Decimal
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings, strategies as st

import cardsim
from cardsim._game.rules import GAME_SWITCHES

MILLION = 10**6
LARGEST_VALUE = 10**9

# No time limits, because the first example may have to wait for Numba to compile.
# Shrinking a failure takes minutes here. Add Phase.shrink when a smaller example would help.
repeatable = settings(
    derandomize=True,
    database=None,
    phases=[Phase.explicit, Phase.generate],
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def quick_and_thorough(name, quick, thorough):
    """Run a test at a small size in the README's command, and at full size in `.ci/run`."""
    return pytest.mark.parametrize(
        name, [quick, pytest.param(thorough, marks=pytest.mark.integration)]
    )


def _from_millionths(millionths):
    return Decimal(millionths) / MILLION


def _one_of(*values):
    return st.sampled_from([Decimal(value) for value in values])


# Each deck takes all its values from one family: mixed together, they would hardly ever tie.
VALUE_FAMILIES = [
    st.integers(1, 10).map(Decimal),
    st.integers(-5, 5).map(Decimal),
    st.integers(-3, -1).map(Decimal),
    # Ties, and tie-breaks that go on until there is nothing to draw.
    _one_of(1, 2),
    _one_of(-1, 0, 1),
    _one_of(0),
    # Sums that are equal as decimals and unequal as floats.
    _one_of("0.1", "0.2", "0.3"),
    # Totals decided by the sixteenth digit.
    _one_of(LARGEST_VALUE, "999999999.999999", "0.000001", "-0.000001", -LARGEST_VALUE),
    # Values that fit in 16 or 32 bits, while their sums do not.
    _one_of(2**15 - 1, 2**14, 1, -(2**15)),
    _one_of(LARGEST_VALUE, LARGEST_VALUE - 1, 2**28),
    st.integers(-LARGEST_VALUE * MILLION, LARGEST_VALUE * MILLION).map(_from_millionths),
]


class Setup(NamedTuple):
    """All that a game needs, in the order that `WatchedGame` takes it."""

    deck: cardsim.Deck
    rules: cardsim.Rules
    players: int


def player_counts():
    return st.integers(2, 6)


def rule_sets(**narrowed):
    """Every combination of switches, with a cap on rounds that keeps full games brief."""
    values = {
        name: st.sampled_from(switch.choices)
        if switch.choices
        else st.integers(1, switch.highest or 40)
        for name, switch in GAME_SWITCHES.items()
    }
    return st.builds(cardsim.Rules, **values | narrowed)


@st.composite
def decks(draw, min_cards=2):
    """A deck of at least `min_cards` cards, and often barely more."""
    size = min_cards + draw(st.integers(0, 3) | st.integers(4, 30))
    attributes = [f"attribute {number}" for number in range(draw(st.integers(1, 3)))]
    die = draw(st.none() | st.lists(st.sampled_from(attributes), min_size=1, max_size=6))
    card_values = st.tuples(*[draw(st.sampled_from(VALUE_FAMILIES))] * len(attributes))
    element_count = draw(st.sampled_from([1, 2, 3, 4, 10, "one per card"]))
    most_copies = draw(st.sampled_from([1, 1, 4]))

    cards = []
    while len(cards) < size:
        number = len(cards)
        if element_count == "one per card":
            element = number
        else:
            element = draw(st.integers(0, element_count - 1))
        card = cardsim.Card(f"card {number}", f"element {element}", draw(card_values))
        cards += [card] * draw(st.integers(1, most_copies))
    return cardsim.Deck(cards[:size], attributes=attributes, die=die)


@st.composite
def setups(draw, **narrowed):
    """Rules, a number of players and a deck that is big enough for them.

    A keyword narrows the values of that switch.
    """
    rules = draw(rule_sets(**narrowed))
    players = draw(player_counts())
    return Setup(draw(decks(min_cards=players * rules.hand_size)), rules, players)
