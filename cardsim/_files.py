"""Writing files without ever replacing one of the user's."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from cardsim._errors import InputError


@contextlib.contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise InputError(
            f"{path} already exists, and is left as it is. Choose another name, or remove it."
        ) from None
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.") from None
    except OSError as problem:
        raise InputError(f"Cannot write {path}: {problem.strerror or problem}.") from None


@contextlib.contextmanager
def new_text_file(path: Path) -> Iterator[Callable[[str], None]]:
    """A function that appends to a new UTF-8 file.

    After a failure the file holds only the writes that were completed, and is gone if none was.
    """
    with explaining_write_errors(path):
        file = path.open("xb", buffering=0)
    whole_size = 0

    def write(text: str) -> None:
        nonlocal whole_size
        left = memoryview(text.encode("utf-8", "backslashreplace"))
        with explaining_write_errors(path):
            while left:
                left = left[file.write(left) :]
        whole_size = file.tell()

    try:
        with file:
            try:
                yield write
            finally:
                file.truncate(whole_size)
    finally:
        if not whole_size:
            path.unlink()
