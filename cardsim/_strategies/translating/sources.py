"""Finding the source of a function."""

import ast
import functools
import linecache
import os
from types import CodeType, FunctionType

from ..users_code import codes_in

Definition = ast.FunctionDef | ast.Lambda


class Sources:
    """The files that a strategy was read from. They go with it to other processes, which may lack
    them, as they lack a notebook's cells."""

    __slots__ = ("_by_code",)  # With no `__dict__`, they are no part of a strategy's fingerprint.

    def __init__(self) -> None:
        self._by_code: dict[CodeType, tuple[str, str]] = {}

    def file_of(self, function: FunctionType) -> tuple[str, str]:
        """Its name and its text. Pickling may change the name that the code gives."""
        code = function.__code__
        file = code.co_filename
        if code not in self._by_code:
            linecache.checkcache(file)
            self._by_code[code] = file, "".join(linecache.getlines(file, function.__globals__))
        return self._by_code[code]

    def definition(self, function: FunctionType) -> Definition | None:
        """None if it cannot be found, or the file has been edited since it was run."""
        code = function.__code__
        file, text = self.file_of(function)
        definitions, codes = _read(text, file)
        found = [
            node
            for node in definitions
            if getattr(node, "name", "<lambda>") == code.co_name
            and [*getattr(node, "decorator_list", []), node][0].lineno == code.co_firstlineno
        ]
        is_current = code in codes or not os.path.isfile(file)
        return found[0] if len(found) == 1 and is_current else None


@functools.lru_cache(maxsize=64)
def _read(text: str, file: str) -> tuple[list[Definition], list[object]]:
    try:
        tree = ast.parse(text)
        code = compile(text, file, "exec", dont_inherit=True)
    except SyntaxError:
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], [*codes_in(code)]
