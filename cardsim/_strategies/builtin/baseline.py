"""Their former place, until `_running` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.builtin.heuristics import Greedy, Random  # noqa: F401
