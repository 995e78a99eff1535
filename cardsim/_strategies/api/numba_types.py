"""Numba types that are an engine record underneath, but offer only the members of a class."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba.extending import overload_attribute, overload_method

from cardsim._engine.compiling.jit import ENGINE_OPTIONS
from cardsim._engine.compiling.structs import AddressType, reinterpret_as

Facade = TypeVar("Facade", bound=type)


class ViewType(AddressType):
    pass


class WorldType(AddressType):
    pass


VIEW_TYPE, WORLD_TYPE = ViewType("CompiledView"), WorldType("World")
# These refuse, when compiling, an argument of any other type.
only_view = reinterpret_as(VIEW_TYPE, only_from=VIEW_TYPE)
only_world = reinterpret_as(WORLD_TYPE, only_from=WORLD_TYPE)


def _implemented_by(function: Callable[..., Any]) -> Callable[..., Any]:
    def typer(*arguments: Any, **keywords: Any) -> Any:
        return function

    cast(Any, typer).__signature__ = inspect.signature(function)
    return typer


def members_of(numba_type: type) -> Callable[[Facade], Facade]:
    """Make a class's public properties and methods those of a Numba type."""
    options = {"jit_options": ENGINE_OPTIONS, "strict": False}

    def register(facade: Facade) -> Facade:
        for name, member in vars(facade).items():
            if isinstance(member, property) and member.fget:
                overload_attribute(numba_type, name, **options)(_implemented_by(member.fget))
            elif inspect.isfunction(member) and not name.startswith("_"):
                overload_method(numba_type, name, **options)(_implemented_by(member))
        return facade

    return register
