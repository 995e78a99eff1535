"""The files that close a stored result: summary.csv, and run.json.

run.json says what was run, with which versions, and what the other files must contain.
"""

import hashlib
import json
import math
from collections.abc import Mapping
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any, NamedTuple

from cardsim._common import (
    Data,
    Files,
    Message,
    __version__,
    check_format,
    explaining_read_errors,
    input_error,
    refusing_damage,
)
from cardsim._deck_io import Cells, delimited
from cardsim._game import Rules, deck_from_data, deck_to_data, with_switches
from cardsim._running import Entrant, Plan, Settings, Variant, class_fingerprint, fingerprint
from cardsim._strategies import short_name

# The earlier formats are the same, but their rules lack `match`, so each of their games is a single
# one. Format 1 never has a tournament of one against all.
FORMAT = 3
FILE = "run.json"


class Metadata(NamedTuple):
    kind: str  # "run" or "tournament".
    settings: Settings
    games: int  # At each table.
    checksums: dict[str, str]
    games_per_part: int = 0  # Of a run.
    sequential: Any = None  # A tournament's test, as plain data.
    one_against_all: bool = False


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _settings_checksum(data: Data) -> str:
    """An edited seed or card would otherwise be reported as if it had been played."""
    last = "sequential" if data["kind"] == "tournament" else "games_per_part"
    keys = ["seed", "seats", "strategies", "rules", "deck", "games", "games_per_deal", last]
    settings = [data.get(key, "absent") for key in keys]
    settings += [data[key] for key in ("one_against_all", "variant") if key in data]
    return checksum(json.dumps(settings, sort_keys=True).encode())


def _summary_sheet(tables: Mapping[str, Any]) -> bytes:
    """The tables of a result in one long sheet."""
    rows: Cells = [["table", "item", "detail", "value", "low", "high"]]
    for title, table in tables.items():
        for label, *numbers in table.iloc[:, :3].itertuples():
            item, detail = map(str, label if isinstance(label, tuple) else (label, ""))
            figures = [
                Decimal(f"{number:.10g}") if math.isfinite(number) else "" for number in numbers
            ]
            rows.append([title, item, detail, *figures])
    return delimited(rows, ",")


def _entrant_data(settings: Settings, place: int) -> Data:
    data = dict(vars(settings.entrants[place]))
    data["source"] = data["source"] and short_name(data["source"])
    # JSON has no infinity, and a class may have set a parameter to anything.
    data["parameters"] = {
        name: value
        if isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
        else str(value)
        for name, value in data["parameters"].items()
    }
    if isinstance(settings, Plan):  # One that was loaded has only its strategies' fingerprints.
        data["code"] = fingerprint(settings.strategies[place])
    return data


def closing_files(stored: Metadata, tables: Mapping[str, Any]) -> Files:
    """The metadata is last, so that a folder with it is complete."""
    settings = stored.settings
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas")}
    data = {
        "format": FORMAT,
        "kind": stored.kind,
        "versions": {"cardsim": __version__, "python": python_version(), **libraries},
        "games": stored.games,
        "seed": settings.seed,
        "seats": settings.seats,
        "games_per_deal": settings.games_per_deal,
        "strategies": [_entrant_data(settings, place) for place in range(len(settings.entrants))],
        "rules": vars(settings.rules),
        "deck": deck_to_data(settings.deck, with_columns=bool(settings.variant)),
    }
    if stored.kind == "run":
        data["games_per_part"] = stored.games_per_part
    else:
        data["sequential"] = stored.sequential
    if stored.one_against_all:
        data["one_against_all"] = True
    if variant := settings.variant:
        code = variant.code or class_fingerprint(variant.cls)
        data["variant"] = [variant.name, variant.source and short_name(variant.source), code]
    data["sha256"] = stored.checksums | {"settings": _settings_checksum(data)}
    # An entry to a line keeps a big deck from burying the rest.
    lines = ",\n".join(f'  "{key}": {json.dumps(data[key], ensure_ascii=False)}' for key in data)
    return {
        "summary.csv": _summary_sheet(tables),
        FILE: f"{{\n{lines}\n}}\n".encode("utf-8", "backslashreplace"),
    }


def damage(folder: Path, problem: Message, file: str = FILE) -> Message:
    return Message(
        "storage.damaged",
        "The run in {folder} is damaged: {problem} Restore it from a copy, or run it again.",
        folder=folder,
        problem=problem.with_values(file=file),
    )


def read_metadata(folder: Path) -> Metadata:
    if not folder.is_dir():
        raise input_error(
            "storage.no_folder",
            "There is no folder {folder}. Give the folder of a stored run, not one of its files.",
            folder=folder,
        )
    missing = Message(
        "storage.not_a_run",
        "{folder} is not a stored run: it has no {file}. Give a folder that `cardsim run` or "
        "`cardsim tournament` wrote with {out=}.",
        in_python=(
            "{folder} is not a stored run: it has no {file}. Give a folder that cardsim.simulate "
            "or cardsim.tournament wrote with {out=}."
        ),
        folder=folder,
        file=FILE,
    )
    with explaining_read_errors(folder / FILE, missing):
        content = (folder / FILE).read_bytes()
    edited = Message("{file} has been edited, or is not one of cardsim's.")
    with refusing_damage(damage(folder, edited)):
        data = json.loads(content)
        check_format(folder / FILE, data["format"], FORMAT)
        if _settings_checksum(data) != data["sha256"]["settings"]:
            raise ValueError
        return _metadata_from(data)


def _metadata_from(data: Data) -> Metadata:
    """The checksum has vouched for the settings, so they are as a cardsim wrote them."""
    settings = Settings(
        entrants=tuple(Entrant(**entrant) for entrant in data["strategies"]),
        deck=deck_from_data(data["deck"]),
        rules=with_switches(Rules(), data["rules"]),
        seed=data["seed"],
        seats=data["seats"],
        games_per_deal=data["games_per_deal"],
        variant=Variant(*data["variant"]) if "variant" in data else None,
    )
    return Metadata(
        data["kind"],
        settings,
        data["games"],
        data["sha256"],
        data.get("games_per_part", 1),
        data.get("sequential"),
        "one_against_all" in data,
    )
