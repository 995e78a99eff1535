"""`cardsim.train`: learning a strategy, and measuring it on deals that it never trained on."""

import dataclasses
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cardsim._common import (
    Data,
    Message,
    PathLike,
    check_new_file,
    figure,
    input_error,
    interval,
    not_both,
    percent,
    speaking,
    whole_number,
    write_new_file,
)
from cardsim._document import Cell, Document, Result, Row, Table, frame
from cardsim._game import MAX_SEED, Rules, describe_rules, table_size
from cardsim._measure import run_work
from cardsim._requests import TrainRequest
from cardsim._running import (
    Identity,
    Runner,
    checked_games,
    checkpointed,
    checksum,
    discard,
    identity_of,
    job,
    make_plan,
)
from cardsim._strategies import (
    SUFFIX,
    BaseStrategy,
    Learned,
    Master,
    Trained,
    TrainedWeights,
    as_lineup,
    as_strategy,
    name_of,
    read_trained_file,
    refused_switches,
)

from ..candidates import against_table, bad_pool, random_from
from .evolution import Evolution
from .network import NetworkTraining, usual_games

if TYPE_CHECKING:
    import pandas as pd

_POLICY_GAMES = {"short": 6000, "full": 600}  # For each candidate in a generation.
_POLICY_POOL = {"short": "greedy,tactician", "full": "random,tactician"}
_NETWORK_POOL = {"short": "greedy,tactician,learned", "full": "tactician,learned"}
_FINAL_GAMES = {"short": 40_000, "full": 10_000}
_CURVE_POINTS = 12

# As files and checkpoints store it: `against`, `unfinished`, `win_share`, `low` and `high`.
Score = Data


@job(TrainRequest)
def train(runner: Runner, request: TrainRequest) -> "Training":
    """Learn a strategy for a deck and rules, by self-play against a growing pool."""
    course = _Course(runner, request)
    if request.out is None:
        return course.train(None)
    out = _checked_name(request.out)
    if request.resume and out.is_file():
        return course.finished_before(out)
    check_new_file(out)
    folder = Path(f"{out}.checkpoint")
    training = course.train(folder)
    runner.storing(training)
    training.save(out)
    discard(folder)
    return training


