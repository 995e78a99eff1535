"""How strong and fast is `master`, and can its chances be believed?

    python experiments/master.py [strength] [search] [exploits] [speed] [chances] [errors]
        [--network FILE]

With no part named, it measures all six, in about forty minutes on two cores.
"""

import argparse
import statistics
import time
from pathlib import Path
from typing import Any

import pandas as pd

import cardsim

DECK = Path(__file__).with_name("deck-60.csv")
SEED = 2027  # No training uses so small a seed's deals.
SEARCH = 1000
FULL = cardsim.Rules(mode="full")
UNSEEN = {
    "the sample deck": cardsim.sample_deck(),
    "40 cards": cardsim.random_deck(40, elements=3, attributes=4, low=0, high=100),
    "90 cards": cardsim.random_deck(90, elements=7, attributes=8, low=-3, high=9),
}


def show(what: str, lineup: list[str], games: int, deck: Any = DECK, **settings: Any) -> None:
    results = cardsim.simulate(lineup, games, seed=SEED, deck=deck, keep_games=False, **settings)
    share, low, high = 100 * results.win_rates().iloc[0, :3].to_numpy()
    print(f"{what}: {share:.1f}% ({low:.1f} to {high:.1f})", flush=True)


def strength(name: str) -> None:
    for rival in ("greedy", "tactician", "learned"):
        show(f"against {rival}", [name, rival], 100_000)
    show("against ismcts", [name, "ismcts"], 6000)
    show("against three tacticians", [name, *["tactician"] * 3], 100_000)
    for label, deck in UNSEEN.items():
        show(f"against tactician, {label}", [name, "tactician"], 100_000, deck)
    low = cardsim.random_deck(60, low=-9, high=0)
    show("against greedy, no value above zero", [name, "greedy"], 100_000, low)
    show("against learned, full game", [name, "learned"], 4000, rules=FULL)


def search(name: str) -> None:
    show(f"search={SEARCH} against no search", [f"{name}:search={SEARCH}", name], 6000)
    show("search=200, full game", [f"{name}:search=200", name], 400, rules=FULL)


def exploits(name: str) -> None:
    for rival in ("tactician", name):
        show(f"response against {rival}", [f"response:to={rival}", rival], 4000)
    lineup = [f"response:to={name},search=200", name]
    show(f"response against {name}, full game", lineup, 400, rules=FULL)


def speed(name: str) -> None:
    """On one core, as the median of five. It plays itself, so every decision is one of its own."""
    for player, players, games in (
        (name, 2, 5000),
        (name, 4, 5000),
        (name, 6, 5000),
        (f"{name}:search={SEARCH}", 2, 40),
    ):
        cardsim.simulate([player] * players, 1, deck=DECK)
        rates = []
        for seed in range(5):
            start = time.perf_counter()
            results = cardsim.simulate([player] * players, games, deck=DECK, jobs=1, seed=seed)
            rates.append(results.summary()["decisions"] / (time.perf_counter() - start))
        print(f"{player}, {players} players: {statistics.median(rates):,.0f} decisions a second")


def chances(name: str) -> None:
    """Decisions are sorted into tenths by the chance given, and that is set against the result."""
    capped = cardsim.Rules(mode="full", max_rounds=30, at_cap="count")
    for label, deck, players, rules, games in (
        ("deck-60", DECK, 2, None, 6000),
        ("the sample deck", None, 2, None, 6000),
        ("the sample deck, four players", None, 4, None, 6000),
        ("the sample deck, full game", None, 2, FULL, 1500),
        ("the sample deck, counted after 30 rounds", None, 2, capped, 3000),
    ):
        tables = []
        # The games of a deal would all be alike, so each has its own.
        results = cardsim.simulate(
            [name] * players, games, deck=deck, rules=rules, seed=SEED, seats="fixed"
        )
        for record in map(results.replay, range(games)):
            table = cardsim.win_chances(record, name, worlds=0)
            won = table["seat"].isin(record.winners) / max(1, len(record.winners))
            tables.append(table.assign(won=won))
        rows = pd.concat(tables)
        tenths = rows.groupby((10 * rows["chance"]).clip(upper=9).astype(int)).mean()
        gaps = 100 * (tenths["won"] - tenths["chance"])
        print(f"{label}: off by {gaps.abs().max():.1f} points at most;", *gaps.round(1), flush=True)


def errors(name: str) -> None:
    """Of single chances, against playing on. That has an error of its own, of about 0.7 points."""
    results, gaps = cardsim.simulate([name, "greedy"], 120, seed=SEED), []
    for game, count in enumerate(results.games["decisions"]):
        record, decision = results.replay(game), game % count
        played_on = cardsim.evaluate(record.position(decision), name, 4000).moves()["win_share"][0]
        chances = (cardsim.win_chances(record, name, worlds=worlds) for worlds in (None, 0))
        gaps.append([100 * abs(each["chance"][decision] - played_on) for each in chances])
    print(pd.DataFrame(gaps, columns=["in worlds", "at a glance"]).agg(["mean", "max"]).round(1))


PARTS = {part.__name__: part for part in (strength, search, exploits, speed, chances, errors)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--network", default="master")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.network)
