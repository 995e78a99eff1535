"""Playing a tournament: every table in full, or one table until a test is settled."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._analysis.plots.files import plot_files
from cardsim._analysis.simulate import DEFAULT_GAMES
from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._measure.rows import rows_of
from cardsim._measure.totals import by_deal
from cardsim._requests.research import TournamentRequest
from cardsim._research.tournaments.result import Tournament
from cardsim._research.tournaments.schedule import make_schedule
from cardsim._research.tournaments.sequential import SequentialState, SequentialTest
from cardsim._research.tournaments.sums import Sums, points_by_pair, what_to_keep
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_GAMES, Plan
from cardsim._running.play.engines import expect_plans
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.resume.checkpoints import checkpointed
from cardsim._running.resume.identity import Identity, identity_of
from cardsim._running.runner import Runner

DEFAULT_CAP = 100_000


@job(TournamentRequest)
def tournament(runner: Runner, request: TournamentRequest) -> Tournament:
    """Play a round robin in which every table gets the same deals."""
    schedule, plans = make_schedule(
        request.strategies,
        request.players,
        request.deck,
        request.rules,
        request.seed,
        request.one_against_all,
    )
    folder, test = None if request.out is None else Path(request.out), request.sequential
    if not isinstance(test, SequentialTest | None):
        raise input_error(
            "research.not_a_test",
            "sequential must be like cardsim.SequentialTest(), not {given}.",
            given=repr(test),
        )
    if test is not None and (len(schedule.entrants), schedule.players) != (2, 2):
        raise input_error(
            "research.test_needs_two",
            "A sequential test compares two strategies at a table of two. Name two, and leave out "
            "the number of players.",
        )
    games = request.games
    if games is None:
        games = DEFAULT_GAMES if test is None else DEFAULT_CAP
    games = whole_number(
        Message("common.number_of_games", "The number of games"), games, 1, MAX_GAMES // len(plans)
    )

    def identify() -> Identity:
        return identity_of(
            "tournament",
            schedule,
            [each for plan in plans for each in plan.strategies],
            number_of_games=games,
            number_of_players=schedule.players,
            sequential_test=test and vars(test),
            **({"one_against_all": True} if request.one_against_all else {}),
        )

    sums = Sums.empty(len(schedule.entrants), len(plans))
    evidence = None if test is None else SequentialState(test)

    def state() -> dict[str, Any]:
        counts = {name: each.tolist() for name, each in vars(sums).items()}
        return {"sums": counts, "deals": evidence and evidence.deals}

    with checkpointed(folder, identify, request.resume) as checkpoint:
        if checkpoint.state:
            sums = Sums(**{name: np.array(each) for name, each in checkpoint.state["sums"].items()})
            evidence = None if test is None else SequentialState(test, checkpoint.state["deals"])
        expect_plans(plans)
        runner.expect(games * len(plans))
        runner.advance(int(sums.games.sum()))
        for table, plan in enumerate(plans):

            def take(part: Sums, table: int = table) -> None:
                sums.add(schedule, table, part)
                checkpoint.offer(state)

            left = range(int(sums.games[table]), games)
            if evidence is None:
                _play_all(runner, plan, left, take)
            elif evidence.verdict == "undecided":
                _play_until_settled(runner, plan, left, take, evidence)
        results = Tournament(schedule, sums, evidence)
        if folder is not None:
            runner.storing(results)
            checkpoint.save(state())
            checkpoint.write_missing(results._files())
            checkpoint.write_missing(plot_files(results))
    return results


def _play_all(runner: Runner, plan: Plan, games: range, take: Callable[[Sums], None]) -> None:
    work = Work(plan, functools.partial(Sums.of, plan.players), what_to_keep(plan))
    with runner.parts(work, games) as parts:
        for part in parts:
            take(part)


def _play_until_settled(
    runner: Runner,
    plan: Plan,
    games: range,
    take: Callable[[Sums], None],
    evidence: SequentialState,
) -> None:
    """Games that workers played past the settling deal are left out, so `jobs` changes nothing."""
    work: Work[Chunk] = Work(plan, lambda chunk: chunk, Keep())
    with runner.parts(work, games) as chunks:
        for chunk in chunks:
            points = points_by_pair(rows_of(chunk, 2))[0, 1]
            # An odd cap ends with half a deal, which is not evidence.
            deals = evidence.weigh(by_deal(points, 2)[: len(points) // 2])
            if deals is not None:
                take(Sums.of(2, Chunk(chunk.first_game, chunk.outcomes[: 2 * deals])))
                return
            take(Sums.of(2, chunk))
