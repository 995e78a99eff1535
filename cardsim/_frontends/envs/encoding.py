"""A game as the arrays that a learner sees. docs/integrations.md says what their parts mean."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, Numbers
from cardsim._engine import (
    CACHE_LINE,
    FACE_UP,
    HAND,
    NO_CARD,
    NO_ELEMENT,
    OVER,
    PASS,
    PILE,
    PLACES,
    STOCK,
    TURN,
    Array,
    Float32s,
    Hand,
    Int8s,
    Ints,
    Kernel,
    Observation,
    Offer,
    Public,
    Reals,
    Slot,
    State,
    Struct,
    address,
    address_of,
    compiled,
    copy_bytes,
    count,
    fill_bytes,
    filled,
    knowledge,
    never_inline,
    pointer_to,
    prefetch,
    score,
    struct_of,
    value_table,
)
from cardsim._engine.scalar import rounds
from cardsim._game import Deck, Rules
from cardsim._strategies import Observations

# Trained policies depend on every entry's place and meaning. Any change to either moves this.
OBSERVATION_VERSION = 1


# The parts in order, and the dimensions of each.
_SHAPES = {
    "face": ("faces",),
    "opens": (),
    "own_piles": (),
    "target": (),
    "stock_size": (),
    "pot_size": (),
    "leader": ("players",),
    "to_move": ("players",),
    "in_round": ("players",),
    "unmoved": ("players",),
    "passed": ("players",),
    "totals": ("players",),
    "hand_sizes": ("players",),
    "pile_sizes": ("players",),
    "laid_elements": ("players", "elements"),
    "held": ("slots",),
    "values": ("slots",),
    "values_by_face": ("slots", "faces"),
    "elements": ("slots", "elements"),
    "face_up": ("cards",),
    "maybe_in_stock": ("cards",),
    "maybe_in_hand": ("players", "cards"),
    "maybe_in_pile": ("players", "cards"),
}


_Starts = struct_of("Starts", {}, _SHAPES)  # Where each part starts, for compiled code.


class Layout(Struct):
    """All that is needed to write the observations of one table."""

    size: int
    moves: int
    players: int
    slots: int
    faces: int
    elements: int
    cards: int
    starts: _Starts  # type: ignore[valid-type]
    values: Float32s  # [cards, faces], from -1 to 1.
    total_units: Reals  # By face: the total that reads 1.
    # [256, 8]: the bits of each byte, as an observation and as a mask holds them.
    byte_floats: Float32s
    byte_flags: Int8s


# How a game stands for one player.
GOING_ON, TERMINATED, TRUNCATED = range(3)
MOVER = -1  # In place of one player: whoever is to move.

_FLOAT_BYTES = 4
_FETCHED_BYTES = 6 * CACHE_LINE


_as_public = pointer_to(Public)


@Kernel
def _encode_slots(
    layout: Layout,
    slots: Array[Slot],
    rows: int,
    entry: int,
    observations: Float32s,
    masks: Int8s,
    seats: Ints,
    standings: Int8s,
    win_shares: Float32s,
    scores: Ints,
) -> None:
    """Fill the arrays of a `Seen`, for the player at this place in the line-up, or the MOVER."""
    for row in range(rows):
        if row + 1 < rows:
            _fetch_ahead(slots[row + 1])
        state = slots[row].state
        seat = state.seat if entry == MOVER else 0
        while entry not in (MOVER, slots[row].seating[seat]):
            seat += 1
        observation = observations + row * layout.size
        known = knowledge(state, seat, 0)
        _write_observation(layout, _as_public(state), seat, state.hands[seat], known, observation)

        winners = rounds.winners(state) if state.step == OVER else 0
        standing = _standing(state, seat, winners, entry != MOVER)
        seats[row] = seat
        standings[row] = standing
        for scorer in range(layout.players):
            win_shares[row * layout.players + scorer] = (winners >> scorer & 1) / max(
                1, count(winners)
            )
        if standing != GOING_ON:
            for scorer in range(layout.players):
                scores[row * layout.players + scorer] = score(state, scorer)
        mask = masks + row * layout.moves
        if state.step == TURN and state.seat == seat:
            _write_mask(layout, state.offer, mask)
        else:
            fill_bytes(mask, 0, layout.moves)
            # A softmax over no moves at all would give NaN.
            mask[PASS] = standing != GOING_ON


@Kernel
def _encode_copies(
    rows: int,
    layout: Layout,
    copies: Array[Observation],
    all_known: Ints,
    observations: Float32s,
    masks: Int8s,
) -> None:
    """Fill the observations and masks. What is known is [rows, card_words, PLACES]."""
    for row in range(rows):
        copy = copies[row]
        known = all_known + row * PLACES * (layout.cards + 63 >> 6)
        observation = observations + row * layout.size
        _write_observation(layout, _as_public(copy), copy.seat, copy.hand, known, observation)
        _write_mask(layout, copy.offer, masks + row * layout.moves)


@compiled
def _fetch_ahead(slot: Slot) -> None:
    for offset in range(0, _FETCHED_BYTES, CACHE_LINE):
        prefetch(address_of(slot.state) + offset)
        prefetch(address_of(slot.watch.knowledge) + offset)
    prefetch(address_of(slot.state.hands))
    prefetch(address_of(slot.state.offer))


@compiled
def _standing(state: State, seat: int, winners: int, ends_when_out: bool) -> int:
    # Someone who has laid their last cards may yet win them back.
    is_out = state.step == OVER or not state.entrants >> seat & 1
    if winners or (ends_when_out and state.own_piles and is_out and score(state, seat) == 0):
        return TERMINATED
    return TRUNCATED if state.step == OVER else GOING_ON


@compiled
def _write_mask(layout: Layout, offer: Offer, mask: Ints) -> None:
    whole = layout.moves & ~7
    for move in range(0, whole, 8):
        byte = offer.legal[move >> 6] >> (move & 63) & 255
        copy_bytes(mask + move, layout.byte_flags + 8 * byte, 8)
    for move in range(whole, layout.moves):
        mask[move] = offer.legal[move >> 6] >> (move & 63) & 1


@compiled
def _write_observation(
    layout: Layout, table: Public, viewer: int, hand: Hand, known: Ints, out: Reals
) -> None:
    """The one encoding. It is handed only what is public, one hand and one seat's knowledge."""
    never_inline()
    starts: Any = layout.starts
    face = table.face - 1
    per_card = 1 / layout.cards
    per_total = 1 / layout.total_units[face]
    per_slot = 1 / layout.slots
    fill_bytes(out, 0, _FLOAT_BYTES * starts.face_up)
    out[starts.face + face] = 1
    out[starts.opens] = table.round_turns == 0
    out[starts.own_piles] = table.own_piles
    out[starts.target] = table.target * per_total
    out[starts.stock_size] = table.stock_size * per_card
    out[starts.pot_size] = table.pot_size * per_card
    _write_cards(layout, known + FACE_UP, out + starts.face_up)
    _write_cards(layout, known + STOCK, out + starts.maybe_in_stock)

    for offset in range(layout.players):
        seat = viewer + offset - layout.players * (viewer + offset >= layout.players)
        player = table.players[seat]
        out[starts.leader + offset] = seat == table.leader
        out[starts.to_move + offset] = (seat == table.seat) & (table.step == TURN)
        out[starts.in_round + offset] = table.in_round >> seat & 1
        out[starts.unmoved + offset] = table.unmoved >> seat & 1
        out[starts.passed + offset] = table.passed >> seat & 1
        # A tie-break in the last round can take a total past what any hand reaches.
        out[starts.totals + offset] = min(1.0, max(-1.0, player.total * per_total))
        out[starts.hand_sizes + offset] = player.held * per_slot
        out[starts.pile_sizes + offset] = player.pile_size * per_card
        if player.element != NO_ELEMENT:
            out[starts.laid_elements + offset * layout.elements + player.element] = 1
        _write_cards(
            layout, known + HAND + seat, out + starts.maybe_in_hand + offset * layout.cards
        )
        _write_cards(
            layout, known + PILE + seat, out + starts.maybe_in_pile + offset * layout.cards
        )

    for slot in range(layout.slots):
        if hand.cards[slot] != NO_CARD:
            values = layout.values + hand.cards[slot] * layout.faces
            out[starts.held + slot] = 1
            out[starts.values + slot] = values[face]
            by_face = out + starts.values_by_face + slot * layout.faces
            copy_bytes(by_face, values, _FLOAT_BYTES * layout.faces)
            out[starts.elements + slot * layout.elements + hand.elements[slot]] = 1


