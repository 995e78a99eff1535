"""`cardsim run`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options


def run(
    strategies: options.Strategies = None,
    games: Annotated[int, Option(metavar="N", help="How many games to play.")] = 10_000,
    deck: options.DeckFile = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    seats: options.Seats = None,
    jobs: options.Jobs = None,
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
        from cardsim._analysis.summary import summary_data, summary_text

        tally, _ = _simulate.run(plan, games, jobs, record)
    if as_json:
        options.print_json(summary_data(plan, tally))
    else:
        print(summary_text(plan, tally))
