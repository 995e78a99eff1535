"""A folder that one job writes to, and from which that job can go on after any kind of stop.

A file appears whole or not at all, and checkpoint.json names only what is safely on the disk.
"""

import contextlib
import hashlib
import itertools
import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from cardsim._common import (
    GAMES_VERSION,
    CancelledError,
    Data,
    FileInUseError,
    Files,
    InputError,
    Message,
    check_format,
    check_new_folder,
    contents_of,
    discard_file,
    explaining_read_errors,
    explaining_write_errors,
    input_error,
    notify,
    refusing_damage,
    replace_whole,
    said,
)
from cardsim._game import Rules, deck_to_data
from cardsim._strategies import BaseStrategy, name_of, short_name

from ..plan import Settings
from .fingerprints import class_fingerprint, fingerprint, revision, telling_switches

FORMAT = 2  # Only a sweep's state differs from that of format 1.
FILE = "checkpoint.json"
SCRATCH = ".unfinished"
_LOCK = ".lock"
_INTERVAL_SECONDS = 1.0
_SHARE_OF_TIME = 0.1
_BRIEF_WAIT = 0.2
_LAST_WAIT = 5.0

# All that decides a job's result, as plain data, so that a resumed job is known to be the same.
# The keys are part of the stored format, so they never change, and are not translated.
Identity = Data
_CODE = "code or data for "
_RULE = "rule "
_DIFFERENCES = {
    "command": Message("resume.other_command", "the command was {old}, and is now {new}"),
    "edition of cardsim's games": Message(
        "resume.other_edition", "the edition of cardsim's games was {old}, and is now {new}"
    ),
    "line-up": Message("resume.other_lineup", "the line-up was {old}, and is now {new}"),
    "seed": Message("resume.other_seed", "the seed was {old}, and is now {new}"),
    "seating": Message("resume.other_seats", "the seating was {old}, and is now {new}"),
    "number of games": Message(
        "resume.other_games", "the number of games was {old}, and is now {new}"
    ),
    "number of players": Message(
        "resume.other_players", "the number of players was {old}, and is now {new}"
    ),
    "number of generations": Message(
        "resume.other_generations", "the number of generations was {old}, and is now {new}"
    ),
    "precision": Message("resume.other_precision", "the precision was {old}, and is now {new}"),
    "record file, seen from the folder,": Message(
        "resume.other_record", "the record file, seen from the folder, was {old}, and is now {new}"
    ),
    "grid": Message("resume.other_grid", "the grid was {old}, and is now {new}"),
    "order of settings": Message(
        "resume.other_order", "the order of settings was {old}, and is now {new}"
    ),
    "sequential test": Message(
        "resume.other_test", "the sequential test was {old}, and is now {new}"
    ),
    "rival": Message("resume.other_rival", "the rival was {old}, and is now {new}"),
    "pool": Message("resume.other_pool", "the pool of rivals was {old}, and is now {new}"),
    "network": Message(
        "resume.other_network", "the training of a network was {old}, and is now {new}"
    ),
    "starting policy": Message(
        "resume.other_start", "the starting policy was {old}, and is now {new}"
    ),
    "list of attributes": Message(
        "resume.other_attributes", "the list of attributes was {old}, and is now {new}"
    ),
    "cards": Message("resume.other_card", "a card was {old}, and is now {new}"),
    "die": Message("resume.other_die", "the die was {old}, and is now {new}"),
}


class Checkpoint:
    """`state` is the job's progress as the file holds it. With no folder, nothing is saved."""

    state: Any = None
    _unsaved: Any = None  # The latest state, while another program has the file open.

    def __init__(self, folder: Path | None, identity: Identity) -> None:
        self._folder = folder
        self._identity = identity
        self._due = time.monotonic() + _INTERVAL_SECONDS

    def offer(self, state: Callable[[], Any]) -> None:
        """Save if it is time to, which it is less often if saving is slow."""
        if self._folder and (start := time.monotonic()) >= self._due:
            self.save(state())
            self._due = max(self._due, start + (time.monotonic() - start) / _SHARE_OF_TIME)

    def save(self, state: Any, patience: float = _BRIEF_WAIT) -> None:
        """If another program has the file open, the earlier checkpoint stands."""
        if self._folder:
            body = {"settings": self._identity, "state": state}
            text = json.dumps({"format": FORMAT, "sha256": checksum(body), **body})
            # Noted first: if Ctrl-C comes just after the write, the folder must not be cleared.
            earlier = self.state
            self.state = state
            self._unsaved = None
            try:
                replace_whole(self._folder / FILE, text.encode(), self._folder / SCRATCH, patience)
            except InputError as problem:
                self.state = earlier
                self._unsaved = state
                if not isinstance(problem, FileInUseError):
                    raise
            self._due = time.monotonic() + _INTERVAL_SECONDS

    def write(self, name: str, content: bytes) -> None:
        assert self._folder
        replace_whole(self._folder / name, content, self._folder / SCRATCH)

    def write_missing(self, files: Files) -> None:
        """A file that is there already was written whole, and may have been edited since."""
        for name, content in files.items():
            if self._folder and not (self._folder / name).exists():
                self.write(name, content)


