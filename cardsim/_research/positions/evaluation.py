"""`cardsim.evaluate`: what each legal move of a position is worth."""

from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.errors import input_error
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import Message, said, speaking
from cardsim._requests.research import EvaluateRequest
from cardsim._research.positions.chances import as_network
from cardsim._research.positions.playouts import MoveSums, playouts, reach_for
from cardsim._running.costs import games_to_play
from cardsim._running.jobs import job
from cardsim._running.plan import Plan
from cardsim._running.positions.position import Position
from cardsim._running.positions.starts import plan_at, trying
from cardsim._running.positions.wording import move_in_words
from cardsim._running.runner import Runner
from cardsim._strategies.api.plain_view import Move
from cardsim._strategies.builtin.master import Master

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES, _PATIENCE = 40_000, 15


class Evaluation(Account):
    """The win share of the player to move, after each legal move."""

    def __init__(self, position: Position, plan: Plan, sums: MoveSums, reads_rivals: bool) -> None:
        self._position, self._plan, self._sums, self._reads_rivals = (
            position,
            plan,
            sums,
            reads_rivals,
        )
        self._legal = position.view.legal_moves
        self._order = sorted(range(len(self._legal)), key=lambda index: -sums.wins[index])

    @property
    def best(self) -> Move:
        """The move that won most. Any whose `loss_low` is not above 0 may be as good."""
        return self._legal[self._order[0]]

    def _rows(self) -> list[dict[str, Any]]:
        rows, best, reach = [], self._order[0], reach_for(len(self._legal) - 1)
        for index in self._order:
            move = self._legal[index]
            loss, error = (0.0, 0.0) if index == best else self._sums.loss(index, best)
            rows.append(
                {"move": move.number, "description": move_in_words(move, self._plan.deck)}
                | dict(zip(("win_share", "low", "high"), self._sums.share(index), strict=True))
                | {
                    "loss": loss,
                    "loss_low": max(-1, loss - reach * error),
                    "loss_high": min(1, loss + reach * error),
                }
            )
        return rows

    def moves(self) -> "pd.DataFrame":
        """A row for each move, best first: its `win_share`, and its `loss` against the best.

        The moves share their worlds, so a loss is known better than the two shares suggest. The
        losses' 95% intervals hold all at once.
        """
        import pandas as pd

        with speaking(self._language):
            return pd.DataFrame(self._rows())

    def _blocks(self) -> list[Block]:
        rows: list[list[str | Message]] = [
            [
                Message("evaluate.move", "Move"),
                Message("column.win_share", "Win share"),
                Message("column.interval", "95% interval"),
                Message("evaluate.loss", "Loss (points)"),
                Message("column.interval", "95% interval"),
            ]
        ]
        for place, row in enumerate(self._rows()):
            share, loss = (
                (row[name], row[f"{its}low"], row[f"{its}high"])
                for name, its in (("win_share", ""), ("loss", "loss_"))
            )
            is_played = row["move"] == self._position.played
            rows.append(
                [
                    said("evaluate.played", "{move} (played)", move=row["description"])
                    if is_played
                    else row["description"],
                    percent(share[0]),
                    interval(share, "share", decimals=1),
                    figure(loss[0], "points", decimals=1) if place else "",
                    interval(loss, "points", decimals=1) if place else "",
                ]
            )
        sums, names = self._sums, self._plan.names
        notes = [
            Message(
                "evaluate.method",
                "These are the win shares of seat {seat}. Games for each move: {games:,}, played "
                "on by {names}.",
                seat=self._position.seat,
                games=sums.worlds,
                names=names if len({*names}) > 1 else names[:1],
            ),
            (
                Message(
                    "evaluate.read",
                    "The hidden cards were dealt to suit how the rivals have played.",
                )
                if self._reads_rivals
                else Message(
                    "evaluate.not_read",
                    "The hidden cards were dealt at random, in any way that the rules allow.",
                )
            ),
        ]
        if sums.unfinished:
            notes.append(
                Message(
                    "evaluate.unfinished",
                    "{share} of the games were unfinished, and count as won by nobody.",
                    share=percent(sums.unfinished / sums.worlds / len(self._legal)),
                )
            )
        return [Columns(rows, right=(1, 2, 3, 4)), notes]


@job(EvaluateRequest)
def evaluate(runner: Runner, request: EvaluateRequest) -> Evaluation:
    """Value each legal move by playing on from it, with only what the player to move knows."""
    if not isinstance(request.position, Position):
        raise input_error(
            "position.not_a_position",
            "Give a position, such as record.position(0) or cardsim.Position(hand=[...]), not "
            "{kind}.",
            kind=type(request.position).__name__,
        )
    plan = plan_at(
        request.position,
        as_network(None) if request.strategies is None else request.strategies,
        request.seed,
    )
    own = plan.strategies[request.position.seat]
    reads_rivals = (
        isinstance(own, Master) if request.reads_rivals is None else bool(request.reads_rivals)
    )
    network = own if isinstance(own, Master) else as_network(None)
    reader = network.weights_for(plan.rules.mode) if reads_rivals else None
    plan = trying(plan, [move.number for move in request.position.view.legal_moves], reader)
    games = games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE) * plan.games_per_deal
    runner.expect(games)
    return Evaluation(
        request.position,
        plan,
        runner.total(playouts(plan, request.position.seat), games),
        reads_rivals,
    )
