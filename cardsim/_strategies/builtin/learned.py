"""Trained policies: their files, and the strategy that plays one."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common.errors import InputError, input_error
from cardsim._common.files import check_format, explaining_read_errors
from cardsim._common.messages import Message
from cardsim._common.version import PACKAGE
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.builtin.policy import FEATURES, SHAPE, SITUATIONS, Policy

FORMAT = 1
SUFFIX = ".json"
_SHIPPED = PACKAGE / "learned.json"
_MOST_BYTES = 2**22


@dataclass(frozen=True)
class TrainedWeights:
    """The weights for one mode of the game, and an account of how they were trained."""

    weights: NDArray[np.float64]
    training: dict[str, Any]


class Learned(Policy):
    """A policy trained by self-play with `cardsim train`, once for each mode of the game."""

    shared = (*Policy.shared, "by_mode")
    by_mode: dict[str, TrainedWeights] | None = None

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        super().prepare(deck, rules, players)
        by_mode = self.by_mode or read_policy(_SHIPPED)
        if rules.mode not in by_mode:
            name = self._found_as or Message("strategy.the_policy")
            raise input_error("strategy.not_trained", name=name, mode=rules.mode)
        self.weights = by_mode[rules.mode].weights


def learned_from(by_mode: dict[str, TrainedWeights]) -> Learned:
    strategy = Learned()
    strategy.by_mode = by_mode
    return strategy


def weights_by_mode(strategy: Learned) -> dict[str, TrainedWeights]:
    return strategy.by_mode or read_policy(_SHIPPED)


def policy_text(by_mode: dict[str, TrainedWeights]) -> str:
    def entry(trained: TrainedWeights) -> dict[str, Any]:
        rows = (dict(zip(FEATURES, row, strict=True)) for row in trained.weights.tolist())
        return {"weights": dict(zip(SITUATIONS, rows, strict=True)), "training": trained.training}

    modes = {mode: entry(trained) for mode, trained in by_mode.items()}
    return json.dumps({"format": FORMAT, "kind": "policy", "modes": modes}, indent=1) + "\n"


def read_policy(path: Path) -> dict[str, TrainedWeights]:
    missing = Message("strategy.no_policy_file", path=path)
    try:
        with explaining_read_errors(path, missing), path.open("rb") as file:
            data = json.loads(file.read(_MOST_BYTES))
        if data["kind"] != "policy":
            raise ValueError
        check_format(path, data["format"], FORMAT)
        by_mode = {mode: _trained_weights(entry) for mode, entry in data["modes"].items()}
        if not by_mode:
            raise ValueError
        return by_mode
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise input_error("strategy.bad_policy_file", path=path) from None


def _trained_weights(entry: dict[str, Any]) -> TrainedWeights:
    rows = [[entry["weights"][situation][name] for name in FEATURES] for situation in SITUATIONS]
    weights = np.array(rows, np.float64).reshape(SHAPE)
    # Bounded, so that no score can overflow and leave no move the best.
    if not (np.abs(weights) < 1e100).all():
        raise ValueError
    return TrainedWeights(weights, dict(entry.get("training", {})))
