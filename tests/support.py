"""What many tests share: paths, the command line, and strategies written in each kind."""

import contextlib
import functools
import io
import linecache
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import cardsim
from cardsim._frontends.cli.main import main

ROOT = Path(__file__).parent.parent
DECK_60 = ROOT / "experiments" / "deck-60.csv"
NAMES_ONLY = ROOT / "tests" / "names-only.csv"
EXAMPLES = ROOT / "strategies"


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def cli(*words, typed=""):
    """Run the command in this process. Any exception that would be a traceback fails the test."""
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "argv", ["cardsim", *map(str, words)]),
        mock.patch.object(sys, "stdin", io.StringIO(typed) if isinstance(typed, str) else typed),
        mock.patch("gc.freeze"),
        mock.patch("gc.set_threshold"),
        mock.patch("signal.signal"),
    ):
        try:
            main()
        except SystemExit as ending:
            return Ran(ending.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")


def python(*words, **options):
    """Run a fresh interpreter."""
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=240, **options)
    return Ran(done.returncode, done.stdout, done.stderr)


def run_as_cell(text, namespace):
    """As a notebook runs it: the source is in no file, but Python can look it up."""
    name = f"<cell {len(linecache.cache)}>"
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    exec(compile(text, name, "exec"), namespace)


def started(*words, **options):
    """A fresh interpreter that heeds Ctrl-C, even if the tests were started where it is ignored."""
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen([sys.executable, *map(str, words)], preexec_fn=heed, **options)


def same_games(one, other):
    """Whether two results have the same rows, whatever their strategies are called."""
    numbers = [results.games.select_dtypes("number") for results in (one, other)]
    return numbers[0].equals(numbers[1])


class PlainRandom(cardsim.Strategy):
    def choose(self, view):
        return view.random_choice(view.legal_moves)


class BatchRandom(cardsim.BatchStrategy):
    def choose(self, view):
        return view.move(view.random_below(view.move_count))


class PlainGreedy(cardsim.Strategy):
    def choose(self, view):
        if view.lays:
            return max(
                view.lays,
                key=lambda lay: (lay.total, len(lay.cards), -min(c.number for c in lay.cards)),
            )
        return min(view.folds, key=lambda fold: (fold.cards[0].worth, fold.cards[0].number))


class BatchGreedy(cardsim.BatchStrategy):
    def choose(self, view):
        slots, far = view.move_slots, len(view.deck)
        lowest_card = np.where(slots, view.cards[:, None, :], far).min(axis=2)
        sizes = np.broadcast_to(slots.sum(axis=1), lowest_card.shape)
        merit = np.where(view.is_lay, view.total_after, -(view.worths @ slots.T))
        keys = (
            -lowest_card,
            sizes,
            merit,
            view.legal & view.is_lay,
            view.legal & slots.any(axis=1),
        )
        return np.lexsort(keys)[:, -1]
