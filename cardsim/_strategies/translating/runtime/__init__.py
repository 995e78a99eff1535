"""What a translated strategy calls as it plays. Numba compiles it."""
