"""A run and its results: `simulate`, statistics, storage and plots."""
