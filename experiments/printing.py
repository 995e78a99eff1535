"""Do the time and memory of `cardsim print` grow no faster than the deck?

    python experiments/printing.py

Each card has a picture of its own: coloured noise of 2,000 × 1,500 pixels, as big as a photograph.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import cardsim

SIZES = (60, 600)


def write_deck(folder: Path, size: int) -> Path:
    deck, chance = cardsim.random_deck(size), np.random.default_rng(size)
    rows = [["Name", "Element", *deck.attributes, "Art", "Text"]]
    for number, card in enumerate(deck.cards):
        noise = Image.fromarray(chance.integers(256, size=(300, 400, 3), dtype=np.uint8))
        noise.resize((2000, 1500)).save(folder / f"{number}.jpg")
        text = f"Nobody has seen {card.name} twice."
        rows.append([card.name, card.element, *map(str, card.values), f"{number}.jpg", text])
    with (path := folder / f"{size}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def cost(deck: Path, kind: str) -> tuple[float, float]:
    """In seconds, and in megabytes at the peak."""
    out = deck.with_name(f"{deck.stem}-{kind}" + ".pdf" * (kind == "pdf"))
    command = [sys.executable, "-m", "cardsim", "print", "--deck", deck, "--as", kind, "--out", out]
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        decks = [write_deck(Path(folder), size) for size in SIZES]
        for kind in ("pdf", "images", "tts"):
            small, big = (cost(deck, kind) for deck in decks)
            for unit, few, many in zip(("s", "MB"), small, big, strict=True):
                print(f"{kind:6} {few:6.1f} -> {many:6.1f} {unit:2} {many / few:.1f}x")
