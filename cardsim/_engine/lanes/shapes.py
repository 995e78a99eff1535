"""Which lanes a deck and its rules need, so that no sum can ever wrap."""

import functools

from numba.core.registry import cpu_target

from cardsim._engine.compiling.bits import LOW_SLOTS
from cardsim._engine.lanes.state import Shape
from cardsim._engine.scalar.setups import GameSetup, margin_units
from cardsim._game.rules import MAX_HAND_SIZE


@functools.cache
def register_bits() -> int:
    """Of the processor that code is compiled for."""
    features = cpu_target.target_context.codegen().magic_tuple()[2]
    return 512 if "+avx512bw" in features else 256 if "+avx2" in features else 128


def shape_for(setup: GameSetup, largest_use: int) -> Shape | None:
    """The narrowest that will do, if any. `largest_use` is the most a strategy adds to a worth."""
    slots = LOW_SLOTS if setup.rules.hand_size <= LOW_SLOTS else MAX_HAND_SIZE
    shapes = (Shape(register_bits() // bits, bits, slots) for bits in (16, 32))
    return next((shape for shape in shapes if _fits(shape, setup, largest_use)), None)


def _fits(shape: Shape, setup: GameSetup, largest_use: int) -> bool:
    deck, rules = setup.deck, setup.rules
    cards, faces, largest = len(deck), len(deck.die), int(abs(setup.values).max())
    penalty = faces * deck.scale if rules.tie_penalty == "die" else 0
    numbers = (
        # A total: one player might draw every other card in a tie-break.
        int(abs(setup.values).sum(axis=1, dtype=object).max()) + cards * penalty,
        int(abs(setup.worths).max()) + largest_use,
        cards + rules.max_rounds if rules.mode == "full" else 0,
        # Places in the table of values, in the stocks, and in a lane's bags.
        cards * faces,
        cards * (shape.width + 1),
        (setup.players + 1) * setup.bag_size,
    )
    counts_in_ones = shape.bits > 16 or margin_units(deck).max() == 1
    return (
        max(2 * rules.hand_size * largest, cards) < shape.far
        and max(numbers) < 16 * shape.far - 1
        and counts_in_ones
    )
