"""`python -m tests.pin` adds what is new to public-surface.txt and json-keys.txt.

It removes nothing, so the tests still fail if something has gone. Read its changes.
"""

import contextlib
import tempfile
from pathlib import Path

import cardsim
from tests import test_json_keys as keys
from tests import test_public_surface as surface


def with_new_keywords(line, found):
    now = next((each for each in found if each.partition("(")[0] == line.partition("(")[0]), line)
    (old,), (new,) = surface.unordered([line]), surface.unordered([now])
    added = "".join(f", {keyword}" for keyword in new[1:] if keyword not in old)
    if "*, " not in line and now.startswith(f"{line[:-1]}, *, "):
        return now
    return f"{line[:-1]}{added})" if "*, " in line and added else line


def add_lines(name, lines, found):
    for index, line in enumerate(found):
        known = [each.partition("(")[0] for each in lines]
        if line.partition("(")[0] not in known:
            lines.insert(known.index(found[index - 1].partition("(")[0]) + 1 if index else 0, line)
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    modules = (cardsim, cardsim.plots, cardsim.envs)
    names = [*(line for each in modules for line in surface.lines_of(each)), *surface.flag_lines()]
    grown = [with_new_keywords(line, names) for line in surface.PINNED]
    add_lines("public-surface.txt", grown, names)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        found = [key for name in keys.COMMANDS for key in sorted(keys.keys_of(name))]
    add_lines("json-keys.txt", keys.PINNED, found)
