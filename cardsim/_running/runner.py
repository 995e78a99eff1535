"""What every job has in common: its public function, and the runner that plays its games."""

import contextlib
import dataclasses
import functools
import inspect
import numbers
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, ParamSpec, TypeVar

from cardsim._common import (
    STORING,
    Caller,
    Progress,
    ProgressBar,
    called_by,
    check_cancelled,
    in_language,
    input_error,
    not_both,
    print_note,
)
from cardsim._common.messages import language
from cardsim._document import Result
from cardsim._requests import JobOptions, descriptions_of

from .parallel.dispatch import play_runs
from .parallel.workers import Cluster, find_workers
from .play.table import GameFailedError
from .play.work import Digest, Played, Work
from .records.replaying import advise_from_copies

Arguments = ParamSpec("Arguments")
Request = TypeVar("Request", bound=JobOptions)
Returned = TypeVar("Returned")
_MAX_JOBS = 1024


@dataclasses.dataclass
class Runner:
    """It plays one run after another on the same workers, and reports progress."""

    jobs: int | None
    report: Callable[[Progress], object]
    # It is asked only when there are games to play, so bad input never waits for a network.
    cluster: Callable[[], Cluster | None] = lambda: None
    time_limit: float | None = None
    # Totals that the job may want again, by what was played.
    played: dict[Hashable, Any] = dataclasses.field(default_factory=dict)
    stage = "playing"
    estimate: Any = None
    _done = _total = 0

    def expect(self, games: int) -> None:
        """Add to the job's total, or take from it."""
        self._total += games

    def advance(self, games: int) -> None:
        """Also for games that an earlier attempt played."""
        self._done += games
        if self._total:
            self.report(Progress(self.stage, self._done, self._total, self.estimate))
        check_cancelled()

    def storing(self, result: object) -> None:
        """Hand over the result before it is written, so that a failure to write cannot lose it."""
        self.stage = STORING
        self.estimate = result
        self.advance(0)

    def thread_count(self, most: int) -> int:
        """For work that cannot leave this process."""
        if self.cluster():
            raise input_error(
                "running.no_cluster",
                "A network is trained on one machine, since it learns after every few games. "
                "Leave out {cluster=}.",
            )
        workers, _ = find_workers(self.jobs, True, most)
        return workers.size

    @contextlib.contextmanager
    def play(
        self, runs: Sequence[tuple[Work[Digest], range]], cut_every: int | None = None
    ) -> Iterator[Iterator[Played[Digest]]]:
        """The chunks of the runs in order, for a `with` block. Leaving it stops the games.

        No chunk crosses a multiple of `cut_every`, which must be whole deals.
        """

        def counted() -> Iterator[Played[Digest]]:
            for played in results:
                yield played
                self.advance(len(played.games))

        self.advance(0)
        runs = [
            (dataclasses.replace(work, time_limit=self.time_limit), games) for work, games in runs
        ]
        results = play_runs(runs, self.jobs, self.cluster(), cut_every, self._total - self._done)
        with contextlib.closing(results):
            yield counted()

    def totals(
        self,
        runs: Sequence[tuple[Work[Digest], int | range]],
        estimate: Callable[[list[Digest]], object] | None = None,
    ) -> list[Digest]:
        """The sum of each work's digests over these games, or the first so many. There must be one.

        `estimate` makes the job's result so far from the totals of the runs that have begun.
        """
        totals: list[Any] = []
        ranges = [
            (work, games if isinstance(games, range) else range(games)) for work, games in runs
        ]
        with self.play(ranges) as chunks:
            for played in chunks:
                if played.run < len(totals):
                    totals[-1] = totals[-1] + played.digest
                else:
                    totals.append(played.digest)
                if estimate:
                    self.estimate = estimate(totals)
        return totals


def job(
    request_type: Callable[Arguments, Request],
) -> Callable[[Callable[[Runner, Request], Returned]], Callable[Arguments, Returned]]:
    """Make a public function of `body(runner, request)`. It takes the request's fields."""
    parameters = inspect.signature(request_type).parameters
    descriptions = descriptions_of(request_type)
    # Those that go by position keep their order. Of the keywords, the job's own come first.
    positional = [
        name for name, parameter in parameters.items() if parameter.kind != parameter.KEYWORD_ONLY
    ]
    names = dict.fromkeys([*positional, *descriptions])
    docs = "".join(f"\n    {name}: {descriptions.get(name)}" for name in names)

    def decorate(body: Callable[[Runner, Request], Returned]) -> Any:
        @functools.wraps(body)
        def function(*arguments: Any, **keywords: Any) -> Returned:
            try:
                request = request_type(*arguments, **keywords)
            except TypeError as problem:  # Python names the request, which the caller never saw.
                raise TypeError(f"{body.__name__}(){str(problem).partition('()')[2]}") from None
            return _run(body, request)

        vars(function)["__signature__"] = inspect.Signature([parameters[name] for name in names])
        function.__doc__ = f"{inspect.getdoc(body)}\n\nArgs:{docs}"
        return function

    return decorate


def _run(body: Callable[[Runner, Request], Returned], request: Request) -> Returned:
    caller = Caller(request.notes or print_note, request.cancel)
    with in_language(request.lang), called_by(caller), contextlib.ExitStack() as cleanup:
        _check(request)
        check_cancelled()
        progress = request.progress
        cluster = request.cluster
        if not callable(progress):
            progress = cleanup.enter_context(contextlib.closing(ProgressBar(progress)))
        connect = functools.cache(lambda: None if cluster is None else Cluster(cluster, cleanup))
        jobs = request.jobs and int(request.jobs)
        try:
            result = body(Runner(jobs, progress, connect, request.time_limit), request)
        except GameFailedError as failure:
            advise_from_copies(failure)
            raise
        return result._in_language(language()) if isinstance(result, Result) else result


def _check(options: JobOptions) -> None:
    jobs = options.jobs
    notes = options.notes
    cancel = options.cancel
    seconds = options.time_limit
    if jobs is not None:
        is_whole = isinstance(jobs, numbers.Integral) and not isinstance(jobs, bool)
        if not (is_whole and 1 <= abs(jobs) <= _MAX_JOBS):
            raise input_error(
                "running.bad_jobs",
                "The number of jobs must be a whole number from 1 to {most}, or -1 for all cores, "
                "not {given}.",
                most=_MAX_JOBS,
                given=repr(jobs),
            )
        if options.cluster is not None:
            raise not_both("jobs", "cluster")
    if not (notes is None or callable(notes)):
        raise input_error(
            "running.bad_notes",
            "notes must be a function that takes each note, such as print, not {given}.",
            given=repr(notes),
        )
    if not (cancel is None or hasattr(cancel, "is_set")):
        raise input_error(
            "running.bad_cancel",
            "cancel must be a threading.Event, not {given}.",
            given=repr(cancel),
        )
    if not (seconds is None or (isinstance(seconds, int | float) and seconds > 0)):
        raise input_error(
            "running.bad_time_limit",
            "The time limit must be a number of seconds above 0, not {given}.",
            given=repr(seconds),
        )
