"""Playing the chunks on the workers of a Dask cluster."""

import contextlib
import functools
import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any

from cardsim._engine.jit import digest_sources
from cardsim._errors import InputError, StrategyError, describe_exception
from cardsim._extras import require
from cardsim._running.crews import Crew
from cardsim._running.parcels import Parcel, play_parcel
from cardsim._running.work import Done
from cardsim._version import __version__

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS, _NO_WORKER_SECONDS, _LOOK_SECONDS = 8, 15, 120, 1
# Two builds of one version can differ, so the code that plays and sums games is compared too.
_SOURCES = digest_sources(
    "_engine", "_contract", "_strategies", "_running", "_analysis", "_design", "_tournaments"
)
BUILD = f"{__version__} (build {_SOURCES[:8]})"


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client, self._address = client, client.scheduler.address

    def check_workers(self) -> None:
        # Nested, so that it is sent whole, even to a worker that has no cardsim.
        def build() -> str:
            try:
                from cardsim._running.cluster import BUILD
            except ImportError as problem:
                return f"missing or broken ({problem})"
            return BUILD

        with self._explaining():
            self._threads(_FIRST_WORKER_SECONDS)
            for worker, found in sorted(self._client.run(build, on_error="ignore").items()):
                _check_build(f"The worker {worker}", found, BUILD)

    def _threads(self, patience: float) -> int:
        start = time.monotonic()
        while not (count := sum(self._client.nthreads().values())):
            if time.monotonic() - start > patience:
                raise InputError(
                    f"The scheduler at {self._address} has had no worker for {patience} seconds. "
                    f"Start one with: dask worker {self._address}"
                )
            time.sleep(0.2)
        return int(count)

    @contextlib.contextmanager
    def crew(self) -> Iterator[Crew]:
        """Its jobs are parcels. If a worker dies, the scheduler has another play its chunks."""
        submit = functools.partial(self._client.submit, pure=False)
        sent: dict[Parcel, Any] = {}

        def start(parcel: Parcel, games: range) -> Callable[[], Done[Any]]:
            if parcel not in sent:
                # A task's result, since scattered data would be lost with the worker that held it.
                sent[parcel] = submit(_arrived, parcel)
            future = submit(_play_on_worker, BUILD, sent[parcel], games.start, games.stop)
            return functools.partial(self._result, future)

        try:
            with self._explaining():
                yield Crew(self._threads(_NO_WORKER_SECONDS), start)
        finally:
            with contextlib.suppress(Exception):
                if self._client.status == "running":
                    self._client.cancel(list(sent.values()))

    def _result(self, future: Any) -> Done[Any]:
        while True:
            with contextlib.suppress(TimeoutError):
                done: Done[Any] = future.result(_LOOK_SECONDS)
                return done
            if self._client.status == "running":
                self._threads(_NO_WORKER_SECONDS)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        distributed = require("distributed", "dask")
        try:
            yield
        except distributed.KilledWorker:
            raise StrategyError(
                "Several workers died on the same games: a strategy crashed them, or memory ran "
                "out. Run with one job and no cluster to find the cause."
            ) from None
        except (InputError, StrategyError):
            raise
        except (CancelledError, Exception) as problem:
            is_lost = (
                isinstance(problem, OSError | CancelledError) or self._client.status != "running"
            )
            if is_lost:
                raise InputError(
                    f"The scheduler at {self._address} stopped answering. Start it again."
                ) from problem
            raise InputError(
                f"A worker of {self._address} failed: {describe_exception(problem)}. "
                "Check that every worker has the same Python, Dask and cardsim as this machine."
            ) from problem


def _check_build(who: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise InputError(
            f"{who} has another cardsim: there it is {found}, and here {wanted}. "
            "Install the same one on every machine, and restart the workers."
        )


def _arrived(parcel: Parcel) -> Parcel:
    return parcel


def _play_on_worker(build: str, parcel: Parcel, start: int, stop: int) -> Done[Any]:
    _check_build("A worker that joined during the run", BUILD, build)
    return play_parcel(parcel, range(start, stop))


@contextlib.contextmanager
def connected(given: object) -> Iterator[Cluster]:
    """`given` is a scheduler's address, or a client, which is left open."""
    distributed = require("distributed", "dask")
    with contextlib.ExitStack() as stack:
        if isinstance(given, str) and given.strip():
            # It would log a traceback for a failure that we explain in a sentence.
            logger = logging.getLogger("distributed")
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
            try:
                client = distributed.Client(given, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, RuntimeError, TypeError) as problem:
                raise InputError(
                    f"No Dask scheduler answers at {given}: {str(problem).rstrip('.')}. Check the "
                    "address, such as tcp://10.0.0.5:8786, and that `dask scheduler` runs there."
                ) from None
            stack.callback(client.close)
        elif isinstance(given, distributed.Client) and given.status == "running":
            client = given
        else:
            raise InputError(
                f"The cluster must be a scheduler's address or an open Dask Client, not {given!r}."
            )
        cluster = Cluster(client)
        cluster.check_workers()
        yield cluster
