import compileall
import gc
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
# The workers take files in this order. With the slowest first, they end together.
SLOWEST_FILES = [
    "tests/game/test_lanes.py",
    "tests/research/test_positions.py",
    "tests/strategies/test_views.py",
    "tests/design/report/test_advice.py",
    "tests/frontends/cli/test_languages.py",
    "tests/frontends/workbench/test_figures.py",
    "tests/design/test_balance.py",
    "tests/design/test_tiers.py",
    "tests/strategies/test_kinds.py",
    "tests/strategies/test_built_in.py",
    "tests/design/test_sweep.py",
    "tests/running/test_resuming.py",
    "tests/strategies/test_master.py",
    # These start worker processes, which are kept for the next test. The last two end them.
    "tests/strategies/test_lookup.py",
    "tests/strategies/test_building_on.py",
    "tests/frontends/envs/test_observations.py",
    "tests/strategies/test_failures.py",
    "tests/running/test_joblib.py",
]
SLOWEST_INTEGRATION_FILES = [
    "tests/test_docs.py",
    "tests/test_install.py",
    "tests/game/test_portable.py",
    "tests/test_notebooks.py",
    "tests/research/test_network_training.py",
    "tests/frontends/workbench/test_browser.py",
    "tests/research/test_review.py",
    "tests/running/test_cluster.py",
    "tests/game/test_cache.py",
    *SLOWEST_FILES,
]

# No test depends on the clock, on chance, or on what an earlier run found.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Keep the tests' compiled code, theirs and their subprocesses', out of the user's cache.
    os.environ["CARDSIM_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "kernels")
    os.environ.pop("CARDSIM_LANG", None)
    # Every core has a worker already, so NumPy's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # By default, a tenth of the time goes on searching Numba's objects for garbage.
    gc.set_threshold(100_000)
    # A shell's background job ignores Ctrl-C, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    is_whole_suite = config.args_source != config.ArgsSource.ARGS
    if is_whole_suite and config.getoption("numprocesses") and not hasattr(config, "workerinput"):
        compile_before_workers_start()


def compile_before_workers_start():
    # Where PYTHONDONTWRITEBYTECODE is set, every subprocess would parse the package again.
    compileall.compile_dir(ROOT / "cardsim", quiet=2)
    processes = [
        subprocess.Popen([sys.executable, "-m", "tests.compiling", group], cwd=ROOT)
        for group in ("scalar_engine", "network_and_lanes")
    ]
    if any([process.wait() for process in processes]):  # noqa: C419 (Both must end.)
        pytest.exit("tests/compiling.py failed, as shown above.")


def pytest_collection_modifyitems(config, items):
    is_integration = config.getoption("markexpr") == "integration"
    slowest = SLOWEST_INTEGRATION_FILES if is_integration else SLOWEST_FILES

    def place(item):
        file = item.nodeid.partition("::")[0]
        return slowest.index(file) if file in slowest else len(slowest)

    items.sort(key=place)


def pytest_collection_finish():
    gc.freeze()  # What has been imported is never garbage.


@pytest.fixture(autouse=True)
def same_picked_seeds(monkeypatch):
    """An environment or the workbench picks a seed if it is given none."""
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need chromium on the PATH."
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)
