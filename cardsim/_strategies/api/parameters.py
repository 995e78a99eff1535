"""A strategy's named, typed parameters."""

import inspect
import math
import numbers
import sys
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from cardsim._common import Message, input_error

Value = TypeVar("Value", int, float, bool, str)
# What each kind allows: without limits, with a low one, with a high one, and with both.
_KINDS = {
    int: (
        Message("strategy.int", "a whole number"),
        Message("strategy.int_from", "a whole number of {low} or more"),
        Message("strategy.int_up_to", "a whole number of {high} or less"),
        Message("strategy.int_between", "a whole number from {low} to {high}"),
    ),
    float: (
        Message("strategy.real", "a number"),
        Message("strategy.real_from", "a number of {low} or more"),
        Message("strategy.real_up_to", "a number of {high} or less"),
        Message("strategy.real_between", "a number from {low} to {high}"),
    ),
    bool: (Message("strategy.bool", "true or false"),) * 4,
    str: (Message("strategy.text", "text"),) * 4,
}
_LARGEST_WHOLE = 2**63 - 1


@dataclass(frozen=True)
class Parameter:
    default: Any
    low: float | None = None
    high: float | None = None
    help: str = ""
    kind: type = int
    choices: tuple[Any, ...] = ()
    takes_strategy: bool = False  # As well as the name of one.

    @property
    def allowed(self) -> Message:
        if self.choices:
            return Message(
                "strategy.choices", "{choices:or}", choices=[*map(as_text, self.choices)]
            )
        limits = (self.low is not None) + 2 * (self.high is not None)
        return _KINDS[self.kind][limits].with_values(low=self.low, high=self.high)

    def checked(self, value: object, name: str, owner: str) -> Any:
        if self.takes_strategy and hasattr(value, "choose"):
            return value
        which = {"name": name, "strategy": owner, "given": repr(value)}
        if isinstance(value, int) and abs(value) > _LARGEST_WHOLE:
            raise input_error(
                "strategy.parameter_too_large",
                "The parameter {name} of {strategy} is too large: {given}.",
                **which,
            )
        if not self._accepts(value):
            raise input_error(
                "strategy.bad_parameter",
                "The parameter {name} of {strategy} must be {allowed}, not {given}.",
                **which,
                allowed=self.allowed,
            )
        return self.kind(value)

    def is_beyond_limits(self, value: Any) -> bool:
        if self.choices:
            return value not in self.choices
        if isinstance(value, numbers.Real):
            return not self._is_within_limits(value)
        return (self.low, self.high) != (None, None)

    def _accepts(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        if self.kind in (bool, str):
            return isinstance(value, self.kind)
        wanted = numbers.Integral if self.kind is int else numbers.Real
        is_number = isinstance(value, wanted) and not isinstance(value, bool)
        return is_number and self._is_within_limits(value)

    def _is_within_limits(self, value: Any) -> bool:
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return bool(low <= value <= high)

    def parsed(self, text: str) -> Any:
        """The value that typed text means. Text that means none is left for `checked` to refuse."""
        if self.kind is bool:
            return {"true": True, "false": False}.get(text.lower(), text)
        try:
            return self.kind(text)
        except ValueError:
            return text


def parameter(
    default: Value, *, low: float | None = None, high: float | None = None, help: str = ""
) -> Value:
    """A parameter's default, with limits and a line of help: `depth: int = parameter(2, low=1)`."""
    return cast(Value, Parameter(default, low, high, help))


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def declared_parameters(cls: type) -> dict[str, Parameter]:
    """The public attributes of this class alone that have a default and a simple annotation."""
    annotations = inspect.get_annotations(cls)
    declared = {}
    for name, default in vars(cls).items():
        given = default if isinstance(default, Parameter) else Parameter(default)
        fallback = type(given.default) if isinstance(default, Parameter) else None
        annotation = _evaluated(annotations.get(name, fallback), cls)
        choices = get_args(annotation) if get_origin(annotation) is Literal else ()
        kind = type(choices[0]) if choices else annotation
        if any(kind is simple for simple in _KINDS) and not name.startswith("_"):
            declared[name] = replace(given, kind=kind, choices=choices)
    return declared


def _evaluated(annotation: Any, cls: type) -> Any:
    """An annotation as an object, also under `from __future__ import annotations`."""
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, dict(getattr(sys.modules.get(cls.__module__), "__dict__", {})))
    except Exception:
        return None
