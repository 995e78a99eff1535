"""The rules written a second time, slowly and plainly, to check the engine against.

Nothing here comes from cardsim. A deck is any object with `cards` (each with `element` and
`values`), `attributes` and `die`; the rules are any object with the switches as attributes.

A game is one straight-line generator. Wherever chance or a player has a say, it yields the events
that could come next and is sent the one that did. Events are those of a game record, as tuples.
"""

from fractions import Fraction
from itertools import combinations

MOVES = ("lay", "fold", "pass")


class IllegalEvent(Exception):
    """An event, or a record's list of them, that the rules do not allow."""


def canonical(event):
    """Make an event hashable, and equal to the same event with its cards in another order."""
    if event[0] == "lay":
        kind, seat, cards = event
        return (kind, seat, tuple(sorted(cards)))
    return tuple(event)


class ReferenceGame:
    """One game. Call `apply` with one of `legal_events` until the game is `over`."""

    def __init__(self, deck, rules, players):
        if len(deck.cards) < players * rules.hand_size:
            raise ValueError("the deck cannot fill every hand")
        self.rules = rules
        self.seats = list(range(players))
        self.elements = [card.element for card in deck.cards]
        columns = [list(deck.attributes).index(attribute) for attribute in deck.die]
        self.faces = list(range(1, len(columns) + 1))
        self.values_by_face = {
            face: [Fraction(card.values[column]) for card in deck.cards]
            for face, column in zip(self.faces, columns, strict=True)
        }

        self.stock = list(range(len(deck.cards)))
        self.hands = [[] for _ in self.seats]
        self.piles = [[] for _ in self.seats]
        self.table = []
        self.leader = 0
        self.drawing_from_piles = False

        # The round in play. Only a seat that has laid has a total and an element.
        self.face = None
        self.still_in = []
        self.totals = {}
        self.laid_element = {}

        self.events = []
        self.rounds = 0
        self.tied_rounds = 0
        self.turns = 0
        self.decisions = 0
        self.scores = None
        self.winners = None

        self._script = self._play_game()
        self.legal_events = next(self._script)

    @property
    def over(self):
        return not self.legal_events

    def apply(self, event):
        event = canonical(event)
        if event not in self.legal_events:
            raise IllegalEvent(f"event {len(self.events)} is {event}, not in {self.legal_events}")
        if event[0] in MOVES:
            self.turns += 1
            if len(self.legal_events) > 1:
                self.decisions += 1
        self.events.append(event)
        self.legal_events = self._script.send(event)

    def value(self, card):
        return self.values_by_face[self.face][card]

    def worth(self, cards):
        return sum(self.value(card) for card in cards)

    # The game

    def _play_game(self):
        if self.rules.ending == "stock":
            yield from self._play_until_stock_is_gone()
        else:
            yield from self._play_until_hands_are_gone()

        finished = True
        if self.rules.mode == "full":
            finished = yield from self._play_until_one_has_everything()

        if self.rules.mode == "full" or self.rules.count_hands:
            self.scores = [self._cards_owned(seat) for seat in self.seats]
        else:
            self.scores = [len(pile) for pile in self.piles]
        best = [seat for seat in self.seats if self.scores[seat] == max(self.scores)]
        self.winners = best if finished or self.rules.at_cap == "count" else []
        yield []

    def _play_until_stock_is_gone(self):
        while len(self.stock) > 1:
            drew = yield from self._roll_and_draw()
            if self.rules.last_round == "drew":
                taking_part = drew
            else:
                taking_part = self._seats_holding(self.rules.hand_size)
            if not taking_part:
                return
            yield from self._contest(taking_part)

        if self.stock:
            yield [("last-card", self.leader, self.stock[0])]
            self.piles[self.leader].append(self.stock.pop())

    def _play_until_hands_are_gone(self):
        while self.stock or len(self._seats_holding(1)) >= 2:
            yield from self._roll_and_draw()
            yield from self._contest(self._seats_holding(1))

    def _play_until_one_has_everything(self):
        """Return whether someone got there before the cap on rounds."""
        self.drawing_from_piles = True
        while not any(self._cards_owned(seat) == len(self.elements) for seat in self.seats):
            if self.rounds >= self.rules.max_rounds:
                return False
            yield from self._roll_and_draw()
            yield from self._contest(self._seats_holding(1))
        return True

    # A round

    def _roll_and_draw(self):
        """Return the seats that drew a card, in turn order."""
        _, self.face = yield [("roll", face) for face in self.faces]
        self.totals = {}
        self.laid_element = {}

        drew = []
        for seat in self._turn_order():
            held_before = len(self.hands[seat])
            while len(self.hands[seat]) < self.rules.hand_size and self._supply(seat):
                card = yield from self._draw("draw", seat)
                self.hands[seat].append(card)
            if len(self.hands[seat]) > held_before:
                drew.append(seat)
        return drew

    def _contest(self, taking_part):
        self.rounds += 1
        self.still_in = list(taking_part)

        yield from self._first_lap()
        if self.rules.laps == "many":
            yield from self._later_laps()
        else:
            self._keep_the_highest()

        if len(self.still_in) > 1:
            self.tied_rounds += 1
            yield from self._break_tie()

        winner = self.still_in[0]
        self.events.append(("win", winner))
        self.piles[winner] += self.table
        self.table = []
        self.leader = winner

    def _first_lap(self):
        for seat in list(self.still_in):
            moves = self._lays(seat)
            moves_first = not self.totals
            if not moves_first and (not moves or self.rules.concede == "any-time"):
                moves += [("fold", seat, card) for card in self.hands[seat]]

            move = yield moves
            if move[0] == "lay":
                self._lay(seat, move[2])
            else:
                self.hands[seat].remove(move[2])
                self.table.append(move[2])
                self.still_in.remove(seat)

    def _later_laps(self):
        passed_since_last_lay = set()
        while True:
            for seat in list(self.still_in):
                move = yield [*self._lays(seat), ("pass", seat)]
                if move[0] == "lay":
                    self._lay(seat, move[2])
                    passed_since_last_lay.clear()
                else:
                    passed_since_last_lay.add(seat)
                    if self.totals[seat] < self._target():
                        self.still_in.remove(seat)
                if passed_since_last_lay.issuperset(self.still_in):
                    return

    def _break_tie(self):
        """Leave the round's winner first among those still in."""
        while len(self.still_in) > 1 and any(self._supply(seat) for seat in self.still_in):
            for seat in self.still_in:
                if not self._supply(seat):
                    continue
                card = yield from self._draw("tiebreak", seat)
                self.table.append(card)
                if self.elements[card] == self.laid_element[seat]:
                    self.totals[seat] += self.value(card)
                elif self.rules.tie_penalty == "card":
                    self.totals[seat] -= self.value(card)
                else:
                    self.totals[seat] -= self.face
            self._keep_the_highest()

    # Small steps

    def _lays(self, seat):
        hand = sorted(self.hands[seat])
        if seat in self.laid_element:
            allowed_elements = [self.laid_element[seat]]
        else:
            allowed_elements = sorted({self.elements[card] for card in hand})

        total = self.totals.get(seat, 0)
        target = self._target()
        lays = []
        for element in allowed_elements:
            matching = [card for card in hand if self.elements[card] == element]
            for size in range(1, len(matching) + 1):
                for cards in combinations(matching, size):
                    if target is None or total + self.worth(cards) >= target:
                        lays.append(("lay", seat, cards))
        return lays

    def _lay(self, seat, cards):
        for card in cards:
            self.hands[seat].remove(card)
            self.table.append(card)
        self.laid_element[seat] = self.elements[cards[0]]
        self.totals[seat] = self.totals.get(seat, 0) + self.worth(cards)

    def _draw(self, kind, seat):
        supply = self._supply(seat)
        _, _, card = yield [(kind, seat, card) for card in supply]
        supply.remove(card)
        return card

    def _supply(self, seat):
        return self.piles[seat] if self.drawing_from_piles else self.stock

    def _target(self):
        return max(self.totals.values(), default=None)

    def _keep_the_highest(self):
        highest = max(self.totals[seat] for seat in self.still_in)
        self.still_in = [seat for seat in self.still_in if self.totals[seat] == highest]

    def _turn_order(self):
        return self.seats[self.leader :] + self.seats[: self.leader]

    def _seats_holding(self, at_least):
        return [seat for seat in self._turn_order() if len(self.hands[seat]) >= at_least]

    def _cards_owned(self, seat):
        return len(self.hands[seat]) + len(self.piles[seat])


