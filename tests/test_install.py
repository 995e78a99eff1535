"""The package works as users get it: installed, and run from somewhere else."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import ROOT, cli

HEADLINE = ("run", "--strategies", "greedy,random", "--games", "100000", "--json")
DATA = {
    "learned.json",
    "master.json",
    "py.typed",
    "sample-deck.csv",
    "__init__.pyi",
    "_common/messages/uk.po",
    "_document/page.html",
    "_document/page.css",
    "_frontends/workbench/screens/cards.html",
    "_frontends/workbench/static/grid.js",
}
# Where a library's name for pip is not its name in Python.
DISTRIBUTIONS = {"PIL": "pillow", "distributed": "dask", "pyspiel": "open_spiel"}


def imported_libraries():
    modules = set()
    for path in (ROOT / "cardsim").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=names):
                    modules |= {each.name for each in names}
                case ast.ImportFrom(module=module, level=0):
                    modules.add(module)
                case ast.Call(func=ast.Name(id="require"), args=[ast.Constant(value=module), _]):
                    modules.add(module)
    roots = {module.partition(".")[0] for module in modules} - {"cardsim", *sys.stdlib_module_names}
    return {DISTRIBUTIONS.get(root, root) for root in roots}


def test_the_libraries_declared_are_those_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    used = ("dask", "openspiel", "pettingzoo", "workbench")
    declared = project["dependencies"] + [each for name in used for each in extras[name]]
    names = {re.match(r"[\w-]+", each)[0].replace("-", "_") for each in declared}
    assert names == imported_libraries()


def call(*words, cwd=None, **variables):
    # A path to the sources would hide what the install lacks.
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment = kept | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [str(word) for word in words], capture_output=True, text=True, cwd=cwd, env=environment
    )
    assert done.returncode == 0, done.stderr
    return done


def tracked(*folders):
    return set(call("git", "ls-files", *folders, cwd=ROOT).stdout.splitlines())


def figures(output):
    summary = json.loads(output)
    return [summary[name] for name in ("strategies", "seats", "rounds", "turns")]


@pytest.fixture(scope="module")
def expected():
    return figures(cli(*HEADLINE).out)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Those of a new virtual environment."""
    venv = tmp_path_factory.mktemp("venv")
    call(sys.executable, "-m", "venv", venv)
    return venv / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture(scope="module")
def built(programs, tmp_path_factory):
    """A folder with the sdist and the wheel made from that, from a clone that has been used."""
    clone = tmp_path_factory.mktemp("clone")
    for name in tracked():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    for stray in ("my-deck.csv", "results/run.json", "cardsim/__pycache__/plots.pyc"):
        (clone / stray).parent.mkdir(exist_ok=True)
        (clone / stray).touch()
    call(programs / "pip", "install", "build")
    call(programs / "python", "-m", "build", cwd=clone)
    return clone / "dist"


@pytest.fixture(scope="module")
def wheel(built):
    (path,) = built.glob("*.whl")
    return path


def install(programs, source):
    call(programs / "pip", "uninstall", "--yes", "cardsim")
    call(programs / "pip", "install", "--no-compile", source)


@pytest.mark.integration
def test_the_wheel_holds_the_package_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert names >= {f"cardsim/{name}" for name in DATA}
    assert names == tracked("cardsim")


@pytest.mark.integration
def test_the_sdist_holds_the_repository_and_nothing_else(built):
    (path,) = built.glob("*.tar.gz")
    with tarfile.open(path) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names == tracked() | {"PKG-INFO"}


@pytest.mark.integration
def test_a_git_url_installs_and_two_first_runs_share_a_cache(programs, expected, tmp_path):
    install(programs, f"git+{ROOT.as_uri()}")
    cache = tmp_path / "cache"

    def run():
        return call(programs / "cardsim", *HEADLINE, cwd=tmp_path, CARDSIM_CACHE_DIR=cache)

    with ThreadPoolExecutor() as threads:
        firsts = [threads.submit(run) for _ in range(2)]
    for first in firsts:
        assert "Compiling" in first.result().stderr
        assert "cannot be kept" not in first.result().stderr
        assert figures(first.result().stdout) == expected
    later = run()
    assert (figures(later.stdout), later.stderr) == (expected, "")
    assert {path.suffix for path in cache.rglob("*") if path.is_file()} == {".kernel"}


@pytest.mark.integration
@pytest.mark.skipif(os.name == "nt", reason="a folder's mode does not stop writing on Windows")
def test_a_wheel_runs_where_nothing_can_be_written(programs, wheel, expected, tmp_path):
    install(programs, wheel)
    # Root obeys the modes of files only once it gives up this capability.
    obeying = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    obeying *= os.geteuid() == 0
    (package,) = programs.parent.glob("lib/*/site-packages/cardsim")
    home = {"HOME": tmp_path, "XDG_CACHE_HOME": tmp_path, "CARDSIM_CACHE_DIR": ""}
    call("chmod", "-R", "a-w", programs.parent, tmp_path)
    try:
        assert subprocess.run([*obeying, "touch", package / "new"], capture_output=True).returncode
        done = call(*obeying, programs / "cardsim", *HEADLINE, cwd=tmp_path, **home)
    finally:
        call("chmod", "-R", "u+w", programs.parent, tmp_path)
    assert figures(done.stdout) == expected
    assert "Set CARDSIM_CACHE_DIR" in done.stderr
