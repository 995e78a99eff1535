"""The work on one deck, saved with every change: its draft, its versions and its file's state."""

import dataclasses
import functools
import itertools
import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common import (
    Files,
    InputError,
    Message,
    about,
    check_format,
    explaining_read_errors,
    input_error,
    refusing_damage,
    replace_whole,
    said,
)
from cardsim._deck_io import (
    SUFFIX,
    Choices,
    Description,
    Origin,
    as_text,
    decode,
    describe,
    digest,
    file_content,
    parse_description,
    preview,
)

from .differences import differences
from .draft import Draft, copy_path, from_format_2
from .rereading import reread

FORMAT = 3
WORK = "work.json"
_MOST_UNDONE = 200
FONTS = (".ttf", ".otf")
_FOR_PRINTING = (*FONTS, ".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")


@dataclass(frozen=True)
class Version:
    draft: Draft
    name: str | None = None  # None if the workbench saved it by itself.
    is_as_read: bool = False
    saved: datetime = field(default_factory=lambda: datetime.now().astimezone())

    @property
    def title(self) -> str:
        if self.is_as_read:
            return said("{file} as it was read", file=self.draft.source.path.name)
        return self.name or said("Set aside automatically")


@dataclass(frozen=True)
class Work:
    """All that is saved."""

    draft: Draft
    versions: tuple[Version, ...] = ()
    revision: int = 0
    since: int = -1  # The version that changes are counted from.
    ids_used: int = 0  # By the drafts before this one, even those that were undone.
    players: int | None = None  # The table that is watched, if one was chosen.
    opened: str | None = None  # The designer's own file, unless it was dropped on the page.
    digests: dict[str, str] = field(default_factory=dict)  # Of that, and any sheet behind it.

    @property
    def saved_drafts(self) -> list[Draft]:
        return [version.draft for version in self.versions]

    @property
    def last_saved(self) -> Draft:
        """What changes are counted from."""
        return self.versions[self.since].draft if self.versions else self.draft

    @property
    def last_readable(self) -> Draft:
        """While a file cannot be read, the edits wait in the version that was last saved."""
        return self.draft if self.draft.rows else self.last_saved

    @property
    def next_id(self) -> int:
        """It never goes back, not even on undo, so no id is given to another card."""
        ids = (row.id + 1 for draft in (self.draft, *self.saved_drafts) for row in draft.rows)
        return max([self.ids_used, *ids])

    def to_json(self) -> str:
        versions = [vars(version) | {"draft": version.draft.to_data()} for version in self.versions]
        data = {"format": FORMAT, **vars(self), "draft": self.draft.to_data(), "versions": versions}
        return json.dumps(data, default=str)  # Times and cards' values are stored as text.

    @classmethod
    def load(cls, folder: Path) -> Self:
        with explaining_read_errors(path := folder / WORK):
            content = path.read_bytes()
        damage = Message(
            "The work saved in {folder} is damaged. To start again from your file, move that "
            "folder away.",
            folder=folder,
        )
        with refusing_damage(damage):
            data = json.loads(content)
            check_format(path, format_number := data.pop("format"), FORMAT)
            for holder in (data, *data["versions"]):
                if format_number < FORMAT:
                    from_format_2(holder["draft"])
                draft = Draft.from_data(holder["draft"], folder)
                holder["draft"] = draft.from_format_1() if format_number == 1 else draft
            data["versions"] = tuple(
                Version(**version | {"saved": datetime.fromisoformat(version["saved"])})
                for version in data["versions"]
            )
            return cls(**data)


class Step(NamedTuple):
    """The work whose draft undoing a change goes back to, and which tab made the change."""

    work: Work
    tab: str


