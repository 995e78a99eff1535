"""Work as another process receives it. That process need share no file with this one."""

import contextlib
import functools
import os
import sys
import threading
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from cardsim._errors import InputError, describe_exception
from cardsim._running.table import Table
from cardsim._running.work import Done, Work, play_chunk
from cardsim._strategies import drop_ins

_UNPACKING = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    token: bytes  # Tells runs apart, since a worker prepares each run's strategies once.
    files: tuple[drop_ins.Source, ...] = field(compare=False)
    pickled: bytes = field(compare=False)


def pack(work: Work[Any], with_modules: bool = False) -> Parcel:
    """`with_modules` also sends the code of strategies imported from the user's own modules."""
    import cloudpickle

    try:
        with contextlib.ExitStack() as stack:
            for module in _own_modules(work) if with_modules else ():
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            pickled = cloudpickle.dumps(work)
    except Exception as problem:
        raise InputError(
            f"The strategies cannot be sent to worker processes: {describe_exception(problem)}. "
            "Make what cannot be pickled in prepare(), or run with one job."
        ) from problem
    files = [source for name, source in drop_ins.loaded_files().items() if name.encode() in pickled]
    return Parcel(os.urandom(16), tuple(files), pickled)


def _own_modules(work: Work[Any]) -> list[ModuleType]:
    names = {cls.__module__ for each in work.plan.strategies for cls in type(each).__mro__}
    modules = [sys.modules.get(name) for name in names - drop_ins.loaded_files().keys()]
    return [
        module
        for module in modules
        if module is not None
        and module.__name__.partition(".")[0]
        not in ("cardsim", "__main__", *sys.stdlib_module_names)
        and "-packages" not in str(getattr(module, "__file__", ""))
    ]


@functools.lru_cache(maxsize=4)
def _unpacked(parcel: Parcel) -> tuple[Work[Any], Table]:
    import cloudpickle

    for source in parcel.files:
        drop_ins.run_source(source)
    try:
        work = cloudpickle.loads(parcel.pickled)
    except Exception as problem:
        raise InputError(
            f"A worker could not load the strategies: {describe_exception(problem)}. "
            "Install there what they import, or run with one job."
        ) from None
    return work, Table(work.plan)


def play_parcel(parcel: Parcel, games: range) -> Done[Any]:
    with _UNPACKING:
        work, table = _unpacked(parcel)
    return play_chunk(work, table, games)
