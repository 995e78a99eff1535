"""The second engine: the same rules and games, with one game in each lane of a vector."""
