"""`cardsim train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError
from cardsim._text import printable


@takes_a_deck
def train(
    deck: DeckOptions,
    out: Annotated[
        Path | None, Option(metavar="FILE.json", help="A new file for the policy. Needed.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="NAME", help="Train a best response to this strategy alone.")
    ] = None,
    players: options.Players = None,
    generations: Annotated[
        int,
        Option(
            metavar="N",
            parser=options.count,
            help="How many times to try 32 candidates. Default: 120.",
            show_default=False,
        ),
    ] = 120,
    games: Annotated[
        int | None,
        Option(
            metavar="N",
            parser=options.count,
            help="For each candidate. Default: 6000, or 600 full games.",
        ),
    ] = None,
    start: Annotated[
        str | None, Option(metavar="POLICY", help="Go on from a policy file, or from learned.")
    ] = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    resume: options.Resume = False,
    as_json: options.AsJson = False,
) -> None:
    """Learn a strategy for a deck and rules by self-play. It takes a few minutes.

    \b
    Examples:
      cardsim train --deck my-cards.xlsx --out mine.json
      cardsim train --against tactician --out exploiter.json
    """
    if out is None:
        raise InputError("Name a new file for the policy, such as --out mine.json.")
    loaded, rules = options.deck_and_rules(deck, mode, rule)

    from cardsim._training import training

    with options.strategy_prints_to_stderr():
        result = training.train(
            against=against,
            players=2 if players is None else players,
            deck=loaded,
            rules=rules,
            generations=generations,
            games=games,
            start=start,
            seed=seed or 0,
            jobs=jobs,
            cluster=cluster,
            out=out,
            resume=resume,
        )
    if as_json:
        options.print_json(result.summary())
    else:
        print(f"{result}\nSaved as {printable(str(out))}. Name that file as you would a strategy.")
