"""A PDF for a playtest: cards to cut out, a key to the die, and the rules."""
