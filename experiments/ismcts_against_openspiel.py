"""How does `ismcts` fare against OpenSpiel's ISMCTS, at equal simulations and at equal time?

    python experiments/ismcts_against_openspiel.py [--games N] [--simulations N] [--cards N]

This compares two programs, not two algorithms. Ours is compiled, plays its rollouts by a
hand-written policy, and models its rivals instead of searching their moves. OpenSpiel's knows
nothing of the game: it is Python that drives our engine, with random rollouts to the game's end.
"""

import argparse
import functools
import time
from typing import Any

import numpy as np
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

import cardsim
from cardsim import openspiel

SEED = 2028
TIMED_GAMES, TIMED_SIMULATIONS = 4, 20_000


def their_bot(simulations: int, exploration: float, game: Any, seat: int, seed: int) -> Any:
    generator = np.random.RandomState(seed)
    rollouts = RandomRolloutEvaluator(random_state=generator)
    return ISMCTSBot(game, rollouts, exploration, simulations, random_state=generator)


def ours(simulations: int) -> Any:
    return cardsim.make_strategy("ismcts", simulations=simulations)


def seconds_a_decision(strategy: Any, deck: cardsim.Deck) -> float:
    """Of CPU time. It plays itself, so that every decision counted is one of its own."""
    cardsim.simulate([strategy, "greedy"], 1, deck=deck, jobs=1)  # Compiling is not timed.
    start = time.process_time()
    summary = cardsim.simulate([strategy, strategy], TIMED_GAMES, deck=deck, jobs=1).summary()
    return float((time.process_time() - start) / summary["decisions"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--simulations", type=int, default=100)
    # Random rollouts say little about a move in a long game, so a small deck is kinder to them.
    parser.add_argument("--cards", type=int, default=24)
    # UCB1's root of 2 is for returns that span 1, and is known to explore a lot. These span 2.
    parser.add_argument("--exploration", type=float, default=1.4)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    deck, budget = cardsim.random_deck(arguments.cards), arguments.simulations
    theirs = openspiel.BotStrategy(functools.partial(their_bot, budget, arguments.exploration))

    def match(title: str, strategies: list[Any]) -> None:
        results = cardsim.simulate(
            strategies, arguments.games, seed=SEED, deck=deck, jobs=arguments.jobs
        )
        share, low, high = 100 * results.win_rates().iloc[0, :3].to_numpy()
        print(f"{title}: {share:.1f}% ({low:.1f} to {high:.1f})", flush=True)

    their_time = seconds_a_decision(theirs, deck)
    our_time = seconds_a_decision(ours(TIMED_SIMULATIONS), deck) / TIMED_SIMULATIONS
    print(f"Simulations a second: ours {1 / our_time:,.0f}, theirs {budget / their_time:,.0f}")
    in_equal_time = round(their_time / our_time)
    match(f"Ours against theirs, {budget} simulations each", [ours(budget), theirs])
    match(
        f"Ours against theirs, {1000 * their_time:.0f} ms each ({in_equal_time:,} simulations)",
        [ours(in_equal_time), theirs],
    )
    match("Theirs against random", [theirs, "random"])
    print(f"{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
