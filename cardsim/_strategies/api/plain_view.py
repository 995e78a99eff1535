"""What a plain strategy sees: friendly objects, with values in the deck's own units."""

# mypy: warn-return-any=False
import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from cardsim._engine.compiling import members
from cardsim._engine.scalar.events import Event, decode
from cardsim._engine.scalar.knowledge import HAND, PILE, STOCK
from cardsim._engine.scalar.setups import GameSetup
from cardsim._engine.scalar.state import FOLD_ENTRY, NO_CARD, NO_ELEMENT, ROUND_LOG_SEATS
from cardsim._engine.scalar.streams import FRACTION_STEPS, below_in_python
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules
from cardsim._strategies.api.observations import Observations, shown

Option = TypeVar("Option")


class CardInPlay(NamedTuple):
    """A card in this round: `value` is for the face rolled, `worth` is summed over all faces."""

    number: int
    name: str
    element: str
    value: float
    worth: float


class Move(NamedTuple):
    """A legal move. `total` is the player's total after it."""

    kind: Literal["lay", "fold", "pass"]
    cards: tuple[CardInPlay, ...]
    total: float
    number: int


class Turn(NamedTuple):
    """A move already made in this round. A rival's fold shows no cards."""

    seat: int
    kind: Literal["lay", "fold", "pass"]
    cards: tuple[CardInPlay, ...]


class ForcedFold(NamedTuple):
    """At least `kept` cards of a hand make no set that reaches `target` on `face`."""

    face: int
    target: float
    kept: int


def in_units(scaled: Any, scale: int) -> Any:
    """Converting only finished sums keeps equal totals equal."""
    return scaled if scale == 1 else scaled / scale


class _CardsByFace(dict[int, list[CardInPlay]]):
    """Each face's cards, made when that face is first rolled."""

    def __init__(self, setup: GameSetup) -> None:
        self._setup = setup

    def __missing__(self, face: int) -> list[CardInPlay]:
        setup, scale = self._setup, self._setup.deck.scale
        values, worths = setup.values[face - 1, 1:].tolist(), setup.worths[1:].tolist()
        self[face] = [
            CardInPlay(
                number, card.name, card.element, in_units(value, scale), in_units(worth, scale)
            )
            for number, (card, value, worth) in enumerate(
                zip(setup.deck.cards, values, worths, strict=True)
            )
        ]
        return self[face]


cards_by_face = functools.lru_cache(maxsize=8)(_CardsByFace)  # Kept between decisions.


@functools.cache
def _move_shapes(hand_size: int) -> list[tuple[str, Callable[[Any], Any]]]:
    """By move number: its kind, and a function that takes its cards out of a tuple of slots."""

    def taking(slots: list[int]) -> Callable[[Any], Any]:
        if len(slots) > 1:
            return operator.itemgetter(*slots)
        # With one index, `itemgetter` would give the card itself rather than a tuple.
        return operator.itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))

    lays = [("lay", taking(members(slots))) for slots in range(1, 1 << hand_size)]
    return [("pass", taking([])), *lays, *(("fold", taking([slot])) for slot in range(hand_size))]


class Columns(dict[str, list[Any]]):
    """The fields of some observations as lists, each converted for all games when first read."""

    def __init__(self, observations: Observations) -> None:
        self.observations, self.setup = observations, observations.setup
        self.cards, self.scale = cards_by_face(self.setup), self.setup.deck.scale

    def __missing__(self, path: str) -> list[Any]:
        self[path] = self.observations.column(path).tolist()
        return self[path]

    @functools.cached_property
    def _legal(self) -> tuple[list[int], list[int], list[float]]:
        """Where each game's moves start, then the numbers and totals of all the games' moves."""
        legal = self.observations.legal()
        games, numbers = np.divmod(np.flatnonzero(legal), legal.shape[1])
        totals = self.observations.totals_after()[games, numbers]
        starts = np.searchsorted(games, np.arange(len(self.observations) + 1))
        return starts.tolist(), numbers.tolist(), in_units(totals, self.scale).tolist()

    def moves(self, row: int) -> tuple[Move, ...]:
        """This is where a plain strategy's time goes, hence the bare tuples."""
        starts, numbers, totals = self._legal
        shapes, new = _move_shapes(self.setup.rules.hand_size), tuple.__new__
        hand = operator.itemgetter(*self["hand.cards"][row])(self.cards[self["face"][row]])
        moves = []
        for index in range(starts[row], starts[row + 1]):
            number = numbers[index]
            kind, take = shapes[number]
            moves.append(new(Move, (kind, take(hand), totals[index], number)))
        return tuple(moves)


