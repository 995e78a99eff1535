"""Reading files, and writing them without ever replacing one of the user's."""

import contextlib
import os
import secrets
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from .aliases import Files
from .errors import InputError, cause_of, input_error
from .messages import Message

# What a file manager leaves in any folder that it has shown.
_CLUTTER = {".DS_Store", ".localized", ".directory", "Thumbs.db", "desktop.ini"}
# Windows gives these for a file that another program has open.
_IN_USE = (5, 32, 33)
_RETRY_SECONDS = 0.05


class FileInUseError(InputError):
    pass


def contents_of(folder: Path) -> set[str]:
    return {
        name for name in os.listdir(folder) if name not in _CLUTTER and not name.startswith("._")
    }


def draft_in(folder: Path) -> Path:
    """Not `tempfile`, which on Windows tries for hours to write in a folder that forbids it."""
    return folder / f".cardsim-{secrets.token_hex(8)}.draft"


def _check_writable(folder: Path) -> None:
    draft = draft_in(folder)
    draft.touch(exist_ok=False)
    discard_file(draft)


def discard_file(path: Path) -> None:
    """One that is not needed, and may be missing or in use."""
    with contextlib.suppress(OSError):
        path.unlink()


@contextlib.contextmanager
def explaining_read_errors(path: Path, if_missing: Message | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        if if_missing and isinstance(problem, FileNotFoundError | NotADirectoryError):
            raise InputError(if_missing) from None
        raise input_error(
            "common.cannot_read", "Cannot read {path}: {cause}.", path=path, cause=cause_of(problem)
        ) from None


def check_format(path: Path | Message, found: int, newest: int) -> None:
    if found > newest:
        raise input_error(
            "common.newer_format",
            "{path} has format {found}, from a newer cardsim; this one reads up to {newest}. "
            "Upgrade cardsim.",
            path=path,
            found=found,
            newest=newest,
        )


@contextlib.contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:
        raise input_error(
            "common.file_exists",
            "{path} already exists, and is left as it is. Choose another name, or remove it.",
            path=path,
        ) from None
    except FileNotFoundError:
        raise input_error(
            "common.no_parent_folder",
            "Cannot write {path}: there is no folder {folder}.",
            path=path,
            folder=path.parent,
        ) from None
    except OSError as problem:
        raise input_error(
            "common.cannot_write",
            "Cannot write {path}: {cause}.",
            path=path,
            cause=cause_of(problem),
        ) from None


@contextlib.contextmanager
def new_text_file(path: Path) -> Iterator[Callable[[str], None]]:
    """A function that appends to a new UTF-8 file.

    After a failure the file holds only the writes that were completed, and is gone if none was.
    """
    if str(path) == "-":
        raise input_error(
            "common.not_to_stdout", "This cannot be written to standard output. Give a file's name."
        )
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
        yield write
    finally:
        with file:
            file.truncate(whole_size)
        if not whole_size:
            path.unlink()


def check_new_folder(folder: Path, but: Collection[str] = ()) -> None:
    """Refuse, before any work is done, a folder that holds anything or cannot be written."""
    with explaining_write_errors(folder):
        if folder.is_file():
            raise input_error(
                "common.not_a_folder",
                "{folder} is a file, and is left as it is. Choose a new or empty folder.",
                folder=folder,
            )
        if folder.exists() and contents_of(folder) - set(but):
            raise input_error(
                "common.folder_not_empty",
                "{folder} is not empty, and is left as it is. Choose a new or empty folder.",
                folder=folder,
            )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        _check_writable(nearest)


def write_files(folder: Path, files: Files, replace: bool = False) -> None:
    """Write all the files or, unless they replace others, none of them."""
    written = []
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
            discard_file(path)
        for parent in sorted({path.parent for path in written} - {folder}, reverse=True):
            with contextlib.suppress(OSError):
                parent.rmdir()
        raise


def free_path(stem: str, suffix: str = "", *others: str) -> Path:
    """The first of `stem`, `stem-2`, `stem-3` and so on that is not taken, with any suffix."""
    name = stem
    number = 1
    while any(os.path.lexists(name + ending) for ending in (suffix, *others)):
        number += 1
        name = f"{stem}-{number}"
    return Path(name + suffix)


def check_new_file(path: Path) -> None:
    with explaining_write_errors(path):
        if os.path.lexists(path):
            raise FileExistsError
        _check_writable(path.parent)


def write_new_file(path: Path, content: bytes) -> None:
    check_new_file(path)
    write_files(path.parent, {path.name: content})


def replace_whole(path: Path, content: bytes, scratch: Path, patience: float = 5) -> None:
    """For cardsim's own files. Whenever the machine stops, the path holds the old or the new.

    An antivirus or a sync client may have either open, and is waited for so many seconds.
    """
    draft = draft_in(scratch)
    deadline = time.monotonic() + patience
    with explaining_write_errors(path):
        for folder in (scratch, path.parent):
            folder.mkdir(exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            while True:
                try:
                    draft.replace(path)
                    return
                except PermissionError as problem:
                    if getattr(problem, "winerror", None) not in _IN_USE:
                        raise
                if time.monotonic() >= deadline:
                    raise FileInUseError(
                        Message(
                            "common.file_in_use",
                            "{path} cannot be replaced, because another program has it open. "
                            "Close it there, or pause your antivirus or sync client.",
                            path=path,
                        )
                    )
                time.sleep(_RETRY_SECONDS)
        finally:
            discard_file(draft)


def write_each(*writers: Callable[[], object]) -> None:
    """One output that fails must not cost the others."""
    problems = []
    for write in writers:
        try:
            write()
        except InputError as problem:
            problems.append(problem)
    if len(problems) > 1:
        raise input_error(
            "common.lines", "{lines:lines}", lines=[problem.message for problem in problems]
        )
    if problems:
        raise problems[0]
