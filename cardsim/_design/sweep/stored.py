"""A sweep in its checkpoint, from which it is resumed, or drawn again without running any code."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cardsim._common import Data, Message, input_error, refusing_damage
from cardsim._game import SWITCHES, Deck, Rules, describe_rules, intent_of, with_switches
from cardsim._measure import Estimate, Totals
from cardsim._running import Identity
from cardsim._running.resume import checkpoints

from .outline import Outline, Point

SHEET = "sweep.csv"


def state_of(deck: Deck, points: list[Point], under_way: Totals | None) -> Data:
    """The name and the pace change no game, so they are no part of the identity."""
    return {
        "deck": deck.name,
        "pace": float(intent_of(deck).pace),
        "points": [{name: list(estimate) for name, estimate in point.items()} for point in points],
        "totals": under_way and under_way.to_data(),
    }


def points_in(state: Data) -> list[Point]:
    def estimate(stored: list[Any]) -> Estimate:
        # Format 1 has a label, a heading and a unit before the estimate.
        return Estimate(*(stored[3] if isinstance(stored[0], str) else stored))

    return [{name: estimate(stored) for name, stored in point.items()} for point in state["points"]]


class StoredSweep(NamedTuple):
    outline: Outline

    def _plots(self, seconds_per_turn: float) -> Iterator[tuple[str, Any]]:
        from .plots import sweep_figure

        yield "sweep", sweep_figure(self.outline)


def read_sweep(folder: Path) -> StoredSweep | None:
    """None unless the folder holds a sweep that got as far as its sheet."""
    if not ((folder / SHEET).exists() and (folder / checkpoints.FILE).exists()):
        return None
    identity, state = checkpoints.read_checkpoint(folder)
    with refusing_damage(checkpoints.damaged(folder)):
        return (
            StoredSweep(_outline(folder, identity, state))
            if identity["command"] == "sweep"
            else None
        )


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
    games = identity["number of games"]
    seed = identity["seed"]
    has_matches = "match" in switches | axes
    return Outline(axes, points, deck, identity["line-up"], games, seed, pace, has_matches)
