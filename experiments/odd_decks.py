"""Do the built-in players hold on odd decks, and under every switch?

    python experiments/odd_decks.py [--games N] [--players 2,4] [--network FILE] [--search]

Each figure is one strategy's win share at a table of its rival, less an even share, in points.
No strategy was trained on these decks. It exits with 1 if one is surely below an even share.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import cardsim

SEED = 2027
SWITCHES: list[dict[str, Any]] = [
    {"concede": "any-time"},
    {"laps": "one"},
    {"tie_penalty": "die"},
    {"last_round": "full-hand"},
    {"ending": "hands"},
    {"count_hands": True},
    *({"hand_size": size} for size in (1, 2, 3, 8)),
    {"match": 3},
    {"mode": "full"},
    {"mode": "full", "laps": "one"},
    {"mode": "full", "concede": "any-time"},
    {"mode": "full", "max_rounds": 30, "at_cap": "count"},
]


def odd_values() -> dict[str, Any]:
    """Each is [cards, attributes]."""
    random = np.random.RandomState(SEED)
    plain = np.array([card.values for card in cardsim.sample_deck().cards], int)
    cards, normal = np.arange(60)[:, None], random.normal(size=plain.shape)
    years = random.randint(1900, 2021, plain.shape)
    weights = np.exp(2 * normal + 6).astype(int) + 1
    return {
        "the sample deck": plain,
        "one card of 100": np.where(cards == 7, 100, plain),
        "one card of 1,000": np.where(cards == 7, 1000, plain),
        "one card of a million": np.where(cards == 7, 10**6, plain),
        "one card of -1,000": np.where(cards == 7, -1000, plain),
        "four cards of 1,000": np.where(cards % 15 == 7, 1000, plain),
        "one value in 20 is 999": np.where(random.rand(*plain.shape) < 0.05, 999, plain),
        "11 to 20": plain + 10,
        "31 to 40": plain + 30,
        "1,000 to 1,009": plain + 999,
        "a million and more": plain + 10**6,
        "years": years,
        "weights": weights,
        "a mild tail": np.exp(normal + 4).astype(int) + 1,
        "powers of two": 2**plain,
        "powers of three": 3**plain,
        "powers of ten": 10 ** (plain - 1),
        "cubes": plain**3,
        "years, weights and marks": np.c_[years[:, :1], weights[:, :2], plain[:, :3]],
        "one attribute in thousands": plain * [1000, 1, 1, 1, 1, 1],
        "tiers ten times apart": plain * 10 ** (cards % 5 // 2),
        "hundredths": (plain * 7 + 100) / 100,
        "0 to 100": random.randint(0, 101, plain.shape),
        "0 or 1": plain // 6,
        "1 to 3": (plain + 2) // 4 + (plain < 2),
        "mostly zero": plain * (random.rand(*plain.shape) < 0.3),
        "mostly five": np.where(random.rand(*plain.shape) < 0.8, 5, plain),
        "-4 to 5": plain - 5,
        "-9 to 0": plain - 10,
        "-1,009 to -1,000": -plain - 999,
        "negative weights": -weights,
        "half the attributes negative": plain * [1, -1, 1, -1, 1, -1],
        "gains and losses with tails": weights * random.choice([-1, 1, 1], plain.shape),
    }


def tables() -> Iterator[tuple[str, cardsim.Deck, cardsim.Rules]]:
    sample = cardsim.sample_deck()
    for name, values in odd_values().items():
        rows = zip(sample.cards, values.tolist(), strict=True)
        cards = [cardsim.Card(card.name, card.element, row) for card, row in rows]
        yield name, cardsim.Deck(cards, sample.attributes), cardsim.Rules()
    for size, elements in ((24, 3), (200, 6), (60, 1), (60, 2), (60, 20)):
        deck = cardsim.random_deck(size, elements=elements)
        yield f"{size} cards, elements: {elements}", deck, cardsim.Rules()
    for switches in SWITCHES:
        name = ", ".join(f"{switch}={value}" for switch, value in switches.items())
        yield name, sample, cardsim.Rules(**switches)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=8000)
    parser.add_argument("--players", default="2,4")
    parser.add_argument("--network", default="master")
    parser.add_argument("--search", action="store_true", help="Also try ismcts, which is slow.")
    arguments = parser.parse_args()
    ladder = ["counter", "tactician", "learned", arguments.network]
    ladder += ["ismcts:simulations=100"] * arguments.search
    pairs = [*((name, "greedy") for name in ladder), (arguments.network, "tactician")]

    losses = []
    for players in map(int, arguments.players.split(",")):
        edges: dict[str, dict[str, float]] = {}
        for table, deck, rules in tables():
            for name, rival in pairs:
                is_slow = rules.mode == "full" or name.startswith("ismcts")
                games = arguments.games // 16 if is_slow else arguments.games
                lineup = [name, *[rival] * (players - 1)]
                try:
                    results = cardsim.simulate(lineup, games, seed=SEED, deck=deck, rules=rules)
                except cardsim.InputError as refusal:
                    print(f"{table}: {refusal}")
                    continue
                shares = results.win_rates()
                even = shares["win_share"].mean()  # Nobody wins an unfinished game.
                edge = 100 * (shares["win_share"].iloc[0] - even)
                edges.setdefault(table, {})[f"{name[:9]}/{rival[:9]}"] = edge
                # The ladder has `counter` above `greedy` only with two players.
                if shares["high"].iloc[0] < even and (name != "counter" or players == 2):
                    losses.append(f"{name} loses to {rival}: {table}, {players} players")
        print(
            f"{players} players", pd.DataFrame(edges).T.round(1).to_string(), sep="\n", flush=True
        )
    if losses:
        raise SystemExit("\n".join(losses))


if __name__ == "__main__":
    main()
