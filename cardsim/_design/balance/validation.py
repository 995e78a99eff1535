"""Playing an edited deck beside the original, at three tables, and judging what the edits did."""

from collections.abc import Sequence
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design.balance.allowed_edits import COPIES, AllowedEdits
from cardsim._design.balance.constraints import GUARDS, Targets, broken
from cardsim._design.balance.evenness import KEPT_GAP, LEAST_GAP
from cardsim._design.effects.result import CardEffects
from cardsim._design.measuring import lineups
from cardsim._design.measuring.card_measures import AgainstTiers, card_measures, spreads_of
from cardsim._design.measuring.changes import changes_between
from cardsim._design.measuring.measures import Change, Measure, change, measures_of, skill_of
from cardsim._design.measuring.run_totals import play_totals
from cardsim._design.pages.change import Side
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

# A spread under a fifth of a point is not worth a designer's time.
EVEN_ENOUGH = 0.002
_OTHER_CHECKS = 0.5  # Their share of the main check's games.
_GAP_SLACK = 0.8  # The search aims at its bound, and must not be thrown out for a near miss.
_WORSENED = {
    "tied_rounds": Message("balance.worse_ties", "tied rounds"),
    "skill": Message("balance.worse_skill", "skill"),
    "rounds": Message("balance.worse_rounds", "rounds in a game"),
    "spread": Message("balance.worse_spread", "spread of card effects"),
    "gaps": Message("balance.worse_gaps", "the gaps between tiers"),
    "fine": Message("balance.worse_card", "a card that was fine"),
}


class Validation(NamedTuple):
    plan: Plan
    games: int
    changes: dict[str, Change]

    @property
    def spread(self) -> Change:
        """Within tiers, if there are any."""
        return self.changes.get("tier_spread") or self.changes["spread"]


class Measured(NamedTuple):
    """Cards are by their design in the original deck."""

    figures: dict[str, Measure]
    effects: dict[int, Measure]
    against_tiers: dict[int, Measure]
    gaps: dict[str, Measure]
    side: Side


def other_tables(plan: Plan, allowed: AllowedEdits) -> list[Plan]:
    """One with a second strategy and, if the deck allows, one of a second size."""
    tables = [lineups.reseated(plan, "greedy" if plan.names[0] != "greedy" else lineups.JUDGE)]
    can_shrink = (allowed.parts == COPIES).any()
    smallest = min(len(plan.deck), allowed.size.low if can_shrink else len(plan.deck))
    for players in (4, 3) if plan.players == 2 else (2,):
        if players * plan.rules_for(players).hand_size <= smallest:
            return [
                *tables,
                lineups.made_brief(lineups.reseated(plan, plan.strategies[:2], players)),
            ]
    return tables


