"""From games to verdicts: totals, metrics, estimates, changes and goals."""
