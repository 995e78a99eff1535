"""What `review` returns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._common import (
    Data,
    Message,
    brief,
    figure,
    is_in_workbench,
    percent,
    said,
    seat_number,
    speaking,
)
from cardsim._document import Bullets, Cell, Document, Drawing, Result, Table, plain_data
from cardsim._measure import Estimate
from cardsim._running import Person, Position, Record

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED = 8
_GRAPH_WIDTH = 64
_GRAPH_HEIGHT = 4
_BARS = " ▁▂▃▄▅▆▇█"


class Decision(NamedTuple):
    decision: int  # Its number in the game.
    round: int
    seat: int
    played: int
    chance: float  # Its player's, after the move.


class Doubt(NamedTuple):
    """A decision at which another move seemed better, at a first look."""

    decision: Decision
    position: Position
    best: int
    first_loss: float


class Mistake(NamedTuple):
    game: int | None
    decision: int
    round: int
    seat: int
    played: int
    best: int
    loss: float
    low: float | None
    high: float | None
    played_text: str
    best_text: str


class SeatResult(NamedTuple):
    """In a game too long to measure every doubt, only the result is known."""

    seat: int
    result: float
    lost: float = math.nan
    low: float = math.nan
    high: float = math.nan
    given: float = math.nan
    luck: float = math.nan


@dataclass(repr=False)
class Review(Result):
    """A game's costliest moves, its chances, and its luck. Shares are fractions of 1."""

    _record: Record
    _shown: list[int]  # Seats.
    _decisions: list[Decision]
    _losses: dict[Doubt, Estimate]
    _is_played_out: bool  # If not, a loss is only the network's estimate.
    _is_complete: bool  # Whether every doubt was played out.

    def summary(self) -> Data:
        """As `cardsim review --json` gives it."""
        return plain_data(
            {
                "game": self._record.game,
                "moves": [mistake._asdict() for mistake in self._mistakes()],
                "seats": [seat._asdict() for seat in self._seats()],
                "chances": [decision._asdict() for decision in self._decisions],
            }
        )

    def moves(self) -> "pd.DataFrame":
        """The moves that surely lost something, costliest first, each with the `best` one found.

        The 95% intervals of their `loss` hold all at once. A long full game has none.
        """
        with speaking(self._language):
            return _frame(self._mistakes(), Mistake)

    def seats(self) -> "pd.DataFrame":
        """Each `result` is an even share, less what the seat's own moves `lost`, plus what it was
        `given` by its rivals' moves, plus `luck`. A long game has only its result.
        """
        return _frame(self._seats(), SeatResult).set_index("seat")

    def chances(self) -> "pd.DataFrame":
        """For each decision: its player's `chance` of winning, after the move that was `played`."""
        return _frame(self._decisions, Decision).set_index("decision")

    def _mistakes(self) -> list[Mistake]:
        mistakes = []
        for (decision, position, best, _), estimate in self._losses.items():
            loss, low, high = estimate.jointly(len(self._losses))
            if decision.seat in self._shown and low > 0:
                number, round_number, seat, played, _ = decision
                # The error of the network's estimate is mostly its own, which is unknown.
                ends = (low, high) if self._is_played_out else (None, None)
                texts = map(position._in_words, (played, best))
                mistakes.append(
                    Mistake(
                        self._record.game,
                        number,
                        round_number,
                        seat,
                        played,
                        best,
                        loss,
                        *ends,
                        *texts,
                    )
                )
        return sorted(mistakes, key=lambda mistake: -mistake.loss)

    def _seats(self) -> list[SeatResult]:
        players = self._record.players
        winners = self._record.winners
        losses: list[list[Estimate]] = [[] for _ in range(players)]
        for doubt, loss in self._losses.items():
            losses[doubt.decision.seat].append(loss)
        lost_by_seat = [max(0.0, sum(loss.value for loss in own)) for own in losses]
        rows = []
        for seat, lost in enumerate(lost_by_seat):
            result = 1 / len(winners) if seat in winners else 0.0
            margin = math.hypot(*(loss.high - loss.value for loss in losses[seat]))
            given = (sum(lost_by_seat) - lost) / (players - 1)
            luck = result - 1 / players + lost - given
            rows.append(
                SeatResult(seat, result, lost, max(0.0, lost - margin), lost + margin, given, luck)
                if self._is_complete
                else SeatResult(seat, result)
            )
        return rows

    def _name(self, seat: int) -> str:
        name = self._record.strategies and self._record.strategies[seat]
        if name == Person._found_as:
            return said("You")
        shown = f"({name})" if name and not is_in_workbench() else None
        return said("Seat {seat} {name}", seat=seat_number(seat), name=shown)

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from ..plots import winning_chances

        yield "chances", winning_chances(self).figure

    def _document(self) -> Document:
        graphs = [self._graph(seat) for seat in self._shown if self._decisions]
        return [self._record._title(), *graphs, *self._findings()]

    def _findings(self) -> Document:
        """The document without its title and graphs, which the workbench gives in its own way."""
        mistakes = self._mistakes()
        blocks: Document = [
            Message("The costliest moves. A point is one win in 100 games.")
            if mistakes
            else Message("No move was surely a mistake."),
            Bullets([_in_words(mistake) for mistake in mistakes[:_MOST_LISTED]]),
        ]
        if more := len(mistakes[_MOST_LISTED:]):
            blocks.append(Message("Smaller mistakes that are not listed: {more}.", more=more))
        blocks.append(
            self._luck_and_skill()
            if self._is_complete
            else Message(
                "Only the most doubtful moves were looked at closely, so luck is not told from "
                "skill.",
            )
        )
        blocks.append(
            Message(
                "A move is judged by what its player knew, as if everyone played like master "
                "from there on. It is listed only if games played on from it show a loss that "
                "chance cannot explain.",
            )
            if self._is_played_out
            else Message(
                "A move is judged by what its player knew, as if everyone played like master "
                "from there on with no limit on rounds. Good players would take too many "
                "rounds to play on to the end, so a loss is only master's estimate, and may "
                "be off by half or more.",
            )
        )
        return blocks

    def _luck_and_skill(self) -> Table:
        def points(share: float, signed: bool = True) -> Cell:
            return Cell(figure(share, "points", signed, 0), share)

        return Table(
            [
                {
                    Message("Seat"): self._name(row.seat),
                    Message("Result"): points(row.result, signed=False),
                    Message("Own moves"): points(-row.lost),
                    Message("Rivals' moves"): points(row.given),
                    Message("Luck"): points(row.luck),
                }
                for row in self._seats()
            ],
            Message(
                "Luck and skill, in points. Everyone starts with {even}, and a winner ends with "
                "100. Moves include losses too small to list. Luck is the rest: the deal, the "
                "draws and the die.",
                even=round(100 / self._record.players),
            ),
        )

    def _graph(self, seat: int) -> Drawing:
        """The game is stretched or squeezed to fit. A column shows the last decision in it."""
        count = len(self._decisions)
        chance = 1 / self._record.players
        heights = []  # In eighths of a line.
        for decision in self._decisions:
            if decision.seat == seat:
                chance = decision.chance
            heights.append(round(8 * _GRAPH_HEIGHT * chance))
        columns = [((column + 1) * count - 1) // _GRAPH_WIDTH for column in range(_GRAPH_WIDTH)]
        lines = [
            said(
                "{player}: the chance of winning after each move. A ? marks a mistake.",
                player=self._name(seat),
            )
        ]
        for row in reversed(range(_GRAPH_HEIGHT)):
            bars = "".join(_BARS[min(8, max(0, heights[index] - 8 * row))] for index in columns)
            band = f"{100 * row // _GRAPH_HEIGHT}-{percent((row + 1) / _GRAPH_HEIGHT, 0)}"
            lines.append(f"{band:>7} ┤{bars.rstrip()}")
        marks = ["─"] * _GRAPH_WIDTH
        for mistake in self._mistakes():
            if mistake.seat == seat:
                marks[mistake.decision * _GRAPH_WIDTH // count] = "?"
        rounds = "".join(f"{self._decisions[index].round:<8}" for index in columns[::8])
        label = said("Round")
        return Drawing([*lines, f"{'':7} └{''.join(marks)}", f"{label:>7}  {rounds.rstrip()}"])


def _in_words(mistake: Mistake) -> Message:
    if mistake.low is None or mistake.high is None:
        points = figure(mistake.loss, "points", decimals=1)
        loss = Message("lost roughly {loss} points", loss=points)
    else:
        measured = brief((mistake.loss, mistake.low, mistake.high), "points")
        loss = Message("lost {loss} points ({loss:interval})", loss=measured)
    return Message(
        "review.mistake",
        "Round {round}, seat {seat}, decision {decision}: {loss}. Played: {played_text}. Better: "
        "{best_text}.",
        in_workbench="Round {round}: you {loss}. Your move: {played_text}. Better: {best_text}.",
        **mistake._asdict() | {"loss": loss},
    )


def _frame(rows: list[Any], row_type: type[NamedTuple]) -> "pd.DataFrame":
    """It has its columns even if there are no rows."""
    import pandas as pd

    return pd.DataFrame(rows, columns=list(row_type._fields))
