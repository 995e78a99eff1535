"""Drawing the tables of a run. `cardsim.plots` is the public face of this."""
