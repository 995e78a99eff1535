"""A policy over the environments' observations, as a strategy."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from cardsim._frontends.envs.observer import Masks, Observations, Observer
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.base import BatchStrategy
from cardsim._strategies.api.batch_view import BatchView

Policy = Callable[[Observations, Masks], ArrayLike]


class PolicyStrategy(BatchStrategy):
    """Plays what a function of observations and masks returns."""

    shared = ("_policy", "_observer")

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self._observer = Observer(deck, rules, players)

    def choose(self, view: BatchView) -> ArrayLike:
        return self._policy(*self._observer.of_sights(view._sights))
