"""A variant of the rules as a run knows it, and finding one."""

import difflib
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeGuard

from cardsim._common import input_error, suggestion
from cardsim._rulebook.game import Game
from cardsim._strategies import drop_ins


@dataclass(frozen=True)
class Variant:
    name: str
    source: str | None = None  # The file and class that it was named by, if it was.
    code: str | None = None  # Its fingerprint, once it is stored.
    cls: type[Game] = field(default=Game, repr=False)  # A stored run has none of its own.

    def __post_init__(self) -> None:
        """A misspelt method would leave the usual rule in force."""
        steps = [name for name in vars(Game) if not name.startswith("_")]
        changes_nothing = not overridden(self.cls)
        own_names = {name for name in dir(self.cls) if not name.startswith("_")} - set(dir(Game))
        for name in sorted(own_names):
            is_near_a_step = difflib.get_close_matches(name, steps, cutoff=0.85)
            if changes_nothing or (is_near_a_step and callable(getattr(self.cls, name))):
                raise input_error(
                    "game.unknown_method",
                    "{variant}.{name} changes no rule, since cardsim.Game has no such method. "
                    "{hint} If it is a helper, rename it and call it from one that Game has.",
                    variant=self.name,
                    name=name,
                    hint=suggestion(name, steps),
                )

    def __str__(self) -> str:
        return self.name


VariantLike = Variant | type[Game] | str | None


def overridden(variant: type[Game]) -> set[str]:
    changed = {name for name in vars(Game) if getattr(variant, name) != getattr(Game, name)}
    return changed - {"__doc__", "__module__", "__firstlineno__", "__static_attributes__"}


def as_variant(given: object) -> Variant | None:
    if given is None or isinstance(given, Variant):
        return given
    if _is_game(given):
        return Variant(given.__name__, cls=given)
    file, suffix, name = str(given).rpartition(".py")
    if suffix and isinstance(given, str | Path):
        path = Path(file + ".py").expanduser()
        if not path.exists():
            raise input_error("game.no_file", "There is no file {path}. Check the path.", path=path)
        members = vars(drop_ins.run_source(drop_ins.read_source(path), path))
        classes = {name: cls for name, cls in members.items() if _is_game(cls) and cls is not Game}
        names = [name.removeprefix(":")] if name else list(classes)
        if len(names) == 1 and names[0] in classes:
            return Variant(names[0], str(given), cls=classes[names[0]])
        if classes:
            raise input_error(
                "game.which_variant",
                "Name a class in {path} that is derived from cardsim.Game: {choices:or}.",
                path=path,
                choices=[f"{path}:{name}" for name in classes],
            )
    raise input_error(
        "game.not_a_variant",
        "{given} is not a variant. Give a class derived from cardsim.Game, with no brackets after "
        "it, or its file, as in variants.py:Wild.",
        given=f"{type(given).__name__}()" if isinstance(given, Game) else repr(given),
    )


def _is_game(candidate: object) -> TypeGuard[type[Game]]:
    return isinstance(candidate, type) and issubclass(candidate, Game)
