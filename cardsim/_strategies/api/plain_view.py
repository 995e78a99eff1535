"""What a plain strategy sees: friendly objects, with values in the deck's own units.

It imports no engine, so that `cardsim.Game` can show it too.
"""

# mypy: warn-return-any=False
import operator
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeVar

from cardsim._common import InputError, input_error
from cardsim._game import FRACTION_STEPS, Chance, Deck, Rules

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


def decision_is_over(name: str) -> InputError:
    return input_error(
        "strategy.view_is_past",
        "{name} was asked about a decision that is over. Ask it inside choose, or use the "
        "view of a position.",
        name=name,
    )


def shown(path: str, doc: str) -> Any:
    """A property of a view that gives one field of an `Observation` as it is."""
    return property(lambda view: view._get(path), doc=doc)


class View:
    """What the player to move knows. Lists by seat start at seat 0."""

    __slots__ = ("_chance", "_columns", "_moves", "_row")

    seat: int = shown("seat", "The seat to move, from 0.")
    leader: int = shown("leader", "The seat that opened this round.")
    round: int = shown("rounds", "This round's number, from 1.")
    face: int = shown("face", "The face rolled, from 1.")
    stock_size: int = shown("stock_size", "How many cards are left in the stock.")
    pot_size: int = shown("pot_size", "How many cards have been played this round.")

    def __init__(self, columns: Any, row: int) -> None:
        """`columns` are an engine's `Columns`, or a `Game`'s likeness of them."""
        self._columns = columns
        self._row = row
        self._moves: tuple[Move, ...] | None = None
        self._chance: Chance | None = None

    def _get(self, path: str) -> Any:
        return self._columns[path][self._row]

    def _cards(self, numbers: Sequence[int]) -> tuple[CardInPlay, ...]:
        cards = self._columns.cards[self._get("face")]
        return tuple(cards[number] for number in numbers if number >= 0)

    @property
    def deck(self) -> Deck:
        """The deck in play."""
        return self._columns.deck

    @property
    def rules(self) -> Rules:
        """The rules in play."""
        return self._columns.rules

    @property
    def players(self) -> int:
        """The size of the table."""
        return self._columns.players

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
        return [None if element < 0 else names[element] for element in self._get("players.element")]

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
        moves = self.legal_moves
        return moves[0] if moves and moves[0].kind == "pass" else None

    @property
    def turns(self) -> list[Turn]:
        """This round's moves so far."""
        turns = self._columns.observations.turns(self._row)
        return [Turn(seat, kind, self._cards(cards)) for seat, kind, cards in turns]

    def _maybe_at(self, place: str, seat: int = 0) -> tuple[CardInPlay, ...]:
        seat = self._checked_seat(seat)
        return self._cards(self._columns.observations.cards_maybe_at(self._row, place, seat))

    def _checked_seat(self, seat: int) -> int:
        if not 0 <= seat < self.players:
            raise IndexError(f"there is no seat {seat}")
        return seat

    def maybe_in_stock(self) -> tuple[CardInPlay, ...]:
        """The cards that may be in the stock, for all that this player knows."""
        return self._maybe_at("stock")

    def maybe_in_hand(self, seat: int) -> tuple[CardInPlay, ...]:
        """The cards that may be in a seat's hand."""
        return self._maybe_at("hand", seat)

    def maybe_in_pile(self, seat: int) -> tuple[CardInPlay, ...]:
        """The cards that may be in a seat's pile."""
        return self._maybe_at("pile", seat)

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
    def history(self) -> list[list[Any]]:
        """Every event so far as a record lists it, with None for a card that was not shown."""
        return self._columns.observations.history(self._row)

    def random_below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1, from this game's and seat's own stream."""
        if not 0 < limit < 2**63:
            raise ValueError(f"random_below needs a limit of 1 or more, not {limit}")
        return self._stream().below(operator.index(limit))

    def _stream(self) -> Chance:
        self._chance = self._chance or Chance(self._get("stream.counter"))
        return self._chance

    def random(self) -> float:
        """A fraction from 0 up to 1."""
        return self.random_below(FRACTION_STEPS) / FRACTION_STEPS

    def random_choice(self, options: Sequence[Option]) -> Option:
        """One of the options, from this decision's own stream."""
        if not len(options):
            raise ValueError("random_choice was given nothing to choose from")
        return options[self.random_below(len(options))]

    def _choice_of(self, strategy: object) -> Move:
        number = self._columns.observations.choice_of(strategy, self._row, self._stream())
        return next(move for move in self.legal_moves if move.number == number)

    def __repr__(self) -> str:
        hand = ", ".join(f"{card.name} ({card.element} {card.value})" for card in self.hand)
        return (
            f"<View of seat {self.seat}, round {self.round}: {self.attribute}, "
            f"target {self.target}; hand: {hand}>"
        )
