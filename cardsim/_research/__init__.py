"""The researcher's tools: tournaments, training, and checks on a strategy."""
