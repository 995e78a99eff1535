"""Decks, and the files they come from."""
