"""`cardsim.review`: finding what a game's moves cost.

The network first judges every move of every decision, which is quick. Where it prefers another
move, the two are measured in other worlds, so that the luck of the first look cannot carry over.
"""

import math
from dataclasses import dataclass

import numpy as np

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._engine.watched_game import WatchedGame
from cardsim._requests.research import ReviewRequest
from cardsim._research.positions.chances import as_network
from cardsim._research.positions.playouts import playouts
from cardsim._research.positions.reviewed import JudgedMove, Review
from cardsim._running.costs import USUAL_CARDS, length_of
from cardsim._running.jobs import job
from cardsim._running.plan import MAX_GAMES, MAX_SEED
from cardsim._running.positions.position import Position
from cardsim._running.positions.starts import plan_at, trying
from cardsim._running.records.record import Record
from cardsim._running.records.story import tell
from cardsim._running.runner import Runner
from cardsim._strategies.builtin.master import Master
from cardsim._strategies.builtin.network.chances import Forecaster

# The work of a review: in rounds for the network to judge, and in cards drawn in games played on.
_FIRST_LOOK, _SECOND_LOOK, _PLAYOUTS = 150_000, 300_000, 2_000_000
_FEWEST_WORLDS, _MOST_WORLDS = 200, 20_000
_LEAST_LOSS, _MOST_SUSPECTS = 0.003, 40
_LONGEST_PLAYED_OUT = 8  # In short games of the usual deck.


@dataclass
class _Suspect:
    judged: JudgedMove
    position: Position
    first_loss: float


@job(ReviewRequest)
def review(runner: Runner, request: ReviewRequest) -> Review:
    """Find a game's costliest moves, and tell its luck from its skill.

    Each move is judged by what its player knew, as if everyone played like `master` from there on.
    """
    if not isinstance(request.record, Record):
        raise input_error(
            "research.not_a_record",
            "The first argument must be the record of one game, as results.replay(0) or "
            "cardsim.read_records gives.",
        )
    tell(request.record)  # This refuses a record that breaks the rules.
    seat = request.seat
    if seat is not None:
        seat = whole_number(Message("review.seat", "The seat"), seat, 0, request.record.players - 1)
    games = request.games
    if games is not None:
        games = whole_number(
            Message("common.number_of_games", "The number of games"), games, 2, MAX_GAMES // 1000
        )
    seed, judge = (
        whole_number(Message("common.seed", "The seed"), request.seed, 0, MAX_SEED),
        as_network(request.network),
    )
    seeds = np.random.RandomState([seed >> 32, seed & 2**32 - 1])
    moves, suspects = _first_look(runner, request.record, judge, seeds)
    runner.stage = "checking"
    # Over hundreds of rounds, no number of games that we could play would show one move's loss.
    length = length_of(request.record.deck, request.record.rules)
    is_played_out = request.record.rules.mode == "short" or length <= _LONGEST_PLAYED_OUT
    measure = _play_out if is_played_out else _judge_again
    measure(runner, suspects[:_MOST_SUSPECTS], judge, seeds, games)
    is_complete = is_played_out and len(suspects) <= _MOST_SUSPECTS
    return Review(request.record, seat, moves, is_played_out, is_complete)


def _next(seeds: np.random.RandomState) -> int:
    return int(seeds.randint(MAX_SEED, dtype=np.int64))


def _first_look(
    runner: Runner, record: Record, judge: Master, seeds: np.random.RandomState
) -> tuple[list[JudgedMove], list[_Suspect]]:
    """The suspects come worst first."""
    table = record.deck, record.rules, record.players
    count = sum(1 for _ in WatchedGame(*table).follow(record.events))
    game, moves, suspects = WatchedGame(*table), [], []
    forecaster = Forecaster(judge.weights_for(record.rules.mode), game)
    runner.stage = "searching"
    runner.expect(count)
    runner.advance(0)
    for decision, event in enumerate(game.follow(record.events)):
        legal, played = game.actions(), game.action_of(event)
        worlds = forecaster.worlds_within(_FIRST_LOOK // count, len(legal))
        chances = forecaster.chances_after(legal, worlds, _next(seeds)).mean(axis=0)
        chance, best = float(chances[legal.index(played)]), legal[chances.argmax()]
        moves.append(JudgedMove(decision, game.round, game.mover or 0, played, chance))
        if (loss := float(chances.max()) - chance) > _LEAST_LOSS:
            position = Position._of(game, played)
            moves[-1].better = position._moves()[played], position._moves()[best]
            suspects.append(_Suspect(moves[-1], position, loss))
            suspects = sorted(suspects, key=lambda each: -each.first_loss)[: _MOST_SUSPECTS + 1]
        runner.advance(1)
    return moves, suspects


def _play_out(
    runner: Runner,
    suspects: list[_Suspect],
    judge: Master,
    seeds: np.random.RandomState,
    games: int | None,
) -> None:
    runs = []
    for each in suspects:
        position, view, rules = each.position, each.position.view, each.position.rules
        cards = view.stock_size + position.players * rules.hand_size
        if rules.mode == "full":
            cards += round(USUAL_CARDS * length_of(position.deck, rules))
        affordable = _PLAYOUTS // (len(suspects) * cards * position.players)
        worlds = games or min(_MOST_WORLDS, max(_FEWEST_WORLDS, affordable))
        plan = trying(
            plan_at(position, judge, _next(seeds)), each.judged.pair, judge.weights_for(rules.mode)
        )
        runs.append((playouts(plan, position.seat), 2 * worlds))
    runner.expect(sum(count for _, count in runs))
    for each, sums in zip(suspects, runner.totals(runs) if runs else [], strict=True):
        each.judged.loss = sums.loss(0, 1)


def _judge_again(
    runner: Runner,
    suspects: list[_Suspect],
    judge: Master,
    seeds: np.random.RandomState,
    games: int | None,
) -> None:
    runner.expect(len(suspects))
    for each in suspects:
        forecaster = Forecaster(judge.weights_for(each.position.rules.mode), each.position._game)
        worlds = min(
            games or forecaster.worlds_within(_SECOND_LOOK // len(suspects), 2), _MOST_WORLDS
        )
        played, best = forecaster.chances_after(each.judged.pair, worlds, _next(seeds)).T
        each.judged.loss = (
            float((best - played).mean()),
            float((best - played).std(ddof=1)) / math.sqrt(worlds),
        )
        runner.advance(1)
