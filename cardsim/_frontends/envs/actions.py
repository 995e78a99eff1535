"""Checking a learner's actions before any game is touched."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardsim._common.errors import InputError
from cardsim._frontends.envs.observer import Masks

OnIllegal = Literal["raise", "replace"]


def check_on_illegal(on_illegal: str) -> None:
    if on_illegal not in get_args(OnIllegal):
        raise InputError(f"on_illegal must be raise or replace, not {on_illegal!r}.")


def as_one_action(action: object) -> NDArray[np.int64]:
    number = np.asarray(action)
    if number.shape != () or number.dtype.kind not in "iu":
        raise InputError(f"An action is one whole move number, not {action!r}.")
    return number.astype(np.int64).reshape(1)


def as_actions(actions: ArrayLike, games: int) -> NDArray[np.int64]:
    numbers = np.asarray(actions)
    if numbers.shape != (games,) or numbers.dtype.kind not in "iu":
        raise InputError(
            f"Give one whole move number for each game, shape ({games},), "
            f"not {numbers.dtype} values of shape {numbers.shape}."
        )
    return numbers.astype(np.int64)


def legal_moves(
    actions: NDArray[np.int64], masks: Masks, is_asked: NDArray[np.bool_], on_illegal: OnIllegal
) -> NDArray[np.int64]:
    """The moves to make. An action in a game that is not asked may be anything."""
    moves = actions.clip(0, masks.shape[1] - 1)
    is_legal = (moves == actions) & (masks[np.arange(len(moves)), moves] != 0)
    wrong = np.flatnonzero(is_asked & ~is_legal)
    if len(wrong) and on_illegal == "raise":
        row = wrong[0]
        legal = np.flatnonzero(masks[row]).tolist()
        listed = ", ".join(map(str, legal[:20])) + (", ..." if len(legal) > 20 else "")
        where = f" in environment {row}" if len(moves) > 1 else ""
        raise InputError(
            f"The action {actions[row]} is illegal{where}; the legal ones are {listed}. Choose "
            "among those of the action mask, or make the environment with on_illegal='replace'."
        )
    moves[wrong] = masks[wrong].argmax(axis=1)
    return moves
