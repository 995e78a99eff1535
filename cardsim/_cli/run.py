"""`cardsim run`."""

import itertools
import os
from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options
from cardsim._text import printable


def run(
    strategies: options.Strategies = None,
    games: Annotated[
        int | None,
        Option(metavar="N", parser=options.count, help="How many games to play. Default: 10000."),
    ] = None,
    precision: Annotated[
        float | None,
        Option(
            metavar="FRACTION",
            help="In place of --games: play until the win shares are this tight, such as 0.002.",
        ),
    ] = None,
    deck: options.DeckFile = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    seats: options.Seats = None,
    jobs: options.Jobs = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the run and its plots in a new folder.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Write every game's record to a new file.")
    ] = None,
    as_json: options.AsJson = False,
    name: options.NameColumn = None,
    element: options.ElementColumn = None,
    attributes: options.AttributeColumns = None,
    copies: options.CopiesColumn = None,
) -> None:
    """Play many games, and report who wins, how long games last and how often rounds tie.

    \b
    Example:
      cardsim run --strategies greedy,random --games 100000
    """
    deck_options = options.DeckOptions(deck, name, element, attributes, copies)
    with options.strategy_prints_to_stderr():
        plan = options.plan_from_flags(strategies, deck_options, mode, rule, seed, seats)

        from cardsim import _simulate
        from cardsim._running.plan import shell_command

        results = _simulate.run(
            plan,
            games,
            precision=precision,
            jobs=jobs,
            out=out,
            record=record,
            keep_games=out is not None,
        )
    summary = results.summary()
    if as_json:
        options.print_json(summary)
    elif out is not None:
        print(f"{results}\n\nStored in {printable(str(out))}. The plots are in its plots folder.")
    else:
        flags = [*(plan.flags() or ()), "--games", str(summary["games"]), "--out", _free_name()]
        print(f"{results}\n\nFor plots:\n{printable(shell_command(['cardsim', 'run', *flags]))}")


def _free_name() -> str:
    names = itertools.chain(["results"], (f"results-{number}" for number in itertools.count(2)))
    return next(name for name in names if not os.path.lexists(name))
