"""The OpenSpiel adapter. Import it through `cardsim.openspiel`, which checks for the extra."""
