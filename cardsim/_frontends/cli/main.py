"""The `cardsim` command. Commands import the library only when they run, so help is quick."""

import errno
import gc
import itertools
import signal
import sys

from cardsim._common import (
    Message,
    WordedError,
    __version__,
    asked_language,
    cause_of,
    known,
    naming,
    printable_lines,
    problem_in,
    said,
    speaking,
)
from cardsim._requests import switch

from . import designing, studying
from .output import prepare_streams
from .parsing import CommandLine, command

BAD_INPUT = 2
INTERRUPTED = 130
# As after `| head`. Windows calls that an invalid argument.
_READER_HAS_LEFT = errno.EPIPE, errno.EINVAL


@command(version=switch("Show the version and exit."), has_json=False)
def cardsim(version: bool = False) -> None:
    """Simulate an elemental card game, and study its decks and strategies.

    cardsim workbench my-cards.xlsx
    cardsim run --strategies greedy,random --games 100000
    """
    if version:
        print("cardsim", __version__)
    else:
        cardsim.print_help("cardsim")


cardsim.subcommands = {
    Message("Designing a deck"): designing.COMMANDS,
    Message("Studying strategies"): studying.COMMANDS,
}


def main() -> None:
    # Importing and compiling make many objects and little garbage.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as for Ctrl-C.
    stdout = prepare_streams()
    words = sys.argv[1:]
    lang = _language_typed(words)
    with speaking(known(lang or "")), naming("flag"):
        exit_code = _run(words, lang)
        stdout.flush()
        if stdout.problem and not exit_code:
            exit_code = BAD_INPUT
            if stdout.problem.errno not in _READER_HAS_LEFT:
                _print_error(
                    Message(
                        "cli.no_output",
                        "Standard output could not be written: {cause}. Any files that you asked "
                        "for were written.",
                        cause=cause_of(stdout.problem),
                    )
                )
    gc.freeze()  # Spares a last, useless collection of all of Numba's objects.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(exit_code)


def _language_typed(words: list[str]) -> str | None:
    """Found before the words are parsed, so that a mistake among them is told in it too."""
    parts = [part for word in words for part in word.split("=", 1)]
    # Each word with the one after it. Of two that are the same, the last is kept.
    return dict(itertools.pairwise(parts)).get("--lang")


def _run(words: list[str], lang: str | None) -> int | None:
    """Returns the exit code."""
    try:
        asked_language(lang)
        return CommandLine(cardsim).run(words)
    except KeyboardInterrupt:
        print(Message("cli.stopped", "Stopped."), file=sys.stderr)
        return INTERRUPTED
    except WordedError as problem:
        _print_error(problem.message)
    except OSError as problem:
        cause = cause_of(problem)
        if problem.filename:
            cause = problem_in(problem.filename, cause)
        _print_error(cause)
    return BAD_INPUT


def _print_error(problem: Message) -> None:
    print(printable_lines(said("Error: {problem}", problem=problem)), file=sys.stderr)
