"""The files of compiled code: a checksum, and then the code. Those long unused are deleted."""

import contextlib
import hashlib
import os
import re
import time
from pathlib import Path

import platformdirs

from cardsim._common.files import discard_file, draft_in

_MOST_BYTES = 200 * 2**20
_HOUR = 3600
_KEPT_SECONDS, _DRAFT_SECONDS = 90 * 24 * _HOUR, _HOUR
# The folder may be one of the user's own, so nothing else in it is touched.
_OURS = re.compile(r"[0-9a-f]{40}\.kernel|\.cardsim-[0-9a-f]{16}\.draft")


def path_for(identity: str) -> Path:
    folder = os.environ.get("CARDSIM_CACHE_DIR") or platformdirs.user_cache_dir("cardsim")
    return Path(folder, f"{hashlib.sha256(identity.encode()).hexdigest()[:40]}.kernel")


def read(path: Path) -> bytes | None:
    """None if it is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # Its date is when it was last used.
    return content[32:] if hashlib.sha256(content[32:]).digest() == content[:32] else None


def write(path: Path, payload: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _prune(path.parent, _MOST_BYTES - len(payload))
    draft = draft_in(path.parent)
    try:
        draft.write_bytes(hashlib.sha256(payload).digest() + payload)
        draft.replace(path)
    except PermissionError:
        if not path.exists():  # Otherwise another process has written it, and has it open.
            raise
    finally:
        discard_file(draft)


def _prune(folder: Path, room: int) -> None:
    files = []
    for name in filter(_OURS.fullmatch, os.listdir(folder)):
        with contextlib.suppress(OSError):  # Another process may be pruning too.
            status = (folder / name).stat()
            files.append((time.time() - status.st_mtime, status.st_size, name))
    for age, size, name in sorted(files):
        room -= size
        if room < 0 or age > (_DRAFT_SECONDS if name.endswith(".draft") else _KEPT_SECONDS):
            discard_file(folder / name)
