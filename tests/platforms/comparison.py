"""Compare what `scenario.py` left on each platform with what it left natively."""

import json
import math
import pickle
import sys
from pathlib import Path

import cardsim
from tests.support import DECK_60

# Each shell has its own quotes.
COMMAND_KEYS = {"command", "then", "reproduce"}


def differences(native, other, path=""):
    """Fractions may differ in their last digits, as each system has its own `exp` and `log`."""
    if isinstance(native, dict) and isinstance(other, dict) and native.keys() == other.keys():
        pairs = [(key, native[key], other[key]) for key in native if key not in COMMAND_KEYS]
    elif isinstance(native, list) and isinstance(other, list) and len(native) == len(other):
        pairs = zip(range(len(native)), native, other, strict=True)
    elif isinstance(native, float) and isinstance(other, float):
        is_close = math.isclose(native, other, rel_tol=1e-9, abs_tol=1e-12)
        return [] if is_close else [f"{path}: {native} against {other}"]
    else:
        return [] if native == other else [f"{path}: {native!r:.200} against {other!r:.200}"]
    return [line for key, *pair in pairs for line in differences(*pair, f"{path}/{key}")]


def main(folder, *names):
    def results(name):
        return json.loads(Path(folder, name, "results.json").read_bytes())

    has_failed = False
    for name in names:
        found = differences(results("native"), results(name))
        if (
            pickle.loads(Path(folder, name, "deck.pickle").read_bytes()).cards
            != cardsim.load_deck(DECK_60).cards
        ):
            found.append("its pickled deck is another deck here")
        if not cardsim.load(Path(folder, name, "run")).rerun():
            found.append("its stored run has other games here")
        print(f"{name}:", *found[:20] or ["the same as native"], sep="\n  ")
        has_failed |= bool(found)
    return has_failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