class Validator:
    def __init__(
        self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int, tolerance: float
    ) -> None:
        self._runner, self._allowed, self._tolerance = runner, allowed, tolerance
        fewer = max(lineups.FEWEST_GAMES, int(games * _OTHER_CHECKS))
        self._tables = [(plan, games), *((each, fewer) for each in other_tables(plan, allowed))]
        # The second strategy's table has the same size, and so the same reward for skill.
        self._each = sum(
            count * (1 if index == 1 else 2) for index, (_, count) in enumerate(self._tables)
        )
        runner.expect(2 * self._each)
        self._played: dict[frozenset[int], list[Measured]] = {}

    def close(self) -> None:
        """For the progress bar, if there was no second deck to play."""
        self._runner.expect(-self._each * max(0, 2 - len(self._played)))
        self._runner.advance(0)

    def measured(self, edits: Sequence[int]) -> list[Measured]:
        """At each table."""
        if frozenset(edits) not in self._played:
            self._runner.expect(self._each * (len(self._played) > 1))
            self._played[frozenset(edits)] = [
                self._measured(edits, n) for n in range(len(self._tables))
            ]
        return self._played[frozenset(edits)]

    def checks(self, before: Sequence[int], after: Sequence[int]) -> list[Validation]:
        sides = zip(self._tables, self.measured(before), self.measured(after), strict=True)
        return [
            Validation(*table, changes_between(old.figures, new.figures))
            for table, old, new in sides
        ]

    def _measured(self, edits: Sequence[int], index: int) -> Measured:
        (table, games), allowed = self._tables[index], self._allowed
        plan = lineups.with_deck(table, allowed.applied(edits))
        played = play_totals(self._runner, plan, games)
        remaining = allowed.table(edits)[:, COPIES].nonzero()[0].tolist()
        found = measures_of(plan, played)
        if index != 1:
            skilled = lineups.skill_plan(plan)
            found["skill"] = skill_of(
                skilled, play_totals(self._runner, skilled, games, of_cards=False)
            )
        by_tier = AgainstTiers(plan, played, allowed.counted[remaining])
        gaps = {
            f"lead of {plan.deck.tiers[high]}": gap for (_, high), gap in by_tier.gaps().items()
        }
        figures = spreads_of(plan, played, allowed.counted[remaining]) | (
            gaps if index == 0 else {}
        )
        figures |= {name: found[name] for name in (*GUARDS, "minutes") if name in found}
        effects = dict(zip(remaining, card_measures(plan, played), strict=True))
        own = dict(zip(remaining, by_tier.cards(), strict=True)) if plan.deck.tiers else effects
        side = Side(CardEffects(plan, played, self._tolerance), allowed.counted[remaining].tolist())
        return Measured(figures, effects, own, gaps, side)

    def spoiled(self, required: list[int], chosen: list[int]) -> list[int]:
        """The designs that were fine, and that the chosen edits have made uneven."""
        before, after = (
            self.measured(each)[0].against_tiers for each in (required, required + chosen)
        )
        return [
            design
            for design, new in after.items()
            if self._allowed.is_gentle
            and self._allowed.counted[design]
            and abs(before[design].estimate.value) <= self._tolerance < abs(new.estimate.value)
            and change(before[design], new).verdict(len(after)) in ("higher", "lower")
        ]

    def _gap_changes(self, required: list[int], chosen: list[int]) -> list[Change]:
        before, after = (self.measured(each)[0].gaps for each in (required, required + chosen))
        return list(changes_between(before, after).values())

    def harm(
        self, required: list[int], chosen: list[int], targets: Targets, strictly: bool = False
    ) -> Message | None:
        """What the chosen edits made worse. Unless `strictly`, lesser tables need more proof."""
        for index, check in enumerate(self.checks(required, required + chosen)):
            worse = broken(check.changes, targets, surely=index > 0 and not strictly)
            worse += ["spread"] * (check.spread.interval().low > EVEN_ENOUGH)
            if index == 0:
                worse += ["fine"] * bool(self.spoiled(required, chosen))
                worse += ["gaps"] * any(map(_has_closed, self._gap_changes(required, chosen)))
            if worse:
                table, measures = (
                    lineups.describe_table(check.plan),
                    [_WORSENED[n] for n in worse],
                )
                return Message(
                    "balance.edits_did_harm",
                    "Change nothing. The best edits found were dropped, as on fresh deals "
                    "({table}) they worsened {measures:and}.",
                    table=table,
                    measures=measures,
                )
        return None

    def has_gain(self, required: list[int], chosen: list[int], targets: Targets) -> bool:
        check = self.checks(required, required + chosen)[0]
        gains = [check.spread.interval().high < 0]
        for gap in self._gap_changes(required, chosen):
            gains.append(gap.before.estimate.value < LEAST_GAP and gap.interval().low > 0)
        for name, target in zip(("tied_rounds", "rounds"), targets, strict=True):
            if target is not None:
                _, low, high = check.changes[name].interval()
                gains.append(
                    low > 0 if target > check.changes[name].before.estimate.value else high < 0
                )
        return any(gains)


def _has_closed(gap: Change) -> bool:
    before = gap.before.estimate.value
    least = min(before, _GAP_SLACK * max(KEPT_GAP * before, LEAST_GAP))
    return gap.after.estimate.high < least and gap.interval().high < 0
