"""Training the networks: threads play one batch of games while the last is learned from."""

import base64
import functools
import math
from collections.abc import Sequence
from concurrent import futures
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

from cardsim._common import (
    TICK_SECONDS,
    Data,
    Message,
    Numbers,
    StrategyError,
    check_cancelled,
    input_error,
)
from cardsim._engine import GameSetup, Watch, address, allocate, attach_log, filled, whole_lines
from cardsim._game import GAME_SWITCHES, MAX_HAND_SIZE, MAX_PLAYERS, MIN_PLAYERS, Card, Deck, Rules
from cardsim._requests import TrainRequest
from cardsim._running import USUAL_CARDS, Plan, Runner, raised, seat
from cardsim._strategies import (
    ITSELF,
    BaseStrategy,
    CompiledStrategy,
    Master,
    Tactician,
    name_of,
    notes_size,
    refused_switches,
    split,
    tables_of,
    workspace_size,
    zero_weights,
)

from ..candidates import random_from
from . import practice
from .gradients import GRADIENTS, Floats, Lessons, Optimiser

# A batch is always played in this many parts, so the result does not depend on the cores.
_PARTS = 4
_REMEMBERED = 40  # Batches.
# For a deck of the usual size. A bigger one has longer games, and so fewer.
_PART_GAMES = {"short": 32, "full": 4}
_BATCHES = {"short": 50, "full": 30}
_HINDSIGHT = {"short": 0.6, "full": 0.8}
_PATIENCE = {"short": 1.0, "full": 0.8}
_SELF_PLAY_SHARE = 1 / 3
# With `varied`: the shares of the user's own table, of its deck with other numbers of players,
# and of invented tables.
_VARIETY = (0.45, 0.15, 0.4)
_INVENTED_TABLES = 150
_CAPACITY = 50_000
_LOG_EVENTS = 2**18
_ROUNDS_BEYOND_THE_DECK = 100  # After them, the judge's word ends a full game.
_RECORDS = practice.Decision, practice.Trial, practice.Outlook, practice.Reading


class _Schedule(NamedTuple):
    """How training begins. It always ends alike."""

    rate: float
    temperature: float
    card_worth: float


_FROM_SCRATCH = _Schedule(0.003, 1.0, 0.01)
_FROM_A_NETWORK = _Schedule(0.0007, 0.2, 0.003)
_LAST_TEMPERATURE = 0.08
_LAST_CARD_WORTH = 0.002


def _batch_games(table: Plan) -> int:
    games = _PART_GAMES[table.rules.mode] * USUAL_CARDS // max(USUAL_CARDS, len(table.deck))
    return _PARTS * max(1, games)


def usual_games(table: Plan) -> int:
    """In a generation."""
    return _BATCHES[table.rules.mode] * _batch_games(table)


