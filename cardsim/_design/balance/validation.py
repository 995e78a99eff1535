"""Checking edits on fresh deals, and saying why any do not stand up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cardsim._common import Message
from cardsim._game import Deck, card_ids, intent_of
from cardsim._measure import (
    JUDGE,
    Change,
    Figure,
    Metric,
    Trial,
    changes_between,
    effect_of,
    figures_of,
)
from cardsim._running import Plan, Runner

from .. import tables
from ..effects.verdicts import DeckVerdicts, judge_cards, uneven
from .search import EVEN_ENOUGH, KEPT_GAP, LEAST_GAP, Targets, allowances

_GAP_SLACK = 0.8  # The search aims at its bound, and must not be thrown out for a near miss.
_OTHER_STRATEGY_SLACK = 2  # The search does not play it, so only so many allowances are a harm.
_MENDED_FOR_SPOILED = 3
_CHECKED = ("spread", "tier_spread", "tied_rounds", "skill", "rounds", "minutes")
_GUARDED = {
    "tied_rounds": Message("balance.worse_ties", "tied rounds"),
    "skill": Message("balance.worse_skill", "skill"),
    "rounds": Message("balance.worse_rounds", "rounds in a game"),
}


class Check(NamedTuple):
    """One table, before and after some edits."""

    before: Trial
    after: Trial
    is_main: bool

    @property
    def changes(self) -> dict[str, Change]:
        """By name: the figures that are shown."""
        return changes_between(self._figures(self.before), self._figures(self.after))

    @property
    def spread(self) -> Change:
        """Within tiers, if there are any."""
        return self.changes["tier_spread" if self.before.plan.deck.tiers else "spread"]

    @property
    def gaps(self) -> list[Change]:
        """Between neighbouring tiers. Only the main table has them."""
        return [change for name, change in self.changes.items() if name not in _CHECKED]

    @property
    def cards(self) -> dict[int, Change]:
        """By id: of the effect that each card is judged by."""
        return changes_between(_card_effects(self.before), _card_effects(self.after))

    def _figures(self, trial: Trial) -> dict[str, Figure]:
        measured = figures_of(trial)
        figures = {name: measured[name] for name in _CHECKED if name in measured}
        if self.is_main:
            for (lower, higher), gap in trial.cards.tier_gaps.items():
                label = Message("Lead of {higher} over {lower}", lower=lower, higher=higher)
                metric = Metric(f"lead of {higher}", label, "points", is_signed=True)
                figures[metric.name] = Figure(metric, gap)
        return figures


def _card_effects(trial: Trial) -> dict[int, Figure]:
    distinct = trial.cards.distinct
    cards = zip(distinct.ids, distinct.labels, trial.cards.judged, strict=True)
    return {card_id: Figure(effect_of(label), effect) for card_id, label, effect in cards}


@dataclass
class Validator:
    """Its games are those that `cards` and `report` play, so all give the same verdicts.

    Cards are judged at all the `judged` tables. The guards hold at the `guarded` ones, the main
    table first, and at that one with a second strategy.
    """

    runner: Runner
    judged: Sequence[Plan]
    guarded: Sequence[Plan]
    games: int | None
    targets: Targets
    tolerance: float
    _verdicts: dict[object, DeckVerdicts] = field(default_factory=dict)

    def verdicts(self, deck: Deck, plans: Sequence[Plan] = ()) -> list[DeckVerdicts]:
        return [
            self._judge(tables.with_deck(plan, deck))
            for plan in plans or self.judged
            if plan.players * plan.rules.hand_size <= len(deck)
        ]

    def _judge(self, plan: Plan) -> DeckVerdicts:
        """Judging takes as long as playing, and each deck is asked about many times."""
        key = plan.deck, card_ids(plan.deck), plan.players
        if key not in self._verdicts:
            is_main = plan.players == self.guarded[0].players
            self._verdicts[key] = judge_cards(
                self.runner, plan, self.games, self.tolerance, is_main=is_main
            )
        return self._verdicts[key]

    def checks(self, before: Deck, after: Deck) -> list[Check]:
        """The main table first."""
        sides = zip(self._trials(before), self._trials(after), strict=False)
        return [Check(old, new, is_main=table == 0) for table, (old, new) in enumerate(sides)]

    def _trials(self, deck: Deck) -> list[Trial]:
        main, *others = (verdicts.trial for verdicts in self.verdicts(deck, self.guarded))
        games = max(tables.FEWEST_GAMES, main.totals.games // 4)
        second = tables.reseated(main.plan, "greedy" if main.plan.names[0] != "greedy" else JUDGE)
        runs = [
            tables.Run(second, "cards", games),
            tables.Run(tables.skill_plan(main.plan), "endings", games),
        ]
        with_second, skill = tables.totals_of(self.runner, runs)
        return [replace(main, skill=skill), Trial(second, with_second), *others]

    def objection(self, unedited: Deck, moved: Deck, edited: Deck) -> Message | None:
        """Why the edits should not be made, if there is a reason. `moved` has only their moves."""
        checks = self.checks(unedited, edited)
        for check, since_moves in zip(checks, self.checks(moved, edited), strict=False):
            if worsened := [*self._guards_passed(since_moves), *_less_even(check)]:
                return _did_harm(check.before, worsened)
        for old, new in zip(self.verdicts(unedited), self.verdicts(edited), strict=False):
            if self._spoils_cards(old, new) and not intent_of(edited).bold:
                return _did_harm(old.trial, [Message("balance.worse_card", "a card that was fine")])
        if self._shows_gain(checks):
            return None
        return Message(
            "balance.edits_did_nothing",
            "No edit could be confirmed: on fresh deals, the best that were found made no "
            "detectable difference. Try more games, or more edits.",
        )

    def _spoils_cards(self, old: DeckVerdicts, new: DeckVerdicts) -> bool:
        """The search cannot foresee a table that it did not play. There, a card may slip out of
        line if several others come into it."""
        were_fine = {row.label for row in old.cards if abs(row.value) <= self.tolerance}
        were_uneven, are_uneven = ({row.label for row in uneven(run.cards)} for run in (old, new))
        spoiled = (were_fine & are_uneven) - were_uneven
        mended = were_uneven - are_uneven
        if old.trial.plan.players in (plan.players for plan in self.guarded):
            return bool(spoiled)
        return _MENDED_FOR_SPOILED * len(spoiled) > len(mended)

    def _guards_passed(self, check: Check) -> Iterator[Message]:
        is_searched = check.before.plan.names[0] == self.guarded[0].names[0]
        for name, allowance in allowances(check.before).items():
            change = check.changes[name]
            target = self.targets.get(name)
            if target and target.high >= change.before.value:
                continue  # The designer asked for more of it.
            loss = change.difference.times(1 if is_searched else 1 / _OTHER_STRATEGY_SLACK)
            if allowance.verdict_on(loss) == "missed":
                yield _GUARDED[name]

    def _shows_gain(self, checks: list[Check]) -> bool:
        """A narrower spread, tiers that were too close moved apart, or a step toward a target."""
        main, _, *others = checks
        gains = [check.spread.difference.high < 0 for check in (main, *others)]
        gains += [gap.before.value < LEAST_GAP and gap.difference.low > 0 for gap in main.gaps]
        for name, target in self.targets.items():
            # A limit that is kept already is only a permission, and using it up is no gain.
            change = main.changes[name]
            gains += [
                change.before.value < target.low and change.difference.low > 0,
                change.before.value > target.high and change.difference.high < 0,
            ]
        return any(gains)


def _did_harm(table: Trial, worsened: list[Message]) -> Message:
    return Message(
        "balance.edits_did_harm",
        "The best edits found were dropped, as on fresh deals ({table}) they worsened "
        "{measures:and}.",
        table=tables.describe_table(table.plan.names),
        measures=worsened,
    )


def _less_even(check: Check) -> Iterator[Message]:
    if check.spread.difference.low > EVEN_ENOUGH:
        yield Message("balance.worse_spread", "spread of card effects")
    if any(map(_has_closed, check.gaps)):
        yield Message("balance.worse_gaps", "the gaps between tiers")


def _has_closed(gap: Change) -> bool:
    before = gap.before.value
    least = min(before, _GAP_SLACK * max(KEPT_GAP * before, LEAST_GAP))
    return gap.after.high < least and gap.difference.high < 0
