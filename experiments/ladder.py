"""How strong is each built-in strategy? Its win share against a table of each yardstick rival.

    python experiments/ladder.py [--games N] [--mode short|full] [--players N]
        [--strategies A,B,...] [--rivals A,B,...] [--shape CARDS,ELEMENTS,ATTRIBUTES,LOW,HIGH]

The deck is the sample, or a random one of the shape given. No strategy was trained on those.
"""

import argparse

import cardsim

SEED = 2027
LADDER = "random,child,thrifty,greedy,counter,tactician,learned,ismcts,master"
RIVALS = {"short": "greedy,tactician", "full": "random,greedy,tactician"}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--mode", choices=list(RIVALS), default="short")
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--strategies", default=LADDER)
    parser.add_argument("--rivals")
    parser.add_argument("--shape")
    arguments = parser.parse_args()

    deck = cardsim.sample_deck()
    if arguments.shape:
        cards, elements, attributes, low, high = map(int, arguments.shape.split(","))
        deck = cardsim.random_deck(
            cards, elements=elements, attributes=attributes, low=low, high=high
        )
    rules, rivals = (
        cardsim.Rules(mode=arguments.mode),
        (arguments.rivals or RIVALS[arguments.mode]).split(","),
    )
    print(f"{'against':12}", *(f"{rival:>22}" for rival in rivals))
    for name in arguments.strategies.split(","):
        cells = []
        for rival in rivals:
            lineup = [name, *[rival] * (arguments.players - 1)]
            results = cardsim.simulate(
                lineup, arguments.games, seed=SEED, deck=deck, rules=rules, keep_games=False
            )
            share, low, high = 100 * results.win_rates().iloc[0, :3].to_numpy()
            cells.append(f"{share:.1f}% ({low:.1f} to {high:.1f})")
        print(f"{name:12}", *(f"{cell:>22}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
