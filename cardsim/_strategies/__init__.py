"""The built-in strategies, and how any strategy is found by name."""
