"""How soon does the workbench answer an edit? Timed in a real browser, from the key to the screen.

    python experiments/workbench.py

It needs the extras `workbench` and `browser`, and Chromium. Run it on a quiet machine.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import cardsim

REPEATS = 7
# Resolves with the seconds from the next Enter until the figures were fresh, and until settled.
WATCH = """() => { window.watched = new Promise((resolve) => {
    let start, fresh, wasStale = false, longest = 0;
    addEventListener("keydown", (event) => {
        start = event.timeStamp;
        wasStale = fresh = false;
    }, true);
    let last = performance.now();
    const timer = setInterval(() => {
        const now = performance.now(), state = document.getElementById("figures").className;
        longest = Math.max(longest, now - last);
        last = now;
        if (!start || document.body.matches(".sending")) return;
        wasStale ||= state !== "settled";
        if (wasStale && state !== "stale") fresh ||= now;
        if (!fresh || state !== "settled") return;
        clearInterval(timer);
        resolve([(fresh - start) / 1000, (now - start) / 1000, longest / 1000]);
    }, 5);
}); }"""


def edit(page: Any, first_row: int, count: int) -> list[float]:
    page.locator("#grid tbody tr").nth(first_row).locator("td").nth(3).click()
    page.evaluate(WATCH)
    for _ in range(count):
        page.keyboard.type("11")
        page.keyboard.press("Enter")
    return list(page.evaluate("window.watched"))


def measure(page: Any, path: Path, repeats: int) -> None:
    command = [sys.executable, "-m", "cardsim", "workbench", str(path), "--no-browser"]
    settings = os.environ | {"CARDSIM_DATA_DIR": str(path.parent)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
        assert server.stdout
        page.goto(server.stdout.readline())
        page.wait_for_selector("#figures.settled", timeout=0)
        alone, edits = [], []
        for row in range(repeats):
            time.sleep(3)  # For the goals, which are played last.
            start = time.perf_counter()
            effects = cardsim.cards(path).cards()
            alone.append(time.perf_counter() - start)
            edits.append(edit(page, row, 1))
        burst = edit(page, repeats, 20)
        server.terminate()
    fresh, settled, frozen = (statistics.median(times) for times in zip(*edits, strict=True))
    margin = 50 * (effects.high - effects.low).max()
    print(f"{len(effects)} cards: fresh figures after {fresh:.2f} s")
    print(f"  settled to ±{margin:.2f} points after {settled:.2f} s", end=", ")
    print(f"{settled / statistics.median(alone):.2f}x the time of `cards` alone")
    print(
        f"  after the last of 20 quick edits: {burst[1]:.2f} s, {burst[1] / settled:.2f}x one edit"
    )
    print(f"  the page was deaf for at most {1000 * frozen:.0f} ms at a time")


def main() -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for size, repeats in ((60, REPEATS), (600, 1)):
            cardsim.save_deck(cardsim.random_deck(size), path := Path(folder, f"{size}.csv"))
            measure(page, path, repeats)


if __name__ == "__main__":
    main()
