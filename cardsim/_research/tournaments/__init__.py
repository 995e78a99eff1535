"""`tournament`: who plays whom, and the figures that compare the strategies."""
