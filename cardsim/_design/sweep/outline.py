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
    "win_share": (
        Message("design.strategy_wins", "Win share of {strategy}"),
        Message("common.text", "{text}"),
    ),
    "effect": (Message("sweep.card_effect", "Effect of {card}"), Message("common.text", "{text}")),
    "first_seat_edge": (
        Message("sweep.first_seat_edge", "Edge of the first seat"),
        Message("sweep.first_seat", "First seat"),
    ),
    "last_seat_edge": (
        Message("sweep.last_seat_edge", "Edge of the last seat"),
        Message("sweep.last_seat", "Last seat"),
    ),
    "spread": (
        Message("design.spread", "Spread of card effects"),
        Message("sweep.spread", "Spread"),
    ),
    "tied_rounds": (
        Message("design.tied_rounds", "Tied rounds"),
        Message("sweep.tied_rounds", "Tied rounds"),
    ),
    "drawn_games": (Message("design.drawn_games", "Drawn games"), Message("sweep.drawn", "Drawn")),
    "unfinished": (
        Message("design.unfinished_games", "Unfinished games"),
        Message("column.unfinished", "Unfinished"),
    ),
    "rounds": (Message("design.rounds", "Rounds in a game"), Message("sweep.rounds", "Rounds")),
    "minutes": (
        Message(
            "design.minutes",
            "Minutes, at {seconds:g} second a turn",
            "Minutes, at {seconds:g} seconds a turn",
        ),
        Message("sweep.minutes", "Minutes"),
    ),
    "lead_changes": (
        Message("design.lead_changes", "Changes of lead in a game"),
        Message("sweep.lead_changes", "Lead changes"),
    ),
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
    label, header = (
        wording.with_values(count=math.ceil(pace), **values) for wording in WORDS[kind]
    )
    return label, header


def shown_setting(name: str) -> str:
    """Rules, cards and parameters are named as they are typed."""
    return said("sweep.players", "players") if name == "players" else name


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
            table = Message("design.seats_rotated", "{strategies}, seats rotated", strategies=names)
        else:
            table = Message("design.in_every_seat", "{strategy} in every seat", strategy=names[0])
            if "players" not in self.axes:
                table = Message(
                    "design.table", "{count} players, {seated}", count=len(names), seated=table
                )
        wording = (
            Message(
                "sweep.games",
                "{count:,} game at each point, {table}, seed {seed}",
                "{count:,} games at each point, {table}, seed {seed}",
            )
            if fewest == most
            else Message(
                "sweep.range_of_games",
                "{fewest:,} to {count:,} game at each point, {table}, seed {seed}",
                "{fewest:,} to {count:,} games at each point, {table}, seed {seed}",
            )
        )
        return [
            self.deck,
            wording.with_values(fewest=fewest, count=most, table=table, seed=self.seed),
        ]
