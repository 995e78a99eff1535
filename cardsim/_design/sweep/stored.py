"""A sweep's outline, from which its text and plot are made, and its checkpoint.

From that it is resumed, or drawn again without running any strategy.
"""

import dataclasses
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message, local, said
from cardsim._design.tables import describe_table
from cardsim._game.deck import Deck, intent_of
from cardsim._game.rules import SWITCHES, Rules, describe_rules, with_switches
from cardsim._measure.estimates import Estimate
from cardsim._measure.metrics import METRICS, MINUTES, Metric, win_share_of
from cardsim._measure.totals import Totals
from cardsim._running.resume import checkpoints
from cardsim._running.resume.checkpoints import Identity
from cardsim._strategies.api.parameters import as_text

Point = dict[str, Estimate]  # By the name of the measure.

# Win shares at tables of different sizes cannot be compared, so a sweep gives seats' edges.
SEAT_EDGES = {
    0: Metric(
        "first_seat_edge",
        Message("sweep.first_seat_edge", "Edge of the first seat"),
        "points",
        Message("sweep.first_seat", "First seat"),
        is_signed=True,
    ),
    -1: Metric(
        "last_seat_edge",
        Message("sweep.last_seat_edge", "Edge of the last seat"),
        "points",
        Message("sweep.last_seat", "Last seat"),
        is_signed=True,
    ),
}

SHEET = "sweep.csv"


def shown_setting(name: str) -> str:
    """Rules, cards and parameters are named as they are typed."""
    return said("sweep.players", "players") if name == "players" else name


def shown_value(value: object) -> str:
    return local(as_text(value)) if isinstance(value, float) else as_text(value)


@dataclasses.dataclass(frozen=True)
class Outline:
    axes: dict[str, list[Any]]  # The values of each setting, the last changing fastest.
    points: list[Point]
    deck: Message
    lineup: list[str]
    games: list[int]
    seed: int
    pace: float

    @property
    def metrics(self) -> dict[str, Metric]:
        """By name. Points that an earlier release played may lack a newer metric."""
        names = [name for name in self.points[0] if all(name in point for point in self.points)]
        return {name: self._metric(name) for name in names}

    def _metric(self, name: str) -> Metric:
        kind, _, owner = name.partition(" of ")
        if kind == "win_share":
            return win_share_of(name, owner)
        if kind == "effect":
            label = Message("sweep.card_effect", "Effect of {card}", card=owner)
            return Metric(name, label, "points", owner, is_signed=True)
        if name == MINUTES.name:
            label = Message(
                "design.minutes",
                "Minutes, at {seconds:g} second a turn",
                "Minutes, at {seconds:g} seconds a turn",
                count=math.ceil(self.pace),
                seconds=self.pace,
            )
            return dataclasses.replace(MINUTES, label=label)
        return {metric.name: metric for metric in (*METRICS, *SEAT_EDGES.values())}[name]

    def heading(self) -> list[Message]:
        fewest, most = min(self.games), max(self.games)
        games = Message(
            "sweep.games",
            "Games at each point: {games}; {table}, seed {seed}",
            games=local(f"{most:,}" if fewest == most else f"{fewest:,}–{most:,}"),
            table=describe_table(self.lineup, with_size="players" not in self.axes),
            seed=self.seed,
        )
        return [self.deck, games]

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from cardsim._design.sweep.plots import sweep_figure

        yield "sweep", sweep_figure(self)


def state_of(deck: Deck, points: list[Point], under_way: Totals | None) -> dict[str, Any]:
    """The name and the pace change no game, so they are no part of the identity."""
    return {
        "deck": deck.name,
        "pace": float(intent_of(deck).pace),
        "points": [{name: list(estimate) for name, estimate in point.items()} for point in points],
        "totals": under_way and under_way.to_data(),
    }


def points_in(state: dict[str, Any]) -> list[Point]:
    def estimate(stored: list[Any]) -> Estimate:
        # Format 1 has a label, a heading and a unit before the estimate.
        return Estimate(*(stored[3] if isinstance(stored[0], str) else stored))

    return [{name: estimate(stored) for name, stored in point.items()} for point in state["points"]]


def read_sweep(folder: Path) -> Outline | None:
    """None unless the folder holds a sweep that got as far as its sheet."""
    if not ((folder / SHEET).exists() and (folder / checkpoints.FILE).exists()):
        return None
    identity, state = checkpoints.read_checkpoint(folder)
    try:
        return _outline(folder, identity, state) if identity["command"] == "sweep" else None
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):
        raise input_error(
            "resume.damaged",
            "{path} is damaged, or not cardsim's. Restore it, or start in another folder.",
            path=folder / checkpoints.FILE,
        ) from None


def _outline(folder: Path, identity: Identity, state: Any) -> Outline:
    axes = {name: identity["grid"][name] for name in identity["order of settings"]}
    points = points_in(state) if state else []
    if len(points) < math.prod(map(len, axes.values())):
        raise input_error(
            "storage.unfinished",
            "The work in {folder} is unfinished. To finish it, repeat the `cardsim {command}` "
            "that began it, and add {resume=True}.",
            in_python=(
                "The work in {folder} is unfinished. To finish it, repeat the call that began it, "
                "and add {resume=True}."
            ),
            folder=folder,
            command="sweep",
        )
    switches = {name: identity[key] for name in SWITCHES if (key := f"rule {name}") in identity}
    deck = Message(
        "design.deck",
        "{name} ({count:,} card), {rules}",
        "{name} ({count:,} cards), {rules}",
        name=state.get("deck", folder.name),
        count=len(identity["cards"]),
        rules=describe_rules(with_switches(Rules(), switches), axes),
    )
    # An older checkpoint has no name for the deck, and has the pace only in this label.
    pace = state.get("pace") or float(
        re.findall(r"\d[\d.e+-]*", state["points"][0]["minutes"][0])[0]
    )
    games, seed = identity["number of games"], identity["seed"]
    return Outline(axes, points, deck, identity["line-up"], games, seed, pace)
