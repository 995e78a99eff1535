"""The numbers that built-in players go by, where a deck's own would mislead them.

A value matters only for what it can beat. So on a face with an outlier, an offset or a long tail,
players go by small stand-ins, whose sums beat one another as the true sums do.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from cardsim._common import Flags, Numbers
from cardsim._engine import element_numbers, value_table
from cardsim._game import Deck, standing

_FEW_STEPS = 44  # A network can tell every total apart if there are no more than this.
# In spreads.
_WIDEST_REACH = 10
_WIDEST_FACE = 5
_HANDS = 1500
_PASSES = 60
_RATE = 10
_MOMENTUM = 0.8


def kin_in(hands: Numbers, deck: Deck) -> Flags:
    """[hands, slots, slots]: whether the cards in two slots share an element."""
    elements = np.array(element_numbers(deck))[hands]
    return np.asarray(elements[:, :, None] == elements[:, None, :])


def _spread(values: Numbers) -> int:
    """Of the middle half."""
    ordered = np.sort(values)
    return int(ordered[len(values) * 3 // 4] - ordered[len(values) // 4])


def is_ordinary(values: Numbers) -> bool:
    """Whether the differences between a face's cards still show beside its highest totals."""
    if values.max() > 0:
        usual_set = 3 * np.sort(values)[len(values) * 3 // 4]
        reach = max(values.max(), usual_set)
    else:
        reach = np.ptp(values)
    return bool(reach <= max(_FEW_STEPS * np.gcd.reduce(values), _WIDEST_REACH * _spread(values)))


def judged_worths(deck: Deck) -> Numbers | None:
    """By card, what it beats over all the faces. None unless one face would swamp a plain sum."""
    faces = value_table(deck)
    spreads = sorted(map(_spread, faces))
    usual_spread = spreads[(len(faces) - 1) // 2] or spreads[-1]
    if spreads[-1] <= _WIDEST_FACE * usual_spread:
        return None
    standings = [np.round(30 * standing(face, among=face) ** 2 + 0.5) for face in faces]
    return np.asarray(np.sum(standings, axis=0), np.int64)


@functools.lru_cache(maxsize=8)
def judged_values(deck: Deck, hand_size: int) -> Numbers:
    """[faces, cards]: each with the sign of the true value."""
    judged = value_table(deck).copy()
    for values in judged:
        if not is_ordinary(values):
            gains = values > 0
            losses = values < 0
            # Cards below zero are never worth adding up, so only their order matters.
            values[losses] = np.floor(10 * (standing(values[losses], among=values[losses]) - 1))
            values[gains] = _stand_ins(values.clip(min=0), deck, hand_size)[gains]
    return judged


def _stand_ins(values: Numbers, deck: Deck, hand_size: int) -> Numbers:
    """Set sampled lays against each other, and nudge the cards of any that compare wrongly."""
    levels, level_of = np.unique(np.append(values, 0), return_inverse=True)
    # The legacy generator, whose numbers NumPy promises never to change.
    random = np.random.RandomState(0)
    hands = random.randint(len(values), size=(_HANDS, hand_size))
    are_kin = kin_in(hands, deck)
    best_slot = (are_kin * values[hands][:, None, :]).sum(axis=2).argmax(axis=1)
    kinds_of_lay = are_kin[np.arange(_HANDS), best_slot], are_kin[:, 0], np.arange(hand_size) == 0
    lays = random.permutation(np.vstack([level_of[hands] * slots for slots in kinds_of_lay]))
    uses = np.bincount(lays.ravel(), minlength=len(levels)) + 1

    def leads(numbers: NDArray[np.number]) -> NDArray[np.number]:
        """Of each lay over the one before it."""
        totals = numbers[lays].sum(axis=1)
        return np.asarray(totals - np.roll(totals, 1))

    true_order = np.sign(leads(levels))
    stand_ins = np.linspace(0, 10, len(levels))
    speed = np.zeros(len(levels))
    for done in range(_PASSES):
        wrong = true_order * (true_order * leads(stand_ins) < 1)
        pushes = np.repeat(wrong - np.roll(wrong, -1), hand_size)
        nudges = np.bincount(lays.ravel(), pushes, len(levels)) / uses
        speed = _MOMENTUM * speed + _RATE * (1 - done / _PASSES) * nudges
        stand_ins[1:] = np.sort((stand_ins + speed)[1:]).clip(min=1)
    return np.asarray(stand_ins.round()[level_of[:-1]], np.int64)
