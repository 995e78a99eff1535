"""The three kinds of strategy, and what they have in common."""

import copy
import dataclasses
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from cardsim._common import Data, input_error, suggestion
from cardsim._game import Deck, Rules

from .parameters import Parameter, as_text, declared_parameters

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .batch_view import BatchView
    from .compiled_view import CompiledView
    from .plain_view import Move, View


class BaseStrategy:
    """Parameters are annotated class attributes with defaults: `margin: int = 0`."""

    #: Attributes that are tables or models: shared by all games, never copied, never changed.
    shared: ClassVar[tuple[str, ...]] = ()
    #: Set it to False for speed if the strategy never asks where cards may be.
    counts_cards: ClassVar[bool] = True
    #: Set it to True to be given the whole history of the game.
    needs_history: ClassVar[bool] = False
    _reads_history_in_worlds: ClassVar[bool] = True

    _kind: ClassVar[str]
    _parameters: ClassVar[dict[str, Parameter]] = {}
    # What the strategy was found as, if it was found by name.
    _found_as: str | None = None
    _label: str | None = None  # What a line-up calls it.
    _sources: ClassVar[object] = None  # Those of a plain class that `compiled` has decorated.
    _is_playing: bool = False  # A copy that plays may do as it likes with its parameters.

    def __init_subclass__(cls) -> None:
        inherited: dict[str, Parameter] = {}
        for base in reversed(cls.__mro__[1:]):
            inherited |= getattr(base, "_parameters", {})
        declared = {
            name: parameter
            for name, parameter in declared_parameters(cls).items()
            if name not in vars(BaseStrategy)
        }
        for name in inherited.keys() & vars(cls).keys() - declared.keys():
            declared[name] = dataclasses.replace(inherited[name], default=vars(cls)[name])
        for name, parameter in declared.items():
            setattr(cls, name, parameter.default)
        cls._parameters = inherited | declared

    def __init__(self, **parameters: Any) -> None:
        for name, value in checked_parameters(type(self), parameters, type(self).__name__).items():
            setattr(self, name, value)

    if not TYPE_CHECKING:  # Or any attribute could be set without a word.

        def __setattr__(self, name: str, value: Any) -> None:
            known = None if self._is_playing else self._parameters.get(name)
            if known and known.is_beyond_limits(value):
                known.checked(value, name, self._found_as or type(self).__name__)
            super().__setattr__(name, value)

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        """Set attributes before a run. Each game then starts from a fresh copy of them."""

    if TYPE_CHECKING:

        def choose(self, view: Any) -> Any: ...

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in parameter_values(self).items())
        return f"{type(self).__name__}({values})"


class Strategy(BaseStrategy):
    """A plain strategy: ordinary Python that makes one decision at a time."""

    _kind = "plain"

    def choose(self, view: "View") -> "Move | dict[Move, float]":
        """Return one of `view.legal_moves`, or a dict that gives some of them a probability.

        What is stored on `self` lasts for one game.
        """
        raise NotImplementedError


class BatchStrategy(BaseStrategy):
    """A strategy that decides for thousands of games at once, from NumPy arrays."""

    _kind = "batch"

    def choose(self, view: "BatchView") -> "ArrayLike":
        """Return a legal move number for each game, or probabilities shaped like `view.legal`.

        What is stored on `self` is not kept.
        """
        raise NotImplementedError


class CompiledStrategy(BaseStrategy):
    """A strategy whose `choose` Numba compiles, and the engine calls at full speed."""

    _kind = "compiled"

    def choose(self, view: "CompiledView") -> Any:
        """Return a legal move number, or an array with a probability for each move number.

        Numbers and arrays on `self` last for one game. Python code can call it too: a plain view
        gives a `Move`, and a batch view move numbers.
        """
        raise NotImplementedError

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Any:
            """The class keeps `choose` as it was written, for the compiler."""
            member = super().__getattribute__(name)
            return (
                functools.partial(_choose_from_python, self, member) if name == "choose" else member
            )


def _choose_from_python(
    strategy: CompiledStrategy, written: Callable[[Any], Any], view: Any
) -> Any:
    return view._choice_of(strategy) if hasattr(type(view), "_choice_of") else written(view)