def greedy_move(game):
    """The move that `greedy` makes for the seat whose turn it is in a `ReferenceGame`."""
    lays = [move for move in game.legal_events if move[0] == "lay"]
    folds = [move for move in game.legal_events if move[0] == "fold"]

    def lay_rank(move):
        cards = move[2]
        return (-game.worth(cards), -len(cards), cards)

    def fold_rank(move):
        card = move[2]
        return (sum(game.values_by_face[face][card] for face in game.faces), card)

    if lays:
        return min(lays, key=lay_rank)
    if folds:
        return min(folds, key=fold_rank)
    (only_pass,) = game.legal_events
    return only_pass


def replay(deck, rules, players, events, *, greedy_seats=()):
    """Check a whole record's events, and return the finished `ReferenceGame`.

    Its `scores`, `winners`, `rounds`, `tied_rounds`, `turns` and `decisions` sum up the game.
    The seats in `greedy_seats` must also have played exactly as `greedy` does.
    """
    game = ReferenceGame(deck, rules, players)
    for position, event in enumerate(map(canonical, events)):
        if position < len(game.events):
            # The game is one event ahead, because it announces a round's winner by itself.
            if event != game.events[position]:
                raise IllegalEvent(f"event {position} is {event}, not {game.events[position]}")
            continue
        if event[0] in MOVES and event[1] in greedy_seats and event in game.legal_events:
            expected = greedy_move(game)
            if event != expected:
                raise IllegalEvent(f"event {position} is {event}, but greedy plays {expected}")
        game.apply(event)

    if not game.over or len(game.events) != len(events):
        raise IllegalEvent("the record stops before the game does")
    return game