def checksum(body: Data) -> str:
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
    if not (folder / FILE).exists():
        check_new_folder(folder, but=(_LOCK, SCRATCH))
    checkpoint = Checkpoint(folder, identify())
    with _locked(folder):
        if is_begun := (folder / FILE).exists():
            checkpoint.state = _earlier_state(folder, checkpoint._identity, resume)
        try:
            if not is_begun:
                checkpoint.save(None)
            yield checkpoint
        except BaseException as problem:
            if checkpoint.state is not None:
                _tell_what_is_kept(folder, problem)
            elif contents_of(folder) <= {FILE, _LOCK, SCRATCH}:
                shutil.rmtree(folder / SCRATCH, ignore_errors=True)
                discard_file(folder / FILE)
            raise
        if checkpoint._unsaved is not None:
            checkpoint.save(checkpoint._unsaved, _LAST_WAIT)
        if checkpoint._unsaved is None:
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        else:  # The earlier checkpoint may need the scratch files.
            notify(
                Message(
                    "resume.checkpoint_in_use",
                    "Another program has {path} open, so it holds an earlier checkpoint. That "
                    "only means that {resume=True} would play more games again.",
                    path=folder / FILE,
                )
            )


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
    is_new = not folder.exists()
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
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()  # Only if it is empty.


def _tell_what_is_kept(folder: Path, problem: BaseException) -> None:
    kept = Message(
        "running.kept",
        "What was saved is kept in {folder}. To go on, repeat the command and add {resume=True}.",
        in_python=(
            "What was saved is kept in {folder}. To go on, repeat the call and add {resume=True}."
        ),
        folder=folder,
    )
    if isinstance(problem, InputError):
        problem.message = Message("common.lines", "{lines:lines}", lines=[problem.message, kept])
    elif isinstance(problem, KeyboardInterrupt | CancelledError):
        notify(kept)


def _earlier_state(folder: Path, identity: Identity, resume: bool) -> Any:
    if not resume:
        raise input_error(
            "resume.not_asked",
            "{folder} is not empty, and is left as it is. Choose a new or empty folder; or, to "
            "finish the work that was begun there, add {resume=True}.",
            folder=folder,
        )
    earlier, state = read_checkpoint(folder)
    if clauses := list(_differences(earlier, identity)):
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
    with refusing_damage(damaged(folder)), explaining_read_errors(path):
        data = json.loads(path.read_bytes())
        check_format(path, data["format"], FORMAT)
        if data["sha256"] != checksum({"settings": data["settings"], "state": data["state"]}):
            raise ValueError
        return data["settings"], data["state"]


def damaged(folder: Path) -> Message:
    return Message(
        "resume.damaged",
        "{path} is damaged, or not cardsim's. Restore it, or start in another folder.",
        path=folder / FILE,
    )


def identity_of(
    command: str, settings: Settings, strategies: Iterable[BaseStrategy], **more: Any
) -> Identity:
    deck = deck_to_data(settings.deck)
    by_name = {name_of(strategy): strategy for strategy in strategies}
    identity = {
        "command": command,
        "edition of cardsim's games": GAMES_VERSION,
        "line-up": settings.names,
        "seed": settings.seed,
        "seating": settings.seats,
        **{name.replace("_", " "): value for name, value in more.items()},
        **{_RULE + name: value for name, value in telling_switches(settings.rules).items()},
        "list of attributes": deck["attributes"],
        "die": deck["die"],
        "cards": deck["cards"],
        **{_CODE + name: fingerprint(strategy) for name, strategy in by_name.items()},
    }
    if variant := settings.variant:
        identity |= {"variant": variant.name, _CODE + variant.name: class_fingerprint(variant.cls)}
        identity["text of the cards"] = checksum(
            {"columns": deck_to_data(settings.deck, True)["card_columns"]}
        )
    if command != "train":  # Training may go on against a better rival, as it is scored afresh.
        for name, strategy in by_name.items():
            identity[_CODE + name] += revision(strategy, settings.deck, settings.rules)
    plain: Identity = json.loads(json.dumps(identity, default=str))
    return plain


def _differences(then: Identity, now: Identity) -> Iterator[Message]:
    # A switch that one of them lacks was at its default.
    defaults = {_RULE + name: value for name, value in vars(Rules()).items()}
    then = defaults | then
    now = defaults | now
    if "line-up" in then:  # Earlier releases stored a strategy's folders too.
        then["line-up"] = list(map(short_name, then["line-up"]))
        then |= {
            _CODE + short_name(key.removeprefix(_CODE)): then[key] for key in then if _CODE in key
        }
    # Where the command differs, so does the rest.
    for key in then | now if then.get("command") == now.get("command") else ["command"]:
        old: Any = then.get(key)
        new: Any = now.get(key)
        if old == new:
            continue
        if key == "cards":
            old, new = next(pair for pair in itertools.zip_longest(old, new) if pair[0] != pair[1])
        name = key.removeprefix(_CODE).removeprefix(_RULE)
        values = {"name": name, "old": _text(old), "new": _text(new)}
        if key.startswith(_CODE):
            if old and new:  # A strategy that only one of them has is in the line-up's difference.
                yield Message("resume.other_code", "the code of {name} has been changed", **values)
        elif key.startswith(_RULE):
            yield Message(
                "resume.other_rule", "the rule {name} was {old}, and is now {new}", **values
            )
        elif key in _DIFFERENCES:
            yield _DIFFERENCES[key].with_values(**values)
        else:
            yield Message("resume.other_value", "the {name} was {old}, and is now {new}", **values)


def _text(value: object) -> str:
    if value is None:
        return said("not given")
    if isinstance(value, list):
        return ",".join(map(_text, value))
    return value if isinstance(value, str) else json.dumps(value)
