"""Playing games fast: the scalar engine, the lane engine, search, and compiling them."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
