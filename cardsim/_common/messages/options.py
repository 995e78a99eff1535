"""An option, named as its reader would type it: as a flag, a keyword or a field on a page."""

from typing import NamedTuple

from cardsim._common.text import shell_command

# Every other flag is its keyword, with hyphens.
_FLAGS = {"changes": "set", "ranges": "range", "rules": "rule", "steps": "step"}
# A list is given by repeating these, and to the others with commas.
REPEATED = ("sheet", "where", "keep", "lock", "legendary", "rules")
FIELDS = {
    "sheet": "field.sheet",
    "encoding": "field.encoding",
    "separator": "field.separator",
    "decimal": "field.decimal",
    "name": "field.name",
    "element": "field.element",
    "attributes": "field.attribute",
    "copies": "field.copies",
    "tier": "field.tier",
    "no_header": "field.no_header",
    "no_elements": "field.no_elements",
    "no_copies": "field.left_out",
    "blank_zero": "field.blank_zero",
    "skip_blank": "field.skip_blank",
    "where": "field.where",
    "tiers": "field.tiers",
    "players": "field.players",
    "minutes": "field.minutes",
    "seconds_per_turn": "field.pace",
    "cards": "field.cards",
    "seat_gap": "field.seat_gap",
    "tie_rate": "field.tie_rate",
    "child_wins": "field.child_wins",
    "bold": "field.bold",
    "edits": "field.edits",
    "allow": "field.allow",
}


class Option(NamedTuple):
    """`name` is the keyword. Without a value, the option is only named."""

    name: str
    value: object = None

    @property
    def flag(self) -> str:
        return shell_command(self.words)

    @property
    def words(self) -> list[str]:
        """The flag and its value, as a program receives them."""
        flag, value = "--" + _FLAGS.get(self.name, self.name).replace("_", "-"), self.value
        if value is None or value is True:
            return [flag]
        values = [*map(str, value)] if isinstance(value, list | tuple) else [str(value)]
        if self.name in REPEATED:
            return [word for each in values for word in (flag, each)]
        return [flag, ",".join(values)]

    @property
    def keyword(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"
