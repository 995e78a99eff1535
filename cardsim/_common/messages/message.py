"""A message, and making a sentence of it. CONTRIBUTING.md lists what a template may hold."""

import ast
import contextlib
import contextvars
import copy
import numbers
import string
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from ..text import plain_number, shell_command
from .language import ENGLISH, label_text, language, local, speaking, translation

# How options are named to the reader.
Naming = Literal["keyword", "flag", "field"]

_naming: contextvars.ContextVar[Naming] = contextvars.ContextVar("naming", default="keyword")
_READERS = {"keyword": "in_python", "field": "in_workbench"}
_SEPARATORS = {"": ", ", "sentences": " ", "lines": "\n", "clauses": "; "}


class Message:
    """Something that cardsim has to say: a `code`, and the `values` that its sentence needs.

    `str` gives the sentence. Go by the code, since the wording may change.
    """

    _language: str | None = None

    def __init__(self, code: str, english: str = "", plural: str | None = None, /, **values: Any):
        """Words that no program will look for, such as a label, need no code: give them alone."""
        # `in_python` and `in_workbench` are not values, but other wordings for those readers.
        self._for_readers = {reader: values.pop(reader, None) for reader in _READERS.values()}
        self.code = code
        self.values = values
        self._english = english
        self._plural = plural

    def with_values(self, **values: Any) -> "Message":
        """A copy with these values added, or put in place of those of the same names."""
        filled = copy.copy(self)
        filled.values = self.values | values
        return filled

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.code, self.values) == (other.code, other.values)

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"<Message {self.code}: {self}>"

    def __str__(self) -> str:
        with speaking(self._language):
            return worded(self, _naming.get())

    def _template(self, way: Naming) -> str:
        """The sentence for this reader and language, with its placeholders still unfilled."""
        count = self.values.get("count", 1)
        reader = _READERS.get(way, "")
        if for_reader := self._for_readers.get(reader):
            return translation(language(), f"{self.code} {reader}", for_reader, count) or for_reader
        if not self._english:
            return label_text(self.code, count)
        english = self._plural if self._plural and count != 1 else self._english
        return translation(language(), self.code, self._english, count) or english

    def _in_present_language(self) -> "Message":
        """A copy that keeps to the present language, for reading after its job has ended."""
        kept = copy.copy(self)
        kept._language = language()
        return kept


Words = str | Message

# Every other flag is its keyword, with hyphens.
_FLAGS = {
    "as_": "as",
    "as_json": "json",
    "colours": "colour",
    "file_format": "format",
    "changes": "set",
    "ranges": "range",
    "rules": "rule",
    "steps": "step",
}
# A list is given by repeating these, and to the others with commas.
REPEATED = ("sheet", "where", "keep", "lock", "legendary", "rules", "timed")


class Option(NamedTuple):
    """It is named as its reader would give it: as a flag, a keyword or a field on a page.

    `name` is the keyword.
    """

    name: str
    value: object = None

    @property
    def flag(self) -> str:
        return shell_command(self.words)

    @property
    def words(self) -> list[str]:
        """The flag and its value, as a program receives them."""
        flag = "--" + _FLAGS.get(self.name, self.name).replace("_", "-")
        value = self.value
        if value is None or value is True:
            return [flag]
        values = [*map(str, value)] if isinstance(value, list | tuple) else [str(value)]
        if self.name in REPEATED:
            return [word for text in values for word in (flag, text)]
        return [flag, ",".join(values)]

    @property
    def keyword(self) -> str:
        return f"{self.name}={'' if self.value is None else repr(self.value)}"

    def named(self, way: Naming) -> str:
        if way != "field":
            return self.flag if way == "flag" else self.keyword
        # An option that has no control in the workbench is named as a description's key.
        label = FIELDS.get(self.name, self.name)
        if self.value is None or self.value is True:
            return said("“{label}”", label=label)
        return said("“{label}: {value}”", label=label, value=self.value)


