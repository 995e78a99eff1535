"""The rules of the game, once, as compiled verbs over plain records."""
