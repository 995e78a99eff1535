"""Moved to `cardsim._research.tournaments.ratings`."""

# ruff: noqa: F401
# mypy: implicit-reexport

from cardsim._research.tournaments.ratings import SequentialTest
