"""The designer's tools: what is wrong with a deck, and the smallest fix."""
