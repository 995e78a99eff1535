"""What `review` returns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block, Columns, Drawing
from cardsim._common.formatting import Quantity, figure, percent
from cardsim._common.messages import Message, said, speaking
from cardsim._game.rules import describe_rules
from cardsim._measure.estimates import Z_95
from cardsim._research.positions.playouts import reach_for
from cardsim._running.positions.wording import move_in_words
from cardsim._running.records.live_game import Person
from cardsim._running.records.record import Record
from cardsim._strategies.api.plain_view import Move

if TYPE_CHECKING:
    import pandas as pd

_MOST_LISTED = 8
_GRAPH_WIDTH, _GRAPH_HEIGHT, _BARS = 64, 4, " ▁▂▃▄▅▆▇█"
_MOVE_KEYS = [
    "game",
    "decision",
    "round",
    "seat",
    "played",
    "best",
    "loss",
    "low",
    "high",
    "played_text",
    "best_text",
]


@dataclass
class JudgedMove:
    decision: int
    round: int
    seat: int
    played: int
    chance: float  # Its player's, after it.
    better: tuple[Move, Move] | None = None  # The move played, and one that seemed better.
    loss: tuple[float, float] | None = None  # With its standard error, if it was measured.

    @property
    def pair(self) -> list[int]:
        return [move.number for move in self.better or ()]


class Review(Account):
    """A game's costliest moves, its chances, and its luck. Shares are fractions of 1."""

    def __init__(
        self,
        record: Record,
        seat: int | None,
        moves: list[JudgedMove],
        is_played_out: bool,
        is_complete: bool,
    ) -> None:
        self._record, self._judged = record, moves
        self._shown = list(range(record.players)) if seat is None else [seat]
        self._is_played_out, self._is_complete = is_played_out, is_complete

    def _mistakes(self) -> list[dict[str, Any]]:
        reach, found = reach_for(sum(each.loss is not None for each in self._judged)), []
        for each in self._judged:
            loss, error = each.loss or (0, 0)
            if each.better and each.seat in self._shown and loss > reach * error:
                place = self._record.game, each.decision, each.round, each.seat
                texts = (move_in_words(move, self._record.deck) for move in each.better)
                # An estimate's error is mostly the network's own, which is unknown.
                ends = (
                    (loss - reach * error, loss + reach * error)
                    if self._is_played_out
                    else (None, None)
                )
                values = *place, *each.pair, loss, *ends, *texts
                found.append(dict(zip(_MOVE_KEYS, values, strict=True)))
        return sorted(found, key=lambda each: -each["loss"])

    def _result(self, seat: int) -> float:
        return (seat in self._record.winners) / max(1, len(self._record.winners))

    def _name(self, seat: int) -> str:
        names = self._record.strategies
        name = names and (
            said("play.you", "you") if names[seat] == Person._found_as else names[seat]
        )
        return said(
            "review.player", "Seat {seat} {name}", seat=seat, name=f"({name})" if name else None
        )

    def _seats(self) -> list[dict[str, Any]]:
        players, rows = self._record.players, []
        losses = [
            [each.loss for each in self._judged if each.loss and each.seat == seat]
            for seat in range(players)
        ]
        lost = [max(0.0, sum(loss for loss, _ in own)) for own in losses]
        for seat in range(players):
            margin = Z_95 * math.hypot(*(error for _, error in losses[seat]))
            given = (sum(lost) - lost[seat]) / (players - 1)
            split = {
                "lost": lost[seat],
                "low": max(0.0, lost[seat] - margin),
                "high": lost[seat] + margin,
                "given": given,
                "luck": self._result(seat) - 1 / players + lost[seat] - given,
            }
            rows.append(
                {"seat": seat, "result": self._result(seat)}
                | (split if self._is_complete else dict.fromkeys(split))
            )
        return rows

    def _chances(self) -> list[dict[str, Any]]:
        names = "decision", "round", "seat", "played", "chance"
        return [{name: getattr(each, name) for name in names} for each in self._judged]

    def summary(self) -> dict[str, Any]:
        """As `cardsim review --json` gives it."""
        return {
            "game": self._record.game,
            "moves": self._mistakes(),
            "seats": self._seats(),
            "chances": self._chances(),
        }

    def moves(self) -> "pd.DataFrame":
        """The moves that surely lost something, costliest first, each with the `best` one found.

        The 95% intervals of their `loss` hold all at once. A long full game has none.
        """
        import pandas as pd

        with speaking(self._language):
            return pd.DataFrame(self._mistakes(), columns=_MOVE_KEYS)

    def seats(self) -> "pd.DataFrame":
        """Each `result` is an even share, less what the seat's own moves `lost`, plus what it was
        `given` by its rivals' moves, plus `luck`. A long game has only its result.
        """
        import pandas as pd

        return pd.DataFrame(self._seats(), dtype=float).astype({"seat": int}).set_index("seat")

    def chances(self) -> "pd.DataFrame":
        """For each decision: its player's `chance` of winning, after the move that was `played`."""
        import pandas as pd

        return pd.DataFrame(
            self._chances(), columns=["decision", "round", "seat", "played", "chance"]
        ).set_index("decision")

    def _blocks(self, has_graphs: bool = True) -> list[Block]:
        record, mistakes = self._record, self._mistakes()
        title = str(
            (
                Message("story.a_game", "A game")
                if record.game is None
                else Message("story.game", "Game {number}")
            ).with_values(number=record.game)
        )
        blocks: list[Block] = [[f"{title}: {record.deck.name}, {describe_rules(record.rules)}"]]
        for seat in self._shown if has_graphs else ():
            blocks += [Drawing(list(self._graph(seat, {each["decision"] for each in mistakes})))]
        blocks += self._mistake_blocks(mistakes)
        if self._is_complete:
            rows: list[list[str | Message]] = [
                [
                    Message("column.seat", "Seat"),
                    Message("review.result", "Result"),
                    Message("review.own", "Own moves"),
                    Message("review.given", "Rivals' moves"),
                    Message("review.luck", "Luck"),
                ]
            ]
            for each in self._seats():
                parts = -each["lost"], each["given"], each["luck"]
                rows.append(
                    [
                        self._name(each["seat"]),
                        figure(each["result"], "points", decimals=0),
                        *(figure(part, "points", True, 0) for part in parts),
                    ]
                )
            blocks += [
                [
                    Message(
                        "review.split",
                        "Luck and skill, in points. Everyone starts with {even}, and a winner "
                        "ends with 100. Moves include losses too small to list. Luck is the rest: "
                        "the deal, the draws and the die.",
                        even=figure(1 / record.players, "points", decimals=0),
                    )
                ],
                Columns(rows, right=(1, 2, 3, 4)),
            ]
        last = [
            (
                Message(
                    "review.method",
                    "A move is judged by what its player knew, as if everyone played like master "
                    "from there on. It is listed only if games played on from it show a loss that "
                    "chance cannot explain.",
                )
                if self._is_played_out
                else Message(
                    "review.method_long",
                    "A move is judged by what its player knew, as if everyone played like master "
                    "from there on with no limit on rounds. Good players would take too many "
                    "rounds to play on to the end, so a loss is only master's estimate, and may "
                    "be off by half or more.",
                )
            )
        ]
        return [
            *blocks,
            last
            + (
                []
                if self._is_complete
                else [
                    Message(
                        "review.no_split",
                        "Only the most doubtful moves were looked at closely, so luck is not told "
                        "from skill.",
                    )
                ]
            ),
        ]

    def _mistake_blocks(self, mistakes: list[dict[str, Any]]) -> list[Block]:
        if not mistakes:
            return [[Message("review.no_mistakes", "No move was surely a mistake.")]]
        lines = [
            Message("review.costliest", "The costliest moves. A point is one win in 100 games.")
        ]
        for each in mistakes[:_MOST_LISTED]:
            loss = each["loss"], each["low"], each["high"]
            told = Message(
                "review.estimated_loss",
                "lost roughly {loss} points",
                loss=figure(loss[0], "points", decimals=1),
            )
            if self._is_played_out:
                told = Message(
                    "review.loss",
                    "lost {loss} points ({loss:interval})",
                    loss=Quantity(loss, "points", decimals=1),
                )
            lines.append(
                Message(
                    "review.mistake",
                    "- Round {round}, seat {seat}, decision {decision}: {loss}. Played: "
                    "{played_text}. Better: {best_text}.",
                    **each | {"loss": told},
                )
            )
        if left := len(mistakes[_MOST_LISTED:]):
            lines.append(
                Message("review.more", "Smaller mistakes that are not listed: {more}.", more=left)
            )
        return [lines]

    def _graph(self, seat: int, mistakes: set[int]) -> Iterator[str]:
        """A bar for each decision of the game, or for several in a long one."""
        judged = self._judged
        size, width = (
            -(-len(judged) // _GRAPH_WIDTH) or 1,
            min(3, _GRAPH_WIDTH // max(1, len(judged))) or 1,
        )
        groups = [judged[start : start + size] for start in range(0, len(judged), size)]
        chance, heights = 1 / self._record.players, []
        for group in groups:
            chance = [chance, *(each.chance for each in group if each.seat == seat)][-1]
            heights.append(round(8 * _GRAPH_HEIGHT * chance))
        mistakes = {each.decision for each in judged if each.seat == seat} & mistakes
        yield said(
            "review.graph",
            "{player}: the chance of winning after each move. A ? marks a mistake.",
            player=self._name(seat),
        )
        for row in reversed(range(_GRAPH_HEIGHT)):
            bars = "".join(_BARS[min(8, max(0, height - 8 * row))] * width for height in heights)
            band = f"{100 * row // _GRAPH_HEIGHT}-{percent((row + 1) / _GRAPH_HEIGHT, 0)}"
            yield f"{band:>7} ┤{bars}".rstrip()
        marks = "".join(
            ("?" if mistakes & {each.decision for each in group} else "─").center(width, "─")
            for group in groups
        )
        rounds, last = "", 0
        for index, group in enumerate(groups):
            if group[0].round != last and len(rounds) < index * width + (index == 0):
                rounds, last = f"{rounds:{index * width}}{group[0].round}", group[0].round
        yield f"{'':7} └{marks}"
        label = said("review.round", "Round")
        yield f"{label:>7}  {rounds}"
