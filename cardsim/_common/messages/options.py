"""An option, named as its reader would type it: as a flag, a keyword or a field on a page."""

from typing import NamedTuple

from cardsim._common.text import shell_command

# Every other flag is its keyword, with hyphens.
_FLAGS = {
    "as_json": "json",
    "file_format": "format",
    "changes": "set",
    "ranges": "range",
    "rules": "rule",
    "steps": "step",
}
# A list is given by repeating these, and to the others with commas.
REPEATED = ("sheet", "where", "keep", "lock", "legendary", "rules")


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
            return [word for text in values for word in (flag, text)]
        return [flag, ",".join(values)]

    @property
    def keyword(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"
