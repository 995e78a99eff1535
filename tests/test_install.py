"""The package works as users get it: installed, and run from somewhere else."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.integration


def call(*words, **options):
    return subprocess.run(
        [str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True, **options
    ).stdout


def test_the_headline_command_works_from_a_wheel_and_from_a_git_url(tmp_path):
    call(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    call(programs / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    for source in (*tmp_path.glob("cardsim-*.whl"), f"git+{ROOT.as_uri()}"):
        call(programs / "pip", "install", "--quiet", source)
        words = ["run", "--strategies", "greedy,random", "--games", "100000", "--json"]
        summary = json.loads(call(programs / "cardsim", *words, cwd=tmp_path))
        assert summary["strategies"][0]["low"] > 0.7
        call(programs / "pip", "uninstall", "--quiet", "--yes", "cardsim")
