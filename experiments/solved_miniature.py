"""How far from perfect play are the built-in strategies, in a game small enough to solve?

    python experiments/solved_miniature.py [--iterations N]

OpenSpiel's CFR+ solves the short game for two players on six cards, with hands of two and a die
of two faces. Each exploitability is exact: a best response over the whole tree, in both seats.
The strategy `response` is then measured by how much of that it finds.
"""

import argparse
import time
from typing import Any

import pyspiel
from open_spiel.python.algorithms.get_all_states import get_all_states

import cardsim
from cardsim import openspiel

DECK = cardsim.Deck(
    [
        cardsim.Card("Spark", "fire", [1, 4]),
        cardsim.Card("Ember", "fire", [3, 2]),
        cardsim.Card("Blaze", "fire", [4, 3]),
        cardsim.Card("Drop", "water", [2, 5]),
        cardsim.Card("Brook", "water", [3, 3]),
        cardsim.Card("Flood", "water", [5, 1]),
    ],
    ["strength", "speed"],
)
RULES, RIVALS = cardsim.Rules(hand_size=2), ("greedy", "tactician", "master")
Table = dict[str, list[tuple[int, float]]]  # By information state: each action's probability.


def tabulate(policy: Any, turns: dict[str, Any]) -> Table:
    return {seen: list(policy.action_probabilities(state).items()) for seen, state in turns.items()}


def show(name: str, exploitability: float) -> None:
    """A return runs from -1 to 1, so half of it is win share."""
    share = 50 + 50 * exploitability
    print(f"{name:<22} exploitability {exploitability:.5f}: a best response wins {share:.2f}%")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--iterations", type=int, default=50)
    iterations = parser.parse_args().iterations
    start = time.process_time()

    game = openspiel.load_game(DECK, RULES)
    states = get_all_states(game, include_terminals=False, to_string=str).values()
    turns = {state.information_state_string(): state for state in states}
    choices = sum(len(state.legal_actions()) > 1 for state in turns.values())
    print(f"{len(states):,} turns; {len(turns):,} information states, {choices:,} with a choice")
    tables = {name: tabulate(openspiel.as_policy(game, name), turns) for name in RIVALS}
    differences = sum(tables["greedy"][seen] != tables["tactician"][seen] for seen in turns)
    print(f"greedy and tactician differ in {differences:,} of them")

    # With the tree kept in C++, an iteration calls no Python.
    tree = pyspiel.convert_to_cached_tree(game)
    show("random", pyspiel.exploitability(tree, pyspiel.UniformRandomPolicy(tree)))
    for name, table in tables.items():
        exploitability = pyspiel.exploitability(tree, table)
        show(name, exploitability)
        results = cardsim.simulate([f"response:to={name}", name], 40_000, deck=DECK, rules=RULES)
        share, low, high = results.win_rates().iloc[0, :3]
        found = (2 * share - 1) / exploitability
        print(f"  response wins {share:.2%} ({low:.2%} to {high:.2%}), which is {found:.0%} of it")
    solver = pyspiel.CFRPlusSolver(tree)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    solution = solver.average_policy()
    show(f"CFR+, {iterations} iterations", pyspiel.exploitability(tree, solution))
    value = pyspiel.expected_returns(tree.new_initial_state(), solution, -1, True)[0]
    print(f"Seat 0 wins {50 + 50 * value:.2f}% when both seats play the solution")
    print(f"{time.process_time() - start:.0f} s of CPU time")


if __name__ == "__main__":
    main()