class _Course:
    """A request for training, checked and with its defaults filled in."""

    def __init__(self, runner: Runner, request: TrainRequest) -> None:
        self._runner = runner
        self._request = request
        lineup = ["greedy"] * table_size(request.players)
        self._table = make_plan(lineup, request.deck, request.rules, request.seed, "rotate")
        self._mode = mode = self._table.rules.mode
        self._generations = whole_number(
            Message("The number of generations"),
            request.generations,
            1,
            10**6,
        )
        self._start = _starting_point(request)
        self._is_network = request.network or isinstance(self._start, Master)
        if self._is_network:
            games = usual_games(self._table)
            rivals = _NETWORK_POOL[mode]
        elif request.varied:
            raise input_error(
                "research.varied_policy",
                "Only a network can practise at other tables. Add {network=True}, or leave out "
                "{varied=}.",
            )
        else:
            games = _POLICY_GAMES[mode]
            rivals = _POLICY_POOL[mode]
        self._games = checked_games(games if request.games is None else request.games, 1, 10**7)
        self._pool = _pool(request, rivals, self._table.rules)

    def train(self, folder: Path | None) -> "Training":
        """Train generation by generation, scoring some for the curve, then score the result.

        `folder` is for its checkpoint.
        """
        runner = self._runner
        request = self._request
        table = self._table
        generations = self._generations
        games = self._games
        by_mode = dict(self._start.all_weights()) if self._start else {}
        weights = by_mode[self._mode].weights if self._mode in by_mode else None
        trainer: Evolution | NetworkTraining
        if self._is_network:
            if by_mode and weights is None:  # Much of what it knows holds in both modes.
                weights = next(iter(by_mode.values())).weights
            trainer = NetworkTraining(table, self._pool, weights, request)
        else:
            trainer = Evolution(table, self._pool, request.against is None, weights)
        # A network that goes on from another is compared with it, on the same deals.
        is_compared = self._is_network and weights is not None

        # Training, the curve and the final score get deals of their own, none of a small seed's.
        random = random_from(table.seed, 1)
        curve_seed, final_seed, *seeds = random.randint(
            2**32, MAX_SEED, generations + 2, np.int64
        ).tolist()
        on_curve = {
            math.ceil(generations * (point + 1) / _CURVE_POINTS) for point in range(_CURVE_POINTS)
        }
        final_games = min(_FINAL_GAMES[self._mode], 20 * games)

        with checkpointed(folder, self._identity, request.resume) as checkpoint:
            curve = []
            if checkpoint.state:
                trainer.restore(checkpoint.state)
                curve += checkpoint.state["curve"]

            def state() -> Data:
                return trainer.state() | {"curve": curve}

            done = trainer.generation
            scored = games * sum(generation > done for generation in on_curve)
            scored += final_games * (2 if is_compared else 1)
            runner.stage = "searching"
            runner.expect(generations * trainer.candidates * games + len(self._pool) * scored)
            runner.advance(done * trainer.candidates * games)
            for seed in seeds[done:]:
                trainer.advance(runner, seed, games)
                if trainer.generation in on_curve:
                    curve += [
                        {"generation": trainer.generation} | score
                        for score in self._scores(trainer.weights(), games, curve_seed)
                    ]
                checkpoint.offer(state)
            checkpoint.save(state())
            runner.stage = "checking"
            scores = self._scores(trainer.weights(), final_games, final_seed)
            start_scores = self._scores(weights, final_games, final_seed) if is_compared else None

        record = {
            "deck": table.deck.name,
            "rules": dict(vars(table.rules)),
            "players": table.players,
            "generations": generations,
            "games": games,
            "seed": table.seed,
            "curve": curve,
            "final_games": final_games,
            "scores": scores,
            "settings_sha256": checksum(self._identity()),
        }
        if self._is_network:
            start = self._start and name_of(self._start)
            record.update(varied=request.varied, start=start, start_scores=start_scores)
        if request.against is not None:
            record |= exploitability(scores[0], table.players)
        by_mode[self._mode] = TrainedWeights(trainer.weights(), record)
        return Training(self._holding(by_mode), record)

    def finished_before(self, path: Path) -> "Training":
        strategy = read_trained_file(path)
        by_mode = strategy.all_weights()
        record = by_mode[self._mode].training if self._mode in by_mode else {}
        if record.get("settings_sha256") != checksum(self._identity()):
            raise input_error(
                "research.other_policy",
                "{path} holds a finished strategy that was trained with other settings, and is "
                "left as it is. Choose another name.",
                path=path,
            )
        if "exploitability" in record:  # A file of the first release has no verdict.
            record = record | exploitability(record["scores"][0], record["players"])
        return Training(strategy, record)

    def _holding(self, by_mode: dict[str, TrainedWeights]) -> Trained:
        return (Master if self._is_network else Learned).holding(by_mode)

    def _scores(self, weights: Any, games: int, seed: int) -> list[Score]:
        player = self._holding({self._mode: TrainedWeights(weights, {})})
        scores = []
        for rival in self._pool:
            plan = against_table(self._table, player, rival, seed)
            (totals,) = self._runner.totals([(run_work(plan), games)])
            scores.append(
                {"against": name_of(rival), "unfinished": totals.ratio("unfinished").value}
                | totals.ratio("strategies").share().data("win_share")
            )
        return scores

    def _identity(self) -> Identity:
        request = self._request
        pool = self._pool
        start = self._start
        # These are there only if they are used, so that the first release's checkpoints still fit.
        extras: Identity = {}
        if request.rivals is not None:
            extras["pool"] = list(map(name_of, pool))
        if self._is_network:
            extras["network"] = "--network --varied" if request.varied else "--network"
        identity = identity_of(
            "train",
            self._table,
            [*pool, start] if start else pool,
            number_of_players=self._table.players,
            number_of_generations=self._generations,
            number_of_games=self._games,
            rival=request.against and name_of(pool[0]),
            starting_policy=start and name_of(start),
            **extras,
        )
        del identity["line-up"]
        return identity


def _starting_point(request: TrainRequest) -> Trained | None:
    usual = "master" if request.network else "scratch"
    start = usual if request.start is None else request.start
    if start == "scratch":
        return None
    strategy = as_strategy(start)
    if isinstance(strategy, Master) or (isinstance(strategy, Learned) and not request.network):
        return strategy
    raise input_error(
        "research.bad_start",
        "Training can start from `scratch`, `master` or a network's file. Without {network=}, it "
        "can also start from `learned` or a policy file. To practise against {name}, name it in "
        "{rivals=}.",
        name=name_of(strategy),
    )


