"""Playing a run again with today's code, to see whether its games are the same."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._document.blocks import Block
from cardsim._document.result import Result
from cardsim._measure.rows import Rows, joined, rows_of
from cardsim._requests.shared import JobOptions
from cardsim._running.plan import Entrant, Plan, Settings, make_plan
from cardsim._running.play.table import Keep
from cardsim._running.play.work import Work
from cardsim._running.resume.fingerprints import fingerprint
from cardsim._running.runner import Runner, job
from cardsim._strategies.api.base import BaseStrategy, labelled
from cardsim._strategies.api.parameters import as_text
from cardsim._strategies.lookup import Lineup, as_lineup, as_strategy

_COMPARED = ("decisions", "turns", "rounds", "winners", "scores")


@dataclass(frozen=True, repr=False)
class Rerun(Result):
    """Whether a run played again as it did. It is true if every game was the same."""

    games: int
    #: How many games were not the same, and the number of the first.
    differing: int
    first_differing: int | None
    #: What is known to have changed in the strategies, whether or not it changed a game.
    changes: list[Message]

    def __bool__(self) -> bool:
        return not self.differing

    def _document(self) -> list[Block]:
        if self:
            same = Message(
                "rerun.same",
                "Every game was the same, of {games:,} played again.",
                games=self.games,
            )
            return [[same, *self.changes]]
        different = Message(
            "rerun.differ",
            "Games that differ: {differing:,} of {games:,}. The first is game {first:,}.",
            differing=self.differing,
            games=self.games,
            first=self.first_differing,
        )
        unexplained = Message(
            "rerun.unexplained",
            "No change to a strategy is on record. One may use random numbers of its own, or a "
            "file or library that has changed; or the run was stored without its strategies' "
            "fingerprints.",
        )
        return [[different, *(self.changes or [unexplained])]]


@dataclass
class RerunRequest(JobOptions):
    settings: Settings
    parts: Iterable[Rows]
    games: int
    strategies: Lineup | None


@job(RerunRequest)
def rerun(runner: Runner, request: RerunRequest) -> Rerun:
    old = request.settings
    lineup = _lineup(old, request.strategies)
    plan = make_plan([*map(labelled, lineup, old.names)], old.deck, old.rules, old.seed, old.seats)
    plan = replace(plan, games_per_deal=old.games_per_deal, start=old.start)
    runner.expect(request.games)
    done, differing, first_differing = 0, 0, None
    for rows in request.parts:
        games = range(done, done + len(rows["rounds"]))
        work = Work(plan, lambda chunk: rows_of(chunk, plan.players), Keep(moves="moves" in rows))
        with runner.play([(work, games)]) as chunks:
            differs = _differs(rows, joined([played.digest for played in chunks]))
        if not differing and differs.any():
            first_differing = games[differs.argmax()]
        done, differing = games.stop, differing + int(differs.sum())
    # A strategy with several seats has its changes told once.
    changes = {
        str(change): change
        for strategy_changes in map(_changes, old.entrants, plan.entrants, lineup)
        for change in strategy_changes
    }
    return Rerun(request.games, differing, first_differing, list(changes.values()))


def _lineup(settings: Settings, given: Lineup | None) -> list[BaseStrategy]:
    if given is None or isinstance(given, Mapping):
        by_name = given or {}
        if by_name.keys() <= set(settings.names):
            return [
                as_strategy(by_name[name]) if name in by_name else _found_again(settings, place)
                for place, name in enumerate(settings.names)
            ]
    elif len(lineup := as_lineup(given)) == settings.players:
        return lineup
    raise input_error(
        "rerun.lineup",
        "Give a strategy for each player in order, or a dict whose keys are among these names: "
        "{names}.",
        names=settings.names,
    )


def _found_again(settings: Settings, place: int) -> BaseStrategy:
    if isinstance(settings, Plan):  # A run that was never loaded still has its strategies.
        return settings.strategies[place]
    entrant, problem = settings.entrants[place], None
    # The first release stored neither a source nor a fingerprint.
    if source := entrant.source if entrant.code else entrant.name:
        try:
            return as_strategy(source)
        except InputError as error:
            problem = error.message
    raise input_error(
        "rerun.not_found",
        "The strategy {name} cannot be made from its name. {problem} Pass it in: "
        "rerun({{{name!r}: strategy}}).",
        name=entrant.name,
        problem=problem,
    )


def _differs(old: Rows, new: Rows) -> NDArray[np.bool_]:
    """By game. Moves line up, and so can be compared, only where all else is the same."""
    differs = np.asarray(np.vstack([old[name] != new[name] for name in _COMPARED]).any(axis=0))
    if "moves" in old:
        old_moves, new_moves = (
            rows["moves"][(~differs).repeat(rows["decisions"])] for rows in (old, new)
        )
        game_of_move = np.flatnonzero(~differs).repeat(old["decisions"][~differs])
        differs[game_of_move[old_moves != new_moves]] = True
    return differs


def _changes(old: Entrant, new: Entrant, strategy: BaseStrategy) -> Iterator[Message]:
    if old.class_name != new.class_name or (old.code and old.code != fingerprint(strategy)):
        yield Message("rerun.code", "The code or data of {name} has changed.", name=old.name)
    for parameter in sorted(old.parameters.keys() & new.parameters):
        was, is_now = as_text(old.parameters[parameter]), as_text(new.parameters[parameter])
        if was != is_now:
            yield Message(
                "rerun.parameter",
                "The parameter {parameter} of {name} was {old}, and is now {new}.",
                name=old.name,
                parameter=parameter,
                old=was,
                new=is_now,
            )
