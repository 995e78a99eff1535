"""run.json: what was run, with which versions, and what the other files must contain."""

import dataclasses
import hashlib
import importlib.metadata
import json
import math
import platform
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._analysis.storage.summary_sheet import summary_sheet
from cardsim._common.errors import InputError, whole_number
from cardsim._common.version import __version__
from cardsim._game.deck import deck_from_data, deck_to_data
from cardsim._game.engine.setups import check_table
from cardsim._game.rules import MAX_PLAYERS, Rules, with_switches
from cardsim._running.plan import MAX_GAMES, MAX_SEED, Entrant, Settings

FORMAT = 1
FILE = "run.json"
_SETTINGS = "settings"


class Metadata(NamedTuple):
    kind: str  # "run" or "tournament".
    settings: Settings
    games: int  # At each table.
    checksums: dict[str, str]
    games_per_part: int = 0  # Of a run.
    sequential: Any = None  # A tournament's test, as plain data.


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _settings_checksum(data: dict[str, Any]) -> str:
    """An edited seed or card would otherwise be reported as if it had been played."""
    settings = [data[key] for key in ("seed", "seats", "strategies", "rules", "deck")]
    last = "sequential" if data["kind"] == "tournament" else "games_per_part"
    settings += [data.get(key, "absent") for key in ("games", "games_per_deal", last)]
    return checksum(json.dumps(settings, sort_keys=True).encode())


def _plain(value: object) -> object:
    """JSON has no infinity, and a class may have set a parameter to anything."""
    is_plain = isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)


def closing_files(stored: Metadata, tables: Mapping[str, Any]) -> dict[str, bytes]:
    """The metadata is last, so that a folder with it is complete."""
    return {"summary.csv": summary_sheet(tables), FILE: _metadata_file(stored)}


def _metadata_file(stored: Metadata) -> bytes:
    kind, settings, games, checksums, games_per_part, sequential = stored
    libraries = {name: importlib.metadata.version(name) for name in ("numba", "numpy", "pandas")}
    data = {
        "format": FORMAT,
        "kind": kind,
        "versions": {"cardsim": __version__, "python": platform.python_version(), **libraries},
        "games": games,
        "seed": settings.seed,
        "seats": settings.seats,
        "games_per_deal": settings.games_per_deal,
        "strategies": [
            dataclasses.asdict(entrant)
            | {"parameters": {name: _plain(value) for name, value in entrant.parameters.items()}}
            for entrant in settings.entrants
        ],
        "rules": vars(settings.rules),
        "deck": deck_to_data(settings.deck),
    }
    if kind == "tournament":
        data["sequential"] = sequential
    else:
        data["games_per_part"] = games_per_part
    data["sha256"] = checksums | {_SETTINGS: _settings_checksum(data)}
    # An entry to a line keeps a big deck from burying the rest.
    lines = [
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in data.items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode("utf-8", "backslashreplace")


def damaged(folder: Path, what: str) -> InputError:
    return InputError(
        f"The run in {folder} is damaged: {what}. Restore it from a copy, or run it again."
    )


def read_metadata(folder: Path) -> Metadata:
    if not folder.exists():
        raise InputError(f"There is no folder {folder}. Check the path.")
    if folder.is_file():
        raise InputError(
            f"{folder} is a file. Give the folder of a stored run, such as {folder.parent}."
        )
    try:
        data: Any = json.loads((folder / FILE).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} is not a stored run: it has no {FILE}. "
            "Give a folder that `cardsim run` or `cardsim tournament` wrote with --out."
        ) from None
    except OSError as problem:
        raise InputError(f"Cannot read {folder / FILE}: {problem.strerror}.") from None
    except (ValueError, RecursionError):
        raise damaged(folder, f"{FILE} is not valid JSON") from None
    if not isinstance(data, dict) or type(data.get("format")) is not int:
        raise InputError(f"{folder} is not a stored run: its {FILE} is not one of cardsim's.")
    if data["format"] > FORMAT:
        raise InputError(
            f"The run in {folder} has format {data['format']}, from a newer cardsim; "
            f"this one reads up to {FORMAT}. Upgrade cardsim."
        )
    try:
        if _settings_checksum(data) != data["sha256"][_SETTINGS]:
            raise InputError("its settings have been edited")
        games = whole_number("games", data["games"], 1, MAX_GAMES)
        part = whole_number("games_per_part", data.get("games_per_part", 1), 1)
        return Metadata(
            data["kind"], _settings(data), games, dict(data["sha256"]), part, data.get("sequential")
        )
    except InputError as problem:
        raise damaged(folder, f"{FILE} is wrong ({str(problem).rstrip('.')})") from None
    except KeyError as problem:
        raise damaged(folder, f"{FILE} lacks {problem}") from None
    except (TypeError, ValueError, AttributeError):
        raise damaged(folder, f"{FILE} has a part of the wrong shape") from None


def _settings(data: dict[str, Any]) -> Settings:
    entrants = tuple(
        Entrant(str(each["name"]), str(each["class_name"]), each["kind"], dict(each["parameters"]))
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
        seed=whole_number("seed", data["seed"], 0, MAX_SEED),
        seats=data["seats"],
        games_per_deal=whole_number("games_per_deal", data["games_per_deal"], 1, most_per_deal),
    )
    check_table(
        settings.deck, settings.rules, settings.players if is_run else settings.games_per_deal
    )
    return settings
