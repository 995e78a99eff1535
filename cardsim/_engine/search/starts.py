"""Games that do not begin with a plain deal: from a position, or with given hands."""

from collections.abc import Sequence

import numpy as np

from cardsim._game import MAX_HAND_SIZE, MAX_PLAYERS, PILES

from ..compiling import (
    Int32s,
    Ints,
    Kernel,
    Struct,
    address,
    address_of,
    allocate,
    call,
    compiled,
    copy_bytes,
    elsewhere,
    inline,
    lowest,
    members,
)
from ..scalar import chance, rounds
from ..scalar.driver import ANSWERED, Slot, game_keys
from ..scalar.knowledge import FACE_DOWN, HAND, PLACES, is_watched, knowledge, locate
from ..scalar.legal import forced_move, offer_turn
from ..scalar.setups import GameSetup
from ..scalar.state import DRAW, Clues, Setup, State, as_watch, stock
from ..scalar.streams import branch, ready_below
from .determinize import build_from_view, guess_places

_HIDDEN_CARDS = PILES + MAX_PLAYERS  # The label of a further stream of a deal.
_CLUES_SIZE = MAX_PLAYERS * Clues.dtype.itemsize


class GivenHand(Struct):
    function: int
    count: int
    cards: Ints = inline(MAX_HAND_SIZE)  # In rising order.


class Worlds(Struct):
    """Each deal is a guess at what the seat to move cannot see."""

    function: int
    seen: State = elsewhere(State)  # A copy for this thread alone.
    log: Int32s  # As that seat saw it.
    log_size: int
    seed: int
    games_per_deal: int
    # If given, the games of a deal begin with each of these moves in turn.
    first_moves: Ints
    guesser: int  # A function of `guessing` and `seen`, which fills `where`.
    guessing: int
    where: Int32s
    deals: int  # One more than the number of the deal that is in `where`.


@Kernel
def deal_given_hand(hand: GivenHand, slot: Slot) -> None:
    """To the first of the line-up. Its cards wait at the front of the stock, out of reach."""
    state = slot.state
    left = hand.count
    bag = stock(state)
    for index in range(left):
        bag[index], bag[hand.cards[index]] = bag[hand.cards[index]], bag[index]
    index = chance.random_outcome(state)
    while True:
        chance.resolve(state, index)
        if state.step != DRAW:
            return
        if left and slot.seating[state.seat] == 0:
            index = left = left - 1
        else:
            index = left + ready_below(state.stock_stream, state.stock_size - left)


guess_evenly = Kernel(guess_places)


@Kernel
def start_in_world(worlds: Worlds, slot: Slot) -> None:
    seen = worlds.seen
    state = slot.state
    deal, turn = divmod(slot.game, worlds.games_per_deal)
    # The strategies' random numbers are the deal's too, so that its games differ by one move only.
    deal_key, strategies_key = game_keys(worlds.seed, deal, 1)
    if worlds.deals != deal + 1:
        seen.decision_stream.counter = branch(deal_key, _HIDDEN_CARDS)
        worlds.deals = deal + 1
        call(worlds.guesser, worlds.guessing, seen)
    build_from_view(state, seen, worlds.where)
    state.sampled = 0
    state.watch = slot.watch
    chance.seed_streams(state, deal_key, strategies_key)
    if is_watched(state):
        _give_past(state, worlds)
    if address_of(worlds.first_moves) and state.offer.move_count > 1:
        slot.move = worlds.first_moves[turn]
        slot.status = ANSWERED


@compiled
def _give_past(state: State, worlds: Worlds) -> None:
    """A rival knows what an onlooker does, and the cards that this world gives it."""
    watch = state.watch
    seen = worlds.seen
    setup = state.setup
    counting = state.watch.counting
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
            by_place = knowledge(state, seat, card >> 6)
            bit = 1 << (card & 63)
            by_place[HAND + seat] &= ~bit
            by_place[FACE_DOWN + seat] &= ~bit
            if worlds.where[card] == HAND + seat or worlds.where[card] == FACE_DOWN + seat:
                locate(state, seat, card, worlds.where[card])


@Kernel
def _first_answer(state: State, setup: Setup, face: int, cards: Ints, laid: int, held: int) -> int:
    """Seat 0 opens with the first `laid` cards; seat 1 holds the rest. Returns a lay, or 0."""
    rounds.new_game(state, setup, as_watch(0))
    rounds.roll(state, face)
    for index in range(laid + held):
        rounds.put_in_hand(state, 0 if index < laid else 1, cards[index])
    state.in_round = state.unmoved = 0b11
    offer_turn(state, 0)
    rounds.play(state, (1 << laid) - 1)
    return forced_move(state.offer) if state.offer.lay_count else 0


def answer_to(setup: GameSetup, face: int, lay: Sequence[int], hand: Sequence[int]) -> list[int]:
    """Cards of the hand that may be laid after this lay in the first lap; none if it must fold."""
    scratch = allocate(np.uint8, setup.state_size)
    cards = np.array([*lay, *hand], np.int64)
    move = _first_answer(address(scratch), setup.address, face, address(cards), len(lay), len(hand))
    return [hand[slot] for slot in members(move)]
