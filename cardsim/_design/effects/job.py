"""`cardsim.cards`: what being dealt each card does to a player's chance of winning."""

import numbers
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cardsim._common.errors import in_language, input_error
from cardsim._common.files import write_new_file
from cardsim._design import tables
from cardsim._design.effects import document, sheet
from cardsim._design.effects.verdicts import DeckVerdicts
from cardsim._document.blocks import Block
from cardsim._document.result import Result, frame, plain_data, with_codes
from cardsim._measure.counting import table_work
from cardsim._measure.totals import Totals
from cardsim._measure.trials import Trial
from cardsim._requests.design import CardsRequest
from cardsim._running.jobs import job
from cardsim._running.runner import Runner

if TYPE_CHECKING:
    import pandas as pd

_WIDEST_TOLERANCE = 0.25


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

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write each card's values and figures to a new .csv or .xlsx file. Returns the path."""
        with in_language(self._language):
            sheet.check_path(path := Path(path))
            write_new_file(path, sheet.content(self._verdicts, path))
        return path

    def summary(self) -> dict[str, Any]:
        """Everything, as `cardsim cards --json` gives it. Its cards have their copies expanded."""
        verdicts, trial = self._verdicts, self._verdicts.trial
        return plain_data(
            {
                **tables.settings_data(trial.plan, trial.totals.games),
                "tolerance": verdicts.tolerance,
                "fair_share": trial.fair_share,
                "spread": trial.cards.spread.data(),
                "tier_spread": trial.cards.tier_spread.data() if verdicts.tiers else None,
                "tiers": [row.data() for row in verdicts.tiers],
                **with_codes(document.findings(verdicts), "findings", "finding_codes"),
                "cards": [verdicts.cards[place].data() for place in trial.cards.distinct.of_card],
                "elements": [row.data() for row in verdicts.elements],
                "faces": [row.data() for row in verdicts.faces],
            }
        )

    def _document(self) -> list[Block]:
        return document.document(self._verdicts)


def _without_codes(rows: Iterable[Any], index: str) -> "pd.DataFrame":
    table = frame([row.data() for row in rows], index)
    return table.drop(columns=["reason_codes", "tier_reason_codes"], errors="ignore")


@job(CardsRequest)
def cards(runner: Runner, request: CardsRequest) -> CardEffects:
    """Measure the effect of every card, element and die face, in one run."""
    plan = tables.plan_for(request, request.players, request.deck)
    tolerance = checked_tolerance(request.tolerance)
    games = tables.card_games(plan, request.games)
    if request.out is not None:
        sheet.check_path(Path(request.out))

    def effects_of(totals: Totals) -> CardEffects:
        return CardEffects(DeckVerdicts(Trial(plan, totals), tolerance))

    def so_far(totals: list[Totals]) -> CardEffects | None:
        return effects_of(totals[0]) if totals[0].games >= tables.FEWEST_GAMES else None

    runner.expect(games)
    effects = effects_of(*runner.totals([(table_work(plan, "cards"), games)], so_far))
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
