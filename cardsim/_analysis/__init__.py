"""A run and its results: `simulate`, statistics, storage and plots."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
