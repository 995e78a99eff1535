"""Deciding what each column is for, and asking where two readings are plausible."""

import statistics
from decimal import Decimal

from cardsim._common import FIELDS, InputError, Message, Option, input_error
from cardsim._game import MAX_ATTRIBUTES

from . import vocabulary as words
from .columns import (
    FEWEST_TO_JUDGE,
    Column,
    Roles,
    as_attributes,
    find_column,
    row_total,
    split_titles,
)
from .grid import UNCALCULATED
from .table import Table

# Two of the reasons for leaving something out, which later steps look for.
TOTAL = Message("deck.total", "a total")
TEXT = Message("deck.text_column", "text")
_MOST_NUMBERED_TIERS = 10
_MOST_COPIES = 9


def assign_roles(table: Table) -> Roles:
    """By what the user chose, then by the headers, and then by what the columns hold."""
    choices = table.choices
    columns = table.columns
    name, element, copies, tier = (
        find_column(columns, getattr(choices, role), role) if role in choices.given() else None
        for role in ("name", "element", "copies", "tier")
    )
    titles = split_titles(choices.attributes, [column.title for column in columns])
    attributes = [find_column(columns, title, "attributes") for title in titles]
    # The columns that have no role yet. Each function that finds one takes it from here.
    free = [column for column in columns if column.header or column.filled]
    for column in (name, element, copies, *attributes):
        if column in free:
            free.remove(column)
        elif column and not (column is name is element):
            raise input_error(
                "deck.column_twice",
                "The column {title} is given twice, or is empty.",
                title=column.title,
            )
    beside = {
        column: Message("deck.beside", "beside the cards") for column in free if column.is_beside
    }
    free = [column for column in free if not column.is_beside]
    tier = tier or _tier(table, free)
    free = [column for column in free if column is not tier]
    name = name or _by_header(free, "name", words.NAME, words.POSSIBLE_NAME)
    if not (element or choices.no_elements):
        element = _by_header(
            free, "element", words.ELEMENT, words.POSSIBLE_ELEMENT, words.UNUSUAL_ELEMENT
        )
    needs_element = not (element or choices.no_elements)
    name = name or _name_by_content(table, free, needs_element)
    if needs_element:
        element = _element_by_content(table, free)
    if not (copies or choices.no_copies):
        copies = _by_header(free, "copies", words.COPIES)
        if not copies:
            _ask_about_copies(table, free, may_be_played=not (attributes or choices.die))

    if attributes:
        left_out = dict.fromkeys(free, Message("deck.not_chosen", "not chosen"))
    else:
        attributes, left_out = _attributes_and_rest(table, free)
    if len(attributes) > MAX_ATTRIBUTES:
        raise input_error(
            "deck.too_many_attributes",
            "It has more columns of numbers than the limit of {limit} attributes. Choose some "
            "with {attributes=}.",
            limit=MAX_ATTRIBUTES,
        )
    return Roles(name, element, tier, copies, attributes, left_out | beside)


def _take(free: list[Column], column: Column) -> Column:
    free.remove(column)
    return column


def _candidates(role: str, columns: list[Column]) -> dict[str, object]:
    """For a question: the titles of these columns, and the options that would choose each."""
    options = [Option(role, column.handle) for column in columns[:8]] or [Option(role, "COLUMN")]
    return {"titles": [column.title for column in columns], "options": options}


def _which(role: str, columns: list[Column]) -> Message:
    """The question for several columns that suit one role."""
    return Message(
        "deck.ambiguous_role",
        "{titles:and} could each be the column “{role}”. Add {options:or}.",
        in_workbench=(
            "{titles:and} could each be the column “{role}”. Choose that above the right one, and "
            "read the columns that way."
        ),
        role=FIELDS[role],
        **_candidates(role, columns),
    )


def _by_header(
    free: list[Column], role: str, sure: frozenset[str], *possible: frozenset[str]
) -> Column | None:
    """A word that is only `possible` counts above text, and only if no surer word is there."""
    columns = [column for column in free if column.word in sure]
    # A French `Nombre` beside `Nom` is a number.
    columns = [
        column for column in columns if column.word != "nombre" or column.has_text
    ] or columns
    for vocabulary in possible:
        columns = columns or [
            column for column in free if column.word in vocabulary and column.has_text
        ]
    if len(columns) > 1:
        raise InputError(_which(role, columns))
    return _take(free, columns[0]) if columns else None


