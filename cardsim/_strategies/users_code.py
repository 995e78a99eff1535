"""Looking through a user's function, and refusing to compile it."""

from collections.abc import Iterator
from types import CodeType, FunctionType

from cardsim._common import Line, Message, WordedError, at_line


class CannotCompileError(WordedError):
    pass


def refusal(problem: Message | str, place: Line | None = None) -> CannotCompileError:
    return CannotCompileError(at_line(problem, place) if place else problem)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_used(function: FunctionType) -> list[str]:
    return sorted({name for code in codes_in(function.__code__) for name in code.co_names})
