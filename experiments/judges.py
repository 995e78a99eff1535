"""Do stronger players rank cards as `tactician` does?

    python experiments/judges.py [DECK]

Each judge measures every card's effect on deals of its own. The deck is the sample, unless one is
named. Noise lowers a correlation, so `tactician` on other deals shows how high one can be.
"""

import sys
import time

import cardsim

GAMES = 400_000
JUDGES = ("tactician", "master", "learned", "greedy", "child")


def main(deck: str | None) -> None:
    usual = cardsim.cards(deck, games=10 * GAMES).cards()
    for seed, judge in enumerate(JUDGES, 1):
        cardsim.simulate([judge, judge], 1, deck=deck)  # Compiles.
        start = time.perf_counter()
        found = cardsim.cards(deck, strategies=judge, games=GAMES, seed=seed)
        seconds, cards = time.perf_counter() - start, found.cards()
        alike = cards["effect"].rank().corr(usual["effect"].rank())
        opposite = (cards["joint_low"] > 0) & (usual["joint_high"] < 0)
        opposite |= (cards["joint_high"] < 0) & (usual["joint_low"] > 0)
        print(
            f"{judge:10} rank correlation {alike:.3f}; {opposite.sum()} on the other side; "
            f"spread {100 * found.summary()['spread']['value']:.2f} points; {seconds:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
