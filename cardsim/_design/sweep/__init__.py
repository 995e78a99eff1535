"""`sweep`: the same figures at every point of a grid of settings."""
