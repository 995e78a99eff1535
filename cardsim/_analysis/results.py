"""What `simulate` and `load` return: a run's games, and tables of figures about them."""

import functools
import itertools
import math
import numbers
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast, get_args

import numpy as np

from cardsim._common import AnyArray, Data, Files, check_cancelled, check_choice, input_error
from cardsim._document import Document, Result
from cardsim._engine import CHECKPOINTS, DEEPEST_TIE, NOBODY
from cardsim._game import SECONDS_PER_TURN
from cardsim._measure import (
    WIN,
    Count,
    Estimate,
    Ratio,
    Rows,
    Totals,
    histogram,
    joined,
    margins,
    quantile,
    wins_by_seat,
    wins_by_strategy,
)
from cardsim._running import (
    Record,
    Settings,
    game_number,
    plan_of,
    record_of,
    refuse_variant,
    replay_game,
)
from cardsim._strategies import Lineup

from .rerun import Rerun, decisions_frame, rerun, scripts
from .summary import summary_data, summary_document

if TYPE_CHECKING:
    from pandas import DataFrame

WinsBy = Literal["strategy", "seat", "both", "pooled"]
TiesBy = Literal["attribute", "depth"]
Measure = Literal["rounds", "short_rounds", "full_rounds", "turns", "margin", "lead_changes"]
ByGame = AnyArray  # A value for each game.
Method = TypeVar("Method", bound=Callable[..., "DataFrame"])

_MOST_DECISIONS = 10**7
_DECISION_BYTES = 400
_MOST_BINS = 40
_QUANTILES = {"median": 0.5, "p90": 0.9}


def _remembered(method: Method) -> Method:
    """A table may take a pass over the disk, so it is made once, and each caller gets a copy."""

    @functools.wraps(method)
    def table(results: "Results", *arguments: object, **keywords: object) -> "DataFrame":
        if method.__name__ not in ("win_rates", "margins"):
            results._settings.check_whole_games()
        key = repr((method.__name__, arguments, keywords))
        if key not in results._tables:
            results._tables[key] = method(results, *arguments, **keywords)
        return results._tables[key].copy()

    return cast(Method, table)


