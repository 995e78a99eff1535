"""What a compiled strategy sees, and the sampled worlds that it can search in.

A view is the game's own memory behind a type that offers only these members, so it costs
nothing to make and gives no way to a hidden card. Every index is checked.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from numba.extending import overload_attribute, overload_method

from cardsim._common import AnyFunction
from cardsim._engine import (
    ENGINE_OPTIONS,
    OVER,
    PASS,
    AddressType,
    Ints,
    Player,
    State,
    address_of,
    as_state,
    as_watch,
    as_world,
    below,
    call,
    compiled,
    copy_world,
    fraction,
    reinterpret_as,
    score,
    turn_at,
    values_on,
)
from cardsim._engine.compiling import bits
from cardsim._engine.scalar import events, knowledge, legal, rounds
from cardsim._game import MAX_HAND_SIZE

from .observations import NO_HISTORY, NOT_COUNTING

Facade = TypeVar("Facade", bound=type)


class ViewType(AddressType):
    """Numba's type for a `CompiledView`."""


class WorldType(AddressType):
    """And for a `World`."""


VIEW_TYPE = ViewType("CompiledView")
WORLD_TYPE = WorldType("World")
# These refuse, when compiling, an argument of any other type.
only_view = reinterpret_as(VIEW_TYPE, only_from=VIEW_TYPE)
_only_world = reinterpret_as(WORLD_TYPE, only_from=WORLD_TYPE)


def _implemented_by(function: AnyFunction) -> AnyFunction:
    @functools.wraps(function)  # Numba reads the parameters from its signature.
    def typer(*arguments: Any, **keywords: Any) -> Any:
        return function

    return typer


def members_of(numba_type: type) -> Callable[[Facade], Facade]:
    """Make a class's public properties and methods those of a Numba type."""
    options = {"jit_options": ENGINE_OPTIONS, "strict": False}

    def register(facade: Facade) -> Facade:
        for name, member in vars(facade).items():
            if isinstance(member, property) and member.fget:
                overload_attribute(numba_type, name, **options)(_implemented_by(member.fget))
            elif inspect.isfunction(member) and not name.startswith("_"):
                overload_method(numba_type, name, **options)(_implemented_by(member))
        return facade

    return register


_NOT_IN_A_WORLD = "a strategy that plays in a sampled world cannot count cards, or search"


@compiled
def _card_in(view: Any, slot: int) -> int:
    if not 0 <= slot < MAX_HAND_SIZE:
        raise IndexError("the view was asked about no such slot; they count from 0")
    state = as_state(view)
    return state.hands[state.seat].cards[slot]


@compiled
def _checked_player(view: Any, seat: int) -> Player:
    state = as_state(view)
    if not 0 <= seat < state.setup.players:
        raise IndexError("the view was asked about no such seat; they count from 0")
    return state.players[seat]


@compiled
def _checked_card(view: Any, card: int) -> int:
    if not 0 <= card < as_state(view).setup.cards:
        raise IndexError("the view was asked about no such card; an empty slot's card is -1")
    return card


@compiled
def _counting(view: Any) -> State:
    state = as_state(view)
    if address_of(state.watch) == 0 or not state.watch.counting >> state.seat & 1:
        if state.sampled:
            raise RuntimeError(_NOT_IN_A_WORLD)
        raise RuntimeError(NOT_COUNTING)
    return state


@compiled
def _known_places(view: Any, card: int) -> Ints:
    """By place: the word of its set that has this card's bit."""
    state = _counting(view)
    return knowledge.knowledge(state, state.seat, _checked_card(view, card) >> 6)


@compiled
def _maybe_at(view: Any, place: int, card: int) -> bool:
    return _known_places(view, card)[place] >> (card & 63) & 1 != 0


