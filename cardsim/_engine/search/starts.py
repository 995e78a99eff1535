"""Games that do not begin with a plain deal: from a position, or with a given opening hand."""

import numpy as np

from cardsim._engine.compiling.bits import lowest
from cardsim._engine.compiling.jit import Kernel, compiled
from cardsim._engine.compiling.structs import (
    Array,
    Struct,
    address_of,
    array,
    array_elsewhere,
    call,
    copy_bytes,
    elsewhere,
    pointer_to,
)
from cardsim._engine.scalar import chance
from cardsim._engine.scalar.driver import ANSWERED, as_slot, game_keys
from cardsim._engine.scalar.knowledge import FACE_DOWN, HAND, PLACES, is_watched, knowledge
from cardsim._engine.scalar.state import DRAW, Clues, State, as_state, stock
from cardsim._engine.scalar.streams import branch, ready_below
from cardsim._engine.search.determinize import Guess, guess_places
from cardsim._engine.search.worlds import build_from_view
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS

_HIDDEN_CARDS = chance.PILES + MAX_PLAYERS  # The label of a further stream of a deal.
_CLUES_SIZE = MAX_PLAYERS * Clues.dtype.itemsize


class GivenHand(Struct):
    function: int
    count: int
    cards: Array[int] = array(np.int64, MAX_HAND_SIZE)  # In rising order.


class Worlds(Struct):
    """Each deal is a guess at what the seat to move cannot see."""

    function: int
    seen: State = elsewhere(State)  # A copy for this thread alone.
    log: Array[int] = array_elsewhere(np.int32)  # As that seat saw it.
    log_size: int
    seed: int
    games_per_deal: int
    # If given, the games of a deal begin with each of these moves in turn.
    first_moves: Array[int] = array_elsewhere(np.int64)
    guesser: int  # A function of `guessing` and `seen`, which fills `where`.
    guessing: int
    where: Array[int] = array_elsewhere(np.int32)
    deals: int  # One more than the number of the deal that is in `where`.


_as_given_hand, _as_worlds, _as_guess = pointer_to(GivenHand), pointer_to(Worlds), pointer_to(Guess)


@Kernel
def deal_given_hand(hand_address: int, slot_address: int) -> int:
    """To the first of the line-up. Its cards wait at the front of the stock, out of reach."""
    hand, slot = _as_given_hand(hand_address), as_slot(slot_address)
    state, left = slot.state, hand.count
    bag = stock(state)
    for index in range(left):
        bag[index], bag[hand.cards[index]] = bag[hand.cards[index]], bag[index]
    index = chance.random_outcome(state)
    while True:
        chance.resolve(state, index)
        if state.step != DRAW:
            return 0
        if left and slot.seating[state.seat] == 0:
            index = left = left - 1
        else:
            index = left + ready_below(state.stock_stream, state.stock_size - left)


@Kernel
def guess_evenly(guess_address: int, seen_address: int) -> int:
    guess_places(_as_guess(guess_address), as_state(seen_address))
    return 0


@Kernel
def start_in_world(worlds_address: int, slot_address: int) -> int:
    worlds, slot = _as_worlds(worlds_address), as_slot(slot_address)
    seen, state = worlds.seen, slot.state
    deal, turn = divmod(slot.game, worlds.games_per_deal)
    # The strategies' random numbers are the deal's too, so that its games differ by one move only.
    deal_key, strategies_key = game_keys(worlds.seed, deal, 1)
    if worlds.deals != deal + 1:
        seen.decision_stream.counter, worlds.deals = branch(deal_key, _HIDDEN_CARDS), deal + 1
        call(worlds.guesser, worlds.guessing, address_of(seen))
    build_from_view(state, seen, worlds.where)
    state.sampled, state.watch = 0, slot.watch
    chance.seed_streams(state, deal_key, strategies_key)
    if is_watched(state):
        _give_past(state, worlds)
    if address_of(worlds.first_moves) and state.offer.move_count > 1:
        slot.move, slot.status = worlds.first_moves[turn], ANSWERED
    return 0


@compiled
def _give_past(state: State, worlds: Worlds) -> None:
    """A rival knows what an onlooker does, and the cards that this world gives it."""
    watch, seen, setup, counting = state.watch, worlds.seen, state.setup, state.watch.counting
    if watch.log_capacity:
        copy_bytes(watch.log, worlds.log, 4 * worlds.log_size)
        watch.log_size = worlds.log_size
    copy_bytes(watch.clues, seen.watch.clues, _CLUES_SIZE)
    while counting:
        seat = lowest(counting)
        counting &= counting - 1
        source = knowledge(seen, seat if seat == seen.seat else setup.players, 0)
        copy_bytes(knowledge(state, seat, 0), source, 8 * PLACES * setup.card_words)
        for card in range(setup.cards):
            by_place, bit = knowledge(state, seat, card >> 6), 1 << (card & 63)
            by_place[HAND + seat] &= ~bit
            by_place[FACE_DOWN + seat] &= ~bit
            if worlds.where[card] == HAND + seat or worlds.where[card] == FACE_DOWN + seat:
                for place in range(PLACES):
                    by_place[place] &= ~bit
                by_place[worlds.where[card]] |= bit
