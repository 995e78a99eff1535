"""Moments in a game, as the player to move sees them."""
