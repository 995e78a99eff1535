"""What the seat to move may do, in every game at once (steps 3 and 4).

A slot that cannot be used gets the value `barred`, so low that no set with it reaches any target.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..compiling import LOW_SLOTS, members
from ..compiling.vectors import (
    Operand,
    Value,
    Variable,
    count_to,
    least,
    most,
    spread,
    total,
    where,
)
from ..scalar.state import NO_ELEMENT, PASS
from .state import FOLD, Games


class CardSet(NamedTuple):
    number: Operand  # `Offer.slots_in` gives its slots.
    size: Operand
    sum: Value


def no_target(games: Games) -> int:
    """The target until somebody has laid: below any set."""
    return -int(games.shape.far) // 2


class Offer:
    """Only what a strategy asks for is worked out."""

    def __init__(self, games: Games, player: Any, may_be_first_lap: bool) -> None:
        self.games = games
        self.player = player
        self.far = games.shape.far
        self.slots = range(games.shape.slots)
        self.barred = -2 * self.far
        self.may_be_first_lap = may_be_first_lap
        self.first_lap: Value = (player.element == NO_ELEMENT) & int(may_be_first_lap)
        self.opens: Value = self.first_lap & (games.target == no_target(games))
        self.needed: Value = games.target - player.total
        self.held = games.by_slot(player.slots)
        # Whoever has laid has an empty slot. Leaving that out halves the sets to go through.
        self._skips_a_slot = not may_be_first_lap and len(self.slots) == LOW_SLOTS
        self._before_gap = player.slots & ~(player.slots + 1)
        self._elements = player.elements
        self.values = [
            where(held & (self.first_lap | (element == player.element)), value, self.barred)
            for held, element, value in zip(self.held, self._elements, player.values, strict=True)
        ]

    def _if_kin(self, slot: int, other_slot: int, amount: Operand, otherwise: Operand) -> Operand:
        """After the first lap, only the cards of one element are left unbarred anyway."""
        if slot == other_slot or not self.may_be_first_lap:
            return amount
        low, high = sorted((slot, other_slot))
        return where(self._elements[low] == self._elements[high], amount, otherwise)

    def of_kin(self, slot: int, amounts: Sequence[Operand]) -> Value:
        """The sum over the slots that share this one's element, itself included."""
        return total(self._if_kin(slot, kin_slot, amounts[kin_slot], 0) for kin_slot in self.slots)

    @cached_property
    def _gains(self) -> list[Value]:
        """By slot: the sum of its element's cards that are not negative."""
        gains = [most(value, 0) for value in self.values]
        return [self.of_kin(slot, gains) for slot in self.slots]

    @cached_property
    def _best_sums(self) -> list[Value]:
        """The best set of an element is all its cards that are not negative, or its best card."""
        return [
            where(value < 0, value, gain)
            for value, gain in zip(self.values, self._gains, strict=True)
        ]

    @cached_property
    def best_sum(self) -> Value:
        """The most that a lay can add."""
        return most(*self._best_sums)

    @cached_property
    def can_lay(self) -> Value:
        return self.best_sum >= self.needed

    @cached_property
    def may_fold(self) -> Value:
        any_time: Value = self.games.setup.concede_any_time != 0
        return self.first_lap & ~self.opens & (~self.can_lay | any_time)

    @cached_property
    def highest_lay(self) -> Value:
        """The highest total, then the most cards, then the set with the lowest card number."""
        alone = [FOLD | 1 << slot for slot in self.slots]  # These add up to a size and a set.
        counted = [where(value < 0, 0, alone[slot]) for slot, value in enumerate(self.values)]
        lays = [
            where(self.values[slot] < 0, alone[slot], self.of_kin(slot, counted))
            for slot in self.slots
        ]
        ranks = [
            where(lay_sum == self.best_sum, card - (lay & -FOLD) * (self.far // FOLD), 0)
            for lay_sum, lay, card in zip(self._best_sums, lays, self.player.cards, strict=True)
        ]
        return lowest_ranked(ranks, lays) & FOLD - 1

    def sets(
        self, values: Sequence[Value], start: Operand = 0, of_kin: bool = True
    ) -> Iterator[CardSet]:
        """Every set of slots, in the order of the moves. Each sum begins at `start`.

        With `of_kin`, a set of several elements is barred.
        """
        if self._skips_a_slot:
            values = [
                where(self._before_gap.has(slot), *pair)
                for slot, pair in enumerate(itertools.pairwise(values))
            ]
        sums: dict[int, Operand] = {}
        for slots in range(1, 1 << LOW_SLOTS - self._skips_a_slot):
            first = members(slots)[0]
            last = slots.bit_length() - 1
            added = self._if_kin(first, last, values[last], self.barred) if of_kin else values[last]
            sums[slots] = sums.get(slots ^ 1 << last, start) + added
        if len(self.slots) == LOW_SLOTS:
            yield from (
                CardSet(slots, slots.bit_count(), spread(low_sum))
                for slots, low_sum in sums.items()
            )
            return
        # Writing out all the sets of a big hand would take too long to compile.
        for block in count_to((self.games.setup.first_fold + 31) >> LOW_SLOTS):
            high_sum = spread(0)
            size = spread(0)
            element = spread(NO_ELEMENT)
            for slot in self.slots[LOW_SLOTS:]:
                is_in = block.has(slot - LOW_SLOTS)
                value = self._if_of(element, slot, values[slot], of_kin)
                high_sum = most(high_sum + where(is_in, value, 0), self.barred)
                size += is_in
                element = where(is_in, self._elements[slot], element)
            high = block << LOW_SLOTS
            yield CardSet(high, size, where(block == 0, self.barred, high_sum) + start)
            joined = [self._if_of(element, slot, high_sum, of_kin) for slot in range(LOW_SLOTS)]
            for slots, low_sum in sums.items():
                yield CardSet(
                    high | slots, size + slots.bit_count(), joined[members(slots)[0]] + low_sum
                )

    def slots_in(self, number: Value) -> Value:
        """Of the set with this number."""
        return number + (number & ~self._before_gap) if self._skips_a_slot else number

    def _if_of(self, element: Value, slot: int, amount: Value, of_kin: bool) -> Value:
        if not (of_kin and self.may_be_first_lap):
            return amount
        return where(
            (element == NO_ELEMENT) | (element == self._elements[slot]), amount, self.barred
        )

    @cached_property
    def move_count(self) -> Value:
        lays = total(cards.sum >= self.needed for cards in self.sets(self.values))
        return lays + where(self.may_fold, total(self.held), 0) + ~self.first_lap

    def legal_move(self, index: Value) -> Value:
        """In the order of the moves' numbers: the pass, the lays, the folds."""
        index -= ~self.first_lap
        lays = Variable(0)
        # A lay's number is that of the sets before it, the empty one included.
        lay = Variable(0 if len(self.slots) == LOW_SLOTS else -1)
        for cards in self.sets(self.values):
            lay.set(lay + (lays <= index))
            lays.set(lays + (cards.sum >= self.needed))
        move = self.slots_in(most(lay, PASS))
        left = index - lays
        for slot in self.slots if self.may_be_first_lap else ():
            move = where(left >= 0, FOLD | 1 << slot, move)
            left -= self.held[slot]
        return move

    def is_decision(self) -> Value:
        """Whether there are two moves or more. Ask last: moves are counted only if they were."""
        if not self.may_be_first_lap:
            return self.can_lay
        if "move_count" in vars(self):
            return self.move_count > 1
        # Any other set lacks a card of the best, or has one that the best lacks.
        best = self.highest_lay
        next_best = []
        for slot, (value, gain) in enumerate(zip(self.values, self._gains, strict=True)):
            without = where(best == 1 << slot, self.barred, self.best_sum - value)
            next_best.append(where(best.has(slot), without, gain + least(value, 0)))
        has_another = ~self.first_lap | self.may_fold | (most(*next_best) >= self.needed)
        slots = self.player.slots
        return where(self.can_lay, has_another, self.first_lap & (slots & slots - 1 != 0))


def lowest_ranked(ranks: Sequence[Value], options: Sequence[Operand]) -> Value:
    """Options are above 0. The highest is taken if several share the lowest rank."""
    lowest = least(*ranks)
    return most(
        *(where(rank == lowest, option, 0) for rank, option in zip(ranks, options, strict=True))
    )
