"""Finding a strategy by name: built in, installed, then in ./strategies/."""

import collections
import importlib.metadata
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cardsim._common import (
    Data,
    InputError,
    Message,
    describe_exception,
    input_error,
    notify_once,
    suggestion,
    without_folders,
)

from . import drop_ins
from .api.base import BaseStrategy, checked_parameters, is_strategy_class, labelled, name_of
from .builtin.heuristics import Child, Counter, Greedy, Random, Tactician, Thrifty
from .builtin.ismcts import Ismcts
from .builtin.learned import Learned
from .builtin.master import Master
from .builtin.response import Responder
from .builtin.trained import SUFFIX, Trained, read_trained


class Response(Responder):
    """Knows its rivals' strategy, and searches for the best reply. What it wins above an even share
    is the least by which that strategy can be beaten.
    """

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        self.rival = as_strategy(self.to)
        self.to = name_of(self.rival)


BUILT_IN: dict[str, type[BaseStrategy]] = {
    "random": Random,
    "child": Child,
    "thrifty": Thrifty,
    "greedy": Greedy,
    "counter": Counter,
    "tactician": Tactician,
    "learned": Learned,
    "ismcts": Ismcts,
    "master": Master,
    "response": Response,
}
ENTRY_POINT_GROUP = "cardsim.strategies"

StrategyLike = str | BaseStrategy | type[BaseStrategy]
Lineup = StrategyLike | Iterable[StrategyLike] | Mapping[str, StrategyLike]

# A path ends before any parameter, whose value may be a path too.
_FILE_SPEC = re.compile(
    r"(?P<found_as>(?P<path>(?:(?!:\w+=).)+?\.py)(?::(?P<name>\w+))?)(?::(?P<parameters>.*))?"
)
_TRAINED_SPEC = re.compile(rf"(?P<path>[^=]*?\{SUFFIX})(?::(?P<parameters>.*))?", re.IGNORECASE)
_NUMBERED = re.compile(r"(.+)#\d+")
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
            raise input_error(
                "strategy.name_missing",
                "A strategy's name is missing in {typed!r}. Write them as in greedy,random.",
                typed=text,
            )
    return specs


def as_lineup(given: Lineup) -> list[BaseStrategy]:
    """The keys of a dict become the names. Names as tables number them, `greedy#1`, will do."""
    if isinstance(given, Mapping):
        if not all(isinstance(label, str) and label.strip() for label in given):
            raise input_error(
                "strategy.bad_labels",
                "The keys of a line-up are its names, so each must be text: "
                "{{'mine': Mine(), 'theirs': 'greedy'}}.",
            )
        return [labelled(as_strategy(entry), label) for label, entry in given.items()]
    if not isinstance(given, Iterable):
        return [as_strategy(given)]
    lineup = split_lineup(given) if isinstance(given, str) else list(given)
    names = [entry for entry in lineup if isinstance(entry, str)]

    def unnumbered(entry: StrategyLike) -> StrategyLike:
        match = isinstance(entry, str) and _NUMBERED.fullmatch(entry)
        return match[1] if match and {f"{match[1]}#1", f"{match[1]}#2"} <= {*names} else entry

    return [as_strategy(unnumbered(entry)) for entry in lineup]


def named_for_others(given: Lineup) -> list[BaseStrategy]:
    """For work that is stored or shown on a page: a file's name, without the folders above it."""
    lineup = as_lineup(given)
    short_names = {name: short_name(name) for name in map(name_of, lineup)}
    uses = collections.Counter(short_names.values())
    renamed = {
        # Files of one name are different strategies.
        name: f"{short} ({place})" if uses[short] > 1 else short
        for place, (name, short) in enumerate(short_names.items(), 1)
        if name != short
    }
    return [
        labelled(strategy, renamed[name]) if (name := name_of(strategy)) in renamed else strategy
        for strategy in lineup
    ]


def short_name(name: str) -> str:
    """A path from the current folder down gives nothing away, and still finds its file."""
    return without_folders(name) if re.match(r"[/\\~]|\.\.|\w:[/\\]", name) else name


def make_strategy(name: str, /, **parameters: Any) -> BaseStrategy:
    """The strategy that a name such as `greedy` or `file.py:Class:margin=2` stands for."""
    if match := _TRAINED_SPEC.fullmatch(name.strip()):
        trained = read_trained_file(Path(match["path"]).expanduser())
        parameters = _all_parameters(type(trained), match["parameters"], parameters, match["path"])
        vars(trained).update(parameters, _found_as=match["path"])
        return trained
    if match := _FILE_SPEC.fullmatch(name.strip()):
        cls = drop_ins.class_in(Path(match["path"]).expanduser(), match["name"])
        found_as = match["found_as"]
        settings = match["parameters"]
    else:
        found_as, _, settings = name.strip().partition(":")
        cls = find_class(found_as)
    strategy = instantiate(cls, _all_parameters(cls, settings, parameters, found_as), found_as)
    strategy._found_as = found_as
    return strategy


