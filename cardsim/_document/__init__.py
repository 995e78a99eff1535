"""Telling a result: one document, rendered to a terminal, a notebook or a web page."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
