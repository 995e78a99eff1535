"""`cardsim.evaluate`: what each legal move of a position is worth.

Every move is played on in the same worlds, which are guesses at the hidden cards.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import input_error
from cardsim._common.formatting import brief, percent
from cardsim._common.messages import Message, said, speaking
from cardsim._document.blocks import Block, Row, Table, interval_cell
from cardsim._document.result import Result, frame
from cardsim._measure.estimates import Estimate, Ratio
from cardsim._measure.rows import WIN, rows_of, wins_by_seat
from cardsim._requests.research import EvaluateRequest
from cardsim._research.candidates import mean_difference
from cardsim._running.plan import Plan, games_to_play
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.positions.drawing import move_in_words
from cardsim._running.positions.position import Position
from cardsim._running.positions.starts import plan_at, trying
from cardsim._running.runner import Runner, job
from cardsim._strategies.api.plain_view import Move
from cardsim._strategies.builtin.master import Master, built_in_master

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES, _PATIENCE = 40_000, 15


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

    def _document(self) -> list[Block]:
        rows: list[Row] = []
        for move, share, loss in self._values:
            words = move_in_words(move, self._position.deck)
            if move.number == self._position.played:
                words = said("evaluate.played", "{move} (played)", move=words)
            wins, points = brief(share, "share"), brief(loss, "points")
            is_best = move is self.best
            rows.append(
                {
                    Message("evaluate.move", "Move"): words,
                    Message("column.win_share", "Win share"): wins,
                    Message("column.interval", "95% interval"): interval_cell(wins),
                    Message("evaluate.loss", "Loss (points)"): None if is_best else points,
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
    if not isinstance(position, Position):
        raise input_error(
            "position.not_a_position",
            "Give a position, such as record.position(0) or cardsim.Position(hand=[...]), not "
            "{kind}.",
            kind=type(position).__name__,
        )
    lineup = built_in_master() if request.strategies is None else request.strategies
    plan, moves = plan_at(position, lineup, request.seed), position.view.legal_moves
    mover = plan.strategies[position.seat]
    if isinstance(mover, Master):
        reader = mover if request.reads_rivals is None or request.reads_rivals else None
    else:
        reader = built_in_master() if request.reads_rivals else None
    plan = trying(plan, [move.number for move in moves], reader)
    worlds = games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE)
    runner.expect(worlds * len(moves))
    (chunks,) = runner.totals([(play_outs(plan, position.seat), worlds * len(moves))])
    wins, unfinished = np.hstack(chunks)

    best, values = wins.sum(axis=0).argmax(), []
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
            "evaluate.method",
            "These are the win shares of seat {seat}. Games for each move: {games:,}, played "
            "on by {names}.",
            seat=position.seat,
            games=worlds,
            names=plan.names if len(set(plan.names)) > 1 else plan.names[0],
        ),
        Message("evaluate.read", "The hidden cards were dealt to suit how the rivals have played.")
        if reader
        else Message(
            "evaluate.not_read",
            "The hidden cards were dealt at random, in any way that the rules allow.",
        ),
    ]
    if unfinished.any():
        notes.append(
            Message(
                "evaluate.unfinished",
                "{share} of the games were unfinished, and count as won by nobody.",
                share=percent(unfinished.mean()),
            )
        )
    return Evaluation(position, values, notes)


def play_outs(plan: Plan, seat: int) -> Work[list[NDArray[np.int8]]]:
    """A chunk gives [2, worlds, moves]: the seat's wins in sixtieths, and what was unfinished."""

    def digest(chunk: Chunk) -> list[NDArray[np.int8]]:
        rows = rows_of(chunk, plan.players)
        endings = np.array([wins_by_seat(rows)[seat], rows["winners"] == 0])
        return [endings.reshape(2, -1, plan.games_per_deal)]

    return Work(plan, digest, Keep())
