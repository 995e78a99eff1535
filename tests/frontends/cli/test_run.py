import json
import shlex
import signal
import subprocess
import sys

import pytest

import cardsim
from tests.support import EXAMPLES, cli, python, started

RUN = ("run", "--strategies", "greedy,random")


def test_json_has_the_fixed_keys_and_the_figures_of_simulate():
    ran = cli("run", "--strategies", "random,greedy,random", "--games", 1001, "--seed", 2, "--json")
    data = json.loads(ran.out)
    assert data == cardsim.simulate(["random", "greedy", "random"], 1001, seed=2).summary()
    assert (data["games"], data["seed"]) == (1001, 2)
    assert [each["name"] for each in data["strategies"]] == ["random", "greedy", "random"]
    assert all(each["low"] < each["win_share"] < each["high"] for each in data["seats"])
    assert {"mean", "median", "p90", "max"} <= data["rounds"].keys()
    assert {"tied_round_rate", "drawn_rate", "unfinished_rate"} <= data.keys()


def test_the_summary_says_what_was_run_and_what_was_unfinished():
    out = cli(*RUN, "--games", 10, "--mode", "full", "--rule", "max_rounds=20").out
    for phrase in ("10 games", "seed 0", "sample deck", "full game", "10 reached max_rounds=20"):
        assert phrase in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run", "--strategies greedy,random"),
        ("run --strategies greedy,rnadom", "Did you mean 'random'?"),
        ("run --strategies greedy", "2 to 6 players, not 1"),
        ("run --strategies " + ",".join(["greedy"] * 7), "2 to 6 players, not 7"),
        ("run --strategies greedy,,random", "name is missing"),
        ("run --strategies greedy:depth=2,random", "no parameter 'depth'"),
        ("{run} --games 0", "number of games"),
        ("{run} --games many", "--games"),
        ("{run} --jobs 0", "number of jobs"),
        ("{run} --seed -1", "seed"),
        ("{run} --mode long", "short or full"),
        ("{run} --seats random", "rotate or fixed"),
        ("{run} --rule hand=4", "Did you mean 'hand_size'?"),
        ("{run} --rule hand_size=9", "from 1 to 8"),
        ("{run} --rule count_hands=perhaps", "true or false"),
        ("{run} --rule laps", "NAME=VALUE"),
        ("{run} --mode full --rule mode=short", "set twice"),
        ("{run} --deck absent.csv", "no deck file absent.csv"),
        ("{run} --deck small.csv", "need 10 cards, and it has 1"),
        ("{run} --element kind", "Add --deck"),
        ("{run} --record small.csv", "already exists"),
        ("{run} --record absent/games.jsonl", "no folder absent"),
        ("replay", "record file"),
        ("replay absent.jsonl", "no record file"),
        ("replay small.csv", "not a game record"),
        ("replay small.csv --seed 1", "Leave out --seed"),
        ("replay --strategies greedy,random --game -1", "game's number"),
        ("strategies check absent.py", "no strategy file"),
    ],
)
def test_bad_input_exits_2_with_one_message(folder, words, message):
    small = "name,element,size\nImp,fire,1\n"
    (folder / "small.csv").write_text(small)
    ran = cli(*words.format(run=" ".join(RUN)).split())
    assert (ran.code, ran.out, ran.err.count("Error:")) == (2, "", 1)
    assert message in ran.err
    assert [path.read_text() for path in folder.iterdir()] == [small]


def test_a_failing_strategy_gives_a_command_that_shows_the_failure(folder):
    (folder / "my own.py").write_text(
        "import cardsim\n"
        "class Flawed(cardsim.Strategy):\n"
        "    limit: int = 0\n"
        "    def choose(self, view):\n"
        "        print('thinking')\n"
        "        assert view.target != self.limit\n"
        "        return view.legal_moves[0]\n"
    )
    lineup = "greedy,my own.py:Flawed:limit=31"
    ran = cli("run", "--strategies", lineup, "--rule", "hand_size=4", "--games", 500, "--jobs", 1)
    assert (ran.code, ran.out) == (2, "")
    message = ran.err[ran.err.index("Error:") :]
    assert "my own.py, line 6" in message
    again = cli(*shlex.split(message.split("To see it again: cardsim ")[1]))
    assert again.code == 2
    assert again.err.endswith(message)
    assert again.out.rstrip().endswith(" 31.")


def test_names_cannot_drive_the_terminal(folder):
    rows = "".join(f"[red]\x1b[2J{n},fire,{2 * n}\n" for n in range(10))
    (folder / "deck.csv").write_text("name,element,size\n" + rows)
    out = cli("replay", "--strategies", "greedy,random", "--deck", "deck.csv").out
    assert r"[red]\x1b[2J3" in out
    assert "\x1b" not in out


def test_strategies_are_listed_with_their_parameters_and_problems(folder):
    (folder / "strategies").mkdir()
    (folder / "strategies" / "outbid.py").write_bytes((EXAMPLES / "outbid.py").read_bytes())
    (folder / "strategies" / "broken.py").write_text("class Broken(:\n")
    out = cli("strategies").out
    for phrase in ("greedy (compiled; built in)", "outbid (batch", "margin=6.0", "SyntaxError"):
        assert phrase in out


def test_check_exits_1_only_if_a_check_fails(folder):
    good = (EXAMPLES / "patient.py").read_text()
    (folder / "good.py").write_text(good)
    (folder / "bad.py").write_text(good.replace("view.folds", "view.lays"))
    assert cli("strategies", "check", "good.py", "--games", 4).code == 0
    ran = cli("strategies", "check", "bad.py")
    assert (ran.code, ran.out.count("FAILED")) == (1, 1)


def test_the_headline_command_and_help_load_no_heavy_library():
    def imported(*words):
        lines = python("-X", "importtime", "-m", "cardsim", *words).err.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    modules = imported(*RUN, "--games", 10)
    assert "numba" in modules
    assert not modules & {"pandas", "matplotlib", "scipy.stats", "pyarrow"}
    assert not imported("--help") & {"numba", "numpy"}


ENDLESS = """
import cardsim, numpy
class Last(cardsim.CompiledStrategy):
    def choose(self, view):
        if view.round == 1:
            print("playing")
        for _ in range(10**6):
            view.random()
        return view.move(view.move_count - 1)
class Plain(cardsim.Strategy):
    def choose(self, view):
        print("playing", flush=True)
        return view.legal_moves[0]
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    ("name", "jobs"),
    [
        ("Plain", 1),
        *(
            pytest.param(*case, marks=pytest.mark.integration)
            for case in [("Last", 1), ("Last", 2), ("Plain", 2)]
        ),
    ],
)
def test_ctrl_c_stops_a_run_that_would_take_days(folder, name, jobs):
    (folder / "endless.py").write_text(ENDLESS)
    words = f"run --strategies endless.py:{name},random --mode full --games 1000000000"
    command = ["-u", "-m", "cardsim", *words.split(), "--jobs", str(jobs)]
    with started(*command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("playing" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            err = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "Stopped." in err
    assert "Traceback" not in err
