"""Streams that are closed or full, files that are in use, and other systems' habits."""

import errno
import os
import pickle
import shlex
import string
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, strategies as st

import cardsim
from cardsim._common import files, text
from cardsim._engine.compiling import jit
from tests.design.decks import renamed
from tests.platforms.comparison import differences
from tests.support import DECK_60, cli, python

RUN = "run --strategies greedy,random --games 100"
on_posix = pytest.mark.skipif(os.name == "nt", reason="it uses a POSIX shell")


def shell(command, **variables):
    whole = f"{shlex.quote(sys.executable)} -m cardsim {command}"
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", whole],
        capture_output=True,
        env=os.environ | variables,
        timeout=240,
    )


@on_posix
@pytest.mark.integration
@pytest.mark.parametrize(
    ("ending", "code", "told"),
    [
        (">&-", 2, "Standard output"),
        (">/dev/full", 2, "o space left"),
        ("<&- 2>&-", 0, ""),
        ("2>/dev/full", 0, ""),
    ],
)
def test_a_run_is_recorded_whatever_becomes_of_its_streams(folder, ending, code, told):
    ran = shell(f"{RUN} --deck {DECK_60} --record games.jsonl {ending}")
    assert (ran.returncode, told in ran.stderr.decode()) == (code, True)
    assert b"Traceback" not in ran.stderr
    assert len(list(cardsim.read_records("games.jsonl"))) == 100


@on_posix
@pytest.mark.integration
def test_plots_are_drawn_after_the_reader_of_the_result_has_left(folder):
    assert shell(f"{RUN} --out run | true").returncode == 2
    assert len(cardsim.load("run").games) == 100
    assert Path("run/plots/overview.png").exists()


def test_closed_input_leaves_a_game():
    ran = cli("play", "--strategies", "greedy", typed=None)
    assert (ran.code, "You left the game" in ran.out) == (0, True)


@on_posix
def test_redirected_output_is_utf_8_whatever_the_code_page():
    ran = shell("deck --deck нема.csv --lang uk; exit", PYTHONIOENCODING="cp1252")
    assert "нема.csv" in ran.stderr.decode()
    assert "колод" in shell("--help --lang uk", PYTHONIOENCODING="cp1252").stdout.decode()


def test_ctrl_c_while_cardsim_is_imported_gives_no_traceback():
    """It comes with the first module that cardsim imports."""
    code = """if True:
        import sys
        class Interrupting:
            def find_spec(self, name, *rest):
                if name not in ("cardsim", "cardsim.__main__"):
                    raise KeyboardInterrupt
        sys.meta_path.insert(0, Interrupting())
        from cardsim.__main__ import main
        main()
    """
    assert python("-c", code) == (130, "", "")


def test_switching_numba_off_is_explained():
    ran = python("-m", "cardsim", *RUN.split(), env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert (ran.code, ran.err.startswith("Error: NUMBA_DISABLE_JIT is set")) == (2, True)


def fill_the_disk(monkeypatch, suffix):
    real = Path.open

    def full(path, mode="r", *rest, **options):
        if path.suffix == suffix and "r" not in mode:
            raise OSError(errno.ENOSPC, "full")
        return real(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", full)


def test_a_report_shows_its_findings_when_its_page_cannot_be_written(folder, monkeypatch):
    fill_the_disk(monkeypatch, ".html")
    ran = cli("report", "--games", 100, "--players", "2..2")
    assert (ran.code, "o space left" in ran.err, "sample deck" in ran.out) == (2, True, True)


def test_one_output_that_fails_does_not_cost_the_other(folder, monkeypatch):
    rows = [f"Card {size}\tfire\t{size}" for size in range(2, 12)]
    Path("deck.tsv").write_text(
        "\n".join(["name\telement\tsize", "Dragon\tice\t1", "Imp\tice\t3", *rows])
    )
    fill_the_disk(monkeypatch, ".csv")
    flags = "--edits 1 --bold --games 2000 --keep 'Dragon >= Imp' --out new.csv --page page.html"
    ran = cli("balance", "--deck", "deck.tsv", *shlex.split(flags))
    assert (ran.code, bool(ran.out)) == (2, True)
    assert sorted(os.listdir()) == ["deck.tsv", "page.html"]


@on_posix
def test_a_run_whose_record_fills_the_disk_shows_the_games_that_it_holds(folder):
    import resource

    cli(*RUN.split(), "--record", "compiled.jsonl")  # Kernels are cached before the limit is set.
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, usual[1]))
    try:
        ran = cli(*RUN.split(), "--games", 5000, "--record", "g.jsonl")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert ran.code == 2
    assert ran.out.startswith(f"{len(list(cardsim.read_records('g.jsonl')))} games")


def hold_open(monkeypatch, name, tries):
    """As Windows refuses to replace a file that is open, after the first time."""
    real, count = Path.replace, iter(range(10**6))

    def replace(draft, path):
        if path.name == name and 0 < next(count) <= tries:
            problem = PermissionError(errno.EACCES, "in use")
            problem.winerror = 32
            raise problem
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", replace)


@pytest.mark.parametrize("tries", [3, 10**6])
def test_a_checkpoint_that_is_in_use_does_not_end_a_run(folder, monkeypatch, tries):
    monkeypatch.setattr("cardsim._analysis.simulate.plot_files", lambda results: {})
    monkeypatch.setattr("cardsim._running.resume.checkpoints._LAST_WAIT", 0.1)
    notes = []
    with monkeypatch.context() as held:
        hold_open(held, "checkpoint.json", tries)
        first = cardsim.simulate("greedy,random", 50, out="run", notes=notes.append).summary()
    assert ("resume.checkpoint_in_use" in [note.code for note in notes]) == (tries > 3)
    assert cardsim.load("run").summary() == first
    assert cardsim.simulate("greedy,random", 50, out="run", resume=True).summary() == first


