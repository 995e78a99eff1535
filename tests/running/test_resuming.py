"""Work that is stopped, in any way and at any moment, is finished as if it had not been."""

import errno
import functools
import importlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import cardsim
from cardsim._research.training.evolution import Evolution
from cardsim._running.resume import checkpoints
from cardsim._running.resume.fingerprints import fingerprint
from cardsim._strategies.builtin.learned import SHAPE, Learned
from cardsim._strategies.builtin.trained import TrainedWeights
from tests.support import DECK_60, cli, python, started

# The command, but with small parts, frequent checkpoints and no plots, to keep the tests quick.
HASTY = """
from cardsim._running.resume import checkpoints
from cardsim._running.parallel import dispatch
from cardsim._analysis.storage import parts
from cardsim._analysis.plots import files
checkpoints._INTERVAL_SECONDS, checkpoints._SHARE_OF_TIME, parts._USUAL_PART = 0, 1e9, 3000
dispatch._MAX_CHUNK = 500
files.draw = lambda results: {}
from cardsim._frontends.cli.main import main
main()
"""
STRATEGY = """
import cardsim, choices
class Mine(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[choices.INDEX]
"""


def hurry(monkeypatch):
    monkeypatch.setattr(checkpoints, "_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "_SHARE_OF_TIME", 1e9)
    monkeypatch.setattr("cardsim._analysis.storage.parts._USUAL_PART", 3000)
    monkeypatch.setattr("cardsim._running.parallel.dispatch._MAX_CHUNK", 500)
    monkeypatch.setattr("cardsim._analysis.plots.files.draw", lambda results: {})


@pytest.fixture
def hasty(folder, monkeypatch):
    hurry(monkeypatch)
    return folder


def files_in(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def games_saved(folder):
    try:
        return (json.loads((folder / checkpoints.FILE).read_bytes())["state"] or {"games": 0})[
            "games"
        ]
    except FileNotFoundError:
        return -1


@pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")
@pytest.mark.integration
def test_a_real_run_is_killed_again_and_again(hasty):
    words = ["run", "--strategies", "tactician,greedy,random", "--games", "90001", "--json"]
    unbroken = cli(*words, "--out", "unbroken")
    out = hasty / "broken"
    for stop, games in [
        (signal.SIGKILL, 0),
        (signal.SIGKILL, 1),
        (signal.SIGINT, 10_000),
        (signal.SIGTERM, 30_000),
        (signal.SIGKILL, 60_000),
    ]:
        command = ["-c", HASTY, *words, "--out", out, "--resume"]
        with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            while games_saved(out) < games and process.poll() is None:
                time.sleep(0.002)
            process.send_signal(stop)
            _, said = process.communicate()
        assert process.returncode == (-stop if stop == signal.SIGKILL else 130), said
        assert "is unfinished" in cli("plot", out).err
        if parts := sorted(out.glob("games.parquet/*")):
            assert pd.read_parquet(out / "games.parquet")["game"].tolist() == [
                *range(3000 * len(parts))
            ]
    assert python("-c", HASTY, *words, "--out", out, "--resume").out == unbroken.out
    assert files_in(out) == files_in(hasty / "unbroken")


def stop_at_write(monkeypatch, count, problem):
    """Every file reaches the disk through fsync."""
    writes, fsync = itertools.count(1), os.fsync

    def failing(file):
        if next(writes) == count:
            raise problem
        fsync(file)

    monkeypatch.setattr(os, "fsync", failing)


JOBS = {
    "run": "run --strategies tactician,random --precision 0.006 --out {}",
    "records": "run --strategies greedy,random --games 900 --record {0}/games.jsonl --out {0}",
    "tournament": "tournament --strategies greedy,random,child --games 1501 --out {}",
    "sequential": "tournament --strategies tactician:nerve=0.7,tactician --sequential --out {}",
    "sweep": "sweep --vary players=2,3 --vary laps=many,one --games 1200 --out {}",
    "train": "train --generations 17 --games 12 --out {}/policy.json",
    "network": "train --network --generations 17 --games 150 --out {}/policy.json",
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.integration
def test_a_full_disk_or_ctrl_c_loses_nothing(job, hasty, monkeypatch):
    for name in ("unbroken", "broken"):
        (hasty / name).mkdir()
    unbroken = cli(*JOBS[job].format("unbroken").split(), "--json")
    words = [*JOBS[job].format("broken").split(), "--json", "--resume"]
    full = OSError(errno.ENOSPC, "No space left on device")
    stops = 0
    for count, problem in [(1, full), (2, full), (7, full), (3, KeyboardInterrupt), (6, full)]:
        with monkeypatch.context() as patch:
            stop_at_write(patch, count, problem)
            ran = cli(*words)
        if not ran.code:
            break
        stops += 1
        assert ran.code == (2 if problem is full else 130)
        assert ("No space left" if problem is full else "--resume") in ran.err
    else:
        ran = cli(*words)
    assert stops >= 4
    assert (ran.code, ran.out) == (0, unbroken.out)
    assert files_in(hasty / "broken") == files_in(hasty / "unbroken")
    assert cli(*words).out == unbroken.out
    assert cli(*words, "--seed", 1).code == 2


def test_resuming_plays_only_what_is_left(hasty, monkeypatch):
    seen = set()  # A set, which is no part of the strategy's fingerprint.

    class Counted(cardsim.BatchStrategy):
        def choose(self, view):
            seen.add(len(seen))
            return view.move(0 * view.move_count)

    settings = {"strategies": [Counted, "random"], "games": 9000, "jobs": 1, "out": "run"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        stop_at_write(patch, 22, KeyboardInterrupt)
        cardsim.simulate(**settings)
    at_first = len(seen)
    cardsim.simulate(**settings, resume=True)
    assert 0 < len(seen) - at_first < at_first / 2


BEGUN = ["run", "--strategies=mine.py,random", "--deck=deck.csv", "--games=200", "--out=run"]


@pytest.fixture(scope="module")
def interrupted_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("interrupted")
    (folder / "mine.py").write_text(STRATEGY)
    (folder / "choices.py").write_text("INDEX = 0")
    cardsim.save_deck(cardsim.sample_deck(), folder / "deck.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        hurry(patch)
        stop_at_write(patch, 7, KeyboardInterrupt)
        assert cli(*BEGUN).code == 130
    return folder


@pytest.fixture
def begun(hasty, interrupted_folder):
    shutil.copytree(interrupted_folder, hasty, dirs_exist_ok=True)
    return BEGUN


def edit(name, old, new):
    return lambda folder: (folder / name).write_bytes(
        (folder / name).read_bytes().replace(old, new)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--seed", 1], "the seed was 0, and is now 1"),
        (["--games", 300], "the number of games was 200, and is now 300"),
        (["--rule", "laps=one"], "the rule laps was many, and is now one"),
        (["--strategies", "mine.py,greedy"], "was mine.py,random, and is now mine.py,greedy"),
        (["--record", "games.jsonl"], "seen from the folder, was not given"),
        (edit("mine.py", b"[choices", b"[-choices"), "the code of mine.py has been changed"),
        (edit("choices.py", b"0", b"-1"), "the code of mine.py has been changed"),
        (edit("deck.csv", b"Bull,fire,10", b"Bull,fire,9"), "is now Cinderhorn Bull,fire,9"),
        (edit("run/checkpoint.json", b'"goal": 200', b'"goal": 100'), "damaged"),
        (edit("run/checkpoint.json", b'"format": 2', b'"format": 3'), "Upgrade cardsim"),
    ],
)
def test_resuming_something_else_is_refused_and_the_difference_named(begun, hasty, change, message):
    if callable(change):
        change(hasty)
    before = files_in(hasty)
    flags = [] if callable(change) else change
    ran = cli(*(word for word in begun if word.partition("=")[0] not in flags), "--resume", *flags)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
    assert files_in(hasty) == before


def test_going_on_must_be_asked_for_and_may_use_other_cores(begun, hasty):
    assert "add --resume" in cli(*begun).err
    assert "command was run" in cli("sweep", "--vary=players=2", "--out=run", "--resume").err
    assert "Add the --out" in cli(*begun[:-1], "--resume").err
    (hasty / "run").rename("moved")
    assert cli(*begun, "--out=moved", "--resume", "--jobs=1").code == 0
    assert cardsim.load("moved").games.equals(cardsim.simulate("mine.py,random", 200).games)


def in_another_process(*words):
    return python("-m", "cardsim", *words, "--resume")


@pytest.mark.parametrize(
    "run", [cli, pytest.param(in_another_process, marks=pytest.mark.integration)]
)
def test_two_runs_cannot_write_one_folder(hasty, run):
    with checkpoints.checkpointed(hasty / "run", dict, resume=False):
        ran = run("run", "--strategies=greedy,random", "--games=10", "--out=run")
    assert (ran.code, "Another cardsim is writing" in ran.err) == (2, True)


@pytest.mark.integration
def test_a_class_in_a_script_is_known_by_its_code_not_by_the_script(hasty):
    script = """
import cardsim, sys
from cardsim._analysis.plots import files
files.draw = lambda results: {{}}
def helper(moves):
    return moves[{index}]
class Mine(cardsim.Strategy):
    def choose(self, view):
        return helper(view.legal_moves)
cardsim.simulate([Mine, "random"], 10, out="run", resume={resume})
"""
    ran = [
        python("-c", script.format(index=index, resume=resume))
        for index, resume in ((0, False), (0, True), (-1, True))
    ]
    assert [each.code for each in ran] == [0, 0, 1]
    assert "the code of Mine has been changed" in ran[2].err


@pytest.mark.parametrize("line", ["import outer", "from outer import INDEX"])
def test_an_edit_to_any_module_that_a_strategy_imports_is_noticed(folder, monkeypatch, line):
    monkeypatch.syspath_prepend(folder)
    Path("inner.py").write_text("INDEX = 0")
    Path("outer.py").write_text("from inner import INDEX")
    Path("whole.py").write_text(
        STRATEGY.replace("import cardsim, choices", f"import cardsim\n{line}")
    )
    with mock.patch.dict("sys.modules"):
        strategy = importlib.import_module("whole").Mine()
        before = fingerprint(strategy)
        assert fingerprint(strategy) == before
        Path("inner.py").write_text("INDEX = -1")
        assert fingerprint(strategy) != before


@pytest.mark.parametrize(
    ("name", "low", "is_refused"),
    [
        ("master", 1, True),
        ("learned", 1000, True),
        ("tactician", -9, True),
        ("tactician", 1000, False),
    ],
)
def test_a_built_in_that_has_been_improved_finishes_no_older_run(hasty, name, low, is_refused):
    cardsim.save_deck(cardsim.random_deck(low=low, high=low + 9), "deck.csv")
    words = ("run", f"--strategies={name},greedy", "--deck=deck.csv", "--games=4", "--out=run")
    with mock.patch.object(checkpoints, "revision", return_value=""):
        assert cli(*words).code == 0
    assert (f"{name} has been changed" in cli(*words, "--resume").err) == is_refused


def test_a_run_that_fails_at_once_leaves_no_folder(hasty):
    class Broken(cardsim.Strategy):
        def choose(self, view):
            raise ValueError

    with pytest.raises(cardsim.StrategyError):
        cardsim.simulate([Broken, "random"], 10, out="run")
    assert not list(hasty.iterdir())


def closed_over(weights):
    return lambda observations, masks: weights


class Model:
    def __init__(self, weights):
        self.layers = [{"weights": weights}]

    def __call__(self, observations, masks):
        return self.layers


@pytest.mark.parametrize(
    "hold",
    [
        closed_over,
        lambda weights: functools.partial(max, weights),
        Model,
        lambda weights: Model(weights).__call__,
    ],
)
def test_weights_are_noticed_however_a_policy_holds_them(hold):
    found = [fingerprint(cardsim.envs.policy_strategy(hold(np.full(3, n)))) for n in (1, 1, 2)]
    assert found[0] == found[1] != found[2]


def test_a_retrained_policy_file_is_noticed():
    trained = [
        Learned.holding({"short": TrainedWeights(np.full(SHAPE, weight), {})})
        for weight in (1.0, 1.0, 2.0)
    ]
    found = list(map(fingerprint, trained))
    assert found[0] == found[1] != found[2]


BEGUN_EARLIER = {
    "run": "run --strategies tactician,greedy --games 600",
    "tournament": "tournament --strategies greedy,random --games 600",
    "sweep": "sweep --vary players=2,3 --games 300",
}


@pytest.mark.parametrize(("number", "job"), [*((1, job) for job in BEGUN_EARLIER), (2, "sweep")])
def test_work_begun_by_an_earlier_release_is_finished(number, job, hasty):
    """These folders are never regenerated. A new format adds one."""
    shutil.copytree(Path(__file__).parent / f"checkpoint-format-{number}" / job, "begun")
    assert checkpoints.read_checkpoint(hasty / "begun")[1]
    words = [*BEGUN_EARLIER[job].split(), "--deck", DECK_60, "--json"]
    resumed = cli(*words, "--out", "begun", "--resume")
    # Another SciPy may have rounded the stored intervals' last digit differently.
    read = functools.partial(json.loads, parse_float=lambda text: round(float(text), 9))
    resumed, unbroken = read(resumed.out), read(cli(*words).out)
    if job == "sweep":  # The points that it had finished lack a measure that is newer than they.
        unbroken["rows"] = [row for row in unbroken["rows"] if row["measure"] != "real_choices"]
    if (number, job) == (1, "sweep"):
        # The points that it had finished keep their intervals, which were worked out another way.
        for row in unbroken["rows"]:
            if row["players"] == 2 and row["measure"] in ("rounds", "minutes", "lead_changes"):
                row |= {end: pytest.approx(row[end], rel=0.02) for end in ("low", "high")}
    assert resumed == unbroken


@pytest.mark.parametrize("sample", ["train", "trained"])
def test_a_training_of_an_earlier_release_is_finished_or_known_to_be(sample, hasty):
    shutil.copytree(Path(__file__).parent / "checkpoint-format-1" / sample, "begun")
    seen = []
    request = {"generations": 6, "games": 12, "start": "learned", "deck": DECK_60}
    if sample == "trained":
        policy = json.loads(Path("begun/policy.json").read_bytes())
        expected = [each["win_share"] for each in policy["modes"]["short"]["training"]["scores"]]
    else:
        # Another processor's linear algebra draws other candidates, so this run is told the merits.
        saved = json.loads(Path("begun/policy.json.checkpoint/checkpoint.json").read_bytes())
        merits, learn = iter(saved["state"]["merits"]), Evolution._learn
        with mock.patch.object(Evolution, "_learn", lambda s, c, m: learn(s, c, next(merits, m))):
            expected = cardsim.train(**request).scores().win_share.tolist()
    resumed = cardsim.train(**request, out="begun/policy.json", resume=True, progress=seen.append)
    # Three generations were saved, and a finished policy needs none.
    assert [each.done for each in seen[:1]] == ([3 * 32 * 12] if sample == "train" else [])
    assert resumed.scores().win_share.tolist() == expected
    assert [each.name for each in (hasty / "begun").iterdir()] == ["policy.json"]


def test_a_switch_that_a_checkpoint_lacks_was_at_its_default(hasty):
    shutil.copytree(Path(__file__).parent / "checkpoint-format-1" / "run", "begun")
    words = [*BEGUN_EARLIER["run"].split(), "--deck", DECK_60, "--out", "begun", "--resume"]
    assert "at_cap was unfinished, and is now count" in cli(*words, "--rule", "at_cap=count").err
    assert cli(*words, "--rule", "at_cap=unfinished").code == 0


def test_a_strategy_that_holds_rules_or_a_deck_has_the_fingerprint_that_it_had():
    strategy = cardsim.make_strategy("greedy")
    from_file = cardsim.load_deck(DECK_60).with_die(["speed"])
    strategy.held = cardsim.Rules(laps="one"), cardsim.random_deck(10), from_file
    assert fingerprint(strategy) == (
        "b81095a24e6d291c285a31e89530bbd22ebedc0f8451417fcbee97b11a6af6d2"
    )
