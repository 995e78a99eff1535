"""Taking a deck into a project, from the disk or from the browser, and noticing that it changed."""

import functools
from collections.abc import Iterable
from pathlib import Path

from cardsim._common.errors import InputError, input_error
from cardsim._deck_io import description
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.loading import about, describe, file_content
from cardsim._deck_io.origin import digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench.project import Project

Upload = tuple[str, bytes]  # A file's name and content.


def read_from_disk(project: Project, path: Path, choices: Choices) -> None:
    """A sheet keeps the project's goals and rules. A changed description brings its own."""
    described, draft = describe(path, choices), project.draft
    content, digests = file_content(described.file), _digests([path, described.file])
    if path != described.file and digests[str(path)] != project.work.digests.get(str(path)):
        choices, rules, intent = described.choices, described.rules, described.intent
    else:
        choices, rules, intent = choices.over(draft.source.choices), draft.rules, draft.whole_intent
    name = described.file.name
    project.read(name, content, choices, rules, intent, opened=str(path), digests=digests)


def changed_on_disk(project: Project) -> list[str]:
    known = project.work.digests
    return [path for path, current in _digests(known).items() if current != known[path]]


def accept_disk_as_it_is(project: Project) -> None:
    project.save(digests=_digests(project.work.digests))


def _digests(paths: Iterable[Path | str]) -> dict[str, str]:
    """Empty for a file that is gone."""
    digests = {}
    for path in paths:
        try:
            state = Path(path).stat()
            digests[str(path)] = _digest_at(Path(path), state.st_mtime_ns, state.st_size)
        except (OSError, InputError):
            digests[str(path)] = ""
    return digests


@functools.lru_cache(maxsize=16)
def _digest_at(path: Path, modified: int, size: int) -> str:
    """The time and the size only tell the cache when to read the file again."""
    return digest(file_content(path))


def sorted_uploads(files: list[Upload]) -> tuple[Upload | None, description.Description | None]:
    """The sheet and its description. The file that a description names is never opened."""
    descriptions = [
        (name, content) for name, content in files if name.lower().endswith(description.SUFFIX)
    ]
    sheets = [file for file in files if file not in descriptions]
    if len(sheets) > 1 or len(descriptions) > 1 or not files:
        raise input_error(
            "bench.one_file", "Give one spreadsheet, with its .toml description if it has one."
        )
    described = None
    for name, content in descriptions:
        with about(name):
            described = description.parse_description(decode(content, None)[0], Path())
    return next(iter(sheets), None), described


def read_uploads(project: Project, files: list[Upload]) -> None:
    """What is not among the files stays as it is: the sheet, or what a description says."""
    sheet, described = sorted_uploads(files)
    draft = project.draft
    name, content = sheet or (draft.source.path.name, file_content(draft.source.path))
    if described:
        project.read(name, content, described.choices, described.rules, described.intent)
    else:
        is_same_format = Path(name).suffix == draft.source.path.suffix
        choices = draft.source.choices if is_same_format else Choices()
        project.read(name, content, choices, draft.rules, draft.whole_intent)
