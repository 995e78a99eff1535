"""Names for the types that every package passes round."""

import os
from collections.abc import Callable
from typing import Any

Data = dict[str, Any]  # Values by name, as JSON, a template or a call's keywords have them.
Files = dict[str, bytes]  # The content of each, by its name.
PathLike = str | os.PathLike[str]
AnyFunction = Callable[..., Any]
