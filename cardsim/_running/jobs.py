"""What every job has in common: its public function, workers, progress, notes and cancelling."""

import contextlib
import functools
import inspect
import numbers
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVar

from cardsim._common.blocks import Spoken
from cardsim._common.context import Caller, called_by, check_cancelled, keeping_ctrl_c, print_note
from cardsim._common.errors import in_language, input_error
from cardsim._common.messages import Option, language
from cardsim._common.progress import ProgressBar
from cardsim._requests.fields import descriptions_of
from cardsim._requests.shared import JobOptions
from cardsim._running.parallel.cluster import connected
from cardsim._running.play.table import GameFailedError
from cardsim._running.records.failures import replay_from_copies
from cardsim._running.runner import Runner

Arguments = ParamSpec("Arguments")
Request = TypeVar("Request", bound=JobOptions)
Result = TypeVar("Result")
_MAX_JOBS = 1024
# Their games are played with just the deck and strategies that the caller has.
_PLAYING_AS_GIVEN = ("simulate", "tournament", "rerun", "population", "disagreements")


def job(
    request_type: Callable[Arguments, Request],
) -> Callable[[Callable[[Runner, Request], Result]], Callable[Arguments, Result]]:
    """Make a public function of `body(runner, request)`. It takes the request's fields."""
    parameters, descriptions = (
        inspect.signature(request_type).parameters,
        descriptions_of(request_type),
    )
    # Those that go by position keep their order. Of the keywords, the job's own come first.
    positional = [
        name for name, parameter in parameters.items() if parameter.kind != parameter.KEYWORD_ONLY
    ]
    names = dict.fromkeys([*positional, *descriptions])
    signature = inspect.Signature([parameters[name] for name in names])
    docs = "".join(f"\n    {name}: {descriptions.get(name)}" for name in names)

    def decorate(body: Callable[[Runner, Request], Result]) -> Any:
        @functools.wraps(body)
        def function(*arguments: Any, **keywords: Any) -> Result:
            try:
                request = request_type(*arguments, **keywords)
            except TypeError as problem:  # Python names the request, which the caller never saw.
                raise TypeError(f"{body.__name__}(){str(problem).partition('()')[2]}") from None
            with in_language(request.lang), _runner_for(request) as runner:
                try:
                    result = body(runner, request)
                except GameFailedError as failure:
                    advice = failure.message.values["advice"]
                    has_no_command = advice and advice.code == "running.replay_in_python"
                    if body.__name__ in _PLAYING_AS_GIVEN or not has_no_command:
                        raise
                    advice = replay_from_copies(failure.plan, failure.game or 0)
                    raise failure.with_advice(advice) from failure.__cause__
                return result._spoken_in(language()) if isinstance(result, Spoken) else result

        vars(function)["__signature__"] = signature
        function.__doc__ = f"{inspect.getdoc(body)}\n\nArgs:{docs}"
        return function

    return decorate


def _check(options: JobOptions) -> None:
    jobs, notes, cancel, seconds = options.jobs, options.notes, options.cancel, options.time_limit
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
    if not (seconds is None or (isinstance(seconds, int | float) and seconds > 0)):
        raise input_error(
            "running.bad_time_limit",
            "The time limit must be a number of seconds above 0, not {given}.",
            given=repr(seconds),
        )


@contextlib.contextmanager
def _runner_for(options: JobOptions) -> Iterator[Runner]:
    _check(options)
    caller = Caller(options.notes or print_note, options.cancel, set())
    progress, cluster = options.progress, options.cluster
    with keeping_ctrl_c(), called_by(caller), contextlib.ExitStack() as stack:
        check_cancelled()
        if not callable(progress):
            progress = stack.enter_context(contextlib.closing(ProgressBar(progress)))
        connection = functools.cache(
            lambda: None if cluster is None else stack.enter_context(connected(cluster))
        )
        jobs = options.jobs and int(options.jobs)
        yield Runner(jobs, progress, connection, time_limit=options.time_limit)
