"""Moved to `cardsim._research.positions.evaluation`."""

# ruff: noqa: F401
# mypy: implicit-reexport

from cardsim._research.positions.evaluation import review, win_chances
