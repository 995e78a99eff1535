"""Playing an edited deck beside the original, at three tables, and judging what the edits did."""

from collections.abc import Sequence
from typing import NamedTuple

from cardsim._common.messages import Message
from cardsim._design import tables
from cardsim._design.balance.allowed_edits import COPIES, AllowedEdits
from cardsim._design.balance.evenness import KEPT_GAP, LEAST_GAP
from cardsim._design.balance.guards import Targets, broken
from cardsim._measure.changes import Change, changes_between
from cardsim._measure.metrics import Figure, Metric, effect_of, figures_of
from cardsim._measure.trials import JUDGE, Trial
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner

# A spread under a fifth of a point is not worth a designer's time.
EVEN_ENOUGH = 0.002
_OTHER_CHECKS = 0.5  # Their share of the main check's games.
_GAP_SLACK = 0.8  # The search aims at its bound, and must not be thrown out for a near miss.
_CHECKED = ("spread", "tier_spread", "tied_rounds", "skill", "rounds", "minutes")
_WORSENED = {
    "tied_rounds": Message("balance.worse_ties", "tied rounds"),
    "skill": Message("balance.worse_skill", "skill"),
    "rounds": Message("balance.worse_rounds", "rounds in a game"),
}


class Validation(NamedTuple):
    """One table, before and after some edits."""

    before: Trial
    after: Trial
    is_main: bool

    @property
    def changes(self) -> dict[str, Change]:
        return changes_between(self._figures(self.before), self._figures(self.after))

    @property
    def spread(self) -> Change:
        """Within tiers, if there are any."""
        return self.changes["tier_spread" if self.before.plan.deck.tiers else "spread"]

    @property
    def gaps(self) -> list[Change]:
        return list(changes_between(_tier_gaps(self.before), _tier_gaps(self.after)).values())

    @property
    def cards(self) -> dict[int, Change]:
        """By id: of the effect that each card is judged by."""
        return changes_between(_card_effects(self.before), _card_effects(self.after))

    def _figures(self, trial: Trial) -> dict[str, Figure]:
        figures = figures_of(trial)
        checked = {name: figures[name] for name in _CHECKED if name in figures}
        return checked | _tier_gaps(trial) if self.is_main else checked


def _tier_gaps(trial: Trial) -> dict[str, Figure]:
    figures = {}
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
    """One with a second strategy and, if the deck allows, one of a second size."""
    others = [tables.reseated(plan, "greedy" if plan.names[0] != "greedy" else JUDGE)]
    can_shrink = (allowed.parts == COPIES).any()
    smallest = min(len(plan.deck), allowed.size.low if can_shrink else len(plan.deck))
    for players in (4, 3) if plan.players == 2 else (2,):
        if players * plan.rules_for(players).hand_size <= smallest:
            return [*others, tables.made_brief(tables.reseated(plan, plan.strategies[:2], players))]
    return others


class Validator:
    def __init__(
        self, runner: Runner, plan: Plan, allowed: AllowedEdits, games: int, tolerance: float
    ) -> None:
        self._runner, self._allowed, self._tolerance = runner, allowed, tolerance
        fewer = max(tables.FEWEST_GAMES, int(games * _OTHER_CHECKS))
        self._tables = [(plan, games), *((table, fewer) for table in other_tables(plan, allowed))]
        self._played: dict[frozenset[int], list[Trial]] = {}

    def checks(self, before: Sequence[int], after: Sequence[int]) -> list[Validation]:
        """At each table, the main one first."""
        sides = zip(self._trials(before), self._trials(after), strict=True)
        return [Validation(old, new, is_main=table == 0) for table, (old, new) in enumerate(sides)]

    def _trials(self, edits: Sequence[int]) -> list[Trial]:
        if frozenset(edits) not in self._played:
            deck, trials = self._allowed.applied(edits), list[Trial]()
            for table, (plan, games) in enumerate(self._tables):
                run = {table: (tables.with_deck(plan, deck), games)}
                # The second strategy's table has the same size, and so the same reward for skill.
                skill_share = 0 if table == 1 else 1
                trials += tables.play_trials(self._runner, run, "cards", skill_share).values()
            self._played[frozenset(edits)] = trials
        return self._played[frozenset(edits)]

    def spoiled(self, required: list[int], chosen: list[int]) -> list[int]:
        """The cards that were fine, and that the chosen edits have made uneven."""
        allowed, changes = self._allowed, self.checks(required, required + chosen)[0].cards
        return [
            place
            for place, card_id in enumerate(allowed.original.ids)
            if allowed.is_gentle
            and allowed.counted[place]
            and (change := changes.get(card_id))
            and abs(change.before.value) <= self._tolerance < abs(change.after.value)
            and change.is_sure
        ]

    def harm(
        self, required: list[int], chosen: list[int], targets: Targets, strictly: bool = False
    ) -> Message | None:
        """What the chosen edits made worse. Unless `strictly`, lesser tables need more proof."""
        for check in self.checks(required, required + chosen):
            surely = not (check.is_main or strictly)
            worse = [
                _WORSENED[name] for name in broken(check.before, check.changes, targets, surely)
            ]
            if check.spread.difference.low > EVEN_ENOUGH:
                worse.append(Message("balance.worse_spread", "spread of card effects"))
            if check.is_main and self.spoiled(required, chosen):
                worse.append(Message("balance.worse_card", "a card that was fine"))
            if check.is_main and any(map(_has_closed, check.gaps)):
                worse.append(Message("balance.worse_gaps", "the gaps between tiers"))
            if worse:
                return Message(
                    "balance.edits_did_harm",
                    "Change nothing. The best edits found were dropped, as on fresh deals "
                    "({table}) they worsened {measures:and}.",
                    table=tables.describe_table(check.before.plan.names),
                    measures=worse,
                )
        return None

    def has_gain(self, required: list[int], chosen: list[int], targets: Targets) -> bool:
        check = self.checks(required, required + chosen)[0]
        gains = [check.spread.difference.high < 0]
        gains += [gap.before.value < LEAST_GAP and gap.difference.low > 0 for gap in check.gaps]
        for name, target in targets.items():
            change = check.changes[name]
            towards = "above" if target.high > change.before.value else "below"
            gains.append(change.difference.position(0, 0) == towards)
        return any(gains)


def _has_closed(gap: Change) -> bool:
    before = gap.before.value
    least = min(before, _GAP_SLACK * max(KEPT_GAP * before, LEAST_GAP))
    return gap.after.high < least and gap.difference.high < 0
