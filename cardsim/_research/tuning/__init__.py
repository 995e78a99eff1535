"""Finding good values for a strategy's parameters."""
