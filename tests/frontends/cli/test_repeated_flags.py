"""No flag is dropped for being repeated."""

import pytest

from tests.support import cli
from tests.test_public_names import commands


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=lambda each: str(each)[:30])
def test_a_second_value_is_refused_or_pointed_out(path, command):
    singles = [each for each in command.params if each.opts[0].startswith("--")]
    for flag in (each.opts[0] for each in singles if not (each.is_flag or each.multiple)):
        one, two = ("uk", "en") if flag == "--lang" else "12"
        told = cli(*path.split()[1:], flag, one, f"{flag}={two}", "--help").err
        twice = f"{flag} takes one value, but was given {one} and {two}"
        assert f"{flag} 1,2" in told or twice in told


def test_the_last_value_still_overrides():
    ran = cli("deck", "--random", 9, "--random", 12)
    assert (ran.code, "12 cards" in ran.out) == (0, True)
    assert "Only the last, 12, is used" in ran.err


def test_the_same_value_twice_is_no_doubt_unless_it_is_a_list():
    assert cli("deck", "--random", 9, "--random", 9).err == ""
    ran = cli("run", "--strategies", "greedy", "--strategies", "greedy")
    assert "--strategies greedy,greedy" in ran.err
