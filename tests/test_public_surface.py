"""What is public is a promise, so it changes only on purpose.

public-surface.txt lists it. A line may be added; once released, none may go. A function's line may
only gain parameters that have defaults, at its end.
"""

import ast
import dataclasses
import importlib
import inspect
import runpy
from pathlib import Path

import pytest
import typer

import cardsim
from cardsim._frontends.cli.main import make_app
from cardsim._strategies.lookup import BUILT_IN
from tests.support import ROOT, cli

PINNED = Path(__file__).with_name("public-surface.txt").read_text("utf-8").splitlines()
# These are made by cardsim and only read by its users, so their constructors are private.
NOT_CONSTRUCTED = runpy.run_path(str(ROOT / "docs" / "conf.py"))["MADE_FOR_YOU"]


def signature(function):
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return str(whole.replace(parameters=bare, return_annotation=whole.empty))


def unordered(lines):
    """The order of keyword-only parameters means nothing to a caller."""
    parts = (line.removesuffix(")").partition("*, ") for line in lines)
    return {(start, *sorted(keywords.split(", "))) for start, _, keywords in parts}


def members(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("cardsim")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    names |= (
        {field.name for field in dataclasses.fields(cls)}
        if dataclasses.is_dataclass(cls)
        else set()
    )
    for name in sorted(name for name in names if not name.startswith("_")):
        member = inspect.getattr_static(cls, name, None)
        yield name + (signature(member) if inspect.isfunction(member) else "")


def lines_of(module):
    for name in module.__all__:
        thing, full_name = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isclass(thing):
            is_made = name not in NOT_CONSTRUCTED and inspect.isfunction(thing.__init__)
            yield full_name + (signature(thing) if is_made else "")
            yield from (f"{full_name}.{member}" for member in members(thing))
        else:
            yield full_name + (signature(thing) if callable(thing) else "")
        assert thing.__doc__, name


def commands(command=None, path="cardsim"):
    command = command or typer.main.get_command(make_app())
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{path} {name}")


def flag_lines():
    for path, command in commands():
        for parameter in command.params:
            yield from (f"{path} {flag}" for flag in parameter.opts)
    for name, strategy in BUILT_IN.items():
        yield f"strategy {name}"
        yield from (f"strategy {name}:{parameter}" for parameter in strategy._parameters)


def test_the_names_and_flags_are_those_that_are_pinned():
    found = [*lines_of(cardsim), *lines_of(cardsim.plots), *lines_of(cardsim.envs), *flag_lines()]
    pinned = [line for line in PINNED if not line.startswith("cardsim.openspiel")]
    assert unordered(found) == unordered(pinned)


@pytest.mark.integration
def test_the_openspiel_names_are_those_that_are_pinned():
    found = lines_of(importlib.import_module("cardsim.openspiel"))
    assert set(found) == {line for line in PINNED if line.startswith("cardsim.openspiel")}


def test_no_other_module_is_public():
    paths = (ROOT / "cardsim").iterdir()
    modules = {
        path.stem for path in paths if path.suffix in ("", ".py") and path.name[0] not in "_."
    }
    assert modules == {"envs", "openspiel", "plots"}


def test_experiments_and_example_strategies_use_only_what_is_public():
    for path in (*ROOT.glob("experiments/*.py"), *ROOT.glob("strategies/*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = [getattr(node, "module", None) or "", getattr(node, "name", None) or ""]
            assert not any(name.startswith("cardsim._") for name in names), path


@pytest.mark.parametrize("path", [path for path, _ in commands()])
def test_every_help_has_an_example(path):
    shown = cli(*path.split()[1:], "--help").out
    assert "Example" in shown
    assert f"  {path} " in shown or f"  {path}\n" in shown
