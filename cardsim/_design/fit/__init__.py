"""`cardsim.fit`: rules for a designer's goals."""
