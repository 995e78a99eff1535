"""The designer's tools: what is wrong with a deck, and the smallest fix."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
