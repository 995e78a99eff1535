"""`compare`: two decks or rule sets on the same deals."""
