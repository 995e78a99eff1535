"""Each card's tier, and the order of the tiers."""

from collections.abc import Sequence

from cardsim._common.errors import input_error, suggestion
from cardsim._common.messages import Message
from cardsim._deck_io.reading.choices import Choices
from cardsim._deck_io.reading.columns import Column, split_titles
from cardsim._deck_io.reading.grid import NESTED, Row, as_text
from cardsim._deck_io.reading.numerals import is_placeholder
from cardsim._deck_io.reading.remarks import MOST_SHOWN, Remarks
from cardsim._deck_io.reading.spellings import likely_typos, unify
from cardsim._deck_io.reading.vocabulary import bare
from cardsim._game.tiers import usual_rank


def read_tiers(rows: list[Row], column: Column | None, remarks: Remarks) -> list[str | None]:
    """By row. No game depends on a tier, so a card may lack one."""
    if column is None:
        return [None] * len(rows)
    typed = [as_text(row.at(column.index)) for row in rows]
    known = {n: t for n, t in enumerate(typed) if t and t != NESTED and not is_placeholder(t)}
    unified, notes = unify(
        [*known.values()],
        Message("deck.merged_tiers", "{spellings} were read as one tier, {element!r}."),
    )
    tiers = [*map(dict(zip(known, unified, strict=True)).get, range(len(rows)))]
    remarks.notes += notes
    if lacking := [remarks.place(row) for n, row in enumerate(rows) if n not in known]:
        remarks.note(
            Message(
                "deck.no_tier",
                "Warning: {rows:and 8} has nothing under {title}, and so no tier.",
                "Warning: {rows:and 8} have nothing under {title}, and so no tier.",
            ),
            count=len(lacking),
            title=column.title,
            rows=lacking,
        )
    for rare, usual in likely_typos(unified)[:MOST_SHOWN]:
        if usual_rank(rare) in (None, usual_rank(usual)):
            place = remarks.place(rows[tiers.index(rare)])
            remarks.note(
                Message(
                    "deck.likely_tier_typo",
                    "Warning: the tier {tier!r} ({row}) may be a typo for {usual!r}. It counts as "
                    "a tier of its own.",
                ),
                tier=rare,
                row=place,
                usual=usual,
            )
    return tiers


def given_order(
    tiers: list[str | None], column: Column | None, choices: Choices
) -> Sequence[str] | None:
    """It may name tiers that no card has, such as those of cards that were left out."""
    if column is None and choices.tiers is not None:
        raise input_error(
            "deck.tiers_without_column",
            "{tiers=} gives the order of tiers, but no tier column was found. Name it with "
            "{tier=}.",
        )
    if column is None or not (given := choices.tiers or column.order):
        return None
    known = {bare(tier): tier for tier in tiers if tier}
    typed = [str(each) for each in split_titles(given, [*known])]
    order = [each if each in tiers else known.get(bare(each), each) for each in typed]
    if missing := [each for each in dict.fromkeys(tiers) if each and order.count(each) != 1]:
        hints = (suggestion(each, missing) for each in order if each not in tiers)
        hint = next(filter(None, hints), None)
        raise input_error(
            "deck.bad_tier_order",
            "The order of tiers must name each tier once, weakest first, and does not for "
            "{missing:and}. {hint} The tiers are: {known}.",
            missing=missing,
            hint=hint,
            known=[*known.values()],
        )
    return order