def _short_texts(free: list[Column]) -> list[Column]:
    """The columns of text, but for notes and descriptions."""
    return [
        column
        for column in free
        if column.filled and not column.is_numeric and column.word not in words.TEXT
    ]


def _name_by_content(table: Table, free: list[Column], needs_element: bool) -> Column:
    texts = _short_texts(free)
    varied = [column for column in texts if 2 * column.variety > len(column.cells)]
    if len(varied) == 1:
        return _take(free, varied[0])
    if not table.header and len(texts) == (2 if needs_element else 1) and texts[0].is_distinct:
        return _take(free, texts[0])
    raise input_error(
        "deck.no_name_column",
        "No column of card names was found. Head one 'name', or add {options:or}.",
        in_workbench=(
            "No column of card names was found. Choose above the columns, and press “Read the "
            "columns this way”."
        ),
        **_candidates("name", varied or texts),
    )


def _element_by_content(table: Table, free: list[Column]) -> Column:
    texts = _short_texts(free)
    if not table.header and len(texts) == 1:
        return _take(free, texts[0])
    repeating = [
        column
        for column in free
        if column.word in words.POSSIBLE_ELEMENT or (column in texts and not column.is_distinct)
    ]
    raise input_error(
        "deck.no_element_column",
        "No element column was found. Name one with {options:or}, or add {no_elements=True} "
        "to make each card its own element.",
        in_workbench=(
            "No element column was found. Choose “Element” above it, or tick "
            "{no_elements=True} below."
        ),
        **_candidates("element", repeating),
    )


def _tier(table: Table, free: list[Column]) -> Column | None:
    """Games need no tiers, so a doubt stops the reading only if the die is in question."""
    tiers = [column for column in free if column.word in words.TIER and column.filled]
    if not tiers:
        return None
    may_be_on_die = not table.choices.attributes and any(column.is_numeric for column in tiers)
    if len(tiers) > 1:
        if may_be_on_die:
            raise InputError(_which("tier", tiers))
        table.notes.append(_which("tier", tiers))
        return None
    tier = tiers[0]
    if tier.is_numeric and tier.variety > _MOST_NUMBERED_TIERS:
        if may_be_on_die:
            played = [
                column for column in free if column.is_numeric and not _why_left_out(table, column)
            ]
            raise input_error(
                "deck.maybe_tier",
                "{titles} has many different numbers, and could be the tier or an attribute. "
                "Add {options} or {option}.",
                in_workbench=(
                    "{titles} could be the tier or an attribute. Choose above the columns, and "
                    "press “Read the columns this way”."
                ),
                **_candidates("tier", tiers),
                option=as_attributes(played),
            )
        return None
    if may_be_on_die:
        table.notes.append(
            Message(
                "deck.tier_not_on_die",
                "{title} is the tier, and is not on the die. To play it, list it with the "
                "others in {attributes=}.",
                title=tier.title,
            )
        )
    return tier


def _ask_about_copies(table: Table, free: list[Column], may_be_played: bool) -> None:
    """A column is asked about for its header or, if it would be played, for its values."""
    numeric = [column for column in free if not _why_left_out(table, column) and column.filled]
    for column in free:
        word = column.word
        is_suggested = (
            words.ABOUT_COPIES & set(word.split())
            or word.endswith("in deck")
            or word in words.POSSIBLE_COPIES
            or (may_be_played and column in numeric and _looks_like_copies(column, numeric))
        )
        if is_suggested and column.is_whole and not table.selects_by(column):
            raise input_error(
                "deck.maybe_copies",
                "{title} could be each card's number of copies, or an attribute. Add {option} "
                "or {no_copies=True}.",
                in_workbench=(
                    "{title} could be each card's number of copies, or an attribute. Choose above "
                    "the columns, and press “Read the columns this way”."
                ),
                title=column.title,
                option=Option("copies", column.handle),
            )


