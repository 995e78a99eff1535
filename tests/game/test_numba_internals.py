"""One module alone touches Numba's private parts, so a new Numba has one place to break."""

import ast
import re

import pytest

from cardsim._common.version import PACKAGE

PUBLIC = re.compile(
    r"numba(\.(extending|types)(\.\w+)*|\.(njit|from_dtype|int64|void|__version__))?"
)
# Of a dispatcher, a compile result or a target context, which can be reached with no import.
PRIVATE_ATTRIBUTES = {
    *("overloads", "targetctx", "typingctx", "_cache", "fndesc", "library", "_reduce"),
    *("call_conv", "codegen", "get_data_type", "make_array", "pack_value", "unpack_value"),
}


def private_parts(source):
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            if node.attr in PRIVATE_ATTRIBUTES:
                yield node.attr
            if isinstance(node.value, ast.Name):
                names = [f"{node.value.id}.{node.attr}"]
        yield from (
            name for name in names if name.startswith("numba.") and not PUBLIC.fullmatch(name)
        )


def test_only_one_module_touches_them():
    sources = {
        path: text
        for path in PACKAGE.rglob("*.py")
        if "numba" in (text := path.read_text(encoding="utf-8"))
    }
    assert [path.name for path, source in sources.items() if any(private_parts(source))] == [
        "numba_internals.py"
    ]


@pytest.mark.parametrize(
    "source",
    [
        "from numba.core import cgutils",
        "from numba import core",
        "import numba.np.arrayobj",
        "import numba; numba.core.config.OPT",
        "from numba import njit; njit(len).overloads",
    ],
)
def test_each_way_of_touching_them_is_seen(source):
    assert any(private_parts(source))
