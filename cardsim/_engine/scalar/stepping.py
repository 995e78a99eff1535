"""One game, stepped from Python with given events: for records, positions, hints and adapters."""

# mypy: warn-return-any=False

import contextlib
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._common import Flags, InputError, input_error
from cardsim._game import Deck, Rules

from ..compiling import Kernel, address, allocate, as_flags, members
from . import chance, events, rounds
from .events import MAX_EVENTS_PER_STEP, Event, as_seen_by, decode
from .knowledge import PLACES, attach_log, note
from .legal import is_legal, legal_moves_of
from .setups import GameSetup
from .state import (
    DRAW,
    LAST_CARD,
    NO_CARD,
    NO_ELEMENT,
    OVER,
    PASS,
    ROLL,
    STATE_SIZE,
    TIEBREAK,
    TURN,
    State,
    Watch,
    add_to_pile,
    score,
)

_DRAW_NAMES = {DRAW: "draw", TIEBREAK: "tiebreak", LAST_CARD: "last-card"}
_FIRST_LOG_CAPACITY = 256


@Kernel
def _take_step(state: State, action: int) -> int:
    """Apply a move, a face or a card. Returns 0, and changes nothing, if it is not legal."""
    if state.step == TURN and is_legal(state.offer, action):
        rounds.play(state, action)
        return 1
    index = chance.index_of(state, action) if chance.is_chance(state) else -1
    if index >= 0:
        chance.resolve(state, index)
        return 1
    return 0


_begin = Kernel(rounds.new_game)
_score = Kernel(score)
_winners = Kernel(rounds.winners)


class HeadStart(NamedTuple):
    """Cards that lie in piles before the first roll, for a position that has no past."""

    cards: tuple[tuple[int, int, bool], ...] = ()  # The seat, the card, and whether all saw it.
    leader: int = 0


@Kernel
def _put_in_pile(state: State, seat: int, card: int, is_shown: int) -> None:
    """It is logged as those events of a real game that also take a card from stock to pile."""
    state.step = DRAW
    chance.take(state, chance.index_of(state, card))
    state.step = ROLL
    add_to_pile(state, seat, card)
    note(state, events.TIEBREAK_DREW if is_shown else events.GOT_LAST_CARD, seat, card)
    if is_shown:
        note(state, events.WON, seat, NO_CARD)


def illegal_event(event: object) -> InputError:
    return input_error(
        "game.illegal_event", "The rules do not allow {event} here.", event=str(event)
    )


def _state_field(name: str, kind: type = int) -> Any:
    return property(lambda game: kind(game._state[name]))


