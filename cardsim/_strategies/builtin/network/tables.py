"""A deck in terms that suit any deck: each value as a share of a fresh hand's usual best set."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import (
    Array,
    Float32s,
    Struct,
    address,
    allocate,
    compiled,
    inline,
)
from cardsim._engine.scalar.setups import element_numbers, value_table
from cardsim._game.deck import Deck
from cardsim._strategies.builtin.heuristics import odds_of

STEPS = 48  # Totals are counted in this many equal steps.
FACES = 8  # A hand is judged on this many faces at most, spread over the die.
_SAMPLED_HANDS = 4000


class Face(Struct):
    """On a face with no value above zero, more cards never help, so `adds` is 0."""

    adds: int
    floor: int  # The total that counts as nothing.
    per_step: float
    per_usual: float
    best_below: Float32s = inline(STEPS)  # That a fresh hand cannot reach a step.
    kin_below: Float32s = inline(STEPS)  # That the rest of a card's set cannot.


class CardFacts(Struct):
    strengths: Float32s = inline(FACES)
    worth: float  # Its mean strength.
    junk: float  # How likely it is to be the card that a player folds.


class Tables(Struct):
    faces: Array[Face]  # From 1.
    cards: Array[CardFacts]  # With an entry at NO_CARD.
    by_element: Array[int]  # The cards, element by element.
    starts: Array[int]  # Of each element in that list, and its end.
    elements: int
    mean_worth: float
    worth_spread: float
    kinship: float  # The chance that two cards are of one element.
    adding_share: float  # Of the faces.
    face_shares: Float32s = inline(FACES)
    face_adds: Float32s = inline(FACES)


@functools.lru_cache(maxsize=8)
def tables_of(deck: Deck, hand_size: int) -> NDArray[np.uint8]:
    """One block that starts with `Tables`. It holds its own addresses, so it must not be copied."""
    values = value_table(deck)
    elements = np.array(element_numbers(deck))
    sizes = np.bincount(elements, minlength=len(deck.elements))
    layout = np.dtype(
        [
            ("tables", Tables.dtype),
            ("faces", Face.dtype, len(values) + 1),
            ("cards", CardFacts.dtype, len(deck) + 1),
            ("by_element", np.int64, len(deck)),
            ("starts", np.int64, (len(sizes) + 1,)),
        ]
    )
    memory = allocate(np.uint8, layout.itemsize)
    block = memory.view(layout)[0]
    tables, faces, cards = block["tables"], block["faces"][1:], block["cards"][1:]

    # The legacy generator, whose numbers NumPy promises never to change.
    hands = np.random.RandomState(0).randint(len(deck), size=(_SAMPLED_HANDS, hand_size))
    are_kin = elements[hands][:, :, None] == elements[hands][:, None, :]
    strengths = np.array(
        [_fill(face, row, hands, are_kin) for face, row in zip(faces, values, strict=True)]
    )
    judged = min(FACES, len(values))
    chosen = np.arange(judged) * len(values) // judged
    cards["strengths"][:, :judged] = strengths[chosen].T
    tables["face_shares"][:judged] = 1 / judged
    tables["face_adds"][:judged] = faces["adds"][chosen]
    cards["worth"] = [_mean(column) for column in strengths.T]
    weakness = 1 - odds_of(deck, hand_size).quality[:-1]
    cards["junk"] = weakness * weakness * weakness + 0.02

    block["by_element"], block["starts"][1:] = elements.argsort(kind="stable"), sizes.cumsum()
    tables["elements"], tables["kinship"] = len(sizes), (sizes * sizes).sum() / len(deck) ** 2
    tables["mean_worth"], tables["adding_share"] = _mean(cards["worth"]), _mean(faces["adds"])
    tables["worth_spread"] = _mean(abs(cards["worth"] - tables["mean_worth"]))
    tables["faces"], tables["cards"] = address(block["faces"]), address(cards)
    tables["by_element"], tables["starts"] = address(block["by_element"]), address(block["starts"])
    return memory


def _mean(numbers: Any) -> float:
    """Exactly rounded, so that it is the same on every processor."""
    return math.fsum(numbers.tolist()) / len(numbers)


def _fill(face: Any, values: NDArray[np.int64], hands: Any, are_kin: Any) -> Any:
    """Fill in a `Face`, and return the cards' strengths on it."""
    face["adds"] = adds = values.max() > 0
    face["floor"] = 0 if adds else values.min() - max(1, np.gcd.reduce(values))
    gains = (values - face["floor"]).clip(min=0)
    sets = (are_kin * gains[hands][:, None, :]).sum(axis=2) if adds else gains[hands]
    best = np.sort(sets.max(axis=1))
    step = max(np.gcd.reduce(gains), best[_SAMPLED_HANDS * 99 // 100] / (STEPS - 4))
    face["per_step"], face["per_usual"] = 1 / step, 1 / max(_mean(best), step)
    for name, totals in (("best_below", best), ("kin_below", sets - gains[hands])):
        ordered = np.sort(np.floor(totals * face["per_step"] + 0.5), axis=None)
        face[name] = ordered.searchsorted(np.arange(STEPS)) / ordered.size
    return np.minimum(gains * face["per_usual"], 2)


@compiled
def steps_in(face: Face, amount: int) -> int:
    return int(min(STEPS - 1.0, max(0.0, amount * face.per_step + 0.5)))


@compiled
def step_of(face: Face, total: int) -> int:
    return steps_in(face, total - face.floor)


@compiled
def squashed(number: float) -> float:
    """Between -1 and 1, and little changed if it is small."""
    return number / math.sqrt(1.0 + number * number)


@compiled
def strength_of(face: Face, total: int) -> float:
    return squashed((total - face.floor) * face.per_usual)
