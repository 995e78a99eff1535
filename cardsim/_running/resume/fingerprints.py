"""Looking into the user's code behind a strategy, mainly for a digest of all that it can reach.

The digest must be the same in every process, so it takes no addresses, and nothing of Python's own
objects such as files, locks and sets.
"""

import contextlib
import dis
import functools
import hashlib
import importlib.util
import inspect
import sys
import types
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._common import Data, Files
from cardsim._engine import value_table
from cardsim._game import SWITCHES, Card, Deck, History, Rules
from cardsim._strategies import (
    BaseStrategy,
    Ismcts,
    Master,
    Tactician,
    Trained,
    attributes_of,
    drop_ins,
    imported_names,
    is_ordinary,
    judged_worths,
    names_used,
    odds_of,
)

_DEEPEST = 40
_SET_BY_CARDSIM = ("_found_as", "_label", "format")
_STANDARD = sys.stdlib_module_names - {"__main__"}


# Format 1 names these even at their defaults. The list never grows.
_FIRST_SWITCHES = (
    *("mode", "hand_size", "concede", "laps", "tie_penalty"),
    *("last_round", "ending", "count_hands", "max_rounds"),
)


def telling_switches(rules: Rules) -> Data:
    """A later switch counts only if it is set, so adding one changes no stored digest."""
    return {
        name: value
        for name, value in vars(rules).items()
        if name in _FIRST_SWITCHES or value != SWITCHES[name].default
    }


def fingerprint(strategy: BaseStrategy) -> str:
    # A built-in strategy's class may gain members in a later release, and play as it did.
    is_users = any(map(_is_users, type(strategy).__mro__))
    held = attributes_of(strategy) if is_users else vars(strategy)
    return class_fingerprint(
        type(strategy), _without(held, *_SET_BY_CARDSIM, *strategy._parameters)
    )


def class_fingerprint(kind: type, held: object = None) -> str:
    parts: list[Any] = []
    own_files: Files = {}  # By path.
    for cls in filter(_is_users, kind.__mro__):
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if source := drop_ins.loaded_files().get(cls.__module__):
            parts += sorted(source.contents.values())
            own_files |= source.contents
        elif cls.__module__ != "__main__" and file and Path(file).is_file():
            own_files[file] = Path(file).read_bytes()
            parts.append(own_files[file])
        else:
            parts.append(cls)  # Not the whole script, which has to be edited to say resume=True.
    parts.append(held)
    digest = hashlib.sha256()
    reached = dict[int, Any]()
    for leaf in _leaves(parts, reached, 0):
        digest.update(leaf if isinstance(leaf, bytes) else repr(leaf).encode())
    for content in _imported_files(kind, own_files, reached.values()):
        digest.update(content)
    return digest.hexdigest()


def revision(strategy: BaseStrategy, deck: Deck, rules: Rules) -> str:
    """A mark for a built-in that once played this deck otherwise, so no run mixes the two."""
    is_shipped = isinstance(strategy, Trained) and not strategy.by_mode
    if is_shipped and isinstance(strategy, Master):
        return ", second network"
    if is_shipped:
        is_odd = not all(map(is_ordinary, value_table(deck).clip(min=0)))
    elif isinstance(strategy, Tactician | Ismcts):
        is_odd = judged_worths(deck) is not None
    else:
        return ""
    has_losing_face = (odds_of(deck, rules.hand_size).typical_best[1:] <= 0).any()
    return ", judged values" if is_odd or has_losing_face else ""


def _imported_files(cls: type, own_files: Files, reached: Iterable[Any]) -> list[bytes]:
    """The user's other modules that this code imports or refers to, and those that they import."""
    package = getattr(sys.modules.get(cls.__module__), "__package__", None)
    # Each is a module's name, and the package that it may be relative to.
    wanted = [(name, package) for text in own_files.values() for name in imported_names(text)]
    for value in reached:
        if inspect.ismodule(value):
            wanted.append((value.__name__, None))
        elif inspect.isfunction(value) and may_be_edited(value):
            steps = dis.get_instructions(value)
            wanted += [(step.argval, None) for step in steps if step.opname == "IMPORT_NAME"]
    found: Files = {}
    for name, package in wanted:  # It grows meanwhile.
        spec = _users_module(name, package)
        if spec and spec.origin and spec.origin not in own_files | found:
            found[spec.origin] = content = Path(spec.origin).read_bytes()
            wanted += [(inner, spec.parent) for inner in imported_names(content)]
    return sorted(found.values())


def _users_module(name: str, package: str | None) -> ModuleSpec | None:
    try:
        name = importlib.util.resolve_name(name, package)
        top = name.partition(".")[0]
        # The top comes first, since looking inside a library would import it.
        home = top not in ("__main__", "cardsim", *_STANDARD) and importlib.util.find_spec(top)
        if not home or "-packages" in str(home.origin or home.submodule_search_locations):
            return None
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return spec if spec and spec.has_location else None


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
            return [type(value), _without(vars(value), "tier", "sheet", "columns")]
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
    if past and (not past.notations or past._replace(notations={}, headers={}) != History()):
        held["_file"] = None
    if origin := deck._origin:
        labels = ascii((deck.attributes, [(card.name, card.element) for card in deck.cards]))
        outline = hashlib.sha256(labels.encode()).hexdigest()
        later = {"where", "skip_blank", "tier", "tiers", "meant", "to_fill"}
        unused = later - origin.choices.given().keys()
        held["_file"] = [_without(vars(origin.choices), *unused), origin.digest, outline]
    return [held]


def _without(fields: Data, *later: str) -> Data:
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
