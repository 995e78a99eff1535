"""Every strategy that can be named here, described."""

import inspect
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cardsim._common.errors import InputError
from cardsim._strategies import drop_ins
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.lookup import BUILT_IN, NEWCOMERS, find_class, installed


def catalogue() -> list[dict[str, Any]]:
    """In the order that names are looked up. What fails to load is listed with its problem."""
    hidden = {*installed(), *(path.stem for path in drop_ins.folder_files())} & {*NEWCOMERS}
    built_in = {name: cls for name, cls in BUILT_IN.items() if name not in hidden}
    entries = [_describe(name, "built in", cls) for name, cls in built_in.items()]
    for name, entry_point in installed().items():
        if name not in built_in:
            entries += _guarded(
                name, entry_point.value, partial(_installed, name, entry_point.value)
            )
    taken = {entry["name"] for entry in entries}
    for path in drop_ins.folder_files():
        if drop_ins.may_hold_strategies(path):
            entries += _guarded(path.stem, str(path), partial(_in_file, path, taken))
    return entries


def _installed(name: str, source: str) -> Iterator[dict[str, Any]]:
    yield _describe(name, source, find_class(name))


def _in_file(path: Path, taken: set[str]) -> Iterator[dict[str, Any]]:
    classes = drop_ins.classes_in(path)
    for class_name, cls in classes.items():
        has_short_name = len(classes) == 1 and path.stem not in taken
        yield _describe(path.stem if has_short_name else f"{path}:{class_name}", str(path), cls)


def _guarded(
    name: str, source: str, describe: Callable[[], Iterator[dict[str, Any]]]
) -> list[dict[str, Any]]:
    try:
        return list(describe())
    except InputError as problem:
        told = problem.message
        return [{"name": name, "source": source, "problem": told, "problem_code": told.code}]


def _describe(name: str, source: str, cls: type[BaseStrategy]) -> dict[str, Any]:
    return {
        "name": name,
        "kind": cls._kind,
        "source": source,
        "description": " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split()),
        "parameters": [
            {"name": key, "default": each.default, "allowed": each.allowed, "help": each.help}
            for key, each in cls._parameters.items()
        ],
    }
