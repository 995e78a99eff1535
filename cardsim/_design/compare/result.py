"""What `compare` returns."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from cardsim._common.blocks import Account, Block
from cardsim._common.formatting import Quantity, decimals_to_show
from cardsim._common.messages import Message
from cardsim._design.measuring import lineups
from cardsim._design.measuring.changes import change_columns, change_data
from cardsim._design.measuring.measures import Change
from cardsim._design.measuring.plain_data import frame, messages_data
from cardsim._game.deck import Card
from cardsim._running.plan import Plan

if TYPE_CHECKING:
    import pandas as pd

_MOST_CARDS_SHOWN = 30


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
        self._plans, self._games = (before, after), games
        self._changes, self._cards = changes, cards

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
            "a": lineups.settings_data(self._plans[0], self._games),
            "b": lineups.settings_data(self._plans[1], self._games),
            "changed": bool(self._surely_changed()),
            **messages_data(self._findings(), "findings", "finding_codes"),
            **dict(zip(("only_in_a", "only_in_b"), self._unmatched(), strict=True)),
            "measures": [
                {"measure": name, **change_data(each, len(self._changes))}
                for name, each in self._changes.items()
            ],
            "cards": [
                {
                    "name": old.name,
                    **change_data(each, len(self._cards)),
                    "edited": old != new,
                    "label": str(each.before.label),
                }
                for old, new, each in self._cards
            ],
        }

    def _surely_changed(self) -> list[Message]:
        def moved(changes: list[Change]) -> list[Message]:
            among = len(changes)
            return [_sized(each) for each in changes if each.verdict(among) in ("higher", "lower")]

        measures = moved(list(self._changes.values()))
        cards = moved(sorted((each for *_, each in self._cards), key=lambda each: -abs(each.value)))
        found = [Message("compare.measure_changed", change=each) for each in measures]
        return found + ([Message("compare.cards_changed", changes=cards)] if cards else [])

    def _findings(self) -> list[Message]:
        found = self._surely_changed()
        return [Message("compare.changed" if found else "compare.no_change"), *found]

    def _unmatched(self) -> list[list[str]]:
        """By side: the cards that the other side lacks."""
        names = [Counter(card.name for card in plan.deck.cards) for plan in self._plans]
        return [list(mine - theirs) for mine, theirs in (names, names[::-1])]

    def _edits(self) -> list[Message]:
        old_deck, new_deck = (plan.deck for plan in self._plans)
        if old_deck.attributes != new_deck.attributes:
            return []
        return [
            Message("compare.edit", card=each.before.label, attribute=attribute, old=was, new=now)
            for old, new, each in self._cards
            for attribute, was, now in zip(old_deck.attributes, old.values, new.values, strict=True)
            if was != now
        ]

    def _blocks(self) -> list[Block]:
        heading: list[str | Message] = [
            f"{side}: {lineups.describe_deck(plan)}; {lineups.describe_table(plan)}"
            for side, plan in zip("AB", self._plans, strict=True)
        ]
        if edits := self._edits():
            heading.append(Message("compare.edited", edits=edits))
        heading += [
            Message("compare.only_in", side=side, cards=names)
            for side, names in zip("AB", self._unmatched(), strict=True)
            if names
        ]
        heading.append(Message("compare.games", count=self._games, seed=self._plans[0].seed))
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


def _sized(each: Change) -> Message:
    unit = each.before.unit
    size = Quantity(each.interval(), unit, True, decimals_to_show(each.interval(), unit))
    code = "compare.difference" if unit == "count" else "compare.difference_in_points"
    return Message(code, name=each.before.label, size=size)