@members_of(ViewType)
class CompiledView:
    """What the player to move knows. It exists only inside compiled code.

    Values are whole numbers: the deck's times `scale`. A move is a number: 0 passes, a number
    below `first_fold` lays the slots of its bits, and `first_fold + slot` folds.
    """

    @property
    def players(self) -> int:
        """The size of the table."""
        return as_state(self).setup.players

    @property
    def scale(self) -> int:
        """The power of ten by which the deck's values are made whole."""
        return as_state(self).setup.scale

    @property
    def deck_size(self) -> int:
        """How many cards the deck has."""
        return as_state(self).setup.cards

    @property
    def slot_count(self) -> int:
        """The rule `hand_size`."""
        return int(as_state(self).setup.hand_size)

    @property
    def first_fold(self) -> int:
        """The number of the move that folds slot 0."""
        return as_state(self).setup.first_fold

    @property
    def seat(self) -> int:
        """The seat to move, from 0."""
        return as_state(self).seat

    @property
    def leader(self) -> int:
        """The seat that opened this round."""
        return as_state(self).leader

    @property
    def round(self) -> int:
        """This round's number, from 1."""
        return as_state(self).rounds

    @property
    def face(self) -> int:
        """The face rolled, from 1."""
        return as_state(self).face

    @property
    def attribute(self) -> int:
        """The attribute rolled, as an index into `deck.attributes`."""
        return as_state(self).setup.attributes[as_state(self).face - 1]

    @property
    def own_piles(self) -> bool:
        """Whether the full game has begun, in which draws come from one's own pile."""
        return as_state(self).own_piles != 0

    @property
    def stock_size(self) -> int:
        """How many cards are left in the stock."""
        return as_state(self).stock_size

    @property
    def pot_size(self) -> int:
        """How many cards have been played this round."""
        return as_state(self).pot_size

    @property
    def opens(self) -> bool:
        """Whether this is the round's first move, when any set may be laid."""
        return as_state(self).round_turns == 0

    @property
    def target(self) -> int:
        """The highest total on the table; 0 before the first move."""
        return as_state(self).target

    # By seat.

    def total(self, seat: int) -> int:
        """What a seat has laid this round."""
        return _checked_player(self, seat).total

    def laid_element(self, seat: int) -> int:
        """The element that a seat has laid this round; -1 if none."""
        return _checked_player(self, seat).element

    def in_round(self, seat: int) -> bool:
        """Whether a seat is still in this round."""
        _checked_player(self, seat)
        return as_state(self).in_round >> seat & 1 != 0

    def hand_size(self, seat: int) -> int:
        """How many cards a seat holds."""
        return _checked_player(self, seat).held

    def pile_size(self, seat: int) -> int:
        """How many cards a seat has in its pile."""
        return _checked_player(self, seat).pile_size

    # By slot. An empty one has card and element -1, and value and worth 0.

    def card(self, slot: int) -> int:
        """The number of the card in a slot of the hand; -1 if it is empty."""
        return _card_in(self, slot)

    def element(self, slot: int) -> int:
        """Of the card in a slot; -1 if it is empty."""
        return as_state(self).setup.elements[_card_in(self, slot)]

    def value(self, slot: int) -> int:
        """Of the card in a slot, for the face rolled; 0 if it is empty."""
        return as_state(self).values[_card_in(self, slot)]

    def worth(self, slot: int) -> int:
        """The values of the card in a slot, summed over the die's faces."""
        return as_state(self).setup.worths[_card_in(self, slot)]

    # By card number.

    def card_element(self, card: int) -> int:
        """Of any card of the deck, as an index into `deck.elements`."""
        return as_state(self).setup.elements[_checked_card(self, card)]

    def card_value(self, card: int, face: int) -> int:
        """Of any card of the deck, on a face counted from 1."""
        setup = as_state(self).setup
        if not 1 <= face <= setup.faces:
            raise IndexError("view.card_value was given no such face; faces count from 1")
        return values_on(setup, face)[_checked_card(self, card)]

    # Moves.

    @property
    def move_count(self) -> int:
        """How many moves are legal."""
        return as_state(self).offer.move_count

    def move(self, index: int) -> int:
        """The legal move at this index, counted in order of their numbers."""
        if not 0 <= index < as_state(self).offer.move_count:
            raise IndexError("view.move needs an index from 0 to view.move_count - 1")
        return legal.legal_move(as_state(self).offer, index)

    def is_legal(self, move: int) -> bool:
        """Whether a move can be made now."""
        return legal.is_legal(as_state(self).offer, move)

    def is_lay(self, move: int) -> bool:
        """Whether a move number is that of a lay."""
        return PASS < move < as_state(self).setup.first_fold

    def is_fold(self, move: int) -> bool:
        """Whether a move number is that of a fold."""
        return move >= as_state(self).setup.first_fold

    def cards_in(self, move: int) -> int:
        """How many cards the move plays."""
        return 1 if move >= as_state(self).setup.first_fold else bits.count(move)

    def total_after(self, move: int) -> int:
        """The player's total after a move."""
        state = as_state(self)
        laid = bits.pick((move > PASS) & (move < state.setup.first_fold), move, PASS)
        return state.players[state.seat].total + legal.sum_of(state.offer, laid)

    # This round so far.

    @property
    def turn_count(self) -> int:
        """How many moves have been made this round."""
        return as_state(self).round_turns

    def turn(self, index: int) -> tuple[int, int, bool]:
        """A move's seat, how many cards it laid, and whether it folded."""
        if not 0 <= index < as_state(self).round_turns:
            raise IndexError("there is no such turn")
        seat, size, is_fold = turn_at(as_state(self), index)
        return seat, size - is_fold, is_fold

    def played(self, index: int) -> int:
        """A card of the pot, in order of play; -1 for a rival's fold."""
        if not 0 <= index < as_state(self).pot_size:
            raise IndexError("the pot has no such card")
        knowledge.copy_pot_as_seen(as_state(self), as_state(self).seen_pot)
        return as_state(self).seen_pot[index]

    # Knowledge of the past.

    def maybe_in_stock(self, card: int) -> bool:
        """Whether the card may be in the stock."""
        return _maybe_at(self, knowledge.STOCK, card)

    def maybe_in_hand(self, seat: int, card: int) -> bool:
        """Whether the card may be in a seat's hand, for all that this player knows."""
        _checked_player(self, seat)
        return _maybe_at(self, knowledge.HAND + seat, card)

    def maybe_in_pile(self, seat: int, card: int) -> bool:
        """Whether the card may be in a seat's pile."""
        _checked_player(self, seat)
        return _maybe_at(self, knowledge.PILE + seat, card)

    def is_located(self, card: int) -> bool:
        """Whether this player knows just where the card is."""
        return knowledge.doubtful(_known_places(self, card)) >> (card & 63) & 1 == 0

    def forced_fold(self, seat: int, age: int) -> tuple[int, int, int]:
        """Face, target and cards kept of a forced fold, age 0 being the latest; 0s past the end."""
        state = _counting(self)
        _checked_player(self, seat)
        kept = knowledge.cards_kept(state, seat, age) if age >= 0 else 0
        if kept == 0:
            return 0, 0, 0
        clue = knowledge.latest_clue(state.watch, seat, age)
        return clue.face, clue.target, kept

    @property
    def event_count(self) -> int:
        """How many events the history has. It needs `needs_history = True`."""
        state = as_state(self)
        if address_of(state.watch) == 0 or not state.watch.remembering >> state.seat & 1:
            raise RuntimeError(NO_HISTORY)
        return state.watch.past_size + state.watch.log_size

    def event(self, index: int) -> tuple[int, int, int]:
        """An event's kind, seat, and card or face."""
        if not 0 <= index < self.event_count:
            raise IndexError("there is no such event")
        watch = as_state(self).watch
        if index < watch.past_size:
            event = events.as_seen_by(as_watch(watch.past).log[index], watch.sampler)
        else:
            event = watch.log[index - watch.past_size]
        return events.unpack(events.as_seen_by(event, as_state(self).seat))

    def sample(self, world: Any) -> None:
        """Fill a world with this game as it might be, given all that the player knows."""
        call(as_world(_only_world(world)).sample, world, _counting(self))

    # Randomness.

    def random_below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1."""
        if limit < 1:
            raise ValueError("random_below needs a limit of 1 or more")
        return below(as_state(self).decision_stream, limit)

    def random(self) -> float:
        """A fraction from 0 up to 1, from this decision's own stream."""
        return fraction(as_state(self).decision_stream)


