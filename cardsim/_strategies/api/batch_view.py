"""What a batch strategy sees: NumPy arrays with a row for each waiting game."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cardsim._common import Flags, Floats, Numbers
from cardsim._engine import (
    FOLD_ENTRY,
    HAND,
    NO_CARD,
    PILE,
    ROUND_LOG_SEATS,
    STOCK,
    address,
    as_flags,
    draw_numbers,
    unpack,
)
from cardsim._game import FRACTION_STEPS

from .observations import Observations
from .plain_view import shown


class BatchView:
    """What the player to move knows in each of `len(view)` games.

    Values are whole numbers: the deck's times `scale`. A move is a column of `legal`: 0 passes,
    a number below `first_fold` lays the slots of its bits, and `first_fold + slot` folds.
    """

    seat: Numbers = shown("seat", "The seat to move, from 0. Shape [games].")
    leader: Numbers = shown("leader", "The seat that opened this round. Shape [games].")
    round: Numbers = shown("rounds", "This round's number, from 1. Shape [games].")
    face: Numbers = shown("face", "The face rolled, from 1. Shape [games].")
    stock_size: Numbers = shown(
        "stock_size", "How many cards are left in the stock. Shape [games]."
    )
    pot_size: Numbers = shown(
        "pot_size", "How many cards have been played this round. Shape [games]."
    )
    target: Numbers = shown(
        "target", "The highest total on the table; 0 before the first move. Shape [games]."
    )
    move_count: Numbers = shown("offer.move_count", "How many moves are legal. Shape [games].")
    totals: Numbers = shown(
        "players.total", "What each seat has laid this round. Shape [games, players]."
    )
    laid_elements: Numbers = shown(
        "players.element",
        "Indexes into `deck.elements`; -1 if nothing is laid. Shape [games, players].",
    )
    hand_sizes: Numbers = shown(
        "players.held", "How many cards each seat holds. Shape [games, players]."
    )
    pile_sizes: Numbers = shown(
        "players.pile_size", "How many cards each seat has in its pile. Shape [games, players]."
    )

    def __init__(self, observations: Observations) -> None:
        self._observations = observations
        self._setup = observations.setup
        self.deck = self._setup.deck
        self.rules = self._setup.rules
        self.players = self._setup.players
        self.scale = self._setup.deck.scale
        self.first_fold = self._setup.first_fold

    def __len__(self) -> int:
        return len(self._observations)

    def _get(self, path: str) -> Numbers:
        return np.array(self._observations.column(path), np.int64)

    def _first_of(self, path: str, count: int) -> Numbers:
        return self._observations.column(path)[:, :count].astype(np.int64)

    @property
    def attribute(self) -> Numbers:
        """An index into `deck.attributes`. Shape [games]."""
        return self._setup.attributes[self.face - 1]

    @property
    def own_piles(self) -> Flags:
        """Whether the full game has begun. Shape [games]."""
        return self._get("own_piles").astype(bool)

    @property
    def opens(self) -> Flags:
        """Whether this is the round's first move, when any set may be laid. Shape [games]."""
        return ~self._get("round_turns").astype(bool)

    @property
    def in_round(self) -> Flags:
        """Who is still in this round. Shape [games, players]."""
        return as_flags(self._get("in_round")[:, None], self.players)

    @property
    def cards(self) -> Numbers:
        """The hand, by card number; -1 in an empty slot. Shape [games, slots]."""
        return self._first_of("hand.cards", self.rules.hand_size)

    @property
    def elements(self) -> Numbers:
        """Indexes into `deck.elements`; -1 in an empty slot. Shape [games, slots]."""
        return self._first_of("hand.elements", self.rules.hand_size)

    @property
    def values(self) -> Numbers:
        """For the face rolled; 0 in an empty slot. Shape [games, slots]."""
        return self._setup.values[self.face[:, None] - 1, self.cards - NO_CARD]

    @property
    def worths(self) -> Numbers:
        """Each card's values summed over the die's faces. Shape [games, slots]."""
        return np.asarray(self._setup.worths[self.cards - NO_CARD])

    @cached_property
    def legal(self) -> Flags:
        """Whether each move is legal. Shape [games, moves]."""
        return self._observations.legal()

    @cached_property
    def total_after(self) -> Numbers:
        """The player's total after each move, legal or not. Shape [games, moves]."""
        return self._observations.totals_after()

    @property
    def is_lay(self) -> Flags:
        """Whether each move is a lay. Shape [moves]."""
        moves = np.arange(self.first_fold + self.rules.hand_size)
        return (moves > 0) & (moves < self.first_fold)

    @property
    def is_fold(self) -> Flags:
        """Whether each move is a fold. Shape [moves]."""
        return np.arange(self.first_fold + self.rules.hand_size) >= self.first_fold

    @property
    def move_slots(self) -> Flags:
        """The slots that each move plays. Shape [moves, hand_size]."""
        size = self.rules.hand_size
        return np.vstack(
            [as_flags(np.arange(self.first_fold)[:, None], size), np.eye(size, dtype=bool)]
        )

    def move(self, index: ArrayLike) -> Numbers:
        """Each game's legal move at this index, counted in order of their numbers."""
        indexes = np.broadcast_to(index, len(self))
        counts = self.move_count
        if ((indexes < 0) | (indexes >= counts)).any():
            raise IndexError("there is no legal move at that index")
        legal = self._observations.legal()
        positions = np.flatnonzero(legal)[np.cumsum(counts) - counts + indexes]
        return np.asarray(positions % legal.shape[1])

    # This round so far.

    @property
    def turns(self) -> Numbers:
        """This round's moves so far. Shape [games, turns, 3].

        Each is its seat, the cards laid and whether it folded. The rest is filled with -1.
        """
        counts = self._get("round_turns")
        entry, seat = np.divmod(self._first_of("round_log", counts.max()), ROUND_LOG_SEATS)
        turns = np.stack([seat, np.where(entry == FOLD_ENTRY, 0, entry), entry == FOLD_ENTRY], -1)
        turns[np.arange(counts.max()) >= counts[:, None]] = -1
        return turns

    @property
    def played(self) -> Numbers:
        """This round's cards in order. Shape [games, players * hand_size].

        A rival's fold is -1, and so is the rest.
        """
        played = self._first_of("played", self.players * self.rules.hand_size)
        played[np.arange(played.shape[1]) >= self.pot_size[:, None]] = NO_CARD
        return played

    # Knowledge of the past.

    @property
    def maybe_in_stock(self) -> Flags:
        """Whether each card may be in the stock. Shape [games, cards]."""
        return self._observations.maybe_at(slice(STOCK, STOCK + 1))[:, 0]

    @property
    def maybe_in_hand(self) -> Flags:
        """Whether each card may be in each hand. Shape [games, players, cards]."""
        return self._observations.maybe_at(slice(HAND, HAND + self.players))

    @property
    def maybe_in_pile(self) -> Flags:
        """Whether each card may be in each pile. Shape [games, players, cards]."""
        return self._observations.maybe_at(slice(PILE, PILE + self.players))

    @property
    def is_located(self) -> Flags:
        """Whether each card has just one possible place. Shape [games, cards]."""
        return self._observations.is_located

    @property
    def forced_folds(self) -> Numbers:
        """Each seat's forced folds, latest first. Shape [games, players, hand_size, 3].

        Each is its face, its target and the cards kept. The rest is filled with 0.
        """
        return self._observations.forced_folds

    @property
    def history(self) -> list[Numbers]:
        """For each game, [events, 3]: each event's kind, seat, and card or face."""
        return [np.stack(unpack(log), axis=1).astype(np.int64) for log in self._observations.logs]

    # Randomness.

    @cached_property
    def _streams(self) -> Numbers:
        return self._get("stream.counter")

    def random_below(self, limit: ArrayLike) -> Numbers:
        """A whole number from 0 to `limit` - 1 for each game, from that game's own stream."""
        numbers = np.broadcast_to(limit, len(self)).astype(np.int64, order="C", casting="same_kind")
        if (numbers < 1).any():
            raise ValueError("random_below needs limits of 1 or more")
        draw_numbers(address(self._streams), address(numbers), len(self))
        return numbers

    def random(self) -> Floats:
        """A fraction from 0 up to 1 for each game."""
        return self.random_below(FRACTION_STEPS) / FRACTION_STEPS

    def _choice_of(self, strategy: object) -> Numbers:
        return self._observations.choices_of(strategy, slice(None), self._streams)
