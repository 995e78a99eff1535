"""Moved to `cardsim._common.errors`."""

# ruff: noqa: F401
# mypy: implicit-reexport

from cardsim._common.errors import require
