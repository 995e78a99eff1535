"""`cardsim.fit`: a few sets of rules that meet a designer's goals, and how each plays."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cardsim._common import Data, Message, PathLike, in_language, input_error, whole_number
from cardsim._deck_io import save_description
from cardsim._document import (
    Bullets,
    Cell,
    Command,
    Document,
    Result,
    Row,
    Table,
    checked_path,
    frame,
    plain_data,
    with_codes,
)
from cardsim._game import MIN_PLAYERS, Deck, Intent, Rules, intent_of, with_intent
from cardsim._measure import MINUTES, ROUNDS, UNFINISHED, Goal, Trials
from cardsim._requests import FitRequest, Locks, flags_of
from cardsim._running import Plan, Runner, describe_deck, job
from cardsim._strategies import as_lineup

from .. import tables
from ..phrases import about_match, describe_goals, doubts, past, players_listed, side_effects
from .options import MOST_OPTIONS, Option, find_options, table_data

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "met": Message("fit.option_meets", "Option {number} meets your goals:"),
    "unclear": Message("fit.option_unclear", "Option {number} may just meet your goals:"),
    "missed": Message("fit.option_misses", "Option {number} misses your goals:"),
}


@dataclass(repr=False, eq=False)
class Fit(Result):
    """What `cardsim.fit` found: a few options, numbered from 1, the best first."""

    _plan: Plan
    _asked: Intent
    _goals: list[Goal]
    _now: Trials
    _options: list[Option]
    _written: Path | None = None

    def options(self) -> "pd.DataFrame":
        """A row for each option at each size of table, with its figures and its switches."""
        rows = [
            {"option": number, "meets_goals": option.verdict == "met", "cards": option.cards}
            | {"players": players}
            | {goal.metric.name: goal.metric.of(trial).value for goal in self._goals}
            | vars(trial.plan.rules)
            for number, option in enumerate(self._options, 1)
            for players, trial in option.trials.items()
        ]
        return frame(rows).set_index(["option", "players"])

    def rules(self, players: int, option: int = 1) -> Rules:
        """An option's rules for so many players, to give to any function as `rules=`."""
        by_table = self._option(option).rules
        what = Message("common.number_of_players", "The number of players")
        return by_table[whole_number(what, players, min(by_table), max(by_table))]

    def save(self, path: PathLike, option: int = 1) -> Path:
        """Write a new .toml description of the deck, with the goals and an option's rules."""
        with in_language(self._language):
            deck = self._plan.deck
            chosen = self._option(option)
            path = _checked_path(deck, path)
            ruled = with_intent(chosen.ruled(deck), chosen.new_size)
            save_description(deck._origin.path, deck._origin.choices, ruled, path)
        self._written = path
        return path

    def summary(self) -> Data:
        """Everything, as `cardsim fit --json` gives it."""
        options = [
            option.data() | {"costs": self._costs(option), "command": self._command(option)}
            for option in self._options
        ]
        return plain_data(
            {
                **tables.settings_data(self._plan, self._fewest_games()),
                "goals": intent_of(self._plan.deck).goals_data(),
                **with_codes([self._outcome()], "findings", "finding_codes"),
                "now": [table_data(trial) for trial in self._now.values()],
                "options": options,
                "out": self._written,
            }
        )

    def _option(self, number: int) -> Option:
        what = Message("The option")
        return self._options[whole_number(what, number, 1, len(self._options)) - 1]

    def _fewest_games(self) -> int:
        return min(
            trial.totals.games for option in self._options for trial in option.trials.values()
        )

    def _command(self, option: Option) -> str | None:
        asked = option.new_size.over(self._asked)
        if asked.timed:  # Those games were played by the old rules.
            asked = replace(asked, seconds_per_turn=intent_of(self._plan.deck).pace)
        flags = asked.flags()
        return tables.report_command(self._plan, *flags, rules=option.rules)

    def _outcome(self) -> Message:
        best = self._options[0]
        if best.verdict != "met" and not any(goal.is_own for goal in self._goals):
            return Message(
                "fit.best_for_its_price",
                "Option 1 does the most with the fewest changes, but is not within all the usual "
                "limits.",
            )
        if best.verdict == "missed":
            return Message(
                "fit.none_meets",
                "None of the rules tried meets your goals. Option 1 comes nearest.",
            )
        if best.verdict == "unclear":
            return Message(
                "fit.none_surely_meets",
                "None of the rules tried is shown to meet your goals. Option 1 comes nearest.",
            )
        if not best.changes:
            return Message("fit.already_met", "Your rules already meet your goals.")
        return Message(
            "fit.found",
            "{count} set of rules meets your goals.",
            "{count} sets of rules meet your goals. The best is first.",
            count=len(self._options),
        )

    def _costs(self, option: Option) -> list[Message]:
        costs = []
        for goal in sorted(self._goals, key=lambda goal: not goal.is_own):
            miss = Message(
                "fit.past_usual_limit", "Past a usual limit: with {tables}, {condition}."
            )
            if goal.is_own:
                miss = Message("fit.missed", "Goal missed: with {tables}, {condition}.")
            for end, sizes in goal.tables_where("missed", option.trials).items():
                costs.append(
                    miss.with_values(tables=players_listed(sizes), condition=past(goal, end))
                )
            if goal.is_own:
                costs += (headline for headline, _ in doubts(goal, option.trials))
        if option.changes:
            aims = [goal for goal in self._goals if goal.is_own]
            costs.append(side_effects(self._now, option.trials, self._goals, aims))
        if any(trial.plan.deck != self._plan.deck for trial in option.trials.values()):
            costs.append(
                Message(
                    "fit.after_edits",
                    "These figures are for the deck after the edits that `balance` begins with.",
                    in_workbench="These figures hold once you have accepted the suggestions.",
                )
            )
        return costs

    def _table(self, trials: Trials) -> Table:
        rules = [trial.plan.rules for trial in trials.values()]
        shown = [MINUTES] + [
            goal.metric
            for goal in self._goals
            if goal.metric not in (MINUTES, ROUNDS, UNFINISHED) and goal.metric.matters_under(rules)
        ]
        rows: list[Row] = []
        for players, trial in trials.items():
            rows.append({Message("fit.players", "Players"): players})
            for metric in shown:
                figure = metric.brief(trial)
                mark = "*" if metric.name in table_data(trial)["past_limits"] else " "
                rows[-1][metric.heading] = Cell(f"{figure}{mark}", figure.value)
        return Table(rows)

    def _document(self) -> Document:
        blocks: Document = [
            [describe_deck(self._plan), describe_goals(self._plan)],
            self._outcome(),
        ]
        if self._now and self._options[0].changes:
            blocks += [Message("fit.as_it_is", "As the game is now:"), self._table(self._now)]
        for number, option in enumerate(self._options, 1):
            changes = option.changes or [Message("Keep the rules as they are.")]
            remarks: Document = [*self._costs(option)]
            if line := self._command(option):
                remarks += [Message("fit.look", "For a full report on these rules:"), Command(line)]
            heading = _HEADINGS[option.verdict].with_values(number=number)
            blocks += [[heading, Bullets(changes)], self._table(option.trials), remarks]
        return [*blocks, self._footnotes()]

    def _footnotes(self) -> Document:
        key = Message(
            "fit.key",
            "A figure marked * is surely past your goal or a usual limit. The seat gap is the "
            "best seat's wins less the worst's, as a part of a fair share. Skill is a skilled "
            "player's lead over a fair share against random play, in points. A comeback is a "
            "win by someone who was not in front halfway, and a game is open late if that happens "
            "in its last quarter. Choices are the turns that have more than one legal move.",
        )
        games = Message(
            "fit.games",
            "Each row is from at least {count:,} games on deals that the search never saw, "
            "with {seated}, seed {seed}.",
            count=self._fewest_games(),
            seated=tables.describe_table(self._plan.names, with_size=False),
            seed=self._plan.seed,
        )
        written = Message(
            "fit.written",
            "Wrote {path}, with your goals and the rules. Give it to any command as the deck.",
            path=self._written,
        )
        return [about_match(self._options[0].rules), key, games, written if self._written else None]


