"""Playing many games: line-ups, workers, records."""
