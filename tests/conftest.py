import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_configure(config):
    # Keep the tests' compiled code, theirs and their subprocesses', out of the user's cache.
    os.environ["CARDSIM_CACHE_DIR"] = str(ROOT / ".pytest_cache" / "kernels")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
