"""The game as data: its rules and its cards. Nothing here is compiled."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
