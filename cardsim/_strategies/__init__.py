"""What a strategy is, the built-in ones, and how any is found by name."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
