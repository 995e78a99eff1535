"""`cardsim play`: one game, with a person at the keyboard."""

import contextlib
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

import cardsim
from cardsim._common import (
    InputError,
    Message,
    Option,
    StrategyError,
    aligned,
    input_error,
    new_text_file,
    number_text,
    percent,
    printable,
    said,
    shell_word,
    suggestion,
    whole_number,
    with_language,
)
from cardsim._deck_io import DeckLike
from cardsim._document import as_text
from cardsim._game import MAX_PLAYERS, MAX_SEED, RulesLike
from cardsim._running import (
    LiveGame,
    Person,
    hand_table,
    heading,
    make_plan,
    move_in_words,
    numbered_hand,
    seat_table,
    why_illegal,
)
from cardsim._strategies import Master, Move, View, split_lineup

from .output import strategy_prints_to_stderr

_HELP = Message(
    "1 3      Lay cards 1 and 3 of your hand. `13` and `lay 1 3` do the same.\n"
    "fold 2   Give up card 2, face down. If you can only fold, `2` is enough.\n"
    "pass     Lay nothing more for now; `p` for short.\n"
    "moves    List every move that you can make.\n"
    "hint     Show what the hint strategy would do.\n"
    "look     Show the table and your hand again.\n"
    "quit     Leave the game.",
)
_KINDS = {"lay": "lay", "fold": "fold", "f": "fold", "pass": "pass", "p": "pass"}
_WORDS = ("lay", "fold", "pass", "moves", "hint", "look", "help", "quit")
# A longer list of moves would push the hand off a small screen.
_MOVES_LISTED_UNASKED = 12
_INDENT = "  "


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
    whole_number(Message("Your seat"), seat, 0, len(rivals))
    with strategy_prints_to_stderr():
        plan = make_plan([*rivals[:seat], Person(), *rivals[seat:]], deck, rules, seed, "fixed")
        adviser = cardsim.make_strategy(hints)
        game = LiveGame(plan, adviser)
    names = plan.names
    names[seat] = said("you")
    # Opened first, so that a bad name cannot cost a whole game.
    with new_text_file(record) if record else contextlib.nullcontext() as write:
        is_finished = _play_through(game, names)
        if write and is_finished:
            write(game.record().to_json() + "\n")

    if not is_finished:
        _show(Message("You left the game. No record is written."))
    elif review or _wants_review():
        network = adviser if isinstance(adviser, Master) else None
        print(f"\n{cardsim.review(game.record(), seat=seat, network=network)}\n", flush=True)
    elif not record:
        _show(
            Message(
                "To see your costliest moves after a game, play with {review=True}.",
            )
        )
    if is_finished and record:
        file = shell_word(str(record))
        _show(
            Message(
                "To see your costliest moves: {command}",
                command=with_language(f"cardsim review {file} --seat {seat}"),
            ),
            Message(
                "To see it with every hand: {command}",
                command=with_language(f"cardsim replay {file}"),
            ),
        )
    _show(
        Message(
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
            "Review the game, to see your costliest moves? Type y, or press Enter to leave.",
        ),
    )
    return _read_line()[:1] in ("y", said("y"))


