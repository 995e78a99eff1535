"""`cardsim compare`: two decks or rule sets on the same deals."""

import dataclasses
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cardsim._analysis.layout import Account, Block
from cardsim._analysis.ratios import Estimate
from cardsim._decks.deck import Card
from cardsim._decks.loading import DeckLike, as_deck
from cardsim._design import tables
from cardsim._design.changes import change_columns, change_data, changes_between
from cardsim._design.designs import designs_of
from cardsim._design.measures import Change, Measure, card_measures, change, measures_of, skill_of
from cardsim._design.settings import with_changes
from cardsim._design.survey import survey
from cardsim._design.wording import decimals_to_show, figure, frame, listed
from cardsim._errors import InputError
from cardsim._rules import Rules
from cardsim._running.plan import Plan
from cardsim._running.runner import Runner, running
from cardsim._text import counted, plain_number

if TYPE_CHECKING:
    import pandas as pd

USUAL_GAMES = 500_000
_MOST_CARDS_SHOWN = 30


def compare(
    a: "DeckLike | Rules" = None,
    b: "DeckLike | Rules" = None,
    *,
    changes: Mapping[str, Any] | None = None,
    strategies: tables.Players = tables.JUDGE,
    players: int | None = None,
    games: int | None = None,
    seed: int = 0,
    rules: Rules | None = None,
    jobs: int | None = None,
    cluster: object = None,
    progress: bool | None = None,
) -> "Comparison":
    """Play A and B on the same deals, and say what differs.

    Args:
        a: A deck, with its house rules; or `Rules`, for the other side's deck or the sample deck.
        b: Likewise; by default, the same as `a`.
        changes: What to change in B, such as `{"Dragon.strength": 8, "laps": "one"}`.
        games: For each side; by default 500,000, and fewer where games are slow.
        rules: For the sides that are given as decks, in place of their house rules.

    The other arguments are as for `cards`.
    """
    if b is None and not changes:
        raise InputError("Give a second deck, a second set of rules, or changes to compare with.")
    first = as_deck(next((each for each in (a, b) if not isinstance(each, Rules)), None))

    def plan_of(side: "DeckLike | Rules") -> Plan:
        if isinstance(side, Rules):
            return tables.table_plan(strategies, players, first, side, seed)
        is_first = side is a or isinstance(a, Rules)
        return tables.table_plan(strategies, players, first if is_first else side, rules, seed)

    before = plan_of(a)
    after = with_changes(before if b is None else plan_of(b), changes or {})
    with running(jobs, cluster, progress) as runner:
        return compare_plans(runner, before, after, games)


def compare_plans(runner: Runner, before: Plan, after: Plan, games: int | None) -> "Comparison":
    count = min(tables.games_for(plan, games, USUAL_GAMES) for plan in (before, after))
    runner.expect(4 * count)

    def measured(plan: Plan) -> tuple[dict[str, Measure], dict[Card, Measure]]:
        played, skilled = survey(runner, plan, count), tables.skill_plan(plan)
        skill = skill_of(skilled, survey(runner, skilled, count, of_cards=False))
        cards = zip(designs_of(plan.deck).cards, card_measures(plan, played), strict=True)
        measures = measures_of(plan, played) | {"skill": skill}
        if before.players != after.players:
            for name in measures:
                if name.endswith("_seat") or name.startswith(("strategy_", "skill")):
                    measures[name] = _beyond_even(measures[name], plan.players)
        return measures, dict(cards)

    (measures, cards), (new_measures, new_cards) = measured(before), measured(after)
    pairs = [(old, new, change(cards[old], new_cards[new])) for old, new in _paired(before, after)]
    return Comparison(before, after, count, changes_between(measures, new_measures), pairs)


def _beyond_even(share: Measure, players: int) -> Measure:
    """Win shares at tables of different sizes cannot be compared as they are."""
    estimate = Estimate(*(each - 1 / players for each in share.estimate))
    label = f"{share.label}, less an even share"
    return dataclasses.replace(share, label=label, unit="points", estimate=estimate)


def _paired(before: Plan, after: Plan) -> list[tuple[Card, Card]]:
    """By name; cards that share a name, in the deck's order."""

    def keyed(plan: Plan) -> dict[tuple[str, int], Card]:
        seen: Counter[str] = Counter()
        found = {}
        for card in designs_of(plan.deck).cards:
            seen[card.name] += 1
            found[card.name, seen[card.name]] = card
        return found

    old, new = keyed(before), keyed(after)
    return [(old[key], new[key]) for key in old if key in new]


