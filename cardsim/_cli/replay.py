"""`cardsim replay`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError

if TYPE_CHECKING:
    from cardsim._running.plan import Plan
    from cardsim._running.records import Record


@takes_a_deck
def replay(
    deck: DeckOptions,
    source: Annotated[
        Path | None,
        Argument(metavar="DIR|FILE", help="What `run --out` or `run --record` wrote."),
    ] = None,
    game: Annotated[
        int | None,
        Option(
            metavar="N", parser=options.count, help="The game's number, from 0. Default: the first."
        ),
    ] = None,
    strategies: options.Strategies = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    seats: options.Seats = None,
    as_json: options.AsJson = False,
) -> None:
    """Tell one game as text, from a stored run, a record, or the settings of its run.

    \b
    Examples:
      cardsim replay --strategies greedy,random --game 7
      cardsim replay results --game 7
      cardsim replay games.jsonl --game 7
    """
    if source is None:
        if strategies is None:
            raise InputError(
                "Give a stored run, a record file, or settings such as --strategies greedy,random."
            )
        with options.strategy_prints_to_stderr():
            plan = options.plan_from_flags(strategies, deck, mode, rule, seed, seats)
        record = _play_again(plan, game or 0, as_json)
    else:
        from cardsim._running.records import find_record

        settings = {
            "strategies": strategies,
            "mode": mode,
            "rule": rule,
            "seed": seed,
            "seats": seats,
        }
        for flag, value in settings.items():
            if value is not None:
                raise InputError(f"{source} holds its own settings. Leave out --{flag}.")
        if source.is_dir():
            from cardsim._storage.runs import load
            from cardsim._tournaments.results import Tournament

            if deck.flags:
                raise InputError(f"{source} holds its own deck. Leave out {deck.flags[0]}.")
            stored = load(source)
            if isinstance(stored, Tournament):
                raise InputError(
                    f"{source} is a tournament, which keeps no single games. In its place give "
                    f"one table's --strategies, with the same deck, rules and --seed {stored.seed}."
                )
            record = stored.replay(game or 0)
        else:
            record = find_record(source, game, options.deck_and_rules(deck, None, None)[0])
    story = str(record)  # Telling a record also checks it against the rules.
    print(record.to_json() if as_json else story)


def _play_again(plan: "Plan", game: int, as_json: bool) -> "Record":
    """If a strategy fails, the game is told up to that point before the error."""
    from cardsim._running.retelling import replay_game, told_until
    from cardsim._running.table import GameFailedError

    try:
        with options.strategy_prints_to_stderr():
            return replay_game(plan, game)
    except GameFailedError as failure:
        if failure.log is not None and not as_json:
            print(told_until(plan, failure), end="\n\n", flush=True)
        raise
