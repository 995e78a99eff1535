"""What the moves of a position are worth, and what those of a game cost."""
