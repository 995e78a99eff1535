"""Is it good or bad to lead first, and does that come from the deck, the players or the rules?

Prints each seat's win share less the fair share, in points.
"""

import argparse

import cardsim


def edges(strategy: str, players: int, games: int, deck: cardsim.Deck, rules: cardsim.Rules) -> str:
    results = cardsim.simulate(
        [strategy] * players, games, deck=deck, rules=rules, keep_games=False
    )
    seats = results.win_rates("seat")
    reach = (seats["high"] - seats["low"]).max() / 2
    cells = (f"{100 * (share - 1 / players):+6.2f}" for share in seats["win_share"])
    return f"±{100 * reach:.2f} {' '.join(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300_000)
    games = parser.parse_args().games
    sample, printed = cardsim.sample_deck(), cardsim.Rules()
    cases = [
        ("tactician", "tactician", sample, printed),
        ("greedy", "greedy", sample, printed),
        ("random", "random", sample, printed),
        ("tactician, a random deck", "tactician", cardsim.random_deck(60, seed=1), printed),
        ("tactician, ending=hands", "tactician", sample, cardsim.Rules(ending="hands")),
        ("tactician, laps=one", "tactician", sample, cardsim.Rules(laps="one")),
    ]
    for title, strategy, deck, rules in cases:
        print(f"\n{title}: seats from the first to the last")
        for players in range(2, 7):
            print(f"  {players} players {edges(strategy, players, games, deck, rules)}")


if __name__ == "__main__":
    main()