def _play_through(game: LiveGame, names: list[str]) -> bool:
    """Returns whether the person stayed to the end."""
    _show(
        *game.news(),
        Message("Type card numbers to lay them, or `hint`, `help` or `quit`."),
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
    _show_decision(view, names)
    while True:
        match _read_line():
            case "quit" | "q" | "exit":
                return None
            case "help" | "h" | "?":
                _show_indented(str(_HELP).split("\n"))
            case "hint":
                _show_hint(game, view)
            case "moves":
                _show_indented(
                    aligned([_describe(move, view) for move in _in_order(view.legal_moves, view)])
                )
            case "look":
                _show_decision(view, names)
            case "":
                _show_choices(view)
            case typed:
                try:
                    return _parse_move(typed, view)
                except InputError as problem:
                    _show(problem)
                    _show_choices(view)


def _show_decision(view: View, names: list[str]) -> None:
    title = heading(
        view,
        Message("Your turn in round {round}: {attribute}, you open. {pot} {stock}"),
        Message(
            "Your turn in round {round}: {attribute}, target {target}. {pot} {stock}",
        ),
    )
    _show("", title)
    _show_indented(as_text([seat_table(view, names)]).split("\n"))
    # The other attributes matter in later rounds, so as much of their names is shown as fits.
    for letters in (None, 3, 0):
        hand = as_text([hand_table(view, letters)]).split("\n")
        if max(map(len, hand)) + len(_INDENT) <= shutil.get_terminal_size().columns:
            break
    print()
    _show_indented(hand)
    print()
    _show_choices(view)


def _show_choices(view: View) -> None:
    if len(view.lays) > _MOVES_LISTED_UNASKED:
        _show(
            Message(
                "Lay one of {count} sets, by card numbers. `moves` lists them.",
                count=len(view.lays),
            )
        )
    elif view.lays:
        sets = [
            Message(
                "{typed} (total {total})",
                typed=_command_for(lay, view),
                total=number_text(lay.total),
            )
            for lay in _in_order(view.lays, view)
        ]
        _show(Message("Lay: {sets}.", sets=sets))
    if view.folds:
        _show(
            Message("Or give up a card and this round, as in `fold 1`.")
            if view.lays
            else Message("You have no set to lay. Type the number of a card to fold.")
        )
    if view.pass_move:
        total = number_text(view.pass_move.total)
        _show(Message("Or `pass`, on a total of {total}.", total=total))


def _show_hint(game: LiveGame, view: View) -> None:
    try:
        with strategy_prints_to_stderr():
            advised = game.hint()
            chances = game.chances()()
    except (InputError, StrategyError) as problem:  # No reason to lose the game in progress.
        _show(*said("No hint. {problem}", problem=problem.message).split("\n"))
        return
    _show(
        Message(
            "Your chance of winning after each move, if everyone then plays like master:",
        )
    )
    rows = [[percent(chance, 0), *_describe(move, view)] for move, chance in chances.items()]
    _show_indented(aligned(rows[:_MOVES_LISTED_UNASKED], right=[0]))
    typed, words = _describe(advised, view)
    _show(
        Message(
            "{strategy} would {move}. Type `{typed}`.",
            strategy=game.adviser.name,
            move=words,
            typed=typed,
        )
    )


def _in_order(moves: Iterable[Move], view: View) -> list[Move]:
    return sorted(moves, key=lambda move: (move.total, _command_for(move, view)))


def _describe(move: Move, view: View) -> list[str]:
    """What to type for it, and what it does."""
    return [_command_for(move, view), move_in_words(move, view.deck)]


def _show_indented(lines: list[str]) -> None:
    _show(*(_INDENT + line for line in lines))


def _read_line() -> str:
    try:
        typed = input("> ")
    except EOFError:
        print()
        return "quit"
    if not sys.stdin.isatty():
        _show(typed)  # No terminal has echoed it.
    # The reader's own words for the commands are understood too, which spares a keyboard.
    own_words = said("lay fold pass moves hint look help quit").split()
    english = dict(zip(own_words, _WORDS, strict=True))
    return re.sub(r"^[^\W\d]+", lambda word: english.get(word[0], word[0]), typed.strip().lower())


def _show(*lines: object) -> None:
    width = shutil.get_terminal_size().columns
    for line in lines:
        text = printable(str(line))
        # A terminal would break a long line in the middle of a word or a number.
        if len(text) > width and sys.stdout.isatty():
            text = textwrap.fill(text, width, subsequent_indent="    ")
        print(text, flush=True)


def _command_for(move: Move, view: View) -> str:
    """What to type for a move."""
    numbers = [str(number) for number, card in numbered_hand(view).items() if card in move.cards]
    return " ".join(numbers if move.kind == "lay" else [move.kind, *numbers])


def _parse_move(typed: str, view: View) -> Move:
    """The legal move that lower-case text names, or an InputError that says why there is none."""
    match = re.fullmatch(r"([a-z]*)([0-9\s,+]*)", typed)
    if not match or (match[1] and match[1] not in _KINDS):
        guess = suggestion(match[1], _WORDS) if match and match[1] not in _WORDS else None
        raise input_error(
            "play.not_a_move",
            "{typed!r} is not a move. {hint} Type card numbers, or `help`.",
            typed=typed,
            hint=guess,
        )
    kind = _KINDS.get(match[1], "lay" if view.lays else "fold")
    # No hand has ten cards, so each digit is one card.
    numbers = [int(digit) for digit in match[2] if digit.isdigit()]
    hand = numbered_hand(view)
    cards = {hand[number].number for number in numbers if number in hand}
    if len(cards) < len(numbers):
        raise input_error(
            "play.no_such_card",
            "Name each card once, by its number in your hand: {hand}.",
            hand=list(hand),
        )
    for move in view.legal_moves:
        if move.kind == kind and {card.number for card in move.cards} == cards:
            return move
    raise InputError(why_illegal(view, kind, cards))
