"""Its former place, until `_frontends` imports from the new one."""

# mypy: implicit-reexport

from cardsim._strategies.lookup import catalogue  # noqa: F401
