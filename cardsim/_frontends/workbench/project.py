"""The work on one deck, saved with every change: its draft, its versions and its file's state."""

import dataclasses
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common.errors import InputError, input_error
from cardsim._common.files import check_format, explaining_read_errors, replace_whole
from cardsim._deck_io.origin import Origin, digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench.draft import Draft, copy_path
from cardsim._frontends.workbench.rereading import with_edits_of, with_ids_of
from cardsim._game.intent import Intent
from cardsim._game.rules import Overrides

FORMAT = 1
WORK = "work.json"
_MOST_UNDONE = 200


class Version(NamedTuple):
    name: str | None  # None if the workbench saved it by itself.
    saved: datetime
    draft: Draft
    is_as_read: bool = False


@dataclass(frozen=True)
class Work:
    """All that is saved."""

    draft: Draft
    versions: tuple[Version, ...] = ()
    revision: int = 0
    players: int | None = None  # The table that is watched, if one was chosen.
    opened: str | None = None  # The designer's own file, unless it was dropped on the page.
    digests: dict[str, str] = field(default_factory=dict)  # Of that, and any sheet behind it.

    def to_data(self) -> dict[str, Any]:
        versions = [
            version._asdict()
            | {"saved": version.saved.isoformat(), "draft": version.draft.to_data()}
            for version in self.versions
        ]
        return {"format": FORMAT, **vars(self), "draft": self.draft.to_data(), "versions": versions}

    @classmethod
    def load(cls, folder: Path) -> Self:
        with explaining_read_errors(path := folder / WORK):
            content = path.read_bytes()
        try:
            data = json.loads(content)
            check_format(path, data.pop("format"), FORMAT)
            data["draft"] = Draft.from_data(data["draft"], folder)
            data["versions"] = tuple(
                Version(
                    version["name"],
                    datetime.fromisoformat(version["saved"]),
                    Draft.from_data(version["draft"], folder),
                    version["is_as_read"],
                )
                for version in data["versions"]
            )
            return cls(**data)
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
            raise input_error(
                "bench.damaged_work",
                "The work saved in {folder} is damaged. To start again from your file, move that "
                "folder away.",
                folder=folder,
            ) from None


class Project:
    """The saved work, with what lasts only while the workbench runs: undo, and who changed it."""

    def __init__(self, folder: Path, work: Work) -> None:
        self.folder = folder
        self.work = work
        self.past = deque[Draft](maxlen=_MOST_UNDONE)
        self.undone = deque[Draft]()
        drafts = [work.draft, *(version.draft for version in work.versions)]
        highest_id = max((row.id for draft in drafts for row in draft.rows), default=-1)
        # It never goes back, not even on undo, so an id means one card in every version.
        self.new_ids = itertools.count(highest_id + 1)
        self._tab = ""
        self._last_revisions: dict[str, int] = {}  # By the tab that made it.

    @property
    def draft(self) -> Draft:
        return self.work.draft

    @property
    def last_saved(self) -> Draft:
        """What changes are counted from."""
        return self.work.versions[-1].draft if self.work.versions else self.draft

    def act_for(self, tab: str, seen: int) -> None:
        """The changes that follow are this tab's, which must have seen those of the others."""
        self._tab = tab
        if self.changed_elsewhere(tab) > seen:
            raise input_error(
                "bench.other_tab_first",
                "Your change was not made, because the deck was changed in another tab meanwhile. "
                "Look at it as it is now, and try again.",
            )

    def changed_elsewhere(self, tab: str) -> int:
        """The latest revision that another tab made."""
        revisions = self._last_revisions
        return max((revisions[other] for other in revisions if other != tab), default=-1)

    def save(self, **changes: Any) -> None:
        """Nothing changes unless it is on the disk."""
        work = dataclasses.replace(self.work, revision=self.work.revision + 1, **changes)
        replace_whole(self.folder / WORK, json.dumps(work.to_data()).encode(), self.folder)
        self.work = work
        self._last_revisions[self._tab] = work.revision

    def change(self, draft: Draft, **more: Any) -> None:
        before = self.draft
        if draft != before or more:
            self.save(draft=draft, **more)
        if draft != before:
            self.past.append(before)
            self.undone.clear()

    def undo(self, is_redo: bool = False) -> None:
        source, target = (self.undone, self.past) if is_redo else (self.past, self.undone)
        if source:
            before = self.draft
            self.save(draft=source[-1])
            target.append(before)
            source.pop()

    def replace(self, draft: Draft, as_read: Draft | None = None, **more: Any) -> None:
        """What this would put out of sight is kept as a version, and so is a new reading."""
        versions = self.work.versions
        if self.draft.rows and all(version.draft != self.draft for version in versions):
            versions += (Version(None, now(), self.draft),)
        if as_read and as_read.rows and not (versions and versions[-1].draft == as_read):
            versions += (Version(None, now(), as_read, is_as_read=True),)
        self.change(draft, versions=versions, **more)

    def read(
        self,
        name: str,
        content: bytes,
        choices: Choices,
        rules: Overrides,
        intent: Intent,
        **more: Any,
    ) -> None:
        """Take in a file, or the same one with other choices. The edits so far carry over."""
        source = _keep_copy(self.folder, name, content, choices)
        fresh = Draft.read(source).replace(rules=rules, intent=intent)
        if fresh.rows:
            readings = [version.draft for version in self.work.versions if version.is_as_read]
            fresh = with_ids_of(readings[-1] if readings else self.draft, fresh, self.new_ids)
            fresh = fresh.with_locks_of(intent).with_goals(lock=(), legendary=())
        # A reading that failed has no edits, so those from before it are meant.
        drafts = [self.draft, *reversed(self.past), self.last_saved]
        edited = next((draft for draft in drafts if draft.rows), self.draft)
        self.replace(with_edits_of(edited, fresh, self.new_ids), fresh, **more)


def _keep_copy(folder: Path, name: str, content: bytes, choices: Choices) -> Origin:
    """Make the copy from which all else is read, so that the designer's file is left alone."""
    plain = re.sub(r"[^\w .,()&+'’-]", "_", re.split(r"[/\\]", name)[-1])[-80:].strip(". ")
    path = copy_path(folder, digest(content), plain or "deck")
    replace_whole(path, content, folder)
    return Origin(path, choices, digest(content))


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)
