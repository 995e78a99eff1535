"""Finding a strategy by name: built in, then installed, then in ./strategies/."""

import importlib.metadata
import re
from pathlib import Path
from typing import Any

from cardsim._common.errors import InputError, describe_exception, old_suggestion
from cardsim._strategies import drop_ins
from cardsim._strategies.api.base import BaseStrategy, checked_parameters, is_strategy_class
from cardsim._strategies.builtin.baseline import Greedy, Random
from cardsim._strategies.builtin.ismcts import Ismcts
from cardsim._strategies.builtin.learned import SUFFIX, Learned, learned_from, read_policy
from cardsim._strategies.builtin.styles import Child, Counter, Thrifty
from cardsim._strategies.builtin.tactician import Tactician

BUILT_IN: dict[str, type[BaseStrategy]] = {
    "random": Random,
    "child": Child,
    "thrifty": Thrifty,
    "greedy": Greedy,
    "counter": Counter,
    "tactician": Tactician,
    "learned": Learned,
    "ismcts": Ismcts,
}
ENTRY_POINT_GROUP = "cardsim.strategies"

StrategyLike = str | BaseStrategy | type[BaseStrategy]

_FILE_SPEC = re.compile(r"(?P<path>.+?\.py)(?::(?P<name>\w+))?(?::(?P<parameters>.*))?")
_PARAMETER = re.compile(r"\s*\w+\s*=")


def split_lineup(text: str) -> list[str]:
    """Split at commas, except before a further parameter: `a:x=1,y=2,b` names two strategies."""
    specs: list[str] = []
    for part in text.split(","):
        if specs and "=" in specs[-1] and _PARAMETER.match(part):
            specs[-1] += "," + part.strip()
        elif part.strip():
            specs.append(part.strip())
        else:
            raise InputError(
                f"A strategy's name is missing in {text!r}. Write them as in greedy,random."
            )
    return specs


def make_strategy(name: str, /, **parameters: Any) -> BaseStrategy:
    """The strategy that a name such as `greedy` or `file.py:Class:margin=2` stands for."""
    if name.strip().lower().endswith(SUFFIX) and "=" not in name and not parameters:
        policy = learned_from(read_policy(Path(name.strip()).expanduser()))
        policy._found_as = name.strip()
        return policy
    if match := _FILE_SPEC.fullmatch(name.strip()):
        cls = drop_ins.class_in(Path(match["path"]).expanduser(), match["name"])
        found_as = ":".join(filter(None, (match["path"], match["name"])))
        settings = match["parameters"] or ""
    else:
        found_as, _, settings = name.strip().partition(":")
        cls = find_class(found_as)
    given = _parse_parameters(settings, cls, found_as) | parameters
    strategy = _instantiate(cls, checked_parameters(cls, given, found_as), found_as)
    strategy._found_as = found_as
    return strategy


def as_strategy(given: StrategyLike) -> BaseStrategy:
    if isinstance(given, str):
        return make_strategy(given)
    if isinstance(given, type) and is_strategy_class(given):
        return _instantiate(given, {}, given.__name__)
    if isinstance(given, BaseStrategy) and is_strategy_class(type(given)):
        return given
    raise InputError(
        f"{given!r} is not a strategy. Give a name such as 'greedy', or a class with a choose "
        "method, derived from cardsim.Strategy, cardsim.BatchStrategy or cardsim.CompiledStrategy."
    )


def _instantiate(cls: type[BaseStrategy], parameters: dict[str, Any], name: str) -> BaseStrategy:
    try:
        return cls(**parameters)
    except InputError:
        raise
    except Exception as problem:
        raise InputError(
            f"The strategy {name} could not be made: {describe_exception(problem)}"
        ) from problem


def _parse_parameters(settings: str, cls: type[BaseStrategy], owner: str) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for setting in re.split(r"[,:](?=\s*\w+\s*=)", settings) if settings else ():
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"Write a parameter of {owner} as NAME=VALUE, not {setting!r}.")
        if name in parameters:
            raise InputError(f"The parameter {name} of {owner} is set twice. Keep one.")
        known = cls._parameters.get(name)
        parameters[name] = known.parsed(text) if known else text
    return parameters


def installed() -> dict[str, importlib.metadata.EntryPoint]:
    return {each.name: each for each in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)}


def find_class(name: str) -> type[BaseStrategy]:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.lower().endswith(SUFFIX):
        raise InputError(f"The policy file {name} takes no parameters. Give its path alone.")
    if "," in name:
        raise InputError(f"Name one strategy here, not {name!r}.")
    entry_points = installed()
    if name in entry_points:
        return _load_entry_point(entry_points[name])

    files = {path: drop_ins.class_names(path) for path in drop_ins.folder_files()}
    for path, classes in files.items():
        if path.stem == name:
            namesakes = [each for each in classes if each.lower() == name.replace("_", "").lower()]
            return drop_ins.class_in(path, namesakes[0] if namesakes else None)
    holders = [path for path, classes in files.items() if name in classes]
    if len(holders) > 1:
        choices = " or ".join(f"{path}:{name}" for path in holders)
        raise InputError(f"Several files hold a strategy {name!r}. Name one: {choices}.")
    if holders:
        return drop_ins.class_in(holders[0], name)

    known = [each for classes in files.values() for each in classes]
    known += [*(path.stem for path in files), *entry_points, *BUILT_IN]
    raise InputError(
        f"There is no strategy called {name!r}.{old_suggestion(name, known)} "
        "`cardsim strategies` lists them."
    )


def _load_entry_point(entry_point: importlib.metadata.EntryPoint) -> type[BaseStrategy]:
    source = f"The installed strategy {entry_point.name} ({entry_point.value})"
    try:
        cls: type[BaseStrategy] = entry_point.load()
    except Exception as problem:
        raise InputError(f"{source} failed to load: {describe_exception(problem)}") from problem
    if not is_strategy_class(cls):
        raise InputError(f"{source} is not a strategy class. Its entry point must name one.")
    return cls
