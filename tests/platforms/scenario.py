"""What `.ci/platforms` runs on each platform, in an empty folder. It leaves results.json there.

Most commands run in this process, since an emulator takes long to start another.
"""

import ctypes
import hashlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import traceback
import urllib.request
from pathlib import Path

import cardsim
from cardsim._common.text import shell_command
from tests.support import DECK_60, EXAMPLES, cli

DECK = "D&D картки.xlsx"
COMMANDS = {
    "deck": ["deck", DECK],
    "run": "run --strategies greedy,random --games 2000 --out run --record games.jsonl",
    "full game": "run --strategies tactician,child,learned --mode full --games 20",
    "master": "run --strategies master,tactician --games 200",
    "own strategy": "run --strategies patient.py,greedy --games 200 --jobs 2",
    "replay": "replay run --game 7",
    "review": "review games.jsonl --games 100",
    "tournament": "tournament --strategies greedy,random,tactician --games 200",
    "cards": ["cards", "--deck", DECK, "--games", "20000"],
    "compare": "compare --set laps=one --games 2000",
    "balance": [
        "balance",
        "--deck",
        DECK,
        "--edits",
        "2",
        "--bold",
        "--games",
        "20000",
        "--out",
        "new.xlsx",
    ],
    "fit": "fit --players 2 --minutes 8..12 --games 200",
    "report": [
        "report",
        "--deck",
        DECK,
        "--players",
        "2..2",
        "--games",
        "2000",
        "--out",
        "page.html",
    ],
}
CARDSIM = [sys.executable, "-m", "cardsim"]
PATIENCE = 900


def commands():
    cardsim.save_deck(cardsim.load_deck(DECK_60), DECK)
    shutil.copy(EXAMPLES / "patient.py", ".")
    Path("run").mkdir()
    Path("run/.DS_Store").touch()
    found = {}
    for name, words in COMMANDS.items():
        ran = cli(*(words.split() if isinstance(words, str) else words), "--json")
        assert ran.code == 0, ran.err
        found[name] = json.loads(ran.out)
        print(name, flush=True)
    assert cli("print", "--deck", DECK, "--out", "cards.pdf").code == 0
    assert cli("play", "--lang", "uk", typed="hint\nquit\n").code == 0
    return found | {"records": hashlib.sha256(Path("games.jsonl").read_bytes()).hexdigest()}


def engines():
    found = {}
    for lineup, mode in (("greedy,random", "short"), ("tactician,greedy,random", "full")):
        for engine in ("lanes", "scalar"):
            os.environ["CARDSIM_ENGINE"], notes = engine, []
            games = cardsim.simulate(
                lineup, 300, rules=cardsim.Rules(mode=mode), notes=notes.append
            ).games
            assert "running.not_in_lanes" not in [note.code for note in notes]
            digest = hashlib.sha256(games.to_csv(lineterminator="\n").encode()).hexdigest()
            assert found.setdefault(lineup, digest) == digest, f"the engines differ for {lineup}"
    del os.environ["CARDSIM_ENGINE"]
    return found


def workbench():
    environment = os.environ | {"CARDSIM_DATA_DIR": os.path.abspath("data")}
    command = [*CARDSIM, "workbench", DECK, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server:
        try:
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = browser.open(server.stdout.readline().decode().strip(), timeout=PATIENCE).read()
        finally:
            server.kill()
    assert cardsim.load_deck(DECK).cards[0].name.encode() in page


def a_suggested_command_in_the_shell():
    """Its output is redirected, and so must be UTF-8."""
    command = shell_command([*CARDSIM, "deck", DECK, "--lang", "uk"])
    told = subprocess.run(command, shell=True, capture_output=True, check=True).stdout.decode()
    assert DECK in told
    assert "карток" in told


def a_checkpoint_that_another_program_has_open():
    held = []

    def hold(progress):
        held.append(held or open("held/checkpoint.json", "rb"))  # noqa: SIM115

    settings = {"strategies": "greedy,random", "games": 200, "out": "held"}
    first = cardsim.tournament(**settings, progress=hold)
    held[0].close()
    assert cardsim.load("held").summary() == first.summary()
    assert cardsim.tournament(**settings, resume=True).summary() == first.summary()


def a_pickled_deck():
    """The comparison loads it, as a worker on Linux would."""
    Path("deck.pickle").write_bytes(pickle.dumps(cardsim.load_deck(DECK)))


BEATING = """
import os, time, cardsim
class Beating(cardsim.Strategy):
    def choose(self, view):
        while True:
            with open(f"beat-{os.getpid()}", "a") as file:
                file.write(".")
            time.sleep(0.1)
"""


def workers_end_with_a_killed_parent():
    def beats():
        return [path.stat().st_size for path in Path().glob("beat-*")]

    Path("beating.py").write_text(BEATING)
    command = [*CARDSIM, "run", "--strategies", "beating.py,greedy", "--jobs", "2"]
    parent, deadline = (
        subprocess.Popen(command, stderr=subprocess.DEVNULL),
        time.monotonic() + PATIENCE,
    )
    while len(beats()) < 2 and parent.poll() is None and time.monotonic() < deadline:
        time.sleep(0.2)
    parent.kill()
    assert len(beats()) == 2
    time.sleep(5)
    before = beats()
    time.sleep(2)
    assert beats() == before


def ctrl_c_is_heard():
    """The signal is real, and is handled by whichever thread the system chooses."""
    send = ctypes.CDLL("ucrtbase" if os.name == "nt" else None)["raise"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for jobs in (1, 2):
        timer = threading.Timer(0.5, send, [signal.SIGINT])
        try:
            cardsim.simulate(
                "greedy,random",
                10**12,
                jobs=jobs,
                keep_games=False,
                progress=lambda now, timer=timer: now.done and not timer.ident and timer.start(),
            )
        except KeyboardInterrupt:
            continue
        raise AssertionError("the run ended by itself")


CHECKS = (
    *(commands, engines, workbench, a_suggested_command_in_the_shell, a_pickled_deck),
    *(
        a_checkpoint_that_another_program_has_open,
        workers_end_with_a_killed_parent,
        ctrl_c_is_heard,
    ),
)

if __name__ == "__main__":
    results = {}
    for check in CHECKS:
        try:
            results[check.__name__] = check()
            print(f"{check.__name__}: passed", flush=True)
        except Exception:
            traceback.print_exc()
    Path("results.json").write_text(json.dumps(results))
    sys.exit(len(results) < len(CHECKS))
