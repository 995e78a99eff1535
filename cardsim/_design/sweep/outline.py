"""What a sweep's text and plot are made from. It needs no strategy, so it can be stored."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from cardsim._analysis.statistics.ratios import Estimate
from cardsim._common.formatting import Unit
from cardsim._common.messages import Message, local, said
from cardsim._strategies.api.parameters import as_text

# By the name of a measure, less its owner: the codes of its label and of its column's header.
WORDS = {
    "win_share": ("design.strategy_wins", "common.text"),
    "effect": ("sweep.card_effect", "common.text"),
    "first_seat_edge": ("sweep.first_seat_edge", "sweep.first_seat"),
    "last_seat_edge": ("sweep.last_seat_edge", "sweep.last_seat"),
    "spread": ("design.spread", "sweep.spread"),
    "tied_rounds": ("design.tied_rounds", "sweep.tied_rounds"),
    "drawn_games": ("design.drawn_games", "sweep.drawn"),
    "unfinished": ("design.unfinished_games", "column.unfinished"),
    "rounds": ("design.rounds", "sweep.rounds"),
    "minutes": ("design.minutes", "sweep.minutes"),
    "lead_changes": ("design.lead_changes", "sweep.lead_changes"),
}


class Figure(NamedTuple):
    """Checkpoints store it as it is. Its words are English text, and are never shown."""

    label: str
    header: str
    unit: Unit
    estimate: Estimate
    is_signed: bool = False


def words_for(measure: str, pace: float) -> tuple[Message, Message]:
    """The label and the header."""
    kind, _, owner = measure.partition(" of ")
    values = {"strategy": owner, "card": owner, "text": owner, "seconds": pace}
    label, header = (Message(code, count=math.ceil(pace), **values) for code in WORDS[kind])
    return label, header


def shown_setting(name: str) -> str:
    """Rules, cards and parameters are named as they are typed."""
    return said("sweep.players") if name == "players" else name


def shown_value(value: object) -> str:
    return local(as_text(value)) if isinstance(value, float) else as_text(value)


@dataclass(frozen=True)
class Outline:
    axes: dict[str, list[Any]]  # The values of each setting, the last changing fastest.
    figures: list[dict[str, Figure]]  # By point, then by measure.
    deck: Message
    lineup: list[str]
    games: list[int]
    seed: int
    pace: float

    def heading(self) -> list[Message]:
        fewest, most, names = min(self.games), max(self.games), self.lineup
        if len(set(names)) > 1:
            table = Message("design.seats_rotated", strategies=names)
        else:
            table = Message("design.in_every_seat", strategy=names[0])
            if "players" not in self.axes:
                table = Message("design.table", count=len(names), seated=table)
        code = "sweep.games" if fewest == most else "sweep.range_of_games"
        return [self.deck, Message(code, fewest=fewest, count=most, table=table, seed=self.seed)]
