"""What an expression can stand for while it is translated. Only a `Slot` is there in the game."""

import ast
import inspect
from collections.abc import MutableMapping
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from .sources import Definition


@dataclass(frozen=True)
class Slot:
    number: int


@dataclass(frozen=True)
class Known:
    """A Python object: a literal, a global, a module, the strategy or the view."""

    value: Any


@dataclass(frozen=True)
class Pack:
    """A tuple that need not be made, if it is only unpacked or gone through."""

    items: tuple["Meaning", ...]


@dataclass(frozen=True)
class Function:
    node: Definition
    signature: inspect.Signature
    home: FunctionType  # Itself, or the function that it lies in.
    outer: MutableMapping[str, "Meaning"]  # The variables around it, by name.


@dataclass(frozen=True)
class Bound:
    """A method, with its first argument."""

    function: "Meaning"
    owner: "Meaning"


@dataclass(frozen=True)
class Generator:
    """Its code is written out wherever it is gone through."""

    function: Function
    arguments: dict[str, "Meaning"]
    is_reusable: bool  # As a range is.


@dataclass(frozen=True)
class InAnyOrder:
    """Items whose order does not matter to the loop that they are given to."""

    items: "Meaning"


@dataclass(frozen=True)
class Super:
    owner: Known
    after: type


Meaning = Slot | Known | Pack | Function | Bound | Generator | InAnyOrder | Super
ITEMS = "_items"  # The argument of a comprehension.
NONE = Known(None)
NOTHING = Known(0)  # For what is never read. It takes less code than None.


def gets_used_up(meaning: Meaning) -> bool:
    return isinstance(meaning, Generator) and not meaning.is_reusable


def own_nodes(node: ast.AST) -> list[ast.AST]:
    """All inside it, but for the insides of inner functions and comprehensions."""
    nodes = list(ast.iter_child_nodes(node))
    for inner in nodes:  # It grows meanwhile.
        if hasattr(inner, "generators"):
            nodes += _walrus_targets(inner)
        elif not isinstance(inner, Definition):
            nodes += ast.iter_child_nodes(inner)
    return nodes


def _walrus_targets(comprehension: ast.AST) -> list[ast.Name]:
    """They are variables of the function that it lies in."""
    return [node.target for node in ast.walk(comprehension) if isinstance(node, ast.NamedExpr)]


def assigned_names(nodes: Any) -> list[str]:
    """Once for each assignment."""
    return [
        node.id if isinstance(node, ast.Name) else node.name
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]


def as_generator_function(node: Any) -> ast.FunctionDef:
    """A comprehension. As in Python, it is given what its first loop goes through."""
    is_dict = isinstance(node, ast.DictComp)
    item = ast.Tuple([node.key, node.value], ast.Load()) if is_dict else node.elt
    statement: ast.stmt = ast.Expr(ast.Yield(item))
    for loop in reversed(node.generators):
        for test in reversed(loop.ifs):
            statement = ast.If(test, [statement], [])
        items = ast.Name(ITEMS, ast.Load()) if loop is node.generators[0] else loop.iter
        statement = ast.For(loop.target, items, [statement], [])
    definition: Any = ast.parse(f"def comprehension({ITEMS}): ...").body[0]
    definition.body = [ast.Nonlocal(assigned_names(_walrus_targets(node))), statement]
    return ast.fix_missing_locations(ast.copy_location(definition, node))  # type: ignore[no-any-return]
