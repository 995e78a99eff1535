import os
import shutil

import pytest

from cardsim._engine.compiling import jit
from tests.support import ROOT, python

RUN = ("-m", "cardsim", "run", "--strategies", "greedy,random", "--games", "200")


@pytest.mark.parametrize(
    ("engine", "folder", "counting"),
    [
        ("lanes", "lanes", "games.tied_rounds += are_several(games.in_round)"),
        pytest.param(
            *("scalar", "scalar", "state.tied_rounds += count(state.in_round) > 1"),
            marks=pytest.mark.integration,
        ),
    ],
)
@pytest.mark.integration
def test_compiles_once_and_never_runs_stale_code(engine, folder, counting, tmp_path):
    shutil.copytree(ROOT / "cardsim", tmp_path / "cardsim")
    variables = {"CARDSIM_CACHE_DIR": str(tmp_path / "cache"), "CARDSIM_ENGINE": engine}
    options = {"cwd": tmp_path, "env": os.environ | variables}

    first, second = python(*RUN, **options), python(*RUN, **options)
    assert first.err.count("Compiling") == 1
    assert second.err == ""
    assert second.out == first.out
    assert "Tied rounds  0.0%" not in first.out

    # The driver's own file stays as it is: this is the edit that Numba's cache would miss.
    rules = tmp_path / "cardsim" / "_engine" / folder / "rounds.py"
    rules.write_text(rules.read_text().replace(counting, "pass"))
    assert "Tied rounds  0.0%" in python(*RUN, **options).out


def _successor(number):
    return number + 1


@pytest.mark.parametrize("damage", [b"", b"not a kernel" * 100])
def test_a_damaged_cache_file_is_replaced(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("CARDSIM_CACHE_DIR", str(tmp_path))
    assert jit.Kernel(_successor)(1) == 2
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage)
    assert jit.Kernel(_successor)(2) == 3
    assert path.read_bytes() != damage


def test_an_unwritable_cache_costs_only_time(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CARDSIM_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert jit.Kernel(_successor)(1) == 2
    assert "CARDSIM_CACHE_DIR" in capsys.readouterr().err


def test_the_digest_sees_subfolders_but_not_line_endings(tmp_path):
    file = tmp_path / "code" / "deep" / "down.py"
    file.parent.mkdir(parents=True)
    digests = []
    for content in (b"a = 1\nb = 2\n", b"a = 1\r\nb = 2\r\n", b"a = 1\nb = 3\n"):
        file.write_bytes(content)
        digests.append(jit.digest_sources("code", package=tmp_path))
    assert digests[0] == digests[1] != digests[2]


def test_a_folder_that_has_moved_is_not_digested_as_empty():
    with pytest.raises(FileNotFoundError, match="_moved"):
        jit.digest_sources("_game", "_moved")
