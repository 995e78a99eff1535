"""`cardsim.Position`, and setting one up from the cards that describe it."""

import itertools
import numbers
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from cardsim._common import Message, input_error, matching, number_text, speaking, whole_number
from cardsim._deck_io import DeckLike
from cardsim._document import Document, Result, templates_in
from cardsim._engine import HeadStart, WatchedGame, value_table
from cardsim._game import Deck, DistinctCards, Names, Rules, RulesLike, card_labels, table_size
from cardsim._strategies import View

from ..plan import Plan, make_plan
from ..play.seated_strategies import view_of
from . import drawing

# A card's name or number, or several.
Cards = str | int | Iterable[str | int]
_FOLD = "fold"
_PASS = "pass"


class Position(Result):
    """A moment in a game, as the player to move sees it. `record.position(n)` gives one too.

    A card is given by its name or its number. What is left unsaid is dealt at random.

    Args:
        hand: The cards that the player to move holds now.
        attribute: What was rolled, by name; or the die's face, from 1.
        table: This round's moves so far, in turn from the leader's: each a card or a list of
            cards that was laid, or "fold", or "pass". Whoever is next is to move.
        scores: How many cards each seat has won. In the full game, scores that add up to the
            whole deck mean that the stock is gone, and that hands are drawn from those cards.
        piles: For each seat, those of its won cards that everyone has seen.
        players: By default, as many as there are scores or piles, or else 2.
        leader: The seat that moved first in this round.
        seed: For the roll and the rest of the hand, if they are left unsaid.
    """

    #: The number of the move that was made here; None for a position that was set up.
    played: int | None = None

    def __init__(
        self,
        hand: Cards = (),
        *,
        attribute: str | int | None = None,
        table: Sequence[Cards] = (),
        scores: Sequence[int] | None = None,
        piles: Sequence[Cards] | None = None,
        players: int | None = None,
        leader: int = 0,
        deck: DeckLike = None,
        rules: RulesLike = None,
        seed: int = 0,
    ) -> None:
        for name, given in {"table": table, "scores": scores, "piles": piles}.items():
            if not isinstance(given, list | tuple | None):
                raise input_error(
                    "position.not_a_list",
                    "{name} must be a list, not {given}.",
                    name=name,
                    given=repr(given),
                )
        if players is None:
            players = len(scores or piles or ()) or 2
        players = table_size(players)
        if any(len(by_seat) != players for by_seat in (scores, piles) if by_seat is not None):
            raise input_error(
                "position.one_for_each_seat",
                "scores and piles must each have an entry for every seat, and there are {players}.",
                players=players,
            )
        # A plan checks that the deck, rules and table go together.
        plan = make_plan(["greedy"] * players, deck, rules, seed, "fixed")
        leader = whole_number(Message("The leader's seat"), leader, 0, players - 1)
        chance = random.Random(plan.seed)
        picker = CardPicker(plan.deck)
        face = _face_of(plan.deck, attribute, chance)
        held = picker.take(hand)
        moves = [
            move if isinstance(move, str) and move in (_FOLD, _PASS) else picker.take(move)
            for move in table or ()
        ]
        won = [picker.take(pile) for pile in piles or [()] * players]
        scores = _checked_scores(plan, scores or list(map(len, won)), won, leader)
        chance.shuffle(picker.left)
        self._game = _SetUp(plan, face, leader, held, moves, won, scores, picker.left).game()

    @classmethod
    def _of(cls, game: WatchedGame, played: int | None = None) -> Self:
        position = object.__new__(cls)
        position._game = game.copy()
        position.played = played
        return position

    @property
    def deck(self) -> Deck:
        """The deck in play."""
        return self._game.setup.deck

    @property
    def rules(self) -> Rules:
        """The rules in play."""
        return self._game.setup.rules

    @property
    def players(self) -> int:
        """The size of the table."""
        return self._game.setup.players

    @property
    def seat(self) -> int:
        """Who is to move."""
        assert self._game.mover is not None
        return self._game.mover

    @property
    def view(self) -> View:
        """All that the player to move knows, as a plain strategy is shown it."""
        return view_of(self._game)

    def _in_words(self, number: int) -> str:
        """The legal move that has this number."""
        (move,) = (move for move in self.view.legal_moves if move.number == number)
        return drawing.move_in_words(move, self.deck)

    def _document(self) -> Document:
        seats = drawing.seat_table(self.view, [""] * self.players)
        return [self._title(), seats, drawing.hand_table(self.view), self._move_made()]

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return (
                templates_in(Path(__file__).parent)
                .get_template("position.html")
                .render(
                    view=self.view,
                    title=self._title(),
                    hand=drawing.numbered_hand(self.view).values(),
                    move_made=self._move_made(),
                    labels=card_labels(self.deck),
                    number=number_text,
                )
            )

    def _title(self) -> Message:
        return drawing.heading(
            self.view,
            Message("position.opens", "Seat {seat} opens the round: {attribute}. {stock}"),
            Message(
                "position.to_move", "Seat {seat} is to move: {attribute}, target {target}. {stock}"
            ),
        )

    def _move_made(self) -> Message | None:
        if self.played is None:
            return None
        return Message(
            "position.played", "The move made: {move}.", move=self._in_words(self.played)
        )