def _attributes_and_rest(
    table: Table, free: list[Column]
) -> tuple[list[Column], dict[Column, Message]]:
    """Of the free columns: the attributes, and the others with the reason for each."""
    reasons = {
        column: Message("deck.other_tier", "a second tier column")
        if column.word in words.TIER and column.is_numeric
        else _why_left_out(table, column)
        for column in free
    }
    attributes = [column for column in free if not reasons[column]]
    for column in list(attributes):
        others = [other for other in attributes if other is not column]
        is_called_total = words.TOTAL & {column.word, *column.word.split()}
        if is_called_total and (
            set(column.filled) <= {UNCALCULATED, 0} or row_total(column, others)
        ):
            attributes = others
            reasons[column] = TOTAL
    if not attributes:
        raise input_error(
            "deck.no_attributes",
            "It has no column of numbers. Each attribute needs one. If you have no values yet, "
            "give each attribute a header, and `cardsim fill` makes them.",
            in_workbench=(
                "It has no column of numbers. If you have no values yet, give each attribute a "
                "header, and tick {to_fill=True} below."
            ),
        )
    # Of numbers that are nested in two places, some may be a picture's size or a price.
    groups = [table.grid.groups.get(column.index) for column in attributes]
    main_group = statistics.mode(groups)
    doubtful = [
        column
        for column, group in zip(attributes, groups, strict=True)
        if column.word in words.TOTAL
        or _may_be_id(table, column)
        or group != main_group
        or (not table.choices.die and _may_number_cards(table, column))
    ]
    if doubtful:
        sure = [column for column in attributes if column not in doubtful]
        raise input_error(
            "deck.maybe_attribute",
            "It is not clear whether {titles:and} should be played as an attribute. Add "
            "{options:or}.",
            in_workbench=(
                "It is not clear whether {titles:and} should be played as an attribute. Choose "
                "above the columns, and press “Read the columns this way”."
            ),
            titles=[column.title for column in doubtful],
            options=[as_attributes(answer) for answer in (attributes, sure) if answer],
        )
    return attributes, {column: why for column, why in reasons.items() if why}


def _is_small_beside(column: Column, numeric: list[Column], times: float) -> bool:
    """Whether it holds a few small counts, where the other columns go so many times higher."""
    highest = {other: max(filter(None, other.numbers), default=Decimal()) for other in numeric}
    own = highest.pop(column)
    return (
        column.is_count
        and len(column.filled) >= FEWEST_TO_JUDGE
        and own <= _MOST_COPIES
        and float(own) * times <= statistics.median(highest.values() or [Decimal()])
    )


def _looks_like_copies(column: Column, numeric: list[Column]) -> bool:
    """Its values must look the more so, the less its header hints at it."""
    if words.ABOUT_COUNTING & set(column.word.split()):
        return _is_small_beside(column, numeric, 1.2)
    is_quality = words.QUALITY & set(column.word.split())
    return not is_quality and 0 not in column.numbers and _is_small_beside(column, numeric, 2.2)


def _may_number_cards(table: Table, column: Column) -> bool:
    """Or their sets, as `Set no` does."""
    is_called_number = column.word.rpartition(" ")[2] in words.POSSIBLE_IDENTIFIER
    return column.counts_up(len(table.grids)) or (is_called_number and column.is_count)


def _may_be_id(table: Table, column: Column) -> bool:
    return column.word in words.POSSIBLE_IDENTIFIER or bool(table.header and not column.header)


def _why_left_out(table: Table, column: Column) -> Message | None:
    if column.faces is not None:
        return None
    is_for_values = column.header and not (column.word in words.NO_VALUES or column.is_identifier)
    if is_for_values and all(map(table.awaits, column.cells)):
        return None
    if not column.filled:
        return Message("deck.empty_column", "empty")
    if table.selects_by(column):
        return Message("deck.selecting_column", "it chooses the cards")
    figure = column.word.removeprefix("tier ").removesuffix(" у рівні")
    if any(
        figure in figures and figures <= {other.word for other in table.columns}
        for figures in words.FIGURES
    ):
        return Message("deck.figure_column", "a measured figure")
    is_numbering = column.is_numeric and _may_be_id(table, column) and column.is_numbering
    if column.is_identifier or (is_numbering and (column.header or column.index == 0)):
        return Message("deck.id_column", "an ID")
    if not column.is_numeric:
        return TEXT
    if column.word in words.EDITION and column.variety == 1:
        return Message("deck.constant_column", "the same for every card")
    return None
