"""`cardsim.tune`: searching a strategy's parameters with CMA-ES, and checking what it finds."""

import copy
import dataclasses
import math
from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cardsim._common import Data, Floats, Message, Numbers, Quantity, input_error, whole_number
from cardsim._document import Document, Result, Table, frame
from cardsim._game import MAX_SEED, table_size
from cardsim._measure import WIN, Estimate, by_deal, rows_of, wins_by_strategy
from cardsim._requests import TuneRequest
from cardsim._running import Chunk, Plan, Runner, Work, describe_deck, games_to_play, job, make_plan
from cardsim._strategies import (
    BaseStrategy,
    Parameter,
    as_lineup,
    as_strategy,
    as_text,
    checked_parameters,
    instantiate,
    name_of,
    own_name,
    parameter_values,
)

from ..candidates import against_table, bad_pool, mean_difference, random_from

if TYPE_CHECKING:
    import pandas as pd

_STEPS_WITHOUT_LIMIT = 8
Values = Data  # By the parameter's name.
_USUAL_GAMES = 20_000
_PATIENCE = 4
_CANDIDATES = 12
# As multiples of a candidate's games.
_PRUNING_GAMES = 4
_FINAL_GAMES = 10


class ParameterChange(NamedTuple):
    name: str
    before: Any
    after: Any
    at_limit: bool  # Of the search, where the parameter itself allows more.


class Dial(NamedTuple):
    """A parameter as a number for CMA-ES to turn: its 0 is `start`, and its 1 is a `step` on."""

    name: str
    parameter: Parameter
    start: float
    step: float
    low: float
    high: float
    options: tuple[Any, ...] = ()  # If there are any, the number is an index into these.

    @property
    def is_whole(self) -> bool:
        return bool(self.options) or self.parameter.kind is int

    def bounds(self) -> list[float]:
        """A whole number's ends get as much room as the numbers between."""
        slack = 0.499 if self.is_whole else 0
        return [(end - self.start) / self.step for end in (self.low - slack, self.high + slack)]

    def value_at(self, turn: float) -> Any:
        value = self.start + self.step * float(turn)
        if self.is_whole:
            whole = min(max(round(value), math.ceil(self.low)), math.floor(self.high))
            return self.options[whole] if self.options else whole
        decimals = 1 - math.floor(math.log10(self.step))
        return float(np.clip(round(value, decimals), self.low, self.high))

    def change(self, before: Any, after: Any) -> ParameterChange:
        ends = {self.low, self.high} - {self.parameter.low, self.parameter.high}
        at_limit = not self.options and any(abs(after - end) < self.step / 4 for end in ends)
        return ParameterChange(self.name, before, after, at_limit)


def dials_of(strategy: BaseStrategy, chosen: Any) -> list[Dial]:
    """`chosen` has the names of parameters, or a range for each. By default, all but free text."""
    if chosen is None:
        chosen = [
            name
            for name, parameter in strategy._parameters.items()
            if parameter.choices or parameter.kind is not str
        ]
    elif isinstance(chosen, str):
        chosen = chosen.split(",")
    ranges = chosen if isinstance(chosen, Mapping) else dict.fromkeys(chosen)
    dials = [_dial(strategy, name, limits) for name, limits in ranges.items()]
    dials = [dial for dial in dials if dial.low < dial.high]
    if not dials:
        raise input_error(
            "tune.no_parameters",
            "{name} has no parameter to tune. In a class of your own, declare one with an "
            "annotation: margin: int = 0.",
            name=name_of(strategy),
        )
    return dials


def _dial(strategy: BaseStrategy, name: str, limits: Any) -> Dial:
    if name not in strategy._parameters:  # This error says which there are.
        checked_parameters(type(strategy), {name: None}, name_of(strategy))
    parameter = strategy._parameters[name]
    value = parameter_values(strategy)[name]
    options = parameter.choices or ((False, True) if parameter.kind is bool else ())
    is_number = not options and parameter.kind is not str
    match limits:
        case None if options:
            first = options.index(value) if value in options else 0
            return Dial(name, parameter, first, len(options) / 3, 0, len(options) - 1, options)
        case None if is_number:
            low = -math.inf if parameter.low is None else parameter.low
            high = math.inf if parameter.high is None else parameter.high
        case [Real(), Real()] if is_number and -math.inf < limits[0] < limits[1] < math.inf:
            low, high = limits
            for end in limits:
                parameter.checked(end, name, name_of(strategy))
        case _:
            raise input_error(
                "tune.bad_range",
                "{name} cannot be tuned like that. Only a number takes a range, from a lower "
                "value to a higher, such as {name}=0..2; and free text cannot be tuned.",
                name=name,
            )
    start = min(max(value if value and math.isfinite(value) else 0, low), high)
    step = (high - low) / 4
    if start and not limits:  # Declared limits are often generous, so the value is a better guide.
        step = min(step, abs(start) / 2)
    if step in (0, math.inf) or (parameter.kind is int and step < 1):
        step = 1
    if low == -math.inf:
        low = start - _STEPS_WITHOUT_LIMIT * step
    if high == math.inf:
        high = start + _STEPS_WITHOUT_LIMIT * step
    return Dial(name, parameter, start, step, low, high)


