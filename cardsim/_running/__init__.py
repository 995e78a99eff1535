"""Playing many games: plans, workers, records and checkpoints."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
