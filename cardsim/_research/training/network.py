"""Training the networks: threads play one batch of games while the last is learned from."""

import base64
import concurrent.futures
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.context import TICK_SECONDS, check_cancelled
from cardsim._engine.compiling.structs import allocate
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, Rules
from cardsim._research.training import practice
from cardsim._research.training.gradients import GRADIENTS
from cardsim._research.training.optimiser import Optimiser
from cardsim._research.training.practice_tables import Lessons, PracticeTable, invented_table
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.builtin.master import Master
from cardsim._strategies.builtin.network.judging import ITSELF
from cardsim._strategies.builtin.network.layers import split, zero_weights

# A batch is always played in this many parts, so the result does not depend on the cores.
_PARTS = 4
_REMEMBERED = 40  # Batches.
# For a deck of the usual size. A bigger one has longer games, and so fewer.
_USUAL_CARDS, _PART_GAMES, _BATCHES = 60, {"short": 32, "full": 4}, {"short": 50, "full": 30}
_HINDSIGHT, _PATIENCE = {"short": 0.6, "full": 0.8}, {"short": 1.0, "full": 0.8}
_SELF_PLAY_SHARE = 1 / 3
# With `varied`: the shares of the user's own table, of its deck with other numbers of players,
# and of invented tables.
_VARIETY, _INVENTED_TABLES = (0.45, 0.15, 0.4), 150


class _Schedule(NamedTuple):
    """How training begins. It always ends alike."""

    rate: float
    temperature: float
    card_worth: float


_FROM_SCRATCH, _FROM_A_NETWORK = _Schedule(0.003, 1.0, 0.01), _Schedule(0.0007, 0.2, 0.003)
_LAST_TEMPERATURE, _LAST_CARD_WORTH = 0.08, 0.002


