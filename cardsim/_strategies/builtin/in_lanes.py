"""The simpler built-in strategies a second time, for the lane engine. They make the same moves.

Each is also asked where it has only one move, and must then give that one.
"""

# mypy: warn-return-any=False

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from cardsim._engine import PASS, Kernel
from cardsim._engine.compiling.vectors import (
    Items,
    Value,
    Variable,
    bit,
    count_to,
    least,
    most,
    spread,
    where,
)
from cardsim._engine.lanes.chance import below, decision_counter, scrambled
from cardsim._engine.lanes.driver import turn_kernel
from cardsim._engine.lanes.legal import Offer, lowest_ranked
from cardsim._engine.lanes.rounds import Chooser
from cardsim._engine.lanes.state import FOLD, Shape
from cardsim._game import FRACTION_STEPS, STEP

from .heuristics import Child, Greedy, Random, Tactician, Thrifty


def _least_useful(offer: Offer, kinship: Value | int) -> Value:
    """The lowest worth, plus `kinship` per card of its element; then the lowest card number."""
    player = offer.player
    highest = 16 * offer.far - 1
    bonuses = [where(held, kinship, 0) for held in offer.held]
    uses = [
        where(offer.held[slot], worth + offer.of_kin(slot, bonuses), highest)
        for slot, worth in enumerate(player.worths)
    ]
    lowest = least(*uses)
    ranks = [
        where(use == lowest, card, highest) for use, card in zip(uses, player.cards, strict=True)
    ]
    return lowest_ranked(ranks, [1 << slot for slot in offer.slots])


def _smallest_lay(offer: Offer, slots: Value, needed: Value) -> Value:
    """Of the sets within `slots` that add `needed`: the fewest cards, then the lowest."""
    values = [
        where(slots.has(slot), value, offer.barred) for slot, value in enumerate(offer.values)
    ]
    best = Variable(0)
    best_rank = Variable(0)
    # Counted from the lowest number, what a set has to spare wraps round if it falls short.
    for lay in offer.sets(values, spread(-16 * offer.far) - needed, of_kin=False):
        rank = lay.sum | lay.size * offer.far
        best.set(where(rank <= best_rank, lay.number, best))
        best_rank.set(least(rank, best_rank))
    return offer.slots_in(best)


def _unless_stuck(offer: Offer, lay: Value, junk: Value) -> Value:
    return where(offer.can_lay, lay, where(offer.first_lap, junk | FOLD, PASS))


def _is_alone(offer: Offer) -> Value:
    return offer.games.in_round == bit(offer.games.seat)


def _first_counter(offer: Offer) -> Value:
    return decision_counter(offer.games, offer.player.strategy_key) + STEP


def random(offer: Offer, numbers: Items) -> Value:
    return offer.legal_move(below(_first_counter(offer), offer.move_count))


def greedy(offer: Offer, numbers: Items) -> Value:
    return _unless_stuck(offer, offer.highest_lay, _least_useful(offer, 0))


def tactician(offer: Offer, numbers: Items) -> Value:
    games = offer.games
    strongest = offer.highest_lay
    junk = _least_useful(offer, numbers[0])
    shuns_tie = offer.best_sum > offer.needed
    lay = _smallest_lay(offer, strongest, offer.needed + shuns_tie)
    lay = where(games.setup.laps_one != 0, strongest, lay)
    if offer.may_be_first_lap:
        weak_below = Variable(0)
        for face in count_to(games.setup.faces):
            # Beyond any set's sum, one number is as good as another.
            limit = most(least(numbers[face + 1], offer.far), -offer.far)
            weak_below.set(where(games.face == face, limit, weak_below))
        lay = where(offer.opens & (offer.best_sum < weak_below), junk, lay)
    return _unless_stuck(offer, where(_is_alone(offer), strongest, lay), junk)


def thrifty(offer: Offer, numbers: Items) -> Value:
    wants_more = ~offer.opens & ~_is_alone(offer) & (numbers[0] != 0)
    needed = offer.needed + (wants_more & (offer.best_sum > offer.needed))
    best = Variable(0)
    best_rank = Variable(16 * offer.far - 1)
    for lay in offer.sets(offer.values):
        rank = (lay.sum - needed) * 8 + lay.size
        is_better = (lay.sum >= needed) & (rank < best_rank)
        best.set(where(is_better, lay.number, best))
        best_rank.set(where(is_better, rank, best_rank))
    is_content = ~offer.first_lap & (offer.needed <= 0) & ~wants_more
    return _unless_stuck(
        offer, where(is_content, PASS, offer.slots_in(best)), _least_useful(offer, 0)
    )


def child(offer: Offer, numbers: Items) -> Value:
    first = _first_counter(offer)
    acts_on_a_whim = scrambled(first) >> 11 < numbers[0]
    forgets = ~offer.first_lap & (scrambled(first + STEP) >> 11 >= numbers[1])
    at_random = offer.legal_move(below(where(offer.can_lay, first + STEP, first), offer.move_count))
    lay = offer.highest_lay
    best_value = offer.needed - 1
    for slot, value in enumerate(offer.values):
        lay = where(value > best_value, 1 << slot, lay)
        best_value = most(value, best_value)
    return where(~offer.can_lay | acts_on_a_whim, at_random, where(forgets, PASS, lay))


def _steps_below(*fractions: float) -> list[int]:
    """`view.random()` is below a fraction when its step is below this."""
    return [math.ceil(fraction * FRACTION_STEPS) for fraction in fractions]


class LaneStrategy(NamedTuple):
    """`numbers` takes the prepared strategy, and gives what `choose` is handed at each turn."""

    choose: Chooser
    numbers: Callable[[Any], list[int]] = lambda strategy: []
    reads_worths: bool = True

    def kernel(self, shape: Shape) -> Kernel:
        return turn_kernel(shape, self.choose)


# By the very class, as a subclass may choose otherwise.
IN_LANES: dict[type, LaneStrategy] = {
    Random: LaneStrategy(random, reads_worths=False),
    Greedy: LaneStrategy(greedy),
    Tactician: LaneStrategy(
        tactician, lambda strategy: [strategy.kin_worth, *strategy.weak_below[1:].tolist()]
    ),
    Thrifty: LaneStrategy(thrifty, lambda strategy: [strategy.avoids_ties]),
    Child: LaneStrategy(
        child, lambda strategy: _steps_below(strategy.whim, strategy.attention), reads_worths=False
    ),
}