# The workbench's controls, by the keyword of the option that each one sets.
FIELDS = {
    "sheet": Message("Sheets"),
    "encoding": Message("Encoding"),
    "separator": Message("Separator"),
    "decimal": Message("Decimal mark"),
    "name": Message("field.name", "Name"),
    "element": Message("Element"),
    "attributes": Message("Attribute"),
    "copies": Message("Copies"),
    "tier": Message("Tier"),
    "no_header": Message("The first row is a card"),
    "no_elements": Message("The cards have no elements"),
    "no_copies": Message("Left out"),
    "blank_zero": Message("A blank means 0"),
    "skip_blank": Message("Leave out cards with no values"),
    "to_fill": Message("Blanks are to be filled in"),
    "meant": Message("These elements are not typos"),
    "where": Message("Only the cards with"),
    "tiers": Message("Tiers, weakest first"),
    "players": Message("Players"),
    "minutes": Message("Minutes a game"),
    "timed": Message("A game that you timed"),
    "seconds_per_turn": Message("Seconds a turn"),
    "cards": Message("Cards in the deck"),
    "seat_gap": Message("Largest gap between seats"),
    "tie_rate": Message("Tied rounds, at most"),
    "child_wins": Message("A child beats an adult"),
    "bold": Message("Edits of any size"),
    "edits": Message("Edits, at most"),
    "allow": Message("What may change"),
    "range": Message("Range of values"),
    "ranges": Message("Range of values"),
    "keep": Message("What must stay true"),
    "lock": Message("Locked"),
    "legendary": Message("Meant to be special"),
    "title": Message("The game's title"),
    "die": Message("print.the_die", "The die"),
    "rejected": Message("Rejected suggestions"),
    "waiting": Message("Edits with no place"),
}


def said(code: str, english: str = "", plural: str | None = None, /, **values: Any) -> str:
    """The words at once, for a label or a line that is being shown."""
    return str(Message(code, english, plural, **values))


def sentences(*parts: Message | None) -> Message:
    """One after another. None is left out."""
    return Message("design.sentences", "{parts:sentences}", parts=[part for part in parts if part])


@contextlib.contextmanager
def naming(way: Naming) -> Iterator[None]:
    """For a front end: how `str` names options inside the block."""
    token = _naming.set(way)
    try:
        yield
    finally:
        _naming.reset(token)


def is_for_python() -> bool:
    """False inside a command or the workbench."""
    return _naming.get() == "keyword"


def is_in_workbench() -> bool:
    return _naming.get() == "field"


def naming_on_page() -> contextlib.AbstractContextManager[None]:
    """A page goes to people who may have no Python, so it names flags and not keywords."""
    return naming("flag" if _naming.get() == "keyword" else _naming.get())


def worded(message: Message, way: Naming) -> str:
    text = ""
    is_nested = False
    template = message._template(way)
    for words, field, style, conversion in string.Formatter().parse(template):
        # An abbreviation's full stop ends its sentence too.
        text += words.removeprefix(".") if is_nested and text.endswith(".") else words
        if field is not None:
            value = _option(field) if "=" in field else message.values[field]
            is_nested = isinstance(value, Message)
            shown = repr(value) if conversion else _shown(value, style or "", way)
            # A part that is left out takes the space before it along.
            text = text + shown if shown or not words.endswith((" ", "\n")) else text[:-1]
    return text.lstrip(" ") if template.startswith("{") else text


def json_text(message: Message) -> str:
    """JSON is the same whoever asks for it: English, with flags."""
    with speaking(ENGLISH):
        return worded(message, "flag")


def _option(field: str) -> Option:
    name, _, value = field.partition("=")
    return Option(name, ast.literal_eval(value) if value else None)


def _shown(value: Any, style: str, way: Naming) -> str:
    if style == "english":  # A library's own words, which other languages leave out.
        return f"({value})" if language() == ENGLISH else ""
    if isinstance(value, Message):
        return worded(value, way)
    if isinstance(value, Option):
        return value.named(way)
    if type(value) in (list, tuple):
        return _joined([_shown(item, "", way) for item in value], style)
    if isinstance(value, numbers.Number):
        is_plain = isinstance(value, Decimal) and not style
        return local(plain_number(Decimal(str(value))) if is_plain else format(value, style))
    return "" if value is None else format(value, style)


def _joined(words: list[str], style: str) -> str:
    """`and 5` gives at most five items, of which the last may count the others."""
    style, _, most = style.partition(" ")
    words = [word for word in words if word]
    if style in _SEPARATORS or len(words) < 2:
        return _SEPARATORS.get(style, "").join(words)
    *first, last = words
    if most and len(words) > int(most):
        first = words[: int(most) - 1]
        last = said(
            "common.others", "{count} other", "{count} others", count=len(words) - len(first)
        )
    if style == "or":
        return said("common.or", "{first} or {last}", first=_joined(first, style), last=last)
    return said("common.and", "{first} and {last}", first=first, last=last)
