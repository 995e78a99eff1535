"""From games to verdicts: totals, metrics, estimates, changes and goals."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
