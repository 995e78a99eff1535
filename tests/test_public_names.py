"""What is public is described, and the examples need nothing else."""

import ast

import pytest

import cardsim
from tests.support import ROOT, cli
from tests.translations import commands


@pytest.mark.parametrize("module", [cardsim, cardsim.plots, cardsim.envs])
def test_every_public_name_has_a_docstring(module):
    assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []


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
