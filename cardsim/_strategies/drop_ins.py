"""Strategy files: loading one, and finding those in ./strategies/."""

import ast
import hashlib
import sys
import types
from pathlib import Path

from cardsim._contract.base import BaseStrategy, is_strategy_class
from cardsim._errors import InputError, describe_exception, suggestion

FOLDER = Path("strategies")
_PREFIX = "_cardsim_drop_in_"


def load_file(path: Path) -> types.ModuleType:
    """Run a strategy file as a module with a private name, once for each content it has.

    It is compiled from source each time, as Python's bytecode cache can miss a quick edit.
    """
    try:
        source = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"There is no strategy file {path}. Check the path.") from None
    except OSError as problem:
        raise InputError(f"Cannot read the strategy file {path}: {problem.strerror}.") from None
    resolved = path.resolve()
    name = _PREFIX + hashlib.sha256(bytes(resolved) + b"\0" + source).hexdigest()[:16]
    if name not in sys.modules:
        sys.modules[name] = module = types.ModuleType(name)
        module.__file__ = str(resolved)
        # Last, so that a helper beside the file can be imported but can hide no other module.
        if str(resolved.parent) not in sys.path:
            sys.path.append(str(resolved.parent))
        try:
            exec(compile(source, resolved, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as problem:
            del sys.modules[name]
            raise InputError(
                f"The strategy file {path} failed to load: {describe_exception(problem)}"
            ) from problem
    return sys.modules[name]


def loaded_files() -> dict[str, Path]:
    """The files that a worker may need before it can unpickle a strategy, by module name."""
    return {
        name: Path(str(module.__file__))
        for name, module in list(sys.modules.items())
        if name.startswith(_PREFIX)
    }


def classes_in(path: Path) -> dict[str, type[BaseStrategy]]:
    module = load_file(path)
    classes = {
        name: value
        for name, value in vars(module).items()
        if is_strategy_class(value) and value.__module__ == module.__name__
    }
    if not classes:
        raise InputError(
            f"{path} holds no strategy. Define a class with a choose method, derived from "
            "cardsim.Strategy, cardsim.BatchStrategy or cardsim.CompiledStrategy."
        )
    return classes


def class_in(path: Path, name: str | None) -> type[BaseStrategy]:
    classes = classes_in(path)
    if name is None and len(classes) == 1:
        return next(iter(classes.values()))
    if name is None:
        choices = " or ".join(f"{path}:{each}" for each in classes)
        raise InputError(f"{path} holds several strategies. Name one: {choices}.")
    if name not in classes:
        raise InputError(
            f"{path} has no strategy {name!r}.{suggestion(name, classes)} "
            f"It holds: {', '.join(classes)}."
        )
    return classes[name]


def folder_files() -> list[Path]:
    return sorted(path for path in FOLDER.glob("*.py") if not path.name.startswith(("_", ".")))


def class_names(path: Path) -> list[str]:
    """The classes with a base that a file defines, found without running it."""
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return []
    return [each.name for each in statements if isinstance(each, ast.ClassDef) and each.bases]


def may_hold_strategies(path: Path) -> bool:
    """False for a helper module or a script, which should not be run just to be listed."""
    try:
        return b"class " in path.read_bytes()
    except OSError:
        return True