@job(FitRequest)
def fit(runner: Runner, request: FitRequest) -> Fit:
    """Find the simplest rules that meet your goals at each size of table."""
    asked = Intent.of(
        **request.goals(), **{name: getattr(request, name) for name in flags_of(Locks)}
    )
    # At the smallest table, since one of those wanted may need smaller hands.
    players = max(MIN_PLAYERS, len(as_lineup(request.strategies)))
    plan = tables.plan_for(request, players, tables.intended(request.deck, asked))
    games = None if request.games is None else tables.trial_games(plan, request.games)
    path = None if request.out is None else _checked_path(plan.deck, request.out)
    option = whole_number(Message("The option"), request.option, 1, MOST_OPTIONS)

    options = list(itertools.islice(find_options(runner, plan, games), MOST_OPTIONS))
    now = tables.play_tables(runner, tables.at_tables(plan, tables.tables_meant(plan)), games)
    result = Fit(plan, asked, tables.goals_of(plan), now, options)
    if path is not None:
        runner.storing(result)
        result.save(path, option)
    return result


def _checked_path(deck: Deck, given: object) -> Path:
    path = checked_path(given, ".toml")
    if not deck._history.follows_file:
        raise input_error(
            "fit.no_deck_file",
            "A description points to a deck file, and this deck has none. Save the deck to a file "
            "first, and give that.",
        )
    return path
