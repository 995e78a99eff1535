"""The errors that a user is meant to read."""

import contextlib
import difflib
import errno
import numbers
import os
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from typing import Any

from cardsim._common.messages import Message
from cardsim._common.messages.language import VARIABLE, known, languages, speaking
from cardsim._common.version import PACKAGE

_CAUSES = {
    errno.EACCES: Message("common.permission_denied", "Permission denied"),
    errno.EPERM: Message("common.permission_denied", "Permission denied"),
    errno.EISDIR: Message("common.is_a_directory", "Is a directory"),
    errno.ENOTDIR: Message("common.not_a_directory", "Not a directory"),
    errno.ENOENT: Message("common.no_such_path", "No such file or directory"),
    errno.ENOSPC: Message("common.disk_full", "No space left on device"),
    errno.EROFS: Message("common.read_only", "Read-only file system"),
    errno.ENAMETOOLONG: Message("common.name_too_long", "File name too long"),
}


class WordedError(Exception):
    """`message` has the code and values. Text, as a strategy may raise, is a message as it is."""

    @property
    def message(self) -> Message:
        """The error as a `Message`, with its code and values."""
        return vars(self).get("_message") or Message(
            "common.text", "{text}", text=super().__str__()
        )

    def __init__(self, *args: object) -> None:
        if args and isinstance(args[0], Message):
            self._message = args[0]
        super().__init__(*args)

    @property
    def args(self) -> tuple[Any, ...]:
        """Worded only when asked for, so that an error which is caught reads no catalogue."""
        return tuple(str(each) if isinstance(each, Message) else each for each in super().args)

    @args.setter
    def args(self, args: tuple[Any, ...]) -> None:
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


def input_error(code: str, english: str, plural: str | None = None, /, **values: Any) -> InputError:
    return InputError(Message(code, english, plural, **values))


def checked_language(given: object) -> str | None:
    if given is None:
        return None
    if not (found := isinstance(given, str) and known(given)):
        raise input_error(
            "common.no_such_language",
            "There is no language {given!r}. Choose {known:or}; uk is Ukrainian.",
            given=given,
            known=languages(),
        )
    return found


def asked_language(given: object) -> str | None:
    """Where none is given, that of the environment must be known."""
    if given is None and (name := os.environ.get(VARIABLE)) and not known(name):
        problem = Message(
            "common.no_such_language",
            "There is no language {given!r}. Choose {known:or}; uk is Ukrainian.",
            given=name,
            known=languages(),
        )
        raise input_error("common.about", "{subject}: {problem}", subject=VARIABLE, problem=problem)
    return checked_language(given)


@contextlib.contextmanager
def in_language(given: object) -> Iterator[None]:
    """For a public function. An error that leaves it keeps the language."""
    with speaking(asked_language(given)):
        try:
            yield
        except WordedError as error:
            error._message = error.message._in_present_language()
            raise


def cause_of(problem: OSError) -> Message:
    """The system words its errors in English only."""
    code = _CAUSES.get(problem.errno or 0)
    return code if code else Message("common.text", "{text}", text=problem.strerror or str(problem))


def suggestion(typed: str, known: Iterable[str]) -> Message | None:
    """A sentence that offers the nearest known word, if any is near."""
    by_lower_case = {word.lower(): word for word in known}
    nearest = difflib.get_close_matches(typed.lower(), by_lower_case, n=1)
    return (
        Message(
            "common.did_you_mean", "Did you mean '{nearest}'?", nearest=by_lower_case[nearest[0]]
        )
        if nearest
        else None
    )


def whole_number(what: Message, value: object, lowest: int, highest: int | None = None) -> int:
    """`value` as an int, or an InputError that says which numbers `what` takes."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= lowest and (highest is None or number <= highest):
            return number
    wording = (
        Message(
            "common.whole_number_from",
            "{what} must be a whole number of {lowest} or more, not {given}.",
        )
        if highest is None
        else Message(
            "common.whole_number_between",
            "{what} must be a whole number from {lowest} to {highest}, not {given}.",
        )
    )
    raise InputError(
        wording.with_values(what=what, lowest=lowest, highest=highest, given=repr(value))
    )


def users_line(stack: Iterable[traceback.FrameSummary]) -> traceback.FrameSummary | None:
    """The innermost that is not in a library."""
    libraries = (str(PACKAGE), sysconfig.get_path("stdlib"), "<frozen")
    for frame in reversed(list(stack)):
        if not frame.filename.startswith(libraries) and "site-packages" not in frame.filename:
            return frame
    return None


def describe_exception(problem: BaseException) -> Message | str:
    """What a user's code raised and where, in one line that needs no traceback."""

    def named(text: object) -> Message | str:
        kind = type(problem).__name__
        return (
            Message("common.about", "{subject}: {problem}", subject=kind, problem=text)
            if text
            else kind
        )

    if isinstance(problem, SyntaxError):
        cause = named(problem.msg)
        return Message(
            "common.at_line",
            "{problem} ({file}, line {line})",
            problem=cause,
            file=problem.filename,
            line=problem.lineno,
        )
    text = problem.message if isinstance(problem, WordedError) else str(problem)
    if place := users_line(traceback.extract_tb(problem.__traceback__)):
        file, line, function, _ = place
        # Code that came by pickle, or was typed in, has no file.
        wording = (
            Message("common.in_function", "{problem} (in {function}, line {line})")
            if file.startswith("<")
            else Message("common.at_line", "{problem} ({file}, line {line})")
        )
        return wording.with_values(problem=named(text), file=file, function=function, line=line)
    # The sentence around it has a full stop of its own.
    return named(text.rstrip(".") if isinstance(text, str) else text)
