"""Playing a game up to a position that was described by its cards. The engine judges each move."""

import numbers
import random
from collections.abc import Iterable, Sequence
from typing import Any

from cardsim._common.errors import input_error, suggestion, whole_number
from cardsim._common.messages import Message
from cardsim._common.text import matching
from cardsim._engine.scalar.setups import value_table
from cardsim._engine.watched_game import HeadStart, WatchedGame
from cardsim._game.deck import Deck, card_ids, card_labels, cards_called
from cardsim._game.rules import Rules

# A card's name or number, or several.
Cards = str | int | Iterable[str | int]
_FOLD, _PASS = "fold", "pass"


class CardPicker:
    """Gives each card of a deck once."""

    def __init__(self, deck: Deck) -> None:
        self._deck, self._called, self._ids = deck, cards_called(deck), card_ids(deck)
        self.taken: set[int] = set()

    def take(self, cards: Cards) -> list[int]:
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            cards = [cards]
        return list(map(self._take, cards))

    def _take(self, given: object) -> int:
        if isinstance(given, str):
            if (name := matching(given, self._called)) is None:
                raise input_error(
                    "deck.no_such_card",
                    "The deck has no card {name!r}. {hint}",
                    name=given,
                    hint=suggestion(given, self._called),
                )
            copies = [
                card for card, identity in enumerate(self._ids) if identity in self._called[name]
            ]
            if len(self._called[name]) > 1:
                labels = dict.fromkeys(card_labels(self._deck)[card] for card in copies)
                raise input_error(
                    "position.shared_name",
                    "Different cards are called {name!r}. Name one: {labels:or}.",
                    name=name,
                    labels=[*map(repr, labels)],
                )
        else:
            copies = [
                whole_number(
                    Message("position.card", "A card that is not given by its name"),
                    given,
                    0,
                    len(self._deck) - 1,
                )
            ]
        for card in copies:
            if card not in self.taken:
                self.taken.add(card)
                return card
        raise input_error(
            "position.card_twice",
            "{name} is named more often than it is in the deck, which has {copies} of it.",
            name=self._deck.cards[copies[0]].name,
            copies=len(copies),
        )


def _face_of(deck: Deck, attribute: object, chance: random.Random) -> int:
    if attribute is None:
        return chance.randint(1, len(deck.die))
    if isinstance(attribute, numbers.Integral):
        return whole_number(Message("position.face", "The die's face"), attribute, 1, len(deck.die))
    if (name := matching(str(attribute), deck.die)) is None:
        raise input_error(
            "position.not_on_die",
            "{name!r} is not on the die. It has: {known}.",
            name=attribute,
            known=[*dict.fromkeys(deck.die)],
        )
    return deck.die.index(name) + 1


