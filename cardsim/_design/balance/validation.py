"""Playing an edited deck beside the original, at three tables."""

from typing import NamedTuple

from cardsim._design.balance.allowed_edits import AllowedEdits
from cardsim._design.balance.constraints import GUARDS
from cardsim._design.measuring import lineups
from cardsim._design.measuring.changes import changes_between
from cardsim._design.measuring.measures import (
    Change,
    Measure,
    card_measures,
    measures_of,
    skill_of,
    spread_of,
)
from cardsim._design.measuring.run_totals import play_totals
from cardsim._game.deck import Deck
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

_OTHER_CHECKS = 0.5  # Their share of the main check's games.


class Validation(NamedTuple):
    plan: Plan
    games: int
    changes: dict[str, Change]


_Measured = tuple[dict[str, Measure], list[Measure]]


class Validator:
    """The tables are the plan's, one with a second strategy, and one of a second size."""

    def __init__(self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int) -> None:
        self._runner, self._plan, self._counted = runner, plan, allowed.counted
        fewer = max(lineups.FEWEST_GAMES, int(games * _OTHER_CHECKS))
        second = "greedy" if plan.names[0] != "greedy" else lineups.JUDGE
        self._tables = [(plan, games), (lineups.reseated(plan, second), fewer)]
        for players in (4, 3) if plan.players == 2 else (2,):
            if lineups.seats_enough(plan, players):
                self._tables.append((lineups.reseated(plan, plan.strategies[:2], players), fewer))
                break
        # The second strategy's table has the same size, and so the same reward for skill.
        self._each = sum(
            count * (1 if index == 1 else 2) for index, (_, count) in enumerate(self._tables)
        )
        runner.expect(2 * self._each)
        self._played: dict[Deck, list[_Measured]] = {}

    def check(self, deck: Deck) -> tuple[list[Validation], tuple[list[Measure], list[Measure]]]:
        """Also gives each card's effect before and after."""
        if deck == self._plan.deck and not self._played:
            self._runner.expect(-self._each)  # There is no second deck to play.
        for each in (self._plan.deck, deck):
            if each not in self._played:
                self._runner.expect(self._each * (len(self._played) > 1))
                self._played[each] = [self._measured(each, i) for i in range(len(self._tables))]
        before, after = self._played[self._plan.deck], self._played[deck]
        checks = [
            Validation(plan, games, changes_between(old, new))
            for (plan, games), (old, _), (new, _) in zip(self._tables, before, after, strict=True)
        ]
        return checks, (before[0][1], after[0][1])

    def _measured(self, deck: Deck, index: int) -> _Measured:
        table, games = self._tables[index]
        plan = lineups.with_deck(table, deck)
        played = play_totals(self._runner, plan, games)
        found = measures_of(plan, played) | {"spread": spread_of(plan, played, self._counted)}
        if index != 1:
            skilled = lineups.skill_plan(plan)
            found["skill"] = skill_of(
                skilled, play_totals(self._runner, skilled, games, of_cards=False)
            )
        kept = {name: found[name] for name in ("spread", *GUARDS, "minutes") if name in found}
        return kept, card_measures(plan, played)
