"""Checking edits on fresh deals, at three tables, and dropping those that do not stand up."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import COPIES, AllowedEdits, Edits
from cardsim._design.balance.search import EVEN_ENOUGH, KEPT_GAP, LEAST_GAP, Targets, allowances
from cardsim._game.deck import Deck
from cardsim._measure.changes import Change, changes_between
from cardsim._measure.metrics import Figure, Metric, effect_of, figures_of
from cardsim._measure.trials import JUDGE, Trial
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

_GAP_SLACK = 0.8  # The search aims at its bound, and must not be thrown out for a near miss.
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
                label = Message(
                    "design.tier_gap", "Lead of {higher} over {lower}", lower=lower, higher=higher
                )
                metric = Metric(f"lead of {higher}", label, "points", is_signed=True)
                figures[metric.name] = Figure(metric, gap)
        return figures


def _card_effects(trial: Trial) -> dict[int, Figure]:
    distinct = trial.cards.distinct
    cards = zip(distinct.ids, distinct.labels, trial.cards.judged, strict=True)
    return {card_id: Figure(effect_of(label), effect) for card_id, label, effect in cards}


def other_tables(plan: Plan, allowed: AllowedEdits) -> list[Plan]:
    """One with a second strategy and, if the deck is big enough, one of a second size."""
    others = [tables.reseated(plan, "greedy" if plan.names[0] != "greedy" else JUDGE)]
    fewest_cards = len(plan.deck)
    if COPIES in allowed.columns:
        fewest_cards = min(fewest_cards, math.ceil(allowed.size.low))
    for players in (4, 3) if plan.players == 2 else (2,):
        if players * plan.rules_for(players).hand_size <= fewest_cards:
            return [*others, tables.made_brief(tables.reseated(plan, plan.strategies[:2], players))]
    return others


@dataclass
class Validator:
    """The main table's games are those that `cards` plays, so the two give the same verdicts."""

    runner: Runner
    plan: Plan
    allowed: AllowedEdits
    games: int
    targets: Targets
    tolerance: float
    _played: dict[Deck, list[Trial]] = field(default_factory=dict)

    def confirmed(self, proposed: Edits) -> tuple[Edits, Message | None]:
        """The edits that stand up, and why the last that were dropped did not."""
        allowed, chosen, objection = self.allowed, proposed, None
        while chosen:
            checks = self.checks(allowed.deck([]), allowed.deck(chosen))
            if not (objection := self.objection(checks)):
                break
            spoiled = self._spoiled_cards(checks[0])
            harmless = [edit for edit in chosen if allowed.cards[edit] not in spoiled]
            chosen = harmless if harmless != chosen else chosen[: len(chosen) * 2 // 3]
            while chosen and not allowed.holds(chosen):
                chosen.pop()
        return chosen, objection

    def checks(self, before: Deck, after: Deck) -> list[Check]:
        """At each table, the main one first."""
        sides = zip(self._trials(before), self._trials(after), strict=True)
        return [Check(old, new, is_main=table == 0) for table, (old, new) in enumerate(sides)]

    def _trials(self, deck: Deck) -> list[Trial]:
        if deck not in self._played:
            self._played[deck] = []
            for table, plan in enumerate([self.plan, *other_tables(self.plan, self.allowed)]):
                games = max(tables.FEWEST_GAMES, self.games // 2) if table else self.games
                run = {table: (tables.with_deck(plan, deck), games)}
                # The second strategy's table has the same size, and so the same reward for skill.
                trials = tables.play_trials(self.runner, run, "cards", skill_share=table != 1)
                self._played[deck].append(trials[table])
        return self._played[deck]

    def objection(self, checks: list[Check]) -> Message | None:
        """Why the edits that were checked should not be made, if there is a reason."""
        for check in checks:
            if worsened := self._worsened(check):
                return Message(
                    "balance.edits_did_harm",
                    "Change nothing. The best edits found were dropped, as on fresh deals "
                    "({table}) they worsened {measures:and}.",
                    table=tables.describe_table(check.before.plan.names),
                    measures=worsened,
                )
        if self._shows_gain(checks[0]):
            return None
        return Message(
            "balance.edits_did_nothing",
            "No edit could be confirmed: on fresh deals, the best that were found made no "
            "detectable difference. Try more games, or more edits.",
        )

    def _worsened(self, check: Check) -> list[Message]:
        worsened = []
        for name, allowance in allowances(check.before).items():
            change, target = check.changes[name], self.targets.get(name)
            if target and target.high >= change.before.value:
                continue  # The designer asked for more of it.
            # The main table needs only a detectable loss that seems too big. Others need proof.
            seems_too_big = not allowance.low <= change.difference.value <= allowance.high
            is_detectable = change.difference.position(0, 0) in ("below", "above")
            is_proved = allowance.verdict_on(change.difference) == "missed"
            if is_proved or (check.is_main and seems_too_big and is_detectable):
                worsened.append(_GUARDED[name])
        if check.spread.difference.low > EVEN_ENOUGH:
            worsened.append(Message("balance.worse_spread", "spread of card effects"))
        if check.is_main and self._spoiled_cards(check):
            worsened.append(Message("balance.worse_card", "a card that was fine"))
        if any(map(_has_closed, check.gaps)):
            worsened.append(Message("balance.worse_gaps", "the gaps between tiers"))
        return worsened

    def _spoiled_cards(self, check: Check) -> list[int]:
        """Those that were fine and have been made uneven, which only bold edits may do."""
        allowed, changes = self.allowed, check.cards
        return [
            card
            for card, card_id in enumerate(allowed.original.ids)
            if allowed.is_gentle
            and allowed.counted[card]
            and (change := changes.get(card_id))
            and abs(change.before.value) <= self.tolerance < abs(change.after.value)
            and change.is_sure
        ]

    def _shows_gain(self, check: Check) -> bool:
        """A narrower spread, tiers that were too close moved apart, or a step toward a target."""
        gains = [check.spread.difference.high < 0]
        gains += [gap.before.value < LEAST_GAP and gap.difference.low > 0 for gap in check.gaps]
        for name, target in self.targets.items():
            # A limit that is kept already is only a permission, and using it up is no gain.
            change = check.changes[name]
            gains += [
                change.before.value < target.low and change.difference.low > 0,
                change.before.value > target.high and change.difference.high < 0,
            ]
        return any(gains)


def _has_closed(gap: Change) -> bool:
    before = gap.before.value
    least = min(before, _GAP_SLACK * max(KEPT_GAP * before, LEAST_GAP))
    return gap.after.high < least and gap.difference.high < 0
