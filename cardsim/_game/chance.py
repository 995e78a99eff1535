"""Random numbers in plain Python: SplitMix64, which the engines have too.

Changing anything here changes the games that every seed gives.
"""

from cardsim._common import Message, whole_number

MAX_SEED = 2**63 - 1
MASK = 2**64 - 1
STEP = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
# Each turn gets a stretch of 2**32 numbers of its seat's stream, so that what a strategy draws
# in one decision never shifts what it draws in the next.
TURN_STRIDE = (STEP << 32 & MASK) - 2**64 * (STEP >> 31 & 1)
# A fraction is this many equally likely steps: all that a float can tell apart.
FRACTION_STEPS = 2**53
# Labels of the streams of a run, and of those of a deal. A pile's label is `PILES + seat`.
DEALS, SEATINGS, STRATEGIES = range(3)
DIE, STOCK, PILES = range(3)


def checked_seed(seed: object) -> int:
    return whole_number(Message("common.seed", "The seed"), seed, 0, MAX_SEED)


def _scrambled(bits: int) -> int:
    bits = (bits ^ bits >> 30) * MULTIPLIERS[0] & MASK
    bits = (bits ^ bits >> 27) * MULTIPLIERS[1] & MASK
    return bits ^ bits >> 31


class Chance:
    """One stream of random numbers."""

    def __init__(self, counter: int) -> None:
        self.counter = counter & MASK

    def branch(self, label: int) -> "Chance":
        """An independent stream, one for each label."""
        return Chance(_scrambled(_scrambled(self.counter) + STEP * (label + 1) & MASK))

    def below(self, limit: int) -> int:
        self.counter = self.counter + STEP & MASK
        return _scrambled(self.counter) * limit >> 64
