"""The game in plain Python, which users can read, step and change. It needs no Numba."""
