"""What each job may be asked, declared once: a dataclass whose fields are keywords and flags.

`@job` makes a public function's signature and docstring from a request, and the command line
makes a command's flags from it. A flag's help describes its keyword too. Where that would not do,
or a field has no flag, the class's docstring describes it under "In Python".

Nothing here imports NumPy, so that `--help` is quick.
"""

import lazy_loader

__getattr__, _, _ = lazy_loader.attach_stub(__name__, __file__)
