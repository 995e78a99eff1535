"""`cardsim play`: one game, with a person at the keyboard."""

import contextlib
import shutil
import sys
import textwrap
from pathlib import Path

import cardsim
from cardsim._common.errors import InputError, StrategyError, input_error, whole_number
from cardsim._common.files import new_text_file
from cardsim._common.messages import Message, Option, said, with_language
from cardsim._common.text import printable, shell_word
from cardsim._deck_io.loading import DeckLike
from cardsim._frontends.cli import play_input, play_screen
from cardsim._frontends.cli.output import strategy_prints_to_stderr
from cardsim._game.rules import MAX_PLAYERS, RulesLike
from cardsim._running.plan import MAX_SEED, make_plan
from cardsim._running.records.live_game import LiveGame, Person
from cardsim._strategies.api.plain_view import Move, View
from cardsim._strategies.builtin.master import Master
from cardsim._strategies.lookup import split_lineup


def play_game(
    deck: DeckLike,
    rules: RulesLike,
    strategies: str = "tactician",
    hints: str = "tactician",
    seat: int = 0,
    seed: int = 0,
    record: Path | None = None,
    review: bool = False,
) -> None:
    rivals = split_lineup(strategies)
    if len(rivals) >= MAX_PLAYERS:
        raise input_error(
            "play.too_many_rivals",
            "Name 1 to {most} rivals, not {rivals}.",
            most=MAX_PLAYERS - 1,
            rivals=len(rivals),
        )
    whole_number(Message("play.your_seat", "Your seat"), seat, 0, len(rivals))
    with strategy_prints_to_stderr():
        plan = make_plan([*rivals[:seat], Person(), *rivals[seat:]], deck, rules, seed, "fixed")
        adviser = cardsim.make_strategy(hints)
        game = LiveGame(plan, adviser)
    # Opened first, so that a bad name cannot cost a whole game.
    with new_text_file(record) if record else contextlib.nullcontext() as write:
        is_finished = _play_through(game, plan.names)
        if write and is_finished:
            write(game.record().to_json() + "\n")

    if is_finished:
        if review or _wants_review():
            network = adviser if isinstance(adviser, Master) else None
            print(f"\n{cardsim.review(game.record(), seat=seat, network=network)}\n", flush=True)
        if record:
            file = shell_word(str(record))
            _show(
                Message(
                    "play.review_it",
                    "To see your costliest moves: {command}",
                    command=with_language(f"cardsim review {file} --seat {seat}"),
                ),
                Message(
                    "play.see_it",
                    "To see it with every hand: {command}",
                    command=with_language(f"cardsim replay {file}"),
                ),
            )
        elif not review and not sys.stdin.isatty():
            _show(
                Message(
                    "play.review_flag",
                    "To see your costliest moves after a game, play with {review=True}.",
                )
            )
    elif record:
        _show(Message("play.left_unrecorded", "You left the game. No record is written."))
    else:
        _show(Message("play.left", "You left the game."))
    _show(
        Message(
            "play.another_deal",
            "That was seed {seed}. For another deal, play with {option}.",
            seed=seed,
            option=Option("seed", (seed + 1) % (MAX_SEED + 1)),
        )
    )


def _wants_review() -> bool:
    """Only a person is asked. A program that feeds in moves would be left waiting."""
    if not sys.stdin.isatty():
        return False
    _show(
        "",
        Message(
            "play.offer_review",
            "Review the game, to see your costliest moves? Type y, or press Enter to leave.",
        ),
    )
    return _read_line()[:1] in ("y", said("play.yes", "y"))


def _play_through(game: LiveGame, names: list[str]) -> bool:
    """Returns whether the person stayed to the end."""
    _show(
        *game.news(),
        Message("play.how_to", "Type card numbers to lay them, or `hint`, `help` or `quit`."),
    )
    while True:
        with strategy_prints_to_stderr():
            view = game.next_decision()
        _show(*game.news())
        if view is None:
            return True
        move = _ask(game, view, names)
        if move is None:
            return False
        game.play(move)
        print()


def _ask(game: LiveGame, view: View, names: list[str]) -> Move | None:
    """Ask until the answer is a legal move. None means that the person quits."""
    decision = play_screen.decision(view, names)
    _show(*decision)
    while True:
        match _read_line():
            case "quit" | "q" | "exit":
                return None
            case "help" | "h" | "?":
                _show(*play_input.help_lines())
            case "hint":
                _show_hint(game, view)
            case "moves":
                _show(*play_screen.all_moves(view))
            case "look":
                _show(*decision)
            case "":
                _show(*play_screen.choices(view))
            case typed:
                try:
                    return play_input.parse_move(typed, view)
                except InputError as problem:
                    _show(problem, *play_screen.choices(view))


def _show_hint(game: LiveGame, view: View) -> None:
    try:
        with strategy_prints_to_stderr():
            move, chances = game.hint(), game.chances()()
        _show(*play_screen.hint(game.adviser.name, move, chances, view))
    except (InputError, StrategyError) as problem:  # No reason to lose the game in progress.
        _show(*said("play.no_hint", "No hint. {problem}", problem=problem.message).split("\n"))


def _read_line() -> str:
    try:
        typed = input("> ")
    except EOFError:
        print()
        return "quit"
    if not sys.stdin.isatty():
        _show(typed)  # No terminal has echoed it.
    return play_input.in_english(typed.strip().lower())


def _show(*lines: object) -> None:
    width = shutil.get_terminal_size().columns
    for line in lines:
        text = printable(str(line))
        # A terminal would break a long line in the middle of a word or a number.
        if len(text) > width and sys.stdout.isatty():
            text = textwrap.fill(text, width, subsequent_indent="    ")
        print(text, flush=True)
