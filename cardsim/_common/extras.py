"""Importing a library that only one of cardsim's extras installs."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """Its message holds the command that installs what is missing."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as problem:
        raise MissingExtraError(
            f"This needs {problem.name}, which is not installed. "
            f'In your clone of cardsim, run: pip install ".[{extra}]"',
            name=problem.name,
        ) from None
