"""Their former place, until `_research` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.builtin.learned import SHAPE  # noqa: F401
