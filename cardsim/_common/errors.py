"""The errors that a user is meant to read."""

import difflib
import numbers
import sysconfig
import traceback
from collections.abc import Iterable

from cardsim._common.messages import Message
from cardsim._common.version import PACKAGE


class WordedError(Exception):
    """`message` has the code and values. Text, as a strategy may raise, is a message as it is."""

    @property
    def message(self) -> Message:
        return vars(self).get("_message") or Message("common.text", text=super().__str__())

    def __init__(self, *args: object) -> None:
        if args and isinstance(args[0], Message):
            self._message, args = args[0], (str(args[0]), *args[1:])
        super().__init__(*args)

    def __str__(self) -> str:
        """Worded afresh: it may have been raised in a worker that does not know the reader."""
        return str(self.message)


class InputError(WordedError, ValueError):
    """Something given to cardsim cannot be used. The message names the cause and the fix."""


class StrategyError(WordedError, RuntimeError):
    """A strategy raised, made an illegal move or could not be compiled.

    `game` is the number of the game it happened in, or None if no game had begun.
    """

    def __init__(self, message: str | Message, game: int | None = None) -> None:
        super().__init__(message)
        self.game = game


class CancelledError(WordedError):
    """A job stopped because its `cancel` event was set."""


def input_error(code: str, /, **values: object) -> InputError:
    return InputError(Message(code, **values))


def suggestion(typed: str, known: Iterable[str]) -> Message | None:
    """A sentence that offers the nearest known word, if any is near."""
    by_lower_case = {word.lower(): word for word in known}
    nearest = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return Message("common.did_you_mean", nearest=by_lower_case[nearest[0]]) if nearest else None


def whole_number(
    what: Message | str, value: object, lowest: int, highest: int | None = None
) -> int:
    """`value` as an int, or an InputError that says which numbers `what` takes."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= lowest and (highest is None or number <= highest):
            return number
    code = "common.whole_number_from" if highest is None else "common.whole_number_between"
    raise input_error(code, what=what, lowest=lowest, highest=highest, given=repr(value))


def describe_exception(problem: BaseException) -> str:
    """What a user's code raised and where, in one line that needs no traceback."""
    kind = type(problem).__name__
    if isinstance(problem, SyntaxError):
        return f"{kind}: {problem.msg} ({problem.filename}, line {problem.lineno})"
    text = f"{kind}: {problem}" if str(problem) else kind
    libraries = (str(PACKAGE), sysconfig.get_path("stdlib"), "<frozen")
    for frame in reversed(traceback.extract_tb(problem.__traceback__)):
        if not frame.filename.startswith(libraries) and "site-packages" not in frame.filename:
            # Code that came by pickle, or was typed in, has no file.
            place = f"in {frame.name}" if frame.filename.startswith("<") else frame.filename
            return f"{text} ({place}, line {frame.lineno})"
    return text


def old_suggestion(typed: str, known: Iterable[str]) -> str:
    return f" {found}" if (found := suggestion(typed, known)) else ""
