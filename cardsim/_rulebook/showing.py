"""A `Game` as a seat sees it, and as a table."""

from functools import cached_property
from typing import Any

from cardsim._common import Message, input_error, number_text
from cardsim._document import Document, Table
from cardsim._game import STRATEGIES, TURN_STRIDE, Chance
from cardsim._strategies import CardInPlay, Move, decision_is_over, in_units

from .pieces import Choice, GameCard, Total, cards_of, move_number, scaled, seat_bits


def choice_like(game: Any, move: object) -> Choice:
    """The game's own form of a view's move."""

    def identity(move: Any) -> object:
        return move.kind, {card.number for card in move.cards}

    for choice in game.choices if isinstance(move, Move | Choice) else ():
        if identity(choice) == identity(move):
            return choice  # type: ignore[no-any-return]
    raise input_error(
        "game.not_legal",
        "{given} is not one of game.view.legal_moves. Give the move itself, not its number, and "
        "only until game.over.",
        given=f"{move!r:.120}",
    )


class Seen(dict[str, list[Any]]):
    """What a `View` reads, under the names that the engine's `Columns` have."""

    def __init__(self, game: Any, seat: int) -> None:
        self.deck = game.deck
        self.rules = game.rules
        self.players = game.players
        self.scale = game.deck.scale
        elements = game.deck.elements
        hand = game.hand(seat)
        choices = game.choices if seat == game.mover else []
        self._game = game
        self._seat = seat
        self._events = len(game.events)

        def as_number(total: Total) -> Any:
            return in_units(scaled(total, self.scale), self.scale)

        def in_play(card: GameCard) -> CardInPlay:
            value = game.value(card, seat) if card in hand else card.values[game.attribute]
            worth = sum(map(card.values.__getitem__, game.deck.die))
            return CardInPlay(card.number, card.name, card.element, *map(as_number, (value, worth)))

        # A copy that was pickled has cards of its own.
        by_number = {card.number: card for card in (*cards_of(game.deck), *hand)}
        cards = list(map(in_play, by_number.values()))
        self.cards = {game.face: cards}
        self._moves = [
            Move(
                choice.kind,
                tuple(cards[card.number] for card in choice.cards),
                as_number(choice.total),
                move_number(game, choice),
            )
            for choice in choices
        ]
        stream = Chance(game.seed).branch(STRATEGIES).branch(game.deal).branch(seat)
        fields = {
            "seat": seat,
            "leader": game.leader,
            "rounds": game.rounds,
            "face": game.face,
            "own_piles": game.own_piles,
            "stock_size": len(game.stock),
            "pot_size": len(game.pot),
            "round_turns": len(game.pot),  # A view asks only whether there were any.
            "target": scaled(game.target, self.scale),
            "in_round": seat_bits(game.still_in),
            "hand.cards": [card.number for card in hand],
            "players.total": [scaled(total, self.scale) for total in game.totals],
            "players.element": [
                elements.index(laid[0].element) if laid else -1 for laid in game.laid
            ],
            "players.held": [len(game.hand(holder)) for holder in game.seats],
            "players.pile_size": list(map(len, game.piles)),
            "stream.counter": stream.counter + TURN_STRIDE * game.turns,
        }
        self.update({name: [value] for name, value in fields.items()})

    def moves(self, row: int) -> tuple[Move, ...]:
        return tuple(sorted(self._moves, key=lambda move: move.number))

    @cached_property
    def observations(self) -> Any:
        """The engine works out what the seat can remember and deduce, but only if that is asked."""
        from .mirror import observations_of

        if len(self._game.events) != self._events:
            raise decision_is_over("view")
        return observations_of(self._game, self._seat)


def document(game: Any) -> Document:
    """With every hand in sight."""

    def listed(cards: list[GameCard], seat: int) -> str:
        return ", ".join(
            f"{card.name} ({card.element} {number_text(float(game.value(card, seat)))})"
            for card in cards
        )

    heading = Message(
        "game.to_move",
        "Round {round}: {attribute}. Seat {seat} is to move. Stock: {stock}.",
        round=game.rounds,
        attribute=game.attribute,
        seat=game.mover,
        stock=len(game.stock),
    )
    ending = Message("game.ended", "The game is over. Winners: {seats}.", seats=str(game.winners))
    rows: list[Any] = [
        {
            Message("Seat"): seat,
            Message("Score"): game.score(seat),
            Message("Total"): number_text(float(game.totals[seat])),
            Message("Laid"): listed(game.laid[seat], seat),
            Message("Hand"): listed(game.hand(seat), seat),
        }
        for seat in game.seats
    ]
    return [ending if game.over else heading, Table(rows)]
