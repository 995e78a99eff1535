"""One mistake is told with flags on the command line, and with keywords in Python."""

import json
import pickle
import re

import pytest

import cardsim
from cardsim._common.messages import worded
from cardsim._common.messages.language import translation
from tests.support import cli

PAIR = "greedy,random"
FLAWED = """import cardsim
class Flawed(cardsim.Strategy):
    def choose(self, view):
        return view.legal_moves[99]
"""


@pytest.fixture
def files(folder):
    (folder / "flawed.py").write_text(FLAWED)
    (folder / "empty").mkdir()
    (folder / "begun").mkdir()
    (folder / "begun" / "checkpoint.json").write_text("{}")
    record = json.loads(cardsim.replay(PAIR).to_json())
    (folder / "bare.jsonl").write_text(json.dumps(record | {"deck": None}))
    return folder


@pytest.mark.parametrize(
    ("command", "flag", "call", "keyword"),
    [
        (
            f"run --strategies {PAIR} --resume",
            "Add the --out that",
            lambda: cardsim.simulate(PAIR, resume=True),
            "Add the out= that",
        ),
        (
            f"run --strategies {PAIR} --out begun",
            "add --resume.",
            lambda: cardsim.simulate(PAIR, out="begun"),
            "add resume=True.",
        ),
        ("plot empty", "with --out.", lambda: cardsim.load("empty"), "with out=."),
        (
            "replay bare.jsonl",
            "with --deck.",
            lambda: list(cardsim.read_records("bare.jsonl")),
            "with deck=.",
        ),
        (
            "run --strategies flawed.py,greedy --seed 4",
            "cardsim replay --strategies flawed.py,greedy --seed 4 --game 0",
            lambda: cardsim.simulate("flawed.py,greedy", seed=4),
            "cardsim.replay(strategies, game=0, seed=4)",
        ),
    ],
)
def test_a_mistake_names_the_flag_or_the_keyword(files, command, flag, call, keyword):
    said = cli(*command.split()).err
    assert flag in said
    assert not re.search(r"\w=", said)
    with pytest.raises((cardsim.InputError, cardsim.StrategyError)) as caught:
        call()
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.message == caught.value.message
    assert keyword in str(error)
    assert "--" not in str(error).replace(str(files), "")
    assert said.endswith(f"Error: {worded(error.message, 'flag')}\n")


def test_a_table_that_no_flags_can_make_is_told_as_a_call():
    class Hasty(cardsim.Strategy):
        def choose(self, view):
            return None

    with pytest.raises(cardsim.StrategyError) as caught:
        cardsim.simulate([Hasty, "greedy"], 2, seed=4)
    assert "cardsim.replay(strategies, game=0, seed=4)" in worded(caught.value.message, "flag")


def test_a_problem_in_json_has_its_code_beside_it(files):
    (check,) = json.loads(cli("strategies", "check", "flawed.py", "--json").out)["checks"]
    assert (check["passed"], check["problem_code"]) == (False, "research.check_failed")
    assert "To see it again: cardsim replay --strategies" in check["problem"]
    assert "cardsim.replay(" in cardsim.check_strategy("flawed.py")[0].problem

    (files / "strategies").mkdir()
    (files / "strategies" / "broken.py").write_text("class Broken(:\n")
    broken = json.loads(cli("strategies", "--json").out)["strategies"][-1]
    assert broken["problem_code"] == "strategy.file_failed"
    assert "SyntaxError" in broken["problem"]


def test_an_error_that_nobody_reads_is_never_worded(monkeypatch):
    translation.cache_clear()
    monkeypatch.setitem(translation.__wrapped__.__globals__, "read_catalogue", None)
    with pytest.raises(cardsim.InputError) as caught:
        cardsim.make_strategy("greedi")
    assert caught.value.message.code == "strategy.unknown"
