"""Compiled code that writes observations and masks.

`_write_observation` is the one encoding. It is handed what is public, one hand and one seat's
knowledge, and never a whole state.
"""

import functools

import numpy as np

from cardsim._engine.compiling.bits import count
from cardsim._engine.compiling.jit import Kernel, compiled, digest_sources
from cardsim._engine.compiling.structs import (
    CACHE_LINE,
    Array,
    Struct,
    address_of,
    array_at,
    array_elsewhere,
    copy_bytes,
    elsewhere,
    fill_bytes,
    never_inline,
    pointer_to,
    prefetch,
)
from cardsim._engine.scalar import rounds
from cardsim._engine.scalar.driver import Slot
from cardsim._engine.scalar.knowledge import FACE_UP, HAND, PILE, PLACES, STOCK, knowledge
from cardsim._engine.scalar.observation import Sight
from cardsim._engine.scalar.state import (
    NO_CARD,
    NO_ELEMENT,
    OVER,
    PASS,
    TURN,
    Hand,
    Offer,
    Public,
    State,
    score,
)
from cardsim._frontends.envs.layout import Layout

# How a game stands for one player.
GOING_ON, TERMINATED, TRUNCATED = range(3)

_kernel = functools.partial(Kernel, sources=digest_sources("_frontends/envs"))
_FLOAT_BYTES = 4
_FETCHED_BYTES = 6 * CACHE_LINE


class Sheets(Struct):
    """Arrays to fill, with a row for each game."""

    layout: Layout = elsewhere(Layout)
    rows: int
    observations: Array[float] = array_elsewhere(np.float32)
    masks: Array[int] = array_elsewhere(np.int8)
    seats: Array[int] = array_elsewhere(np.int64)
    standings: Array[int] = array_elsewhere(np.int8)
    win_shares: Array[float] = array_elsewhere(np.float32)


_as_numbers = array_at(np.int64)
_as_public = pointer_to(Public)
_as_sheets = pointer_to(Sheets)
_as_sights = array_at(Sight)
_as_slots = array_at(Slot)


@_kernel
def observe_slots(sheets_address: int, slots_address: int, entry: int) -> int:
    """Fill every sheet, for the player at this place in the line-up."""
    sheets, slots = _as_sheets(sheets_address), _as_slots(slots_address)
    layout = sheets.layout
    for row in range(sheets.rows):
        if row + 1 < sheets.rows:
            _fetch_ahead(slots[row + 1])
        state, seat = slots[row].state, 0
        while slots[row].seating[seat] != entry:
            seat += 1
        observation = sheets.observations + row * layout.size
        known = knowledge(state, seat, 0)
        _write_observation(layout, _as_public(state), seat, state.hands[seat], known, observation)

        winners = rounds.winners(state) if state.step == OVER else 0
        standing = _standing(state, seat, winners)
        sheets.seats[row], sheets.standings[row] = seat, standing
        sheets.win_shares[row] = (winners >> seat & 1) / max(1, count(winners))
        mask = sheets.masks + row * layout.moves
        if state.step == TURN and state.seat == seat:
            _write_mask(layout, state.offer, mask)
        else:
            fill_bytes(mask, 0, layout.moves)
            # A softmax over no moves at all would give NaN.
            mask[PASS] = standing != GOING_ON
    return 0


@_kernel
def write_scores(slots_address: int, count: int, scores_address: int) -> int:
    """[games, seats]"""
    for row in range(count):
        state = _as_slots(slots_address)[row].state
        for seat in range(state.setup.players):
            _as_numbers(scores_address)[row * state.setup.players + seat] = score(state, seat)
    return 0


@_kernel
def observe_sights(sheets_address: int, sights_address: int, known_address: int) -> int:
    """Fill the observations and masks. What is known is [rows, card_words, PLACES]."""
    sheets = _as_sheets(sheets_address)
    layout = sheets.layout
    for row in range(sheets.rows):
        sight = _as_sights(sights_address)[row]
        known = _as_numbers(known_address) + row * PLACES * (layout.cards + 63 >> 6)
        observation = sheets.observations + row * layout.size
        _write_observation(layout, _as_public(sight), sight.seat, sight.hand, known, observation)
        _write_mask(layout, sight.offer, sheets.masks + row * layout.moves)
    return 0


