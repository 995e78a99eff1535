"""`cardsim.cards`: what being dealt each card does to a player's chance of winning."""

import math
import numbers
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardsim._common import (
    Data,
    Message,
    PathLike,
    in_language,
    input_error,
    local,
    notify,
    said,
    write_new_file,
)
from cardsim._deck_io import Cells, delimited, workbook
from cardsim._document import Document, Result, checked_path, frame, plain_data, with_codes
from cardsim._requests import CardsRequest
from cardsim._running import Runner, job

from .. import tables
from ..phrases import VERDICT_WORDS
from . import document
from .verdicts import DeckVerdicts, judge_cards

if TYPE_CHECKING:
    import pandas as pd

_WIDEST_TOLERANCE = 0.25

_SUFFIXES = (".csv", ".xlsx")
# The columns of the sheet, by their keys in JSON.
_JUDGED = ("effect", "low", "high", "verdict")
_BY_TIER = ("tier_effect", "tier_verdict", "tier_reason")
_USES = ("laid", "folded", "wins_round", "reason")
_OF_ELEMENTS = ("name", "cards", *_JUDGED, "reason")
_OF_FACES = ("attribute", "faces", "tie_rate", "low", "high", "contested", "margin", "verdict")
_DECIMALS = 5
# In English, each heading is its key.
_HEADINGS = {
    heading.code.removeprefix("sheet."): heading
    for heading in (
        Message("sheet.name", "name"),
        Message("sheet.element", "element"),
        Message("sheet.tier", "tier"),
        Message("sheet.sheet", "sheet"),
        Message("sheet.row", "row"),
        Message("sheet.copies", "copies"),
        Message("sheet.effect", "effect"),
        Message("sheet.low", "low"),
        Message("sheet.high", "high"),
        Message("sheet.verdict", "verdict"),
        Message("sheet.reason", "reason"),
        Message("sheet.tier_effect", "tier_effect"),
        Message("sheet.tier_verdict", "tier_verdict"),
        Message("sheet.tier_reason", "tier_reason"),
        Message("sheet.cards", "cards"),
        Message("sheet.laid", "laid"),
        Message("sheet.folded", "folded"),
        Message("sheet.wins_round", "wins_round"),
        Message("sheet.attribute", "attribute"),
        Message("sheet.faces", "faces"),
        Message("sheet.tie_rate", "tie_rate"),
        Message("sheet.contested", "contested"),
        Message("sheet.margin", "margin"),
    )
}


class CardEffects(Result):
    """What `cardsim.cards` found.

    An effect is the win share of a player who was dealt the card in the opening hand, less the
    fair share, as a fraction of 1. `low` and `high` are its 95% interval. Verdicts go by
    `joint_low` and `joint_high`, which hold for all the rows of a table at once.

    In a deck with tiers, `tier_effect` is the effect less the mean of the card's tier, and has its
    own interval and verdict. Without tiers, those are None.
    """

    def __init__(self, verdicts: DeckVerdicts) -> None:
        self._verdicts = verdicts

    def cards(self) -> "pd.DataFrame":
        """A row for each different card, in the deck's order."""
        return _without_codes(self._verdicts.cards, "name")

    def elements(self) -> "pd.DataFrame":
        """A row for each element, whose effect is the mean of its cards'."""
        return _without_codes(self._verdicts.elements, "name")

    def faces(self) -> "pd.DataFrame":
        """A row for each attribute on the die."""
        return _without_codes(self._verdicts.faces, "attribute")

    def tiers(self) -> "pd.DataFrame":
        """A row for each tier, weakest first, whose effect is the mean of its cards'."""
        return _without_codes(self._verdicts.tiers, "name")

    def save(self, path: PathLike) -> Path:
        """Write each card's values and figures to a new .csv or .xlsx file. Returns the path."""
        with in_language(self._language):
            path = checked_path(path, *_SUFFIXES)
            write_new_file(path, _sheet(self._verdicts, path))
        return path

    def summary(self) -> Data:
        """Everything, as `cardsim cards --json` gives it. Its cards have their copies expanded."""
        verdicts = self._verdicts
        trial = verdicts.trial
        return plain_data(
            {
                **tables.settings_data(trial.plan, trial.totals.games),
                "tolerance": verdicts.tolerance,
                "fair_share": trial.fair_share,
                "spread": trial.cards.spread.data(),
                "tier_spread": trial.cards.tier_spread.data() if verdicts.tiers else None,
                "tiers": [row.data() for row in verdicts.tiers],
                **with_codes(document.findings(verdicts), "findings", "finding_codes"),
                "cards": [verdicts.cards[place].data() for place in verdicts.distinct.of_card],
                "elements": [row.data() for row in verdicts.elements],
                "faces": [row.data() for row in verdicts.faces],
            }
        )

    def _document(self) -> Document:
        return document.document(self._verdicts)


