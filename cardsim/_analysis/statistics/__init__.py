"""Figures and their intervals, from the outcomes of games."""
