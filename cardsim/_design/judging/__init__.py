"""How a game goes at each table, against the goals and the usual limits."""
