"""What every job has in common: workers, progress, notes and cancelling."""

import contextlib
import functools
import inspect
import numbers
import threading
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypedDict, TypeVar

from cardsim._common.blocks import Spoken
from cardsim._common.context import Caller, called_by, check_cancelled, keeping_ctrl_c, print_note
from cardsim._common.errors import in_language, input_error
from cardsim._common.messages import Message, Option, language
from cardsim._common.progress import Progress, ProgressBar
from cardsim._running.parallel.cluster import connected
from cardsim._running.play.table import GameFailedError
from cardsim._running.records.failures import replay_from_copies
from cardsim._running.runner import Runner

Request = ParamSpec("Request")
Result = TypeVar("Result")
_MAX_JOBS = 1024
# Their games are played with just the deck and strategies that the caller has.
_PLAYING_AS_GIVEN = ("simulate", "tournament", "rerun", "population", "disagreements")


class JobOptions(TypedDict, total=False):
    """Every job also takes:
    jobs: How many cores to use; -1 is all, and -2 all but one. By default, what
        `joblib.parallel_config` says, or else all that help.
    cluster: A Dask client, or the address of a Dask scheduler, to play the games.
    progress: A function to call with each `Progress`; or whether long runs show a bar, which
        by default they do only where somebody can see it.
    notes: A function to call with each `Message` that would go to standard error.
    cancel: A `threading.Event`. Once it is set, the job stops and raises `CancelledError`.
    lang: "en" or "uk": the language of the result's text and plots, and of notes and errors. By
        default, that of `CARDSIM_LANG`, or else of the deck's description, or else English.
    time_limit: The most seconds that a strategy may take over one decision, or one batch of them.
        A longer one stops the job with `StrategyError`.
    """

    jobs: int | None
    cluster: object
    progress: Callable[[Progress], object] | bool | None
    notes: Callable[[Message], object] | None
    cancel: threading.Event | None
    lang: str | None
    time_limit: float | None


def job(function: Callable[Concatenate[Runner, Request], Result]) -> Callable[Request, Result]:
    """Make the public function of one that takes a `Runner` and then its request.

    The function ends in `**_: Unpack[JobOptions]`, which is there for type checkers.
    """

    @functools.wraps(function)
    def entry(*arguments: Any, **request: Any) -> Result:
        try:
            signature.bind(*arguments, **request)
        except TypeError as problem:
            raise TypeError(f"{function.__name__}() {problem}") from None
        options = {each.name: request.pop(each.name, None) for each in common}
        with in_language(options.pop("lang")), _running(**options) as runner:
            try:
                result = function(runner, *arguments, **request)
            except GameFailedError as failure:
                told = failure.message.values["advice"]
                has_no_command = told and told.code == "running.replay_in_python"
                if function.__name__ in _PLAYING_AS_GIVEN or not has_no_command:
                    raise
                advice = replay_from_copies(failure.plan, failure.game or 0)
                raise failure.with_advice(advice) from failure.__cause__
            return result._spoken_in(language()) if isinstance(result, Spoken) else result

    common = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        for name, kind in JobOptions.__annotations__.items()
    ]
    own = inspect.signature(function)
    signature = own.replace(parameters=[*list(own.parameters.values())[1:-1], *common])
    vars(entry)["__signature__"] = signature
    options_help = (inspect.getdoc(JobOptions) or "").replace("\n", "\n    ")
    entry.__doc__ = f"{inspect.getdoc(function)}\n\n{options_help}"
    return entry


@contextlib.contextmanager
def _running(
    jobs: Any, cluster: object, progress: Any, notes: Any, cancel: Any, time_limit: Any
) -> Iterator[Runner]:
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
        if cluster is not None:
            raise input_error(
                "common.not_both",
                "Give {one} or {other}, not both.",
                one=Option("jobs"),
                other=Option("cluster"),
            )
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
    if not (time_limit is None or (isinstance(time_limit, int | float) and time_limit > 0)):
        raise input_error(
            "running.bad_time_limit",
            "The time limit must be a number of seconds above 0, not {given}.",
            given=repr(time_limit),
        )
    with keeping_ctrl_c(), contextlib.ExitStack() as stack:
        stack.enter_context(
            called_by(Caller(print_note if notes is None else notes, cancel, set()))
        )
        check_cancelled()
        if not callable(progress):
            progress = stack.enter_context(contextlib.closing(ProgressBar(progress)))
        connection = functools.cache(
            lambda: None if cluster is None else stack.enter_context(connected(cluster))
        )
        yield Runner(jobs and int(jobs), progress, connection, time_limit=time_limit)