class Comparison(Account):
    """What `cardsim.compare` found.

    A difference is B less A, and `low` and `high` are its 95% interval. Its verdict is "higher" or
    "lower" if it stands out even among all the figures compared, "no detectable change" if its
    interval holds zero, and otherwise "unclear".
    """

    def __init__(
        self,
        before: Plan,
        after: Plan,
        games: int,
        changes: dict[str, Change],
        cards: list[tuple[Card, Card, Change]],
    ) -> None:
        self._plans, self._games, self._changes, self._cards = (
            (before, after),
            games,
            changes,
            cards,
        )

    def measures(self) -> "pd.DataFrame":
        """A row for each figure of the whole game."""
        return frame(self.summary()["measures"], "measure")

    def cards(self) -> "pd.DataFrame":
        """A row for the effect of each card that both decks have."""
        return frame(self.summary()["cards"], "name")

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim compare --json` gives it."""
        return {
            "games": self._games,
            "seed": self._plans[0].seed,
            "a": tables.settings_data(self._plans[0], self._games),
            "b": tables.settings_data(self._plans[1], self._games),
            "changed": bool(self._surely_changed()),
            "findings": self._findings(),
            **dict(zip(("only_in_a", "only_in_b"), self._unmatched(), strict=True)),
            "measures": [
                {"measure": name, **change_data(each, len(self._changes))}
                for name, each in self._changes.items()
            ],
            "cards": [
                {"name": old.name, **change_data(each, len(self._cards)), "edited": old != new}
                for old, new, each in self._cards
            ],
        }

    def _surely_changed(self) -> list[str]:
        def moved(changes: list[Change]) -> list[str]:
            return [
                f"{each.before.label} {_size(each)}"
                for each in changes
                if each.verdict(len(changes)) in ("higher", "lower")
            ]

        found = moved(list(self._changes.values()))
        cards = sorted((each for _, _, each in self._cards), key=lambda each: -abs(each.value))
        return found + ([f"Effect of {listed(moved(cards), 4)}"] if moved(cards) else [])

    def _findings(self) -> list[str]:
        if found := self._surely_changed():
            return ["From A to B, these changed:", *(f"- {each}" for each in found)]
        return ["No detectable change. Any difference is within the intervals below."]

    def _unmatched(self) -> list[list[str]]:
        """By side: the cards that the other side lacks."""
        names = [Counter(card.name for card in plan.deck.cards) for plan in self._plans]
        return [list(mine - theirs) for mine, theirs in (names, names[::-1])]

    def _edits(self) -> list[str]:
        old_deck, new_deck = (plan.deck for plan in self._plans)
        if old_deck.attributes != new_deck.attributes:
            return []
        return [
            f"{old.name}.{attribute} {plain_number(was)} to {plain_number(now)}"
            for old, new, _ in self._cards
            for attribute, was, now in zip(old_deck.attributes, old.values, new.values, strict=True)
            if was != now
        ]

    def _blocks(self) -> list[Block]:
        heading = [
            f"{side}: {tables.describe_deck(plan)}; {tables.describe_table(plan)}"
            for side, plan in zip("AB", self._plans, strict=True)
        ]
        if edits := self._edits():
            heading.append(f"Edited in B: {listed(edits, 11)}")
        heading += [
            f"Only in {side}: {listed(names, 11)}"
            for side, names in zip("AB", self._unmatched(), strict=True)
            if names
        ]
        heading.append(f"{counted(self._games, 'game')} each, seed {self._plans[0].seed}")
        among, changes = len(self._cards), list(self._changes.values())
        blocks: list[Block] = [
            heading,
            self._findings(),
            change_columns(changes, len(changes), "Measure", ["A", "B"]),
        ]
        shown = [
            each
            for old, new, each in self._cards
            if old != new or each.verdict(among) in ("higher", "lower")
        ]
        shown.sort(key=lambda each: -abs(each.value))
        if shown:
            title = "Card's effect" + (", largest changes" * (len(shown) > _MOST_CARDS_SHOWN))
            blocks.append(change_columns(shown[:_MOST_CARDS_SHOWN], among, title, ["A", "B"]))
        return [*blocks, ["Effects, their spread, and changes in a percentage are in points."]]


def _size(each: Change) -> str:
    unit = each.before.unit
    size = figure(each.value, unit, True, decimals_to_show(each.interval(), unit))
    return f"({size})" if unit == "count" else f"({size} points)"
