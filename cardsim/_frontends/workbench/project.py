"""The work on one deck, saved with every change: its draft, its versions and its file's state."""

import dataclasses
import functools
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from cardsim._common.errors import InputError, input_error
from cardsim._common.files import check_format, explaining_read_errors, replace_whole
from cardsim._deck_io.description import SUFFIX, Description, parse_description
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.loading import about, describe, file_content
from cardsim._deck_io.reading.choices import Choices, Origin, digest
from cardsim._frontends.workbench.draft import Draft, copy_path

FORMAT = 2
WORK = "work.json"
_MOST_UNDONE = 200


@dataclass(frozen=True)
class Version:
    draft: Draft
    name: str | None = None  # None if the workbench saved it by itself.
    is_as_read: bool = False
    saved: datetime = field(default_factory=lambda: datetime.now().astimezone())


@dataclass(frozen=True)
class Work:
    """All that is saved."""

    draft: Draft
    versions: tuple[Version, ...] = ()
    revision: int = 0
    players: int | None = None  # The table that is watched, if one was chosen.
    opened: str | None = None  # The designer's own file, unless it was dropped on the page.
    digests: dict[str, str] = field(default_factory=dict)  # Of that, and any sheet behind it.

    def to_json(self) -> str:
        versions = [vars(version) | {"draft": version.draft.to_data()} for version in self.versions]
        data = {"format": FORMAT, **vars(self), "draft": self.draft.to_data(), "versions": versions}
        return json.dumps(data, default=str)  # Times and cards' values are stored as text.

    @classmethod
    def load(cls, folder: Path) -> Self:
        with explaining_read_errors(path := folder / WORK):
            content = path.read_bytes()
        try:
            data = json.loads(content)
            check_format(path, format_number := data.pop("format"), FORMAT)
            for holder in (data, *data["versions"]):
                draft = Draft.from_data(holder["draft"], folder)
                holder["draft"] = draft.from_format_1() if format_number == 1 else draft
            data["versions"] = tuple(
                Version(**version | {"saved": datetime.fromisoformat(version["saved"])})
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

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        empty = Work(Draft(Origin(folder, Choices(), "")))
        self.work = Work.load(folder) if (folder / WORK).exists() else empty
        self.past, self.undone = deque[Draft](maxlen=_MOST_UNDONE), deque[Draft]()
        drafts = [self.draft, *(version.draft for version in self.work.versions)]
        ids = (row.id for draft in drafts for row in draft.rows)
        # It never goes back, not even on undo, so no id is ever given to another card.
        self.new_ids = itertools.count(max(ids, default=-1) + 1)
        self._tab = ""
        self._last_revisions: dict[str, int] = {}  # By the tab that made it.

    @property
    def draft(self) -> Draft:
        return self.work.draft

    @property
    def last_saved(self) -> Draft:
        """What changes are counted from."""
        return self.work.versions[-1].draft if self.work.versions else self.draft

    def version(self, number: int) -> Draft:
        """-1 is the deck as it is now."""
        return self.draft if number < 0 else self.work.versions[number].draft

    def act_for(self, tab: str, revision_seen: int) -> None:
        """The changes that follow are this tab's, which must have seen those of the others."""
        self._tab = tab
        if self.changed_elsewhere(tab) > revision_seen:
            raise input_error(
                "bench.other_tab_first",
                "Your change was not made, because the deck was changed in another tab meanwhile. "
                "Look at it as it is now, and try again.",
            )

    def changed_elsewhere(self, tab: str) -> int:
        """The latest revision that another tab made, or -1."""
        return max((self._last_revisions | {tab: -1}).values())

    def save(self, **changes: Any) -> None:
        """Nothing changes unless it is on the disk."""
        work = dataclasses.replace(self.work, revision=self.work.revision + 1, **changes)
        replace_whole(self.folder / WORK, work.to_json().encode(), self.folder)
        self.work = work
        self._last_revisions[self._tab] = work.revision

    def change(self, draft: Draft, **more: Any) -> None:
        """A step that can be undone. `more` are other fields of the work."""
        before = self.draft
        if draft != before or more:
            self.save(draft=draft, **more)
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
            versions += (Version(self.draft),)
        if as_read and as_read.rows:
            versions += (Version(as_read, is_as_read=True),)
        self.change(draft, versions=versions, **more)

    def read(self, described: Description, content: bytes | None = None, **more: Any) -> None:
        """Take in a file, or the same one with other choices. The edits so far carry over."""
        if content is None:
            content = file_content(described.file)
        # All else is read from a copy, so that the designer's file is left alone.
        safe_name = re.sub(r"[^\w .,()&+'’-]", "_", described.file.name)[-80:].strip(". ")
        copy = copy_path(self.folder, digest(content), safe_name or "deck")
        replace_whole(copy, content, self.folder)
        fresh = Draft.read(Origin(copy, described.choices, digest(content)), self.new_ids)
        draft = fresh = fresh.replace(rules=described.rules, intent=described.intent)
        if fresh.rows:
            draft = fresh = fresh.with_locks_of(fresh.intent).with_goals(lock=(), legendary=())
            # A reading that failed has no edits, so those from before it are meant.
            for edited in (self.draft, *reversed(self.past), self.last_saved):
                if edited.rows:
                    draft = fresh.with_edits_of(edited, self.new_ids)
                    break
        self.replace(draft, fresh, **more)

    def read_uploads(self, files: dict[str, bytes]) -> None:
        """By name. What is not among them stays as it is: the sheet, or its description."""
        descriptions = [name for name in files if name.lower().endswith(SUFFIX)]
        sheets = [name for name in files if name not in descriptions]
        if len(sheets) > 1 or len(descriptions) > 1 or not (sheets or self.work.revision):
            raise input_error(
                "bench.one_file",
                "Give one spreadsheet, with its .toml description if it has one. A description "
                "alone holds no cards.",
            )
        described = self.draft.description
        sheet = Path(sheets[0]) if sheets else described.file
        if sheet.suffix != described.file.suffix:
            described = described._replace(choices=Choices())
        for name in descriptions:
            with about(name):
                described = parse_description(decode(files[name], None)[0], Path())
        # The file that a description names is never opened.
        self.read(described._replace(file=sheet), files[sheets[0]] if sheets else None)

    def read_from_disk(self, path: Path, choices: Choices = Choices()) -> None:  # noqa: B008
        """A sheet keeps the project's goals and rules. A changed description brings its own."""
        described, current = describe(path, choices), self.draft.description
        digests = {str(file): _digest_on_disk(file) for file in (path, described.file)}
        if path == described.file or digests[str(path)] == self.work.digests.get(str(path)):
            described = current._replace(file=described.file, choices=choices.over(current.choices))
        self.read(described, opened=str(path), digests=digests)

    def changed_on_disk(self) -> list[Path]:
        digests = self.work.digests
        return [Path(path) for path in digests if _digest_on_disk(path) != digests[path]]

    def ignore_changes_on_disk(self) -> None:
        self.save(digests={path: _digest_on_disk(path) for path in self.work.digests})


def _digest_on_disk(path: Path | str) -> str:
    """Empty for a file that is gone."""
    try:
        state = Path(path).stat()
        return _cached_digest(Path(path), state.st_mtime_ns, state.st_size)
    except (OSError, InputError):
        return ""


@functools.lru_cache
def _cached_digest(path: Path, modified: int, size: int) -> str:
    """The time and the size only tell the cache when to read the file again."""
    return digest(file_content(path))