class CardPicker:
    """Gives each card of a deck once."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.left = list(range(len(deck)))

    def take(self, cards: Cards) -> list[int]:
        if isinstance(cards, str) or not isinstance(cards, Iterable):
            cards = [cards]
        return [self._take_one(self._copies(card)) for card in cards]

    def _copies(self, given: object) -> list[int]:
        """The numbers of the cards that a name or a number may mean."""
        deck = self._deck
        if not isinstance(given, str):
            what = Message("A card that is not given by its name")
            return [whole_number(what, given, 0, len(deck) - 1)]
        cards = DistinctCards(deck)
        place = Names(cards, knows_groups=False).one_card(given).cards
        return [card for card in range(len(deck)) if cards.of_card[card] in place]

    def _take_one(self, copies: list[int]) -> int:
        for card in copies:
            if card in self.left:
                self.left.remove(card)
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
        return whole_number(Message("The die's face"), attribute, 1, len(deck.die))
    if (name := matching(str(attribute), deck.die)) is None:
        raise input_error(
            "position.not_on_die",
            "{name!r} is not on the die. It has: {known}.",
            name=attribute,
            known=[*dict.fromkeys(deck.die)],
        )
    return deck.die.index(name) + 1


def _checked_scores(
    plan: Plan, given: Sequence[int], piles: list[list[int]], leader: int
) -> list[int]:
    players = plan.players
    cards = len(plan.deck)
    scores = []
    for seat, score in enumerate(given):
        what = Message(
            "The score of seat {seat}, which includes the cards named for its pile,",
            seat=seat,
        )
        scores.append(whole_number(what, score, len(piles[seat]), cards))
    if sum(scores) > cards:
        raise input_error(
            "position.scores_too_high",
            "The scores add up to {total}, which is more than the {cards} in the deck.",
            total=sum(scores),
            cards=cards,
        )
    if any(scores) and not scores[leader]:
        raise input_error(
            "position.leader_has_not_won",
            "The leader is whoever won the last round, but seat {seat} has won no cards. Give "
            "it some, or name another: leader={other}.",
            seat=leader,
            other=scores.index(max(scores)),
        )
    all_can_play = sum(scores) + players * plan.rules.hand_size <= cards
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
    return scores


class _SetUp(NamedTuple):
    """Plays a game up to a position described by its cards. The engine judges each move."""

    plan: Plan
    face: int
    leader: int
    hand: list[int]
    moves: list[Any]  # Each is "fold", "pass" or a list of cards.
    piles: list[list[int]]
    scores: list[int]
    unnamed: list[int]  # The other cards, shuffled.

    def game(self) -> WatchedGame:
        """Whose turn it is shows only as the moves are made, so it deals again for each."""
        held: list[list[int]] = [[] for _ in self.piles]  # The cards named for each seat.
        folding: set[int] = set()
        # A first deal, of any cards, tells how many each seat gets.
        sizes = list(map(len, self._deal(held, range(len(self.plan.deck))).hands))
        for count, move in enumerate([*self.moves, self.hand]):
            game = self._play(self._fill_hands(held, sizes, folding), count)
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
                folding.add(seat)
            elif move != _PASS:
                held[seat] += move
            _check_room(seat, held[seat], sizes[seat])
        return self._play(self._fill_hands(held, sizes, folding), len(self.moves))

    def _fill_hands(
        self, held: list[list[int]], sizes: list[int], folding: set[int]
    ) -> WatchedGame:
        """The game at the round's first move. The seats that fold get weak hands."""
        hands = list(map(list, held))
        # Cards named for later moves may stand in where all the others have been won.
        later = set(self.hand).union(*(move for move in self.moves if isinstance(move, list)))
        left = self.unnamed + sorted(later.difference(*hands))
        for seat in sorted(range(len(hands)), key=lambda seat: seat not in folding):
            hand = hands[seat]
            while len(hand) < sizes[seat]:
                choices = [card for card in left if card not in later] or left
                hand.append(self._weakest(hand, choices) if seat in folding else choices[0])
                left.remove(hand[-1])
        return self._deal(hands, left)

    def _weakest(self, hand: list[int], choices: list[int]) -> int:
        """So that a fold is legal if it can be. What is hidden is dealt afresh for every game."""
        values = value_table(self.plan.deck)[self.face - 1]
        cards = self.plan.deck.cards

        def best_set(card: int) -> int:
            kin = (held for held in hand if cards[held].element == cards[card].element)
            return int(values[card] + sum(max(0, values[held]) for held in kin))

        return min(choices, key=best_set)

    def _deal(self, hands: list[list[int]], others: Iterable[int]) -> WatchedGame:
        """`others` fill up the piles."""
        deck = self.plan.deck
        rules = self.plan.rules
        known = set().union(*self.piles)
        fillers = (card for card in others if card not in known)
        won = []
        draws_from_piles = rules.mode == "full" and sum(self.scores) == len(deck)
        for seat, score in enumerate(self.scores):
            pile = self.piles[seat] + (hands[seat] if draws_from_piles else [])
            _check_room(seat, pile, score)
            pile += itertools.islice(fillers, score - len(pile))
            won += [(seat, card, card in known) for card in pile]
        game = WatchedGame(deck, rules, len(hands), HeadStart(tuple(won), self.leader))
        game.take(self.face)
        due = list(map(iter, hands))
        while game.mover is None and (actions := game.actions()):
            kind, seat, *_ = game.event_of(actions[0])
            if kind != "draw":
                break
            game.take(next(due[seat], actions[0]))
        return game

    def _play(self, game: WatchedGame, count: int) -> WatchedGame:
        """Make so many of the table's moves."""
        for number, move in enumerate(self.moves[:count], 1):
            mover = game.mover or 0
            kind, cards = (move, []) if isinstance(move, str) else ("lay", sorted(move))
            event = [kind, mover, cards] if cards else [kind, mover]
            if move == _FOLD:
                event += game.hands[mover][:1]
            if event not in game.legal_events():
                raise input_error(
                    "position.illegal",
                    "Move {move} of the table, by seat {seat}, is impossible. {why}",
                    move=number,
                    seat=mover,
                    why=drawing.why_illegal(view_of(game), kind, cards),
                )
            game.apply(event)
        return game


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
