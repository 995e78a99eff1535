"""Reading and writing deck files."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
