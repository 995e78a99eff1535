"""What moves are worth: `cardsim.evaluate`, `cardsim.review` and `cardsim.win_chances`.

The moves of a position are played on in the same worlds, which are guesses at the hidden cards.

For a review, the network first judges every move of every decision, which is quick. Where it
prefers another move, the two are measured in other worlds, so that the luck of the first look
cannot carry over.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common import (
    Message,
    Option,
    brief,
    check_kind,
    input_error,
    percent,
    said,
    speaking,
    whole_number,
)
from cardsim._document import Document, Result, Row, Table, frame, interval_cell
from cardsim._engine import WatchedGame
from cardsim._game import MAX_SEED, checked_seed
from cardsim._measure import WIN, Estimate, Ratio, rows_of, wins_by_seat
from cardsim._requests import EvaluateRequest, ReviewRequest
from cardsim._running import (
    MAX_GAMES,
    USUAL_CARDS,
    Chunk,
    Plan,
    Position,
    Record,
    Runner,
    Work,
    checked_games,
    games_to_play,
    job,
    length_of,
    move_in_words,
    plan_at,
    tell,
    trying,
)
from cardsim._strategies import Forecaster, Master, Move, StrategyLike, as_strategy, name_of

from ..candidates import mean_difference, random_from
from .reviewed import Decision, Doubt, Review

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES = 40_000
_PATIENCE = 15
# The work of a review: in rounds for the network to judge, and in cards drawn in games played on.
_FIRST_LOOK = 150_000
_SECOND_LOOK = 300_000
_PLAYOUTS = 2_000_000
_FEWEST_WORLDS = 200
_MOST_WORLDS = 20_000
_LEAST_LOSS = 0.003
_MOST_DOUBTS = 40
_LONGEST_PLAYED_OUT = 8  # In short games of the usual deck.
_CHANCE_WORLDS = 500
_CHANCE_ROUNDS = 300_000  # They are shared among a game's events.


class MoveValue(NamedTuple):
    move: Move
    win_share: Estimate
    loss: Estimate  # Against the best move.


@dataclass(repr=False)
class Evaluation(Result):
    """The win share of the player to move, after each legal move."""

    _position: Position
    _values: list[MoveValue]  # Best first.
    _notes: list[Message]

    @property
    def best(self) -> Move:
        """The move that won most. Any whose `loss_low` is not above 0 may be as good."""
        return self._values[0].move

    def moves(self) -> "pd.DataFrame":
        """A row for each move, best first: its `win_share`, and its `loss` against the best.

        The moves share their worlds, so a loss is known better than the two shares suggest. The
        losses' 95% intervals hold all at once.
        """
        with speaking(self._language):
            return frame(
                [
                    {"move": move.number, "description": move_in_words(move, self._position.deck)}
                    | share.data("win_share")
                    | loss.data("loss", "loss_")
                    for move, share, loss in self._values
                ]
            )

    def _document(self) -> Document:
        rows: list[Row] = []
        for move, share, loss in self._values:
            words = move_in_words(move, self._position.deck)
            if move.number == self._position.played:
                words = said("{move} (played)", move=words)
            wins = brief(share, "share")
            points = brief(loss, "points")
            is_best = move is self.best
            rows.append(
                {
                    Message("Move"): words,
                    Message("Win share"): wins,
                    Message("95% interval"): interval_cell(wins),
                    Message("Loss (points)"): None if is_best else points,
                    Message("evaluate.loss_interval", "95% interval"): (
                        None if is_best else interval_cell(points)
                    ),
                }
            )
        return [Table(rows), self._notes]


@job(EvaluateRequest)
def evaluate(runner: Runner, request: EvaluateRequest) -> Evaluation:
    """Value each legal move by playing on from it, with only what the player to move knows."""
    position = request.position
    check_kind(position, Position, "record.position(0)")
    lineup = "master" if request.strategies is None else request.strategies
    plan = plan_at(position, lineup, request.seed)
    moves = position.view.legal_moves
    mover = plan.strategies[position.seat]
    if isinstance(mover, Master):
        reader = mover if request.reads_rivals is None or request.reads_rivals else None
    else:
        reader = _as_network("master") if request.reads_rivals else None
    plan = trying(plan, [move.number for move in moves], reader)
    worlds = games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE)
    runner.expect(worlds * len(moves))
    (chunks,) = runner.totals([(_play_outs(plan, position.seat), worlds * len(moves))])
    wins, unfinished = np.hstack(chunks)

    best = wins.sum(axis=0).argmax()
    values = []
    for index, move in enumerate(moves):
        share = Ratio.of(wins[:, index].astype(np.int64), np.full(worlds, WIN)).share()
        loss = Estimate(0.0, 0.0, 0.0)
        if index != best:
            difference = mean_difference(wins[:, best] - wins[:, index], WIN)
            loss = Estimate(*np.clip(list(difference.jointly(len(moves) - 1)), -1, 1))
        values.append(MoveValue(move, share, loss))
    values.sort(key=lambda value: value.loss.value)

    notes = [
        Message(
            "These are the win shares of seat {seat}. Games for each move: {games:,}, played "
            "on by {names}.",
            seat=position.seat,
            games=worlds,
            names=plan.names if len(set(plan.names)) > 1 else plan.names[0],
        ),
        Message("The hidden cards were dealt to suit how the rivals have played.")
        if reader
        else Message(
            "The hidden cards were dealt at random, in any way that the rules allow.",
        ),
    ]
    if unfinished.any():
        notes.append(
            Message(
                "{share} of the games were unfinished, and count as won by nobody.",
                share=percent(unfinished.mean()),
            )
        )
    return Evaluation(position, values, notes)


def _play_outs(plan: Plan, seat: int) -> Work[list[NDArray[np.int8]]]:
    """A chunk gives [2, worlds, moves]: the seat's wins in sixtieths, and what was unfinished."""

    def digest(chunk: Chunk) -> list[NDArray[np.int8]]:
        rows = rows_of(chunk, plan.players)
        endings = np.array([wins_by_seat(rows)[seat], rows["winners"] == 0])
        return [endings.reshape(2, -1, plan.games_per_deal)]

    return Work(plan, digest)


