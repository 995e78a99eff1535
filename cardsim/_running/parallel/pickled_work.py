"""Work as another process receives it. That process need share no file with this one."""

import contextlib
import dis
import functools
import inspect
import os
import sys
import threading
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from cardsim._common.errors import describe_exception, input_error
from cardsim._common.version import __version__
from cardsim._engine.compiling.jit import digest_sources
from cardsim._running.play.engines import AnyTable
from cardsim._running.play.lane_table import lane_table
from cardsim._running.play.table import Table
from cardsim._running.play.work import Played, Work, play_chunk
from cardsim._strategies import drop_ins
from cardsim._strategies.api.base import BaseStrategy, is_built_in
from cardsim._strategies.compiling.choose import names_used

_UNPACKING = threading.Lock()
_UNCHANGING = (int, float, str, bytes, tuple, frozenset, ModuleType, property, type(None))


@dataclass(frozen=True)
class PickledWork:
    token: bytes  # Tells runs apart, since a worker prepares each run's strategies once.
    files: tuple[drop_ins.Source, ...] = field(compare=False)
    pickled: bytes = field(compare=False)
    build: str | None = field(compare=False)  # What a remote worker must have.
    in_lanes: bool = field(compare=False)


@functools.cache
def build() -> str:
    """Two builds of one version can differ, so the code is compared too."""
    return f"{__version__} (build {digest_sources('.')[:8]})"


def check_build(worker: str | None, found: str, wanted: str) -> None:
    if found != wanted:
        raise input_error(
            "running.other_build",
            "The worker {worker} has another cardsim: there it is {found}, and here {wanted}. "
            "Install the same one on every machine, and restart the workers.",
            worker=worker,
            found=found,
            wanted=wanted,
        )


def pack(work: Work[Any], is_remote: bool = False, in_lanes: bool = False) -> PickledWork:
    """A remote worker is also sent the code of strategies imported from the user's own modules."""
    import cloudpickle

    try:
        with contextlib.ExitStack() as stack:
            for module in _own_modules(work) if is_remote else ():
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            pickled = cloudpickle.dumps(work)
    except Exception as problem:
        raise input_error(
            "running.cannot_send",
            "The strategies cannot be sent to worker processes: {cause}. Make what cannot be "
            "pickled in prepare(), or run with one job.",
            cause=describe_exception(problem),
        ) from problem
    files = [source for name, source in drop_ins.loaded_files().items() if name.encode() in pickled]
    return PickledWork(
        os.urandom(16), tuple(files), pickled, build() if is_remote else None, in_lanes
    )


def may_be_logging(strategy: BaseStrategy) -> bool:
    """Whether its code names anything outside its own copy that could be written to."""
    classes = [] if is_built_in(strategy) else type(strategy).__mro__
    reached: list[Any] = [
        member for cls in classes for member in vars(cls).values() if inspect.isfunction(member)
    ]
    reached += [
        getattr(strategy, name) for name in strategy.shared if classes and hasattr(strategy, name)
    ]
    seen = set()
    for value in reached:
        if id(value) in seen or isinstance(value, (*_UNCHANGING, BaseStrategy)):
            continue
        seen.add(id(value))
        if not callable(value):
            return True
        if inspect.isfunction(value) and _is_own(inspect.getmodule(value)):
            if any(step.opname == "STORE_GLOBAL" for step in dis.get_instructions(value)):
                return True
            names = names_used(value)
            named = [*map(value.__globals__.get, names)]
            with contextlib.suppress(ValueError):  # A cell is empty.
                named += [cell.cell_contents for cell in value.__closure__ or ()]
            reached += named
            for holder in named:
                if isinstance(holder, ModuleType | type) and _is_own(inspect.getmodule(holder)):
                    reached += map(vars(holder).get, names)
    return False


def _is_own(module: ModuleType | None) -> bool:
    """Not a library's."""
    return (
        module is not None
        and module.__name__.partition(".")[0]
        not in ("cardsim", *sys.stdlib_module_names - {"__main__"})
        and "-packages" not in str(getattr(module, "__file__", ""))
    )


def _own_modules(work: Work[Any]) -> list[ModuleType]:
    names = {cls.__module__ for strategy in work.plan.everyone for cls in type(strategy).__mro__}
    modules = map(sys.modules.get, names - {"__main__", *drop_ins.loaded_files()})
    return [module for module in modules if module and _is_own(module)]


@functools.lru_cache(maxsize=4)
def _unpacked(sent: PickledWork) -> tuple[Work[Any], AnyTable]:
    import cloudpickle

    if sent.build is not None:
        check_build(None, build(), sent.build)
    for source in sent.files:
        drop_ins.run_source(source)
    try:
        work = cloudpickle.loads(sent.pickled)
    except Exception as problem:
        raise input_error(
            "running.cannot_receive",
            "A worker could not load the strategies: {cause}. Install there what they import, or "
            "run with one job.",
            cause=describe_exception(problem),
        ) from None
    lanes = lane_table(work.plan) if sent.in_lanes else None
    return work, lanes.loaded() if lanes else Table(work.plan)


def play_pickled(sent: PickledWork, games: range) -> Played[Any]:
    with _UNPACKING:
        work, table = _unpacked(sent)
    if sent.build is not None:
        return play_chunk(work, table, games)
    # Standard output is for results, whatever a strategy prints.
    with contextlib.redirect_stdout(sys.stderr):
        return play_chunk(work, table, games)