def with_values(strategy: BaseStrategy, values: Values) -> BaseStrategy:
    """A class with its own `__init__` is made afresh, since that may build on the parameters."""
    cls = type(strategy)
    if cls.__init__ is BaseStrategy.__init__:
        changed = copy.copy(strategy)
        vars(changed).update(values)
    else:
        changed = instantiate(cls, parameter_values(strategy) | values, name_of(strategy))
    changed._found_as = strategy._found_as
    changed._label = None
    return changed


class RivalScore(NamedTuple):
    against: str
    before: float
    after: float


@dataclasses.dataclass(repr=False)
class Tuning(Result):
    """The best parameters found, and how they did on fresh deals.

    `strategy` is the tuned strategy if fresh deals confirmed its gain, and otherwise the one given.
    """

    strategy: BaseStrategy
    _table: Plan  # It seats the strategy that was given.
    _games: int
    _trials: list[Values]
    _changes: list[ParameterChange]
    _scores: list[RivalScore]
    _gain: Estimate

    def summary(self) -> Data:
        """As `cardsim tune --json` gives it."""
        return {
            "strategy": own_name(self.strategy),
            "start": own_name(self._table.strategies[0]),
            "confirmed": self._gain.low > 0,
            "gain": self._gain.data(),
            "parameters": [change._asdict() for change in self._changes],
            "scores": [score._asdict() for score in self._scores],
            "players": self._table.players,
            "generations": len(self._trials) // _CANDIDATES,
            "games": self._games,
            "final_games": _FINAL_GAMES * self._games,
            "seed": self._table.seed,
        }

    def trials(self) -> "pd.DataFrame":
        """Every candidate of the search: its `generation`, parameters and `win_share`.

        The highest of these shares is partly luck, so report the gain on fresh deals instead.
        """
        return frame(self._trials)

    def _document(self) -> Document:
        title = Message(
            "Tuning {name}. Players: {players}. Candidates: {trials:,}. Games for each, against "
            "each rival: {games:,}.",
            name=own_name(self._table.strategies[0]),
            players=self._table.players,
            trials=len(self._trials),
            games=self._games,
        )
        before = Message("Before")
        after = Message("After")
        values = Table(
            [
                {
                    Message("Parameter"): change.name,
                    before: as_text(change.before),
                    after: as_text(change.after),
                }
                for change in self._changes
            ]
        )
        scores = Table(
            [
                {
                    Message("Win share against"): score.against,
                    before: Quantity.exactly(score.before, "share", 1),
                    after: Quantity.exactly(score.after, "share", 1),
                }
                for score in self._scores
            ]
        )
        at_limits = [
            Message(
                "{name} ended at the edge of the range that was searched. Give it a wider one "
                "with {parameters=}.",
                name=change.name,
            )
            for change in self._changes
            if change.at_limit
        ]
        use = Message("Use: {name}", name=own_name(self.strategy))
        return [
            [title, describe_deck(self._table)],
            values,
            scores,
            at_limits,
            [self._verdict(), use],
        ]

    def _verdict(self) -> Message:
        gain = Quantity(self._gain, "points", signed=True)
        if self._gain.low > 0:
            return Message(
                "Fresh deals confirm the gain: {gain} points ({gain:interval}). Games against "
                "each rival: {games:,}.",
                gain=gain,
                games=_FINAL_GAMES * self._games,
            )
        if all(change.before == change.after for change in self._changes):
            return Message("No change did better than the parameters as they were.")
        return Message(
            "Fresh deals do not confirm a gain: {gain} points ({gain:interval}), so keep the "
            "parameters as they were. A higher {games=} can show a smaller gain.",
            gain=gain,
        )


