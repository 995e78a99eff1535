"""Playing a stretch of a run's games in this process, many to a vector."""

from typing import Any, Self

import numpy as np

from cardsim._common import AnyArray
from cardsim._engine import CHECKPOINTS, GameSetup, address, allocate, filled, margin_units
from cardsim._engine.lanes import driver, state
from cardsim._engine.scalar import card_stats
from cardsim._strategies import IN_LANES, prepared_for

from ..plan import Plan
from .table import FIRST_MOVES_PER_GAME, NO_SIGNAL, Chunk, Keep, Signal, heed

_CHECKPOINTS = np.array([*CHECKPOINTS, -1], np.int64)


def lane_table(plan: Plan) -> "LaneTable | None":
    """None if lanes cannot play the plan: for one of its strategies, or the size of its numbers."""
    if not plan.is_usual or not all(type(strategy) in IN_LANES for strategy in plan.strategies):
        return None
    setup = GameSetup(plan.deck, plan.rules, plan.players)
    prepared = [prepared_for(strategy, setup) for strategy in plan.strategies]
    # Lanes have one table of worths, so all who look at it must want the same one.
    wanted = [
        getattr(strategy, "worths", setup.worths[1:])
        for strategy in prepared
        if IN_LANES[type(strategy)].reads_worths
    ]
    for worths in wanted:
        if not np.array_equal(worths, wanted[0]):
            return None
        setup.worths[1:] = worths
    kinship = max(abs(getattr(strategy, "kin_worth", 0)) for strategy in prepared)
    shape = state.shape_for(setup, kinship * plan.rules.hand_size)
    return shape and LaneTable(plan, prepared, setup, shape)


class LaneTable:
    """Like a `Table`, but it keeps no logs. Threads may share one once it is `loaded`."""

    slots = 1  # No game waits for Python.

    def __init__(
        self, plan: Plan, prepared: list[Any], setup: GameSetup, shape: state.Shape
    ) -> None:
        self.plan = plan
        self.shape = shape
        self._setup = setup
        self.fewest_games = 8 * shape.width  # In a chunk. Lanes idle while its last games end.

        def pairs(*both: Any) -> AnyArray:
            return np.ascontiguousarray(np.stack(np.broadcast_arrays(*both), -1), shape.dtype)

        self._values = pairs(setup.values[:, 1:], setup.worths[1:])
        self._stock = pairs(np.arange(len(plan.deck)), setup.elements[1:])
        self._margin_units = margin_units(plan.deck).astype(np.int64)
        # Strategies that play alike make one group, and take their turns together.
        styles: list[Any] = [
            (type(strategy), *IN_LANES[type(strategy)].numbers(strategy)) for strategy in prepared
        ]
        groups = list(dict.fromkeys(styles))
        self._groups = list(map(groups.index, styles))
        self._numbers = [np.array(numbers, np.int64) for _, *numbers in groups]
        self.kernels = [
            driver.seat_games,
            driver.driver_kernel(shape),
            driver.rounds_kernel(shape),
            *(IN_LANES[kind].kernel(shape) for kind, *_ in groups),
        ]

    def loaded(self) -> Self:
        for kernel in self.kernels:
            kernel.load()
        return self

    @property
    def speed_up(self) -> float:
        """Against the scalar engine: a rough fit to timings, which errs on the low side."""
        rules = self.plan.rules
        in_use = (rules.hand_size / self.shape.slots) ** 0.25
        short: float = 2.8 * (self.shape.width / 16 * 5 / self.shape.slots) ** 0.7 * in_use
        # Most of a full game has two players left, but in some lane every seat still has a turn.
        return short * 2 / self.plan.players if rules.mode == "full" else short

    @property
    def compile_seconds(self) -> float:
        """Roughly, for the kernels that the cache lacks."""
        missing = {kernel for kernel in self.kernels if not kernel.is_compiled}
        return len(missing) * (0.3 + 0.07 * self.shape.slots)

    def play(
        self, games: range, keep: Keep, signal: Signal = NO_SIGNAL, time_limit: object = None
    ) -> Chunk:
        """As `Table.play`. Only built-in strategies play here, and they need no time limit."""
        plan = self.plan
        setup = self._setup
        shape = self.shape
        count = len(games)
        chunk = Chunk.empty(plan, games, keep)
        seat_games, play_lanes, play_rounds, *turns = self.kernels
        # The driver gets only their addresses, so these names keep them alive.
        stocks = np.tile(self._stock, (1 + shape.width, 1))
        bags = allocate(np.int16, shape.width * (plan.players + 1) * setup.bag_size)
        lane_moves = allocate(np.int16, shape.width * state.MOVE_ROOM) if keep.moves else None
        fates = allocate(np.int64, len(plan.deck) * state.FATES) if keep.card_stats else None
        lanes = filled(
            state.state_struct(shape),
            values=self._values,
            stocks=stocks,
            bags=bags,
            moves=lane_moves,
            fates=fates,
            margin_units=self._margin_units,
            checkpoints=_CHECKPOINTS,
            signal=signal,
            setup=setup.address,
            game=driver.NO_GAME,
            stock_start=[len(plan.deck) * (1 + lane) for lane in range(shape.width)],
            lane_count=shape.width,
            group_count=len(turns),
            attribute_count=len(plan.deck.attributes),
            keeps_details=keep.details,
        )
        lanes["turn_functions"][0, : len(turns)] = [kernel.address for kernel in turns]
        lanes["turn_numbers"][0, : len(turns)] = list(map(address, self._numbers))
        seatings = np.empty(count, np.uint16)
        job = chunk.new_job(
            driver.LaneJob,
            plan,
            setup=setup.address,
            count=count,
            state=lanes,
            play_rounds=play_rounds.address,
            seatings=seatings,
        )
        job["groups"][0, : plan.players] = self._groups
        seat_games(address(job))
        order = np.argsort(seatings, kind="stable")
        job["order"] = address(order)

        moves = np.empty(0, np.uint16)
        stretches = np.empty((0, 2), np.int64)
        while (status := play_lanes(address(job))) != driver.FINISHED:
            if status == driver.SIGNALLED:
                heed(signal)
                continue
            more = len(moves) + FIRST_MOVES_PER_GAME * count + state.MOVE_ROOM
            moves = np.concatenate([moves, np.empty(more, np.uint16)])
            stretches = np.concatenate([stretches, np.empty((count, 2), np.int64)])
            job["moves"] = address(moves)
            job["move_capacity"] = len(moves)
            job["stretches"] = address(stretches)
            job["stretch_capacity"] = len(stretches)
        if keep.moves:
            chunk.moves = _by_game(moves, stretches[: job["stretch_count"][0]])
        if fates is not None:
            by_fate = fates.reshape(-1, state.FATES).T
            by_use = chunk.uses.T
            by_use[card_stats.LAID] = by_fate[state.LAID_IN_VAIN] + by_fate[state.LAID_AND_WON]
            by_use[card_stats.FOLDED] = by_fate[state.FOLDED]
            by_use[card_stats.WINS] = by_fate[state.LAID_AND_WON]
        return chunk


def _by_game(moves: AnyArray, stretches: AnyArray) -> AnyArray:
    """Lanes hand in moves a stretch at a time: its game and its length. Sort them by game."""
    games, lengths = stretches.T
    order = np.argsort(games, kind="stable")
    shifts = np.cumsum(lengths)[order] - np.cumsum(lengths[order])
    places = np.repeat(shifts, lengths[order])
    places += np.arange(len(places))
    return np.asarray(moves[places])
