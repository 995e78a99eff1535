"""Help, and the ways in which flags may be typed or mistyped."""

import dataclasses

import pytest

from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.cli.parsing import READING_FLAGS
from tests.support import cli


def test_help_groups_the_commands_and_begins_with_the_workbench():
    shown = cli("--help").out
    designing, studying = shown.split("Designing a deck:")[1].split("Studying strategies:")
    assert designing.split()[0] == "workbench"
    assert studying.split()[0] == "run"
    assert cli().out == cli("-h").out == shown


def test_a_commands_own_flags_come_first_and_those_that_read_the_deck_last():
    shown = cli("fit", "--help").out
    marks = ["--out FILE", "shared with other", "--seed N", "Goals:", "--minutes L", "How to read"]
    places = [shown.index(mark) for mark in [*marks, "--encoding"]]
    assert places == sorted(places)
    assert "Цілі:" in cli("--lang", "uk", "fit", "-h").out


def test_every_choice_about_reading_a_deck_has_a_flag():
    assert {*READING_FLAGS, "to_fill"} == {field.name for field in dataclasses.fields(Choices)}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rnu --games 5", "No such command 'rnu'. Did you mean 'run'?"),
        ("strategies chek", "Did you mean 'check'?\nFor help: cardsim strategies --help"),
        ("cards --gams 5", "No such option: --gams. Did you mean '--games'?"),
        ("run --players 3", "follows from --strategies"),
        ("cards --games", "--games needs a value"),
        ("cards --json=yes", "--json takes no value"),
        ("cards --tolerance wide", "Invalid value for --tolerance"),
        ("balance --step 1 --step 2", "--step: It is given twice"),
        ("sweep --vary players", "Write NAME=VALUE"),
        ("sweep", "--vary is needed"),
        ("tune", "STRATEGY is needed"),
        ("compare a.csv b.csv c.csv", "extra argument (c.csv)"),
    ],
)
def test_a_mistyped_command_is_explained(words, message):
    ran = cli(*words.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_a_value_or_a_file_may_begin_with_a_hyphen(folder):
    assert cli("deck", "--random=12", "--low", "-5", "--out", "-cards.csv").code == 0
    assert "12 cards" in cli("deck", "--", "-cards.csv").out


def test_the_last_value_still_overrides():
    ran = cli("deck", "--random", 9, "--random", 12)
    assert (ran.code, "12 cards" in ran.out) == (0, True)
    assert "Only the last, 12, is used" in ran.err


def test_the_same_value_twice_is_no_doubt_unless_it_is_a_list():
    assert cli("deck", "--random", 9, "--random", 9).err == ""
    ran = cli("run", "--strategies", "greedy", "--strategies", "greedy")
    assert "--strategies greedy,greedy" in ran.err