class Results(Result):
    """The games of a run, and tables of figures about them.

    In every table `low` and `high` are a 95% interval computed over deals, and shares are
    fractions of 1. Unfinished games count among the games, with the rounds that they lasted.

    Attributes:
        deck: The deck that was played.
        rules: The rules that were played by.
        seed: The seed of the deals.
        strategies: The line-up, as the tables name it.
    """

    def __init__(self, settings: Settings, totals: Totals, parts: Iterable[Rows] = ()) -> None:
        self._settings = settings
        self._totals = totals
        self._parts = parts
        self.deck = settings.deck
        self.rules = settings.rules
        self.seed = settings.seed
        self.strategies = settings.labels
        self._unfinished = totals.ratio("unfinished")
        self._tables: dict[str, DataFrame] = {}

    def summary(self) -> Data:
        """The headline figures, as `cardsim run --json` gives them."""
        return summary_data(self._settings, self._totals)

    def _document(self) -> Document:
        return summary_document(self._settings, self._totals)

    # Single games.

    @functools.cached_property
    def games(self) -> "DataFrame":
        """A row for each game. This alone needs all the games in memory at once."""
        from .storage.parts import all_games

        return all_games(self._settings, self._kept())

    def replay(self, game: int) -> Record:
        """One game, event by event. Games are numbered from 0."""
        game = game_number(game, self._totals.games)
        self._settings.check_whole_games()
        self._settings.check_single_games()
        if self._settings.variant:
            return self._variant_game(game)._in_language(self._language)
        (script,) = scripts(self._settings, self._kept(), range(game, game + 1))
        return replay_game(plan_of(self._settings, script), game)._in_language(self._language)

    def _variant_game(self, game: int) -> Record:
        """Its games are kept whole, so that they can be told without running its code."""
        place = game
        for rows in self._kept():
            if place < len(rows["rounds"]):
                break
            place -= len(rows["rounds"])
        outcome = (rows[name][..., place].tolist() for name in ("seating", "scores", "winners"))
        return record_of(self._settings, game, rows["stories"][place], *outcome)

    def decisions(self, games: range | int | None = None) -> "DataFrame":
        """A row for each decision: who made it, in what situation, the move, and what came of it.

        `games` is one game's number or a range of them. By default it is the whole run, unless that
        has over ten million decisions. No strategy's code is run.
        """
        self._settings.check_single_games()
        refuse_variant(self._settings.variant)
        all_games = range(self._totals.games)
        decisions = self._totals.others["decisions"]
        if games is None and decisions > _MOST_DECISIONS:
            raise input_error(
                "analysis.too_many_decisions",
                "This run has {decisions:,} decisions, which would take about {gigabytes:,} GB as "
                "one table. Ask for some of its games, as in decisions(range(100_000)).",
                decisions=decisions,
                gigabytes=decisions * _DECISION_BYTES >> 30,
            )
        chosen = all_games if games is None else games
        if isinstance(chosen, int | np.integer):
            chosen = range(chosen, chosen + 1)
        if not (
            isinstance(chosen, range) and chosen and chosen.step == 1 and chosen[0] in all_games
        ):
            raise input_error(
                "analysis.bad_games",
                "games must be a game's number, or a range of them such as range(1000), within "
                "the run's {count:,}; not {given}.",
                count=len(all_games),
                given=repr(games),
            )
        chosen = all_games[chosen.start : chosen.stop]
        return decisions_frame(self._settings, scripts(self._settings, self._kept(), chosen))

    def rerun(self, strategies: Lineup | None = None, **options: Any) -> Rerun:
        """Play the run again with today's code, and compare every game.

        A stored run's strategies are found by their names, so this runs the files that it names.
        Pass those that have no name to be found by, as a dict such as `{"Mine": Mine()}`, or pass
        the whole line-up. Pass a variant from a notebook as `game`. The other options are
        those of `simulate`, such as `jobs`.
        """
        return rerun(self._settings, self._kept(), self._totals.games, strategies, **options)

    # Tables.

    @_remembered
    def win_rates(self, by: WinsBy = "strategy") -> "DataFrame":
        """Win shares. A drawn game gives each of its k winners 1/k; an unfinished one, nothing.

        "pooled" gives a strategy with several seats one row, with its share for each seat held.
        """
        check_choice("by", by, get_args(WinsBy))
        seats = range(self._settings.players)
        names = self._settings.names
        if by == "strategy":
            return self._wins(by, self.strategies, self._totals.ratios("strategies"))
        if by == "seat":
            return self._wins(by, seats, self._totals.ratios("seats"))
        if by == "both":
            labels = itertools.product(self.strategies, seats)
            return self._wins_among(["strategy", "seat"], labels, _each_strategy_in_each_seat)
        seats_held = Counter(names)

        def pooled_wins(rows: Rows) -> Iterator[Count]:
            wins = wins_by_strategy(rows)
            for name in seats_held:
                yield Count(wins[[entry == name for entry in names]].sum(axis=0), WIN)

        table = self._wins("strategy", seats_held, self._ratios(pooled_wins))
        table["seats"] = list(seats_held.values())
        table.iloc[:, :3] /= table[["seats"]].to_numpy()
        return table

    @_remembered
    def margins(self) -> "DataFrame":
        """By how many cards each strategy beats the runner-up, in the games that it wins alone."""

        def winning_margins(rows: Rows) -> Iterator[Count]:
            margin = margins(rows)
            return (Count(margin * won, won) for won in wins_by_strategy(rows) == WIN)

        settings = self._settings
        table = {}
        widest = math.inf if settings.variant else len(self.deck) * settings.games_in_match
        for label, ratio in zip(self.strategies, self._ratios(winning_margins), strict=True):
            mean, low, high = ratio.mean()
            table[label] = mean, low, min(high, widest), ratio.whole, self._unfinished.value
        return _frame(table, "strategy", "mean_margin", "wins", "unfinished")

    @_remembered
    def lengths(self, seconds_per_turn: float = SECONDS_PER_TURN) -> "DataFrame":
        """The mean, median and 90th percentile of rounds, of each phase, of turns and minutes."""
        if not (isinstance(seconds_per_turn, numbers.Real) and 0 < seconds_per_turn < math.inf):
            raise input_error(
                "analysis.bad_seconds_per_turn",
                "The seconds per turn must be a finite number above 0, not {given}.",
                given=repr(seconds_per_turn),
            )
        phases = ["short_rounds", "full_rounds"] if self.rules.mode == "full" else []
        table = {}
        for measure in ("rounds", *phases, "turns"):
            table |= self._statistics(measure, functools.partial(_measured, measure))
        for statistic in ("mean", *_QUANTILES):
            table["minutes", statistic] = [
                turns * seconds_per_turn / 60 for turns in table["turns", statistic]
            ]
        table["unfinished", "share"] = self._unfinished.share()
        return _frame(table, ["measure", "statistic"], "value")

    @_remembered
    def distribution(self, measure: Measure = "rounds") -> "DataFrame":
        """The share of games in each of up to 40 ranges, and the part of it that is unfinished."""
        check_choice("measure", measure, get_args(Measure))
        counts = self._histogram(lambda rows: _measured(measure, rows))
        least = min(counts)
        most = max(counts)
        round_widths = (step * 10**power for power in itertools.count() for step in (1, 2, 5))
        width = next(width for width in round_widths if most // width - least // width < _MOST_BINS)
        starts = range(least - least % width, most + 1, width)

        def bins(rows: Rows) -> Any:
            return ((_measured(measure, rows) - starts[0]) // width).astype(np.int8)

        def games_in_bins(rows: Rows) -> Iterator[Count]:
            bin_of_game = bins(rows)
            return (Count(bin_of_game == index) for index in range(len(starts)))

        unfinished = Counter[int]()
        if self._unfinished.part:
            unfinished = self._histogram(lambda rows: bins(rows)[rows["winners"] == 0])
        table = {}
        for index, games in enumerate(self._ratios(games_in_bins)):
            ends = max(starts[index], least), min(starts[index] + width - 1, most)
            table[ends] = *games.share(), unfinished[index] / games.whole
        return _frame(table, ["from", "to"], "share", "unfinished")

    @_remembered
    def eliminations(self) -> "DataFrame":
        """After which round the first, second, ... player has no cards. Empty in a short game."""
        table: dict[Any, Estimate] = {}
        if self.rules.mode == "full":
            for order in range(1, self._settings.players):
                table |= self._elimination(order)
        return _frame(table, ["player_out", "statistic"], "value")

    def _elimination(self, order: int) -> dict[Any, Estimate]:
        def happened(rows: Rows) -> Any:
            return np.count_nonzero(rows["out_after"], axis=0) >= order

        def round_out(rows: Rows) -> Any:
            # A player who is never out has 0, and must be sorted last.
            rounds = np.where(rows["out_after"], rows["out_after"], np.iinfo(np.int32).max)
            return np.sort(rounds, axis=0)[order - 1]

        (games,) = self._ratios(lambda rows: [Count(happened(rows))])
        return self._statistics(order, round_out, happened) | {(order, "share"): games.share()}

    @_remembered
    def ties(self, by: TiesBy | None = None) -> "DataFrame":
        """How often rounds tie and games are drawn; or ties by attribute, or by laps of draws."""
        table: Data
        if by is None:
            (by_turn_order,) = self._ratios(
                lambda rows: [Count(rows["ties_by_turn_order"], rows["tied_rounds"])]
            )
            table = {
                "tied_rounds": (*self._totals.ratio("tied_rounds").rate(), "rounds"),
                "settled_by_turn_order": (*by_turn_order.rate(), "tied rounds"),
                "drawn_games": (*self._totals.ratio("drawn_games").share(), "games"),
                "unfinished": (*self._unfinished.share(), "games"),
            }
            return _frame(table, "measure", "share", "of")
        check_choice("by", by, get_args(TiesBy))
        if by == "attribute":
            ratios = self._ratios(
                lambda rows: (Count(ties, rounds) for rounds, ties in rows["by_attribute"])
            )
            table = {
                attribute: (*ratio.rate(), ratio.whole)
                for attribute, ratio in zip(self.deck.attributes, ratios, strict=True)
                if attribute in self.deck.die
            }
            return _frame(table, by, "share", "rounds")
        ratios = self._ratios(
            lambda rows: (Count(ties, rows["tied_rounds"]) for ties in rows["ties_by_depth"])
        )
        table = {
            f"{depth}+" if depth == DEEPEST_TIE else str(depth): (*ratio.rate(), ratio.part)
            for depth, ratio in enumerate(ratios)
        }
        return _frame(table, by, "share", "ties")

    @_remembered
    def unfolding(self) -> "DataFrame":
        """Lead changes, turns with a real choice, and short games that end with a player alone."""
        lead_changes, real_choices, alone = self._ratios(
            lambda rows: [
                Count(rows["lead_changes"]),
                Count(rows["decisions"], rows["turns"]),
                Count(rows["last_round_alone"]),
            ]
        )
        table = {
            "lead_changes": (*lead_changes.mean(), "per game"),
            "real_choices": (*real_choices.rate(), "share of turns"),
            "last_round_alone": (*alone.share(), "share of games"),
            "unfinished": (*self._unfinished.share(), "share of games"),
        }
        return _frame(table, "measure", "value", "unit")

    @_remembered
    def leader_chances(self) -> "DataFrame":
        """The win share of the one player with the highest score after a round, if play goes on."""
        longest = max(self._totals.others["lengths"])
        reached = [checkpoint for checkpoint in CHECKPOINTS if checkpoint < longest]

        def leaders(rows: Rows) -> Iterator[tuple[Any, ByGame]]:
            wins = wins_by_seat(rows)
            for checkpoint, in_front in zip(reached, rows["in_front"], strict=False):
                leaders_wins = sum(won * (in_front == seat) for seat, won in enumerate(wins))
                yield leaders_wins, (in_front != NOBODY) & (rows["rounds"] > checkpoint)

        return self._wins_among("after_round", reached, leaders)

    def _wins(self, index: str, labels: Iterable[object], ratios: list[Ratio]) -> "DataFrame":
        table = {label: wins.share() for label, wins in zip(labels, ratios, strict=True)}
        return _frame(table, index, "win_share").assign(
            games=self._totals.games, unfinished=self._unfinished.value
        )

    def _wins_among(
        self,
        index: str | list[str],
        labels: Iterable[object],
        select: Callable[[Rows], Iterable[tuple[ByGame, ByGame]]],
    ) -> "DataFrame":
        """For each label, `select` gives the wins, and which games count. Some may have none."""

        def counts(rows: Rows) -> Iterator[Count]:
            is_unfinished = rows["winners"] == 0
            for wins, is_counted in select(rows):
                yield Count(wins * is_counted, is_counted * np.int8(WIN))
                yield Count(is_unfinished & is_counted, is_counted)

        ratios = self._ratios(counts)
        table = {
            label: (*wins.share(), unfinished.whole, unfinished.value)
            for label, wins, unfinished in zip(labels, ratios[::2], ratios[1::2], strict=True)
            if wins.whole
        }
        return _frame(table, index, "win_share", "games", "unfinished")

    # Sums over the games. They take one part at a time, so memory stays flat.

    def _kept(self) -> Iterator[Rows]:
        """The games, in parts of whole deals. All the parts but the last are of one size."""
        if not self._parts:
            raise input_error(
                "analysis.games_not_kept",
                "This needs a row for each game, which an estimate lacks, and so does a run with "
                "{keep_games=False}. Use the finished result of a run without that, or with "
                "{out=}.",
            )
        if isinstance(self._parts, list) and len(self._parts) > 1:
            self._parts = [joined(self._parts)]  # Chunks in memory are quicker to use as one.
        return iter(self._parts)

    def _ratios(self, count: Callable[[Rows], Iterable[Count]]) -> list[Ratio]:
        def totals_of(rows: Rows) -> Totals:
            check_cancelled()
            counts = {"counted": count(rows)}
            return Totals.of(counts, len(rows["rounds"]), self._settings.games_per_deal)

        return functools.reduce(operator.add, map(totals_of, self._kept())).ratios("counted")

    def _histogram(self, values: Callable[[Rows], ByGame]) -> Counter[int]:
        return sum(map(histogram, map(values, self._kept())), Counter())

    def _statistics(
        self,
        label: object,
        values: Callable[[Rows], ByGame],
        among: Callable[[Rows], Any] = lambda rows: True,
    ) -> dict[Any, Estimate]:
        """The mean and the quantiles, by (label, statistic), of the games that `among` marks.

        A quantile has Woodruff's interval: that of the share of games below it, read back as
        values. Each end gains half a unit, as a whole number stands for all that rounds to it.
        """
        counts = self._histogram(lambda rows: values(rows)[among(rows)])
        if not counts:
            unknown = Estimate(math.nan, 0.0, math.inf)
            return {(label, statistic): unknown for statistic in ("mean", *_QUANTILES)}
        quantiles = {name: quantile(counts, fraction) for name, fraction in _QUANTILES.items()}

        def sums(rows: Rows) -> Iterator[Count]:
            column = values(rows)
            is_counted = among(rows)
            yield Count(column * is_counted, is_counted)
            for value in quantiles.values():
                yield Count((column < value) & is_counted, is_counted)
                yield Count((column <= value) & is_counted, is_counted)

        total, *sides = self._ratios(sums)
        widths = [high - low for _, low, high in map(Ratio.share, sides)]
        table = {(label, "mean"): total.mean()}
        for name, below, up_to in zip(_QUANTILES, widths[::2], widths[1::2], strict=True):
            # A deal more at each end makes up for reading between so few values.
            margin = max(below, up_to) / 2 + 1 / total.deals
            low = _QUANTILES[name] - margin
            high = _QUANTILES[name] + margin
            table[label, name] = Estimate(
                quantiles[name],
                max(0.0, math.floor(quantile(counts, low)) - 0.5) if low > 0 else 0.0,
                math.ceil(quantile(counts, high)) + 0.5 if high < 1 else math.inf,
            )
        return table

    # Storing.

    def _closing_files(self, games_per_part: int, checksums: dict[str, str]) -> Files:
        from .storage.metadata import Metadata, closing_files

        tables = {
            "win share by strategy": self.win_rates(),
            "win share by seat": self.win_rates("seat"),
            "win share by strategy and seat": self.win_rates("both"),
            "mean winning margin (cards)": self.margins(),
            "game length": self.lengths(SECONDS_PER_TURN).rename(
                {"minutes": f"minutes at {SECONDS_PER_TURN} s a turn"}
            ),
            "rounds until a player is out": self.eliminations(),
            "share of ties and draws": self.ties(),
            "share of rounds tied, by attribute": self.ties("attribute"),
            "share of ties, by depth": self.ties("depth"),
            "how games unfold": self.unfolding(),
            "win share of the player in front, by round": self.leader_chances(),
        }
        stored = Metadata("run", self._settings, self._totals.games, checksums, games_per_part)
        return closing_files(stored, tables)


def _frame(table: dict[Any, Any], index: str | list[str], figure: str, *others: str) -> "DataFrame":
    """`table` has for each label a figure, its two ends, and a value for each other column."""
    import pandas as pd

    labels = list(table)
    return pd.DataFrame(
        map(list, table.values()),
        pd.Index(labels, name=index)
        if isinstance(index, str)
        else pd.MultiIndex.from_tuples(labels, names=index),
        [figure, "low", "high", *others],
    )


def _each_strategy_in_each_seat(rows: Rows) -> Iterator[tuple[ByGame, ByGame]]:
    wins = wins_by_seat(rows)
    for strategy, seat in itertools.product(range(len(wins)), repeat=2):
        yield wins[seat], rows["seating"][seat] == strategy


def _measured(measure: str, rows: Rows) -> ByGame:
    if measure == "full_rounds":
        return rows["rounds"] - rows["short_rounds"]
    return margins(rows) if measure == "margin" else rows[measure]


def check_storable(settings: Settings) -> None:
    if settings.start:
        raise input_error(
            "position.not_stored",
            "Games with a given start cannot be stored as a run. Keep their table with "
            "results.games.to_parquet().",
        )
