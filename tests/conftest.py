import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SLOWEST_FILES = [
    "tests/game/test_lanes.py",
    "tests/strategies/test_built_in.py",
    "tests/strategies/test_views.py",
    "tests/game/test_against_reference.py",
    "tests/strategies/test_kinds.py",
]


def pytest_configure(config):
    # Keep the tests' compiled code, theirs and their subprocesses', out of the user's cache.
    os.environ["CARDSIM_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "kernels")
    os.environ.pop("CARDSIM_LANG", None)
    is_whole_suite = config.args_source != config.ArgsSource.ARGS
    if is_whole_suite and config.getoption("numprocesses") and not hasattr(config, "workerinput"):
        from tests.compiling import compile_side_by_side

        compile_side_by_side()


def pytest_collection_modifyitems(items):
    """The workers take files in this order. With the slowest first, they end together."""

    def place(item):
        file = item.nodeid.partition("::")[0]
        return SLOWEST_FILES.index(file) if file in SLOWEST_FILES else len(SLOWEST_FILES)

    items.sort(key=place)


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
