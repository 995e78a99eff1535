"""`cardsim play`."""

import contextlib
import shutil
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import cardsim
from cardsim._common import messages
from cardsim._common.errors import InputError, StrategyError, input_error, whole_number
from cardsim._common.files import new_text_file
from cardsim._common.messages import Message, said, with_language
from cardsim._common.text import printable, shell_command
from cardsim._deck_io.reading.choices import DeckFile
from cardsim._frontends.cli import options, play_input, play_screen
from cardsim._game.rules import MAX_PLAYERS
from cardsim._running.positions.wording import move_in_words

if TYPE_CHECKING:
    from cardsim._running.records.live_game import LiveGame
    from cardsim._strategies.api.plain_view import Move, View


def play(
    deck: DeckFile,
    strategies: Annotated[
        str,
        Option(
            metavar="A,B,...",
            show_default=False,
            help=f"Your 1 to {MAX_PLAYERS - 1} rivals, in order of seats. Default: tactician.",
        ),
    ] = "tactician",
    seat: Annotated[
        int | None,
        Option(metavar="N", parser=options.count, help="Your seat. Default: 0, which leads first."),
    ] = None,
    hints: Annotated[
        str,
        Option(
            metavar="NAME",
            show_default=False,
            help="The strategy that answers `hint`. Default: tactician.",
        ),
    ] = "tactician",
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    record: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", help="Write the finished game's record to a new file."),
    ] = None,
    review: Annotated[
        bool, Option("--review", help="Review the finished game without asking.")
    ] = False,
) -> None:
    """Play one game yourself, against any strategies.

    \b
    Example:
      cardsim play --strategies greedy,random --seat 1 --seed 7
    """
    from cardsim._running.plan import MAX_SEED, make_plan
    from cardsim._running.records.live_game import LiveGame, Person
    from cardsim._strategies.builtin.master import Master
    from cardsim._strategies.lookup import StrategyLike, make_strategy, split_lineup

    lineup: list[StrategyLike] = [*split_lineup(strategies)]
    if len(lineup) >= MAX_PLAYERS:
        raise input_error(
            "play.too_many_rivals",
            "Name 1 to {most} rivals, not {rivals}.",
            most=MAX_PLAYERS - 1,
            rivals=len(lineup),
        )
    lineup.insert(
        whole_number(Message("play.your_seat", "Your seat"), seat or 0, 0, len(lineup)), Person()
    )
    with options.strategy_prints_to_stderr():
        plan = make_plan(lineup, deck, options.overrides(mode, rule), seed or 0, "fixed")
        game = LiveGame(plan, hinter := make_strategy(hints))

    # Opened first, so that a bad name cannot cost a whole game.
    with contextlib.nullcontext() if record is None else new_text_file(record) as write:
        is_finished = _play_through(game, plan.names)
        if write and is_finished:
            write(game.record().to_json() + "\n")
    if is_finished and (review or _wants_review()):
        network = hinter if isinstance(hinter, Master) else None
        print(f"\n{cardsim.review(game.record(), seat=seat or 0, network=network)}\n", flush=True)
    if not is_finished:
        _show(
            [
                str(
                    Message("play.left", "You left the game.")
                    if record is None
                    else Message("play.left_unrecorded", "You left the game. No record is written.")
                )
            ]
        )
    elif record is not None:
        told, reviewed = (
            with_language(shell_command(["cardsim", *words]))
            for words in (
                ["replay", str(record)],
                ["review", str(record), "--seat", str(seat or 0)],
            )
        )
        _show(
            [
                said("play.review_it", "To see your costliest moves: {command}", command=reviewed),
                said("play.see_it", "To see it with every hand: {command}", command=told),
            ]
        )
    elif not review and not sys.stdin.isatty():
        _show(
            [
                said(
                    "play.review_flag",
                    "To see your costliest moves after a game, play with {review=True}.",
                )
            ]
        )
    next_seed = (plan.seed + 1) % (MAX_SEED + 1)
    _show(
        [
            said(
                "play.another_deal",
                "That was seed {seed}. For another deal, play with {option}.",
                seed=plan.seed,
                option=messages.Option("seed", next_seed),
            )
        ]
    )


def _wants_review() -> bool:
    """Only a person is asked. A program that feeds in moves would be left waiting."""
    if not sys.stdin.isatty():
        return False
    _show(
        [
            "",
            said(
                "play.offer_review",
                "Review the game, to see your costliest moves? Type y, or press Enter to leave.",
            ),
        ]
    )
    return _read_line()[:1] in ("y", said("play.yes", "y"))


def _play_through(game: "LiveGame", names: list[str]) -> bool:
    """Returns whether the person stayed to the end."""
    _show(
        [
            *game.news(),
            said("play.how_to", "Type card numbers to lay them, or `hint`, `help` or `quit`."),
        ]
    )
    while True:
        with options.strategy_prints_to_stderr():
            view = game.next_decision()
        _show(game.news())
        if view is None:
            return True
        move = _ask(game, view, names)
        if move is None:
            return False
        game.play(move)
        print()


def _ask(game: "LiveGame", view: "View", names: list[str]) -> "Move | None":
    """Ask until the answer is a legal move. None means that the person quits."""
    _show(play_screen.decision(view, names))
    while (typed := _read_line()) not in ("quit", "q", "exit"):
        if typed in ("help", "h", "?"):
            _show(play_input.help_lines())
        elif typed == "hint":
            _show(_hint(game, view))
        elif typed == "moves":
            _show(play_screen.all_moves(view))
        elif typed == "look":
            _show(play_screen.decision(view, names))
        elif not typed:
            _show(play_screen.choices(view))
        else:
            try:
                return play_input.parse_move(typed, view)
            except InputError as problem:
                _show([str(problem)])
    return None


def _hint(game: "LiveGame", view: "View") -> list[str]:
    try:
        with options.strategy_prints_to_stderr():
            move, chances = game.hint(), game.chances()()
    except (InputError, StrategyError) as problem:  # No reason to lose the game in progress.
        return str(Message("play.no_hint", "No hint. {problem}", problem=problem.message)).split(
            "\n"
        )
    words, command = move_in_words(move, view.deck), play_screen.command_for(move, view)
    hint = said(
        "play.hint",
        "{strategy} would {move}. Type `{typed}`.",
        strategy=game.adviser.name,
        move=words,
        typed=command,
    )
    return [*play_screen.move_chances(chances, view), hint]


def _read_line() -> str:
    try:
        typed = input("> ")
    except EOFError:
        print()
        return "quit"
    except KeyboardInterrupt:
        print()
        raise
    if not sys.stdin.isatty():
        _show([typed])  # No terminal has echoed it.
    return play_input.in_commands(typed.strip().lower())


def _show(lines: Iterable[str]) -> None:
    width = shutil.get_terminal_size().columns
    for line in map(printable, lines):
        # A terminal would break a long line in the middle of a word or a number.
        is_too_long = len(line) > width and sys.stdout.isatty()
        text = textwrap.fill(line, width, subsequent_indent="    ") if is_too_long else line
        print(text, flush=True)
