"""Taking a deck into a project, from the disk or from the browser, and noticing that it changed."""

import functools
from pathlib import Path

from cardsim._common.errors import InputError, input_error
from cardsim._deck_io import description
from cardsim._deck_io.formats.text_files import decode
from cardsim._deck_io.loading import about, describe, file_content
from cardsim._deck_io.origin import digest
from cardsim._deck_io.reading.choices import Choices
from cardsim._frontends.workbench.draft import rules_in
from cardsim._frontends.workbench.project import Project

Upload = tuple[str, bytes]  # A file's name and content.


def read_from_disk(project: Project, path: Path, choices: Choices) -> None:
    """A sheet keeps the project's goals and rules. A changed description brings its own."""
    described, draft = describe(path, choices), project.draft
    content, digests = file_content(described.file), _digests([path, described.file])
    settings = draft.rules, draft.whole_intent
    choices = choices.over(draft.source.choices)
    if path != described.file and digests[str(path)] != project.work.digests.get(str(path)):
        settings, choices = (rules_in(described), described.intent), described.choices
    name = described.file.name
    project.read(name, content, choices, *settings, opened=str(path), digests=digests)


def changed_on_disk(project: Project) -> list[str]:
    known = project.work.digests
    return [path for path, its in _digests([*map(Path, known)]).items() if its != known[path]]


def accept_disk_as_it_is(project: Project) -> None:
    project.save(digests=_digests([*map(Path, project.work.digests)]))


def _digests(paths: list[Path]) -> dict[str, str]:
    """Empty for a file that is gone."""

    def digest_of(path: Path) -> str:
        try:
            state = path.stat()
            return _digest_at(path, state.st_mtime_ns, state.st_size)
        except (OSError, InputError):
            return ""

    return {str(path): digest_of(path) for path in paths}


@functools.lru_cache(maxsize=16)
def _digest_at(path: Path, *state: int) -> str:
    return digest(file_content(path))


def sorted_uploads(files: list[Upload]) -> tuple[Upload | None, description.Description | None]:
    """The sheet and its description. The file that a description names is never opened."""
    descriptions = [each for each in files if each[0].lower().endswith(description.SUFFIX)]
    sheets = [each for each in files if each not in descriptions]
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
    (sheet, described), draft = sorted_uploads(files), project.draft
    settings = draft.source.choices, draft.rules, draft.whole_intent
    if described:
        settings = described.choices, rules_in(described), described.intent
    elif sheet and Path(sheet[0]).suffix != draft.source.path.suffix:
        settings = Choices(), *settings[1:]
    name, content = sheet or (draft.source.path.name, file_content(draft.source.path))
    project.read(name, content, *settings)
