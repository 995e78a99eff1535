"""Does more search make `ismcts` stronger, and how fast does it search?

    python experiments/search_budget.py [--games N] [--budgets A,B,...]

It plays `tactician` on deck-60.csv, on the same deals at every budget.
"""

import argparse
import time
from pathlib import Path

import cardsim

DECK = Path(__file__).with_name("deck-60.csv")
SEED = 2027


def simulations_a_second(budget: int) -> float:
    """On one core. It plays itself, so that every decision counted is one of its own."""
    search = cardsim.make_strategy("ismcts", simulations=budget)
    cardsim.simulate([search, search], 1, deck=DECK)
    start = time.perf_counter()
    summary = cardsim.simulate([search, search], 100_000 // budget, deck=DECK, jobs=1).summary()
    return float(summary["decisions"] * budget / (time.perf_counter() - start))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--budgets", default="10,30,100,300,1000")
    arguments = parser.parse_args()
    print(f"{simulations_a_second(500):,.0f} simulations a second on one core", flush=True)
    for budget in map(int, arguments.budgets.split(",")):
        search = cardsim.make_strategy("ismcts", simulations=budget)
        results = cardsim.simulate(
            [search, "tactician"], arguments.games, seed=SEED, deck=DECK, keep_games=False
        )
        share, low, high = 100 * results.win_rates().iloc[0, :3].to_numpy()
        print(f"{budget:>6} simulations: {share:.1f}% ({low:.1f} to {high:.1f})", flush=True)


if __name__ == "__main__":
    main()
