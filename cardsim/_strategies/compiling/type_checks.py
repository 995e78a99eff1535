"""Their former place, until `_running` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.compiling.choose import CannotCompileError  # noqa: F401
