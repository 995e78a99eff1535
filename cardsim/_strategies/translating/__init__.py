"""`cardsim.compiled`: a plain strategy's Python, made into machine code that plays the same games.

Numba needs one type for each variable, which ordinary Python does not keep to. So here every value
is one float, and anything that is not a number is a reference into a small heap (`runtime`).
`translator` reads the strategy's source, and writes a flat `program` of steps on such values. Every
call is written out in place: those of the strategy's helpers, and those of the `library`, which has
Python's built-ins and the view. `constants` lays out the data, and `strategy` puts it together.
"""
