"""run.json: what was run, with which versions, and what the other files must contain."""

import dataclasses
import hashlib
import importlib.metadata
import json
import math
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._analysis.storage.summary_sheet import summary_sheet
from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.files import check_format, explaining_read_errors
from cardsim._common.messages import Message
from cardsim._common.version import __version__
from cardsim._engine.scalar.setups import check_table
from cardsim._game.deck import deck_from_data, deck_to_data
from cardsim._game.rules import MAX_PLAYERS, Rules, with_switches
from cardsim._running.plan import MAX_GAMES, MAX_SEED, Entrant, Plan, Settings
from cardsim._running.resume.fingerprints import fingerprint

# 2 is only for a tournament of one against all, which the first release would misread.
FORMAT = 2
FILE = "run.json"
_SETTINGS, _ONE_AGAINST_ALL = "settings", "one_against_all"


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


def _settings_checksum(data: dict[str, Any]) -> str:
    """An edited seed or card would otherwise be reported as if it had been played."""
    settings = [data[key] for key in ("seed", "seats", "strategies", "rules", "deck")]
    last = "sequential" if data["kind"] == "tournament" else "games_per_part"
    settings += [data.get(key, "absent") for key in ("games", "games_per_deal", last)]
    settings += [data[_ONE_AGAINST_ALL]] if _ONE_AGAINST_ALL in data else []
    return checksum(json.dumps(settings, sort_keys=True).encode())


def _plain(value: object) -> object:
    """JSON has no infinity, and a class may have set a parameter to anything."""
    is_plain = isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def closing_files(stored: Metadata, tables: Mapping[str, Any]) -> dict[str, bytes]:
    """The metadata is last, so that a folder with it is complete."""
    return {"summary.csv": summary_sheet(tables), FILE: _metadata_file(stored)}


def _with_code(settings: Settings) -> Sequence[Entrant]:
    if not isinstance(settings, Plan):
        return settings.entrants
    pairs = zip(settings.entrants, settings.strategies, strict=True)
    return [dataclasses.replace(entrant, code=fingerprint(each)) for entrant, each in pairs]


def _metadata_file(stored: Metadata) -> bytes:
    kind, settings, games, checksums, games_per_part, sequential, one_against_all = stored
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "pandas")}
    data = {
        "format": FORMAT if one_against_all else 1,
        "kind": kind,
        "versions": {"cardsim": __version__, "python": platform.python_version(), **libraries},
        "games": games,
        "seed": settings.seed,
        "seats": settings.seats,
        "games_per_deal": settings.games_per_deal,
        "strategies": [
            dataclasses.asdict(entrant)
            | {"parameters": {name: _plain(value) for name, value in entrant.parameters.items()}}
            for entrant in _with_code(settings)
        ],
        "rules": vars(settings.rules),
        "deck": deck_to_data(settings.deck),
    }
    if kind == "tournament":
        data["sequential"] = sequential
        data |= {_ONE_AGAINST_ALL: True} if one_against_all else {}
    else:
        data["games_per_part"] = games_per_part
    data["sha256"] = checksums | {_SETTINGS: _settings_checksum(data)}
    # An entry to a line keeps a big deck from burying the rest.
    lines = [
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in data.items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode("utf-8", "backslashreplace")


def damage(folder: Path, wording: Message, file: str = FILE, **values: object) -> Message:
    return Message(
        "storage.damaged",
        "The run in {folder} is damaged: {problem} Restore it from a copy, or run it again.",
        folder=folder,
        problem=wording.with_values(file=file, **values),
    )


def read_metadata(folder: Path) -> Metadata:
    if not folder.exists():
        raise input_error(
            "storage.no_folder", "There is no folder {folder}. Check the path.", folder=folder
        )
    if folder.is_file():
        raise input_error(
            "storage.is_a_file",
            "{path} is a file. Give the folder of a stored run, such as {parent}.",
            path=folder,
            parent=folder.parent,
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
    try:
        data: Any = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(
            damage(folder, Message("storage.not_json", "{file} is not valid JSON."))
        ) from None
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise input_error(
            "storage.foreign_file",
            "{folder} is not a stored run: its {file} is not one of cardsim's.",
            folder=folder,
            file=FILE,
        )
    check_format(folder / FILE, data["format"], FORMAT)
    try:
        if _settings_checksum(data) == data["sha256"][_SETTINGS]:
            games = stored_number("games", data["games"], 1, MAX_GAMES)
            part = stored_number("games_per_part", data.get("games_per_part", 1), 1)
            checksums, sequential = dict(data["sha256"]), data.get("sequential")
            return Metadata(
                data["kind"],
                _settings(data),
                games,
                checksums,
                part,
                sequential,
                _ONE_AGAINST_ALL in data,
            )
        found = damage(
            folder, Message("storage.edited", "{file} is wrong (its settings have been edited).")
        )
    except InputError as problem:
        found = damage(
            folder,
            Message("storage.wrong_value", "{file} is wrong. {problem}"),
            problem=problem.message,
        )
    except KeyError as problem:
        found = damage(
            folder, Message("storage.key_missing", "{file} lacks {key}."), key=str(problem)
        )
    except (TypeError, ValueError, AttributeError):
        found = damage(
            folder, Message("storage.wrong_shape", "{file} has a part of the wrong shape.")
        )
    raise InputError(found)


def stored_number(key: str, value: object, lowest: int, highest: int | None = None) -> int:
    return whole_number(Message("common.text", "{text}", text=key), value, lowest, highest)


def _settings(data: dict[str, Any]) -> Settings:
    entrants = tuple(
        Entrant(
            str(each["name"]),
            str(each["class_name"]),
            each["kind"],
            dict(each["parameters"]),
            each.get("source"),
            each.get("code"),
        )
        for each in data["strategies"]
    )
    if data["kind"] not in ("run", "tournament") or data["seats"] not in ("rotate", "fixed"):
        raise ValueError
    is_run = data["kind"] == "run"
    most_per_deal = len(entrants) if is_run else MAX_PLAYERS
    settings = Settings(
        entrants=entrants,
        deck=deck_from_data(data["deck"]),
        rules=with_switches(Rules(), data["rules"]),
        seed=stored_number("seed", data["seed"], 0, MAX_SEED),
        seats=data["seats"],
        games_per_deal=stored_number("games_per_deal", data["games_per_deal"], 1, most_per_deal),
    )
    check_table(
        settings.deck, settings.rules, settings.players if is_run else settings.games_per_deal
    )
    return settings
