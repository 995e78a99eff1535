"""Reading files, and writing them without ever replacing one of the user's."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from cardsim._common.errors import InputError, cause_of, input_error
from cardsim._common.messages import Message


@contextlib.contextmanager
def explaining_read_errors(path: Path, if_missing: Message | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        if if_missing and isinstance(problem, FileNotFoundError | NotADirectoryError):
            raise InputError(if_missing) from None
        raise input_error("common.cannot_read", path=path, cause=cause_of(problem)) from None


def check_format(path: Path | Message, found: int, newest: int) -> None:
    if found > newest:
        raise input_error("common.newer_format", path=path, found=found, newest=newest)


@contextlib.contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise input_error("common.file_exists", path=path) from None
    except FileNotFoundError:
        raise input_error("common.no_parent_folder", path=path, folder=path.parent) from None
    except OSError as problem:
        raise input_error("common.cannot_write", path=path, cause=cause_of(problem)) from None


@contextlib.contextmanager
def new_text_file(path: Path) -> Iterator[Callable[[str], None]]:
    """A function that appends to a new UTF-8 file.

    After a failure the file holds only the writes that were completed, and is gone if none was.
    """
    if str(path) == "-":
        raise input_error("common.not_to_stdout")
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


def check_new_folder(folder: Path, but: Collection[str] = ()) -> None:
    """Refuse, before any work is done, a folder that holds anything or cannot be written."""
    with explaining_write_errors(folder):
        if folder.exists() and (not folder.is_dir() or set(os.listdir(folder)) - set(but)):
            code = "common.folder_not_empty" if folder.is_dir() else "common.not_a_folder"
            raise input_error(code, folder=folder)
        nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def write_files(folder: Path, files: dict[str, bytes], replace: bool = False) -> None:
    """Write all the files or, unless they replace others, none of them."""
    written: list[Path] = []
    try:
        for name, content in files.items():
            path = folder / name
            with explaining_write_errors(path.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
            with explaining_write_errors(path):
                if replace:
                    path.unlink(missing_ok=True)
                with path.open("xb") as file:
                    written.append(path)
                    file.write(content)
    except BaseException:
        for path in written[-1:] if replace else written:
            path.unlink(missing_ok=True)
        for parent in sorted({path.parent for path in written} - {folder}, reverse=True):
            with contextlib.suppress(OSError):
                parent.rmdir()
        raise


def free_path(stem: str, suffix: str = "", *others: str) -> Path:
    """The first of `stem`, `stem-2`, `stem-3` and so on that is not taken, with any suffix."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = ([f"{stem}{ending}{each}" for each in (suffix, *others)] for ending in endings)
    return Path(next(its[0] for its in names if not any(map(os.path.lexists, its))))


def check_new_file(path: Path) -> None:
    with explaining_write_errors(path):
        if os.path.lexists(path):
            raise FileExistsError
        tempfile.TemporaryFile(dir=path.parent).close()


def write_new_file(path: Path, content: bytes) -> None:
    check_new_file(path)
    write_files(path.parent, {path.name: content})


def replace_whole(path: Path, content: bytes, scratch: Path) -> None:
    """For cardsim's own files. Whenever the machine stops, the path holds the old or the new."""
    draft = scratch / "draft"
    with explaining_write_errors(path):
        for folder in (scratch, path.parent):
            folder.mkdir(exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
