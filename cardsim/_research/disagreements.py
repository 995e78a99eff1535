"""`cardsim.disagreements`: where two strategies choose differently, and what that is worth."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.errors import input_error
from cardsim._common.formatting import figure, interval, percent
from cardsim._common.messages import Message
from cardsim._engine.scalar.situations import SITUATIONS
from cardsim._measure.counting import run_work
from cardsim._measure.totals import Totals
from cardsim._requests.research import DisagreementsRequest
from cardsim._research.pairing import one_among
from cardsim._running.costs import games_to_play
from cardsim._running.jobs import job
from cardsim._running.plan import Plan, Script, StandIn, describe_deck
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.positions.position import Position
from cardsim._running.records.replaying import plan_of, replay_game
from cardsim._running.runner import Runner

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES, _PATIENCE = 100_000, 25
_COMPARED_DECISIONS = 200_000
_NAMES = (
    Message("situation.opening", "opening"),
    Message("situation.answering", "answering"),
    Message("situation.raising", "raising"),
    Message("situation.alone", "alone"),
    Message("situation.folding", "folding"),
)


class Disagreements(Account):
    """Where the first strategy's moves differ from the second's, at a table of the second."""

    def __init__(
        self, plan: Plan, script: Script, compared: "pd.DataFrame", all_totals: list[Totals]
    ) -> None:
        """The all_totals are for each situation, and then for the first strategy as it is."""
        self._plan, self._script, self._compared, self._all_totals = (
            plan,
            script,
            compared,
            all_totals,
        )

    def _worth(self, index: int) -> tuple[float, float, float]:
        totals = self._all_totals[index]
        even = (1 - totals.ratio("unfinished").value) / self._plan.players
        share, low, high = totals.ratios("strategies")[0].share()
        return share - even, low - even, high - even

    @property
    def edge(self) -> tuple[float, float, float]:
        """By how much the first strategy's win share exceeds an even one, with its interval."""
        return self._worth(-1)

    def situations(self) -> "pd.DataFrame":
        """For each situation: the first strategy's `decisions` in a game, the share of them in
        which the two `differ`, and the `worth` of that, with its 95% interval.

        The worth is the win share, above an even one, of a hybrid that plays as the first strategy
        in that situation and as the second in all others.
        """
        import pandas as pd

        differs = self._compared.groupby("situation", observed=False)["differs"]
        table = pd.DataFrame(
            [self._worth(index) for index in range(len(SITUATIONS))],
            pd.Index(SITUATIONS, name="situation"),
            ["worth", "low", "high"],
        )
        table.insert(0, "decisions", differs.size().to_numpy() / len(self._script.games))
        table.insert(1, "differ", differs.mean().to_numpy())
        return table

    def decisions(self) -> "pd.DataFrame":
        """The first strategy's decisions in a sample of its games, as `Results.decisions` has them.

        The columns that begin with `other_` say what the second would have done, and `differs`
        whether that is another move.
        """
        return self._compared.copy()

    def position(self, game: int, decision: int) -> Position:
        """Of a row of `decisions()`."""
        if game not in self._script.games:
            raise input_error(
                "analysis.bad_games",
                "games must be a game's number, or a range of them such as range(1000), within "
                "the run's {count:,}; not {given}.",
                count=len(self._script.games),
                given=repr(game),
            )
        return (
            replay_game(plan_of(self._plan, self._script), game)
            ._spoken_in(self._language)
            .position(decision)
        )

    def _blocks(self) -> list[Block]:
        def points(worth: Any) -> list[str]:
            return [figure(worth[0], "points", True, 1), interval(worth, "points", True, 1)]

        table, (first, second, *_) = self.situations(), self._plan.names
        rows: list[list[str | Message]] = [
            [
                Message("situation.situation", "Situation"),
                Message("situation.decisions", "Decisions a game"),
                Message("situation.differ", "They differ"),
                Message("situation.worth", "Worth (points)"),
                Message("column.interval", "95% interval"),
            ]
        ]
        for name, (count, differ, *worth) in zip(_NAMES, table.to_numpy().tolist(), strict=True):
            rows.append(
                [
                    name,
                    figure(count, "count", decimals=1),
                    percent(differ, 0) if count else "",
                    *points(worth),
                ]
            )
        rest = figure(self.edge[0] - table["worth"].sum(), "points", True, 1)
        rows += [
            [Message("situation.rest", "only in combination"), "", "", rest, ""],
            [Message("situation.all", "all"), "", "", *points(self.edge)],
        ]
        names = {"first": first, "second": second}
        title = Message(
            "situation.title",
            "{first} against {second}. Players: {players}. Games for each figure: {games:,}.",
            **names,
            players=self._plan.players,
            games=self._all_totals[0].games,
        )
        return [
            [title, describe_deck(self._plan)],
            Columns(rows, right=(1, 2, 3, 4)),
            [
                Message(
                    "situation.method",
                    "A situation's worth is the win share that {second} gains by playing as "
                    "{first} in just that situation. The parts need not add up, since one choice "
                    "may pay only along with another.",
                    **names,
                )
            ],
        ]


@job(DisagreementsRequest)
def disagreements(runner: Runner, request: DisagreementsRequest) -> Disagreements:
    """Find where two strategies of any kind differ, and what each kind of situation is worth."""
    plan = one_among(
        request.first, request.second, request.players, request.deck, request.rules, request.seed
    )
    (one, other, *_others), players = plan.strategies, plan.players
    games = games_to_play(plan, request.games, _USUAL_GAMES, _PATIENCE)
    others = dataclasses.replace(plan, strategies=(other,) * players)
    plans = [
        dataclasses.replace(others, stand_in=StandIn(one, 1 << each))
        for each in range(len(SITUATIONS))
    ]
    runner.expect(games * (len(plans) + 1))
    all_totals = runner.totals([(run_work(each), games) for each in (*plans, plan)])
    sample = range(
        max(
            1, min(games, _COMPARED_DECISIONS * games // max(1, all_totals[-1].others["decisions"]))
        )
    )
    runner.expect(2 * len(sample))
    script = _moves_of(runner, plan, sample)
    opinions = _moves_of(runner, dataclasses.replace(others, script=script), sample)
    return Disagreements(plan, script, _compared(plan, script, opinions), all_totals)


def _moves_of(runner: Runner, plan: Plan, games: range) -> Script:
    work: Work[Chunk] = Work(plan, lambda chunk: chunk, Keep(moves=True))
    with runner.parts(work, games) as parts:
        chunks = list(parts)
    counts = np.concatenate([chunk.outcomes["decisions"] for chunk in chunks])
    return Script.of(
        0, counts, np.concatenate([chunk.moves for chunk in chunks if chunk.moves is not None])
    )


def _compared(plan: Plan, script: Script, opinions: Script) -> "pd.DataFrame":
    from cardsim._analysis.decisions import decisions_frame

    table = decisions_frame(plan, [script], opinions.moves)
    # Two copies of a card are one move to a player, though they lie in different slots.
    table["differs"] = (table["kind"] != table["other_kind"]) | (
        table["cards"] != table["other_cards"]
    )
    return (
        table[table["strategy"] == plan.labels[0]].drop(columns="strategy").reset_index(drop=True)
    )
