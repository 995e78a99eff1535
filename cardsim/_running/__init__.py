"""Playing many games: plans, workers, records and checkpoints."""
