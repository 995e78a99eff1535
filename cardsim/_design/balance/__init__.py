"""`balance`: the few edits that best even out a deck."""
