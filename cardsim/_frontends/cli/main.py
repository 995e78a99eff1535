"""The `cardsim` command. Commands import the library only when they run, so help is quick."""

import _thread
import contextlib
import gc
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from typing import Annotated, NoReturn

import typer

from cardsim._common.errors import InputError, StrategyError, asked_language, cause_of
from cardsim._common.extras import MissingExtraError
from cardsim._common.messages import Message, naming
from cardsim._common.messages.language import known, speaking
from cardsim._common.text import printable, printable_lines
from cardsim._common.version import __version__
from cardsim._frontends.cli import options
from cardsim._frontends.cli.commands import (
    balance,
    cards,
    compare,
    deck,
    fit,
    play,
    plot,
    printing,
    replay,
    report,
    review,
    run,
    strategies,
    sweep,
    tournament,
    train,
    tune,
    workbench,
)
from cardsim._frontends.cli.shared_flags import with_shared_flags
from cardsim._frontends.cli.streams import prepare_streams
from cardsim._frontends.cli.usage import HelpfulCommand, HelpfulGroup

BAD_INPUT, INTERRUPTED = 2, 130


# In the order that help lists them. `strategies` has commands of its own.
COMMANDS: tuple[Callable[..., None], ...] = (
    *(run.run, tournament.tournament, replay.replay, review.review, plot.plot),
    workbench.workbench,
    *(deck.deck, report.report, cards.cards, compare.compare, sweep.sweep, balance.balance),
    *(fit.fit, printing.print_, train.train, tune.tune, play.play),
)


def make_app(words: Collection[str] | None = None) -> typer.Typer:
    """Given the `words` typed, only commands among them get flags, which are slow to build."""
    app = typer.Typer(
        cls=HelpfulGroup,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_cardsim)
    for command in COMMANDS:
        name = command.__name__.rstrip("_")
        is_needed = words is None or name in words
        register = app.command(name, cls=HelpfulCommand, help=command.__doc__)
        register(with_shared_flags(command) if is_needed else lambda: None)
    app.add_typer(strategies.app, name="strategies")
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cardsim {__version__}")
        raise typer.Exit


def _cardsim(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
    lang: options.Lang = None,
) -> None:
    """Simulate an elemental card game, and study its decks and strategies.

    \b
    Example:
      cardsim run --strategies greedy,random --games 100000
    """
    if context.invoked_subcommand is None:
        print(context.get_help())


def _language_typed(words: list[str]) -> str | None:
    """Found before the parser runs, so that its help and errors are in that language too."""
    typed = [after for word, after in itertools.pairwise(words) if word == "--lang"]
    typed += [word.partition("=")[2] for word in words if word.startswith("--lang=")]
    return typed[-1] if typed else None


def _keep_ctrl_c(unraisable: "sys.UnraisableHookArgs") -> None:
    """Press Ctrl-C again when Python drops it, as it does inside the compiler's callbacks."""
    if unraisable.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


def main() -> None:
    # Importing and compiling make many objects and little garbage.
    gc.set_threshold(50_000)
    sys.unraisablehook = _keep_ctrl_c
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as for Ctrl-C.
    output = prepare_streams()
    with speaking(known(_language_typed(sys.argv) or "")), naming("flag"), _refusing_exits():
        code = _run()
        output.flush()
        if output.problem and not code:
            code = (
                BAD_INPUT
                if output.has_lost_its_reader
                else _failed(
                    Message(
                        "cli.no_output",
                        "Standard output could not be written: {cause}. Any files that you asked "
                        "for were written.",
                        cause=cause_of(output.problem),
                    )
                )
            )
    gc.freeze()  # Spares a last, useless collection of all of Numba's objects.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(code)


@contextlib.contextmanager
def _refusing_exits() -> Iterator[None]:
    """A strategy that called `os._exit(0)` would end the run as if it had succeeded."""
    real, process = os._exit, os.getpid()

    def refuse(status: int) -> NoReturn:
        if os.getpid() != process:  # It is how a forked process must end.
            real(status)
        raise SystemExit(f"os._exit({status})")

    os._exit = refuse
    try:
        yield
    finally:
        os._exit = real


def _failed(problem: Message) -> int:
    print(
        printable_lines(str(Message("cli.error", "Error: {problem}", problem=problem))),
        file=sys.stderr,
    )
    return BAD_INPUT


def _run() -> str | int | None:
    """Returns the exit code."""
    try:
        asked_language(_language_typed(sys.argv))
        make_app(sys.argv)(prog_name="cardsim")
    except OSError as problem:
        cause = cause_of(problem)
        if problem.filename:
            cause = Message(
                "common.about",
                "{subject}: {problem}",
                subject=printable(str(problem.filename)),
                problem=cause,
            )
        return _failed(cause)
    except (InputError, MissingExtraError, StrategyError) as problem:
        return _failed(problem.message)
    except SystemExit as ending:
        if ending.code == INTERRUPTED:
            print(Message("cli.stopped", "Stopped."), file=sys.stderr)
        return ending.code
    return 0
