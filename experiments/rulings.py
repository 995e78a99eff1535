"""How much does each ruling matter? Every switch against the default, on the same deals.

Prints changes as a Markdown table. Those that could be chance are in brackets.
"""

import argparse

import cardsim

SWITCHES = {
    "concede": "any-time",
    "laps": "one",
    "tie_penalty": "die",
    "last_round": "full-hand",
    "ending": "hands",
    "count_hands": True,
}
# Shares are shown in points.
FACTORS = {"first_seat": 100, "skill": 100, "tied_rounds": 100, "drawn_games": 100, "minutes": 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000)
    games = parser.parse_args().games
    print(f"| switch | players | {' | '.join(FACTORS)} |\n{'| --- ' * (2 + len(FACTORS))}|")
    for switch, value in SWITCHES.items():
        for players in (2, 6):
            found = cardsim.compare(changes={switch: value}, players=players, games=games)
            rows = {row["measure"]: row for row in found.summary()["measures"]}
            cells = []
            for name, factor in FACTORS.items():
                cell = f"{factor * rows[name]['difference']:+.1f}"
                cells.append(cell if rows[name]["verdict"] in ("higher", "lower") else f"({cell})")
            print(f"| `{switch}={str(value).lower()}` | {players} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