def _without_codes(rows: Iterable[Any], index: str) -> "pd.DataFrame":
    table = frame([row.data() for row in rows], index)
    return table.drop(columns=["reason_codes", "tier_reason_codes"], errors="ignore")


@job(CardsRequest)
def cards(runner: Runner, request: CardsRequest) -> CardEffects:
    """Measure the effect of every card, element and die face, in one run."""
    plan = tables.with_variant(
        tables.plan_for(request, request.players, request.deck), request.game
    )
    tolerance = checked_tolerance(request.tolerance)
    if request.out is not None:
        checked_path(request.out, *_SUFFIXES)
    if plan.rules != tables.short_rules(plan.rules):
        notify(document.BY_SHORT_GAME)
    effects = CardEffects(judge_cards(runner, plan, request.games, tolerance, CardEffects))
    if request.out is not None:
        runner.storing(effects)
        effects.save(request.out)
    return effects


def checked_tolerance(tolerance: object) -> float:
    if not (isinstance(tolerance, numbers.Real) and 0 < float(tolerance) <= _WIDEST_TOLERANCE):
        raise input_error(
            "design.bad_tolerance",
            "The tolerance must be a fraction above 0 and up to {highest}, not {given}. For 2 "
            "points, give 0.02.",
            highest=_WIDEST_TOLERANCE,
            given=repr(tolerance),
        )
    return float(tolerance)


def _sheet(verdicts: DeckVerdicts, path: Path) -> bytes:
    """The figures as a spreadsheet, to lay beside the designer's own."""
    by_tier = _BY_TIER if verdicts.tiers else ()
    cards = _cards(verdicts, (*_JUDGED, *by_tier, *_USES))
    if path.suffix.lower() == ".csv":
        # Where decimals have a comma, spreadsheet programs expect semicolons.
        return delimited(cards, ";" if local(".") == "," else ",", local("."))
    about = [
        *document.heading(verdicts),
        *document.findings(verdicts),
        Message(
            "cards.sheet_key",
            "effect: the win share of a player dealt the card in the opening hand, less the fair "
            "share. 0.02 is 2 percentage points. low and high: its 95% interval.",
        ),
        Message(
            "cards.uses_key",
            "laid and folded: times a game, for one copy. wins_round: how often its player wins "
            "the round when it is laid.",
        ),
    ]
    if by_tier:
        about.append(document.TIER_KEY)
    return workbook(
        {
            said("Cards"): cards,
            said("sheet.elements", "Elements"): _table(verdicts.elements, _OF_ELEMENTS + by_tier),
            said("Faces"): _table(verdicts.faces, _OF_FACES),
            said("sheet.about", "About"): [[str(line)] for line in about],
        }
    )


def _table(rows: Iterable[Any], keys: tuple[str, ...]) -> Cells:
    return [_headings(keys), *(_cells(row.data(), keys) for row in rows)]


def _headings(keys: Iterable[str]) -> list[str]:
    return [str(_HEADINGS[key]) for key in keys]


def _cards(verdicts: DeckVerdicts, measured: tuple[str, ...]) -> Cells:
    """A row for each row of the deck's own file, in its order."""
    deck = verdicts.deck
    places = verdicts.distinct.of_card
    own = [
        key
        for key in ("name", "element", "tier", "sheet", "row")
        if any(getattr(card, key) is not None for card in deck.cards)
    ]
    first = _headings([*own, "copies"])
    last = _headings(measured)
    attributes = [
        said("sheet.value_of", "{name} value", name=name) if name.lower() in first + last else name
        for name in deck.attributes
    ]
    rows = {}
    copies = Counter[object]()
    for card, place in zip(deck.cards, places, strict=True):
        line = card.sheet, card.row, place
        copies[line] += 1
        figures = _cells(verdicts.cards[place].data(), measured)
        rows[line] = [*(getattr(card, key) for key in own), copies[line], *card.values, *figures]
    return [[*first, *attributes, *last], *rows.values()]


def _cells(data: Data, keys: tuple[str, ...]) -> list[Any]:
    def cell(key: str, content: Any) -> Any:
        if content and key.endswith("verdict"):
            return str(VERDICT_WORDS[content])
        if isinstance(content, float):
            return round(content, _DECIMALS) if math.isfinite(content) else None
        return str(content) if isinstance(content, Message) else content

    return [cell(key, data[key]) for key in keys]
