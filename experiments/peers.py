"""How fast is cardsim beside other card-game simulators, on one core each?

    pip install ".[peers]"
    python experiments/peers.py [--seconds S] [--repeats N]

The peers play other games, with other work in a turn, so this places cardsim among them and does
not rank the programs. A turn is one player's move, forced or not; dealing and dice are timed but
not counted. Compiling is not timed. Simulations differ too: cardsim's rollouts stop early and are
scored, while OpenSpiel's play to the game's end.
"""

import argparse
import functools
import importlib.util
import itertools
import os
import random
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import cardsim

DECK = Path(__file__).with_name("deck-60.csv")
OH_HELL = "oh_hell(players=4,num_tricks_fixed=5)"
PEERS = {"pyspiel": "open-spiel", "pgx": "pgx", "jax": "jax", "rlcard": "rlcard"}
PGX_BATCHES, LONGEST_LEDUC = (1024, 8192, 65_536), 8
SIMULATIONS, PYTHON_SIMULATIONS, EXPLORATION = 1000, 30, 1.4

# Does a fraction of a second's work, and returns how many turns or simulations that was.
Burst = Callable[[], int]
seeds = itertools.count()


def summary(lineup: list[Any], games: int) -> dict[str, Any]:
    return cardsim.simulate(
        lineup, games, seed=next(seeds), deck=DECK, jobs=1, keep_games=False, progress=False
    ).summary()


def cardsim_turns(*lineup: str) -> Burst:
    os.environ["CARDSIM_ENGINE"] = "lanes"  # No burst is long enough to repay compiling them.
    return lambda: int(summary(list(lineup), 100_000)["turns"])


def openspiel_turns() -> Burst:
    import pyspiel

    game = pyspiel.load_game(OH_HELL)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    # Every game has as many bids and cards as this one, so counting costs the peer no time.
    state = game.new_initial_state()
    pyspiel.evaluate_bots(state, bots, 0)
    turns = sum(step.player >= 0 for step in state.full_history())

    def burst(games: int = 2000) -> int:
        for seed in itertools.islice(seeds, games):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
        return int(games * turns)

    return burst


def pgx_turns() -> Burst:
    """The fastest of a few batch sizes, counting only the steps of games that are not over."""
    import jax
    import pgx

    jax.config.update("jax_platforms", "cpu")
    env = pgx.make("leduc_holdem")

    def turn(state: Any, luck: Any) -> tuple[Any, Any]:
        counts = state.legal_action_mask.cumsum()
        return env.step(state, (counts <= luck * counts[-1]).sum()), ~state.terminated

    def game(key: Any) -> Any:
        # Faster than Pgx's `auto_reset`, which in a batch deals a new game at every step.
        dealing, choosing = jax.random.split(key)
        lucks = jax.random.uniform(choosing, (LONGEST_LEDUC,))
        state, were_live = jax.lax.scan(turn, env.init(dealing), lucks)
        return were_live.sum(), state.rewards

    def in_batches_of(batch: int) -> Burst:
        def play(seed: int) -> Any:
            turns, rewards = jax.vmap(game)(jax.random.split(jax.random.key(seed), batch))
            return turns.sum(), rewards

        compiled = jax.jit(play)
        compiled(0)[0].block_until_ready()
        return lambda: int(compiled(next(seeds))[0])

    return max(map(in_batches_of, PGX_BATCHES), key=lambda burst: rate(burst, 0.3))


def rlcard_turns() -> Burst:
    import rlcard

    env, generator = rlcard.make("uno", config={"seed": 0}), random.Random(0)

    def burst() -> int:
        # Faster than `env.run` with its random agents, which also keeps each trajectory.
        turns = 0
        for _ in range(20):
            state, _ = env.reset()
            while not env.is_over():
                state, _ = env.step(generator.choice(list(state["legal_actions"])))
                turns += 1
        return turns

    return burst


def cardsim_simulations() -> Burst:
    """It plays itself, so that every decision counted is one of its own."""
    search = cardsim.make_strategy("ismcts", simulations=SIMULATIONS)
    return lambda: int(summary([search, search], 10)["decisions"] * SIMULATIONS)


