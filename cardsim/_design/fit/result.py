"""What `fit` returns: a few sets of rules, and how each plays."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cardsim._common.blocks import Account, Block, Columns
from cardsim._common.errors import in_language, input_error, whole_number
from cardsim._common.files import check_new_file
from cardsim._common.formatting import BRIEF, figure
from cardsim._common.messages import Message, json_text
from cardsim._deck_io.intent import Intent, Span, intent_of, with_intent
from cardsim._deck_io.writing import save_description
from cardsim._design.fit.search import price
from cardsim._design.judging.commands import command
from cardsim._design.judging.limits import DURATION, Limit
from cardsim._design.judging.phrases import goals_told, players_listed, rules_told
from cardsim._design.judging.side_effects import Trials, side_effects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.plain_data import estimate_data, finite, frame, messages_data
from cardsim._game.deck import Deck
from cardsim._game.rules import Overrides, Rules, overrides_between
from cardsim._running.plan import Plan, describe_deck

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "minutes": Message("fit.minutes", "Minutes"),
    "seat_gap": Message("fit.seat_gap", "Seat gap"),
    "skill_lead": Message("fit.skill_lead", "Skill"),
    "child_wins": Message("fit.child_wins", "Child wins"),
    "tied_rounds": Message("fit.tied_rounds", "Tied rounds"),
    "drawn_games": Message("fit.drawn_games", "Drawn games"),
    "comebacks": Message("fit.comebacks", "Comebacks"),
}
_VERDICTS = {
    "met": Message("fit.option_meets", "Option {number} meets your goals:"),
    "unclear": Message("fit.option_unclear", "Option {number} may just meet your goals:"),
    "missed": Message("fit.option_misses", "Option {number} misses your goals:"),
}


class Option(NamedTuple):
    trials: Trials
    complexity: float
    limits: Sequence[Limit]

    @property
    def rules(self) -> dict[int, Rules]:
        return {players: trial.plan.rules for players, trial in self.trials.items()}

    @property
    def cards(self) -> int:
        return len(next(iter(self.trials.values())).plan.deck)

    def tables(self, limit: Limit, verdict: str) -> list[int]:
        return [n for n, trial in self.trials.items() if limit.verdict(trial) == verdict]

    @property
    def verdict(self) -> str:
        found = {g.verdict(t) for g in self.limits if g.is_goal for t in self.trials.values()}
        return next((each for each in ("missed", "unclear") if each in found), "met")

    @property
    def rank(self) -> tuple[int, float]:
        cost = sum(price(trial, self.limits) for trial in self.trials.values()) + self.complexity
        return list(_VERDICTS).index(self.verdict), cost


def checked_description_path(deck: Deck, path: Path) -> Path:
    if path.suffix.lower() != ".toml":
        raise input_error(
            "fit.not_toml",
            "The rules are saved as a deck description, so the name must end in .toml, unlike "
            "{path}.",
            path=str(path),
        )
    if not deck._history.follows_file:
        raise input_error(
            "fit.no_deck_file",
            "A description points to a deck file, and this deck has none. Save the deck to a file "
            "first, and give that.",
        )
    check_new_file(path)
    return path


class Fit(Account):
    """What `cardsim.fit` found: a few options, numbered from 1, the best first."""

    def __init__(
        self, plan: Plan, asked: Intent, limits: list[Limit], now: Trials, options: list[Option]
    ) -> None:
        self._plan, self._asked, self._limits, self._now = plan, asked, limits, now
        ranked = sorted(options, key=lambda each: each.rank)
        # Beside one that meets the goals, one that misses them is no option.
        self._options = [e for e in ranked if ranked[0].verdict != "met" or e.verdict == "met"]
        self._written: Path | None = None

    def options(self) -> "pd.DataFrame":
        """A row for each option at each size of table, with its figures and its switches."""
        rows = [
            {"option": number, "meets_goals": option["meets_goals"], "cards": option["cards"]}
            | {"players": table["players"]}
            | {name: its["value"] for name, its in table["figures"].items()}
            | table["rules"]
            for number, option in enumerate(self.summary()["options"], 1)
            for table in option["tables"]
        ]
        return frame(rows).set_index(["option", "players"])

    def rules(self, players: int, option: int = 1) -> Rules:
        """An option's rules for so many players, to give to any function as `rules=`."""
        found = self._option(option).rules
        what = Message("common.number_of_players", "The number of players")
        return found[whole_number(what, players, min(found), max(found))]

    def save(self, path: str | os.PathLike[str], option: int = 1) -> Path:
        """Write a new .toml description of the deck, with the goals and an option's rules."""
        with in_language(self._language):
            deck, chosen = self._plan.deck, self._option(option)
            path = checked_description_path(deck, Path(path))
            house = {players: deck._rules_for(players) for players in chosen.rules}
            ruled = deck._with_overrides(overrides_between(house, chosen.rules))
            ruled = with_intent(ruled, self._size_of(chosen))
            save_description(deck._origin.path, deck._origin.choices, ruled, path)
        self._written = path
        return path

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim fit --json` gives it."""
        games = min(trial.play.games for each in self._options for trial in each.trials.values())
        intent = intent_of(self._plan.deck)
        return {
            **lineups.settings_data(self._plan, games),
            "goals": intent.goals_data(),
            **messages_data([self._outcome()], "findings", "finding_codes"),
            "now": self._tables_data(self._now),
            "options": [
                {
                    "meets_goals": each.verdict == "met",
                    "verdict": each.verdict,
                    "cards": each.cards,
                    "switches": self._overrides(each).settings,
                    "tables": self._tables_data(each.trials),
                    "costs": [*map(json_text, self._costs(each))],
                    "command": self._command(each),
                }
                for each in self._options
            ],
            "out": None if self._written is None else str(self._written),
        }

    def _option(self, number: int) -> Option:
        return self._options[
            whole_number(Message("fit.number", "The option"), number, 1, len(self._options)) - 1
        ]

    def _size_of(self, option: Option) -> Intent:
        is_own = option.cards == len(self._plan.deck)
        return Intent() if is_own else Intent(cards=Span(option.cards, option.cards))

    def _before(self, option: Option) -> dict[int, Rules]:
        return {players: self._plan.rules_for(players) for players in option.trials}

    def _overrides(self, option: Option) -> Overrides:
        return overrides_between(self._before(option), option.rules)

    def _tables_data(self, trials: Trials) -> list[dict[str, Any]]:
        return [
            {
                "players": players,
                "rules": dict(vars(trial.plan.rules)),
                "minutes": finite(trial.figure("minutes").value),
                "games": trial.play.games,
                "figures": {
                    limit.name: estimate_data(limit.figure(trial))
                    for limit in (DURATION, *self._limits)
                },
                "past_limits": [e.name for e in self._limits if e.verdict(trial) == "missed"],
            }
            for players, trial in trials.items()
        ]

    def _command(self, option: Option) -> str | None:
        flags = self._size_of(option).over(self._asked).flags()
        return command("report", self._plan, *flags, rules=option.rules)

    def _outcome(self) -> Message:
        best = self._options[0]
        if best.verdict != "met":
            return (
                Message(
                    "fit.none_meets",
                    "None of the rules tried meets your goals. Option 1 comes nearest.",
                )
                if best.verdict == "missed"
                else Message(
                    "fit.none_surely_meets",
                    "None of the rules tried is shown to meet your goals. Option 1 comes nearest.",
                )
            )
        if self._is_as_now(best):
            return Message("fit.already_met", "Your rules already meet your goals.")
        return Message(
            "fit.found",
            "{count} set of rules meets your goals.",
            "{count} sets of rules meet your goals. The best is first.",
            count=len(self._options),
        )

    def _is_as_now(self, option: Option) -> bool:
        return option.rules == self._before(option) and option.cards == len(self._plan.deck)

    def _costs(self, option: Option) -> list[Message]:
        found = []
        for limit in sorted(self._limits, key=lambda each: not each.is_goal):
            if tables := option.tables(limit, "missed"):
                wording = (
                    Message("fit.missed", "Goal missed: with {tables}, {condition}.")
                    if limit.is_goal
                    else Message(
                        "fit.past_usual_limit", "Past a usual limit: with {tables}, {condition}."
                    )
                )
                found.append(
                    wording.with_values(tables=players_listed(tables), condition=limit.described)
                )
            if limit.is_goal and (tables := option.tables(limit, "unclear")):
                listed = players_listed(tables)
                found.append(
                    Message(
                        "report.too_close_to_call",
                        "With {tables}, it is too close to call whether {condition}.",
                        tables=listed,
                        condition=limit.described,
                    )
                )
        if self._is_as_now(option):
            return found
        aims = [each.name for each in self._limits if each.is_goal]
        return [*found, side_effects(self._now, option.trials, self._limits, aims)]

    def _columns(self, trials: Trials) -> Columns:
        limits = {each.name: each for each in (DURATION, *self._limits)}
        shown = [limits[name] for name in _HEADINGS if name in limits]
        rows = [
            [
                str(code)
                for code in (Message("fit.players", "Players"), *(_HEADINGS[e.name] for e in shown))
            ]
        ]
        for players, trial in trials.items():
            past = {each.name for each in self._limits if each.verdict(trial) == "missed"}
            cells = [
                figure(each.figure(trial).value, each.unit, decimals=BRIEF)
                + ("*" if each.name in past else " ")
                for each in shown
            ]
            rows.append([str(players), *cells])
        return Columns(rows, range(len(rows[0])))

    def _blocks(self) -> list[Block]:
        goals = goals_told(intent_of(self._plan.deck))
        blocks: list[Block] = [[describe_deck(self._plan), goals], [self._outcome()]]
        if self._now and not self._is_as_now(self._options[0]):
            blocks += [[Message("fit.as_it_is", "As the game is now:")], self._columns(self._now)]
        for number, option in enumerate(self._options, 1):
            changes = rules_told(self._before(option), option.rules)
            if option.cards != len(self._plan.deck):
                changes.insert(
                    0,
                    Message(
                        "fit.resize",
                        "Make the deck {count} cards. Here copies were added or cut evenly; "
                        "cardsim balance with {cards=} chooses which.",
                        count=option.cards,
                    ),
                )
            heading = _VERDICTS[option.verdict].with_values(number=number)
            lines = [
                f"- {each}"
                for each in changes or [Message("fit.no_change", "Keep the rules as they are.")]
            ]
            blocks += [[heading, *lines], self._columns(option.trials)]
            lines = [*map(str, self._costs(option))]
            if line := self._command(option):
                lines += [str(Message("fit.look", "For a full report on these rules:")), line]
            blocks.append(lines)
        seated, games = lineups.describe_strategies(self._plan), self.summary()["games"]
        ending = [
            Message(
                "fit.key",
                "A figure marked * is surely past your goal or a usual limit. The seat gap is the "
                "best seat's wins less the worst's, as a part of a fair share. Skill is a skilled "
                "player's lead over a fair share against random play, in points. A comeback is a "
                "win by someone who was not in front halfway.",
            ),
            Message(
                "fit.games",
                "Each row is from at least {count:,} games on deals that the search never saw, "
                "with {seated}, seed {seed}.",
                count=games,
                seated=seated,
                seed=self._plan.seed,
            ),
        ]
        if self._written:
            ending.append(
                Message(
                    "fit.written",
                    "Wrote {path}, with your goals and the rules. Give it to any command as the "
                    "deck.",
                    path=str(self._written),
                )
            )
        return [*blocks, ending]
