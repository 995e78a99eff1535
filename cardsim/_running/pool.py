"""Cutting a run into chunks, handing them to a crew, and taking the results back in order."""

import collections
import contextlib
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.structs import allocate
from cardsim._errors import InputError
from cardsim._running import crews
from cardsim._running.parcels import pack
from cardsim._running.table import COME_UP_FOR_AIR, Table
from cardsim._running.work import Digest, Done, Work, play_chunk

if TYPE_CHECKING:
    from cardsim._running.cluster import Cluster

_THREAD_CHUNK_SECONDS, _SENT_CHUNK_SECONDS = 0.05, 0.5
_MAX_CHUNK, _MAX_GROWTH = 2**16, 16
# Chunks under way for each worker. The limit keeps memory flat if they are stored slowly.
_AHEAD = 3
# Starting worker processes takes a second or two, which a shorter run would not win back.
_WORTH_WORKERS_SECONDS = 5
_AIR_SECONDS = 0.2


class Cuts(NamedTuple):
    """Both are rounded to whole deals, or must be so."""

    size: int | None = None  # By default, each chunk takes about the same time.
    every: int | None = None  # No chunk crosses a multiple of this.


class _Chunks:
    def __init__(self, games: range, table: Table, cuts: Cuts, seconds: float) -> None:
        self.left, self.workers = games, 1
        self._deal, self._cuts, self._seconds = table.plan.games_per_deal, cuts, seconds
        self._smallest = table.slots if table.has_batch else 1
        self._size, self._pace = cuts.size or self._smallest, 0.0

    def __iter__(self) -> Iterator[range]:
        while self.left:
            size = self._size
            if self._cuts.size is None and self.workers > 1:
                # Smaller toward the end, so that the workers finish together.
                share = len(self.left) // (2 * self.workers)
                size = min(size, max(share, size // 8, self._smallest))
            size = -(-size // self._deal) * self._deal
            if self._cuts.every:
                size = min(size, self._cuts.every - self.left.start % self._cuts.every)
            games, self.left = self.left[:size], self.left[size:]
            yield games

    def learn(self, done: Done[Any]) -> Done[Any]:
        self._pace = max(done.seconds, 1e-9) / len(done.games)
        if self._cuts.size is None:
            proven = max(self._size, len(done.games) * _MAX_GROWTH)
            size = min(int(self._seconds / self._pace), proven, _MAX_CHUNK)
            self._size = max(size, self._smallest)
        return done

    @property
    def is_worth_workers(self) -> bool:
        """Judged only once chunks are big enough to show the true pace."""
        is_warm = self._size * self._pace > self._seconds / 2
        return is_warm and self._pace * len(self.left) > _WORTH_WORKERS_SECONDS


def play_run(
    work: Work[Digest], games: range, jobs: int | None, cluster: "Cluster | None", cuts: Cuts
) -> Generator[Done[Digest], None, None]:
    """Consecutive chunks. Closing the generator stops the games.

    With `jobs` None every core is used, unless that would be slower.
    """
    if not games:
        return
    table = Table(work.plan)
    on_threads = table.is_compiled and cluster is None
    chunks = _Chunks(
        games, table, cuts, _THREAD_CHUNK_SECONDS if on_threads else _SENT_CHUNK_SECONDS
    )
    workers = min(jobs or crews.core_count(), len(games))
    if cluster is not None:
        yield from _shared_out(cluster.crew(), pack(work, with_modules=True), chunks)
    elif on_threads:
        yield from _shared_out(crews.threads(workers), (work, table), chunks)
    elif jobs is not None and workers > 1:
        yield from _shared_out(crews.processes(workers), pack(work), chunks)
    else:
        yield from _here_at_first(work, table, chunks, workers)


def play_in_chunks(
    work: Work[Digest], games: range, jobs: int | None, chunk_size: int | None = None
) -> list[Digest]:
    """For a few games on this machine."""
    with contextlib.closing(play_run(work, games, jobs, None, Cuts(chunk_size))) as chunks:
        return [done.digest for done in chunks]


def play_each(
    works: Sequence[Work[Digest]], games: range, jobs: int | None, cluster: "Cluster | None"
) -> list[Digest]:
    """Many small runs, each played whole by one worker."""
    tasks: Iterable[tuple[Any, range]]
    if cluster is None:
        hired = crews.threads(jobs or crews.core_count())
        tasks = (((work, Table(work.plan)), games) for work in works)
    else:
        hired = cluster.crew()
        tasks = ((pack(work, with_modules=True), games) for work in works)
    with hired as crew:
        return [done.digest for done in _in_order(crew, tasks)]


def _shared_out(
    hired: contextlib.AbstractContextManager[crews.Crew], job: Any, chunks: _Chunks
) -> Iterator[Done[Any]]:
    with hired as crew:
        chunks.workers = crew.size
        yield from map(chunks.learn, _in_order(crew, ((job, games) for games in chunks)))


def _in_order(crew: crews.Crew, tasks: Iterable[tuple[Any, range]]) -> Iterator[Done[Any]]:
    under_way: collections.deque[Callable[[], Done[Any]]] = collections.deque()
    for task in tasks:
        under_way.append(crew.start(*task))
        if len(under_way) >= _AHEAD * crew.size:
            yield under_way.popleft()()
    while under_way:
        yield under_way.popleft()()


def _here_at_first(
    work: Work[Digest], table: Table, chunks: _Chunks, workers: int
) -> Iterator[Done[Digest]]:
    """Play in this thread, and move to workers if there are any and the run proves long."""
    parcel = None
    with _air_supply() as signal:
        for games in chunks:
            yield chunks.learn(play_chunk(work, table, games, signal))
            if workers > 1 and chunks.is_worth_workers:
                try:
                    parcel = pack(work)
                    break
                except InputError:
                    workers = 1
    if parcel:
        yield from _shared_out(crews.processes(workers), parcel, chunks)


@contextlib.contextmanager
def _air_supply() -> Iterator[NDArray[np.int64]]:
    signal, finished = allocate(np.int64), threading.Event()

    def supply() -> None:
        while not finished.wait(_AIR_SECONDS):
            signal[0] = COME_UP_FOR_AIR

    threading.Thread(target=supply, daemon=True).start()
    try:
        yield signal
    finally:
        finished.set()
