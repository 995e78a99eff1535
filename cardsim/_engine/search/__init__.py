"""Guessing the hidden cards, for strategies that search."""