def _pool(request: TrainRequest, usual: str, rules: Rules) -> list[BaseStrategy]:
    if request.against is not None:
        if request.rivals is not None:
            raise not_both("against", "rivals")
        return [as_strategy(request.against)]
    if request.rivals is None:
        return [rival for rival in as_lineup(usual) if not refused_switches(rival, rules)]
    pool = as_lineup(request.rivals)
    if not pool or len(set(map(name_of, pool))) < len(pool):
        raise bad_pool("rivals")
    return pool


def _checked_name(given: PathLike) -> Path:
    path = Path(given)
    if path.suffix.lower() != SUFFIX or set(str(path)) & set(",="):
        raise input_error(
            "research.bad_policy_name",
            "A trained strategy's file must end in {suffix} and have no comma or = in its path.",
            suffix=SUFFIX,
        )
    return path


def exploitability(score: Score, players: int) -> Data:
    """A copy of the rival gets an even share of the finished games, so to get less is to fail."""
    if score["high"] < (1 - score["unfinished"]) / players:
        return {"exploitability": None, "verdict": "failed"}
    edge = max(0.0, score["low"] - 1 / players)
    return {"exploitability": edge, "verdict": "shown" if edge else "not shown"}


@dataclasses.dataclass(frozen=True, repr=False)
class Training(Result):
    """What `train` returns. `strategy` plays the policy, and `print` gives the scores."""

    strategy: Trained
    _record: Data  # As its file stores it.

    def summary(self) -> Data:
        """The settings, learning curve and final scores, as the policy's file holds them.

        After a best response, `verdict` is "shown", "not shown" or "failed". Training that failed
        measured nothing, so its `exploitability` is None.
        """
        return dict(self._record)

    def scores(self) -> "pd.DataFrame":
        """The final win share against a table of each rival, on fresh deals."""
        return frame(self._record["scores"], "against")

    def curve(self) -> "pd.DataFrame":
        """The win share against each rival as training went on."""
        return frame(self._record["curve"]).set_index(["against", "generation"]).sort_index()

    def save(self, path: PathLike) -> None:
        """Write a new .json file, whose path names this strategy from then on."""
        write_new_file(_checked_name(path), self.strategy.file_text().encode())

    @speaking("en")
    def _document(self) -> Document:
        record = self._record
        curve: dict[int, Row] = {}
        for point in record["curve"]:
            row = curve.setdefault(point["generation"], {"Generation": point["generation"]})
            row[f"against {point['against']}"] = _share_cell(point["win_share"])
        scores = []
        weaker_against = []
        for index, score in enumerate(record["scores"]):
            ends = interval((0, score["low"], score["high"]), "share", decimals=1)
            row = {
                "Final, against": score["against"],
                "Win share": _share_cell(score["win_share"]),
                "95% interval": ends,
                "Unfinished": _share_cell(score["unfinished"]),
            }
            if record.get("start_scores"):
                before = record["start_scores"][index]
                row["Before training"] = _share_cell(before["win_share"])
                if score["high"] < before["low"]:
                    weaker_against.append(score["against"])
            scores.append(row)

        notes = [f"The final scores are from {record['final_games']:,} games each, on fresh deals."]
        if weaker_against:
            notes.append(
                f"Training made it weaker against {', '.join(weaker_against)}. Keep to "
                f"{record['start']}, or train for more generations."
            )
        if "verdict" in record:
            notes += self._verdict()
        rules = describe_rules(Rules(**record["rules"]))
        title = [
            f"Generations: {record['generations']:,}. Seed: {record['seed']}.",
            f"{record['deck']}, {rules}, {record['players']} players",
        ]
        return [title, Table(list(curve.values())), Table(scores), notes]

    def _verdict(self) -> list[str]:
        verdict = self._record["verdict"]
        rival = self._record["scores"][0]["against"]
        if verdict == "shown":
            points = figure(self._record["exploitability"], "points", decimals=1)
            lines = [f"{rival} can be beaten by at least {points} points more than an even share."]
        elif verdict == "not shown":
            lines = [f"No advantage over {rival} was shown. A better response may still exist."]
        else:
            lines = [
                "Training failed: the response wins less than an even share, which a copy of "
                f"{rival} would get. That says nothing of how far {rival} can be beaten. Try more "
                "generations."
            ]
        if isinstance(self.strategy, Learned):
            lines.append(
                f"A policy is a weak response. For a fairer test, play master against {rival}. "
                "Against a compiled strategy, --network trains a response that starts from master."
            )
        return lines


def _share_cell(share: float) -> Cell:
    return Cell(percent(share), share)
