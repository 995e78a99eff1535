"""A game with what each seat knows. Hints, OpenSpiel and positions all ask about one."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._engine.compiling.jit import Kernel
from cardsim._engine.compiling.structs import allocate
from cardsim._engine.scalar import events
from cardsim._engine.scalar.events import Event, as_seen_by
from cardsim._engine.scalar.knowledge import PLACES, note
from cardsim._engine.scalar.state import NO_CARD, PASS, TURN, State, Watch, as_state, pile, stock
from cardsim._engine.scalar.stepping import Game
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules


class HeadStart(NamedTuple):
    """Cards that lie in piles before the first roll, for a position that has no past."""

    cards: tuple[tuple[int, int, bool], ...] = ()  # The seat, the card, and whether all saw it.
    leader: int = 0


@Kernel
def _put_in_pile(state_address: int, seat: int, card: int, is_shown: int) -> int:
    """It is logged as those events of a real game that also take a card from stock to pile."""
    state, index = as_state(state_address), 0
    while stock(state)[index] != card:
        index += 1
    state.stock_size -= 1
    stock(state)[index] = stock(state)[state.stock_size]
    pile(state, seat)[state.players[seat].pile_size] = card
    state.players[seat].pile_size += 1
    note(state, events.TIEBREAK_DREW if is_shown else events.GOT_LAST_CARD, seat, card)
    if is_shown:
        note(state, events.WON, seat, NO_CARD)
    return 0


class WatchedGame(Game):
    head_start, _head_start_events = HeadStart(), 0

    def __init__(
        self, deck: Deck, rules: Rules, players: int, head_start: HeadStart | None = None
    ) -> None:
        super().__init__(deck, rules, players, counting=True)
        if head_start is not None:
            for seat, card, is_shown in head_start.cards:
                self._make_room_in_log()
                _put_in_pile(self.address, seat, card, int(is_shown))
            self._state["leader"] = head_start.leader
            self._state["own_piles"] = rules.mode == "full" and not self._state["stock_size"]
            self.head_start, self._head_start_events = head_start, len(self.log)

    def copy(self) -> Self:
        twin = super().copy()
        twin.head_start, twin._head_start_events = self.head_start, self._head_start_events
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """The bytes hold addresses, so the events are sent instead."""
        setup, played = self.setup, self.events_since(self._head_start_events)[0]
        return _replayed, (setup.deck, setup.rules, setup.players, played, self.head_start)

    def follow(self, played: Iterable[Event]) -> Iterator[Event]:
        """Apply the events. At each decision it first gives the move that is about to be made."""
        for event in played:
            if not (isinstance(event, list) and event):
                raise input_error(
                    "record.not_an_event", "{given} is not an event.", given=repr(event)
                )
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
    def round(self) -> int:
        return int(self._state["rounds"])

    @property
    def face(self) -> int:
        """The latest roll; 0 before the first."""
        return int(self._state["face"])

    @property
    def log(self) -> NDArray[np.int32]:
        return self._log[: self._watch["log_size"]]

    def log_seen_by(self, seat: int) -> tuple[int, ...]:
        return tuple(as_seen_by(self.log, seat).tolist())

    def slots(self, seat: int) -> list[int]:
        """By slot: its card, or NO_CARD."""
        return list(self._state["hands"]["cards"][seat, : self.setup.rules.hand_size].tolist())

    def possible_places(self, viewer: int) -> NDArray[np.uint8]:
        """[places, cards]: 1 where the card may be, for all that the viewer knows."""
        setup = self.setup
        shape = (setup.players, setup.card_words, PLACES)
        sets = np.ndarray(shape, np.int64, self._memory, setup.state_size + Watch.dtype.itemsize)
        octets = np.ascontiguousarray(sets[viewer].T, "<i8").view(np.uint8)
        return np.unpackbits(octets, axis=1, count=len(setup.deck), bitorder="little")

    def seed_decision(self, seed: int) -> None:
        """Set the random numbers that the strategy to move would get."""
        self._state["decision_stream"]["counter"] = seed

    def copy_of_state(self, seed: int = 0) -> NDArray[np.uint8]:
        """To draw random numbers from. It shares this game's past, so it must not be played on."""
        copy = allocate(np.uint8, self.setup.state_size)
        copy[:] = self._memory[: len(copy)]
        np.ndarray(1, State.dtype, copy)["decision_stream"]["counter"] = seed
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
        return int(event[-1])


def _replayed(
    deck: Deck, rules: Rules, players: int, played: list[Event], head_start: HeadStart | None = None
) -> WatchedGame:
    game = WatchedGame(deck, rules, players, head_start)
    for _ in game.follow(played):
        pass
    return game
