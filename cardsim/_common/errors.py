"""The errors that a user is meant to read."""

import contextlib
import difflib
import errno
import importlib
import numbers
import os
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from .messages import Message, Option
from .messages.language import VARIABLE, known, languages, speaking
from .version import PACKAGE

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


def _as_it_is(text: str) -> Message:
    return Message("common.text", "{text}", text=text)


class WordedError(Exception):
    """`message` has the code and values. Text, as a strategy may raise, is a message as it is."""

    def __init__(self, message: object = "") -> None:
        self.message = message if isinstance(message, Message) else _as_it_is(str(message))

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


def problem_in(subject: object, problem: object) -> Message:
    return Message("common.about", "{subject}: {problem}", subject=subject, problem=problem)


class MissingExtraError(WordedError, ImportError):
    """Its message holds the command that installs what is missing."""


def require(module: str, extra: str) -> ModuleType:
    """Import a library that only one of cardsim's extras installs."""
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


def checked_language(given: object, source: str | None = None) -> str | None:
    if given is None:
        return None
    if code := known(str(given)):
        return code
    raise input_error(
        "common.no_such_language",
        "{source} There is no language {given!r}. Choose {known:or}; uk is Ukrainian.",
        source=source,
        given=given,
        known=languages(),
    )


def asked_language(given: object) -> str | None:
    """Where none is given, that of the environment must be known."""
    if given is None:
        checked_language(os.environ.get(VARIABLE) or None, f"{VARIABLE}:")
    return checked_language(given)


@contextlib.contextmanager
def in_language(given: object) -> Iterator[None]:
    """For a public function. An error that leaves it keeps the language."""
    with speaking(asked_language(given)):
        try:
            yield
        except WordedError as error:
            error.message = error.message._in_present_language()
            raise


def cause_of(problem: OSError) -> Message:
    """The system words its errors in English only."""
    return _CAUSES.get(problem.errno or 0) or _as_it_is(problem.strerror or str(problem))


def suggestion(typed: str, known: Iterable[str]) -> Message | None:
    """A sentence that offers the nearest known word, if any is near."""
    by_lower_case = {word.lower(): word for word in known}
    for nearest in difflib.get_close_matches(typed.lower(), by_lower_case):
        return Message(
            "common.did_you_mean", "Did you mean '{nearest}'?", nearest=by_lower_case[nearest]
        )
    return None


def whole_number(
    what: Message | Option, value: object, lowest: int, highest: int | None = None
) -> int:
    """`value` as an int, or an InputError that says which numbers `what` takes."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= lowest and (highest is None or number <= highest):
            return number
    values = {"what": what, "lowest": lowest, "highest": highest, "given": repr(value)}
    if highest is None:
        raise input_error(
            "common.whole_number_from",
            "{what} must be a whole number of {lowest} or more, not {given}.",
            **values,
        )
    raise input_error(
        "common.whole_number_between",
        "{what} must be a whole number from {lowest} to {highest}, not {given}.",
        **values,
    )


def not_both(one: str, other: str) -> InputError:
    """For two options, by their keywords."""
    return input_error(
        "common.not_both", "Give {one} or {other}, not both.", one=Option(one), other=Option(other)
    )


def check_choice(name: str | Message | Option, given: object, choices: tuple[object, ...]) -> None:
    if given not in choices:
        raise input_error(
            "common.bad_choice",
            "{name} must be {choices:or}, not {given}.",
            name=name,
            choices=list(map(str, choices)),
            given=repr(given),
        )


def check_kind(given: object, kind: type, source: str) -> None:
    """For the first argument of a public function. `source` is a call that gives the right kind."""
    if not isinstance(given, kind):
        raise input_error(
            "common.wrong_kind",
            "The first argument must be what {source} returns, not a {kind}.",
            source=source,
            kind=type(given).__name__,
        )


# A file, and the number of a line in it.
Line = tuple[str | None, int | None]


def users_line(stack: Iterable[traceback.FrameSummary]) -> Line | None:
    """The innermost that is not in a library."""
    libraries = (str(PACKAGE), sysconfig.get_path("stdlib"), "<frozen")
    for file, number, *_ in reversed(list(stack)):
        if not file.startswith(libraries) and "site-packages" not in file:
            return file, number
    return None


def describe_exception(problem: BaseException, line: Line | None = None) -> Message:
    """What a user's code raised and where, in words that need no traceback.

    `line` is for compiled code, which leaves none.
    """
    text = problem.message if isinstance(problem, WordedError) else str(problem)
    if isinstance(problem, SyntaxError):
        text = problem.msg
        line = (problem.filename, problem.lineno)
    kind = type(problem).__name__
    cause = _as_it_is(kind)
    if text:
        cause = problem_in(kind, text)
    line = line or users_line(traceback.extract_tb(problem.__traceback__))
    return at_line(cause, line) if line else cause


def at_line(problem: Message | str, place: Line) -> Message:
    file, line = place
    return Message(
        "common.at_line", "{problem} ({file}, line {line})", problem=problem, file=file, line=line
    )


@contextlib.contextmanager
def refusing_damage(damage: Message) -> Iterator[None]:
    """For reading stored data, which can fail in any of these ways if it is not as we wrote it."""
    try:
        yield
    except InputError:  # Such as a newer format, or a switch that only a newer cardsim knows.
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(damage) from None


@contextlib.contextmanager
def about(subject: object) -> Iterator[None]:
    """An InputError begins by naming this."""
    try:
        yield
    except InputError as problem:
        raise InputError(problem_in(subject, problem.message)) from None
