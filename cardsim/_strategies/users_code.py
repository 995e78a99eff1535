"""Looking through a user's function, and refusing to compile it."""

from collections.abc import Iterator
from types import CodeType, FunctionType

from cardsim._common import Line, Message, WordedError


class CannotCompileError(WordedError):
    pass


def refusal(problem: Message | str, place: Line | None = None) -> CannotCompileError:
    if place:
        file, line = place
        problem = Message(
            "common.at_line",
            "{problem} ({file}, line {line})",
            problem=problem,
            file=file,
            line=line,
        )
    return CannotCompileError(problem)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_used(function: FunctionType) -> list[str]:
    return sorted({name for code in codes_in(function.__code__) for name in code.co_names})
