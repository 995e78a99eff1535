"""Two studies of a pair of strategies: `cardsim.disagreements` and `cardsim.population`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cardsim._common import Message, Quantity, input_error, percent
from cardsim._document import Block, Document, Result, Row, Table, frame, interval_cell
from cardsim._engine import SITUATIONS
from cardsim._game import table_size
from cardsim._measure import (
    WIN,
    Count,
    Estimate,
    Totals,
    fair_share,
    rows_of,
    run_work,
    wins_by_strategy,
)
from cardsim._requests import DisagreementsRequest, PopulationRequest
from cardsim._running import (
    Chunk,
    Keep,
    Plan,
    Position,
    Runner,
    Script,
    StandIn,
    Work,
    describe_deck,
    game_number,
    games_to_play,
    job,
    labels_of,
    make_plan,
    plan_of,
    replay_game,
)
from cardsim._strategies import as_strategy

if TYPE_CHECKING:
    import pandas as pd

_COMPARED_DECISIONS = 200_000
# For each of SITUATIONS.
_SITUATION_NAMES = (
    Message("opening"),
    Message("answering"),
    Message("raising"),
    Message("alone"),
    Message("folding"),
)


def _one_among_others(request: DisagreementsRequest | PopulationRequest) -> Plan:
    """One of the first strategy, and the second in every other seat."""
    others = [as_strategy(request.second)] * (table_size(request.players) - 1)
    plan = make_plan([request.first, *others], request.deck, request.rules, request.seed, "rotate")
    if plan.games_per_deal == 1:  # Identical strategies are not rotated.
        raise input_error(
            "research.same_strategy",
            "Both strategies are {name}. Give two different ones.",
            name=plan.names[0],
        )
    return plan


def _heading(plan: Plan, games: int) -> Block:
    title = Message(
        "{first} against {second}. Players: {players}. Games for each figure: {games:,}.",
        first=plan.names[0],
        second=plan.names[1],
        players=plan.players,
        games=games,
    )
    return [title, describe_deck(plan)]


@dataclass(eq=False, repr=False)
class Disagreements(Result):
    """Where the first strategy's moves differ from the second's, at a table of the second."""

    _plan: Plan
    _games: int
    _worths: list[Estimate]  # Of each situation.
    _edge: Estimate
    _sample: Script
    _decisions: "pd.DataFrame"

    @property
    def edge(self) -> tuple[float, ...]:
        """By how much the first strategy's win share exceeds an even one, with its interval."""
        return tuple(self._edge)

    def situations(self) -> "pd.DataFrame":
        """For each situation: the first strategy's `decisions` in a game, the share of them in
        which the two `differ`, and the `worth` of that, with its 95% interval.

        The worth is the win share, above an even one, of a hybrid that plays as the first strategy
        in that situation and as the second in all others.
        """
        differs = self._decisions.groupby("situation", observed=False)["differs"]
        rows = [
            {
                "situation": situation,
                "decisions": differs.size()[situation] / len(self._sample.games),
                "differ": differs.mean()[situation],
                **worth.data("worth"),
            }
            for situation, worth in zip(SITUATIONS, self._worths, strict=True)
        ]
        return frame(rows, "situation")

    def decisions(self) -> "pd.DataFrame":
        """The first strategy's decisions in a sample of its games, as `Results.decisions` has them.

        The columns that begin with `other_` say what the second would have done, and `differs`
        whether that is another move.
        """
        return self._decisions.copy()

    def position(self, game: int, decision: int) -> Position:
        """Of a row of `decisions()`."""
        game = game_number(game, self._sample.games.stop)
        record = replay_game(plan_of(self._plan, self._sample), game)
        return record._in_language(self._language).position(decision)

    def _document(self) -> Document:
        rows: list[Row] = []
        table = self.situations()
        for name, decisions, differ, estimate in zip(
            _SITUATION_NAMES, table.decisions, table.differ, self._worths, strict=True
        ):
            worth = Quantity(estimate, "points", signed=True, decimals=1)
            rows.append(
                {
                    Message("Situation"): name,
                    Message("Decisions a game"): Quantity.exactly(decisions, "count", 1),
                    Message("They differ"): (
                        Quantity.exactly(differ, "share", 0) if decisions else None
                    ),
                    Message("Worth (points)"): worth,
                    Message("95% interval"): interval_cell(worth),
                }
            )
        method = Message(
            "A situation's worth is the win share that the second strategy gains by playing as the "
            "first in just that situation. Playing so in all of them is worth {edge} points "
            "({edge:interval}). The parts need not add up, since one choice may pay only along "
            "with another.",
            edge=Quantity(self._edge, "points", signed=True, decimals=1),
        )
        return [_heading(self._plan, self._games), Table(rows), method]