def openspiel_simulations() -> Burst:
    import pyspiel

    game, generator = pyspiel.load_game(OH_HELL), random.Random(0)
    bot = pyspiel.ISMCTSBot(0, pyspiel.RandomRolloutEvaluator(1, 0), EXPLORATION, SIMULATIONS)

    def burst() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            actions = state.legal_actions()
            is_decision = len(actions) > 1 and not state.is_chance_node()
            state.apply_action(bot.step(state) if is_decision else generator.choice(actions))
            decisions += is_decision
        return decisions * SIMULATIONS

    return burst


def python_bot(game: Any, seat: int, seed: int) -> Any:
    from open_spiel.python.algorithms.ismcts import ISMCTSBot
    from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

    generator = np.random.RandomState(seed)
    rollouts = RandomRolloutEvaluator(random_state=generator)
    return ISMCTSBot(game, rollouts, EXPLORATION, PYTHON_SIMULATIONS, random_state=generator)


def openspiel_python_simulations() -> Burst:
    from cardsim import openspiel

    search = openspiel.BotStrategy(python_bot)
    return lambda: int(summary([search, search], 1)["decisions"] * PYTHON_SIMULATIONS)


# In each table, ratios are to the first entry.
TABLES: dict[str, dict[str, Callable[[], Burst]]] = {
    "turns": {
        "cardsim, 2 random": functools.partial(cardsim_turns, *["random"] * 2),
        "cardsim, 4 random": functools.partial(cardsim_turns, *["random"] * 4),
        "cardsim, greedy and random": functools.partial(cardsim_turns, "greedy", "random"),
        "cardsim, 2 greedy and 2 random": functools.partial(
            cardsim_turns, *["greedy", "random"] * 2
        ),
        "OpenSpiel in C++, oh_hell, 4 random": openspiel_turns,
        "Pgx batched, leduc_holdem, 2 random": pgx_turns,
        "RLCard, uno, 2 random": rlcard_turns,
    },
    "ISMCTS simulations": {
        "cardsim": cardsim_simulations,
        "OpenSpiel in C++, oh_hell": openspiel_simulations,
        "OpenSpiel in Python, our game": openspiel_python_simulations,
    },
}


def rate(burst: Burst, seconds: float) -> float:
    """Per second of CPU time in all threads, so one core's worth even without pinning."""
    start, count = time.process_time(), burst()
    while (spent := time.process_time() - start) < seconds:
        count += burst()
    return count / spent


def pin_to_one_core() -> str:
    if sys.platform == "linux":
        core = max(os.sched_getaffinity(0))
        for thread in os.listdir("/proc/self/task"):  # Later threads inherit it.
            os.sched_setaffinity(int(thread), {core})
        where = f"pinned to core {core}"
    else:
        where = "not pinned to a core"
    return where


def print_table(unit: str, bursts: dict[str, Burst], seconds: float, repeats: int) -> None:
    for burst in bursts.values():
        burst()
    # The entries take turns, so that a machine whose speed drifts treats them alike.
    laps = [[rate(burst, seconds) for burst in bursts.values()] for _ in range(repeats)]
    print(f"\n{unit + ' a second':<36}{'median':>12}{'lowest':>12}{'highest':>12}  first / this")
    for index, name in enumerate(bursts):
        rates = [lap[index] for lap in laps]
        figures = "".join(f"{pick(rates):>12,.0f}" for pick in (median, min, max))
        ratio = median(lap[0] / lap[index] for lap in laps)
        print(f"{name:<36}{figures}{ratio:>14,.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=0.5, help="the least for one measurement")
    parser.add_argument("--repeats", type=int, default=5, help="each figure is a median of these")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if missing := [name for module, name in PEERS.items() if not importlib.util.find_spec(module)]:
        sys.exit(
            f"Not installed: {', '.join(missing)}. "
            'In your clone of cardsim, run: pip install ".[peers]"'
        )
    versions = ", ".join(f"{name} {version(name)}" for name in ("numba", *PEERS.values()))
    print(f"cardsim {cardsim.__version__}, {versions}; {pin_to_one_core()}", flush=True)
    for unit, entries in TABLES.items():
        bursts = {name: prepare() for name, prepare in entries.items()}
        print_table(unit, bursts, arguments.seconds, arguments.repeats)


if __name__ == "__main__":
    main()
