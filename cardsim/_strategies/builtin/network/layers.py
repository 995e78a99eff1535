"""What the four networks work with: the deck's tables, their layers, and room to work in.

The tables give a deck in terms that suit any deck: each judged value as a share of a fresh hand's
usual best set.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common import Numbers
from cardsim._engine import (
    MOVE_WORDS,
    Array,
    Float32s,
    Hand,
    Int16s,
    Ints,
    Reals,
    Struct,
    added_up,
    address,
    allocate,
    compiled,
    element_numbers,
    elsewhere,
    inline,
    larger,
    load,
    never_inline,
    pointer_to,
    repeated,
    store,
    value_table,
)
from cardsim._game import MAX_HAND_SIZE, Deck

from ..heuristics import odds_of
from ..judged_values import judged_values, kin_in

STEPS = 48  # Totals are counted in this many equal steps.
FACES = 8  # A hand is judged on this many faces at most, spread over the die.
_SAMPLED_HANDS = 4000


class Face(Struct):
    """On a face with no value above zero, more cards never help, so `adds` is 0."""

    values: Ints  # As judged, by card, with an entry at NO_CARD.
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
    faces: Array[Face]  # From 1. Face 0 stands for none: it has the values of face 1, and zeros.
    cards: Array[CardFacts]  # With an entry at NO_CARD.
    by_element: Ints  # The cards, element by element.
    starts: Ints  # Of each element in that list, and its end.
    elements: int
    knows_of_cap: int  # Whether the networks were trained to allow for a cap on rounds.
    mean_worth: float
    worth_spread: float
    kinship: float  # The chance that two cards are of one element.
    adding_share: float  # Of the faces.
    face_shares: Float32s = inline(FACES)
    face_adds: Float32s = inline(FACES)


@functools.lru_cache(maxsize=8)
def tables_of(deck: Deck, hand_size: int, is_first_format: bool = False) -> NDArray[np.uint8]:
    """One block that starts with `Tables`. It holds its own addresses, so it must not be copied."""
    values = value_table(deck) if is_first_format else judged_values(deck, hand_size)
    elements = np.array(element_numbers(deck))
    sizes = np.bincount(elements, minlength=len(deck.elements))
    layout = np.dtype(
        [
            ("tables", Tables.dtype),
            ("faces", Face.dtype, len(values) + 1),
            ("cards", CardFacts.dtype, len(deck) + 1),
            ("values", np.int64, (len(values), len(deck) + 1)),
            ("by_element", np.int64, len(deck)),
            ("starts", np.int64, (len(sizes) + 1,)),
        ]
    )
    memory = allocate(np.uint8, layout.itemsize)
    block = memory.view(layout)[0]
    tables = block["tables"]
    faces = block["faces"][1:]
    cards = block["cards"][1:]
    block["values"][:, 1:] = values
    tables["knows_of_cap"] = not is_first_format
    faces["values"] = [address(row[1:]) for row in block["values"]]
    block["faces"]["values"][0] = faces["values"][0]

    # The legacy generator, whose numbers NumPy promises never to change.
    hands = np.random.RandomState(0).randint(len(deck), size=(_SAMPLED_HANDS, hand_size))
    are_kin = kin_in(hands, deck)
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

    block["by_element"] = elements.argsort(kind="stable")
    block["starts"][1:] = sizes.cumsum()
    tables["elements"] = len(sizes)
    tables["kinship"] = (sizes * sizes).sum() / len(deck) ** 2
    tables["mean_worth"] = _mean(cards["worth"])
    tables["adding_share"] = _mean(faces["adds"])
    tables["worth_spread"] = _mean(abs(cards["worth"] - tables["mean_worth"]))
    tables["faces"] = address(block["faces"])
    tables["cards"] = address(cards)
    tables["by_element"] = address(block["by_element"])
    tables["starts"] = address(block["starts"])
    return memory


def _mean(numbers: Any) -> float:
    """Exactly rounded, so that it is the same on every processor."""
    return math.fsum(numbers.tolist()) / len(numbers)


def _fill(face: Any, values: Numbers, hands: Any, are_kin: Any) -> Any:
    """Fill in a `Face`, and return the cards' strengths on it."""
    face["adds"] = adds = values.max() > 0
    face["floor"] = 0 if adds else values.min() - max(1, np.gcd.reduce(values))
    gains = (values - face["floor"]).clip(min=0)
    sets = (are_kin * gains[hands][:, None, :]).sum(axis=2) if adds else gains[hands]
    best = np.sort(sets.max(axis=1))
    step = max(np.gcd.reduce(gains), best[_SAMPLED_HANDS * 99 // 100] / (STEPS - 4))
    face["per_step"] = 1 / step
    face["per_usual"] = 1 / max(_mean(best), step)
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


# The networks.

WIDE = 96
NARROW = 32
OUTPUTS = 2
# How many features describe each thing.
POSITION = 76
MOVE = 66
OUTLOOK = 80
RIVAL = 44
HAND = 34


# A network weighs several options at once. Its first inputs are those that they have in common.
INPUTS = {
    "player": POSITION + MOVE,  # How good a move is, in points of win share.
    "chance": POSITION + MOVE,  # The chance of winning after it, from the mover's view.
    "judge": OUTLOOK,  # The chance and the lead to come, between rounds, seeing all.
    "reader": RIVAL + HAND,  # How well a guess at a rival's hand fits its play.
}


def shapes(inputs: int) -> dict[str, tuple[int, int]]:
    """In the order of `Layers`. The last row of `second` is added whatever the inputs."""
    return {"second": (WIDE + 1, NARROW), "last": (OUTPUTS, NARROW), "first": (inputs, WIDE)}


def split(weights: NDArray[np.float32]) -> dict[str, dict[str, NDArray[np.float32]]]:
    """Views of one flat array, by network and layer."""
    views: dict[str, dict[str, NDArray[np.float32]]] = {}
    for network, inputs in INPUTS.items():
        for layer, (rows, columns) in shapes(inputs).items():
            own, weights = np.split(weights, [rows * columns])
            views.setdefault(network, {})[layer] = own.reshape(rows, columns)
    return views


SIZES = tuple(sum(map(math.prod, shapes(inputs).values())) for inputs in INPUTS.values())


def zero_weights() -> NDArray[np.float32]:
    return allocate(np.float32, sum(SIZES))


class Layers(Struct):
    second: Float32s = inline((WIDE + 1) * NARROW)
    last: Float32s = inline(OUTPUTS * NARROW)
    first: Float32s = inline(0)


class Units(Struct):
    common: Float32s = inline(WIDE)
    wide: Float32s = inline(WIDE)
    narrow: Float32s = inline(NARROW)


@compiled
def _summed(start: Any, weights: Reals, features: Reals, count: int) -> Any:
    for index in range(count):
        start = start + load(weights + index * WIDE, WIDE) * features[index]
    return start


@compiled
def take_common(layers: Layers, units: Units, features: Reals, count: int) -> None:
    never_inline()
    store(units.common, _summed(repeated(0.0, WIDE), layers.first, features, count))


@compiled
def take_option(layers: Layers, units: Units, features: Reals, common: int, count: int) -> None:
    """After `take_common`, which was given `common` features."""
    never_inline()
    first = layers.first + common * WIDE
    second = layers.second
    wide = units.wide
    store(wide, larger(_summed(load(units.common, WIDE), first, features, count), 0.0))
    # Two sums, so that an addition need not wait for the one before.
    even = load(second + WIDE * NARROW, NARROW)
    odd = repeated(0.0, NARROW)
    for index in range(0, WIDE, 2):
        even = even + load(second + index * NARROW, NARROW) * wide[index]
        odd = odd + load(second + (index + 1) * NARROW, NARROW) * wide[index + 1]
    store(units.narrow, larger(even + odd, 0.0))


@compiled
def output(layers: Layers, units: Units, index: int) -> float:
    return float(added_up(load(units.narrow, NARROW) * load(layers.last + index * NARROW, NARROW)))


MOST_MOVES = (1 << MAX_HAND_SIZE) + MAX_HAND_SIZE
KEPT = 12  # How many features describe some cards of a hand.
ELEMENTS = 16  # A deck's further elements are counted along with these.
ROW = 2 * STEPS  # A row of sums begins with STEPS zeros, so that it can be read shifted.


class Workspace(Struct):
    tables: Tables = elsewhere(Tables)
    player: Layers = elsewhere(Layers)
    chance: Layers = elsewhere(Layers)
    judge: Layers = elsewhere(Layers)
    reader: Layers = elsewhere(Layers)
    # What `describe_position` works out for `describe_move`.
    rival: int  # The one that matters most this round.
    contested: int
    best: int  # The highest total that the hand can reach.
    lead: int
    clock: int
    rivals_draw: int
    ending: float
    described: Ints = inline(MOVE_WORDS)  # The sets of slots that `kept` holds.
    stands: Float32s = inline(STEPS)  # That no rival can reach each step.
    supply: Float32s = inline(ELEMENTS)  # Each element's share of the next draws.
    units: Units
    best_sets: Float32s = inline(FACES)  # Of the cards last described.
    sums: Float32s = inline(3 * (MAX_HAND_SIZE + 1) * ROW)
    guess: Hand
    common: Float32s = inline(max(POSITION, OUTLOOK))
    # The legal moves, once they have been weighed.
    move_count: int
    moves: Int16s = inline(MOST_MOVES)
    scores: Float32s = inline(MOST_MOVES)
    # [first_fold, KEPT], then [moves, MOVE], then a number for each card.
    rest: Float32s = inline(0)


_as_workspace = pointer_to(Workspace)
_as_tables = pointer_to(Tables)
_as_layers = pointer_to(Layers)


def workspace_size(hand_size: int, cards: int) -> int:
    sets = 1 << hand_size
    return Workspace.dtype.itemsize + 4 * (sets * KEPT + (sets + hand_size) * MOVE + cards)


@compiled
def workspace_at(memory: int, tables: int, weights: int) -> Workspace:
    """From three addresses. The memory starts as zeros."""
    work = _as_workspace(memory)
    work.tables = _as_tables(tables)
    work.player = _as_layers(weights)
    # Each network follows the one before, whose weights begin with `second`.
    work.chance = _as_layers(work.player.second + SIZES[0])
    work.judge = _as_layers(work.chance.second + SIZES[1])
    work.reader = _as_layers(work.judge.second + SIZES[2])
    return work
