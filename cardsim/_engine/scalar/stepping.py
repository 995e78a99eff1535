"""One game, stepped from Python with given events: for replaying records and for adapters."""

import contextlib
from decimal import Decimal
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._engine.compiling.bits import members
from cardsim._engine.compiling.jit import Kernel
from cardsim._engine.compiling.structs import address, allocate
from cardsim._engine.scalar import chance, rounds
from cardsim._engine.scalar.events import MAX_EVENTS_PER_STEP, Event, decode
from cardsim._engine.scalar.knowledge import attach_log
from cardsim._engine.scalar.legal import is_legal, legal_moves_of
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.scalar.state import (
    DRAW,
    LAST_CARD,
    NO_ELEMENT,
    OVER,
    PASS,
    ROLL,
    STATE_SIZE,
    TIEBREAK,
    TURN,
    State,
    Watch,
    as_setup,
    as_state,
    as_watch,
    score,
)
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules

_DRAW_NAMES = {DRAW: "draw", TIEBREAK: "tiebreak", LAST_CARD: "last-card"}
_FIRST_LOG_CAPACITY = 256


@Kernel
def _begin(state: int, setup: int, watch: int) -> int:
    rounds.new_game(as_state(state), as_setup(setup), as_watch(watch))
    return 0


@Kernel
def _take_step(state_address: int, action: int) -> int:
    """Apply a move, a face or a card. Returns 0, and changes nothing, if it is not legal."""
    state = as_state(state_address)
    if state.step == TURN and is_legal(state.offer, action):
        rounds.play(state, action)
        return 1
    if chance.is_chance(state):
        for index in range(chance.outcome_count(state)):
            if chance.outcome(state, index) == action:
                chance.resolve(state, index)
                return 1
    return 0


@Kernel
def _score(state: int, seat: int) -> int:
    return score(as_state(state), seat)


@Kernel
def _winners(state: int) -> int:
    return rounds.winners(as_state(state))


class Game:
    """A game that waits for each roll, draw and move. Events are in the form of a record."""

    def __init__(self, deck: Deck, rules: Rules, players: int, counting: bool = False) -> None:
        self.setup = GameSetup(deck, rules, players)
        self._allocate(np.empty(_FIRST_LOG_CAPACITY, np.int32))
        viewers = (2 << players) - 1 if counting else 0  # Every seat, and the onlooker.
        self._watch["counting"] = self._watch["remembering"] = viewers
        _begin(self.address, self.setup.address, self._state["watch"])

    def _allocate(self, log: NDArray[np.int32], original: "Game | None" = None) -> None:
        setup = self.setup
        self._memory = memory = allocate(np.uint8, setup.state_size + setup.watch_size)
        if original is not None:
            memory[:] = original._memory
        self.address = address(memory)
        self._state: Any = np.ndarray(1, State.dtype, memory)[0]
        self._watch: Any = np.ndarray(1, Watch.dtype, memory, setup.state_size)[0]
        self._bags = np.ndarray((2 + setup.players, setup.bag_size), np.int16, memory, STATE_SIZE)
        self._state["watch"] = self.address + setup.state_size
        self._log = attach_log(self._watch, log)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.setup = self.setup
        twin._allocate(self._log.copy(), self)
        return twin

    @property
    def over(self) -> bool:
        return bool(self._state["step"] == OVER)

    def legal_events(self) -> list[Event]:
        """Everything that may come next. A round's "win" follows by itself."""
        return [self.event_of(action) for action in self.actions()]

    def apply(self, event: Event) -> None:
        if event[0] == "lay":
            with contextlib.suppress(TypeError, IndexError):
                event = [*event[:2], sorted(event[2]), *event[3:]]
        # A chance event ends in its own action, which saves listing a whole bag.
        actions = self.actions() if self._state["step"] in (TURN, OVER) else event[-1:]
        for action in actions:
            is_action = type(action) is int and 0 <= action < 2**31
            if is_action and self.event_of(action) == event and self.take(action):
                return
        raise input_error(
            "game.illegal_event", "The rules do not allow {event} here.", event=str(event)
        )

    def take(self, action: int) -> bool:
        """Apply a move's number, a face or a card, if it is legal. Returns whether it was."""
        self._make_room_in_log()
        return bool(_take_step(self.address, action))

    def _make_room_in_log(self) -> None:
        if self._watch["log_size"] + MAX_EVENTS_PER_STEP > len(self._log):
            self._log = attach_log(self._watch, np.tile(self._log, 2))

    def actions(self) -> list[int]:
        step, seat = self._state["step"], self._state["seat"]
        if step == OVER:
            return []
        if step == TURN:
            return legal_moves_of(self._state)
        if step == ROLL:
            return list(range(1, len(self.setup.deck.die) + 1))
        return sorted(self.piles[seat] if self.own_piles else self.stock)

    def event_of(self, action: int) -> Event:
        step, seat = int(self._state["step"]), int(self._state["seat"])
        if step == ROLL:
            return ["roll", action]
        if step != TURN:
            return [_DRAW_NAMES[step], seat, action]
        if action == PASS:
            return ["pass", seat]
        cards = self._state["hands"][seat]["cards"].tolist()
        if action >= self.setup.first_fold:
            return ["fold", seat, cards[action - self.setup.first_fold]]
        return ["lay", seat, sorted(cards[slot] for slot in members(action))]

    def events_since(self, position: int) -> tuple[list[Event], int]:
        """The events after a position in the log, and the position after them."""
        end = int(self._watch["log_size"])
        return decode(self._log[position:end].tolist()), end

    @property
    def events(self) -> list[Event]:
        return self.events_since(0)[0]

    def _by_seat(self, field: str) -> list[int]:
        return list(self._state["players"][field][: self.setup.players].tolist())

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
        return list(self._bags[1, : self._state["stock_size"]].tolist())

    @property
    def table(self) -> list[int]:
        """Every card played this round, face down or not."""
        return list(self._bags[0, : self._state["pot_size"]].tolist())

    @property
    def totals(self) -> list[Decimal]:
        return [Decimal(total) / self.setup.deck.scale for total in self._by_seat("total")]

    @property
    def target(self) -> Decimal:
        return Decimal(int(self._state["target"])) / self.setup.deck.scale

    @property
    def laid_elements(self) -> list[str | None]:
        names = self.setup.deck.elements
        return [None if each == NO_ELEMENT else names[each] for each in self._by_seat("element")]

    @property
    def in_round(self) -> list[int]:
        return members(int(self._state["in_round"]))

    @property
    def leader(self) -> int:
        return int(self._state["leader"])

    @property
    def own_piles(self) -> bool:
        return bool(self._state["own_piles"])

    @property
    def rounds(self) -> int:
        return int(self._state["rounds"])

    @property
    def tied_rounds(self) -> int:
        return int(self._state["tied_rounds"])

    @property
    def scores(self) -> list[int]:
        return [_score(self.address, seat) for seat in range(self.setup.players)]

    @property
    def winners(self) -> list[int]:
        return members(_winners(self.address)) if self.over else []
