"""Playing some of a run's games in this process."""
