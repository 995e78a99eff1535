"""The game: its switches, its cards, and the engine that plays it."""