KINDS = (Strategy, BatchStrategy, CompiledStrategy)
AnyStrategy = TypeVar("AnyStrategy", bound=BaseStrategy)


def is_strategy_class(candidate: object) -> bool:
    """Whether this is a strategy class that has a `choose` of its own."""
    return (
        isinstance(candidate, type)
        and issubclass(candidate, KINDS)
        and all(candidate.choose is not kind.choose for kind in KINDS)
    )


def is_built_in(strategy: BaseStrategy) -> bool:
    return type(strategy).__module__.startswith("cardsim.")


def checked_parameters(cls: type[BaseStrategy], given: Data, owner: str) -> Data:
    known = cls._parameters
    for name in given.keys() - known.keys():
        default = vars(cls).get(name)
        if not name.startswith("_") and isinstance(default, int | float | str):
            raise input_error(
                "strategy.not_annotated",
                "{name} is not a parameter of {strategy}, because it has no annotation. In the "
                "class, write: {line}",
                strategy=owner,
                name=name,
                line=f"{name}: {type(default).__name__} = {default!r}",
            )
        if not known:
            raise input_error(
                "strategy.no_parameters",
                "{strategy} has no parameter {name!r}. It has no parameters.",
                strategy=owner,
                name=name,
            )
        raise input_error(
            "strategy.no_such_parameter",
            "{strategy} has no parameter {name!r}. {hint} Its parameters are: {known}.",
            strategy=owner,
            name=name,
            hint=suggestion(name, known),
            known=list(known),
        )
    return {name: known[name].checked(value, name, owner) for name, value in given.items()}


def parameter_values(strategy: BaseStrategy) -> Data:
    return {name: getattr(strategy, name) for name in strategy._parameters}


def name_of(strategy: BaseStrategy) -> str:
    return strategy._label or own_name(strategy)


def labelled(strategy: AnyStrategy, label: str) -> AnyStrategy:
    twin = copy.copy(strategy)
    twin._label = label
    return twin


def inner_strategies(strategy: BaseStrategy) -> list[BaseStrategy]:
    return [value for value in attributes_of(strategy).values() if isinstance(value, BaseStrategy)]


def own_name(strategy: BaseStrategy) -> str:
    """What it was found as, or its class's name; then any parameters that are not defaults."""
    changed = ",".join(
        f"{name}={as_text(value)}"
        for name, value in parameter_values(strategy).items()
        if value != strategy._parameters[name].default
    )
    name = strategy._found_as or type(strategy).__name__
    return f"{name}:{changed}" if changed else name


def attributes_of(strategy: BaseStrategy) -> Data:
    """The data that `self.` can reach: what the user's classes hold, then the instance."""
    in_classes: Data = {}
    for cls in reversed(type(strategy).__mro__):
        in_classes |= vars(cls)
    data = {
        name: value for name, value in in_classes.items() if not hasattr(type(value), "__get__")
    }
    return {
        name: value
        for name, value in (data | vars(strategy)).items()
        if not name.startswith(("__", "_abc_")) and name not in ("_kind", *vars(BaseStrategy))
    }


def copier(strategy: AnyStrategy) -> Callable[[], AnyStrategy]:
    """A function that makes copies which share nothing changeable but the `shared` attributes.

    Lists and the like in the class body are copied too, or they would carry memory across games.
    """
    constants = vars(strategy) | {"_is_playing": True}
    tables = [
        getattr(inner, name, None) for inner in inner_strategies(strategy) for name in inner.shared
    ]
    uncopied = {id(table): table for table in tables}
    changeable = {
        name: value
        for name, value in attributes_of(strategy).items()
        if name not in strategy.shared and not isinstance(value, int | float | str | None)
    }

    def fresh_copy() -> AnyStrategy:
        fresh = object.__new__(type(strategy))
        vars(fresh).update(constants)
        if changeable:
            try:
                vars(fresh).update(copy.deepcopy(changeable, uncopied | {id(strategy): fresh}))
            except TypeError as problem:
                raise TypeError(f"{problem}; name what cannot be copied in `shared`") from None
        return fresh

    return fresh_copy


def prepared_copy(strategy: AnyStrategy, deck: Deck, rules: Rules, players: int) -> AnyStrategy:
    """The user's own object is never changed."""
    prepared = copier(strategy)()
    prepared.prepare(deck, rules, players)
    return prepared
