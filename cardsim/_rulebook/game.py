"""The rules of docs/rules.md, with a method for each step. The engines are tested against them."""

import copy
from collections.abc import Sequence
from typing import Any, Self

from cardsim._common import Data, Message, Option, input_error, whole_number
from cardsim._deck_io import DeckLike, as_deck
from cardsim._document import Result
from cardsim._game import (
    DEALS,
    DIE,
    PILES,
    STOCK,
    Chance,
    Rules,
    check_table,
    checked_seed,
    table_size,
    without_match,
)
from cardsim._strategies import Move, View

from . import showing
from .pieces import Choice, GameCard, Total, cards_of, check_answer, check_own_names


class Game(Result):
    """One game, to be played a move at a time. A subclass is a variant of the rules.

    `seed` and `deal` give the cards and rolls of that deal of a run.

    A round is `start_round`, then `take_turn` for each `next_mover`, then `end_round`, whose
    `go_on` starts the next. A `Choice` is a move: its kind, its cards, and the player's total
    after it. Lines about `events` and `_history` only keep the record.
    """

    def __init__(
        self,
        players: int = 2,
        deck: DeckLike = None,
        rules: Rules | None = None,
        seed: int = 0,
        deal: int = 0,
    ) -> None:
        self.players = table_size(players)
        self.deck = as_deck(deck)
        rules = rules if isinstance(rules, Rules) else self.deck._rules_for(players, rules)
        self.rules = without_match(rules)
        check_table(self.deck, self.rules, players)
        self.seed = checked_seed(seed)
        self.deal = whole_number(Option("deal"), deal, 0)
        self.set_up()
        check_own_names(self)
        self.start_round()
        self._play_forced_moves()

    def set_up(self) -> None:
        """Before the first round. A variant can add attributes of its own here."""
        self.seats = range(self.players)
        self.stock = cards_of(self.deck)
        self.piles: list[list[GameCard]] = [[] for _ in self.seats]
        # A hand is a row of slots, and an empty slot holds None.
        self._slots: list[list[Any]] = [[None] * self.rules.hand_size for _ in self.seats]
        self.leader = 0
        self.own_piles = False  # Once the short game has ended, players draw from their piles.
        self.over = False
        self.winners: list[int] = []
        self.rounds = self.tied_rounds = self.ties_by_turn_order = 0
        self.turns = self.decisions = 0
        # What has happened: event by event as in a record, and with a few facts for each round.
        self.events: list[list[Any]] = []
        self._history: list[Data] = []

        # The die, the stock and each pile have their own random numbers.
        chance = Chance(self.seed).branch(DEALS).branch(self.deal)
        self._die = chance.branch(DIE)
        self._stock_order = chance.branch(STOCK)
        self._pile_orders = [chance.branch(PILES + seat) for seat in self.seats]

    # The rules that a variant is most likely to change.

    def next_leader(self, winner: int) -> int:
        """The seat that leads the next round."""
        return winner

    def value(self, card: GameCard, seat: int) -> Total:
        """What a card is worth to this seat, in this round."""
        return card.values[self.attribute]

    def go_together(self, cards: Sequence[GameCard]) -> bool:
        """Whether one player may lay all these cards in a round."""
        element = cards[0].element
        for card in cards:  # noqa: SIM110 (A loop is three times as quick.)
            if card.element != element:
                return False
        return True

    def break_tie(self, tied: list[int]) -> int:
        """The winner of a round in which these seats, in turn order, have the highest total."""
        while len(tied) > 1 and any(map(self.supply, tied)):
            for seat in tied:
                if self.supply(seat):
                    self.draw_for_tie(seat)
            tied = self.highest(tied)
        self.ties_by_turn_order += len(tied) > 1
        return tied[0]

    def is_over(self) -> bool:
        """Asked after each round."""
        short_game_has_ended = self.own_piles
        if self.rules.mode == "short":
            return short_game_has_ended
        return short_game_has_ended and max(map(self.cards_owned, self.seats)) == len(self.deck)

    def score(self, seat: int) -> int:
        """The highest score wins."""
        if self.rules.mode == "full" or self.rules.count_hands:
            return self.cards_owned(seat)
        return len(self.piles[seat])

    # Steps 1 and 2 of a round: roll and draw.

    def start_round(self) -> None:
        """Roll, draw, and give the first turn."""
        self.roll()
        self.pot: list[GameCard] = []  # Every card played this round.
        self.laid: list[tuple[GameCard, ...]] = [() for _ in self.seats]
        self.totals: list[Total] = [0 for _ in self.seats]
        self.target: Total = 0

        drew = [seat for seat in self.turn_order() if self.fill_hand(seat)]
        self.still_in = self.who_plays(drew)  # Until they fold, or pass below the target.
        self.unmoved = self.still_in.copy()  # Still to move in the first lap.
        self.passed: list[int] = []  # Those who have passed or folded since the latest lay.
        self._history[-1]["entrants"] = self.still_in.copy()
        if self.still_in:
            self.rounds += 1
            self.mover = self.still_in[0]
        elif self.own_piles:  # Nobody has a card to play. Only a variant can bring that about.
            self.finish(has_winner=True)
        else:  # Nobody could fill a hand, which ends the short game.
            self.own_piles = True
            self.go_on()

    def roll(self) -> None:
        """The face picks the attribute."""
        self.face = 1 + self._die.below(len(self.deck.die))
        self.attribute = self.deck.die[self.face - 1]
        self.events.append(["roll", self.face])
        self._history.append(
            {"after": self.rounds, "leader": self.leader, "own_piles": self.own_piles, "totals": []}
        )

    def fill_hand(self, seat: int) -> bool:
        """Returns whether the seat got any card."""
        slots = self._slots[seat]
        supply = self.supply(seat)
        has_drawn = False
        while supply and None in slots:
            slots[slots.index(None)] = self.draw(seat, "draw")
            has_drawn = True
        return has_drawn

    def who_plays(self, drew: list[int]) -> list[int]:
        """The seats that are in this round, in turn order."""
        if self.own_piles or self.rules.ending == "hands":
            return [seat for seat in self.turn_order() if self.hand(seat)]
        if self.rules.last_round == "full-hand":
            return [seat for seat in self.turn_order() if None not in self._slots[seat]]
        return drew

    # Steps 3 to 5: the laps.

    def legal_choices(self, seat: int) -> list[Choice]:
        """What the seat may do at its turn."""
        lays = self.lays(seat)
        total = self.totals[seat]
        if seat not in self.unmoved:
            return [Choice("pass", (), total), *lays]
        is_opening = not self.pot
        if not is_opening and (not lays or self.rules.concede == "any-time"):
            return lays + [Choice("fold", (card,), total) for card in self.hand(seat)]
        return lays

    def sets(self, seat: int) -> list[tuple[GameCard, ...]]:
        """The sets in the seat's hand that go together, and with whatever it has laid."""
        sets: list[tuple[GameCard, ...]] = [()]
        laid = self.laid[seat]
        for card in self.hand(seat):
            for cards in sets.copy():
                if self.go_together((*laid, *cards, card)):
                    sets.append((*cards, card))
        return sets[1:]

    def lays(self, seat: int) -> list[Choice]:
        """The round's first set may have any total. The others must reach the target."""
        lays = []
        is_opening = not self.pot
        for cards in self.sets(seat):
            total = self.totals[seat]
            for card in cards:
                total += self.value(card, seat)
            if total >= self.target or is_opening:
                lays.append(Choice("lay", cards, total))
        return lays

    def take_turn(self, seat: int, choice: Choice) -> None:
        """Lay, fold or pass."""
        slots = self._slots[seat]
        numbers = []
        for card in choice.cards:
            slots[slots.index(card)] = None
            numbers.append(card.number)
        self.pot += choice.cards

        if choice.kind == "lay":
            self.laid[seat] += choice.cards
            self.totals[seat] = self.target = choice.total
            self.passed.clear()
            self.events.append(["lay", seat, sorted(numbers)])
            self._history[-1]["totals"].append(choice.total)
        else:
            self.passed.append(seat)
            if choice.kind == "fold" or self.totals[seat] < self.target:
                self.still_in.remove(seat)
            self.events.append([choice.kind, seat, *numbers])
        if seat in self.unmoved:
            self.unmoved.remove(seat)

    def next_mover(self, seat: int) -> int | None:
        """The next seat clockwise that has a turn to take. If there is none, the laps are over."""
        waiting = self.unmoved if self.rules.laps == "one" else self.still_in
        for step in self.seats:
            next_seat = (seat + 1 + step) % self.players
            if next_seat in waiting and next_seat not in self.passed:
                return next_seat
        return None

    # Steps 6 and 7: decide and collect.

    def end_round(self) -> None:
        """The winner takes the pot."""
        best = self.highest(self.still_in)
        winner = best[0]
        if len(best) > 1:
            self.tied_rounds += 1
            winner = self._checked_seat("break_tie", self.break_tie(best.copy()))
        self.piles[winner] += self.pot
        self.pot = []
        self.events.append(["win", winner])
        self._history[-1].update(best=best, scores=self.scores)
        self.leader = self._checked_seat("next_leader", self.next_leader(winner))

        if not self.own_piles and self.short_game_ends():
            if self.stock:
                self.piles[winner].append(self.draw(winner, "last-card"))
            self.own_piles = True
        self.go_on()

    def draw_for_tie(self, seat: int) -> None:
        """A card that goes with what the seat laid is added. Any other is subtracted."""
        card = self.draw(seat, "tiebreak")
        self.pot.append(card)
        if self.go_together((*self.laid[seat], card)):
            self.totals[seat] += self.value(card, seat)
        elif self.rules.tie_penalty == "die":
            self.totals[seat] -= self.face
        else:
            self.totals[seat] -= self.value(card, seat)
        self._history[-1]["totals"].append(self.totals[seat])

    # Between rounds.

    def short_game_ends(self) -> bool:
        """If the game is not over then, it goes on as the full game does."""
        if self.rules.ending == "stock":
            return len(self.stock) < 2
        return not self.stock and sum(bool(self.hand(seat)) for seat in self.seats) < 2

    def go_on(self) -> None:
        """To the next round, or to the end."""
        if check_answer("is_over", self.is_over()):
            self.finish(has_winner=True)
        elif self.own_piles and self.rounds >= self.rules.max_rounds:
            self.finish(has_winner=self.rules.at_cap == "count")
        else:
            self.start_round()

    def finish(self, has_winner: bool) -> None:
        """Seats with the same top score share the win."""
        self.over = True
        scores = self.scores
        self.winners = [seat for seat in self.seats if has_winner and scores[seat] == max(scores)]

    # Small steps.

    def hand(self, seat: int) -> list[GameCard]:
        """The cards that the seat holds."""
        return list(filter(None, self._slots[seat]))

    def cards_owned(self, seat: int) -> int:
        """In its hand and its pile."""
        return len(self.hand(seat)) + len(self.piles[seat])

    def turn_order(self) -> list[int]:
        """The leader, and then clockwise."""
        return [*self.seats[self.leader :], *self.seats[: self.leader]]

    def highest(self, seats: list[int]) -> list[int]:
        """Those of these seats that have the highest total."""
        top = max([self.totals[seat] for seat in seats])
        return [seat for seat in seats if self.totals[seat] == top]

    def supply(self, seat: int) -> list[GameCard]:
        """Where the seat draws from."""
        return self.piles[seat] if self.own_piles else self.stock

    def draw(self, seat: int, event: str) -> GameCard:
        """A card taken at random, which is the same as the top card after a shuffle."""
        supply = self.supply(seat)
        order = self._pile_orders[seat] if self.own_piles else self._stock_order
        place = order.below(len(supply))
        card = supply[place]
        supply[place] = supply[-1]
        supply.pop()
        self.events.append([event, seat, card.number])
        return card

    def _checked_seat(self, method: str, seat: int) -> int:
        if seat not in self.seats:
            what = Message("What {method} returns", method=method)
            whole_number(what, seat, 0, self.players - 1)
        return int(seat)

    # Playing and looking.

    def play(self, move: Move | Choice) -> None:
        """Make one of `view.legal_moves`. Chance and forced moves then play themselves."""
        self._move(move if move in self.choices else showing.choice_like(self, move))
        self.decisions += 1
        self._play_forced_moves()

    def _move(self, choice: Any) -> None:
        self.turns += 1
        self.take_turn(self.mover, choice)
        next_seat = self.next_mover(self.mover)
        if next_seat is None:
            self.end_round()
        else:
            self.mover = next_seat

    def _play_forced_moves(self) -> None:
        while True:
            self.choices = [] if self.over else self.legal_choices(self.mover)
            if len(self.choices) != 1:
                break
            self._move(self.choices[0])
        if not (self.choices or self.over):
            raise input_error(
                "game.no_opening",
                "Seat {seat} opens round {round}, but has no set to lay. Have go_together "
                "return True for a single card.",
                seat=self.mover,
                round=self.rounds,
            )

    @property
    def scores(self) -> list[int]:
        """By seat."""
        return [self.score(seat) for seat in self.seats]

    @property
    def view(self) -> View:
        """What the seat to move sees, just as a strategy would."""
        return self.view_of(self.mover)

    def view_of(self, seat: int) -> View:
        """What any seat sees. It has legal moves only if it is that seat's turn."""
        return View(showing.Seen(self, whole_number(Option("seat"), seat, 0, self.players - 1)), 0)

    def copy(self) -> Self:
        """The same game, with the same rolls and draws to come."""
        unchanging = [self.deck, *cards_of(self.deck), *self.events, *self._history[:-1]]
        return copy.deepcopy(self, {id(thing): thing for thing in unchanging})

    @property
    def _variant(self) -> str | None:
        return None if type(self) is Game else type(self).__name__

    def _document(self) -> list[Any]:
        return showing.document(self)