@compiled
def _write_cards(layout: Layout, words: Ints, out: Reals) -> None:
    """Spell out one place's set of cards, whose words lie PLACES apart."""
    whole = layout.cards & ~7
    floats = layout.byte_floats
    for card in range(0, whole, 8):
        byte = words[(card >> 6) * PLACES] >> (card & 63) & 255
        copy_bytes(out + card, floats + 8 * byte, 8 * _FLOAT_BYTES)
    for card in range(whole, layout.cards):
        out[card] = words[(card >> 6) * PLACES] >> (card & 63) & 1


Floats = NDArray[np.float32]
Masks = NDArray[np.int8]

_BYTE_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_BYTE_FLOATS = _BYTE_BITS.astype(np.float32)
_BYTE_FLAGS = _BYTE_BITS.astype(np.int8)


class Seen(NamedTuple):
    """One player's side of several games. The arrays are new, and have a row for each game."""

    observations: Floats
    masks: Masks
    seats: Numbers
    standings: NDArray[np.int8]
    win_shares: Floats  # [games, seats]
    scores: Numbers  # [games, seats]. A row is set only if the game has ended for the player.

    @property
    def own_win_shares(self) -> Floats:
        return self.win_shares[np.arange(len(self.seats)), self.seats]


class Observer:
    """Owns a `Layout` record and the tables that it points to."""

    def __init__(self, deck: Deck, rules: Rules, players: int) -> None:
        dimensions = {
            "players": players,
            "slots": rules.hand_size,
            "faces": len(deck.die),
            "elements": len(deck.elements),
            "cards": len(deck),
        }
        self.parts = {}
        self.size = 0
        self._players = players
        for name, shape in _SHAPES.items():
            start = self.size
            self.size += math.prod(dimensions[dimension] for dimension in shape)
            self.parts[name] = slice(start, self.size)
        self.moves = (1 << rules.hand_size) + rules.hand_size
        # Each face has its own unit, since one attribute may run to 5 and another to 5,000.
        units = np.maximum(np.abs(value_table(deck)).max(axis=1), 1).astype(np.float64)
        self._values = np.ascontiguousarray(value_table(deck).T / units, np.float32)
        self._total_units = units * rules.hand_size

        self._layout = filled(
            Layout,
            size=self.size,
            moves=self.moves,
            starts=tuple(part.start for part in self.parts.values()),
            values=self._values,
            total_units=self._total_units,
            byte_floats=_BYTE_FLOATS,
            byte_flags=_BYTE_FLAGS,
            **dimensions,
        )

    def of_slots(self, slots: AnyArray, entry: int) -> Seen:
        """For a place in the line-up, whose knowledge the driver must be keeping."""
        seen = self._blank(len(slots))
        _encode_slots(address(self._layout), address(slots), len(slots), entry, *map(address, seen))  # type: ignore[arg-type]
        return seen

    def of_copies(self, copies: Observations) -> tuple[Floats, Masks]:
        observations, masks, *_ = self._blank(len(copies))
        places, _ = copies.knowledge()
        arrays = self._layout, copies.rows, places, observations, masks
        _encode_copies(len(copies), *map(address, arrays))
        return observations, masks

    def _blank(self, rows: int) -> Seen:
        return Seen(
            np.empty((rows, self.size), np.float32),
            np.empty((rows, self.moves), np.int8),
            np.empty(rows, np.int64),
            np.empty(rows, np.int8),
            np.empty((rows, self._players), np.float32),
            np.empty((rows, self._players), np.int64),
        )