def win_chances(
    record: Record, network: StrategyLike | None = None, *, worlds: int | None = None
) -> "pd.DataFrame":
    """A row for each decision: the `round`, the `seat` to move, and its `chance` of winning.

    The chance is judged from that seat's view alone, and supposes that everyone plays as well as
    `master` from there on. `network` is a trained one to ask in its place.

    The round is played out in so many `worlds`, or guesses at the hidden cards: by default up to
    500, and fewer in a long game. With 0 the network answers at a glance, which is far quicker and
    right on average, but can be well off in one position.
    """
    import pandas as pd

    game = _game_of(record)
    forecaster = Forecaster(_as_network(network), game)
    if worlds is None:
        rounds = _CHANCE_ROUNDS // max(1, len(record.events))
        worlds = min(_CHANCE_WORLDS, forecaster.worlds_within(rounds, 1))
    worlds = whole_number(Option("worlds"), worlds, 0, 10**6)
    rows = [(game.round, game.mover, forecaster.chance(worlds)) for _ in game.follow(record.events)]
    return pd.DataFrame(rows, columns=["round", "seat", "chance"]).rename_axis("decision")


@job(ReviewRequest)
def review(runner: Runner, request: ReviewRequest) -> Review:
    """Find a game's costliest moves, and tell its luck from its skill.

    Each move is judged by what its player knew, as if everyone played like `master` from there on.
    """
    record = request.record
    games = request.games
    game = _game_of(request.record)
    tell(record)  # This refuses a record that breaks the rules.
    seats = list(range(record.players))
    if request.seat is not None:
        seats = [whole_number(Message("The seat"), request.seat, 0, seats[-1])]
    if games is not None:
        games = checked_games(games, 2, MAX_GAMES // 1000)
    seed = checked_seed(request.seed)
    random = random_from(seed)
    reviewer = _Reviewer(runner, record, _as_network(request.network), games, random)

    runner.stage = "searching"
    decisions, doubts = reviewer.first_look(game)
    runner.stage = "checking"
    # Over hundreds of rounds, no number of games that we could play would show one move's loss.
    is_played_out = (
        record.rules.mode == "short" or length_of(record.deck, record.rules) <= _LONGEST_PLAYED_OUT
    )
    measure = reviewer.play_out if is_played_out else reviewer.judge_again
    losses = dict(zip(doubts, measure(doubts[:_MOST_DOUBTS]), strict=False))
    is_complete = is_played_out and len(losses) == len(doubts)
    return Review(
        record, seats, decisions, dict(sorted(losses.items())), is_played_out, is_complete
    )


class _Reviewer(NamedTuple):
    runner: Runner
    record: Record
    network: Master
    games: int | None  # For each move in doubt, if the caller has chosen.
    random: np.random.RandomState

    def first_look(self, game: WatchedGame) -> tuple[list[Decision], list[Doubt]]:
        """The doubts come worst first, with at most one more than will be measured."""
        events = self.record.events
        decisions = []
        doubts = []
        count = len(list(game.copy().follow(events)))
        forecaster = Forecaster(self.network, game)
        self.runner.expect(count)
        self.runner.advance(0)
        for number, event in enumerate(game.follow(events)):
            legal = game.actions()
            played = game.action_of(event)
            worlds = forecaster.worlds_within(_FIRST_LOOK // count, len(legal))
            chances = forecaster.chances_after(legal, worlds, self._seed()).mean(axis=0)
            chance = float(chances[legal.index(played)])
            decision = Decision(number, game.round, game.mover or 0, played, chance)
            decisions.append(decision)
            if (loss := float(chances.max()) - chance) > _LEAST_LOSS:
                doubts.append(Doubt(decision, Position._of(game), legal[chances.argmax()], loss))
                doubts.sort(key=lambda doubt: -doubt.first_loss)
                del doubts[_MOST_DOUBTS + 1 :]
            self.runner.advance(1)
        return decisions, doubts

    def play_out(self, doubts: list[Doubt]) -> list[Estimate]:
        """Each loss, from games played to their end after both moves."""
        record = self.record
        runs = []
        for decision, position, best, _ in doubts:
            cards = position.view.stock_size + record.players * record.rules.hand_size
            if record.rules.mode == "full":
                cards += round(USUAL_CARDS * length_of(record.deck, record.rules))
            affordable = _PLAYOUTS // (len(doubts) * cards * record.players)
            games = 2 * (self.games or min(_MOST_WORLDS, max(_FEWEST_WORLDS, affordable)))
            plan = plan_at(position, self.network, self._seed())
            plan = trying(plan, [decision.played, best], self.network)
            runs.append((_play_outs(plan, decision.seat), games))
            self.runner.expect(games)
        wins_by_doubt = (np.hstack(chunks)[0].T for chunks in self.runner.totals(runs))
        return [mean_difference(best - played, WIN) for played, best in wins_by_doubt]

    def judge_again(self, doubts: list[Doubt]) -> list[Estimate]:
        """Each loss, as the network judges it in many more worlds."""
        self.runner.expect(len(doubts))
        losses = []
        for decision, position, best, _ in doubts:
            forecaster = Forecaster(self.network, position._game)
            worlds = self.games or forecaster.worlds_within(_SECOND_LOOK // len(doubts), 2)
            chances = forecaster.chances_after(
                [decision.played, best], min(worlds, _MOST_WORLDS), self._seed()
            )
            losses.append(mean_difference(chances[:, 1] - chances[:, 0], swing=0))
            self.runner.advance(1)
        return losses

    def _seed(self) -> int:
        return int(self.random.randint(MAX_SEED, dtype=np.int64))


def _game_of(record: Record) -> WatchedGame:
    """At its start."""
    check_kind(record, Record, "results.replay(0)")
    return record._at_start()


def _as_network(given: StrategyLike | None) -> Master:
    network = as_strategy("master" if given is None else given)
    if not isinstance(network, Master):
        raise input_error(
            "research.not_a_network",
            "Only `master` or a trained network gives chances, not {name}.",
            name=name_of(network),
        )
    return network
