"""Naming strategies and their parameters."""

import re
import sys
from pathlib import Path
from typing import Literal

import pytest

import cardsim
from cardsim._strategies.api.base import name_of
from cardsim._strategies.listing import catalogue
from cardsim._strategies.lookup import split_lineup
from tests.support import PlainRandom

SOURCE = """
from __future__ import annotations
from typing import Literal
import cardsim

class Mine(cardsim.Strategy):
    depth: int = cardsim.parameter(2, low=1, high=9)
    weight: float = 0.5
    bold: bool = False
    style: Literal["calm", "wild"] = "calm"

    def choose(self, view):
        return view.legal_moves[0]
"""


@pytest.fixture
def mine(folder):
    (folder / "strategies").mkdir()
    (folder / "strategies" / "my_file.py").write_text(SOURCE)
    return folder / "strategies" / "my_file.py"


@pytest.mark.parametrize("name", ["my_file", "Mine", "strategies/my_file.py", "{path}:Mine"])
def test_a_drop_in_is_found_with_typed_parameters(mine, name):
    spec = name.format(path=mine) + ":depth=3,weight=2.0,bold=true,style=wild"
    strategy = cardsim.make_strategy(spec)
    assert repr(strategy) == "Mine(depth=3, weight=2.0, bold=True, style='wild')"
    assert name_of(strategy) == spec


def test_commas_separate_strategies_and_also_parameters():
    assert split_lineup("a:x=1,y=2, b,c.py:C:z=3,d") == ["a:x=1,y=2", "b", "c.py:C:z=3", "d"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gredy", "Did you mean 'greedy'?"),
        ("my_fil", "Did you mean 'my_file'?"),
        ("my_file:deep=1", "no parameter 'deep'. Did you mean 'depth'?"),
        ("my_file:depth=0", "a whole number from 1 to 9, not 0"),
        ("my_file:depth=1.5", "a whole number from 1 to 9, not '1.5'"),
        ("my_file:weight=nan", "must be a number"),
        ("my_file:bold=maybe", "true or false"),
        ("my_file:style=odd", "calm or wild"),
        ("my_file:depth", "NAME=VALUE"),
        ("my_file:depth=1,depth=2", "set twice"),
        ("greedy:x=1", "It has no parameters"),
        ("absent.py:Mine", "no strategy file absent.py"),
        ("strategies/my_file.py:Main", "Did you mean 'Mine'?"),
    ],
)
def test_a_bad_name_says_what_is_wrong(mine, spec, message):
    with pytest.raises(cardsim.InputError, match=re.escape(message)):
        cardsim.make_strategy(spec)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def broken(:\n", "SyntaxError.*line 1"),
        ("\nimport no_such_module\n", "ModuleNotFoundError.*line 2"),
        ("x = 1\n", "holds no strategy"),
        (SOURCE + "class Other(Mine): pass\n", "bad.py:Mine or bad.py:Other"),
    ],
)
def test_a_bad_file_says_what_is_wrong(folder, source, message):
    (folder / "bad.py").write_text(source)
    with pytest.raises(cardsim.InputError, match=message):
        cardsim.make_strategy("bad.py")


def test_an_edited_file_is_loaded_afresh_and_hides_no_module(folder):
    for depth in (2, 3):
        (folder / "random.py").write_text(SOURCE.replace("(2,", f"({depth},"))
        assert cardsim.make_strategy("random.py").depth == depth
    assert hasattr(sys.modules["random"], "shuffle")


def test_an_entry_point_is_found_before_a_drop_in(mine, folder, monkeypatch):
    info = folder / "site" / "plug_in-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: plug-in\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[cardsim.strategies]\nmy_file = tests.support:PlainRandom\n"
    )
    monkeypatch.syspath_prepend(folder / "site")
    assert type(cardsim.make_strategy("my_file")) is PlainRandom


def test_parameters_are_inherited_and_checked_in_python():
    class Parent(PlainRandom):
        depth: int = cardsim.parameter(2, low=1)
        style: Literal["calm", "wild"] = "calm"

    class Child(Parent):
        depth = 5

    assert (Child().depth, name_of(Child(style="wild"))) == (5, "Child:style=wild")
    for wrong in (0, True, "3", 2.0):
        with pytest.raises(cardsim.InputError, match="depth"):
            Child(depth=wrong)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.integration
def test_helpers_of_one_name_in_two_folders_never_mix(folder, jobs):
    def write(version, index):
        (folder / version).mkdir(exist_ok=True)
        (folder / version / "helpers.py").write_text("from constants import INDEX")
        (folder / version / "constants.py").write_text(f"INDEX = {index}")
        source = SOURCE.replace("[0]", "[helpers.INDEX]") + "import helpers"
        (folder / version / "mine.py").write_text(source)

    def first_share():
        results = cardsim.simulate(["old/mine.py", "new/mine.py"], 200, jobs=jobs)
        return results.win_rates()["win_share"].iloc[0]

    write("old", 0)
    write("new", -1)
    assert first_share() < 0.3
    write("new", 0)
    assert first_share() == 0.5


def test_a_file_with_the_name_of_a_built_in_is_named_by_its_path(mine, capsys):
    mine.rename(mine.with_name("master.py"))
    assert "search" in cardsim.make_strategy("master")._parameters
    assert f"give its path: {Path('strategies/master.py')}" in capsys.readouterr().err
    assert cardsim.make_strategy("strategies/master.py:depth=3").depth == 3
    kinds = {entry["name"]: entry["kind"] for entry in catalogue()}
    assert (kinds["master"], kinds[f"{Path('strategies/master.py')}:Mine"]) == ("compiled", "plain")


def test_listing_runs_no_file(mine):
    mine.write_text(SOURCE + "\nopen('ran', 'w').close()\n")
    (entry,) = (entry for entry in catalogue() if entry["name"] == "my_file")
    listed = {each["name"]: (each["default"], each["allowed"]) for each in entry["parameters"]}
    assert not Path("ran").exists()
    loaded = cardsim.make_strategy("my_file")._parameters
    assert listed == {name: (each.default, each.allowed) for name, each in loaded.items()}
    assert Path("ran").exists()


@pytest.mark.parametrize(
    ("spec", "search", "rival"),
    [
        ("response:to=strategies/my_file.py", 1000, "strategies/my_file.py"),
        ("response:to=master,search=5", 5, "master"),
        ("response:to=master:search=5", 1000, "master:search=5"),
        ("response:search=5,to=my_file:depth=3,bold=true", 5, "my_file:depth=3,bold=true"),
    ],
)
def test_a_rival_keeps_its_own_parameters_and_the_name_can_be_read_back(mine, spec, search, rival):
    for name in (spec, name_of(cardsim.make_strategy(spec))):
        response = cardsim.make_strategy(name)
        assert (response.search, name_of(response.rival)) == (search, rival)


@pytest.mark.parametrize(("rival", "count"), [("tactician", 0), ("tactician:nerve=2", 1)])
@pytest.mark.integration
def test_a_response_whose_rival_is_not_there_says_so(rival, count):
    notes = []
    cardsim.simulate(["response:search=2,to=tactician", rival], 2, notes=notes.append)
    assert [note.code for note in notes].count("running.rival_absent") == count
