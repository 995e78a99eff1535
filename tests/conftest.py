import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_configure(config):
    # Keep the tests' compiled code, theirs and their subprocesses', out of the user's cache.
    os.environ["CARDSIM_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "kernels")
    os.environ.pop("CARDSIM_LANG", None)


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
