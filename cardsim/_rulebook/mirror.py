"""An engine's state that follows a `Game`, for what only the engine works out.

It is told in steps. A step is four numbers: its kind, a seat, a card or other detail, and a figure.
"""

from array import array
from typing import Any

import numpy as np

from cardsim._common import Data, InputError, input_error
from cardsim._engine import NO_CARD, Event, GameSetup, WatchedGame
from cardsim._engine.scalar import events as kinds, following
from cardsim._game import Deck, Rules
from cardsim._strategies import Asker, Observations

from .pieces import Choice, move_number, scaled, seat_bits

_HIGHEST_SCORE = 2**15 - 1
_KINDS = {name: kind for kind, name in enumerate(kinds.EVENT_NAMES)}


class Steps:
    """`history` has the facts of each round, and may still be growing."""

    def __init__(self, history: list[Data], scale: int) -> None:
        self._rounds = iter(history)
        self._scale = scale
        self._totals = iter(())

    def of_events(self, events: list[Event]) -> list[int]:
        """The events must come after those that were last given."""
        steps: list[int] = []
        for event in events:
            name = event[0]
            seat = event[1]
            if name in ("draw", "fold", "last-card"):
                steps += _KINDS[name], seat, event[2], 0
            elif name == "lay":
                kind = kinds.LAID
                total = scaled(next(self._totals), self._scale)
                for card in event[2]:
                    steps += kind, seat, card, total
                    kind = kinds.LAID_MORE
            elif name == "pass":
                steps += kinds.PASSED, seat, -1, 0
            elif name == "roll":
                self.round = facts = next(self._rounds)
                self._totals = iter(facts["totals"])
                steps += kinds.BETWEEN, 0, facts["after"], facts["own_piles"]
                steps += kinds.ROLLED, facts["leader"], event[1], 0
            elif name == "win":
                steps += kinds.WON, seat, -1, seat_bits(self.round["best"])
                steps += *self.of_scores(self.round["scores"]), kinds.SETTLED, 0, 0, 0
            else:
                steps += _KINDS[name], seat, event[2], scaled(next(self._totals), self._scale)
        return steps

    @staticmethod
    def of_scores(scores: list[int]) -> list[int]:
        steps: list[int] = []
        for seat, score in enumerate(scores):
            if score % 1 or abs(score) > _HIGHEST_SCORE:
                raise input_error(
                    "game.bad_score",
                    "A score must be a whole number within ±{most:,}, not {given}.",
                    most=_HIGHEST_SCORE,
                    given=str(score),
                )
            steps += kinds.SCORED, seat, 0, int(score)
        return steps

    @staticmethod
    def of_turn(game: Any, seat: int, choices: list[Choice]) -> list[int]:
        """Who is still in, who has yet to move and who has passed; then the seat's legal moves."""
        standing = seat_bits(game.unmoved) | seat_bits(game.passed) << 8
        steps = [kinds.TURN_GIVEN, seat, seat_bits(game.still_in), standing]
        scale = game.deck.scale
        for choice in choices:
            steps += kinds.OFFERED, seat, move_number(game, choice), scaled(choice.total, scale)
        return steps


def cannot_follow() -> InputError:
    return input_error(
        "game.cannot_follow",
        "Cards may move only by being drawn, laid, folded and won, and a set must be worth the "
        "sum of its cards' values.",
    )


def follow(state: int, steps: list[int]) -> None:
    """`state` is an address."""
    numbers = array("q", steps)
    if following.follow(state, *numbers.buffer_info()) == following.CANNOT_FOLLOW:
        raise cannot_follow()


class Mirror(WatchedGame):
    """`history` has a `Game`'s facts about each round."""

    def __init__(self, deck: Deck, rules: Rules, players: int, history: list[Any]) -> None:
        super().__init__(deck, rules, players)
        self._steps = Steps(history, deck.scale)

    def take_event(self, event: Event) -> None:
        self._make_room_in_log()
        follow(self.address, self._steps.of_events([event]))


def show_values(setup: GameSetup, game: Any, seat: int) -> None:
    """Have the seat's hand worth what the game says."""
    for card in game.hand(seat):
        value = scaled(game.value(card, seat), game.deck.scale)
        setup.values[game.face - 1, card.number - NO_CARD] = value


def observations_of(game: Any, seat: int) -> Observations:
    mirror = Mirror(game.deck, game.rules, game.players, game._history)
    mirror.setup.variant = game._variant
    for event in game.events:
        mirror.take_event(event)
    show_values(mirror.setup, game, seat)
    follow(mirror.address, Steps.of_turn(game, seat, game.choices if seat == game.mover else []))
    states = np.array([mirror.address])
    return Observations(mirror.setup, states, True, [mirror.log], Asker(mirror, {}))