class Project:
    """The saved work, with what lasts only while the workbench runs: undo, and who changed it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.extras = folder / "pictures-and-fonts"
        empty = Work(Draft(Origin(folder, Choices(), "")))
        self.work = Work.load(folder) if (folder / WORK).exists() else empty
        self.past = deque[Step](maxlen=_MOST_UNDONE)
        self.undone = deque[Step]()
        self.new_ids = itertools.count(self.work.next_id)
        self._page = self._tab = ""
        self._last_revisions = {"": self.work.revision}  # By the page that made it.

    @property
    def draft(self) -> Draft:
        return self.work.draft

    def version(self, number: int) -> Draft:
        """-1 is the deck as it is now."""
        return self.draft if number < 0 else self.work.versions[number].draft

    def act_for(self, tab: str, page: str, revision_seen: int) -> None:
        """The changes that follow are this page's, which must have seen those of the others."""
        self._tab = tab
        self._page = page
        if self.changed_elsewhere(page) > revision_seen:
            raise input_error(
                "bench.other_tab_first",
                "Your change was not made, because the deck was changed in another tab meanwhile. "
                "Look at it as it is now, and try again.",
            )

    def changed_elsewhere(self, page: str) -> int:
        """The latest revision that another page made, or -1."""
        return max((self._last_revisions | {page: -1}).values())

    def save(self, **changes: Any) -> None:
        """Nothing changes unless it is on the disk."""
        work = dataclasses.replace(
            self.work, revision=self.work.revision + 1, ids_used=self.work.next_id, **changes
        )
        replace_whole(self.folder / WORK, work.to_json().encode(), self.folder)
        self.work = work
        self._last_revisions[self._page] = work.revision

    def change(self, draft: Draft, **more: Any) -> None:
        """A step that can be undone. `more` are other fields of the work."""
        step = Step(self.work, self._tab)
        if draft != self.draft or more:
            self.save(draft=draft, **more)
            self.past.append(step)
            self.undone.clear()

    def next_undone(self, is_redo: bool) -> Message | None:
        """The change that undoing, or else redoing, would be about."""
        if not (steps := self.undone if is_redo else self.past):
            return None
        other = steps[-1].work.draft
        sides = (self.draft, other) if is_redo else (other, self.draft)
        return Message("{changes:and 3}", changes=list(differences(*sides)))

    def undo(self, is_redo: bool, is_by_keys: bool) -> Message | None:
        """A button says beforehand what it will undo. Keys do not, so they keep to their tab."""
        source, target = (self.undone, self.past) if is_redo else (self.past, self.undone)
        if not (what := self.next_undone(is_redo)):
            return None
        wanted, tab = source[-1]
        if is_by_keys and tab != self._tab:
            raise input_error(
                "bench.not_yours",
                "That change was made in another tab. If you mean it, use the button at the top. "
                "{what}",
                what=what,
            )
        way_back = Step(self.work, tab)
        self.save(draft=wanted.draft, since=wanted.since)
        source.pop()
        target.append(way_back)
        if is_redo:
            return Message("Done again. {what}", what=what)
        return Message("Undone. {what}", what=what)

    def replace(self, draft: Draft, counted_from: Draft, **more: Any) -> None:
        """What this would put out of sight is kept as a version, and so is a new reading."""
        versions = self.work.versions
        drafts = self.work.saved_drafts
        for kept in (Version(self.draft), Version(counted_from, is_as_read=True)):
            if kept.draft.rows and kept.draft not in drafts:
                versions = (*versions, kept)
                drafts = [*drafts, kept.draft]
        since = drafts.index(counted_from) if counted_from.rows else -1
        self.change(draft, versions=versions, since=since, **more)

    def read(self, described: Description, content: bytes | None = None, **more: Any) -> None:
        """Take in a file, or the same one with other choices. The edits so far carry over."""
        if content is None:
            content = file_content(described.file)
        # All else is read from a copy, so that the designer's file is left alone.
        copy = copy_path(self.folder, digest(content), _safe_name(described.file.name))
        replace_whole(copy, content, self.folder)
        fresh = Draft.read(Origin(copy, described.choices, digest(content)), self.new_ids)
        draft = fresh = fresh.replace(rules=described.rules, intent=described.intent)
        edited = self.work.last_readable
        if fresh.rows:
            draft = fresh = fresh.with_locks_of(fresh.intent).with_goals(lock=(), legendary=())
            if edited.rows:
                fresh, draft = reread(fresh, edited, self.work.saved_drafts)
        self.replace(draft, fresh if fresh.rows else edited, **more)

    def read_uploads(self, files: Files) -> None:
        """By name. What is not among them stays as it is: the sheet, or its description."""
        sheets = sheets_among(files)
        descriptions = [name for name in files if name.lower().endswith(SUFFIX)]
        if len(sheets) > 1 or len(descriptions) > 1 or not (sheets or self.work.revision):
            raise input_error(
                "bench.one_file",
                "Give one spreadsheet, with its .toml description if it has one. A description "
                "alone holds no cards.",
            )
        for name in files.keys() - {*sheets, *descriptions}:
            replace_whole(self.extras / _safe_name(name), files[name], self.folder)
        if not (sheets or descriptions):
            return self.save()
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
        described = describe(path, choices)
        current = self.draft.description
        digests = {str(file): _digest_on_disk(file) for file in (path, described.file)}
        if path == described.file or digests[str(path)] == self.work.digests.get(str(path)):
            described = current._replace(file=described.file, choices=choices.over(current.choices))
        self.read(described, opened=str(path), digests=digests)

    def changed_on_disk(self) -> list[Path]:
        digests = self.work.digests
        return [Path(path) for path in digests if _digest_on_disk(path) != digests[path]]

    def ignore_changes_on_disk(self) -> None:
        self.save(digests={path: _digest_on_disk(path) for path in self.work.digests})


def sheets_among(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.lower().endswith((SUFFIX, *_FOR_PRINTING))]


def is_same_deck(work: Work, name: str, content: bytes) -> bool:
    """Whether the file has most of the work's cards; or, if none can be found, the same name."""
    draft = work.last_readable
    rows = (
        preview(content, draft.source.choices, name).rows or preview(content, Choices(), name).rows
    )
    if not (rows and draft.rows):
        return not draft.rows or name == draft.source.path.name
    texts = {as_text(cell) for row in rows for cell in row.cells}
    return 2 * sum(row.name in texts for row in draft.rows) >= len(draft.rows)


def _safe_name(name: str) -> str:
    return re.sub(r"[^\w .,()&+'’-]", "_", Path(name).name)[-80:].strip(". ") or "deck"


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
