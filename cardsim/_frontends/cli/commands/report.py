"""`cardsim report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cardsim
from cardsim._common.errors import InputError
from cardsim._common.files import check_new_file, free_path
from cardsim._common.messages import said
from cardsim._common.text import printable
from cardsim._frontends.cli import goal_flags, options
from cardsim._frontends.cli.shared_flags import Job

Games = Annotated[
    int | None,
    Option(
        metavar="N",
        parser=options.count,
        help="Games for the card effects; the other runs are scaled. Default: to suit the deck.",
    ),
]
Players = Annotated[
    str | None,
    Option(
        metavar="N|LOW..HIGH",
        help="The table at which cards are judged, or all the sizes of table that matter.",
    ),
]
Out = Annotated[
    Path | None,
    Option(metavar="FILE.html", help="A new file for the page. Default: named after the deck."),
]


def report(
    job: Job,
    out: Out = None,
    strategies: options.Judges = None,
    players: Players = None,
    minutes: goal_flags.Minutes = None,
    seconds_per_turn: goal_flags.Pace = None,
    cards: goal_flags.Cards = None,
    seat_gap: goal_flags.SeatGap = None,
    tie_rate: goal_flags.TieRate = None,
    child_wins: goal_flags.ChildWins = None,
    games: Games = None,
    tolerance: options.Tolerance = None,
) -> None:
    """Write one web page on what is wrong with a deck or its rules, and what to try.

    \b
    Examples:
      cardsim report --deck my-cards.xlsx
      cardsim report --deck my-cards.xlsx --players 2..4 --minutes 15..20 --out goals.html
    """
    from cardsim._design.judging.commands import deck_stem
    from cardsim._design.pages.rendering import checked_page_path

    if out is None:
        check_new_file(free_path("report", ".html"))
    else:
        checked_page_path(out)
    made = job.call(
        cardsim.report,
        strategies=strategies,
        players=int(players) if players and players.strip().isdecimal() else players,
        minutes=minutes,
        seconds_per_turn=seconds_per_turn,
        cards=cards,
        seat_gap=seat_gap,
        tie_rate=tie_rate,
        child_wins=child_wins,
        games=games,
        tolerance=tolerance,
    )
    if out is None:
        # Chosen only now, as another report may have taken the name meanwhile.
        out = free_path(f"{deck_stem(made._evidence.plan) or 'deck'}-report", ".html")
    try:
        made.save(out)
    except InputError:
        job.show(made)  # A failure to write must not lose the findings.
        raise
    if job.as_json:
        options.print_json({**made.summary(), "page": str(out)})
    else:
        where = said("cli.open_page", "For the evidence, open {path} in a browser.", path=out)
        print(f"{made}\n\n{printable(where)}", flush=True)
