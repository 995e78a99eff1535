"""A moment in a game, with what each seat knows. Hints and OpenSpiel both ask about one."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cardsim._game.compiling.structs import allocate
from cardsim._game.deck import Deck
from cardsim._game.engine.events import Event, as_seen_by
from cardsim._game.engine.knowledge import PLACES
from cardsim._game.engine.state import PASS, TURN, Watch
from cardsim._game.engine.stepping import Game
from cardsim._game.rules import Rules


class Position(Game):
    def __init__(self, deck: Deck, rules: Rules, players: int) -> None:
        super().__init__(deck, rules, players, counting=True)

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        """The bytes hold addresses, so the events are sent instead."""
        return _replayed, (self.setup.deck, self.setup.rules, self.setup.players, self.events)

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

    def copy_of_state(self) -> NDArray[np.uint8]:
        """It shares this position's past, so it must not outlive it or be played on."""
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
        return int(event[-1])


def _replayed(deck: Deck, rules: Rules, players: int, events: list[Event]) -> Position:
    position = Position(deck, rules, players)
    for event in events:
        if event[0] != "win":
            position.apply(event)
    return position
