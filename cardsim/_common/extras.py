"""Importing a library that only one of cardsim's extras installs."""

import importlib
from types import ModuleType

from cardsim._common.errors import WordedError
from cardsim._common.messages import Message


class MissingExtraError(WordedError, ImportError):
    """Its message holds the command that installs what is missing."""


def require(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as problem:
        error = MissingExtraError(
            Message(
                "common.missing_extra",
                "This needs {name}, which is not installed. In your clone of cardsim, run: pip "
                'install ".[{extra}]"',
                name=problem.name,
                extra=extra,
            )
        )
        error.name = problem.name
        raise error from None
