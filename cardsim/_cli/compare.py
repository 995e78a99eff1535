"""`cardsim compare`."""

import dataclasses
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from cardsim._cli import options
from cardsim._cli.deck_options import DeckOptions, takes_a_deck
from cardsim._errors import InputError

if TYPE_CHECKING:
    from cardsim._running.plan import Plan

_OF_STRATEGIES = "To compare strategies: cardsim run --strategies greedy,random"


@takes_a_deck
def compare(
    deck: DeckOptions,
    sides: Annotated[
        list[str] | None,
        Argument(metavar="A B", help="Each a deck file, or rules such as laps=one,hand_size=4."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="Change B: Card.attribute, a rule, players or strategy:parameter. Repeatable.",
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
    as_json: options.AsJson = False,
) -> None:
    """Play two decks or two sets of rules on the same deals, and say what differs.

    \b
    Examples:
      cardsim compare old.xlsx new.xlsx
      cardsim compare my-cards.xlsx --set "Dragon.strength=8"
      cardsim compare laps=many laps=one --deck my-cards.xlsx
    """
    sides = sides or []
    if len(sides) > 2:
        raise InputError(f"Two things can be compared, not {len(sides)}. Quote names with spaces.")
    if len(sides) < 2 and not changes:
        raise InputError(
            f'Name both A and B, or say what to change: --set "Dragon.strength=8". {_OF_STRATEGIES}'
        )
    files = [Path(side) for side in sides if not _are_rules(side)]
    if len(files) == 2 and not any(file.suffix or file.exists() for file in files):
        raise InputError(f"There is no deck file {files[0]}. {_OF_STRATEGIES}")
    if files and deck.file is not None:
        raise InputError("The decks are named as A and B. Leave out --deck.")

    def plan_of(side: str | None) -> "Plan":
        is_file = side is not None and not _are_rules(side)
        file = Path(side) if side and is_file else next(iter(files), deck.file)
        if file not in plans:
            read_as = dataclasses.replace(deck, file=file)
            plans[file] = options.table_from_flags(strategies, players, read_as, mode, rule, seed)
        typed = side.split(",") if side and not is_file else []
        return with_changes(plans[file], options.assignments(typed, "laps=one"))

    plans: dict[Path | None, Plan] = {}
    with options.strategy_prints_to_stderr():
        from cardsim._design.comparing import compare_plans
        from cardsim._design.settings import with_changes
        from cardsim._running.runner import running

        before = plan_of(sides[0] if sides else None)
        after = plan_of(sides[1]) if len(sides) == 2 else before
        after = with_changes(after, options.assignments(changes, '--set "Dragon.strength=8"'))
        with running(jobs, cluster, None) as runner:
            comparison = compare_plans(runner, before, after, games)
    options.print_result(comparison, as_json)


def _are_rules(side: str) -> bool:
    return "=" in side and not os.path.lexists(side)
