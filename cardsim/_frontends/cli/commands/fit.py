"""`cardsim fit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._frontends.cli import goal_flags, options
from cardsim._frontends.cli.shared_flags import Job

Out = Annotated[
    Path | None,
    Option(metavar="FILE.toml", help="A new deck description, with the goals and the best rules."),
]
Games = Annotated[
    int | None,
    Option(
        metavar="N",
        parser=options.count,
        help="Games to check each option at each table. Default: to suit the deck.",
    ),
]


def fit(
    job: Job,
    players: goal_flags.Players = None,
    minutes: goal_flags.Minutes = None,
    seconds_per_turn: goal_flags.Pace = None,
    cards: goal_flags.Cards = None,
    seat_gap: goal_flags.SeatGap = None,
    tie_rate: goal_flags.TieRate = None,
    child_wins: goal_flags.ChildWins = None,
    out: Out = None,
    strategies: options.Judges = None,
    games: Games = None,
    option: Annotated[
        int | None,
        Option(metavar="N", parser=options.count, help="Which option --out saves. Default: 1."),
    ] = None,
) -> None:
    """Find the simplest rules that meet your goals, such as a game of 15 to 20 minutes.

    \b
    Examples:
      cardsim fit --deck my-cards.xlsx --players 2..6 --minutes 15..20
      cardsim fit --deck my-cards.xlsx --minutes 10 --child-wins 0.3 --out my-game.toml
    """
    job.run(
        cardsim.fit,
        players=players,
        minutes=minutes,
        seconds_per_turn=seconds_per_turn,
        cards=cards,
        seat_gap=seat_gap,
        tie_rate=tie_rate,
        child_wins=child_wins,
        out=out,
        strategies=strategies,
        games=games,
        option=option,
    )
    options.tell_written(out)
