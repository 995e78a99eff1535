"""`cardsim.Position`."""

from collections.abc import Sequence
from typing import Self

from cardsim._common.blocks import Account, Block
from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message, speaking
from cardsim._deck_io.loading import DeckLike, as_deck
from cardsim._engine.scalar.setups import check_table
from cardsim._engine.watched_game import WatchedGame
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules, RulesLike, as_overrides, table_size
from cardsim._running.plan import MAX_SEED
from cardsim._running.play.adviser import view_of
from cardsim._running.positions import drawing
from cardsim._running.positions.setting_up import Cards, SetUp
from cardsim._strategies.api.plain_view import Move, View


class Position(Account):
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

    _played: int | None = None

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
            if not isinstance(given, list | tuple) and (given is not None or name == "table"):
                raise input_error(
                    "position.not_a_list",
                    "{name} must be a list, not {given}.",
                    name=name,
                    given=repr(given),
                )
        counts = [len(by_seat) for by_seat in (scores, piles) if by_seat is not None]
        if players is None:
            players = counts[0] if counts else 2
        players = table_size(players)
        if set(counts) - {players}:
            raise input_error(
                "position.one_for_each_seat",
                "scores and piles must each have an entry for every seat, and there are {players}.",
                players=players,
            )
        deck = as_deck(deck)
        rules = deck._rules_for(players, as_overrides(rules))
        check_table(deck, rules, players)
        leader = whole_number(
            Message("position.leader", "The leader's seat"), leader, 0, players - 1
        )
        seed = whole_number(Message("common.seed", "The seed"), seed, 0, MAX_SEED)
        piles = piles or [()] * players
        self._game = SetUp(deck, rules, hand, attribute, table, scores, piles, leader, seed).game()

    @classmethod
    def _of(cls, game: WatchedGame, played: int | None = None) -> Self:
        position = object.__new__(cls)
        position._game, position._played = game.copy(), played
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
    def played(self) -> int | None:
        """The number of the move that was made here; None for a position that was set up."""
        return self._played

    @property
    def view(self) -> View:
        """All that the player to move knows, as a plain strategy is shown it."""
        return view_of(self._game)

    def _moves(self) -> dict[int | None, Move]:
        return {move.number: move for move in self.view.legal_moves}

    def _blocks(self) -> list[Block]:
        return drawing.as_blocks(self.view, self._moves().get(self._played))

    def _repr_html_(self) -> str:
        with speaking(self._language):
            return drawing.as_picture(self.view, self._moves().get(self._played))
