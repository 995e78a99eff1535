"""`cardsim.Game` with its chance taken from a list of events, to check the engines against.

Events are those of a game record, as tuples.
"""

import cardsim

MOVES = ("lay", "fold", "pass")


class IllegalEvent(Exception):
    """An event, or a record's list of them, that the rules do not allow."""


class _ScriptEnded(Exception):
    pass


def canonical(event):
    """Make an event hashable, and equal to the same event with its cards in another order."""
    if event[0] == "lay":
        kind, seat, cards = event
        return (kind, seat, tuple(sorted(cards)))
    return tuple(event)


def event_of(seat, choice):
    numbers = [card.number for card in choice.cards]
    if choice.kind == "lay":
        return canonical(("lay", seat, numbers))
    return (choice.kind, seat, *numbers)


class Scripted(cardsim.Game):
    """The game after these events, which leave out the wins. `legal_events` may come next.

    The seats in `greedy_seats` must have played exactly as `greedy` does.
    """

    def __init__(self, deck, rules, players, events, greedy_seats=()):
        self._script, self.legal_events = iter(map(canonical, events)), []
        self.had_a_player_out = False
        try:
            super().__init__(players, deck, rules)
            while not self.over:
                self.choices = self.legal_choices(self.mover)
                self.decisions += len(self.choices) > 1
                choice = self.choices[self._next([event_of(self.mover, c) for c in self.choices])]
                if self.mover in greedy_seats and choice != greedy_choice(self):
                    raise IllegalEvent(f"greedy plays {greedy_choice(self)}, not {choice}")
                self._move(choice)
        except _ScriptEnded:
            return
        self.legal_events = []

    def _next(self, legal_events):
        """The place of the script's next event among these."""
        self.legal_events = legal_events
        if (event := next(self._script, None)) is None:
            raise _ScriptEnded
        if event not in legal_events:
            raise IllegalEvent(f"{event} is not in {legal_events}")
        return legal_events.index(event)

    def below(self, limit):
        """It stands in for all the game's random numbers."""
        return self._next(self._outcomes)

    def set_up(self):
        super().set_up()
        self._die = self._stock_order = self
        self._pile_orders = [self] * self.players

    def roll(self):
        self.had_a_player_out |= not self.stock and not all(map(self.cards_owned, self.seats))
        self._outcomes = [("roll", face + 1) for face in range(len(self.deck.die))]
        super().roll()

    def draw(self, seat, event):
        self._outcomes = [(event, seat, card.number) for card in self.supply(seat)]
        return super().draw(seat, event)

    def _play_forced_moves(self):
        """They are in the script."""


def greedy_choice(game):
    def lay_rank(choice):
        return -choice.total, -len(choice.cards), sorted(card.number for card in choice.cards)

    def fold_rank(choice):
        (card,) = choice.cards
        return sum(card.values[attribute] for attribute in game.deck.die), card.number

    for kind, rank in (("lay", lay_rank), ("fold", fold_rank)):
        if choices := [choice for choice in game.choices if choice.kind == kind]:
            return min(choices, key=rank)
    (only_pass,) = game.choices
    return only_pass


def greedy_move(game):
    return event_of(game.mover, greedy_choice(game))


def replay(deck, rules, players, events, *, greedy_seats=()):
    """Check a whole record's events, and return the finished game."""
    game = Scripted(deck, rules, players, [e for e in events if e[0] != "win"], greedy_seats)
    if game.legal_events or list(map(canonical, game.events)) != list(map(canonical, events)):
        raise IllegalEvent("the record is not the whole of its game")
    return game
