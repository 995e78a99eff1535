"""`cardsim.train`: learning a policy, and measuring it on deals that it never trained on."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cardsim._common.errors import InputError, input_error, whole_number
from cardsim._common.files import check_new_file
from cardsim._common.messages import Message, Option
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules
from cardsim._measure.counting import run_work
from cardsim._measure.estimates import Estimate
from cardsim._measure.totals import Totals
from cardsim._requests.research import TrainRequest
from cardsim._research.training.evolution import Evolution
from cardsim._research.training.network import NetworkTraining, usual_games
from cardsim._research.training.practice_tables import check_rivals
from cardsim._research.training.result import Training, check_policy_name, exploitability
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_SEED, make_plan
from cardsim._running.resume.checkpoints import checkpointed, checksum, discard
from cardsim._running.resume.identity import Identity, identity_of
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy, name_of
from cardsim._strategies.builtin.learned import Learned
from cardsim._strategies.builtin.master import Master, built_in_master
from cardsim._strategies.builtin.trained import Trained, TrainedWeights
from cardsim._strategies.lookup import (
    Lineup,
    StrategyLike,
    as_lineup,
    as_strategy,
    read_trained_file,
)

SCRATCH = "scratch"
_POLICY_GAMES = {"short": 6000, "full": 600}  # For each candidate in a generation.
_POOL: dict[type, dict[str, Sequence[str]]] = {
    Learned: {"short": ("greedy", "tactician"), "full": ("random", "tactician")},
    Master: {"short": ("greedy", "tactician", "learned"), "full": ("tactician", "learned")},
}
_FINAL_GAMES = {"short": 40_000, "full": 10_000}
_CURVE_POINTS = 12


@job(TrainRequest)
def train(runner: Runner, request: TrainRequest) -> Training:
    """Learn a strategy for a deck and rules, by self-play against a growing pool."""
    players = whole_number(
        Message("common.number_of_players", "The number of players"),
        request.players,
        MIN_PLAYERS,
        MAX_PLAYERS,
    )
    table = make_plan(["greedy"] * players, request.deck, request.rules, request.seed, "rotate")
    deck, rules = table.deck, table.rules
    generations = whole_number(
        Message("research.number_of_generations", "The number of generations"),
        request.generations,
        1,
        10**6,
    )
    first = _starting_point(request.start, request.network)
    kind = Master if request.network or isinstance(first, Master) else Learned
    games = request.games
    if games is None:
        games = usual_games(deck, rules.mode) if kind is Master else _POLICY_GAMES[rules.mode]
    games = whole_number(Message("common.number_of_games", "The number of games"), games, 1, 10**7)
    if request.out is not None:
        check_policy_name(Path(request.out))
    by_mode = {} if first is None else dict(first.all_weights())
    pool = _pool(request.against, request.rivals, _POOL[kind][rules.mode])
    # Training, the curve and the final score each get deals of their own, none of a small seed's.
    seeds = np.random.RandomState([request.seed >> 32, request.seed & 2**32 - 1, 1]).randint(
        2**32, MAX_SEED, generations + 2, np.int64
    )
    curve_seed, final_seed, *training_seeds = seeds.tolist()

    weights = by_mode[rules.mode].weights if rules.mode in by_mode else None
    course = (deck, rules, players, pool, request.against is None)
    trainer: Evolution | NetworkTraining
    if kind is Master:
        check_rivals(pool)
        if by_mode and weights is None:  # Much of what it knows holds in both modes.
            weights = next(iter(by_mode.values())).weights
        trainer = NetworkTraining(
            *course, weights, request.seed, generations=generations, varied=request.varied
        )
    elif request.varied:
        raise input_error(
            "research.varied_policy",
            "Only a network can practise at other tables. Add {network=True}, or leave out "
            "{varied=}.",
        )
    else:
        trainer = Evolution(*course, weights, request.seed)

    def holding(weights: Any) -> Trained:
        return kind.holding({rules.mode: TrainedWeights(weights, {})})

    # A network that goes on from another is compared with it, on the same deals.
    before = holding(weights) if kind is Master and weights is not None else None
    looks = {-(-generations * point // _CURVE_POINTS) for point in range(1, _CURVE_POINTS + 1)}
    final_games = min(_FINAL_GAMES[rules.mode], 20 * games)
    folder = None if request.out is None else Path(f"{os.fspath(request.out)}.checkpoint")

    def identify() -> Identity:
        identity = identity_of(
            "train",
            table,
            [*pool, *([] if first is None else [first])],
            number_of_players=players,
            number_of_generations=generations,
            number_of_games=games,
            rival=request.against and name_of(pool[0]),
            starting_policy=first and name_of(first),
            # Only if they are used, so that the checkpoints of the first release still fit.
            **({"pool": [*map(name_of, pool)]} if request.rivals is not None else {}),
            **({"network": "--network" + " --varied" * request.varied} if kind is Master else {}),
        )
        del identity["line-up"]
        return identity

    settings = checksum(identify())
    if request.out is not None:
        if request.resume and (
            finished := _finished_before(Path(request.out), rules.mode, settings)
        ):
            return finished
        check_new_file(Path(request.out))
    with checkpointed(folder, identify, request.resume) as checkpoint:
        curve = checkpoint.state["curve"] if checkpoint.state else []
        if checkpoint.state:
            trainer.restore(checkpoint.state)
        judge, done = _Judge(runner, deck, rules, players, pool), trainer.generation
        judged = games * sum(each > done for each in looks) + final_games * (1 + bool(before))
        runner.stage = "searching"
        runner.expect(generations * trainer.cost(games) + len(pool) * judged)
        runner.advance(done * trainer.cost(games))
        for generation, training_seed in enumerate(training_seeds[done:], done + 1):
            trainer.advance(runner, training_seed, games)
            if generation in looks:
                points = judge.scores(holding(trainer.weights), games, curve_seed)
                curve = curve + [{"generation": generation, **point} for point in points]
            checkpoint.offer(lambda: trainer.state() | {"curve": curve})  # noqa: B023
        checkpoint.save(trainer.state() | {"curve": curve})
        runner.stage = "checking"
        scores = judge.scores(holding(trainer.weights), final_games, final_seed)
        earlier = before and judge.scores(before, final_games, final_seed)

    account = {
        "deck": deck.name,
        "rules": dict(vars(rules)),
        "players": players,
        "generations": generations,
        "games": games,
        "seed": request.seed,
        "curve": curve,
        "final_games": final_games,
        "scores": scores,
        "settings_sha256": settings,
    }
    if kind is Master:
        account |= {
            "varied": request.varied,
            "start": first and name_of(first),
            "start_scores": earlier,
        }
    if request.against is not None:
        account |= exploitability(scores[0], players)
    by_mode[rules.mode] = TrainedWeights(trainer.weights, account)
    training = Training(kind.holding(by_mode), account)
    if request.out is not None and folder is not None:
        runner.storing(training)
        training.save(request.out)
        discard(folder)
    return training


def _finished_before(path: Path, mode: str, settings: str) -> Training | None:
    if not path.is_file():
        return None
    strategy = read_trained_file(path)
    by_mode = strategy.all_weights()
    if mode not in by_mode or by_mode[mode].training.get("settings_sha256") != settings:
        raise input_error(
            "research.other_policy",
            "{path} holds a finished strategy that was trained with other settings, and is left "
            "as it is. Choose another name.",
            path=path,
        )
    return Training(strategy, by_mode[mode].training)


def _starting_point(start: StrategyLike | None, network: bool) -> Trained | None:
    if start is None or start == SCRATCH:
        return built_in_master() if network and start is None else None
    strategy = as_strategy(start)
    if not isinstance(strategy, Master if network else Trained):
        wording = (
            Message(
                "research.bad_network_start",
                "A network can start from `master`, the file of a network or `scratch`, not "
                "{name}. To practise against {name}, name it in {rivals=}.",
            )
            if network
            else Message(
                "research.bad_start",
                "Training can start from `learned`, `master`, a policy file, a network or "
                "`scratch`, not {name}.",
            )
        )
        raise InputError(wording.with_values(name=name_of(strategy)))
    assert isinstance(strategy, Trained)
    return strategy


def _pool(
    against: StrategyLike | None, rivals: Lineup | None, usual: Sequence[str]
) -> list[BaseStrategy]:
    if against is not None:
        if rivals is not None:
            raise input_error(
                "common.not_both",
                "Give {one} or {other}, not both.",
                one=Option("against"),
                other=Option("rivals"),
            )
        return [as_strategy(against)]
    pool = (
        as_lineup(usual if rivals is None else rivals)
        if isinstance(rivals, Iterable | None)
        else []
    )
    if not pool or len({*map(name_of, pool)}) < len(pool):
        raise input_error(
            "research.bad_pool", "{rivals=} must list one or more strategies, each once."
        )
    return pool


@dataclasses.dataclass(frozen=True)
class _Judge:
    runner: Runner
    deck: Deck
    rules: Rules
    players: int
    rivals: list[BaseStrategy]

    def scores(self, policy: BaseStrategy, games: int, seed: int) -> list[dict[str, Any]]:
        scores = []
        for rival in self.rivals:
            totals = self._totals([policy, *[rival] * (self.players - 1)], games, seed)
            share: Estimate = totals.ratios("strategies")[0].share()
            scores.append(
                {"against": name_of(rival), "unfinished": totals.ratio("unfinished").value}
                | dict(zip(("win_share", "low", "high"), share, strict=True))
            )
        return scores

    def _totals(self, lineup: list[BaseStrategy], games: int, seed: int) -> Totals:
        plan = make_plan(lineup, self.deck, self.rules, seed, "rotate")
        return self.runner.total(run_work(plan), games)
