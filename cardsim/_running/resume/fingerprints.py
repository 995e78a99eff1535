"""Looking into the user's code behind a strategy, mainly for a digest of all that it can reach.

The digest must be the same in every process, so it takes no addresses, and nothing of Python's own
objects such as files, locks and sets.
"""

import contextlib
import dis
import functools
import hashlib
import inspect
import sys
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._game.cards import Card
from cardsim._game.deck import Deck, History
from cardsim._game.rules import SWITCHES, Rules
from cardsim._strategies import drop_ins
from cardsim._strategies.api.base import BaseStrategy, attributes_of
from cardsim._strategies.compiling.choose import names_used

_DEEPEST = 40
_SET_BY_CARDSIM = ("_found_as", "_label")
_STANDARD = sys.stdlib_module_names - {"__main__"}
_UNCHANGING = (int, float, str, bytes, tuple, frozenset, types.ModuleType, property, BaseStrategy)


# Format 1 names these even at their defaults. The list never grows.
_FIRST_SWITCHES = (
    *("mode", "hand_size", "concede", "laps", "tie_penalty"),
    *("last_round", "ending", "count_hands", "max_rounds"),
)


def telling_switches(rules: Rules) -> dict[str, Any]:
    """A later switch counts only if it is set, so adding one changes no stored digest."""
    return {
        name: value
        for name, value in vars(rules).items()
        if name in _FIRST_SWITCHES or value != SWITCHES[name].default
    }


def fingerprint(strategy: BaseStrategy) -> str:
    parts: list[Any] = []
    for cls in filter(_is_users, type(strategy).__mro__):
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if source := drop_ins.loaded_files().get(cls.__module__):
            parts += sorted(source.contents.values())
        elif cls.__module__ != "__main__" and file and Path(file).is_file():
            parts.append(Path(file).read_bytes())
        else:
            parts.append(cls)  # Not the whole script, which has to be edited to say resume=True.
    # A built-in strategy's class may gain members in a later release, and play as it did.
    held = attributes_of(strategy) if parts else vars(strategy)
    parts.append(
        {name: held[name] for name in held.keys() - {*_SET_BY_CARDSIM, *strategy._parameters}}
    )
    digest = hashlib.sha256()
    for leaf in _leaves(parts, {}, 0):
        digest.update(leaf if isinstance(leaf, bytes) else repr(leaf).encode())
    return digest.hexdigest()


def _module_name(code: Any) -> str:
    return str(code.__name__ if inspect.ismodule(code) else code.__module__)


def _package(code: Any) -> str:
    return _module_name(code).partition(".")[0]


def _is_users(code: Any) -> bool:
    return _package(code) not in ("cardsim", *_STANDARD)


def may_be_edited(code: Any) -> bool:
    """Whether a function, class or module is the user's, and not part of an installed package."""
    file = getattr(sys.modules.get(_module_name(code)), "__file__", "")
    return _is_users(code) and "-packages" not in str(file)


def _leaves(value: Any, seen: dict[int, Any], depth: int) -> Iterator[object]:
    if isinstance(value, int | float | str | bytes | np.generic | None):
        yield value
    elif id(value) not in seen and depth < _DEEPEST:
        seen[id(value)] = value  # Kept, so that no other object gets its id.
        for part in _inside(value):
            yield from _leaves(part, seen, depth + 1)


def _inside(value: Any) -> Iterable[Any]:
    """Stored checkpoints depend on what this gives, and in what order."""
    match value:
        case list() | tuple():
            return value
        case dict() | types.MappingProxyType():
            return sorted(value.items(), key=lambda item: str(item[0]))
        case types.CodeType():
            return [value.co_code, *value.co_names, *value.co_consts]
        case types.FunctionType():
            return _of_function(value)
        case types.MethodType():
            return [value.__func__, value.__self__]
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case staticmethod() | classmethod():
            return [value.__func__]
        case type():
            return [vars(value), value.__bases__] if may_be_edited(value) else []
        case Deck():
            return _of_deck(value)
        case Card():
            return [type(value), _without(vars(value), "tier", "sheet")]
        case Rules():
            return [telling_switches(value)]
    kind = type(value)
    if hasattr(kind, "__array__"):
        return _of_array(value)
    if _package(kind) == "numba":
        return [getattr(value, "py_func", None)]
    if _package(kind) in _STANDARD and not isinstance(value, types.SimpleNamespace):
        return []
    return [kind, getattr(value, "__dict__", None)]


def _of_deck(deck: Deck) -> list[Any]:
    """As format 1 took one in, whatever a deck now remembers of its past."""
    held = _without(vars(deck), "tiers")
    past = held.pop("_past", None)
    if past and (not past.notations or past._replace(notations={}) != History()):
        held["_file"] = None
    if origin := deck._origin:
        labels = ascii((deck.attributes, [(card.name, card.element) for card in deck.cards]))
        outline = hashlib.sha256(labels.encode()).hexdigest()
        unused = {"where", "skip_blank", "tier", "tiers", "meant"} - origin.choices.given().keys()
        held["_file"] = [_without(vars(origin.choices), *unused), origin.digest, outline]
    return [held]


def _without(fields: dict[str, Any], *later: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in later}


def _of_function(function: types.FunctionType) -> list[Any]:
    held = [function.__defaults__, function.__kwdefaults__, *_enclosed(function)]
    if not may_be_edited(function):
        return held
    return [function.__code__, *held, *map(function.__globals__.get, names_used(function))]


def _enclosed(function: types.FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # It is empty.
            yield cell.cell_contents


def _of_array(value: Any) -> list[Any]:
    """NumPy's, and those of libraries that convert to it, such as PyTorch and JAX."""
    try:
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
    except (TypeError, ValueError, RuntimeError):
        return []
    return array.ravel().tolist() if array.dtype == object else [*array.shape, array.tobytes()]


def may_be_logging(strategy: BaseStrategy) -> bool:
    """Whether its code names anything outside its own copy that could be written to."""
    classes = list(filter(_is_users, type(strategy).__mro__))
    reached = [member for cls in classes for member in vars(cls).values() if callable(member)]
    reached += [getattr(strategy, name, None) for name in strategy.shared if classes]
    seen = set()
    for value in reached:
        if not (value is None or callable(value) or isinstance(value, _UNCHANGING)):
            return True
        if inspect.isfunction(value) and may_be_edited(value) and value not in seen:
            seen.add(value)
            if any(step.opname == "STORE_GLOBAL" for step in dis.get_instructions(value)):
                return True
            names = names_used(value)
            for named in (*map(value.__globals__.get, names), *_enclosed(value)):
                reached.append(named)
                if isinstance(named, types.ModuleType | type) and may_be_edited(named):
                    reached += map(vars(named).get, names)
    return False
