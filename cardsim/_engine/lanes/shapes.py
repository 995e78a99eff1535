"""Whether lanes can play a deck and its rules, and how wide they must be so that no sum wraps."""

import functools

from cardsim._engine.compiling import LOW_SLOTS
from cardsim._engine.compiling.numba_internals import cpu_features
from cardsim._engine.lanes.state import Shape
from cardsim._engine.scalar.setups import GameSetup, margin_units
from cardsim._game.rules import MAX_HAND_SIZE, changed_switches

# What `rounds.py` can play beyond the printed rules; a bare name stands for any number. Anything
# else is left to the scalar engine, so a switch is added here only once lanes have it too.
KNOWN_SWITCHES = {
    "mode=full",
    "hand_size",
    "concede=any-time",
    "laps=one",
    "tie_penalty=die",
    "last_round=full-hand",
    "ending=hands",
    "count_hands=true",
    "max_rounds",
    "at_cap=count",
}


@functools.cache
def register_bits() -> int:
    """Of the processor that code is compiled for."""
    features = cpu_features()
    return 512 if "+avx512bw" in features else 256 if "+avx2" in features else 128


def shape_for(setup: GameSetup, largest_use: int) -> Shape | None:
    """The narrowest that will do, if any. `largest_use` is the most a strategy adds to a worth."""
    for switch in changed_switches(setup.rules):
        if switch not in KNOWN_SWITCHES and switch.partition("=")[0] not in KNOWN_SWITCHES:
            return None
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