class WatchedGame:
    """A game that waits for each roll, draw and move, and keeps what each seat knows.

    Events are in the form of a record.
    """

    leader: int = _state_field("leader")
    round: int = _state_field("rounds")
    rounds = round
    face: int = _state_field("face")  # The latest roll; 0 before the first.
    own_piles: bool = _state_field("own_piles", bool)

    def __init__(
        self,
        deck: Deck,
        rules: Rules,
        players: int,
        head_start: HeadStart = HeadStart(),  # noqa: B008
    ) -> None:
        self.setup = GameSetup(deck, rules, players)
        self._allocate(np.empty(_FIRST_LOG_CAPACITY, np.int32))
        viewers = (2 << players) - 1  # Every seat, and the onlooker.
        self._watch["counting"] = self._watch["remembering"] = viewers
        _begin(self.address, self.setup.address, self._state["watch"])
        for seat, card, is_shown in head_start.cards:
            self._make_room_in_log()
            _put_in_pile(self.address, seat, card, int(is_shown))
        self._state["leader"] = head_start.leader
        self._state["own_piles"] = rules.mode == "full" and not self._state["stock_size"]
        self.head_start = head_start
        self._head_start_events = len(self.log)

    def _allocate(self, log: NDArray[np.int32], original: Self | None = None) -> None:
        setup = self.setup
        self._memory = memory = allocate(np.uint8, setup.state_size + setup.watch_size)
        if original is not None:
            memory[:] = original._memory
        self.address = address(memory)
        self._state = np.ndarray(1, State.dtype, memory)[0]
        self._watch = np.ndarray(1, Watch.dtype, memory, setup.state_size)[0]
        self._bags = np.ndarray((2 + setup.players, setup.bag_size), np.int16, memory, STATE_SIZE)
        self._state["watch"] = self.address + setup.state_size
        self._log = attach_log(self._watch, log)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin._allocate(self._log.copy(), self)
        return twin

    @property
    def over(self) -> bool:
        return bool(self._state["step"] == OVER)

    def legal_events(self) -> list[Event]:
        """Everything that may come next. A round's "win" follows by itself."""
        return [self.event_of(action) for action in self.actions()]

    def apply(self, event: Event) -> None:
        # A record may have been edited, so the event can be anything.
        with contextlib.suppress(TypeError, ValueError, LookupError, OverflowError):
            if event[0] == "lay":
                event = [*event[:2], sorted(event[2]), *event[3:]]
            action = self.action_of(event)
            if type(action) is int and self.event_of(action) == event and self.take(action):
                return
        raise illegal_event(event)

    def take(self, action: int) -> bool:
        """Apply a move's number, a face or a card, if it is legal. Returns whether it was."""
        self._make_room_in_log()
        return bool(_take_step(self.address, action))

    def _make_room_in_log(self) -> None:
        if self._watch["log_size"] + MAX_EVENTS_PER_STEP > len(self._log):
            self._log = attach_log(self._watch, np.tile(self._log, 2))

    def actions(self) -> list[int]:
        step = self._state["step"]
        seat = self._state["seat"]
        if step == OVER:
            return []
        if step == TURN:
            return legal_moves_of(self._state)
        if step == ROLL:
            return list(range(1, len(self.setup.deck.die) + 1))
        return sorted(self.piles[seat] if self.own_piles else self.stock)

    def event_of(self, action: int) -> Event:
        step = int(self._state["step"])
        seat = int(self._state["seat"])
        if step == ROLL:
            return ["roll", action]
        if step != TURN:
            return [_DRAW_NAMES[step], seat, action]
        if action == PASS:
            return ["pass", seat]
        cards = self.slots(seat)
        if action >= self.setup.first_fold:
            return ["fold", seat, cards[action - self.setup.first_fold]]
        return ["lay", seat, sorted(cards[slot] for slot in members(action))]

    def events_since(self, position: int) -> tuple[list[Event], int]:
        """The events after a position in the log, and the position after them."""
        return decode(self.log[position:].tolist()), len(self.log)

    @property
    def events(self) -> list[Event]:
        return self.events_since(0)[0]

    def _by_seat(self, field: str) -> list[int]:
        return self._state["players"][field][: self.setup.players].tolist()

    @property
    def hands(self) -> list[list[int]]:
        slots = self._state["hands"]["cards"][: self.setup.players].tolist()
        return [[card for card in cards if card >= 0] for cards in slots]

    @property
    def piles(self) -> list[list[int]]:
        sizes = self._by_seat("pile_size")
        return [self._bags[2 + seat, :size].tolist() for seat, size in enumerate(sizes)]

    @property
    def stock(self) -> list[int]:
        return self._bags[1, : self._state["stock_size"]].tolist()

    @property
    def table(self) -> list[int]:
        """Every card played this round, face down or not."""
        return self._bags[0, : self._state["pot_size"]].tolist()

    @property
    def totals(self) -> list[Decimal]:
        return [Decimal(total) / self.setup.deck.scale for total in self._by_seat("total")]

    @property
    def target(self) -> Decimal:
        return Decimal(int(self._state["target"])) / self.setup.deck.scale

    @property
    def laid_elements(self) -> list[str | None]:
        names = self.setup.deck.elements
        return [
            None if element == NO_ELEMENT else names[element]
            for element in self._by_seat("element")
        ]

    @property
    def in_round(self) -> list[int]:
        return members(int(self._state["in_round"]))

    @property
    def scores(self) -> list[int]:
        return [_score(self.address, seat) for seat in range(self.setup.players)]

    @property
    def winners(self) -> list[int]:
        return members(_winners(self.address)) if self.over else []

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """The bytes hold addresses, so the events are sent instead."""
        setup = self.setup
        played = self.events_since(self._head_start_events)[0]
        return WatchedGame, (setup.deck, setup.rules, setup.players, self.head_start), played

    def __setstate__(self, played: list[Event]) -> None:
        list(self.follow(played))

    def follow(self, played: Iterable[Event]) -> Iterator[Event]:
        """Apply the events. At each decision it first gives the move that is about to be made."""
        for event in played:
            if event[0] != "win":
                if self.is_decision:
                    self.copy().apply(event)  # A move that is given out must be legal.
                    yield event
                self.apply(event)

    @property
    def mover(self) -> int | None:
        """The seat whose turn it is; None at a chance step and at the end."""
        return int(self._state["seat"]) if self._state["step"] == TURN else None

    @property
    def is_decision(self) -> bool:
        return self.mover is not None and bool(self._state["offer"]["move_count"] > 1)

    @property
    def log(self) -> NDArray[np.int32]:
        return self._log[: self._watch["log_size"]]

    def log_seen_by(self, seat: int) -> tuple[int, ...]:
        return tuple(as_seen_by(self.log, seat).tolist())

    def slots(self, seat: int) -> list[int]:
        """By slot: its card, or NO_CARD."""
        return self._state["hands"]["cards"][seat, : self.setup.rules.hand_size].tolist()

    def possible_places(self, viewer: int) -> Flags:
        """[places, cards]: whether the card may be there, for all that the viewer knows."""
        setup = self.setup
        shape = (setup.players, setup.card_words, PLACES)
        sets = np.ndarray(shape, np.int64, self._memory, setup.state_size + Watch.dtype.itemsize)
        return as_flags(sets[viewer].T, len(setup.deck))

    def seed_decision(self, seed: int) -> None:
        """Set the random numbers that the strategy to move would get."""
        self._state["decision_stream"]["counter"] = seed

    def copy_of_state(self) -> NDArray[np.uint8]:
        """To draw random numbers from. It shares this game's past, so it must not be played on."""
        copy = allocate(np.uint8, self.setup.state_size)
        copy[:] = self._memory[: len(copy)]
        return copy

    def action_of(self, event: Event) -> int:
        """The move's number, the face or the card."""
        if event[0] == "pass":
            return PASS
        if event[0] == "lay":
            slots = self.slots(event[1])
            return sum(1 << slots.index(card) for card in event[2])
        if event[0] == "fold":
            return self.setup.first_fold + self.slots(event[1]).index(event[2])
        return event[-1]
