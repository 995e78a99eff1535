"""Compiling a strategy's `choose`, and laying out its attributes."""
