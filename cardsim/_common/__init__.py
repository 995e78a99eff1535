"""What every other package uses: errors, messages, files, text and numbers."""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
