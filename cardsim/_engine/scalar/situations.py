"""Their former place, until every package imports from the new one."""

# mypy: implicit-reexport

from cardsim._engine.scalar.legal import SITUATIONS  # noqa: F401
