"""A search that knows its rival's strategy, and so shows how far that one can be beaten."""

from typing import cast

from cardsim._common import input_error
from cardsim._engine import (
    NO_ELEMENT,
    PASS,
    Kernel,
    State,
    address_of,
    assign_places,
    build_at_random,
    compiled,
    count,
    give_past,
    offer_turn,
    pot,
    slots_of,
    sum_of,
    turn_at,
)
from cardsim._engine.scalar import rounds
from cardsim._game import Deck, Rules

from ..api.base import BaseStrategy, CompiledStrategy, prepared_copy
from ..api.compiled_view import CompiledView
from ..api.parameters import Parameter, parameter
from .master import Master, best_move
from .network.playing import ITSELF, NETWORK, next_move
from .network.searching import Search, as_search, give_hand, read_hand, world_of

_ATTEMPTS = 60  # At one world. If none fits, the last will have to do.


class Responder(Master):
    """All of `response` but finding its rival by name."""

    rival: BaseStrategy

    to: str = cast(str, Parameter("master", help="The rivals' strategy.", takes_strategy=True))
    search: int = parameter(1000, low=2, help="The most rounds that it plays out for a decision.")

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        rival = prepared_copy(self.rival, deck, rules, players)
        if not isinstance(rival, CompiledStrategy) or rival.counts_cards:
            raise input_error(
                "strategy.no_response",
                "`response` plays {name} in guessed worlds, so that must be a compiled strategy "
                "with counts_cards = False. Against any other, play master:search=1000.",
                name=self.to,
            )
        super().prepare(deck, rules, players)
        self.guesser = _next_fitting_world.address
        # The judge was trained to tell the rivals of its pool apart.
        training = self.all_weights()[rules.mode].training
        pool = [score["against"] for score in training["scores"]]
        self.kind = pool.index(self.to) if self.to in pool else ITSELF

    def choose(self, view: CompiledView) -> int:
        search = as_search(self.room.ctypes.data)
        search.guesser = self.guesser
        search.kind = self.kind
        for seat in range(view.players):
            search.players[seat] = NETWORK if seat == view.seat else address_of(self.rival)
        return best_move(self, view)


@Kernel
def _next_fitting_world(search: Search, seen: State) -> None:
    """Guess each rival's hand again, until it would have played this round just as it did."""
    misfits = seen.entrants & ~(1 << seen.seat)
    for _ in range(_ATTEMPTS):
        assign_places(search.guess, seen)
        for seat in range(seen.setup.players):
            if misfits >> seat & 1:
                search.fits[seat] = 0.0
                read_hand(search, seen, seat, 1)
            if search.fits[seat] > 0:
                give_hand(search.guess, seen, seat, search.hands[seat])
        build_at_random(world_of(search), seen, search.guess.where)
        _take_back_round(search, seen)
        misfits = _play_round_again(search, seen)
        if misfits == 0:
            return


@compiled
def _take_back_round(search: Search, seen: State) -> None:
    """The cards go back to the hands, and are also left in the pot to say what was played."""
    world = world_of(search)
    position = 0
    earlier_events = seen.watch.log_size
    for turn in range(seen.round_turns):
        seat, size, _ = turn_at(seen, turn)
        for index in range(position, position + size):
            rounds.put_in_hand(world, seat, pot(world)[index])
        player = world.players[seat]
        player.held += size
        player.total = 0
        player.element = NO_ELEMENT
        position += size
        earlier_events -= max(1, size)
    world.in_round = world.unmoved = seen.entrants
    world.passed = world.target = world.pot_size = world.round_turns = 0
    offer_turn(world, turn_at(seen, 0)[0] if seen.round_turns else seen.seat)
    give_past(world, search.watch, seen, earlier_events)


@compiled
def _play_round_again(search: Search, seen: State) -> int:
    """Returns the set of rivals that would have made other moves."""
    world = world_of(search)
    misfits = 0
    for turn in range(seen.round_turns):
        seat, size, is_fold = turn_at(seen, turn)
        move = PASS
        for index in range(world.pot_size, world.pot_size + size):
            move |= slots_of(world.hands[seat].cards, pot(world)[index])
        if is_fold:
            move = seen.setup.first_fold + count(move - 1)
        if seat != seen.seat and not misfits >> seat & 1:
            chosen = next_move(search.work, search.notes, world, search.players[seat], 0.0)
            misfits |= (not _look_alike(world, chosen, move)) << seat
        rounds.play(world, move)
    return misfits


@compiled
def _look_alike(state: State, chosen: int, made: int) -> bool:
    """A folded card is hidden, and which of two equal lays is made may depend on unseen slots."""
    first_fold = state.setup.first_fold
    if max(chosen, made) >= first_fold:
        return min(chosen, made) >= first_fold
    is_as_high = sum_of(state.offer, chosen) == sum_of(state.offer, made)
    return is_as_high and count(chosen) == count(made)