_as_view: Callable[[State], CompiledView] = reinterpret_as(VIEW_TYPE)


@compiled
def _sampled(world: Any) -> State:
    state = as_world(_only_world(world)).state
    if not state.sampled:
        raise RuntimeError("this world is empty: fill it with view.sample(world) first")
    return state


@members_of(WorldType)
class World:
    """Room for a game to search in. Make one in `prepare`: `self.world = cardsim.World()`."""

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return _sampled(self).step == OVER

    @property
    def round(self) -> int:
        """The round's number, from 1."""
        return _sampled(self).rounds

    @property
    def mover_view(self) -> CompiledView:
        """What the player to move in this world sees. It changes as the world does."""
        if self.over:
            raise RuntimeError("this world's game is over, so nobody is to move")
        return _as_view(_sampled(self))

    def play(self, move: int) -> None:
        """Make a move, then roll, draw and make forced moves up to the next decision."""
        state = _sampled(self)
        if state.step == OVER or not legal.is_legal(state.offer, move):
            raise ValueError("that move is not legal in this world")
        call(as_world(self).play, state, int(move))

    def copy_from(self, other: "World") -> None:
        """Become a copy of another world, with the same rolls and draws to come."""
        if address_of(self) != address_of(other):
            _sampled(other)
            copy_world(as_world(self), as_world(other))

    def score(self, seat: int) -> int:
        """A seat's score, as the game counts it."""
        _checked_player(_sampled(self), seat)
        return score(_sampled(self), seat)

    def win_share(self, seat: int) -> float:
        """1 for a win, 1/k for a win shared by k, and 0 otherwise or before the end."""
        _checked_player(_sampled(self), seat)
        return rounds.win_share(_sampled(self), seat)
