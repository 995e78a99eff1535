"""`cardsim balance`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError


def _repeatable(flag: str, metavar: str, text: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{text} Repeatable.")


@takes_a_deck
def balance(
    deck: DeckOptions,
    edits: Annotated[
        int,
        Option(
            metavar="N",
            parser=options.count,
            help="The most values to change. Default: 10.",
            show_default=False,
        ),
    ] = 10,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A new file for the edited deck, in its format.")
    ] = None,
    lock: Annotated[
        list[str] | None,
        _repeatable("--lock", "NAME", "Leave a card, an attribute or a Card.attribute as it is."),
    ] = None,
    legendary: Annotated[
        list[str] | None, _repeatable("--legendary", "CARD", "A card that is meant to stand out.")
    ] = None,
    ranges: Annotated[
        list[str] | None,
        _repeatable("--range", "[NAME=]LOW..HIGH", "Values allowed. Default: the deck's own."),
    ] = None,
    steps: Annotated[
        list[str] | None,
        _repeatable("--step", "[NAME=]N", "What values go up in. Default: as in the deck."),
    ] = None,
    max_change: Annotated[
        list[str] | None,
        _repeatable("--max-change", "[NAME=]N", "The most that an edit may move a value by."),
    ] = None,
    tie_rate: Annotated[
        float | None,
        Option(metavar="FRACTION", help="Target: at most this share of rounds tied, such as 0.04."),
    ] = None,
    rounds: Annotated[
        float | None, Option(metavar="N", help="Target: the mean number of rounds in a game.")
    ] = None,
    strategies: options.Judges = None,
    players: options.Players = None,
    games: options.StudyGames = None,
    mode: options.Mode = None,
    rule: options.Switches = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the few edits of values that best even out the cards. It takes about a minute.

    \b
    Examples:
      cardsim balance --deck my-cards.xlsx --edits 10 --out balanced.xlsx
      cardsim balance --deck my-cards.xlsx --legendary Dragon --lock speed --max-change 3
    """
    by_attribute = [
        _by_attribute(typed, flag)
        for typed, flag in ((ranges, "--range"), (steps, "--step"), (max_change, "--max-change"))
    ]
    with options.strategy_prints_to_stderr():
        plan = options.table_from_flags(strategies, players, deck, mode, rule, seed)

        from cardsim._decks.editing import output_path
        from cardsim._design.balancing import balance_plan
        from cardsim._design.guards import Targets
        from cardsim._design.limits import Wishes
        from cardsim._running.runner import running

        path = None if out is None else output_path(plan.deck, out)
        wishes = Wishes(lock or (), legendary or (), *by_attribute)
        with running(jobs, cluster, None) as runner:
            result = balance_plan(runner, plan, edits, wishes, Targets(tie_rate, rounds), games)
    try:
        if path is not None:
            result._write(*path)
    finally:
        options.print_result(result, as_json)  # A failure to write must not lose the answer.
    if path is None and not as_json and result._edits:
        print("To have these edits made in a new file, add --out FILE.")


def _by_attribute(typed: list[str] | None, flag: str) -> dict[str, str]:
    """A value without a name is for every attribute, and is kept under the empty name."""
    found: dict[str, str] = {}
    for name, _, value in (each.rpartition("=") for each in typed or ()):
        if found.setdefault(name, value) != value:
            raise InputError(f"{flag} is given twice for {name or 'every attribute'}. Keep one.")
    return found
