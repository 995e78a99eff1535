"""A variant of the rules as a run knows it, and finding one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeGuard

from cardsim._common import input_error
from cardsim._rulebook.game import Game
from cardsim._strategies import drop_ins


@dataclass(frozen=True)
class Variant:
    name: str
    source: str | None = None  # The file and class that it was named by, if it was.
    code: str | None = None  # Its fingerprint, once it is stored.
    cls: type[Game] = field(default=Game, repr=False)  # A stored run has none of its own.

    def __str__(self) -> str:
        return self.name


VariantLike = Variant | type[Game] | str | None


def as_variant(given: object) -> Variant | None:
    if given is None or isinstance(given, Variant):
        return given
    if _is_game(given):
        return Variant(given.__name__, cls=given)
    file, suffix, name = str(given).rpartition(".py")
    if suffix and isinstance(given, str | Path):
        path = Path(file + ".py").expanduser()
        members = vars(drop_ins.run_source(drop_ins.read_source(path), path))
        classes = {name: cls for name, cls in members.items() if _is_game(cls) and cls is not Game}
        names = [name.removeprefix(":")] if name else list(classes)
        if len(names) == 1 and names[0] in classes:
            return Variant(names[0], str(given), cls=classes[names[0]])
        if classes:
            raise input_error(
                "game.which_variant",
                "Name one of the variants in {path}: {choices:or}.",
                path=path,
                choices=[f"{path}:{name}" for name in classes],
            )
    raise input_error(
        "game.not_a_variant",
        "{given} is not a variant. Give a class derived from cardsim.Game, or its file, as in "
        "variants.py:Wild.",
        given=repr(given),
    )


def _is_game(candidate: object) -> TypeGuard[type[Game]]:
    return isinstance(candidate, type) and issubclass(candidate, Game)