def test_a_folder_that_forbids_writing_is_tried_once(folder, monkeypatch):
    tried = []

    def refuse(path, *rest, **options):
        tried.append(path)
        raise PermissionError(errno.EACCES, "denied")

    monkeypatch.setattr("os.open", refuse)
    monkeypatch.setattr("tempfile._os", type("Windows", (), vars(os) | {"name": "nt"}))
    monkeypatch.setattr("tempfile.TMP_MAX", 50)
    for check in (files.check_new_file, files.check_new_folder):
        with pytest.raises(cardsim.InputError, match="ermission"):
            check(Path("new"))
    assert len(tried) == 2


def test_what_a_file_manager_leaves_does_not_fill_a_folder(folder):
    for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._old"):
        Path(name).touch()
    files.check_new_folder(folder)
    Path(".notes").touch()
    with pytest.raises(cardsim.InputError, match="not empty"):
        files.check_new_folder(folder)


def test_a_pickled_deck_holds_no_path_of_one_system():
    deck = cardsim.load_deck(DECK_60)
    assert b"pathlib" not in pickle.dumps(deck)
    assert pickle.loads(pickle.dumps(deck))._origin == deck._origin


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("greedy,random", "greedy,random"),
        (r"C:\Карти\a-1.xlsx", r"C:\Карти\a-1.xlsx"),
        ("D&D.xlsx", '"D&D.xlsx"'),
        ("My cards", '"My cards"'),
        ("Dragon>=Imp", '"Dragon>=Imp"'),
        ("(a)^b|c;d", '"(a)^b|c;d"'),
        ('say "a&b"', '"say ""a&b"""'),
        ("My cards\\", '"My cards\\\\"'),
        ("$(calc) $env:X", '"`$(calc) `$env:X"'),
        ("a`b “c”", '"a``b `“c`”"'),
        ("%CMDCMDLINE:~-1%&calc", '"`%CMDCMDLINE:~-1`%&calc"'),
        ("Price, $ 10%", '"Price, $ 10%"'),
        ("", '""'),
    ],
)
def test_words_are_quoted_for_windows(monkeypatch, word, typed):
    monkeypatch.setattr(text, "os", type("Windows", (), {"name": "nt"}))
    assert text.shell_word(word) == typed


@on_posix
@given(st.lists(st.text(string.printable + "ї«\0\x1b\u2028"), min_size=1))
def test_a_command_splits_into_its_words(words):
    assert shlex.split(text.shell_command(words)) == words


def test_the_cache_drops_what_is_old_or_too_much_and_nothing_of_the_users(folder, monkeypatch):
    monkeypatch.setenv("CARDSIM_CACHE_DIR", str(folder))
    monkeypatch.setattr(jit, "_MOST_BYTES", 3500)
    paths = {name: jit.cache_file(name) for name in ("ancient", "old", "used", "recent", "new")}
    days = {paths["ancient"]: 100, paths["used"]: 30, paths["old"]: 20, paths["recent"]: 10}
    for path in [*days][1:]:
        jit._save(path, bytes(1000))
    days |= {folder / "my.kernel": 900, files.draft_in(folder): 1}
    for path, age in days.items():
        path.touch()
        os.utime(path, (0, time.time() - age * 86400))
    assert jit._read(paths["used"]) == bytes(1000)
    jit._save(paths["new"], bytes(1000))
    assert {*folder.iterdir()} == {folder / "my.kernel", *map(paths.get, ("used", "recent", "new"))}


def test_a_full_disk_leaves_nothing_in_the_cache(folder, monkeypatch):
    def write_some(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(Path, "write_bytes", write_some)
    notes = []
    monkeypatch.setattr(jit, "say_once", notes.append)
    jit._save(folder / "a.kernel", b"code")
    assert [note.code for note in notes] == ["game.cache_unwritable"]
    assert not os.listdir()


FAILING = """
import cardsim
class Failing(cardsim.Strategy):
    def prepare(self, deck, rules, players):
        self.is_changed = deck != cardsim.load_deck("deck.csv")
    def choose(self, view):
        if {} and view.round == 3 and view.target > 12:
            raise ValueError(view.hand)
        return view.legal_moves[-1]
"""


@pytest.mark.parametrize(
    ("command", "when"),
    [
        pytest.param(
            "balance --strategies failing.py --games 2000 --bold",
            "self.is_changed",
            marks=pytest.mark.integration,
        ),
        ("compare --strategies failing.py --games 200 --set Dragon.copies=2", "self.is_changed"),
        pytest.param(
            "train --against failing.py --mode full --games 20 --out new.json",
            "True",
            marks=pytest.mark.integration,
        ),
    ],
)
def test_the_way_to_replay_a_failure_inside_a_job_works(folder, monkeypatch, command, when):
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    cardsim.save_deck(renamed(cardsim.random_deck(20, high=100), ["Dragon"]), "deck.csv")
    Path("failing.py").write_text(FAILING.format(when))
    told = cli(*command.split(), "--deck", "deck.csv").err
    failure, advice = told.splitlines()[-2:]
    assert failure.startswith("Error: The strategy failing.py failed"), told
    assert failure in cli(*shlex.split(advice.partition("again: cardsim ")[2])).err


def test_the_comparison_of_platforms_notices_a_difference():
    native = {"a": [1, 0.5], "b": "x"}
    assert not differences(native, {"a": [1, 0.5 + 1e-15], "b": "x"})
    for other in ({"a": [2, 0.5], "b": "x"}, {"a": [1, 0.50001], "b": "x"}, {"a": [1, 0.5]}):
        assert differences(native, other)
