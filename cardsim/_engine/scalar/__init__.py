"""The rules of the game as compiled verbs over plain records."""
