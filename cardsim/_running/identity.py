"""All that decides a job's result, as plain data, so that a resumed job is known to be the same."""

import hashlib
import json
import sys
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._contract.base import BaseStrategy, attributes_of, name_of
from cardsim._decks.deck import deck_to_data
from cardsim._running.plan import Settings
from cardsim._strategies import drop_ins
from cardsim._version import GAMES_VERSION

# The keys are words for messages.
Identity = dict[str, Any]
_CODE, _DEEPEST = "code or data for ", 12


def identity_of(
    command: str, settings: Settings, strategies: Iterable[BaseStrategy], **more: Any
) -> Identity:
    deck, by_name = deck_to_data(settings.deck), {name_of(each): each for each in strategies}
    identity = {
        "command": command,
        "edition of cardsim's games": GAMES_VERSION,
        "line-up": settings.names,
        "seed": settings.seed,
        "seating": settings.seats,
        **{name.replace("_", " "): value for name, value in more.items()},
        **{f"rule {name}": value for name, value in vars(settings.rules).items()},
        "list of attributes": deck["attributes"],
        "die": deck["die"],
        "cards": deck["cards"],
        **{_CODE + name: fingerprint(each) for name, each in by_name.items()},
    }
    plain: Identity = json.loads(json.dumps(identity, default=str))
    return plain


def differences(then: Identity, now: Identity) -> list[str]:
    def shown(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(map(shown, value))
        return (
            "not given" if value is None else value if isinstance(value, str) else json.dumps(value)
        )

    found = []
    for key in then | now:
        old, new = then.get(key), now.get(key)
        if old == new:
            continue
        if key.startswith(_CODE):
            if old and new:
                found.append(f"the strategy {key.removeprefix(_CODE)} has been changed")
        elif key == "cards" and len(old or ()) != len(new or ()):
            found.append(f"the deck had {len(old or ())} cards, and now has {len(new or ())}")
        elif key == "cards":
            was, card = next(p for p in zip(old or (), new or (), strict=True) if p[0] != p[1])
            found.append(f"the card {shown(was)} is now {shown(card)}")
        else:
            found.append(f"the {key} was {shown(old)}, and is now {shown(new)}")
        if key == "command":
            break
    return found


def fingerprint(strategy: BaseStrategy) -> str:
    """Of the user's code behind a strategy, and of the numbers and arrays that it holds."""
    parts: list[object] = []
    for cls in type(strategy).__mro__:
        package = cls.__module__.partition(".")[0]
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if package == "cardsim" or package in sys.stdlib_module_names - {"__main__"}:
            continue
        if source := drop_ins.loaded_files().get(cls.__module__):
            parts += sorted(source.contents.values())
        elif package != "__main__" and file and Path(file).is_file():
            parts.append(Path(file).read_bytes())
        else:
            # Not the whole script, which has to be edited to say resume=True.
            parts += _contents([vars(cls)[name] for name in sorted(vars(cls))], set(), 0)
    # A built-in strategy's class may gain members in a later release, and play as it did.
    held = attributes_of(strategy) if parts else vars(strategy)
    parts += _contents(
        {name: held[name] for name in held.keys() - {"_found_as", *strategy._parameters}}, set(), 0
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _contents(value: Any, seen: set[int], depth: int) -> Iterator[object]:
    """What is the same in every process. Objects of other kinds are passed over."""
    value = getattr(value, "py_func", None) or getattr(value, "__func__", None) or value
    inside: list[Any] = []
    if isinstance(value, int | float | str | bytes | np.generic | None):
        yield value
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, list | tuple):
        inside = list(value)
    elif isinstance(value, dict):
        inside = sorted(value.items(), key=lambda item: str(item[0]))
    elif isinstance(value, types.CodeType):
        inside = [value.co_code, value.co_names, value.co_consts]
    elif isinstance(value, types.FunctionType) and id(value) not in seen:
        seen.add(id(value))
        if value.__module__ == "__main__":
            inside = [value.__code__, value.__defaults__]
            inside += [value.__globals__.get(name) for name in _names(value.__code__)]
    for each in inside if depth < _DEEPEST else ():
        yield from _contents(each, seen, depth + 1)


def _names(code: types.CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]
