"""Listing every strategy that can be named. Files in ./strategies/ are read, and never run."""

import ast
import contextlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from cardsim._common import Data, InputError

from . import drop_ins
from .api.base import KINDS, BaseStrategy, is_strategy_class
from .api.parameters import Parameter
from .lookup import BUILT_IN, find_class, installed


def catalogue() -> list[Data]:
    """In the order that names are looked up. What fails to load is listed with its problem."""
    entries = [_describe(name, "built in", cls) for name, cls in BUILT_IN.items()]

    @contextlib.contextmanager
    def listing_failure(name: str, source: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problem = error.message
            entries.append(
                {"name": name, "source": source, "problem": problem, "problem_code": problem.code}
            )

    for name, entry_point in installed().items():
        if name not in BUILT_IN:
            with listing_failure(name, entry_point.value):
                entries.append(_describe(name, entry_point.value, find_class(name)))
    taken = {entry["name"] for entry in entries}
    for path in drop_ins.folder_files():
        with listing_failure(path.stem, str(path)):
            classes = _outlines(path)
            has_short_name = len(classes) == 1 and path.stem not in taken
            for cls in classes:
                name = path.stem if has_short_name else f"{path}:{cls.__name__}"
                entries.append(_describe(name, str(path), cls))
    return entries


def _outlines(path: Path) -> list[type[BaseStrategy]]:
    """Classes with the docstrings and parameters of a file's strategies, and none of their code."""
    known: dict[str, type] = {kind.__name__: kind for kind in KINDS}
    # The file comes after its helpers, which may hold its base classes.
    for file, content in reversed(drop_ins.read_source(path).contents.items()):
        try:
            statements = ast.parse(content, file).body
        except (SyntaxError, ValueError) as problem:
            raise drop_ins.failed_to_load(path, problem) from None
        outlines = []
        for statement in statements:
            if isinstance(statement, ast.ClassDef):
                names = [ast.unparse(base).rpartition(".")[2] for base in statement.bases]
                bases = tuple(known[name] for name in names if name in known)
                with contextlib.suppress(TypeError):  # The bases do not go together.
                    known[statement.name] = type(statement.name, bases, _members(statement))
                    outlines.append(known[statement.name])
    return list(filter(is_strategy_class, outlines))


def _members(definition: ast.ClassDef) -> Data:
    """A parameter is left out unless it is written with plain values."""
    members: Data = {"__doc__": ast.get_docstring(definition), "__annotations__": {}}
    if any(ast.unparse(line).endswith("compiled") for line in definition.decorator_list):
        members["_kind"] = "compiled"
    for line in definition.body:
        with contextlib.suppress(ValueError, TypeError):
            match line:
                case ast.FunctionDef(name="choose"):
                    members["choose"] = None
                case ast.AnnAssign(
                    target=ast.Name(name), annotation=kind, value=ast.expr() as value
                ):
                    members[name] = _default(value)
                    members["__annotations__"][name] = _kind(kind)
                case ast.Assign(targets=[ast.Name(name)], value=value) if name[0] != "_":
                    members[name] = _default(value)
    return members


def _default(value: ast.expr) -> Any:
    if isinstance(value, ast.Call) and ast.unparse(value.func).endswith("parameter"):
        keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in value.keywords}
        return Parameter(*map(ast.literal_eval, value.args), **keywords)
    return ast.literal_eval(value)


def _kind(annotation: ast.expr) -> Any:
    if isinstance(annotation, ast.Subscript) and ast.unparse(annotation.value).endswith("Literal"):
        return Literal[ast.literal_eval(annotation.slice)]
    return {"int": int, "float": float, "bool": bool, "str": str}.get(ast.unparse(annotation))


def _describe(name: str, source: str, cls: type[BaseStrategy]) -> Data:
    return {
        "name": name,
        "kind": cls._kind,
        "source": source,
        "description": " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split()),
        "parameters": [
            {
                "name": key,
                "default": parameter.default,
                "allowed": parameter.allowed,
                "help": parameter.help,
            }
            for key, parameter in cls._parameters.items()
        ],
    }
