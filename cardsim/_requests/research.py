"""The requests of the jobs that study strategies."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from cardsim._game import typed_number

from .shared import (
    PLAYERS_HELP,
    REQUIRED,
    Destination,
    GamesRequest,
    JobOptions,
    Resumable,
    WithGame,
    WithSeed,
    argument,
    count,
    flag,
    number,
    path,
    switch,
)

if TYPE_CHECKING:
    from cardsim import Position, Record, SequentialTest
    from cardsim._strategies import Lineup, StrategyLike

STRATEGIES_HELP = "One for each player: a name, name:parameter=value, or file.py:Class."


@dataclass(kw_only=True)
class WithSeats:
    seats: Literal["rotate", "fixed"] = flag(
        "rotate|fixed",
        "Play each deal from every seat, or keep the order given. Default: rotate.",
        "rotate",
    )


@dataclass(kw_only=True)
class WithPlayers:
    """In Python:
    players: The size of each table, from 2 to 6.
    """

    players: int = count(PLAYERS_HELP, 2)


@dataclass
class SimulateRequest(WithSeats, WithGame, Resumable, GamesRequest):
    """In Python:
    strategies: Two to six names, strategy objects or strategy classes; or a dict of them, whose
        keys become their names.
    precision: In place of `games`: play until every win share's interval is this tight on
        either side. 0.002 is 0.2 points.
    keep_games: False keeps only the summary and the win shares, in flat memory. With `out`,
        memory is flat anyway: the games are kept there.
    start: The names of cards for the first strategy's opening hand. Or a `Position` to play on
        from, with the strategies in its seats in order; its hidden cards are dealt afresh for
        each game.
    """

    strategies: Lineup = flag("A,B,...", STRATEGIES_HELP, REQUIRED)
    games: int | None = count("How many games to play. Default: 10000.")
    _: KW_ONLY
    precision: float | None = number(
        "FRACTION", "In place of --games: play until the win shares are this tight, such as 0.002."
    )
    out: Destination = path("DIR", "Store the run and its plots in a new folder.")
    record: Destination = path("FILE.jsonl", "Write every game's record to a new file.")
    keep_games: bool = True
    start: Position | str | int | Iterable[str | int] | None = None


@dataclass
class TournamentRequest(WithPlayers, WithGame, Resumable, GamesRequest):
    """In Python:
    strategies: Two or more names, strategy objects or strategy classes, all different.
    games: The exact number of games at each table; by default, 10,000. For a sequential test,
        the most to play; by default, 100,000.
    one_against_all: Play only the first strategy, alone against a table of each other one.
    sequential: Stop as soon as this `SequentialTest` of two strategies is settled.
    """

    strategies: Lineup = flag(
        "A,B,...", "Two or more: name, name:parameter=value, file.py:Class.", REQUIRED
    )
    games: int | None = count(
        "Games at each table. Default: 10000, or with --sequential at most 100000."
    )
    _: KW_ONLY
    one_against_all: bool = switch("Play only A, alone against a table of each of the others.")
    out: Destination = path("DIR", "Store the results and plots in a new folder.")
    sequential: SequentialTest | None = switch(
        "Stop once it is clear whether A is better than B.", default=None
    )


@dataclass(kw_only=True)
class TrainRequest(WithPlayers, Resumable, GamesRequest):
    """In Python:
    out: A new .json file for the trained strategy. Until it is written, a folder beside it
        holds a checkpoint.
    generations: How many rounds of learning. In each, a policy tries 32 candidates.
    games: In a generation, for each candidate. By default 6,000 short games or 600 full ones;
        for a network, 6,400 or 480, and fewer with more than 60 cards.
    start: A trained strategy to go on from, or "scratch". Its weights for the other mode are
        kept. By default a policy starts from scratch, and a network from `master`.
    network: Train a network like `master`, which is far stronger than a policy like `learned`.
        A network as `start` implies it.
    """

    out: Destination = path("FILE.json", "A new file for the trained strategy. Needed.")
    against: StrategyLike | None = flag("NAME", "Train a best response to this strategy alone.")
    generations: int = count("How many rounds of learning. Default: 120.", 120)
    games: int | None = count(
        "For each candidate. Default: 6000, or 600 full games. Network: 6400, or 480."
    )
    start: StrategyLike | None = flag(
        "NAME", "Go on from a trained file, learned or master; or scratch."
    )
    network: bool = switch("Train a network, starting from master. It is far stronger.")
    rivals: Lineup | None = flag("A,B", "The pool to practise against, beside itself.")
    varied: bool = switch("Have a network also practise on other decks, rules and tables.")


def _parse_ranges(typed: str) -> dict[str, list[float] | None]:
    """`nerve=0.5..1.5,thrift` gives a range for the first, and None for the second."""
    ranges = {}
    for word in typed.split(","):
        name, equals, span = map(str.strip, word.partition("="))
        ends = map(typed_number, span.split(".."))  # The job refuses any that is not a number.
        ranges[name] = [int(end) if end.is_integer() else end for end in ends] if equals else None
    return ranges


@dataclass
class TuneRequest(WithPlayers, GamesRequest):
    """In Python:
    against: The pool. The strategy plays a table of each, and its win shares are averaged.
    parameters: The names of those to tune, or a range for each: `{"nerve": (0.5, 1.5)}`. By
        default, all but free text.
    """

    strategy: StrategyLike = argument("STRATEGY", "The strategy to tune.", REQUIRED)
    against: Lineup = flag("A,B", "The rivals to tune it against. Default: tactician.", "tactician")
    _: KW_ONLY
    parameters: Iterable[str] | Mapping[str, tuple[float, float] | None] | None = flag(
        "A,B=LOW..HIGH", "Those to tune, with any ranges. Default: all.", parser=_parse_ranges
    )
    generations: int = count("How many dozens of candidates to try. Default: 15.", 15)
    games: int | None = count("For each candidate and rival. Default: up to 20000.")


@dataclass
class DisagreementsRequest(WithPlayers, GamesRequest):
    """In Python:
    first: The strategy that has one seat.
    second: The strategy that has the other seats.
    games: For each figure. By default 100,000, or fewer if they are slow.
    """

    first: StrategyLike
    second: StrategyLike
    games: int | None = None


@dataclass
class PopulationRequest(GamesRequest):
    """In Python:
    first: The strategy that has 1, 2, ... of the seats.
    second: The strategy that has the other seats.
    games: At each table. By default 60,000, or fewer if they are slow.
    players: The size of the table, from 2 to 6.
    """

    first: StrategyLike
    second: StrategyLike
    games: int | None = None
    _: KW_ONLY
    players: int = 4


@dataclass
class EvaluateRequest(WithSeed, JobOptions):
    """In Python:
    position: The position whose moves are valued.
    strategies: Who plays on: one strategy for all, or one for each seat. By default, `master`.
    games: For each move. By default 40,000, which gives ±0.5 points; fewer if they are slow.
    reads_rivals: Whether the guesses at hidden cards favour the hands that explain how the
        rivals have played, as `master` reads them. If not, every deal that the rules allow is
        equally likely. By default it is true only if a network plays on for the mover.
    """

    position: Position
    strategies: Lineup | None = None
    games: int | None = None
    _: KW_ONLY
    reads_rivals: bool | None = None


@dataclass
class ReviewRequest(WithSeed, JobOptions):
    """In Python:
    record: The record of one game.
    games: How many measure each move that is in doubt. By default, what takes a few seconds.
    """

    record: Record
    _: KW_ONLY
    seat: int | None = count("Show only this player's moves.")
    games: int | None = count("For each move in doubt. More find smaller losses.")
    network: StrategyLike | None = flag(
        "FILE.json", "A trained network to judge by. Default: master."
    )
