"""Past a limit there is a refusal that states it, and no attempt to hold the whole thing."""

import tracemalloc

import pytest

import cardsim
from tests.deck_io.sheets import HEADER, TABLE, as_json, edited, load, ods, text, xlsx, zipped

pytestmark = pytest.mark.usefixtures("folder")
ROW = "Imp,fire,1,2\n"
A_CELL = b"<table:table-cell><text:p>Imp</text:p></table:table-cell>"
PAST_A_LIMIT = {
    "cards": (lambda: text(TABLE[:1]) + ROW * 4097, "4,096"),
    "a million cards": (lambda: text(TABLE[:1]) + ROW * 10**6, "4,096"),
    "empty lines": (lambda: text() + "\n" * 2**20, "4,096"),
    "json": (lambda: "[" + "{}," * 10**6 + "{}]", "4,096"),
    "copies": (lambda: "name,element,a,copies\nImp,fire,1,1000000000\n", "4,096"),
    "attributes": (
        lambda: text([HEADER + [f"a{number}" for number in range(31)], TABLE[1] + [1] * 31]),
        "32",
    ),
    "columns": (lambda: text() + "1," * 10**5, "256 columns"),
    "value": (lambda: as_json().replace("1200", "1e10"), "1,000,000,000"),
    "exponent": (lambda: text().replace("1200", "1e999"), "1,000,000,000"),
    "file": (lambda: b" " * (20 * 2**20 + 1), "20 MB"),
    "unpacked": (lambda: zipped({"xl/worksheets/sheet1.xml": b" " * 21 * 2**20}), "20 MB"),
    "far cell": (lambda: edited(xlsx(S=TABLE), b'r="D5"', b'r="XFD5"'), "256 columns"),
    "repeated rows": (
        lambda: edited(ods(S=TABLE), b'1048000">', b'999999999">' + A_CELL),
        "4,096",
    ),
    "repeated cells": (
        lambda: edited(
            ods(S=TABLE), b'value="1200"', b'value="1200" table:number-columns-repeated="999999999"'
        ),
        "256 columns",
    ),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
@pytest.mark.integration
def test_a_limit_is_stated_in_little_memory(case):
    make, limit = PAST_A_LIMIT[case]
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(cardsim.InputError, match=f"limit.*({limit})"):
            load(content)
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


def test_too_many_faces_are_refused():
    with pytest.raises(cardsim.InputError, match="faces must be a whole number from 1 to 32"):
        load(text(), die=["speed"] * 33)


@pytest.mark.integration
def test_the_largest_deck_loads_and_plays():
    deck = cardsim.random_deck(4096, elements=4096, attributes=32, low=-(10**9), high=10**9)
    cardsim.save_deck(deck, "big.csv")
    games = cardsim.simulate(["greedy", "random"] * 3, 6, deck="big.csv").games
    assert games.filter(like="score").sum(axis=1).between(4096 - 30, 4096).all()
