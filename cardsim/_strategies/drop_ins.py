"""Strategy files: loading one, and finding those in ./strategies/."""

import ast
import builtins
import functools
import hashlib
import importlib.machinery
import importlib.util
import linecache
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim._common import (
    Files,
    InputError,
    Message,
    describe_exception,
    explaining_read_errors,
    input_error,
    suggestion,
)

from .api.base import BaseStrategy, is_strategy_class

FOLDER = Path("strategies")
_PREFIX = "_cardsim_drop_in_"
_sources: dict[str, "Source"] = {}


@dataclass(frozen=True)
class Source:
    """A strategy file and its helpers as they were read, so that they can be run anywhere."""

    path: str
    contents: Files  # By path.
    helpers: dict[str, dict[str, str]]  # By the importer's path and the name imported.

    def of_helper(self, path: str) -> "Source":
        reached = [path]
        for file in reached:
            reached += [helper for helper in self.helpers[file].values() if helper not in reached]
        return Source(
            path,
            {file: self.contents[file] for file in reached},
            {file: self.helpers[file] for file in reached},
        )


def read_source(path: Path) -> Source:
    source = Source(str(path.resolve()), {}, {})
    with explaining_read_errors(
        path,
        Message("strategy.no_file", "There is no strategy file {path}. Check the path.", path=path),
    ):
        _read_with_helpers(Path(source.path), source)
    return source


def failed_to_load(path: Path | str, problem: BaseException) -> InputError:
    return input_error(
        "strategy.file_failed",
        "The strategy file {path} failed to load: {cause}",
        path=path,
        cause=describe_exception(problem),
    )


def run_source(source: Source, shown_as: Path | None = None) -> types.ModuleType:
    """Run a strategy file as a module with a private name, once for each content it has.

    A helper module beside it is loaded the same way, so that two folders' `helpers.py` never mix.
    All is compiled from source, as Python's bytecode cache can miss a quick edit.
    """
    identity = repr((source.path, sorted(source.contents.items())))
    name = _PREFIX + hashlib.sha256(identity.encode()).hexdigest()[:16]
    if name not in sys.modules:
        sys.modules[name] = module = types.ModuleType(name)
        module.__file__ = source.path
        _sources[name] = source
        # Python 3.15 warns when a traceback passes through a module that has no loader.
        loader = importlib.machinery.SourceFileLoader(name, source.path)
        module.__spec__ = importlib.machinery.ModuleSpec(name, loader, origin=source.path)
        # What reads its source must get this text, though the file be edited, or far away.
        lines = importlib.util.decode_source(source.contents[source.path]).splitlines(True)
        linecache.cache[source.path] = 0, None, lines, source.path
        hook = functools.partial(_import, source)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": hook}
        try:
            code = compile(source.contents[source.path], source.path, "exec", dont_inherit=True)
            exec(code, vars(module))
        except (Exception, SystemExit) as problem:
            del sys.modules[name], _sources[name]
            if isinstance(problem, InputError):
                raise
            raise failed_to_load(shown_as or source.path, problem) from problem
    return sys.modules[name]


def _helper(importer: Path, name: str) -> Path | None:
    """The file beside a strategy that an import means. It never hides a library."""
    path = importer.parent / f"{name}.py"
    if name in sys.stdlib_module_names or name == "cardsim" or "." in name or not path.is_file():
        return None
    libraries = [folder for folder in sys.path if Path(folder).name.endswith("-packages")]
    return None if importlib.machinery.PathFinder.find_spec(name, libraries) else path.resolve()


def _import(importer: Source, name: str, *rest: Any, **keywords: Any) -> types.ModuleType:
    if helper := importer.helpers[importer.path].get(name):
        return run_source(importer.of_helper(helper))
    return builtins.__import__(name, *rest, **keywords)


def _read_with_helpers(path: Path, source: Source) -> None:
    source.contents[str(path)] = content = path.read_bytes()
    source.helpers[str(path)] = {}
    for name in imported_names(content):
        if helper := _helper(path, name):
            source.helpers[str(path)][name] = str(helper)
            if str(helper) not in source.contents:
                _read_with_helpers(helper, source)


def imported_names(content: bytes) -> Iterator[str]:
    """Of all that may be modules, in a function too. A relative name starts with its dots."""
    for node in ast.walk(_parsed(content)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            home = "." * node.level + (node.module or "")
            yield home
            yield from (home + "." * bool(node.module) + alias.name for alias in node.names)


def _parsed(source: bytes) -> ast.Module:
    """Empty for a file with a syntax error, which running it will report."""
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def loaded_files() -> dict[str, Source]:
    """The files that a worker may need before it can unpickle a strategy, by module name."""
    return dict(_sources)


def classes_in(path: Path) -> dict[str, type[BaseStrategy]]:
    module = run_source(read_source(path), path)
    classes = {
        name: value
        for name, value in vars(module).items()
        if is_strategy_class(value) and value.__module__ == module.__name__
    }
    if not classes:
        raise input_error(
            "strategy.none_in_file",
            "{path} holds no strategy. Define a class with a choose method, derived from "
            "cardsim.Strategy, cardsim.BatchStrategy or cardsim.CompiledStrategy.",
            path=path,
        )
    return classes


def class_in(path: Path, name: str | None) -> type[BaseStrategy]:
    classes = classes_in(path)
    if name is None and len(classes) == 1:
        return next(iter(classes.values()))
    if name is None:
        raise input_error(
            "strategy.several_in_file",
            "{path} holds several strategies. Name one: {choices:or}.",
            path=path,
            choices=[f"{path}:{class_name}" for class_name in classes],
        )
    if name not in classes:
        raise input_error(
            "strategy.not_in_file",
            "{path} has no strategy {name!r}. {hint} It holds: {known}.",
            path=path,
            name=name,
            hint=suggestion(name, classes),
            known=list(classes),
        )
    return classes[name]


def folder_files() -> list[Path]:
    return sorted(path for path in FOLDER.glob("*.py") if not path.name.startswith(("_", ".")))


def class_names(path: Path) -> list[str]:
    """The classes with a base that a file defines, found without running it."""
    try:
        statements = _parsed(path.read_bytes()).body
    except OSError:
        return []
    return [
        statement.name
        for statement in statements
        if isinstance(statement, ast.ClassDef) and statement.bases
    ]
