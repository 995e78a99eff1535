"""Strategies whose weights `cardsim train` made, and the files that hold those weights."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from cardsim._common import (
    PACKAGE,
    AnyArray,
    Data,
    Message,
    check_format,
    explaining_read_errors,
    input_error,
    refusing_damage,
)

from ..api.base import CompiledStrategy

FORMAT = 2  # Players of format 1 go by true values on any deck, and ignore a cap on rounds.
SUFFIX = ".json"
_MOST_BYTES = 2**23


@dataclass(frozen=True)
class TrainedWeights:
    """The weights for one mode of the game, and a record of how they were trained."""

    weights: AnyArray
    training: Data


class Trained(CompiledStrategy):
    """A subclass lists `by_mode` in `shared`. Its own weights ship in a file named after it."""

    by_mode: dict[str, TrainedWeights] | None = None
    format = FORMAT

    @staticmethod
    def file_kind() -> str:
        raise NotImplementedError

    @staticmethod
    def weights_from(data: Any) -> AnyArray:
        """Raises ValueError or the like if they are not this kind's."""
        raise NotImplementedError

    @staticmethod
    def weights_as_data(weights: AnyArray) -> Any:
        raise NotImplementedError

    @classmethod
    def holding(cls, by_mode: dict[str, TrainedWeights]) -> Self:
        strategy = cls()
        strategy.by_mode = by_mode
        return strategy

    def all_weights(self) -> dict[str, TrainedWeights]:
        return self.by_mode or _shipped(
            next(cls for cls in type(self).__mro__ if "file_kind" in vars(cls))
        )

    def weights_for(self, mode: str) -> AnyArray:
        if mode not in self.all_weights():
            raise input_error(
                "strategy.not_trained",
                "{name} was not trained for the {mode} game. Make one for both with `cardsim "
                "train --mode {mode} --start OLD.json --out NEW.json`, and name the new file.",
                in_python=(
                    "{name} was not trained for the {mode} game. Make one for both with "
                    "cardsim.train(rules=cardsim.Rules(mode={mode!r}), start='OLD.json', "
                    "out='NEW.json'), and name the new file."
                ),
                name=self._found_as or Message("The policy"),
                mode=mode,
            )
        return self.all_weights()[mode].weights

    def file_text(self) -> str:
        modes = {
            mode: {"weights": self.weights_as_data(trained.weights), "training": trained.training}
            for mode, trained in self.all_weights().items()
        }
        data = {"format": self.format, "kind": self.file_kind(), "modes": modes}
        return json.dumps(data, indent=1) + "\n"


@functools.cache
def _shipped(kind: type[Trained]) -> dict[str, TrainedWeights]:
    return read_trained(PACKAGE / f"{kind.__name__.lower()}{SUFFIX}", kind).all_weights()


def read_trained(path: Path, *kinds: type[Trained]) -> Trained:
    missing = Message(
        "strategy.no_policy_file",
        "There is no policy file or network {path}. Check the path.",
        path=path,
    )
    damage = Message(
        "strategy.bad_policy_file",
        "{path} is not a policy file or a network, or is damaged. Give one that `cardsim "
        "train` wrote.",
        in_python=(
            "{path} is not a policy file or a network, or is damaged. Give one that "
            "cardsim.train wrote."
        ),
        path=path,
    )
    with refusing_damage(damage):
        with explaining_read_errors(path, missing), path.open("rb") as file:
            data = json.loads(file.read(_MOST_BYTES))
        kind = {cls.file_kind(): cls for cls in kinds}[data["kind"]]
        check_format(path, data["format"], FORMAT)
        by_mode = {
            mode: TrainedWeights(
                kind.weights_from(entry["weights"]), dict(entry.get("training", {}))
            )
            for mode, entry in data["modes"].items()
        }
        if not by_mode:
            raise ValueError
        strategy = kind.holding(by_mode)
        strategy.format = data["format"]
        return strategy