class View:
    """What the player to move knows. Lists by seat start at seat 0."""

    __slots__ = ("_columns", "_counter", "_moves", "_row")

    seat: int = shown("seat", "The seat to move, from 0.")
    leader: int = shown("leader", "The seat that opened this round.")
    round: int = shown("rounds", "This round's number, from 1.")
    face: int = shown("face", "The face rolled, from 1.")
    stock_size: int = shown("stock_size", "How many cards are left in the stock.")
    pot_size: int = shown("pot_size", "How many cards have been played this round.")

    def __init__(self, columns: Columns, row: int) -> None:
        self._columns, self._row = columns, row
        self._moves: tuple[Move, ...] | None = None
        self._counter: int | None = None

    def _get(self, path: str) -> Any:
        return self._columns[path][self._row]

    def _cards(self, numbers: Sequence[int]) -> tuple[CardInPlay, ...]:
        cards = self._columns.cards[self._get("face")]
        return tuple(cards[number] for number in numbers if number != NO_CARD)

    @property
    def deck(self) -> Deck:
        """The deck in play."""
        return self._columns.setup.deck

    @property
    def rules(self) -> Rules:
        """The rules in play."""
        return self._columns.setup.rules

    @property
    def players(self) -> int:
        """The size of the table."""
        return self._columns.setup.players

    @property
    def attribute(self) -> str:
        """The name of the attribute rolled."""
        return self.deck.die[self.face - 1]

    @property
    def own_piles(self) -> bool:
        """Whether the full game has begun, in which draws come from one's own pile."""
        return bool(self._get("own_piles"))

    @property
    def opens(self) -> bool:
        """Whether this is the round's first move, when any set may be laid."""
        return not self._get("round_turns")

    @property
    def target(self) -> float:
        """The highest total on the table; 0 before the first move."""
        return in_units(self._get("target"), self._columns.scale)

    @property
    def totals(self) -> list[float]:
        """What each seat has laid this round."""
        return [in_units(total, self._columns.scale) for total in self._get("players.total")]

    @property
    def laid_elements(self) -> list[str | None]:
        """The element that each seat has laid this round, if any."""
        names = self.deck.elements
        return [
            None if element == NO_ELEMENT else names[element]
            for element in self._get("players.element")
        ]

    @property
    def in_round(self) -> list[bool]:
        """Whether each seat is still in this round."""
        return [bool(self._get("in_round") >> seat & 1) for seat in range(self.players)]

    @property
    def hand_sizes(self) -> list[int]:
        """How many cards each seat holds."""
        return list(self._get("players.held"))

    @property
    def pile_sizes(self) -> list[int]:
        """How many cards each seat has in its pile."""
        return list(self._get("players.pile_size"))

    @property
    def hand(self) -> tuple[CardInPlay, ...]:
        """Each card has a `number`, `name`, `element`, `value` and `worth`."""
        return self._cards(self._get("hand.cards"))

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        """At least two moves, in order of their numbers: the pass, the lays, the folds."""
        if self._moves is None:
            self._moves = self._columns.moves(self._row)
        return self._moves

    @property
    def lays(self) -> list[Move]:
        """The legal moves that are lays."""
        return [move for move in self.legal_moves if move.kind == "lay"]

    @property
    def folds(self) -> list[Move]:
        """The legal moves that are folds."""
        return [move for move in self.legal_moves if move.kind == "fold"]

    @property
    def pass_move(self) -> Move | None:
        """The pass; None in the first lap, where it is not legal."""
        first = self.legal_moves[0]
        return first if first.kind == "pass" else None

    @property
    def turns(self) -> list[Turn]:
        """This round's moves so far."""
        observation = self._columns.observations.rows[self._row]
        played, turns = observation["played"].tolist(), []
        for logged in observation["round_log"][: observation["round_turns"]].tolist():
            entry, seat = divmod(logged, ROUND_LOG_SEATS)
            size = 1 if entry == FOLD_ENTRY else entry
            cards, played = self._cards(played[:size]), played[size:]
            turns.append(
                Turn(seat, "fold" if entry == FOLD_ENTRY else "lay" if entry else "pass", cards)
            )
        return turns

    def _maybe_at(self, place: int) -> tuple[CardInPlay, ...]:
        cards = self._columns.observations.maybe_at(
            slice(place, place + 1), slice(self._row, self._row + 1)
        )
        return self._cards(np.flatnonzero(cards).tolist())

    def _checked_seat(self, seat: int) -> int:
        if not 0 <= seat < self.players:
            raise IndexError(f"there is no seat {seat}")
        return seat

    def maybe_in_stock(self) -> tuple[CardInPlay, ...]:
        """The cards that may be in the stock, for all that this player knows."""
        return self._maybe_at(STOCK)

    def maybe_in_hand(self, seat: int) -> tuple[CardInPlay, ...]:
        """The cards that may be in a seat's hand."""
        return self._maybe_at(HAND + self._checked_seat(seat))

    def maybe_in_pile(self, seat: int) -> tuple[CardInPlay, ...]:
        """The cards that may be in a seat's pile."""
        return self._maybe_at(PILE + self._checked_seat(seat))

    def is_located(self, card: CardInPlay) -> bool:
        """Whether this player knows just where the card is."""
        return bool(self._columns.observations.is_located[self._row, card.number])

    def forced_folds(self, seat: int) -> list[ForcedFold]:
        """What the seat's forced folds still tell about its hand, the latest first."""
        clues = self._columns.observations.forced_folds[
            self._row, self._checked_seat(seat)
        ].tolist()
        scale = self._columns.scale
        return [
            ForcedFold(face, in_units(target, scale), kept) for face, target, kept in clues if kept
        ]

    @property
    def history(self) -> list[Event]:
        """Every event so far as a record lists it, with None for a card that was not shown."""
        return decode(self._columns.observations.logs[self._row].tolist())

    def random_below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1, from this game's and seat's own stream."""
        if not 0 < limit < 2**63:
            raise ValueError(f"random_below needs a limit of 1 or more, not {limit}")
        counter = self._get("stream.counter") if self._counter is None else self._counter
        number, self._counter = below_in_python(counter, operator.index(limit))
        return number

    def random(self) -> float:
        """A fraction from 0 up to 1."""
        return self.random_below(FRACTION_STEPS) / FRACTION_STEPS

    def random_choice(self, options: Sequence[Option]) -> Option:
        """One of the options, from this decision's own stream."""
        if not len(options):
            raise ValueError("random_choice was given nothing to choose from")
        return options[self.random_below(len(options))]

    def _choice_of(self, strategy: object) -> Move:
        counter = self._get("stream.counter") if self._counter is None else self._counter
        stream = np.array([counter % 2**64], np.uint64).view(np.int64)
        (number,) = self._columns.observations.choices_of(
            strategy, slice(self._row, self._row + 1), stream
        )
        self._counter = int(stream[0])
        return next(move for move in self.legal_moves if move.number == number)

    def __repr__(self) -> str:
        hand = ", ".join(f"{card.name} ({card.element} {card.value})" for card in self.hand)
        return (
            f"<View of seat {self.seat}, round {self.round}: {self.attribute}, "
            f"target {self.target}; hand: {hand}>"
        )
