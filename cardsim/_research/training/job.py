"""`cardsim.train`: learning a policy, and measuring it on deals that it never trained on."""

import dataclasses
import os
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._analysis.statistics.rows import rows_of
from cardsim._analysis.statistics.tally import Tally
from cardsim._common.errors import input_error, whole_number
from cardsim._common.files import check_new_file
from cardsim._common.messages import Message
from cardsim._deck_io.loading import DeckLike
from cardsim._game.deck import Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, RulesLike
from cardsim._research.training.evolution import POPULATION, Evolution
from cardsim._research.training.result import Training, check_policy_name
from cardsim._running.jobs import JobOptions, job
from cardsim._running.plan import MAX_SEED, make_plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.resume.checkpoints import checkpointed, checksum, discard
from cardsim._running.resume.identity import Identity, identity_of
from cardsim._running.runner import Runner
from cardsim._strategies.api.base import BaseStrategy, name_of
from cardsim._strategies.builtin.learned import (
    Learned,
    TrainedWeights,
    learned_from,
    read_policy,
    weights_by_mode,
)
from cardsim._strategies.builtin.policy import SHAPE, policy_with
from cardsim._strategies.lookup import StrategyLike, as_strategy

GENERATIONS = 120
# Games for each candidate in a generation, and for the final score, by mode.
_GAMES, _FINAL_GAMES = {"short": 6000, "full": 600}, {"short": 40_000, "full": 10_000}
_POOL = {"short": ("greedy", "tactician"), "full": ("random", "tactician")}
# A full game is cut short in training, and judged by who holds more cards.
_TRAINING_ROUNDS = 50
_CURVE_POINTS = 12


@job
def train(
    runner: Runner,
    *,
    against: StrategyLike | None = None,
    players: int = 2,
    deck: DeckLike = None,
    rules: RulesLike = None,
    generations: int = GENERATIONS,
    games: int | None = None,
    start: StrategyLike | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    **_: Unpack[JobOptions],
) -> Training:
    """Learn a strategy for a deck and rules, by self-play against a growing pool.

    Args:
        against: Train a best response to this strategy alone.
        generations: How many times to try 32 candidates and move toward the best.
        games: For each candidate; by default 6,000 short games or 600 full ones.
        start: A policy to go on from. Its weights for the other mode are kept.
        out: A new .json file for the policy. Until it is written, a folder beside it holds a
            checkpoint.
        resume: Go on from the checkpoint of `out`, with the same settings.

    The rest is as in `simulate`.
    """
    players = whole_number(Message("common.number_of_players"), players, MIN_PLAYERS, MAX_PLAYERS)
    table = make_plan(["greedy"] * players, deck, rules, seed, "rotate")
    deck, rules = table.deck, table.rules
    generations = whole_number(Message("research.number_of_generations"), generations, 1, 10**6)
    games = (
        _GAMES[rules.mode]
        if games is None
        else whole_number(Message("common.number_of_games"), games, 1, 10**7)
    )
    if out is not None:
        check_policy_name(Path(out))
    by_mode = {} if start is None else _starting_point(start)
    rivals = [as_strategy(each) for each in (_POOL[rules.mode] if against is None else [against])]
    # Training, the curve and the final score each get deals of their own, none of a small seed's.
    seeds = np.random.RandomState([seed >> 32, seed & 2**32 - 1, 1]).randint(
        2**32, MAX_SEED, generations + 2, np.int64
    )
    curve_seed, final_seed, *training_seeds = seeds.tolist()

    capped = dataclasses.replace(
        rules, max_rounds=min(rules.max_rounds, _TRAINING_ROUNDS + len(deck) // 4)
    )
    first = by_mode[rules.mode].weights if rules.mode in by_mode else np.zeros(SHAPE)
    evolution = Evolution(deck, capped, players, rivals, against is None, first, seed)
    looks = {-(-generations * point // _CURVE_POINTS) for point in range(1, _CURVE_POINTS + 1)}
    final_games = min(_FINAL_GAMES[rules.mode], 20 * games)
    folder = None if out is None else Path(f"{os.fspath(out)}.checkpoint")

    def identify() -> Identity:
        identity = identity_of(
            "train",
            table,
            [*rivals, *([] if start is None else [as_strategy(start)])],
            number_of_players=players,
            number_of_generations=generations,
            number_of_games=games,
            rival=against and name_of(rivals[0]),
            starting_policy=start and name_of(as_strategy(start)),
        )
        del identity["line-up"]
        return identity

    settings = checksum(identify())
    if out is not None:
        if resume and (finished := _finished_before(Path(out), rules.mode, settings)):
            return finished
        check_new_file(Path(out))
    with checkpointed(folder, identify, resume) as checkpoint:
        saved = checkpoint.state or {"merits": [], "curve": []}
        merits, curve = saved["merits"], saved["curve"]
        judge = _Judge(runner, deck, rules, players, rivals)
        judged = len(rivals) * games * sum(each > len(merits) for each in looks)
        runner.stage = "searching"
        runner.expect(generations * POPULATION * games + judged + len(rivals) * final_games)
        runner.advance(len(merits) * POPULATION * games)
        for generation, training_seed in enumerate(training_seeds, 1):
            if generation <= len(merits):
                evolution.repeat(merits[generation - 1])
                continue
            merits.append(evolution.advance(runner, training_seed, games))
            if generation in looks:
                points = judge.scores(policy_with(evolution.weights), games, curve_seed)
                curve += [{"generation": generation, **point} for point in points]
            checkpoint.offer(lambda: saved)
        checkpoint.save(saved)
        runner.stage = "checking"
        scores = judge.scores(policy_with(evolution.weights), final_games, final_seed)

    account = {
        "deck": deck.name,
        "rules": dict(vars(rules)),
        "players": players,
        "generations": generations,
        "games": games,
        "seed": seed,
        "curve": curve,
        "final_games": final_games,
        "scores": scores,
        "settings_sha256": settings,
    }
    if against is not None:
        account["exploitability"] = max(0.0, scores[0]["low"] - 1 / players)
    by_mode[rules.mode] = TrainedWeights(evolution.weights.reshape(SHAPE), account)
    training = Training(learned_from(by_mode), account)
    if out is not None and folder is not None:
        runner.storing(training)
        training.save(out)
        discard(folder)
    return training


def _finished_before(path: Path, mode: str, settings: str) -> Training | None:
    if not path.is_file():
        return None
    by_mode = read_policy(path)
    if mode not in by_mode or by_mode[mode].training.get("settings_sha256") != settings:
        raise input_error("research.other_policy", path=path)
    return Training(learned_from(by_mode), by_mode[mode].training)


def _starting_point(start: StrategyLike) -> dict[str, TrainedWeights]:
    strategy = as_strategy(start)
    if not isinstance(strategy, Learned):
        raise input_error("research.bad_start", name=name_of(strategy))
    return dict(weights_by_mode(strategy))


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
            tally = self._tally([policy, *[rival] * (self.players - 1)], games, seed)
            share: Estimate = tally.strategies[0].share()
            scores.append(
                {"against": name_of(rival), "unfinished": tally.unfinished.share().value}
                | dict(zip(("win_share", "low", "high"), share, strict=True))
            )
        return scores

    def _tally(self, lineup: list[BaseStrategy], games: int, seed: int) -> Tally:
        plan = make_plan(lineup, self.deck, self.rules, seed, "rotate")

        def digest(chunk: Chunk) -> Tally:
            return Tally.of(rows_of(chunk, plan.players), plan.games_per_deal)

        return self.runner.total(Work(plan, digest, Keep()), games)
