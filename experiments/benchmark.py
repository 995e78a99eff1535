"""How fast is cardsim? Greedy against random on deck-60.csv, in fixed seats.

    python experiments/benchmark.py [--repeats N] [--yardstick COMMAND]

yardstick.c is built with `cc`, if there is one, and timed in turn with cardsim. Any other yardstick
is called as `COMMAND DECK gr|grgr short|full GAMES`, and prints JSON with `games_per_s`.
Run this on a quiet machine, and trust the ratios more than the rates.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median, median_low
from typing import Any, Literal, NamedTuple
from unittest import mock

import numpy as np
from numpy.typing import ArrayLike

import cardsim

DECK = Path(__file__).with_name("deck-60.csv")
COMPILED = ["greedy", "random"]
Mode = Literal["short", "full"]
Yardstick = Callable[[str, str, str], bytes]
GAMES: dict[Mode, int] = {"short": 1_000_000, "full": 24_000}
BARE_SCRIPT = """
import numba
@numba.njit(cache=True)
def twice(number):
    return 2 * number
twice(1)
"""


class PlainGreedy(cardsim.Strategy):
    def choose(self, view: cardsim.View) -> cardsim.Move:
        if lays := view.lays:
            return max(lays, key=greedy_rank)
        return min(view.folds, key=lambda fold: (fold.cards[0].worth, fold.cards[0].number))


def greedy_rank(lay: cardsim.Move) -> tuple[float, int, int]:
    return lay.total, len(lay.cards), -min(lay.cards).number


class PlainRandom(cardsim.Strategy):
    def choose(self, view: cardsim.View) -> cardsim.Move:
        return view.random_choice(view.legal_moves)


class BatchGreedy(cardsim.BatchStrategy):
    def choose(self, view: cardsim.BatchView) -> ArrayLike:
        # With slots as rows, each step runs along the games. One sum ranks the sets: by total,
        # then by size, then by a power of two that is largest for the lowest card number.
        cards = view.cards.T.copy()
        higher_cards = (cards[:, None] < cards).sum(axis=1, dtype=np.int8)
        merit = view.values.T * 4096.0 + 256 + (1 << higher_cards)
        lays = view.legal & view.is_lay
        best_lay = np.where(lays, merit.T @ view.move_slots.T, -np.inf).argmax(axis=1)
        cost = np.where(cards >= 0, view.worths.T * len(view.deck) + cards, np.inf)
        moves: ArrayLike = np.where(best_lay > 0, best_lay, view.first_fold + cost.argmin(axis=0))
        return moves


class BatchRandom(cardsim.BatchStrategy):
    def choose(self, view: cardsim.BatchView) -> ArrayLike:
        return view.move(view.random_below(view.move_count))


class Rate(NamedTuple):
    """Per second. A turn may be forced; a decision has two or more legal moves."""

    games: float
    turns: float
    decisions: float

    def __str__(self) -> str:
        return (
            f"{self.games:>9,.0f} games/s {self.turns:>12,.0f} turns/s "
            f"{self.decisions:>12,.0f} decisions/s"
        )


def play(lineup: Sequence[Any], games: int, mode: Mode = "short", **options: Any) -> dict[str, Any]:
    options = {"deck": DECK, "jobs": 1, "keep_games": False, "progress": False, **options}
    rules = cardsim.Rules(mode=mode)
    return cardsim.simulate(lineup, games, rules=rules, seats="fixed", **options).summary()


def rate(
    lineup: Sequence[Any], games: int, mode: Mode = "short", engine: str = "lanes", **options: Any
) -> Rate:
    with mock.patch.dict(os.environ, CARDSIM_ENGINE=engine):
        play(lineup, 1, mode, **options)  # Compiling is not timed.
        start = time.perf_counter()
        summary = play(lineup, games, mode, **options)
        seconds = time.perf_counter() - start
    return Rate(*(summary[name] / seconds for name in Rate._fields))


def find_yardstick(command: str | None, folder: str) -> Yardstick | None:
    if command:
        return lambda *game: subprocess.check_output([*shlex.split(command), DECK, *game])
    if not shutil.which("cc"):
        print("There is no C compiler (cc), so the yardstick is left out.")
        return None
    program, source = Path(folder, "yardstick"), DECK.with_name("yardstick.c")
    subprocess.run(["cc", "-O3", "-march=native", "-o", program, source, "-lm"], check=True)
    return lambda *game: subprocess.check_output([program, *game, "1"], input=DECK.read_bytes())


def yardstick_rate(yardstick: Yardstick, players: int, mode: Mode) -> Rate:
    printed = yardstick("gr" * (players // 2), mode, str(GAMES[mode] // 3))
    return Rate(json.loads(printed)["games_per_s"], 0, 0)


def median_ratio(ours: list[Rate], theirs: list[Rate], of: str = "games") -> str:
    ratios = [
        getattr(one, of) / getattr(other, of) for one, other in zip(ours, theirs, strict=True)
    ]
    return f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def time_compiled(players: int, mode: Mode, yardstick: Yardstick | None, repeats: int) -> None:
    lineup, games = COMPILED * (players // 2), GAMES[mode]
    one, two, kept, scalar, theirs = [], [], [], [], []
    for _ in range(repeats):
        theirs += [yardstick_rate(yardstick, players, mode)] if yardstick else []
        one.append(rate(lineup, games, mode))
        two.append(rate(lineup, 2 * games, mode, jobs=2))
        kept.append(rate(lineup, games, mode, keep_games=True))
        scalar.append(rate(lineup, games // 4, mode, "scalar"))
    print(f"compiled, {players} players, {mode:5} {median_low(one)}")
    print(f"  two cores against one: {median_ratio(two, one)}")
    print(f"  keeping every game against not: {median_ratio(kept, one)}")
    print(f"  against the scalar engine: {median_ratio(one, scalar)}")
    if theirs:
        print(f"  one core against the yardstick: {median_ratio(one, theirs)}")


def time_tactician(repeats: int) -> None:
    greedy, tactician, scalar = [], [], []
    for _ in range(repeats):
        greedy.append(rate(["greedy"] * 2, 1_000_000))
        tactician.append(rate(["tactician"] * 2, 1_000_000))
        scalar.append(rate(["tactician"] * 2, 250_000, engine="scalar"))
    for unit in ("games", "turns"):
        print(f"tactician against greedy, in {unit}: {median_ratio(tactician, greedy, unit)}")
    print(f"tactician against the scalar engine: {median_ratio(tactician, scalar)}")


def time_cards(repeats: int) -> None:
    def cards_rate(engine: str, games: int = 1_000_000) -> Rate:
        with mock.patch.dict(os.environ, CARDSIM_ENGINE=engine):
            cardsim.cards(DECK, games=2000, jobs=1, progress=False)
            start = time.perf_counter()
            cardsim.cards(DECK, games=games, jobs=1, progress=False)
            return Rate(games / (time.perf_counter() - start), 0, 0)

    lanes, scalar = [], []
    for _ in range(repeats):
        lanes.append(cards_rate("lanes"))
        scalar.append(cards_rate("scalar"))
    print(f"cards against the scalar engine: {median_ratio(lanes, scalar)}")


def time_deck_sizes(repeats: int) -> None:
    small, large = cardsim.random_deck(60), cardsim.random_deck(600)
    for lineup in (COMPILED, ["tactician"] * 2):
        few, many = [], []
        for _ in range(repeats):
            few.append(rate(lineup, 300_000, deck=small))
            many.append(rate(lineup, 30_000, deck=large))
        print(f"600 cards against 60, {','.join(lineup)}: {median_ratio(many, few, 'turns')} turns")


def time_plan(yardstick: Yardstick | None) -> None:
    """`report`, with a change of rules and a search for edits. The big deck is the small one ten
    times over, with other names and its values in another order."""
    small = cardsim.load_deck(DECK.with_name("deck-tiers.csv"))
    cards = [
        cardsim.Card(
            f"{card.name} {turn}", card.element, (card.values * 3)[turn : turn + 6], tier=card.tier
        )
        for turn in range(10)
        for card in small.cards
    ]
    cardsim.report(small, games=100, progress=False)  # Compiles.
    for deck, goals in (
        (small, {"minutes": (15, 20)}),
        (cardsim.Deck(cards, small.attributes), {"edits": 20}),
    ):
        start = time.perf_counter()
        plan = cardsim.report(deck, players=(2, 5), progress=False, **goals).summary()["plan"]
        seconds = time.perf_counter() - start
        print(f"plan for {len(deck)} cards: {seconds:.1f} s, {len(plan['edits'])} edits")
        if yardstick:
            games = seconds * yardstick_rate(yardstick, 2, "short").games
            print(f"  as long as the yardstick needs for {games / 1e6:.1f} million games")


def time_python_kinds(repeats: int) -> None:
    for kind, lineup, games in (
        ("batch", [BatchGreedy, BatchRandom], 100_000),
        ("plain", [PlainGreedy, PlainRandom], 6_000),
    ):
        if play(lineup, 2000)["seats"] != play(COMPILED, 2000)["seats"]:
            sys.exit(f"The {kind} strategies do not play the same games as the built-in ones.")
        rates = [rate(lineup, games, engine="scalar") for _ in range(repeats)]
        print(f"{kind},    short, 1 core   {median_low(rates)}")


def time_commands(repeats: int) -> None:
    def seconds(*words: str) -> float:
        start = time.perf_counter()
        environment = os.environ | {"CARDSIM_CACHE_DIR": folder}
        subprocess.run([sys.executable, *words], env=environment, capture_output=True, check=True)
        return time.perf_counter() - start

    headline = ["-m", "cardsim", "run", "--strategies", "greedy,random", "--games", "100000"]
    with tempfile.TemporaryDirectory() as folder:
        bare = Path(folder, "bare.py")
        bare.write_text(BARE_SCRIPT)
        seconds(str(bare))
        print(f"headline command, first run: {seconds(*headline):.1f} s")
        commands = [headline, [str(bare)], ["-m", "cardsim", "--help"]]
        times = [[seconds(*words) for words in commands] for _ in range(repeats)]
    ours, theirs, help_time = map(median, zip(*times, strict=True))
    print(
        f"  then {ours:.2f} s, against {theirs:.2f} s for a script with one cached Numba function"
    )
    print(f"cardsim --help: {help_time:.2f} s")


def time_analysis(repeats: int) -> None:
    seconds = []
    for _ in range(repeats):
        results = cardsim.simulate(COMPILED, 1_000_000, deck=DECK, progress=False)
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            cardsim.save(results, folder)
            seconds.append(time.perf_counter() - start)
    print(
        f"summarising, plotting and storing a million games: first {seconds[0]:.1f} s "
        f"(with imports), median {median(seconds):.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--yardstick", metavar="COMMAND")
    parser.add_argument("--repeats", type=int, default=5, help="each figure is a median of these")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        yardstick = find_yardstick(arguments.yardstick, folder)
        for players in (2, 4):
            for mode in GAMES:
                time_compiled(players, mode, yardstick, arguments.repeats)
        time_plan(yardstick)
    time_tactician(arguments.repeats)
    time_cards(arguments.repeats)
    time_deck_sizes(arguments.repeats)
    time_python_kinds(arguments.repeats)
    time_commands(arguments.repeats)
    time_analysis(arguments.repeats)


if __name__ == "__main__":
    main()