@compiled
def _fetch_ahead(slot: Slot) -> None:
    for offset in range(0, _FETCHED_BYTES, CACHE_LINE):
        prefetch(address_of(slot.state) + offset)
        prefetch(address_of(slot.watch.knowledge) + offset)
    prefetch(address_of(slot.state.hands))
    prefetch(address_of(slot.state.offer))


@compiled
def _standing(state: State, seat: int, winners: int) -> int:
    # Someone who has laid their last cards may yet win them back.
    is_out = state.step == OVER or not state.entrants >> seat & 1
    if winners or (state.own_piles and is_out and score(state, seat) == 0):
        return TERMINATED
    return TRUNCATED if state.step == OVER else GOING_ON


@compiled
def _write_mask(layout: Layout, offer: Offer, mask: Array[int]) -> None:
    whole = layout.moves & ~7
    for move in range(0, whole, 8):
        byte = offer.legal[move >> 6] >> (move & 63) & 255
        copy_bytes(mask + move, layout.byte_flags + 8 * byte, 8)
    for move in range(whole, layout.moves):
        mask[move] = offer.legal[move >> 6] >> (move & 63) & 1


@compiled
def _write_observation(
    layout: Layout, table: Public, viewer: int, hand: Hand, known: Array[int], out: Array[float]
) -> None:
    never_inline()
    at, face, per_card = layout.starts, table.face - 1, 1 / layout.cards
    per_total, per_slot = 1 / layout.total_units[face], 1 / layout.slots
    fill_bytes(out, 0, _FLOAT_BYTES * at.face_up)
    out[at.face + face] = 1
    out[at.opens] = table.round_turns == 0
    out[at.own_piles] = table.own_piles
    out[at.target] = table.target * per_total
    out[at.stock_size] = table.stock_size * per_card
    out[at.pot_size] = table.pot_size * per_card
    _write_cards(layout, known + FACE_UP, out + at.face_up)
    _write_cards(layout, known + STOCK, out + at.maybe_in_stock)

    for offset in range(layout.players):
        seat = viewer + offset - layout.players * (viewer + offset >= layout.players)
        player = table.players[seat]
        out[at.leader + offset] = seat == table.leader
        out[at.to_move + offset] = (seat == table.seat) & (table.step == TURN)
        out[at.in_round + offset] = table.in_round >> seat & 1
        out[at.unmoved + offset] = table.unmoved >> seat & 1
        out[at.passed + offset] = table.passed >> seat & 1
        # A tie-break in the last round can take a total past what any hand reaches.
        out[at.totals + offset] = min(1.0, max(-1.0, player.total * per_total))
        out[at.hand_sizes + offset] = player.held * per_slot
        out[at.pile_sizes + offset] = player.pile_size * per_card
        if player.element != NO_ELEMENT:
            out[at.laid_elements + offset * layout.elements + player.element] = 1
        _write_cards(layout, known + HAND + seat, out + at.maybe_in_hand + offset * layout.cards)
        _write_cards(layout, known + PILE + seat, out + at.maybe_in_pile + offset * layout.cards)

    for slot in range(layout.slots):
        if hand.cards[slot] != NO_CARD:
            values = layout.values + hand.cards[slot] * layout.faces
            out[at.held + slot], out[at.values + slot] = 1, values[face]
            by_face = out + at.values_by_face + slot * layout.faces
            copy_bytes(by_face, values, _FLOAT_BYTES * layout.faces)
            out[at.elements + slot * layout.elements + hand.elements[slot]] = 1


@compiled
def _write_cards(layout: Layout, words: Array[int], out: Array[float]) -> None:
    """Spell out one place's set of cards, whose words lie PLACES apart."""
    whole, floats = layout.cards & ~7, layout.byte_floats
    for card in range(0, whole, 8):
        byte = words[(card >> 6) * PLACES] >> (card & 63) & 255
        copy_bytes(out + card, floats + 8 * byte, 8 * _FLOAT_BYTES)
    for card in range(whole, layout.cards):
        out[card] = words[(card >> 6) * PLACES] >> (card & 63) & 1
