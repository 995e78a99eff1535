"""`cardsim tournament`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError
from cardsim._text import printable


@takes_a_deck
def tournament(
    deck: DeckOptions,
    strategies: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Two or more: name, name:parameter=value, file.py:Class."),
    ] = None,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="Games at each table. Default: 10000, or with --sequential at most 100000.",
        ),
    ] = None,
    players: options.Players = None,
    sequential: Annotated[
        bool, Option("--sequential", help="Stop once it is clear whether A is better than B.")
    ] = False,
    elo0: Annotated[
        float | None, Option(metavar="ELO", help="Sequential: a lead that is no gain. Default: 0.")
    ] = None,
    elo1: Annotated[
        float | None, Option(metavar="ELO", help="Sequential: a lead not to miss. Default: 10.")
    ] = None,
    alpha: Annotated[
        float | None,
        Option(metavar="P", help="Sequential: the risk of a false 'better'. Default: 0.05."),
    ] = None,
    beta: Annotated[
        float | None,
        Option(metavar="P", help="Sequential: the risk of a false 'not better'. Default: 0.05."),
    ] = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the results and plots in a new folder.")
    ] = None,
    resume: options.Resume = False,
    as_json: options.AsJson = False,
) -> None:
    """Play strategies against each other on the same deals, and rate them.

    \b
    Examples:
      cardsim tournament --strategies greedy,random,tactician --games 10000
      cardsim tournament --strategies tactician,greedy --sequential
    """
    if strategies is None:
        raise InputError("Name two or more strategies, such as --strategies greedy,random.")
    settings = {"elo0": elo0, "elo1": elo1, "alpha": alpha, "beta": beta}
    given = {name: value for name, value in settings.items() if value is not None}
    if given and not sequential:
        raise InputError(f"--{next(iter(given))} is about the sequential test. Add --sequential.")
    show = options.result_printer(as_json)
    with options.strategy_prints_to_stderr():
        loaded, rules = options.deck_and_rules(deck, mode, rule)

        from cardsim._compete import compete
        from cardsim._running.runner import running
        from cardsim._tournaments.schedule import make_schedule
        from cardsim._tournaments.sequential import SequentialTest

        test = SequentialTest(**given) if sequential else None
        seats = 2 if players is None else players
        schedule, plans = make_schedule(strategies, seats, loaded, rules, seed or 0, deck.flags)
        with running(jobs, cluster, None) as runner:
            compete(runner, schedule, plans, games, test, out, resume, show)
    if out is not None and not as_json:
        print(f"\nStored in {printable(str(out))}. The plots are in its plots folder.")
