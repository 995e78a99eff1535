"""`cardsim.fill`: values for the blanks in a sheet, checked on fresh deals."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cardsim._common import Data, Message, PathLike, in_language, input_error, notify, problem_in
from cardsim._deck_io import open_deck
from cardsim._deck_io.editing import edited_copy
from cardsim._document import Block, Bullets, Document, Result, Table, plain_data, with_codes
from cardsim._game import Deck, DistinctCards, Intent, with_intent
from cardsim._measure import FEW_TIES, TIED_ROUNDS
from cardsim._requests import FillRequest
from cardsim._running import Runner, describe_deck, job

from . import tables
from .balance.filling import Filling
from .balance.notes import small_elements, still_uneven
from .effects.document import findings, naming_cells
from .effects.job import CardEffects
from .effects.verdicts import DeckVerdicts, judge_cards

# Of learning from games; at each table, as a part of the check's.
_ROUNDS = 3
_ROUND_GAMES = 0.4
# In the order of `Filling.flaws`.
_FLAWS = (
    Message("fill.never_good", "Good at nothing: {cards:and 5}."),
    Message("fill.never_poor", "Poor at nothing: {cards:and 5}."),
    Message("fill.alike", "Much like another card: {cards:and 5}."),
    Message(
        "fill.one_sided", "Above or below another card of its tier in everything: {cards:and 5}."
    ),
)


@dataclasses.dataclass(repr=False, eq=False)
class Filled(Result):
    """What `cardsim.fill` made."""

    _filling: Filling
    _cards: list[int]  # The places of those that had blanks.
    _runs: list[DeckVerdicts]  # The main table first.

    @property
    def deck(self) -> Deck:
        """The deck with its blanks filled in."""
        return self._filling.deck()

    def save(self, path: PathLike) -> Path:
        """Write it to a new file, in the format of its own. Returns the path used."""
        with in_language(self._language):
            out, notes = edited_copy.output_path(self.deck, Path(path))
            for note in notes + edited_copy.write_edited(self.deck, [], out):
                notify(note)
        return out

    def summary(self) -> Data:
        """Everything, as `cardsim fill --json` gives it."""
        main = self._runs[0]
        attributes = self.deck.attributes
        cards = [main.cards[place].card for place in self._cards]
        return plain_data(
            {
                **tables.settings_data(main.trial.plan, main.trial.totals.games),
                "filled": [
                    {"name": card.name, "values": dict(zip(attributes, card.values, strict=True))}
                    for card in cards
                ],
                **with_codes(list(self._shortfalls()), "shortfalls", "shortfall_codes"),
                "card_effects": [CardEffects(run).summary() for run in self._runs],
            }
        )

    def _shortfalls(self) -> Iterator[Message]:
        main = self._runs[0]
        filling = self._filling
        yield from still_uneven(self._runs)
        yield from small_elements(self._runs)
        flaws = np.vstack([filling.flaws(card, filling.values[[card]]) for card in self._cards])
        for wording, has_flaw in zip(_FLAWS, flaws.T, strict=True):
            if flawed := [main.cards[card].label for card in np.compress(has_flaw, self._cards)]:
                yield wording.with_values(cards=flawed)
        yield from (problem_in(face.attribute, face.reason) for face in main.faces if face.reason)
        if FEW_TIES.verdict(main.trial) == "missed":
            yield Message("fill.many_ties", "Rounds tie often. A wider {ranges=} would help.")

    def _findings(self) -> Document:
        main = self._runs[0]
        checked = Message(
            "fill.checked",
            "{count:,} card has new values. On fresh deals with {players} players, {ties} of "
            "rounds tie.",
            "{count:,} cards have new values. On fresh deals with {players} players, {ties} of "
            "rounds tie.",
            count=len(self._cards),
            players=main.players,
            ties=TIED_ROUNDS.brief(main.trial),
        )
        shortfalls = list(self._shortfalls())
        not_achieved: Block = [
            Message("fill.not_achieved", "What could not be achieved:"),
            Bullets(shortfalls),
        ]
        return [[checked, *findings(main)], not_achieved if shortfalls else None]

    def _document(self) -> Document:
        main = self._runs[0]
        rows = [
            naming_cells(row) | dict(zip(main.deck.attributes, row.card.values, strict=True))
            for row in map(main.cards.__getitem__, self._cards)
        ]
        return [describe_deck(main.trial.plan), Table(rows), *self._findings()]


@job(FillRequest)
def fill(runner: Runner, request: FillRequest) -> Filled:
    """Give values to the blanks in a sheet, so that its cards are even and each has a character."""
    asked = Intent.of(keep=request.keep, range=request.ranges, step=request.steps)
    deck = with_intent(open_deck(request.deck, to_fill=True).deck, asked)
    cards = DistinctCards(deck)
    is_blank = np.zeros(cards.values.shape, bool)
    for card_id, attribute in deck._history.blanks:
        is_blank[cards.ids.index(card_id), attribute] = True
    if not is_blank.any():
        raise input_error(
            "fill.no_blanks",
            "No value is blank. Empty the cells that are to be filled in, and keep their headers.",
        )
    if request.out is not None:
        edited_copy.output_path(deck, Path(request.out))
    filling = Filling(cards, is_blank, request.seed)
    plans = tables.judged_tables(tables.plan_for(request, None, filling.deck()))
    plans = list(map(tables.short_game, plans))

    runner.stage = "searching"
    for number in range(1, _ROUNDS + 1):
        tried = filling.shaken() if number == 1 else filling.deck()
        games = int(_ROUND_GAMES * tables.games_for(plans[0], request.games, tables.CARD_GAMES))
        # The smallest table, and one of two players more.
        runs = {
            plan.players: (tables.on_other_deals(tables.with_deck(plan, tried), number), games)
            for plan in plans[:3:2]
        }
        trials = tables.play_trials(runner, runs, "cards", 0).values()
        filling.learn(tried, np.mean([trial.cards.values for trial in trials], axis=0))

    runner.stage = "checking"
    deck = filling.deck()
    verdicts = [
        judge_cards(runner, tables.with_deck(plan, deck), request.games, is_main=plan is plans[0])
        for plan in plans
    ]
    result = Filled(filling, np.flatnonzero(is_blank.any(axis=1)).tolist(), verdicts)
    if request.out is not None:
        runner.storing(result)
        result.save(request.out)
    return result
