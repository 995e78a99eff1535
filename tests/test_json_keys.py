"""The keys of each command's JSON are a promise. json-keys.txt only ever gains lines."""

import json
from pathlib import Path

import pytest

from tests.support import DECK_60, cli
from tests.test_public_surface import commands

PINNED = Path(__file__).with_name("json-keys.txt").read_text("utf-8").splitlines()
# Each list ends with the command whose JSON is pinned.
COMMANDS = {
    "run": ["run --strategies greedy,random --games 10"],
    "tournament": ["tournament --strategies greedy,random --sequential"],
    "replay": ["replay --strategies greedy,random"],
    "plot": ["tournament --strategies greedy,random --games 10 --out stored", "plot stored"],
    "deck": ["deck"],
    "report": ["report --games 1000"],
    "cards": ["cards --games 1000"],
    "compare": ["compare --set laps=one --games 1000"],
    "sweep": ["sweep --vary players=2,3 --games 100"],
    "balance": [f"balance --deck {DECK_60.name} --edits 4 --bold --games 40000"],
    "fit": ["fit --players 2 --minutes 8..12 --child-wins 0.1 --games 1000"],
    "train": ["train --against greedy --generations 1 --games 10 --out new.json"],
    "review": [
        "run --strategies random,random --games 1 --record g.jsonl",
        "review g.jsonl --games 300",
    ],
    "tune": ["tune tactician --games 10 --generations 1"],
    "strategies": ["strategies"],
    "check": ["strategies check greedy --games 2"],
}
# Their keys are the user's own names.
BY_NAME = {"deck.elements", "tournament.equilibrium", "sweep.vary"}


def keys_in(data, path):
    if isinstance(data, list):
        return {key for each in data for key in keys_in(each, f"{path}[]")} or {path}
    if isinstance(data, dict) and path not in BY_NAME:
        return {key for name, each in data.items() for key in keys_in(each, f"{path}.{name}")}
    return {path.removesuffix("[]")}


def keys_of(name):
    Path(DECK_60.name).write_bytes(DECK_60.read_bytes())
    outputs = [cli(*command.split(), "--json").out for command in COMMANDS[name]]
    return keys_in(json.loads(outputs[-1]), name)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.integration] * (n == "review")) for n in COMMANDS]
)
def test_the_keys_are_those_that_are_pinned(name, folder):
    assert keys_of(name) == {line for line in PINNED if line.startswith(f"{name}.")}


def test_every_command_with_json_is_pinned():
    with_json = [
        path
        for path, command in commands()
        if any("--json" in each.opts for each in command.params)
    ]
    assert {path.split()[-1] for path in with_json} == set(COMMANDS)
