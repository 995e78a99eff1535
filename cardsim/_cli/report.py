"""`cardsim report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._files import free_path
from cardsim._rules import Rules
from cardsim._text import printable

Games = Annotated[
    int | None,
    Option(
        metavar="N",
        parser=options.count,
        help="Games for the card effects; the other runs are scaled. Default: to suit the deck.",
    ),
]
Out = Annotated[
    Path | None,
    Option(metavar="FILE.html", help="A new file for the page. Default: named after the deck."),
]


@takes_a_deck
def report(
    deck: DeckOptions,
    out: Out = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: Games = None,
    tolerance: options.Tolerance = 0.02,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Write one web page on what is wrong with a deck or its rules, and what to try.

    \b
    Examples:
      cardsim report --deck my-cards.xlsx
      cardsim report --deck my-cards.xlsx --players 4 --out four-players.html
    """
    from cardsim._decks.loading import print_account
    from cardsim._design.tables import JUDGE, table_plan
    from cardsim._report.commands import deck_stem
    from cardsim._report.reporting import checked_page_path, make_report
    from cardsim._running.runner import running

    with options.strategy_prints_to_stderr():
        loaded, account = None, []
        if reading := deck.read():
            print_account(reading)
            loaded, account = reading.deck, reading.account()
        rules = options.rules_from_flags(loaded.rules if loaded else Rules(), mode, rule)
        named = JUDGE if strategies is None else strategies
        plan = table_plan(named, players, loaded, rules, seed or 0, deck.flags)
        stem = f"{deck_stem(plan) or 'deck'}-report"
        checked_page_path(out or free_path(stem, ".html"))
        with running(jobs, cluster, None) as runner:
            made = make_report(runner, plan, games, tolerance, account)
    # Chosen afresh, as another report may have taken the name meanwhile.
    path = out or free_path(stem, ".html")
    made.save(path)
    if as_json:
        options.print_json({**made.summary(), "page": str(path)})
    else:
        print(f"{made}\n\nFor the evidence, open {printable(str(path))} in a browser.", flush=True)
