"""Their former place, until every package imports from the new one."""

# mypy: implicit-reexport

from cardsim._engine.scalar.stepping import HeadStart, WatchedGame  # noqa: F401