class SetUp:
    def __init__(
        self,
        deck: Deck,
        rules: Rules,
        hand: Cards,
        attribute: object,
        table: Sequence[Cards],
        scores: Sequence[int] | None,
        piles: Sequence[Cards],
        leader: int,
        seed: int,
    ) -> None:
        """There is a pile for each player."""
        picker, chance = CardPicker(deck), random.Random(seed)
        self._deck, self._rules, self._leader = deck, rules, leader
        self._face, self._hand = _face_of(deck, attribute, chance), picker.take(hand)
        self._table: list[Any] = [
            move if isinstance(move, str) and move in (_FOLD, _PASS) else picker.take(move)
            for move in table
        ]
        self._piles = list(map(picker.take, piles))
        self._scores = [
            whole_number(
                Message(
                    "position.score",
                    "The score of seat {seat}, which includes the cards named for its pile,",
                    seat=seat,
                ),
                score,
                len(self._piles[seat]),
                len(deck),
            )
            for seat, score in enumerate(map(len, self._piles) if scores is None else scores)
        ]
        self._check_scores()
        self._unnamed = [card for card in range(len(deck)) if card not in picker.taken]
        chance.shuffle(self._unnamed)
        # A first deal, of any cards, tells how many each seat gets.
        self._held: list[list[int]] = [[] for _ in piles]  # The cards named for each seat.
        self._folding: set[int] = set()  # These seats must get hands that are weak enough.
        self._sizes = [*map(len, self._dealt(self._held, [*self._unnamed, *picker.taken]).hands)]

    def _check_scores(self) -> None:
        scores, players, cards = self._scores, len(self._scores), len(self._deck)
        if sum(scores) > cards:
            raise input_error(
                "position.scores_too_high",
                "The scores add up to {total}, which is more than the {cards} in the deck.",
                total=sum(scores),
                cards=cards,
            )
        if any(scores) and not scores[self._leader]:
            raise input_error(
                "position.leader_has_not_won",
                "The leader is whoever won the last round, but seat {seat} has won no cards. Give "
                "it some, or name another: leader={other}.",
                seat=self._leader,
                other=scores.index(max(scores)),
            )
        all_can_play = sum(scores) + players * self._rules.hand_size <= cards
        for seat, score in enumerate(scores):
            if 0 < score < players and all_can_play:
                raise input_error(
                    "position.score_too_low",
                    "Seat {seat} cannot have a score of {score}. Every player puts in a card, so "
                    "a round wins at least {players}.",
                    seat=seat,
                    score=score,
                    players=players,
                )

    def game(self) -> WatchedGame:
        """Whose turn it is shows only as the moves are made, so it deals again for each."""
        for count, move in enumerate([*self._table, self._hand]):
            game = self._after(count)
            if (seat := game.mover) is None:
                if count:
                    raise input_error(
                        "position.round_over",
                        "The round is over after move {move} of the table, so nobody is to "
                        "move. Leave out that move.",
                        move=count,
                    )
                raise input_error(
                    "position.game_over",
                    "With these scores no card is left to draw, so the game is over. "
                    "Lower a score.",
                )
            if move == _FOLD:
                self._folding.add(seat)
            elif move != _PASS:
                self._held[seat] += move
            _check_room(seat, self._held[seat], self._sizes[seat])
        return self._after(len(self._table))

    def _after(self, moves: int) -> WatchedGame:
        """Fill up the hands, and make so many of the table's moves."""
        hands = list(map(list, self._held))
        # Cards named for later moves may stand in where all the others have been won.
        later = {
            card for move in [*self._table, self._hand] if isinstance(move, list) for card in move
        }
        left = self._unnamed + sorted(later.difference(*hands))
        for seat in sorted(range(len(hands)), key=lambda seat: seat not in self._folding):
            hand = hands[seat]
            while len(hand) < self._sizes[seat]:
                choices = [card for card in left if card not in later] or left
                hand.append(self._weakest(hand, choices) if seat in self._folding else choices[0])
                left.remove(hand[-1])
        game = self._dealt(hands, left)
        for number, move in enumerate(self._table[:moves], 1):
            mover = game.mover or 0
            event = [move, mover] if isinstance(move, str) else ["lay", mover, sorted(move)]
            if move == _FOLD:
                event += game.hands[mover][:1]
            if event not in game.legal_events():
                raise input_error(
                    "position.illegal",
                    "Move {move} of the table, by seat {seat}, is impossible. {why}",
                    move=number,
                    seat=mover,
                    why=self._why_illegal(game, mover, move),
                )
            game.apply(event)
        return game

    def _weakest(self, hand: list[int], choices: list[int]) -> int:
        """So that a fold is legal if it can be. What is hidden is dealt afresh for every game."""
        values, cards = value_table(self._deck)[self._face - 1], self._deck.cards

        def best_set(card: int) -> int:
            kin = (held for held in hand if cards[held].element == cards[card].element)
            return int(values[card] + sum(max(0, values[held]) for held in kin))

        return min(choices, key=best_set)

    def _dealt(self, hands: list[list[int]], others: list[int]) -> WatchedGame:
        """The game at the round's first move. `others` fill up the piles."""
        known = {card for pile in self._piles for card in pile}
        others, won = [card for card in others if card not in known], []
        draws_from_piles = self._rules.mode == "full" and sum(self._scores) == len(self._deck)
        piles = [
            pile + hand if draws_from_piles else pile.copy()
            for pile, hand in zip(self._piles, hands, strict=True)
        ]
        for seat, pile in enumerate(piles):
            _check_room(seat, pile, self._scores[seat])
        for seat, pile in enumerate(piles):
            while len(pile) < self._scores[seat]:
                pile.append(others.pop(0))
            won += [(seat, card, card in known) for card in pile]
        game = WatchedGame(self._deck, self._rules, len(hands), HeadStart(tuple(won), self._leader))
        game.take(self._face)
        due = list(map(iter, hands))
        while game.mover is None and (actions := game.actions()):
            kind, seat, *_ = game.event_of(actions[0])
            if kind != "draw":
                break
            game.take(next(due[seat], actions[0]))
        return game

    def _why_illegal(self, game: WatchedGame, seat: int, move: Any) -> Message:
        if move == _PASS:
            return Message(
                "position.cannot_pass", "Nobody may pass on their first move of a round."
            )
        if move == _FOLD:
            return Message(
                "position.cannot_fold",
                "A player folds only on their first move, never when opening, and as a rule only "
                "with no set that reaches the target of {target}.",
                target=game.target,
            )
        elements = {self._deck.cards[card].element for card in move}
        if len(elements) == 1 and game.laid_elements[seat] in (None, *elements):
            return Message(
                "position.below_target",
                "It falls short of the target of {target}.",
                target=game.target,
            )
        return Message(
            "position.not_one_element",
            "All that a player lays in a round must be cards of one element.",
        )


def _check_room(seat: int, cards: list[int], most: int) -> None:
    if len(cards) > most:
        raise input_error(
            "position.too_many_cards",
            "The cards named for seat {seat} come to {count}, but by these rules and "
            "scores it has only {most}. Name fewer, or check whose turn it is.",
            seat=seat,
            count=len(cards),
            most=most,
        )