def read_trained_file(path: Path) -> Trained:
    return read_trained(path, Learned, Master)


def as_strategy(given: StrategyLike) -> BaseStrategy:
    if isinstance(given, str):
        return make_strategy(given)
    if isinstance(given, type) and is_strategy_class(given):
        return instantiate(given, {}, given.__name__)
    if isinstance(given, BaseStrategy) and is_strategy_class(type(given)):
        return given
    raise input_error(
        "strategy.not_a_strategy",
        "{given} is not a strategy. Give a name such as 'greedy', or a class with a choose "
        "method, derived from cardsim.Strategy, cardsim.BatchStrategy or cardsim.CompiledStrategy.",
        given=repr(given),
    )


def instantiate(cls: type[BaseStrategy], parameters: Data, name: str) -> BaseStrategy:
    try:
        return cls(**parameters)
    except InputError:
        raise
    except Exception as problem:
        raise input_error(
            "strategy.cannot_make",
            "The strategy {name} could not be made: {cause}",
            name=name,
            cause=describe_exception(problem),
        ) from problem


def _all_parameters(cls: type[BaseStrategy], settings: str, keywords: Data, owner: str) -> Data:
    """Those typed after the name and those given as keywords, checked."""
    parameters = {}
    for name, parameter in cls._parameters.items():
        # An inner strategy with parameters of its own takes all the rest.
        inner = re.search(rf"(?:^|[,:])\s*{name}\s*=([^,]*:\s*\w+\s*=.*)", settings or "")
        if inner and parameter.takes_strategy:
            parameters[name] = inner[1].strip()
            settings = settings[: inner.start()]
    for setting in re.split(r"[,:](?=\s*\w+\s*=)", settings) if settings else ():
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise input_error(
                "strategy.parameter_without_value",
                "Write a parameter of {strategy} as NAME=VALUE, not {typed!r}.",
                strategy=owner,
                typed=setting,
            )
        if name in parameters:
            raise input_error(
                "strategy.parameter_twice",
                "The parameter {name} of {strategy} is set twice. Keep one.",
                name=name,
                strategy=owner,
            )
        known = cls._parameters.get(name)
        parameters[name] = known.parsed(text) if known else text
    return checked_parameters(cls, parameters | keywords, owner)


def installed() -> dict[str, importlib.metadata.EntryPoint]:
    return {
        entry_point.name: entry_point
        for entry_point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP)
    }


def find_class(name: str) -> type[BaseStrategy]:
    if name in BUILT_IN:
        if (namesake := drop_ins.FOLDER / f"{name}.py").is_file():
            notify_once(
                Message(
                    "strategy.file_hidden",
                    "{name} is the built-in strategy. To play your own, give its path: {path}",
                    name=name,
                    path=namesake,
                )
            )
        return BUILT_IN[name]
    if "," in name:
        raise input_error("strategy.only_one", "Name one strategy here, not {typed!r}.", typed=name)
    entry_points = installed()
    if name in entry_points:
        return _load_entry_point(entry_points[name])

    files = {path: drop_ins.class_names(path) for path in drop_ins.folder_files()}
    for path, classes in files.items():
        if path.stem == name:
            namesakes = [
                class_name
                for class_name in classes
                if class_name.lower() == name.replace("_", "").lower()
            ]
            return drop_ins.class_in(path, namesakes[0] if namesakes else None)
    holders = [path for path, classes in files.items() if name in classes]
    if len(holders) > 1:
        raise input_error(
            "strategy.in_several_files",
            "Several files hold a strategy {name!r}. Name one: {choices:or}.",
            name=name,
            choices=[f"{path}:{name}" for path in holders],
        )
    if holders:
        return drop_ins.class_in(holders[0], name)

    known = [class_name for classes in files.values() for class_name in classes]
    known += [*(path.stem for path in files), *entry_points, *BUILT_IN]
    raise input_error(
        "strategy.unknown",
        "There is no strategy called {name!r}. {hint} `cardsim strategies` lists them.",
        name=name,
        hint=suggestion(name, known),
    )


def _load_entry_point(entry_point: importlib.metadata.EntryPoint) -> type[BaseStrategy]:
    source = {"name": entry_point.name, "source": entry_point.value}
    try:
        cls: type[BaseStrategy] = entry_point.load()
    except Exception as problem:
        raise input_error(
            "strategy.installed_failed",
            "The installed strategy {name} ({source}) failed to load: {cause}",
            **source,
            cause=describe_exception(problem),
        ) from problem
    if not is_strategy_class(cls):
        raise input_error(
            "strategy.bad_entry_point",
            "The installed strategy {name} ({source}) is not a strategy class. Its entry point "
            "must name one.",
            **source,
        )
    return cls
