"""How many steps a second does the vector environment make on one core?

    python experiments/vector_env.py [--envs N,N,...] [--opponents A,B,...] [--mode short|full]

A step is one decision of the learner's, with the rivals' moves up to the next one and the new
observation. Steps that only begin a new game take time but are not counted. The learner picks
among its legal moves at random, outside the timing. Time is this process's CPU time.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np

import cardsim


def steps_a_second(
    games: int, table: dict[str, Any], rules: cardsim.Rules, seconds: float
) -> float:
    deck = Path(__file__).with_name("deck-60.csv")
    env = cardsim.envs.vector_env(games, deck=deck, rules=rules, **table)
    chance = np.random.default_rng(0)
    _, infos = env.reset()
    steps, spent, restarting = 0, 0.0, 0
    while spent < seconds:
        masks = infos["action_mask"]
        actions = (masks * (1 + chance.random(masks.shape, np.float32))).argmax(axis=1)
        start = time.process_time()
        _, _, terminated, truncated, infos = env.step(actions)
        spent += time.process_time() - start
        steps += games - restarting
        restarting = int((terminated | truncated).sum())
    return steps / spent


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--envs", default="256,1024,4096,16384")
    parser.add_argument("--opponents", default="greedy")
    parser.add_argument("--mode", choices=["short", "full"], default="short")
    parser.add_argument("--seconds", type=float, default=1.0)
    arguments = parser.parse_args()

    rules = cardsim.Rules(mode=arguments.mode)
    for games in map(int, arguments.envs.split(",")):
        tables = {"opponents": arguments.opponents}, {"players": 2}
        rate, alone = (steps_a_second(games, table, rules, arguments.seconds) for table in tables)
        print(
            f"{games:7,} games at once: {rate:11,.0f} steps a second; "
            f"in self-play {alone:11,.0f}, or {alone / rate:.2f} times as many",
            flush=True,
        )


if __name__ == "__main__":
    main()
