"""Playing a run again with today's code, to see whether its games are the same."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.blocks import Account, Block
from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._measure.rows import Rows, joined, rows_of
from cardsim._requests.shared import JobOptions
from cardsim._running.jobs import job
from cardsim._running.plan import Entrant, Plan, Settings, make_plan
from cardsim._running.play.table import Keep
from cardsim._running.play.work import Work
from cardsim._running.resume.fingerprints import fingerprint
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy, labelled
from cardsim._strategies.api.parameters import as_text
from cardsim._strategies.lookup import Lineup, as_lineup, as_strategy

_COMPARED = ("decisions", "turns", "rounds", "winners", "scores")


@dataclasses.dataclass(frozen=True, repr=False)
class Rerun(Account):
    """Whether a run played again as it did. It is true if every game was the same."""

    games: int
    #: How many games were not the same, and the number of the first.
    differing: int
    first_differing: int | None
    #: What is known to have changed in the strategies, whether or not it changed a game.
    changes: list[Message]

    def __bool__(self) -> bool:
        return not self.differing

    def _blocks(self) -> list[Block]:
        found = (
            Message(
                "rerun.differ",
                "Games that differ: {differing:,} of {games:,}. The first is game {first:,}.",
            )
            if self.differing
            else Message("rerun.same", "Every game was the same, of {games:,} played again.")
        ).with_values(
            games=self.games,
            differing=self.differing,
            first=self.first_differing,
        )
        unexplained = (
            [
                Message(
                    "rerun.unexplained",
                    "No change to a strategy is on record. One may use random numbers of its own, "
                    "or a file or library that has changed; or the run was stored without its "
                    "strategies' fingerprints.",
                )
            ]
            if self.differing and not self.changes
            else []
        )
        return [[found, *self.changes, *unexplained]]


@dataclasses.dataclass
class RerunRequest(JobOptions):
    then: Settings
    parts: Sequence[Rows]
    games: int
    given: Lineup | None


@job(RerunRequest)
def rerun(runner: Runner, request: RerunRequest) -> Rerun:
    lineup = _lineup(request.then, request.given)
    named = [labelled(each, name) for each, name in zip(lineup, request.then.names, strict=True)]
    plan = make_plan(
        named, request.then.deck, request.then.rules, request.then.seed, request.then.seats
    )
    plan = dataclasses.replace(
        plan, games_per_deal=request.then.games_per_deal, start=request.then.start
    )
    runner.expect(request.games)
    done, differing, first = 0, 0, None
    for rows in request.parts:
        work = Work(
            plan, lambda chunk: rows_of(chunk, request.then.players), Keep(moves="moves" in rows)
        )
        with runner.parts(work, range(done, done + len(rows["rounds"]))) as played:
            found = np.flatnonzero(_differs(rows, joined(list(played))))
        if len(found) and first is None:
            first = done + int(found[0])
        done, differing = done + len(rows["rounds"]), differing + len(found)
    changes = [
        each
        for entries in zip(request.then.entrants, plan.entrants, lineup, strict=True)
        for each in _changes(*entries)
    ]
    return Rerun(request.games, differing, first, [*{str(each): each for each in changes}.values()])


def _lineup(then: Settings, given: Lineup | None) -> list[BaseStrategy]:
    if given is not None and not isinstance(given, Mapping):
        if len(lineup := as_lineup(given)) != then.players:
            raise input_error(
                "rerun.lineup",
                "Give a strategy for each player in order, or a dict whose keys are among these "
                "names: {names}.",
                names=then.names,
            )
        return lineup
    by_name: Mapping[str, Any] = given or {}
    if by_name.keys() - {*then.names}:
        raise input_error(
            "rerun.lineup",
            "Give a strategy for each player in order, or a dict whose keys are among these "
            "names: {names}.",
            names=then.names,
        )

    def found(place: int, entrant: Entrant) -> BaseStrategy:
        if entrant.name in by_name:
            return as_strategy(by_name[entrant.name])
        if isinstance(then, Plan):
            return then.strategies[place]
        # The first release stored neither a source nor a fingerprint.
        source = entrant.source if entrant.code else entrant.name
        try:
            if source is not None:
                return as_strategy(source)
        except InputError as problem:
            raise input_error(
                "rerun.not_found",
                "The strategy {name} cannot be made from its name. {problem} Pass it in: "
                "rerun({{{name!r}: strategy}}).",
                name=entrant.name,
                problem=problem.message,
            ) from None
        raise input_error(
            "rerun.not_found",
            "The strategy {name} cannot be made from its name. {problem} Pass it in: "
            "rerun({{{name!r}: strategy}}).",
            name=entrant.name,
            problem=None,
        )

    return [found(*each) for each in enumerate(then.entrants)]


def _differs(then: Rows, now: Rows) -> NDArray[np.bool_]:
    """By game."""
    differs = np.asarray(np.vstack([then[name] != now[name] for name in _COMPARED]).any(axis=0))
    if "moves" in then:
        moves = [rows["moves"][np.repeat(~differs, rows["decisions"])] for rows in (then, now)]
        games = np.repeat(np.flatnonzero(~differs), then["decisions"][~differs])
        differs[games[moves[0] != moves[1]]] = True
    return differs


def _changes(then: Entrant, now: Entrant, strategy: BaseStrategy) -> list[Message]:
    changes = [
        Message(
            "rerun.parameter",
            "The parameter {parameter} of {name} was {old}, and is now {new}.",
            name=then.name,
            parameter=name,
            old=old,
            new=new,
        )
        for name in then.parameters.keys() & now.parameters.keys()
        if (old := as_text(then.parameters[name])) != (new := as_text(now.parameters[name]))
    ]
    if then.class_name != now.class_name or (then.code and then.code != fingerprint(strategy)):
        changes.append(
            Message("rerun.code", "The code or data of {name} has changed.", name=then.name)
        )
    return sorted(changes, key=str)