@job(TuneRequest)
def tune(runner: Runner, request: TuneRequest) -> Tuning:
    """Find the parameters with which a strategy wins most, and confirm the gain on fresh deals."""
    start = as_strategy(request.strategy)
    players = table_size(request.players)
    dials = dials_of(start, request.parameters)
    generations = whole_number(
        Message("The number of generations"),
        request.generations,
        1,
        10**4,
    )
    pool = as_lineup(request.against)
    if not pool:
        raise bad_pool("against")
    table = make_plan([start] * players, request.deck, request.rules, request.seed, "rotate")
    search = _Search(runner, table, pool, random_from(table.seed, 2))
    games = min(
        games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE)
        for plan in search.plans(start, table.seed)
    )
    games = math.ceil(games / players) * players
    runner.expect(len(pool) * games * (generations * _CANDIDATES + 2 * _FINAL_GAMES))

    runner.stage = "searching"
    before = {dial.name: parameter_values(start)[dial.name] for dial in dials}
    best, trials = search.evolve(dials, generations, games)
    after = search.prune(before, best, _PRUNING_GAMES * games)

    runner.stage = "checking"
    old, new = search.win_shares([before, after], _FINAL_GAMES * games)
    gain = mean_difference((new - old).mean(axis=0))
    scores = [
        RivalScore(name_of(rival), float(old[index].mean()), float(new[index].mean()))
        for index, rival in enumerate(pool)
    ]
    changes = [dial.change(before[dial.name], after[dial.name]) for dial in dials]
    chosen = with_values(start, after) if gain.low > 0 else start
    return Tuning(chosen, table, games, trials, changes, scores, gain)


class _Search(NamedTuple):
    runner: Runner
    table: Plan  # It seats the strategy that is being tuned.
    pool: list[BaseStrategy]
    random: np.random.RandomState

    def evolve(
        self, dials: list[Dial], generations: int, games: int
    ) -> tuple[Values, list[Values]]:
        """The values that it ends on, and every candidate with its win share.

        It ends amid its last candidates, since the best of them owes much to luck.
        """
        from cmaes import CMA

        def values_at(point: Floats) -> Values:
            return {dial.name: dial.value_at(point[axis]) for axis, dial in enumerate(dials)}

        bounds = [dial.bounds() for dial in dials]
        if len(bounds) == 1:  # CMA-ES needs two dimensions.
            bounds.append([-1e6, 1e6])
        optimiser = CMA(
            np.zeros(len(bounds)),
            1.0,
            np.array(bounds),
            seed=self.random.randint(2**31),
            population_size=_CANDIDATES,
        )
        trials = []
        for generation in range(1, generations + 1):
            points = [optimiser.ask() for _ in range(_CANDIDATES)]
            shares = self.win_shares(list(map(values_at, points)), games).mean(axis=(1, 2))
            optimiser.tell(list(zip(points, -shares, strict=True)))
            trials += [
                {"generation": generation, **values_at(point), "win_share": share}
                for point, share in zip(points, shares, strict=True)
            ]
        return values_at(optimiser.mean), trials

    def prune(self, before: Values, after: Values, games: int) -> Values:
        """Undo each change in turn, unless that loses something.

        A parameter that has no effect here drifts, and might do harm elsewhere.
        """
        for name, value in before.items():
            if after[name] != value:
                self.runner.expect(2 * games * len(self.pool))
                undone = after | {name: value}
                without_change, with_change = self.win_shares([undone, after], games)
                if (with_change - without_change).mean(axis=0).mean() <= 0:
                    after = undone
        return after

    def win_shares(self, candidates: list[Values], games: int) -> Floats:
        """[candidates, rivals, deals]. The candidates share their deals, which are new."""
        players = self.table.players
        seed = int(self.random.randint(2**32, MAX_SEED, dtype=np.int64))

        def wins_by_deal(chunk: Chunk) -> list[Numbers]:
            rows = rows_of(chunk, players)
            return [by_deal(wins_by_strategy(rows)[0], players)]

        distinct = [
            values for index, values in enumerate(candidates) if candidates.index(values) == index
        ]
        # Even a candidate that is the same as its rival must get the others' deals.
        runs = [
            (Work(dataclasses.replace(plan, games_per_deal=players), wins_by_deal), games)
            for values in distinct
            for plan in self.plans(with_values(self.table.strategies[0], values), seed)
        ]
        wins = np.array([np.concatenate(chunks) for chunks in self.runner.totals(runs)])
        self.runner.advance((len(candidates) * len(self.pool) - len(runs)) * games)
        shares: Floats = wins.reshape(len(distinct), len(self.pool), -1) / (WIN * players)
        return shares.take([distinct.index(values) for values in candidates], axis=0)

    def plans(self, candidate: BaseStrategy, seed: int) -> list[Plan]:
        return [against_table(self.table, candidate, rival, seed) for rival in self.pool]