@job(DisagreementsRequest)
def disagreements(runner: Runner, request: DisagreementsRequest) -> Disagreements:
    """Find where two strategies of any kind differ, and what each kind of situation is worth."""
    from cardsim._analysis import decisions_frame

    plan = _one_among_others(request)
    first, second, *_ = plan.strategies
    games = games_to_play(plan, request.games, usual=100_000, patience=25)
    all_second = replace(plan, strategies=(second,) * plan.players)
    hybrids = [
        replace(all_second, stand_in=StandIn(first, 1 << situation))
        for situation in range(len(SITUATIONS))
    ]
    runs = [(run_work(table), games) for table in (*hybrids, plan)]
    runner.expect(games * len(runs))
    all_totals = runner.totals(runs)
    *worths, edge = (
        totals.ratio("strategies").share().less(fair_share(totals)) for totals in all_totals
    )

    # The second strategy is asked for its move at each decision of a sample of the games.
    games_needed = _COMPARED_DECISIONS * games // max(1, all_totals[-1].others["decisions"])
    sample_size = max(1, min(games, games_needed))
    runner.expect(2 * sample_size)
    sample = _moves_chosen(runner, plan, sample_size)
    opinions = _moves_chosen(runner, replace(all_second, script=sample), sample_size)
    table = decisions_frame(plan, [sample], opinions.moves)
    # Two copies of a card are one move to a player, though they lie in different slots.
    table["differs"] = (table.kind != table.other_kind) | (table.cards != table.other_cards)
    is_first = table.pop("strategy") == plan.labels[0]
    return Disagreements(plan, games, worths, edge, sample, table[is_first].reset_index(drop=True))


def _moves_chosen(runner: Runner, plan: Plan, games: int) -> Script:
    (chunks,) = runner.totals([(Work(plan, lambda chunk: [chunk], Keep(moves=True)), games)])
    decisions = np.concatenate([chunk.outcomes["decisions"] for chunk in chunks])
    return Script.of(0, decisions, np.concatenate([chunk.moves for chunk in chunks]))


class _Split(NamedTuple):
    """One way to divide a table. The win shares are for one seat."""

    seats: int  # The first strategy's.
    first: Estimate
    second: Estimate
    unfinished: float


@dataclass(eq=False, repr=False)
class Population(Result):
    """The win shares of two strategies, for each way to divide a table between them."""

    _plan: Plan
    _games: int
    _splits: list[_Split]

    @property
    def strategies(self) -> list[str]:
        """The names of the first strategy and the second."""
        return self._plan.names[:2]

    def win_rates(self) -> "pd.DataFrame":
        """By how many `seats` the first strategy holds: the `win_share` of each of those seats, and
        the `other_share` of each seat of the second strategy, with 95% intervals.
        """
        rows = [
            {
                "seats": seats,
                **first.data("win_share"),
                **second.data("other_share", "other_"),
                "unfinished": unfinished,
            }
            for seats, first, second, unfinished in self._splits
        ]
        return frame(rows, "seats")

    def _document(self) -> Document:
        names = labels_of(self.strategies)
        rows = []
        for seats, *shares, unfinished in self._splits:
            row: Row = {Message("Seats held by {name}", name=names[0]): seats}
            for name, estimate in zip(names, shares, strict=True):
                share = row[name] = Quantity(estimate, "share", decimals=1)
                heading = Message("95% interval ({name})", name=name)
                row[heading] = interval_cell(share)
            row[Message("Unfinished")] = Quantity.exactly(unfinished, "share", 1)
            rows.append(row)
        method = Message(
            "A win share is for one seat, where even is {even}. Nobody wins an unfinished game.",
            even=percent(1 / self._plan.players),
        )
        return [_heading(self._plan, self._games), Table(rows), method]


@job(PopulationRequest)
def population(runner: Runner, request: PopulationRequest) -> Population:
    """Play 1, 2, ... of the first strategy at a table whose other seats hold the second."""
    plan = _one_among_others(request)
    first, second, *_ = plan.strategies
    players = plan.players
    games = games_to_play(plan, request.games, usual=60_000, patience=25)

    def work(seats: int) -> Work[Totals]:
        def digest(chunk: Chunk) -> Totals:
            rows = rows_of(chunk, players)
            wins = wins_by_strategy(rows)
            parts = wins[:seats].sum(axis=0), wins[seats:].sum(axis=0), WIN * (rows["winners"] == 0)
            counts = {"shares": [Count(part, WIN) for part in parts]}
            return Totals.of(counts, len(chunk.outcomes), players)

        lineup = [first] * seats + [second] * (players - seats)
        table = make_plan(lineup, plan.given_deck, plan.rules, plan.seed, "rotate")
        return Work(table, digest)

    runs = [(work(seats), games) for seats in range(1, players)]
    splits = []
    runner.expect(games * len(runs))
    for seats, totals in enumerate(runner.totals(runs), 1):
        own, others, unfinished = totals.ratios("shares")
        own_share = Estimate(*np.divide([*own.share()], seats))
        other_share = Estimate(*np.divide([*others.share()], players - seats))
        splits.append(_Split(seats, own_share, other_share, unfinished.value))
    return Population(plan, games, splits)
