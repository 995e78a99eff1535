"""From a grid of cells to a deck, whatever file the grid came from."""
