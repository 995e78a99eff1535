"""Checking a learner's actions before any game is touched."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cardsim._common.errors import InputError, input_error
from cardsim._common.messages import Message
from cardsim._frontends.envs.observer import Masks

OnIllegal = Literal["raise", "replace"]


def check_on_illegal(on_illegal: str) -> None:
    if on_illegal not in (choices := get_args(OnIllegal)):
        raise input_error(
            "common.bad_choice",
            "{name} must be {choices:or}, not {given}.",
            name="on_illegal",
            choices=choices,
            given=repr(on_illegal),
        )


def as_one_action(action: object) -> NDArray[np.int64]:
    number = np.asarray(action)
    if number.shape != () or number.dtype.kind not in "iu":
        raise input_error(
            "envs.bad_action",
            "An action is one whole move number, not {given}.",
            given=repr(action),
        )
    return number.astype(np.int64).reshape(1)


def as_actions(actions: ArrayLike, games: int) -> NDArray[np.int64]:
    numbers = np.asarray(actions)
    if numbers.shape != (games,) or numbers.dtype.kind not in "iu":
        raise input_error(
            "envs.bad_actions",
            "Give one whole move number for each game, shape ({games},), not {kind} values of "
            "shape {shape}.",
            games=games,
            kind=str(numbers.dtype),
            shape=str(numbers.shape),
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
        listed = [*legal[:20], "..."] if len(legal) > 20 else legal
        wording = (
            Message(
                "envs.illegal_action_in_one",
                "The action {action} is illegal in environment {environment}; the legal ones are "
                "{legal}. Choose among those of the action mask, or make the environment with "
                "on_illegal='replace'.",
            )
            if len(moves) > 1
            else Message(
                "envs.illegal_action",
                "The action {action} is illegal; the legal ones are {legal}. Choose among those "
                "of the action mask, or make the environment with on_illegal='replace'.",
            )
        )
        raise InputError(
            wording.with_values(action=int(actions[row]), environment=int(row), legal=listed)
        )
    moves[wrong] = masks[wrong].argmax(axis=1)
    return moves
