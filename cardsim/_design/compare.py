"""`cardsim.compare`: two decks or rule sets on the same deals."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cardsim._common import Data, Message, input_error, notify, write_new_file
from cardsim._deck_io import open_deck
from cardsim._document import (
    Bullets,
    Document,
    Findings,
    Item,
    Result,
    Section,
    Table,
    checked_page_path,
    frame,
    plain_data,
    with_codes,
)
from cardsim._game import DistinctCards, Rules, told_apart
from cardsim._measure import Change, Trial, changes_between, effect_of, figures_of
from cardsim._requests import CompareRequest, Side
from cardsim._running import WHOLE_MATCHES, Plan, Runner, describe_deck, job

from . import before_after, tables
from .balance.notes import small_elements
from .differences import differences, paired
from .effects.document import explanation, judged_tables
from .effects.verdicts import CardRow, DeckVerdicts, EffectRow, judge_cards, uneven
from .settings import note_idle_switches, with_changes

if TYPE_CHECKING:
    import pandas as pd

_USUAL_GAMES = 500_000
_MOST_CARDS_SHOWN = 30


class Comparison(Result):
    """What `cardsim.compare` found.

    A difference is B less A, and `low` and `high` are its 95% interval. Its verdict is "higher" or
    "lower" if it stands out even among all the figures compared, "no detectable change" if its
    interval holds zero, and otherwise "unclear".
    """

    def __init__(self, before: Trial, after: Trial, verdicts: Sequence[DeckVerdicts] = ()) -> None:
        """`verdicts` are on the cards of A and B. They are needed if B has new ones."""
        self._before = before
        self._after = after
        self._verdicts = verdicts
        rules = before.plan.rules, after.plan.rules
        figures = {
            name: figure
            for name, figure in figures_of(before).items()
            if figure.metric.matters_under(rules)
        }
        self._changes = changes_between(figures, figures_of(after))
        if before.plan.players != after.plan.players:
            self._count_wins_from_an_even_share()

        # These are by the card's place among the distinct cards of A.
        old = before.cards.distinct
        new = after.cards.distinct
        pairs = paired(old, new)
        effects = before.cards.effects()
        new_effects = after.cards.effects()
        self._cards = {
            place: Change(
                effect_of(old.labels[place]), effects[place], new_effects[twin], len(pairs)
            )
            for place, twin in pairs.items()
        }
        self._edits = [
            (old.labels[pair[0]], edit)
            for pair in pairs.items()
            for edit in differences(old, new, pair)
        ]
        self._edited = {label for label, _ in self._edits}
        kept = set(pairs.values())
        self._removed = [label for place, label in enumerate(old.labels) if place not in pairs]
        self._added = [label for place, label in enumerate(new.labels) if place not in kept]
        self._new_rows: list[EffectRow] = []
        if self._added:
            elements = verdicts[1].elements if verdicts[1].has_sets else []
            self._new_rows += [row for row in elements if row.label not in old.deck.elements]
            self._new_rows += [row for row in verdicts[1].cards if row.label in self._added]

    def _about_new(self) -> list[Message]:
        """How the cards and elements stand that only B has."""
        rows = uneven(self._new_rows)
        # Cards that their element explains are left to that.
        labels = {row.label for row in rows if not isinstance(row, CardRow)}
        faults = [
            explanation(row)
            for row in rows
            if not (isinstance(row, CardRow) and row.card.element in labels)
        ]
        fine = Message(
            "compare.new_are_fine", "No new card or element is shown to be too strong or too weak."
        )
        return [*faults, *small_elements(self._verdicts[1:])] or [fine] if self._new_rows else []

    def _count_wins_from_an_even_share(self) -> None:
        """Win shares at tables of different sizes cannot be compared as they are."""
        for name, change in self._changes.items():
            if name.endswith("_seat") or name.startswith(("strategy_", "skill")):
                label = Message(
                    "compare.beyond_even",
                    "{measure}, less an even share",
                    measure=change.metric.label,
                )
                self._changes[name] = Change(
                    dataclasses.replace(change.metric, label=label, unit="points", is_signed=True),
                    change.before.less(1 / self._before.plan.players),
                    change.after.less(1 / self._after.plan.players),
                    change.among,
                )

    def measures(self) -> "pd.DataFrame":
        """A row for each figure of the whole game."""
        return frame(self.summary()["measures"], "measure")

    def cards(self) -> "pd.DataFrame":
        """A row for the effect of each card that both decks have."""
        return frame(self.summary()["cards"], "name")

    def summary(self) -> Data:
        """Everything, as `cardsim compare --json` gives it."""
        before = self._before
        after = self._after
        distinct = before.cards.distinct
        headline, items = self._findings()
        findings = [headline, *(item.headline for item in items), *self._about_new()]
        return plain_data(
            {
                "games": min(before.totals.games, after.totals.games),
                "seed": before.plan.seed,
                "a": tables.settings_data(before.plan, before.totals.games),
                "b": tables.settings_data(after.plan, after.totals.games),
                "changed": bool(items),
                **with_codes(findings, "findings", "finding_codes"),
                "only_in_a": self._removed,
                "only_in_b": self._added,
                "new": [
                    {
                        "kind": "card" if isinstance(row, CardRow) else "element",
                        "label": row.label,
                        **row.effect_data(),
                    }
                    for row in self._new_rows
                ],
                "measures": [
                    {"measure": name, **change.data()} for name, change in self._changes.items()
                ],
                "cards": [
                    {
                        "name": distinct.cards[place].name,
                        **change.data(),
                        "edited": distinct.labels[place] in self._edited,
                        "label": distinct.labels[place],
                    }
                    for place, change in self._cards.items()
                ],
                "edits": [{"label": label, **edit.data()} for label, edit in self._edits],
            }
        )

    def _findings(self) -> tuple[Message, list[Item]]:
        if items := before_after.sure_changes(self._changes.values(), self._cards.values()):
            return Message("compare.changed", "From A to B, these changed"), items
        return Message(
            "compare.no_change",
            "No detectable change. Any difference is within the intervals below.",
        ), []

    def _document(self) -> Document:
        headline, items = self._findings()
        verdict = headline
        if items:
            changes = [item.headline for item in items]
            verdict = Message("compare.verdict", "What changes: {changes:and 3}.", changes=changes)
        card = Message("Card")
        edits = [{card: label, **edit.cells()} for label, edit in self._edits]
        return [
            before_after.first_screen(verdict, *self._verdicts) if self._verdicts else None,
            self._heading(),
            Section([Table(edits, Message("The edits"))]),
            Findings(headline, "note", items) if items else headline,
            *judged_tables(self._new_rows, Message("compare.new", "New in B")),
            Bullets(self._about_new()),
            before_after.change_table(self._changes.values()),
            self._card_table(),
            before_after.footnotes(self._before.plan),
        ]

    def _heading(self) -> Document:
        sides = {
            Message("A, before"): self._before,
            Message("B, after"): self._after,
        }
        lines: Document = [
            f"{side}: {describe_deck(trial.plan)}; {tables.describe_games(trial)}"
            for side, trial in sides.items()
        ]
        if any(trial.plan.games_in_match > 1 for trial in sides.values()):
            lines.append(WHOLE_MATCHES)
        edits = [
            Message(
                "compare.edit",
                "{card}.{attribute} {old} to {new}",
                card=label,
                attribute=edit.part_name,
                old=edit.old,
                new=edit.new,
            )
            for label, edit in self._edits
        ]
        if edits:
            lines.append(Message("compare.edited", "Edited in B: {edits:and 11}", edits=edits))
        return lines + [
            Message("compare.only_in", "Only in {side}: {cards:and 11}", side=side, cards=cards)
            for side, cards in (("A", self._removed), ("B", self._added))
            if cards
        ]

    def _card_table(self) -> Document:
        shown = before_after.largest_first(
            change
            for change in self._cards.values()
            if change.metric.name in self._edited or change.is_sure
        )
        heading = Message("Card's effect")
        if len(shown) > _MOST_CARDS_SHOWN:
            heading = Message("Card's effect, largest changes")
        not_by_tier = Message(
            "compare.not_by_tier",
            "Cards' effects here are against the whole deck, so a card of a high tier is meant to "
            "be above 0.",
        )
        return [
            before_after.change_table(shown[:_MOST_CARDS_SHOWN], heading),
            not_by_tier if shown and self._before.plan.deck.tiers else None,
        ]


@job(CompareRequest)
def compare(runner: Runner, request: CompareRequest) -> Comparison:
    """Play A and B on the same deals, and say what differs."""
    if request.b is None and not (request.changes or request.game):
        raise input_error(
            "compare.no_second_side",
            "Give a second deck, a second set of rules, or changes to compare with.",
        )
    page = None if request.page is None else checked_page_path(request.page)
    plans = _plans(request)
    note_idle_switches(plans)
    before_side, after_side = (
        (plan.deck, plan.rules, plan.entrants, plan.variant) for plan in plans
    )
    if before_side == after_side:
        notify(Message("compare.same_sides", "A and B are the same, so no difference can show."))

    games = min(tables.games_for(plan, request.games, _USUAL_GAMES) for plan in plans)
    sides = {side: (plan, games) for side, plan in enumerate(plans)}
    # A page, or a new card, needs verdicts, and they must be those that `cards` gives.
    old, new = (DistinctCards(plan.deck) for plan in plans)
    is_judged = page or len(paired(old, new)) < len(new)
    verdicts = [judge_cards(runner, plan, request.games) for plan in plans] if is_judged else []
    for side, run in enumerate(verdicts):
        if run.trial.plan.rules == plans[side].rules:
            sides[side] = plans[side], run.trial.totals.games
    before_trial, after_trial = tables.play_trials(runner, sides, "cards", skill_share=1).values()
    if request.game and before_trial.totals.to_data() == after_trial.totals.to_data():
        notify(Message("compare.idle_variant", "The variant changed no game. Does its rule apply?"))
    result = Comparison(before_trial, after_trial, verdicts)
    if page:
        runner.storing(result)
        write_new_file(page, before_after.as_web_page(plans[0], result))
    return result


def _plans(request: CompareRequest) -> tuple[Plan, Plan]:
    sides = [request.a] if request.b is None else [request.a, request.b]
    decks = [side for side in sides if not isinstance(side, Rules | Mapping)]
    if request.deck is not None and any(deck is not None for deck in decks):
        raise input_error(
            "design.deck_and_sides", "The decks are named as A and B. Leave out {deck=}."
        )
    first_deck = open_deck(decks[0] if decks and request.deck is None else request.deck)

    def plan_of(side: Side) -> Plan:
        if isinstance(side, Rules):
            return tables.plan_for(
                dataclasses.replace(request, rules=side), request.players, first_deck
            )
        if isinstance(side, Mapping):
            return with_changes(tables.plan_for(request, request.players, first_deck), side)
        return tables.plan_for(request, request.players, first_deck if side is decks[0] else side)

    before = plan_of(request.a)
    after = before if request.b is None else plan_of(request.b)
    after = tables.with_variant(with_changes(after, request.changes or {}), request.game)
    if after.variant:
        before = dataclasses.replace(before, deck=told_apart(before.deck))
    return before, after
