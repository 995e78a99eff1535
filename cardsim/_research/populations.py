"""`cardsim.population`: how a strategy fares as more of the table takes it up."""

from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.formatting import interval, percent
from cardsim._common.messages import Message
from cardsim._measure.rows import WIN, rows_of, wins_by_seat, wins_by_strategy
from cardsim._measure.totals import Count, Totals
from cardsim._requests.research import PopulationRequest
from cardsim._research.pairing import one_among
from cardsim._running.costs import games_to_play
from cardsim._running.jobs import job
from cardsim._running.plan import Plan, describe_deck, make_plan
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.runner import Runner

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES, _PATIENCE = 60_000, 25
_COLUMNS = ("win_share", "low", "high", "other_share", "other_low", "other_high", "unfinished")


class Population(Account):
    """The win shares of two strategies, for each way to divide a table between them."""

    def __init__(self, plan: Plan, games: int, sums: list[Any]) -> None:
        self._plan, self._games, self._sums = plan, games, sums

    @property
    def strategies(self) -> list[str]:
        """The names of the first strategy and the second."""
        return self._plan.names[:2]

    def win_rates(self) -> "pd.DataFrame":
        """By how many `seats` the first strategy holds: the `win_share` of each of those seats, and
        the `other_share` of each seat of the second strategy, with 95% intervals.
        """
        import pandas as pd

        players, rows = self._plan.players, []
        for seats, totals in enumerate(self._sums, 1):
            own, others, unfinished = totals.ratios("shares")
            shares = own.share().times(1 / seats), others.share().times(1 / (players - seats))
            rows.append([*shares[0], *shares[1], unfinished.share().value])
        return pd.DataFrame(rows, pd.RangeIndex(1, players, name="seats"), list(_COLUMNS))

    def _blocks(self) -> list[Block]:
        (first, second), table, players = self.strategies, self.win_rates(), self._plan.players
        ends = Message("column.interval", "95% interval")
        rows: list[list[str | Message]] = [
            [
                Message("population.seats", "Seats held by {name}", name=first),
                first,
                ends,
                second,
                ends,
            ]
        ]
        for seats, row in enumerate(table.to_numpy().tolist(), 1):
            shares = (tuple(row[:3]), tuple(row[3:6]))
            rows.append(
                [
                    str(seats),
                    *(
                        text
                        for each in shares
                        for text in (percent(each[0]), interval(each, "share", decimals=1))
                    ),
                ]
            )
        notes = [
            Message(
                "population.method",
                "A win share is for one seat, where even is {even}.",
                even=percent(1 / players),
            )
        ]
        if share := table["unfinished"].mean():
            notes.append(
                Message(
                    "evaluate.unfinished",
                    "{share} of the games were unfinished, and count as won by nobody.",
                    share=percent(share),
                )
            )
        title = Message(
            "population.title",
            "Players: {players}. Games at each table: {games:,}.",
            players=players,
            games=self._games,
        )
        return [[title, describe_deck(self._plan)], Columns(rows, right=range(5)), notes]


def _work(plan: Plan, seats: int) -> Work[Any]:
    def digest(chunk: Chunk) -> Any:
        rows = rows_of(chunk, plan.players)
        wins = wins_by_strategy(rows, wins_by_seat(rows))
        parts = wins[:seats].sum(axis=0), wins[seats:].sum(axis=0), WIN * (rows["winners"] == 0)
        counts = {"shares": [Count(part, WIN) for part in parts]}
        return Totals.of(counts, wins.shape[1], plan.games_per_deal)

    return Work(plan, digest, Keep())


@job(PopulationRequest)
def population(runner: Runner, request: PopulationRequest) -> Population:
    """Play 1, 2, ... of the first strategy at a table whose other seats hold the second."""
    plan = one_among(
        request.first, request.second, request.players, request.deck, request.rules, request.seed
    )
    (one, other, *_others), players = plan.strategies, plan.players
    games, runs = games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE), []
    for seats in range(1, players):
        lineup = [one] * seats + [other] * (players - seats)
        runs.append(
            (
                _work(
                    make_plan(lineup, plan.given_deck, plan.rules, request.seed, "rotate"), seats
                ),
                games,
            )
        )
    runner.expect(games * len(runs))
    return Population(plan, games, runner.totals(runs))
