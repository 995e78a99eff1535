"""The records that hold as many games as a vector has lanes, and the shape that a deck needs.

Most fields are rows of lanes.
"""

# mypy: warn-return-any=False

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cardsim._common import Data
from cardsim._game import (
    MAX_ATTRIBUTES,
    MAX_HAND_SIZE,
    MAX_PLAYERS,
    Rules,
    changed_switches,
    switch_numbers,
)

from ..compiling import LOW_SLOTS, array, struct_of
from ..compiling.numba_internals import cpu_features
from ..compiling.vectors import Fields, Items, Operand, Value, count_to, number, spread, where
from ..scalar.setups import GameSetup, margin_units
from ..scalar.state import DEEPEST_TIE, Setup

# A move is the slots that it plays. This bit is added for a fold.
FOLD = 1 << 8
# Room for each lane's latest decisions, which the driver takes away before it can overflow.
MOVE_ROOM = 2048
# What can become of a card in a round, as the columns of `fates`.
FATES = 4
_, FOLDED, LAID_IN_VAIN, LAID_AND_WON = range(FATES)


class Shape(NamedTuple):
    """What the code is compiled for. The deck is data, and as a rule so is the table."""

    width: int
    bits: int
    slots: int  # A smaller hand leaves the last ones empty.
    is_commonest: bool  # Two players under the printed rules, which are then compiled in.

    @property
    def dtype(self) -> type[Any]:
        return {16: np.int16, 32: np.int32}[self.bits]

    @property
    def twice(self) -> type[Any]:
        return {16: np.int32, 32: np.int64}[self.bits]

    def name_for(self, name: str) -> str:
        """Numba, the cache and the linker all tell structs and functions apart by name."""
        return "_".join([name, *map(str, self)])

    @property
    def far(self) -> int:
        """More than the gap between the sums of any two sets. Lanes hold 32 times this."""
        return 1 << self.bits - 5


@functools.cache
def state_struct(shape: Shape) -> Any:
    """Sets of seats and of slots are bits. A field means what it does in the scalar state."""

    def rows(names: str, count: int = 1, dtype: Any = shape.dtype) -> Data:
        return dict.fromkeys(names.split(), array(dtype, count * shape.width))

    player = {
        # `group` says which strategy has the seat. `dealt` is `slots` as the turns began.
        **rows("group slots dealt total element pile_size out_after score"),
        # A card that is played stays here, with its place in the pot, until the next draw.
        **rows("cards elements worths values places_in_pot opening", shape.slots),
        **rows("top due"),  # It is to draw `due` cards, from this position of the stock down.
        **rows("shown"),  # The latest tie-break card.
        **rows("strategy_key pile_key", dtype=np.int64),
    }
    attribute = rows("rounds ties contests") | rows("margins", dtype=shape.twice)
    games = {
        # 1 while a lane has a game in play, and 1 from when the driver starts it until `new_game`.
        **rows("is_live is_new"),
        **rows("rounds tied_rounds round_turns round_decisions winners"),
        **rows("leader face target entrants in_round passed tiebreak_laps"),
        **rows("own_piles stock_start stock_size pot_size shown_count move_count"),
        **rows("short_rounds last_round_alone lead_changes ties_by_turn_order"),
        **rows("last_in_front next_checkpoint checkpoint_round"),
        **rows("ties_by_depth", DEEPEST_TIE + 1),
        # `game` counts from the chunk's first, and `details` is the address of that game's.
        **rows("game details turns decisions die_key", dtype=np.int64),
        "players": array(struct_of(shape.name_for("LanePlayer"), player), MAX_PLAYERS),
        "attributes": array(struct_of(shape.name_for("LaneAttribute"), attribute), MAX_ATTRIBUTES),
        # By group: the address of its strategy's turn, and of the numbers that it is given.
        "turn_functions": array(np.int64, MAX_PLAYERS),
        "turn_numbers": array(np.int64, MAX_PLAYERS),
    }
    # Looping to `lane_count` stops LLVM from unrolling, which would make slower code.
    # `place` counts the turns round the table from seat 0, and has come to `seat` and `group`.
    numbers = "lane_count group_count attribute_count keeps_details place seat group"
    # `values` is [faces, cards], each with its worth. `stocks` is [1 + lanes, cards], each with its
    # element: the deck in order, and then each lane's shuffled stock, from its `stock_start`.
    # `moves` is [lanes, MOVE_ROOM] and `fates` [cards, FATES], or 0 if they are not kept.
    addresses = "setup values stocks bags moves fates margin_units checkpoints signal"
    return struct_of(shape.name_for("LaneState"), games, f"{numbers} {addresses}".split())


class Games(Fields):
    """The state, as the rules read it."""

    def __init__(self, shape: Shape, start: Value) -> None:
        super().__init__(state_struct(shape).dtype, start)
        vars(self).update(shape=shape, address=start, setup=Fields(Setup.dtype, self.setup))
        if shape.is_commonest:
            known = {"players": 2, "first_fold": 1 << shape.slots, **switch_numbers(Rules())}
            vars(self.setup).update({name: number(value) for name, value in known.items()})
            vars(self).update(own_piles=spread(0))

    def player(self, seat: Operand) -> Any:
        return self.inner("players", seat)

    def seats(self) -> Iterator[tuple[Value, Any]]:
        """A loop at run time, over each seat and its player."""
        for seat in count_to(self.setup.players):
            yield seat, self.player(seat)

    def each_player(self) -> Iterator[Any]:
        return map(self.player, count_to(self.setup.players))

    def by_slot(self, slots: Value) -> list[Value]:
        """Whether each slot is in the set."""
        return [slots.has(slot) for slot in range(self.shape.slots)]

    def first_bag(self, number: Operand) -> Items:
        """Of lane 0. Number 0 holds the tie-break cards, and 1 + seat is a pile."""
        skipped: Value = self.setup.bag_size * number
        return Items(self.bags, 16) + skipped

    @property
    def bags_size(self) -> Value:
        """How many cards further on the next lane's bags are."""
        return (self.setup.players + 1) * self.setup.bag_size


def clear(record: Any, lanes: Value, *names: str) -> None:
    for name in names:
        setattr(record, name, where(lanes, 0, getattr(record, name)))


# Whether lanes can play a deck and its rules, and how wide they must be so that no sum wraps.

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
    is_commonest = setup.players == 2 and setup.rules == Rules()
    shapes = (Shape(register_bits() // bits, bits, slots, is_commonest) for bits in (16, 32))
    return next((shape for shape in shapes if _fits(shape, setup, largest_use)), None)


def _fits(shape: Shape, setup: GameSetup, largest_use: int) -> bool:
    deck = setup.deck
    rules = setup.rules
    cards = len(deck)
    faces = len(deck.die)
    largest = int(abs(setup.values).max())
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
