"""Telling a game as text, by stepping the engine through its record."""

from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING

from cardsim._engine.events import Event
from cardsim._engine.game import Game
from cardsim._errors import InputError
from cardsim._rules import describe_rules
from cardsim._text import counted, plain_number, printable

if TYPE_CHECKING:
    from cardsim._running.records import Record


def tell(record: "Record", is_whole: bool = True) -> str:
    """The game as text. A record that breaks the rules or misstates its result is refused."""
    teller = _Teller(record)
    for number, event in enumerate(record.events, 1):
        try:
            teller.follow(event)
        except InputError as problem:
            raise InputError(f"The record is wrong at event {number}. {problem}") from None
    if is_whole:
        teller.finish()
    else:
        teller.show_hands()
    return "\n".join(map(printable, teller.lines))


class _Teller:
    def __init__(self, record: "Record") -> None:
        self._record, self._deck = record, record.deck
        self._game = Game(record.deck, record.rules, record.players)
        self._log_position = 0
        self._due: list[Event] = []  # The win that the engine has made and the record must show.
        self._attribute = self._pot_size = self._rounds_told = 0
        self._hands_are_due = self._tie_is_told = self._full_game_is_told = False

        title = "A game" if record.game is None else f"Game {record.game}"
        seed = "" if record.seed is None else f" of seed {record.seed}"
        self.lines = [f"{title}{seed}: {self._deck.name}, {describe_rules(record.rules)}"]
        self.lines += [f"Seat {seat}: {name}" for seat, name in enumerate(record.strategies or ())]

    def follow(self, event: Event) -> None:
        if self._due:
            if event != self._due[0]:
                raise InputError(f"The rules call for {self._due[0]} here, not {event}.")
            self._tell_win(self._due.pop()[1])
            return
        game = self._game
        if not (isinstance(event, list) and event):
            raise InputError(f"{event!r} is not an event.")
        if event[0] != "draw":
            self.show_hands()
        if event[0] == "roll" and game.own_piles and not self._full_game_is_told:
            self._full_game_is_told = True
            self.lines += [
                "",
                "The short game is over. Draws now come from each player's own pile.",
            ]
        leader, totals, in_round = game.leader, game.totals, game.in_round
        game.apply(event)
        made, self._log_position = game.events_since(self._log_position)
        (kind, subject, *detail), *self._due = made

        if kind == "roll":
            self._tell_roll(leader, subject)
        elif kind == "last-card":
            card = self._deck.cards[detail[0]].name
            self.lines += ["", f"The stock's last card, {card}, goes face down to seat {subject}."]
        elif kind == "tiebreak":
            self._tell_tiebreak(subject, detail[0], totals, in_round)
        elif kind != "draw":
            self._tell_move(kind, subject, detail, totals[subject])

    def _value(self, card: int) -> Decimal:
        return self._deck.cards[card].values[self._attribute]

    def _cards(self, cards: Iterable[int]) -> str:
        """Cards by element, highest first: `fire: Imp 7, Newt 2; air: Moth 3`."""
        by_element: dict[str, list[str]] = {}
        for number in sorted(cards, key=lambda card: (-self._value(card), card)):
            card = self._deck.cards[number]
            text = f"{card.name} {plain_number(self._value(number))}"
            by_element.setdefault(card.element, []).append(text)
        return "; ".join(f"{name}: {', '.join(texts)}" for name, texts in by_element.items())

    def _tell_roll(self, leader: int, face: int) -> None:
        attribute = self._deck.die[face - 1]
        self._attribute = self._deck.attributes.index(attribute)
        self._hands_are_due, self._tie_is_told, self._pot_size = True, False, 0
        number = self._rounds_told + 1
        self.lines += ["", f"Round {number}. Seat {leader} rolls {face}: {attribute}."]

    def show_hands(self) -> None:
        """Once a round, when the draws are done."""
        if not self._hands_are_due:
            return
        self._hands_are_due = False
        game, players = self._game, self._record.players
        if not game.in_round:
            self.lines.append("  Nobody can fill a hand, so this round is not played.")
            return
        hands = game.hands
        for seat in [(game.leader + step) % players for step in range(players)]:
            if seat in game.in_round:
                self.lines.append(f"  Seat {seat} holds {self._cards(hands[seat])}")
            elif hands[seat]:
                self.lines.append(f"  Seat {seat} sits out, holding {self._cards(hands[seat])}")

    def _tell_move(self, kind: str, seat: int, detail: Event, before: Decimal) -> None:
        if kind == "lay":
            self._pot_size += len(detail[0])
            values = sorted(map(self._value, detail[0]), reverse=True)
            terms = [before, *values] if before else values
            total = plain_number(self._game.totals[seat])
            working = f"{_sum_text(terms)} = {total}" if len(terms) > 1 else total
            self.lines.append(f"  Seat {seat} lays {self._cards(detail[0])}. Total {working}.")
        elif kind == "fold":
            self._pot_size += 1
            self.lines.append(f"  Seat {seat} folds {self._deck.cards[detail[0]].name} face down.")
        else:
            is_out = before < self._game.target
            self.lines.append(f"  Seat {seat} passes{', and is out' if is_out else ''}.")

    def _tell_tie(self, seats: list[int], total: Decimal) -> None:
        if not self._tie_is_told:
            self._tie_is_told = True
            self.lines.append(f"  {_seats(seats).capitalize()} tie at {plain_number(total)}.")

    def _tell_tiebreak(self, seat: int, card: int, before: list[Decimal], tied: list[int]) -> None:
        self._tell_tie(tied, before[seat])
        self._pot_size += 1
        after = self._game.totals[seat]
        if self._deck.cards[card].element == self._game.laid_elements[seat]:
            why, sign, amount = "their element", "+", after - before[seat]
        else:
            by_die = self._record.rules.tie_penalty == "die"
            why = "another element" + (", so the die's number counts" if by_die else "")
            sign, amount = "-", before[seat] - after
        self.lines.append(
            f"  Tie-break: seat {seat} draws {self._cards([card])}, {why}. "
            f"Total {plain_number(before[seat])} {sign} {_term(amount)} = {plain_number(after)}."
        )

    def _tell_win(self, seat: int) -> None:
        game = self._game
        self._rounds_told += 1
        if len(game.in_round) > 1:
            self._tell_tie(game.in_round, game.totals[seat])
            self.lines.append("  No tied player can draw, so the first in turn order wins.")
        piles = ", ".join(str(len(pile)) for pile in game.piles)
        stock = "" if self._full_game_is_told else f" Stock: {len(game.stock)}."
        self.lines.append(
            f"  Seat {seat} wins {counted(self._pot_size, 'card')}. Piles: {piles}.{stock}"
        )

    def finish(self) -> None:
        self.show_hands()
        game, record = self._game, self._record
        if self._due or not game.over:
            raise InputError("The record stops before its game is over.")
        if (game.scores, game.winners) != (record.scores, record.winners):
            raise InputError(
                f"The record gives the scores {record.scores} and winners {record.winners}, but "
                f"its events lead to {game.scores} and {game.winners}. Is the deck the right one?"
            )
        if not game.winners:
            result = "Unfinished: it reached max_rounds."
        elif len(game.winners) > 1:
            result = f"A drawn game between {_seats(game.winners)}."
        else:
            name = f" ({record.strategies[game.winners[0]]})" if record.strategies else ""
            result = f"Seat {game.winners[0]}{name} wins the game."
        scores = ", ".join(map(str, game.scores))
        self.lines += ["", f"Scores after {counted(game.rounds, 'round')}: {scores}. {result}"]


def _term(value: Decimal) -> str:
    return f"({plain_number(value)})" if value < 0 else plain_number(value)


def _sum_text(terms: list[Decimal]) -> str:
    return " + ".join([plain_number(terms[0]), *map(_term, terms[1:])])


def _seats(seats: list[int]) -> str:
    return f"seats {', '.join(map(str, seats[:-1]))} and {seats[-1]}"
