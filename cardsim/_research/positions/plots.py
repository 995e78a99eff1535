"""Moved to `cardsim._research.plots`."""

# ruff: noqa: F401
# mypy: implicit-reexport

from cardsim._research.plots import plot_file, winning_chances
