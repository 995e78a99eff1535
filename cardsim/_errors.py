"""The errors that a user is meant to read."""

import difflib
import numbers
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Something given to cardsim cannot be used. The message names the cause and the fix."""


class StrategyError(RuntimeError):
    """A strategy raised, made an illegal move or could not be compiled.

    `game` is the number of the game it happened in, or None if no game had begun.
    """

    def __init__(self, message: str, game: int | None = None) -> None:
        super().__init__(message)
        self.game = game


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    by_lower_case = {word.lower(): word for word in known}
    nearest = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, or an InputError that says which numbers `name` takes."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= lowest and (highest is None or number <= highest):
            return number
    allowed = f"of {lowest} or more" if highest is None else f"from {lowest} to {highest}"
    raise InputError(f"{name} must be a whole number {allowed}, not {value!r}.")


def describe_exception(problem: BaseException) -> str:
    """What a user's code raised and where, in one line that needs no traceback."""
    kind = type(problem).__name__
    if isinstance(problem, SyntaxError):
        return f"{kind}: {problem.msg} ({problem.filename}, line {problem.lineno})"
    text = f"{kind}: {problem}" if str(problem) else kind
    libraries = (str(Path(__file__).parent), sysconfig.get_path("stdlib"), "<frozen")
    for frame in reversed(traceback.extract_tb(problem.__traceback__)):
        if not frame.filename.startswith(libraries) and "site-packages" not in frame.filename:
            # Code that came by pickle, or was typed in, has no file.
            place = f"in {frame.name}" if frame.filename.startswith("<") else frame.filename
            return f"{text} ({place}, line {frame.lineno})"
    return text
