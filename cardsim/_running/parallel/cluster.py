"""Playing the chunks on a Dask cluster. joblib's Dask back end would hang when workers die."""

import contextlib
import copy
import logging
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any

from cardsim._common.context import check_cancelled
from cardsim._common.errors import StrategyError, WordedError, describe_exception, input_error
from cardsim._common.extras import require
from cardsim._common.messages import Message
from cardsim._running.parallel.local import Call, InOrder, Play, in_order
from cardsim._running.parallel.pickled_work import build, check_build

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS, _NO_WORKER_SECONDS, _LOOK_SECONDS = 8, 15, 120, 0.2


class Cluster:
    """To the dispatcher it is like `Workers`."""

    share_memory, may_be_remote = False, True

    def __init__(self, client: Any) -> None:
        """It waits for a worker, and checks that all of them have this cardsim."""
        self._client, self._address = client, client.scheduler.address

        # Nested, so that it is sent whole, even to a worker that has no cardsim.
        def workers_build() -> str:
            from cardsim._running.parallel import pickled_work

            return pickled_work.build()

        with self._explaining():
            self._threads(_FIRST_WORKER_SECONDS)
            for worker, answer in sorted(client.run(workers_build, on_error="return").items()):
                if isinstance(answer, ImportError):
                    raise input_error(
                        "running.no_build",
                        "The worker {worker} has another cardsim: there it is missing or broken "
                        "({cause}), and here {wanted}. Install the same one on every machine, and "
                        "restart the workers.",
                        worker=worker,
                        cause=str(answer),
                        wanted=build(),
                    )
                if isinstance(answer, str):  # Any other has just died, which does no harm.
                    check_build(worker, answer, build())

    def _threads(self, patience: float) -> int:
        start = time.monotonic()
        while not (count := sum(self._client.nthreads().values())):
            if time.monotonic() - start > patience:
                raise input_error(
                    "running.no_worker",
                    "The scheduler at {address} has had no worker for {count} second. Start one "
                    "with: dask worker {address}",
                    "The scheduler at {address} has had no worker for {count} seconds. Start one "
                    "with: dask worker {address}",
                    address=self._address,
                    count=round(patience),
                )
            check_cancelled()
            time.sleep(_LOOK_SECONDS)
        return int(count)

    @property
    def size(self) -> int:
        with self._explaining():
            return self._threads(_NO_WORKER_SECONDS)

    def play(self, function: Play, calls: Iterable[Call]) -> InOrder:
        """If a worker dies, the scheduler has another play its chunks."""
        client, sent = self._client, {}

        def started() -> Iterator[Play]:
            for work, games in calls:
                if work not in sent:
                    # As a task's result, since scattered data is lost with the worker that held it.
                    sent[work] = client.submit(copy.copy, work, pure=False)
                yield client.submit(function, sent[work], games, pure=False).result

        try:
            with self._explaining():
                yield from in_order(started(), self.size, self._check_alive)
        finally:
            with contextlib.suppress(Exception):
                if client.status == "running":
                    client.cancel(list(sent.values()))

    def _check_alive(self) -> None:
        check_cancelled()
        if self._client.status == "running":
            self._threads(_NO_WORKER_SECONDS)

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        distributed = require("distributed", "dask")
        try:
            yield
        except distributed.KilledWorker:
            raise StrategyError(
                Message(
                    "running.workers_died",
                    "Several workers died on the same games: a strategy crashed them, or memory "
                    "ran out. Run with one job and no cluster to find the cause.",
                )
            ) from None
        except WordedError:
            raise
        except (CancelledError, Exception) as problem:
            if isinstance(problem, OSError | CancelledError) or self._client.status != "running":
                raise input_error(
                    "running.scheduler_lost",
                    "The scheduler at {address} stopped answering. Start it again.",
                    address=self._address,
                ) from problem
            raise input_error(
                "running.worker_failed",
                "A worker of {address} failed: {cause}. Check that every worker has the same "
                "Python, Dask and cardsim as this machine.",
                address=self._address,
                cause=describe_exception(problem),
            ) from problem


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
                raise input_error(
                    "running.no_scheduler",
                    "No Dask scheduler answers at {address}: {cause}. Check the address, such as "
                    "tcp://10.0.0.5:8786, and that `dask scheduler` runs there.",
                    address=given,
                    cause=str(problem).rstrip("."),
                ) from None
            stack.callback(client.close)
        elif isinstance(given, distributed.Client) and given.status == "running":
            client = given
        else:
            raise input_error(
                "running.bad_cluster",
                "The cluster must be a scheduler's address or an open Dask Client, not {given}.",
                given=repr(given),
            )
        yield Cluster(client)
