"""Moved to `cardsim._requests.shared`."""

# ruff: noqa: F401
# mypy: implicit-reexport

from cardsim._requests.shared import descriptions_of
