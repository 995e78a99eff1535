"""What a strategy is, the built-in ones, and how any is found by name."""
