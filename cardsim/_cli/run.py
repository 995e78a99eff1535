"""`cardsim run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._files import free_path
from cardsim._text import printable

if TYPE_CHECKING:
    from cardsim._analysis.results import Results


@takes_a_deck
def run(
    deck: DeckOptions,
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
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    seats: options.Seats = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the run and its plots in a new folder.")
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE.jsonl", help="Write every game's record to a new file.")
    ] = None,
    resume: options.Resume = False,
    as_json: options.AsJson = False,
) -> None:
    """Play many games, and report who wins, how long games last and how often rounds tie.

    \b
    Examples:
      cardsim run --strategies greedy,random --games 100000
      cardsim run --strategies tactician,greedy,random --mode full --games 1000
    """
    show = options.result_printer(as_json)

    def report(results: "Results") -> None:
        show(results)
        if out is not None and sys.stderr.isatty():
            print("Working out the tables and drawing the plots...", file=sys.stderr)

    with options.strategy_prints_to_stderr():
        plan = options.plan_from_flags(strategies, deck, mode, rule, seed, seats)

        from cardsim import _runs
        from cardsim._running.plan import shell_command
        from cardsim._running.runner import running

        size = _runs.Size(games, precision)
        output = _runs.Output(out, record, resume, keep_games=False)
        with running(jobs, cluster, None) as runner:
            results = _runs.run(runner, plan, size, output, report)
    if as_json:
        return
    if out is not None:
        print(f"\nStored in {printable(str(out))}. The plots are in its plots folder.")
    else:
        played = str(results.summary()["games"])
        flags = [*(plan.flags() or ()), "--games", played, "--out", str(free_path("results"))]
        print(f"\nFor plots:\n{printable(shell_command(['cardsim', 'run', *flags]))}")