def _batch_games(deck: Deck, mode: str) -> int:
    return _PARTS * max(1, _PART_GAMES[mode] * _USUAL_CARDS // max(_USUAL_CARDS, len(deck)))


def usual_games(deck: Deck, mode: str) -> int:
    """In a generation."""
    return _BATCHES[mode] * _batch_games(deck, mode)


class NetworkTraining:
    def __init__(
        self,
        deck: Deck,
        rules: Rules,
        players: int,
        rivals: Sequence[BaseStrategy],
        self_play: bool,
        start: NDArray[np.float32] | None,
        seed: int,
        *,
        generations: int,
        varied: bool,
    ) -> None:
        random = np.random.RandomState([seed >> 32, seed & 2**32 - 1])
        self._rivals, self._mode, self._generations = rivals, rules.mode, generations
        self._batch_games = _batch_games(deck, rules.mode)
        self._self_play_share = _SELF_PLAY_SHARE * self_play
        self._schedule = _FROM_SCRATCH if start is None else _FROM_A_NETWORK
        self._weights = zero_weights()
        self._weights[:] = _first_weights(random) if start is None else start
        self._layers = split(self._weights)
        self._optimisers = {
            (network, name): Optimiser(layer)
            for network, layers in self._layers.items()
            for name, layer in layers.items()
        }
        self._groups = [[(deck, rules, players)]]
        if varied:
            counts = range(2, min(MAX_PLAYERS, len(deck) // rules.hand_size) + 1)
            self._groups += [
                [(deck, rules, count) for count in counts if count != players] or self._groups[0],
                [invented_table(rules.mode, random) for _ in range(_INVENTED_TABLES)],
            ]
        self._tables: dict[tuple[int, int], PracticeTable] = {}
        self.generation = 0

    @property
    def weights(self) -> NDArray[np.float32]:
        """As a file would hold them."""
        return Master.weights_from(Master.weights_as_data(self._weights))

    def cost(self, games: int) -> int:
        return games

    def state(self) -> dict[str, Any]:
        memory = [base64.b64encode(each.tobytes()).decode() for each in self._arrays()]
        return {"generation": self.generation, "memory": memory}

    def restore(self, state: dict[str, Any]) -> None:
        self.generation = state["generation"]
        for each, text in zip(self._arrays(), state["memory"], strict=True):
            each[:] = np.frombuffer(base64.b64decode(text), each.dtype)

    def _arrays(self) -> list[NDArray[Any]]:
        return [self._weights, *(each.memory for each in self._optimisers.values())]

    def advance(self, runner: Runner, seed: int, games: int) -> None:
        from threadpoolctl import threadpool_limits

        practice.play.load()
        random = np.random.RandomState([seed >> 32, seed & 2**32 - 1])
        steps = -(-games // self._batch_games)
        batches: list[Lessons] = []
        # The linear algebra's own threads would only fight ours for the cores.
        with threadpool_limits(1), _threads(runner.thread_count(_PARTS + 1)) as (pool, stop):
            for step in range(steps + 1):
                progress = (self.generation + step / steps) / self._generations
                size = games * (step + 1) // steps - games * step // steps if step < steps else 0
                rate, settings = self._settings(progress)
                settings |= {"weights": zero_weights(), "stop": stop}
                settings["weights"][:] = self._weights
                tasks: list[Any] = []
                if batches:
                    again = batches[random.randint(len(batches))]
                    lesson = (batches[-1], again, rate, settings["temperature"])
                    tasks.append(pool.submit(self._learn, *lesson))
                for kinds in np.array_split(self._kinds(size, random), _PARTS if size else 1):
                    seed = int(random.randint(2**62, dtype=np.int64))
                    tasks.append(
                        pool.submit(self._table(random).play, kinds, seed=seed, **settings)
                    )
                while concurrent.futures.wait(tasks, TICK_SECONDS).not_done:
                    check_cancelled()
                parts = [part for task in tasks if (part := task.result())]
                batches = [
                    *batches[-_REMEMBERED:],
                    Lessons(*map(_joined, zip(*parts, strict=True))),
                ]
                runner.advance(size)
        self.generation += 1

    def _settings(self, progress: float) -> tuple[float, dict[str, Any]]:
        first = self._schedule
        return first.rate * min(1, (1 - progress) / 0.7 + 0.01), {
            "temperature": first.temperature * (_LAST_TEMPERATURE / first.temperature) ** progress,
            "card_worth": first.card_worth + (_LAST_CARD_WORTH - first.card_worth) * progress,
            "hindsight": _HINDSIGHT[self._mode],
            "patience": _PATIENCE[self._mode],
        }

    def _kinds(self, games: int, random: np.random.RandomState) -> NDArray[np.int64]:
        kinds = random.randint(len(self._rivals), size=games, dtype=np.int64)
        return np.where(random.rand(games) < self._self_play_share, ITSELF, kinds)

    def _table(self, random: np.random.RandomState) -> PracticeTable:
        group = random.choice(len(_VARIETY), p=_VARIETY) if len(self._groups) > 1 else 0
        key = group, random.randint(len(self._groups[group]))
        if key not in self._tables:
            self._tables[key] = PracticeTable(*self._groups[group][key[1]], self._rivals)
        return self._tables[key]

    def _learn(self, latest: Lessons, again: Lessons, rate: float, temperature: float) -> None:
        """The player has most to learn, so it also goes over an earlier batch."""
        for network, lessons in (*((each, latest) for each in GRADIENTS), ("player", again)):
            gradients = GRADIENTS[network](self._layers[network], lessons, temperature)
            for name, gradient in (gradients or {}).items():
                self._optimisers[network, name].step(gradient, rate)


def _joined(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """As bytes, which is several times quicker than field by field."""
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)


def _first_weights(random: np.random.RandomState) -> NDArray[np.float32]:
    weights = zero_weights()
    for layers in split(weights).values():
        for name, layer in layers.items():
            layer[:] = random.normal(
                0, 0.02 if name == "last" else (2 / len(layer)) ** 0.5, layer.shape
            )
    return weights


@contextlib.contextmanager
def _threads(count: int) -> Iterator[tuple[concurrent.futures.Executor, NDArray[np.int64]]]:
    """With a flag that ends their games when the block is left."""
    stop = allocate(np.int64)
    with concurrent.futures.ThreadPoolExecutor(count) as pool:
        try:
            yield pool, stop
        finally:
            stop[0] = 1
