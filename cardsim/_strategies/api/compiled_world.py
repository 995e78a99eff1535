"""The sampled games that a compiled strategy can search in."""

from collections.abc import Callable
from typing import Any

from cardsim._engine.compiling import address_of, call, compiled
from cardsim._engine.compiling.structs import reinterpret_as
from cardsim._engine.scalar import legal, rounds
from cardsim._engine.scalar.state import OVER, State, copy_state, score
from cardsim._engine.search.determinize import as_world
from cardsim._strategies.api.compiled_view import (
    VIEW_TYPE,
    CompiledView,
    WorldType,
    checked_player,
    members_of,
    only_world,
)

_as_view: Callable[[State], CompiledView] = reinterpret_as(VIEW_TYPE)


@compiled
def _sampled(world: Any) -> State:
    state = as_world(only_world(world)).state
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
            copy_state(as_world(self).state, _sampled(other))

    def score(self, seat: int) -> int:
        """A seat's score, as the game counts it."""
        checked_player(_sampled(self), seat)
        return score(_sampled(self), seat)

    def win_share(self, seat: int) -> float:
        """1 for a win, 1/k for a win shared by k, and 0 otherwise or before the end."""
        checked_player(_sampled(self), seat)
        return rounds.win_share(_sampled(self), seat)