class NetworkTraining:
    candidates = 1  # In a generation.
    generation = 0

    def __init__(
        self, table: Plan, rivals: list[BaseStrategy], start: Floats | None, request: TrainRequest
    ) -> None:
        for rival in rivals:
            if not isinstance(rival, CompiledStrategy):
                raise input_error(
                    "research.rival_not_compiled",
                    "A network tries out every move against its rivals, so they must be compiled "
                    "strategies, and {name} is not. Make it a cardsim.CompiledStrategy; or play it "
                    "against `master` to see how far that beats it; or leave out {network=} to "
                    "train "
                    "a policy, which can face any strategy.",
                    name=name_of(rival),
                )
        self._table = table
        self._rivals = rivals
        self._request = request
        random = random_from(table.seed)
        self._schedule = _FROM_SCRATCH if start is None else _FROM_A_NETWORK
        self._weights = _first_weights(random) if start is None else _aligned_copy(start)
        self._layers = split(self._weights)
        self._optimisers = {
            (network, name): Optimiser(layer)
            for network, layers in self._layers.items()
            for name, layer in layers.items()
        }
        # All that a checkpoint holds.
        self._arrays = [
            self._weights,
            *(optimiser.memory for optimiser in self._optimisers.values()),
        ]
        deck = table.deck
        rules = table.rules
        players = table.players
        self._groups = [[(deck, rules, players)]]
        if request.varied:
            sizes = range(2, min(MAX_PLAYERS, len(deck) // rules.hand_size) + 1)
            resized = [(deck, rules, size) for size in sizes if size != players]
            invented = [_invented_table(rules.mode, random) for _ in range(_INVENTED_TABLES)]
            self._groups += [resized or self._groups[0], invented]
        # A table takes a while to prepare, so that is done only when it is first drawn.
        self._practice_table = functools.cache(
            lambda group, index: _PracticeTable(*self._groups[group][index], rivals)
        )

    def weights(self) -> Floats:
        """As a file would hold them."""
        return Master.weights_from(Master.weights_as_data(self._weights))

    def state(self) -> Data:
        memory = [base64.b64encode(array.tobytes()).decode() for array in self._arrays]
        return {"generation": self.generation, "memory": memory}

    def restore(self, state: Data) -> None:
        self.generation = state["generation"]
        for array, text in zip(self._arrays, state["memory"], strict=True):
            array[:] = np.frombuffer(base64.b64decode(text), array.dtype)

    def advance(self, runner: Runner, seed: int, games: int) -> None:
        from threadpoolctl import threadpool_limits

        practice.play.load()
        stop = allocate(np.int64)  # Setting it ends the games in play.
        # The linear algebra's own threads would only fight ours for the cores.
        with (
            threadpool_limits(1),
            futures.ThreadPoolExecutor(runner.thread_count(_PARTS + 1)) as pool,
        ):
            try:
                self._practise(runner, pool, stop, random_from(seed), games)
            finally:
                stop[0] = 1
        self.generation += 1

    def _practise(
        self, runner: Runner, pool: futures.Executor, stop: object, random: RandomState, games: int
    ) -> None:
        """Each step plays a batch and learns from the one before, so the last step only learns."""
        first = self._schedule
        mode = self._table.rules.mode
        self_play_share = _SELF_PLAY_SHARE if self._request.against is None else 0
        steps = math.ceil(games / _batch_games(self._table))
        batches: list[Lessons] = []
        for step in range(steps + 1):
            progress = (self.generation + step / steps) / self._request.generations
            size = games * (step + 1) // steps - games * step // steps if step < steps else 0
            rate = first.rate * min(1, (1 - progress) / 0.7 + 0.01)
            temperature = first.temperature * (_LAST_TEMPERATURE / first.temperature) ** progress
            weights = _aligned_copy(self._weights)  # Learning changes them meanwhile.
            tasks: list[futures.Future[Any]] = []
            if batches:
                again = batches[random.randint(len(batches))]
                tasks.append(pool.submit(self._learn, batches[-1], again, rate, temperature))
            kinds = random.randint(len(self._rivals), size=size, dtype=np.int64)
            kinds[random.rand(size) < self_play_share] = ITSELF
            for part in np.array_split(kinds, _PARTS if size else 1):
                seed = random.randint(2**62, dtype=np.int64)
                group = random.choice(len(_VARIETY), p=_VARIETY) if self._request.varied else 0
                table = self._practice_table(group, random.randint(len(self._groups[group])))
                tasks.append(
                    pool.submit(
                        table.play,
                        part,
                        seed=seed,
                        weights=weights,
                        stop=stop,
                        temperature=temperature,
                        card_worth=first.card_worth
                        + (_LAST_CARD_WORTH - first.card_worth) * progress,
                        hindsight=_HINDSIGHT[mode],
                        patience=_PATIENCE[mode],
                    )
                )
            while futures.wait(tasks, TICK_SECONDS).not_done:
                check_cancelled()
            parts = [lessons for task in tasks if (lessons := task.result())]
            batches = batches[-_REMEMBERED:]
            batches.append(Lessons(*map(np.concatenate, zip(*parts, strict=True))))
            runner.advance(size)

    def _learn(self, latest: Lessons, again: Lessons, rate: float, temperature: float) -> None:
        """The player has most to learn, so it also goes over an earlier batch."""
        for network, lessons in [*dict.fromkeys(GRADIENTS, latest).items(), ("player", again)]:
            gradients = GRADIENTS[network](self._layers[network], lessons, temperature)
            for name, gradient in gradients.items():
                self._optimisers[network, name].step(gradient, rate)


def _first_weights(random: RandomState) -> Floats:
    weights = zero_weights()
    for layers in split(weights).values():
        for name, layer in layers.items():
            layer[:] = random.normal(
                0, 0.02 if name == "last" else (2 / len(layer)) ** 0.5, layer.shape
            )
    return weights


def _aligned_copy(weights: Floats) -> Floats:
    """Laid out in memory as the kernels need."""
    copy = zero_weights()
    copy[:] = weights
    return copy


class _PracticeTable:
    """Threads may share one."""

    def __init__(
        self, deck: Deck, rules: Rules, players: int, rivals: Sequence[BaseStrategy]
    ) -> None:
        rivals = [Tactician() if refused_switches(rival, rules) else rival for rival in rivals]
        self.setup = GameSetup(deck, rules, players)
        self._names = list(map(name_of, rivals))
        self._tables = tables_of(deck, rules.hand_size)
        self._seated: list[Any] = [seat(rival, self.setup) for rival in rivals]
        self._memories = [np.frombuffer(seated.fresh, np.uint8) for seated in self._seated]
        self._rivals = np.array(
            [
                (address(memory), len(memory), seated.counts_cards)
                for memory, seated in zip(self._memories, self._seated, strict=True)
            ],
            practice.Rival.dtype,
        )

    def play(self, kinds: Numbers, **settings: Any) -> Lessons:
        """A game against each of these rivals. `settings` are further fields of a `Practice`."""
        setup = self.setup
        seat_size = int(self._rivals["size"].max())
        cards = len(setup.deck)
        players = setup.players
        sizes = setup.state_size, setup.watch_size, whole_lines(notes_size(cards, players))
        block = allocate(np.uint8, sum(sizes) + players * seat_size)
        _, watch, notes, seats = np.split(block, np.cumsum(sizes))
        log = attach_log(np.ndarray(1, Watch.dtype, watch), np.empty(_LOG_EVENTS, np.int32))
        lessons = Lessons(*(np.empty(_CAPACITY, record.dtype) for record in _RECORDS))
        memory = allocate(np.uint8, workspace_size(setup.rules.hand_size, cards))
        saved = block.copy()
        record = filled(
            practice.Practice,
            setup=setup.address,
            rivals=self._rivals,
            kinds=kinds,
            games=len(kinds),
            memory=memory,
            tables=self._tables,
            capacity=_CAPACITY,
            state=block,
            watch=watch,
            notes=notes,
            seats=seats,
            saved=saved,
            seat_size=seat_size,
            block_size=len(block),
            most_rounds=cards + _ROUNDS_BEYOND_THE_DECK,
            **lessons._asdict(),
            **settings,
        )
        try:
            practice.play(address(record))
        except Exception as problem:
            name = self._names[record["kind"][0]]
            failure = Message(
                "research.rival_failed",
                "The rival {name} failed in a practice game: {problem}\nCheck it with `cardsim "
                "strategies check`.",
                name=name,
                problem=raised(problem),
            )
            raise StrategyError(failure) from problem
        del log  # It had to live until now.
        counts = (record[f"{name}_count"][0] for name in Lessons._fields)
        return Lessons(*(rows[:count] for rows, count in zip(lessons, counts, strict=True)))


def _invented_table(mode: str, random: RandomState) -> tuple[Deck, Rules, int]:
    """Mostly ordinary, with each oddity now and then."""
    switches = {
        name: switch.choices[random.randint(len(switch.choices))]
        for name, switch in GAME_SWITCHES.items()
        if switch.choices and name != "at_cap" and random.rand() < 0.2
    }
    if random.rand() < 0.2:
        switches["hand_size"] = random.randint(2, MAX_HAND_SIZE + 1)
    if mode == "full" and random.rand() < 0.4:
        switches["max_rounds"] = random.randint(15, 120)
        switches["at_cap"] = "count" if random.rand() < 0.6 else "unfinished"
    switches["mode"] = mode
    rules = Rules(**switches)
    players = MIN_PLAYERS if random.rand() < 0.6 else random.randint(3, MAX_PLAYERS + 1)
    cards = max(random.randint(24, 110), 2 * players * rules.hand_size)

    elements = random.choice([2, 3, 4, 4, 4, 5, 5, 6, 8])
    attributes = random.randint(3, 9)
    is_uneven = random.rand() < 0.3
    sizes = random.dirichlet([6] * elements)
    kinds = random.choice(elements, cards, p=sizes) if is_uneven else np.arange(cards) % elements
    shares = random.rand(cards, attributes)
    if random.rand() < 0.4:  # Some cards are better all round, as in a deck with tiers.
        shares += random.rand(cards, 1) ** 2 * random.rand() * 2
    if random.rand() < 0.4:  # Each element has its strong attributes.
        shares += random.rand(elements, attributes)[kinds] * random.rand()
    span = random.choice([5, 9, 10, 10, 12, 20, 100])
    lowest = random.choice([1, 0, span // 2, -span // 3, -span], p=[0.5, 0.2, 0.1, 0.1, 0.1])
    values = lowest + (shares / (shares.max() + 1e-9) * span).astype(int)
    oddity = random.choice(["none", "outliers", "offset", "tail"], p=[0.7, 0.08, 0.1, 0.12])
    if oddity == "outliers":
        values[: random.randint(1, 5)] = 100 * span
    elif oddity == "offset":
        values += 100 * span
    elif oddity == "tail":
        values = (10 * np.exp(shares / shares.max() * random.randint(3, 12))).astype(int)
    invented = [
        Card(f"C{card}", f"E{kinds[card]}", row) for card, row in enumerate(values.tolist())
    ]
    return Deck(invented, [f"A{number}" for number in range(attributes)]), rules, players
