"""Telling a game as text, by stepping the engine through its record."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from cardsim._common.errors import InputError, input_error
from cardsim._common.formatting import plain_number
from cardsim._common.text import counted, printable
from cardsim._game.deck import Deck, card_labels
from cardsim._game.engine.events import EVENT_NAMES, Event, as_seen_by, pack
from cardsim._game.engine.stepping import Game
from cardsim._game.rules import Rules, describe_rules


@dataclass(frozen=True, repr=False)
class GameLog:
    """What a `Record` holds."""

    deck: Deck
    rules: Rules
    players: int
    events: list[Event]
    scores: list[int]
    winners: list[int]
    game: int | None = None
    seed: int | None = None
    strategies: list[str] | None = None


def tell(record: GameLog, is_whole: bool = True) -> str:
    """The game as text. A record that breaks the rules or misstates its result is refused."""
    teller = Teller(record)
    for number, event in enumerate(record.events, 1):
        try:
            teller.follow(event)
        except InputError as problem:
            raise input_error(
                "record.wrong_event", number=number, problem=problem.message
            ) from None
    if is_whole:
        teller.finish(record)
    else:
        teller.show_hands()
    return "\n".join(map(printable, teller.lines))


class Teller:
    """Given a `viewer`, it calls that seat "you" and names only the cards which that seat sees."""

    def __init__(self, record: GameLog, viewer: int | None = None) -> None:
        self._record, self._deck, self._viewer = record, record.deck, viewer
        self._labels = card_labels(record.deck)
        self._game = Game(record.deck, record.rules, record.players)
        self._log_position = 0
        self._due: list[Event] = []  # The win that the engine has made and the record must show.
        self._attribute = self._pot_size = self._rounds_told = 0
        self._hands_are_due = self._tie_is_told = self._full_game_is_told = False
        self._viewer_drew: list[int] = []
        self._lines_until_viewer_lost: int | None = None

        title = "A game" if record.game is None else f"Game {record.game}"
        seed = "" if record.seed is None else f" of seed {record.seed}"
        self.lines = [f"{title}{seed}: {self._deck.name}, {describe_rules(record.rules)}"]
        for seat, name in enumerate(record.strategies or ()):
            self.lines.append(f"Seat {seat}: {'you' if seat == viewer else name}")

    def follow(self, event: Event) -> None:
        if self._due:
            if event != self._due[0]:
                raise input_error("record.other_event_due", due=str(self._due[0]), event=str(event))
            self._tell_win(self._due.pop()[1])
            return
        game = self._game
        if not (isinstance(event, list) and event):
            raise input_error("record.not_an_event", given=repr(event))
        if event[0] != "draw":
            self.show_hands()
        if event[0] == "roll" and game.own_piles and not self._full_game_is_told:
            self._full_game_is_told = True
            self.lines += [
                "",
                "The short game is over. Draws now come from each player's own pile.",
            ]
        leader, totals, in_round = game.leader, game.totals, game.in_round
        # Never said of a rival, since having no choice tells something about a hand.
        is_viewers_move = event[0] in ("lay", "fold", "pass") and event[1:2] == [self._viewer]
        is_forced = is_viewers_move and len(game.legal_events()) == 1
        game.apply(event)
        made, self._log_position = game.events_since(self._log_position)
        (kind, subject, *detail), *self._due = made

        if kind == "roll":
            self._tell_roll(leader, subject)
        elif kind == "last-card":
            card = f", {self._deck.cards[detail[0]].name}," if self._is_seen(kind, subject) else ""
            receiver = self._name(subject)
            self.lines += ["", f"The stock's last card{card} goes face down to {receiver}."]
        elif kind == "tiebreak":
            self._tell_tiebreak(subject, detail[0], totals, in_round)
        elif kind != "draw":
            self._tell_move(kind, subject, detail, totals[subject])
            self.lines[-1] += " (Your only move.)" if is_forced else ""
        elif subject == self._viewer:
            self._viewer_drew.append(detail[0])

    def take_lines(self) -> list[str]:
        """What has been told since the last call."""
        lines, self.lines = self.lines, []
        return [printable(line) for line in lines]

    def _is_seen(self, kind: str, seat: int) -> bool:
        """Whether the card of such an event may be named."""
        code = pack(EVENT_NAMES.index(kind), seat, 0)
        return self._viewer is None or bool(as_seen_by(code, self._viewer) == code)

    def _name(self, seat: int) -> str:
        return "you" if seat == self._viewer else f"seat {seat}"

    def _does(self, seat: int, verb: str) -> str:
        """`You lay` or `Seat 1 lays`."""
        ending = "" if seat == self._viewer else "es" if verb.endswith("s") else "s"
        return f"{self._name(seat).capitalize()} {verb}{ending}"

    def _names(self, seats: list[int]) -> str:
        if self._viewer not in seats:
            return _seats(seats)
        rivals = [seat for seat in seats if seat != self._viewer]
        return f"you and {_seats(rivals) if len(rivals) > 1 else self._name(rivals[0])}"

    def _value(self, card: int) -> Decimal:
        return self._deck.cards[card].values[self._attribute]

    def _cards(self, cards: Iterable[int]) -> str:
        """Cards by element, highest first: `fire: Imp 7, Newt 2; air: Moth 3`."""
        by_element: dict[str, list[str]] = {}
        for number in sorted(cards, key=lambda card: (-self._value(card), card)):
            card = self._deck.cards[number]
            text = f"{self._labels[number]} {plain_number(self._value(number))}"
            by_element.setdefault(card.element, []).append(text)
        return "; ".join(f"{name}: {', '.join(texts)}" for name, texts in by_element.items())

    def _tell_roll(self, leader: int, face: int) -> None:
        attribute = self._deck.die[face - 1]
        self._attribute = self._deck.attributes.index(attribute)
        self._hands_are_due, self._tie_is_told, self._pot_size = True, False, 0
        number = self._rounds_told + 1
        self.lines += ["", f"Round {number}. {self._does(leader, 'roll')} {face}: {attribute}."]

    def show_hands(self) -> None:
        """Once a round, when the draws are done."""
        if not self._hands_are_due:
            return
        self._hands_are_due = False
        game, players = self._game, self._record.players
        if not game.in_round:
            self.lines.append("  Nobody can fill a hand, so this round is not played.")
            return
        if self._viewer_drew:
            self.lines.append(f"  You draw {self._cards(self._viewer_drew)}.")
            self._viewer_drew = []
        hands = game.hands
        for seat in [(game.leader + step) % players for step in range(players)]:
            if self._viewer is not None:
                if seat not in game.in_round:
                    self.lines.append(f"  {self._does(seat, 'sit')} out.")
            elif seat in game.in_round:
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
            self.lines.append(
                f"  {self._does(seat, 'lay')} {self._cards(detail[0])}. Total {working}."
            )
        elif kind == "fold":
            self._pot_size += 1
            card = self._deck.cards[detail[0]].name if self._is_seen(kind, seat) else "a card"
            self.lines.append(f"  {self._does(seat, 'fold')} {card} face down.")
        else:
            out = ", and are out" if seat == self._viewer else ", and is out"
            is_out = before < self._game.target
            self.lines.append(f"  {self._does(seat, 'pass')}{out if is_out else ''}.")

    def _tell_tie(self, seats: list[int], total: Decimal) -> None:
        if not self._tie_is_told:
            self._tie_is_told = True
            self.lines.append(f"  {self._names(seats).capitalize()} tie at {plain_number(total)}.")

    def _tell_tiebreak(self, seat: int, card: int, before: list[Decimal], tied: list[int]) -> None:
        self._tell_tie(tied, before[seat])
        self._pot_size += 1
        after = self._game.totals[seat]
        if self._deck.cards[card].element == self._game.laid_elements[seat]:
            why = "your element" if seat == self._viewer else "their element"
            sign, amount = "+", after - before[seat]
        else:
            by_die = self._record.rules.tie_penalty == "die"
            why = "another element" + (", so the die's number counts" if by_die else "")
            sign, amount = "-", before[seat] - after
        self.lines.append(
            f"  Tie-break: {self._does(seat, 'draw').lower()} {self._cards([card])}, {why}. "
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
        pot = counted(self._pot_size, "card")
        self.lines.append(f"  {self._does(seat, 'win')} {pot}. Piles: {piles}.{stock}")
        if self._viewer is not None and self._lines_until_viewer_lost is None:
            has_cards = game.hands[self._viewer] or game.piles[self._viewer]
            if game.own_piles and not game.over and not has_cards:
                self._lines_until_viewer_lost = len(self.lines)

    def finish(self, record: GameLog) -> None:
        """`record` is the whole game, which a game told as it is played lacks at the start."""
        self.show_hands()
        game = self._game
        if self._due or not game.over:
            raise input_error("record.unfinished")
        if (game.scores, game.winners) != (record.scores, record.winners):
            raise input_error(
                "record.wrong_result",
                scores=str(record.scores),
                winners=str(record.winners),
                true_scores=str(game.scores),
                true_winners=str(game.winners),
            )
        if self._lines_until_viewer_lost is not None:  # Thousands of rounds may have followed.
            self.lines[self._lines_until_viewer_lost :] = [
                "",
                "You have no cards left. The others play on without you.",
            ]
        if not game.winners:
            result = "Unfinished: it reached max_rounds."
        elif len(game.winners) > 1:
            result = f"A drawn game between {self._names(game.winners)}."
        elif game.winners == [self._viewer]:
            result = "You win the game."
        else:
            name = f" ({record.strategies[game.winners[0]]})" if record.strategies else ""
            result = f"Seat {game.winners[0]}{name} wins the game."
        if game.winners and game.own_piles and max(game.scores) < len(self._deck):
            result = f"It reached max_rounds, so the cards are counted. {result}"
        scores = ", ".join(
            str(score) if self._viewer is None else f"{score} for {self._name(seat)}"
            for seat, score in enumerate(game.scores)
        )
        self.lines += ["", f"Scores after {counted(game.rounds, 'round')}: {scores}. {result}"]


def _term(value: Decimal) -> str:
    return f"({plain_number(value)})" if value < 0 else plain_number(value)


def _sum_text(terms: list[Decimal]) -> str:
    return " + ".join([plain_number(terms[0]), *map(_term, terms[1:])])


def _seats(seats: list[int]) -> str:
    return f"seats {', '.join(map(str, seats[:-1]))} and {seats[-1]}"
