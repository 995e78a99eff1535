"""The plain view, made of the numbered one's members. `View` says what each means."""

from typing import Any

from cardsim._engine import NO_CARD, NO_ELEMENT, GameSetup
from cardsim._engine.scalar import events

from ...api.columns import cards_by_face
from ...api.compiled_view import CompiledView
from ...api.plain_view import ForcedFold, Move, Turn
from ..runtime import deciding

Numbered: Any = CompiledView
decision: Any = deciding


class TranslatedView(Numbered):  # type: ignore[misc]
    def __init__(self, setup: GameSetup) -> None:
        """This alone is run. What it sets are constants to the rest."""
        self.deck = setup.deck
        self.rules = setup.rules
        self._die = setup.deck.die
        self._elements = setup.deck.elements
        self._by_face = [cards_by_face(setup)[face + 1] for face in range(len(self._die))]
        self._examples = Move("pass", (), 0, 0), Move("lay", (), 0, 0), Move("fold", (), 0, 0)

    @property
    def attribute(self) -> Any:
        return self._die[self.face - 1]

    @property
    def target(self) -> Any:
        return super().target / self.scale

    def _by_seat(self, of_seat: Any) -> Any:
        return [of_seat(seat) for seat in range(self.players)]

    @property
    def totals(self) -> Any:
        return self._by_seat(lambda seat: self.total(seat) / self.scale)

    @property
    def laid_elements(self) -> Any:
        laid = self._by_seat(self.laid_element)
        return [None if element == NO_ELEMENT else self._elements[element] for element in laid]

    @property
    def in_round(self) -> Any:
        return self._by_seat(super().in_round)

    @property
    def hand_sizes(self) -> Any:
        return self._by_seat(self.hand_size)

    @property
    def pile_sizes(self) -> Any:
        return self._by_seat(self.pile_size)

    def _shown(self, numbers: Any) -> Any:
        cards = self._by_face[self.face - 1]
        return tuple(cards[number] for number in numbers if number != NO_CARD)

    @property
    def hand(self) -> Any:
        return decision.hand(self._by_face)

    @property
    def legal_moves(self) -> Any:
        return decision.legal_moves(self._by_face, self._examples)

    @property
    def lays(self) -> Any:
        return decision.lays_or_folds(self.legal_moves, False)

    @property
    def folds(self) -> Any:
        return decision.lays_or_folds(self.legal_moves, True)

    @property
    def pass_move(self) -> Any:
        return self.legal_moves[0] if self.is_legal(0) else None

    @property
    def turns(self) -> Any:
        turns = []
        start = 0
        for seat, laid, is_fold in map(self.turn, range(self.turn_count)):
            cards = self._shown(map(self.played, range(start, start + laid + is_fold)))
            turns.append(Turn(seat, "fold" if is_fold else "lay" if laid else "pass", cards))
            start += laid + is_fold
        return turns

    def _such_that(self, is_wanted: Any) -> Any:
        return self._shown(filter(is_wanted, range(self.deck_size)))

    def maybe_in_stock(self) -> Any:
        return self._such_that(super().maybe_in_stock)

    def maybe_in_hand(self, seat: Any) -> Any:
        return self._such_that(lambda card: Numbered.maybe_in_hand(self, seat, card))

    def maybe_in_pile(self, seat: Any) -> Any:
        return self._such_that(lambda card: Numbered.maybe_in_pile(self, seat, card))

    def is_located(self, card: Any) -> Any:
        return super().is_located(card.number)

    def forced_folds(self, seat: Any) -> Any:
        return [
            ForcedFold(face, target / self.scale, kept)
            for face, target, kept in (
                self.forced_fold(seat, age) for age in range(self.slot_count)
            )
            if kept
        ]

    @property
    def history(self) -> Any:
        return events.decode(events.pack(*self.event(index)) for index in range(self.event_count))

    def random_choice(self, options: Any) -> Any:
        return options[self.random_below(len(options))]

    def _choice_of(self, memory: Any) -> Any:
        """`memory` is the address and the length of a compiled strategy's."""
        number = decision.ask(memory[0], memory[1])
        return next(move for move in self.legal_moves if move.number == number)

    def _decide(self, strategy: Any) -> Any:
        """The whole program."""
        return decision.finish(strategy.choose(self), self.legal_moves)
