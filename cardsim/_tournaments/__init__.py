"""Who plays whom in a tournament, and the figures that compare the strategies."""
