"""`cardsim.tune`: searching a strategy's parameters with CMA-ES, and checking what it finds."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._game.rules import table_size
from cardsim._measure.estimates import Z_95
from cardsim._measure.rows import WIN, rows_of, wins_by_seat, wins_by_strategy
from cardsim._measure.totals import by_deal
from cardsim._requests.research import TuneRequest
from cardsim._research.tuning.dials import Dial, dials_of, with_values
from cardsim._research.tuning.result import Tuning
from cardsim._running.costs import games_to_play
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_SEED, Plan, make_plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy, name_of, own_name, parameter_values
from cardsim._strategies.lookup import as_lineup, as_strategy

_USUAL_GAMES, _PATIENCE, _CANDIDATES = 20_000, 4, 12
_PRUNING_GAMES, _FINAL_GAMES = 4, 10  # As multiples of a candidate's games.

Values = dict[str, Any]


@dataclasses.dataclass
class _Arena:
    """Each time that it is used, it has new deals."""

    runner: Runner
    strategy: BaseStrategy
    tables: list[Plan]  # One for each rival.
    seeds: np.random.RandomState

    def shares(self, candidates: Sequence[Values], games: int) -> NDArray[np.float64]:
        """[candidates, rivals, deals]"""
        players, seed = (
            self.tables[0].players,
            int(self.seeds.randint(2**32, MAX_SEED, dtype=np.int64)),
        )

        def digest(chunk: Chunk) -> list[NDArray[np.int64]]:
            rows = rows_of(chunk, players)
            return [by_deal(wins_by_strategy(rows, wins_by_seat(rows))[0], players)]

        keys = [tuple(each.items()) for each in candidates]
        distinct, runs = list(dict.fromkeys(keys)), []
        for values in distinct:
            for table in self.tables:
                lineup = [with_values(self.strategy, dict(values)), *table.strategies[1:]]
                plan = make_plan(lineup, table.given_deck, table.rules, seed, "rotate")
                # Even a candidate that is the same as its rival must get the others' deals.
                runs.append(
                    (Work(dataclasses.replace(plan, games_per_deal=players), digest, Keep()), games)
                )
        wins = np.array([np.concatenate(each) for each in self.runner.totals(runs)])
        self.runner.advance((len(keys) - len(distinct)) * len(self.tables) * games)
        shares = wins.reshape(len(distinct), len(self.tables), -1) / (WIN * players)
        return np.asarray(shares[[distinct.index(key) for key in keys]])


@job(TuneRequest)
def tune(runner: Runner, request: TuneRequest) -> Tuning:
    """Find the parameters with which a strategy wins most, and confirm the gain on fresh deals."""
    start, players = as_strategy(request.strategy), table_size(request.players)
    dials = dials_of(start, request.parameters)
    generations = whole_number(
        Message("research.number_of_generations", "The number of generations"),
        request.generations,
        1,
        10**4,
    )
    if not (
        pool := as_lineup(
            request.against if isinstance(request.against, Iterable) else [request.against]
        )
    ):
        raise input_error(
            "research.bad_pool", "{rivals=} must list one or more strategies, each once."
        )
    tables = [
        make_plan(
            [start, *[pool[0]] * (players - 1)], request.deck, request.rules, request.seed, "rotate"
        )
    ]
    tables += [
        make_plan(
            [start, *[rival] * (players - 1)],
            tables[0].given_deck,
            tables[0].rules,
            request.seed,
            "rotate",
        )
        for rival in pool[1:]
    ]
    games = min(games_to_play(each, request.games, _USUAL_GAMES, _PATIENCE) for each in tables)
    games = -(-games // players) * players
    arena = _Arena(
        runner,
        start,
        tables,
        np.random.RandomState([request.seed >> 32, request.seed & 2**32 - 1, 2]),
    )
    runner.expect(len(pool) * games * (generations * _CANDIDATES + 2 * _FINAL_GAMES))

    runner.stage = "searching"
    before = {dial.name: parameter_values(start)[dial.name] for dial in dials}
    found, trials = _search(arena, dials, generations, games)
    after = _pruned(arena, before, found, _PRUNING_GAMES * games)
    runner.stage = "checking"
    shares = arena.shares([before, after], _FINAL_GAMES * games)
    gain, error = _gain(shares[0], shares[1])
    is_confirmed = gain > Z_95 * error
    chosen = with_values(start, after) if is_confirmed else start
    data = {
        "strategy": own_name(chosen),
        "start": own_name(start),
        "confirmed": is_confirmed,
        "gain": {"value": gain, "low": gain - Z_95 * error, "high": gain + Z_95 * error},
        "parameters": [
            {
                "name": dial.name,
                "before": before[dial.name],
                "after": after[dial.name],
                "at_limit": _is_at_limit(start, dial, after[dial.name]),
            }
            for dial in dials
        ],
        "scores": [
            {"against": name_of(rival), "before": float(old.mean()), "after": float(new.mean())}
            for rival, old, new in zip(pool, *shares, strict=True)
        ],
        "players": players,
        "generations": generations,
        "games": games,
        "final_games": _FINAL_GAMES * games,
        "seed": request.seed,
    }
    return Tuning(tables[0], chosen, data, trials)


def _search(
    arena: _Arena, dials: list[Dial], generations: int, games: int
) -> tuple[Values, list[Values]]:
    """It ends amid its last candidates, since the best of them owes much to luck."""
    from cmaes import CMA

    def values_at(turns: NDArray[np.float64]) -> Values:
        return {
            dial.name: dial.value_at(float(turn)) for dial, turn in zip(dials, turns, strict=False)
        }

    # CMA-ES needs two dimensions.
    bounds = np.array([dial.bounds for dial in dials] + [(-1e6, 1e6)] * (len(dials) == 1))
    optimiser = CMA(
        np.zeros(len(bounds)),
        1.0,
        bounds,
        seed=int(arena.seeds.randint(2**31)),
        population_size=_CANDIDATES,
    )
    trials = []
    for generation in range(1, generations + 1):
        turns = [optimiser.ask() for _ in range(_CANDIDATES)]
        candidates = [*map(values_at, turns)]
        shares = arena.shares(candidates, games).mean(axis=(1, 2)).tolist()
        optimiser.tell([(turn, -share) for turn, share in zip(turns, shares, strict=True)])
        trials += [
            {"generation": generation, **each, "win_share": share}
            for each, share in zip(candidates, shares, strict=True)
        ]
    return values_at(optimiser.mean), trials


def _pruned(arena: _Arena, before: Values, found: Values, games: int) -> Values:
    """A parameter that has no effect here drifts, and might do harm elsewhere. So each change is
    undone in turn, unless that loses something.
    """
    for name in (name for name in before if found[name] != before[name]):
        arena.runner.expect(2 * games * len(arena.tables))
        undone = found | {name: before[name]}
        gain, _ = _gain(*arena.shares([undone, found], games))
        found = found if gain > 0 else undone
    return found


def _gain(before: NDArray[np.float64], after: NDArray[np.float64]) -> tuple[float, float]:
    """And its standard error. One imaginary deal that goes either way keeps that above 0."""
    gains = (after - before).mean(axis=0)
    return float(gains.mean()), math.sqrt(len(gains) * gains.var() + 1) / len(gains)


def _is_at_limit(strategy: BaseStrategy, dial: Dial, value: Any) -> bool:
    """Of the search, where the parameter itself allows more."""
    own = strategy._parameters[dial.name]
    ends = [end for end, limit in ((dial.low, own.low), (dial.high, own.high)) if end != limit]
    return not dial.options and any(abs(value - end) < dial.step / 4 for end in ends)
