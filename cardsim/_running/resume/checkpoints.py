"""A folder that one job writes to, and from which that job can go on after any kind of stop.

A file appears whole or not at all, and checkpoint.json names only what is safely on the disk.
"""

import contextlib
import hashlib
import json
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cardsim._common.context import keeping_ctrl_c, notify
from cardsim._common.errors import CancelledError, InputError, input_error
from cardsim._common.files import (
    FileInUseError,
    check_format,
    check_new_folder,
    contents_of,
    discard_file,
    explaining_read_errors,
    explaining_write_errors,
    replace_whole,
)
from cardsim._common.messages import Message
from cardsim._running.resume.identity import Identity, differences

FORMAT = 2  # Only a sweep's state differs from that of format 1.
FILE, SCRATCH, _LOCK = "checkpoint.json", ".unfinished", ".lock"
_INTERVAL_SECONDS, _SHARE_OF_TIME = 1.0, 0.1
_BRIEF_WAIT, _LAST_WAIT = 0.2, 5.0


class Checkpoint:
    """`state` is what the job last saved; None if nothing. With no folder, it saves nothing."""

    def __init__(self, folder: Path | None, identity: Identity, state: Any = None) -> None:
        self._folder, self._identity, self.state = folder, identity, state
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._unsaved: Any = None  # The latest state, while its file is in use.

    def offer(self, state: Callable[[], Any]) -> None:
        """Save if it is time to, which it is less often if saving is slow."""
        if self._folder is not None and (start := time.monotonic()) >= self._due:
            self.save(state())
            now = time.monotonic()
            self._due = now + max(_INTERVAL_SECONDS, (now - start) / _SHARE_OF_TIME)

    def save(self, state: Any, patience: float = _BRIEF_WAIT) -> None:
        """If another program has the file open, the earlier checkpoint stands."""
        if self._folder is not None:
            body = {"settings": self._identity, "state": state}
            text = json.dumps({"format": FORMAT, "sha256": checksum(body), **body})
            # Noted first: if Ctrl-C comes just after the write, the folder must not be cleared.
            earlier, self.state = self.state, state
            try:
                replace_whole(self._folder / FILE, text.encode(), self._folder / SCRATCH, patience)
                self._unsaved = None
            except FileInUseError:
                self.state, self._unsaved = earlier, state
            except InputError:
                self.state = earlier
                raise
            self._due = max(self._due, time.monotonic() + _INTERVAL_SECONDS)

    def catch_up(self) -> bool:
        """Returns whether the file now holds the last state that was saved."""
        if self._unsaved is not None:
            self.save(self._unsaved, _LAST_WAIT)
        return self._unsaved is None

    def write(self, name: str, content: bytes) -> None:
        assert self._folder is not None
        replace_whole(self._folder / name, content, self._folder / SCRATCH)

    def write_missing(self, files: dict[str, bytes]) -> None:
        """A file that is there already was written whole, and may have been edited since."""
        for name, content in files.items():
            if self._folder is not None and not (self._folder / name).exists():
                self.write(name, content)


def checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body).encode()).hexdigest()


@contextlib.contextmanager
def checkpointed(
    folder: Path | None, identify: Callable[[], Identity], resume: bool
) -> Iterator[Checkpoint]:
    """Resuming in a new or empty folder starts the job. One that saved nothing leaves nothing."""
    if folder is None:
        if resume:
            raise input_error(
                "resume.nothing_stored",
                "Only work that was stored can be resumed. Add the {out=} that it began with.",
            )
        yield Checkpoint(None, {})
        return
    is_new = not folder.exists()
    if not (folder / FILE).exists():
        check_new_folder(folder, but=(_LOCK, SCRATCH))
    checkpoint = Checkpoint(folder, identify())
    try:
        with _locked(folder):
            if is_begun := (folder / FILE).exists():
                checkpoint.state = _earlier_state(folder, checkpoint._identity, resume)
            with _tidied(folder, checkpoint):
                if not is_begun:
                    checkpoint.save(None)
                yield checkpoint
    finally:
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()  # Only if it is empty.


def discard(folder: Path) -> None:
    """For a finished job whose folder held nothing but its checkpoint."""
    with contextlib.suppress(OSError):
        (folder / FILE).unlink()
        folder.rmdir()


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system lets go of the lock when its holder ends, however it ends."""
    import filelock

    lock = filelock.FileLock(folder / _LOCK)
    with explaining_write_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise input_error(
                "resume.folder_in_use",
                "Another cardsim is writing to {folder}. Wait for it, or choose another folder.",
                folder=folder,
            ) from None
    try:
        yield
    finally:
        discard_file(folder / _LOCK)
        lock.release()


@contextlib.contextmanager
def _tidied(folder: Path, checkpoint: Checkpoint) -> Iterator[None]:
    kept = Message(
        "running.kept",
        "What was saved is kept in {folder}. To go on, repeat the command and add {resume=True}.",
        in_python=(
            "What was saved is kept in {folder}. To go on, repeat the call and add {resume=True}."
        ),
        folder=folder,
    )
    try:
        with keeping_ctrl_c():
            yield
    except BaseException as problem:
        if checkpoint.state is None:
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
            if contents_of(folder) <= {FILE, _LOCK}:
                discard_file(folder / FILE)
        elif isinstance(problem, KeyboardInterrupt | CancelledError):
            notify(kept)
        elif isinstance(problem, InputError):
            raise input_error(
                "common.lines", "{lines:lines}", lines=[problem.message, kept]
            ) from problem
        raise
    if checkpoint.catch_up():
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    else:  # The earlier checkpoint may need the scratch files.
        notify(
            Message(
                "resume.checkpoint_in_use",
                "Another program has {path} open, so it holds an earlier checkpoint. That only "
                "means that {resume=True} would play more games again.",
                path=folder / FILE,
            )
        )


def _earlier_state(folder: Path, identity: Identity, resume: bool) -> Any:
    if not resume:
        raise input_error(
            "resume.not_asked",
            "{folder} is not empty, and is left as it is. Choose a new or empty folder; or, to "
            "finish the work that was begun there, add {resume=True}.",
            folder=folder,
        )
    earlier, state = read_checkpoint(folder)
    if clauses := differences(earlier, identity):
        raise input_error(
            "resume.other_settings",
            "The work in {folder} cannot be resumed, because {differences:clauses}. Use the "
            "settings that it began with, or start afresh in another folder.",
            folder=folder,
            differences=clauses,
        )
    return state


def read_checkpoint(folder: Path) -> tuple[Identity, Any]:
    path = folder / FILE
    try:
        with explaining_read_errors(path):
            data = json.loads(path.read_bytes())
        check_format(path, data["format"], FORMAT)
        settings, state = data["settings"], data["state"]
        if data["sha256"] == checksum({"settings": settings, "state": state}):
            return settings, state
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise input_error(
        "resume.damaged",
        "{path} is damaged, or not cardsim's. Restore it, or start in another folder.",
        path=path,
    )
