"""`cardsim sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError
from cardsim._text import printable


@takes_a_deck
def sweep(
    deck: DeckOptions,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUES",
            help="players, a rule, Card.attribute or strategy:parameter, with values as 2,3,4 or "
            "2..6 or 0.5..1:0.1. Repeatable.",
        ),
    ] = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the table and its plot in a new folder.")
    ] = None,
    resume: options.Resume = False,
    as_json: options.AsJson = False,
) -> None:
    """Play every combination of some settings, and tabulate what changes.

    \b
    Examples:
      cardsim sweep --vary players=2..6 --vary laps=many,one --out laps
      cardsim sweep --deck my-cards.xlsx --vary "Dragon.strength=1..10"
      cardsim sweep --strategies tactician,greedy --vary tactician:nerve=0.5..1:0.1
    """
    if not vary:
        raise InputError("Name something to vary, such as --vary players=2..6.")
    varied = options.assignments(vary, "--vary players=2..6")
    show = options.result_printer(as_json)
    with options.strategy_prints_to_stderr():
        plan = options.table_from_flags(strategies, players, deck, mode, rule, seed)

        from cardsim._design.sweeping import make_grid
        from cardsim._running.runner import running
        from cardsim._sweep import run_sweep

        grid = make_grid(plan, varied, games)
        with running(jobs, cluster, None) as runner:
            run_sweep(runner, grid, out, resume, show)
    if not as_json:
        stored = f"Stored in {printable(str(out))}: sweep.csv, and the plot in its plots folder."
        print("\nFor a spreadsheet and a plot, add --out DIR." if out is None else f"\n{stored}")
