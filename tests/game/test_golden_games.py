"""What a seed gives is a promise. If one of these changes, so has every user's stored result.

Each file starts with the command that wrote it.
"""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import DECK_60, cli

GOLDEN = sorted(Path(__file__).with_name("golden").glob("*.txt"))


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.stem)
def test_seed_gives_the_same_game(path, folder):
    shutil.copy(DECK_60, folder)
    command, expected = path.read_text(encoding="utf-8").split("\n", 1)
    assert cli(*shlex.split(command)[2:]).out == expected


def test_golden_games_cover_the_rare_turns_of_play():
    told = "".join(path.read_text(encoding="utf-8") for path in GOLDEN)
    for phrase in ("Tie-break", "last card", "own pile", "sits out", "Unfinished", "die's number"):
        assert phrase in told
