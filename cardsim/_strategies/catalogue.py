"""Every strategy that can be named here, described."""

import contextlib
import inspect
from collections.abc import Iterator
from typing import Any

from cardsim._common.errors import InputError
from cardsim._strategies import drop_ins
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.lookup import BUILT_IN, find_class, installed


def catalogue() -> list[dict[str, Any]]:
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
    for path in filter(drop_ins.may_hold_strategies, drop_ins.folder_files()):
        with listing_failure(path.stem, str(path)):
            classes = drop_ins.classes_in(path)
            has_short_name = len(classes) == 1 and path.stem not in taken
            for class_name, cls in classes.items():
                name = path.stem if has_short_name else f"{path}:{class_name}"
                entries.append(_describe(name, str(path), cls))
    return entries


def _describe(name: str, source: str, cls: type[BaseStrategy]) -> dict[str, Any]:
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
