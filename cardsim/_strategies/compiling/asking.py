"""Their former place, until `_running` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.compiling.memory import Asker, ask  # noqa: F401
