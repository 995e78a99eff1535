"""Playing games fast: the scalar engine, the lane engine, search, and compiling them."""
