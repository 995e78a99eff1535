"""Telling a game as text, by stepping the engine through its record."""

from decimal import Decimal
from typing import Any

from cardsim._common import Message, exact, input_error, printable, said, seat_number
from cardsim._engine import Event, WatchedGame, illegal_event
from cardsim._game import card_labels
from cardsim._rulebook.mirror import Mirror


class Retold(Mirror):
    """A variant's record. Its rules are not at hand, so the record's word is taken for them."""

    def __init__(self, record: Any) -> None:
        super().__init__(record.deck, record.rules, record.players, record._history or [])
        self._record = record
        self._done = 0
        self.setup.variant = record.variant

    def apply(self, given: Event) -> None:
        """A round's win follows by itself, as it does in the engine."""
        try:
            for event in self._record.events[self._done : self._done + 2]:
                if event[0] == "win" or event is given:
                    self.take_event(event)
                    self._done += 1
        except (TypeError, ValueError, LookupError, StopIteration, AttributeError, OverflowError):
            raise illegal_event(given) from None

    @property
    def in_round(self) -> list[int]:
        """At a round's start, or once its laps are over."""
        return list(self._steps.round.get("best" if self._state["round_turns"] else "entrants", ()))

    @property
    def over(self) -> bool:
        return self._done == len(self._record.events)

    @property
    def scores(self) -> list[int]:
        return list(self._record.scores)

    @property
    def winners(self) -> list[int]:
        return list(self._record.winners)


class Teller:
    """Given a `viewer`, it calls that seat "you" and names only the cards which that seat sees."""

    _log_position = _round = _attribute = _pot_size = _lines_until_viewer_lost = 0
    _hands_are_due = _tie_is_told = _full_game_is_told = False

    def __init__(
        self, game: WatchedGame, title: str, names: list[str] | None, viewer: int | None
    ) -> None:
        self.game = game
        self._names = names
        self._viewer = viewer
        self._deck = game.setup.deck
        self._labels = card_labels(self._deck)
        self._due: list[Event] = []  # The win that the engine has made and the record must show.
        self._viewer_drew: list[int] = []
        self._lines = [title]
        self._lines += [
            self._about(
                seat,
                Message("Seat {seat}: {name}"),
                Message("Seat {seat}: you"),
                name=name,
            )
            for seat, name in enumerate(names or ())
        ]

    def take_lines(self) -> list[str]:
        """What has been told since the last call."""
        lines = self._lines
        self._lines = []
        return list(map(printable, lines))

    def follow(self, event: Event) -> None:
        if self._due:
            self._tell_win(event)
            return
        if event[0] != "draw":
            self.show_hands()
        game = self.game
        totals = game.totals
        in_round = game.in_round if event[0] == "tiebreak" else []
        # Never said of a rival, since having no choice tells something about a hand.
        is_forced = self._viewer is not None and game.mover == self._viewer and not game.is_decision
        game.apply(event)
        if event[0] == "roll" and game.own_piles and not self._full_game_is_told:
            self._full_game_is_told = True
            self._paragraph(
                said(
                    "The short game is over. Draws now come from each player's own pile.",
                )
            )
        (event, *self._due), self._log_position = game.events_since(self._log_position)
        match event:
            case "roll", face:
                self._tell_roll(game.leader, face)
            case "draw", self._viewer, card:
                self._viewer_drew.append(card)
            case "lay", seat, cards:
                self._tell_lay(seat, cards, totals[seat])
            case "fold", seat, card:
                self._tell_fold(seat, card)
            case "pass", seat if totals[seat] < game.target:
                self._tell(
                    seat,
                    Message("Seat {seat} passes, and is out."),
                    Message("You pass, and are out."),
                )
            case "pass", seat:
                self._tell(
                    seat,
                    Message("Seat {seat} passes."),
                    Message("You pass."),
                )
            case "tiebreak", seat, card:
                self._tell_tie(in_round, totals[seat])
                self._tell_tiebreak(seat, card, totals[seat])
            case "last-card", seat, card:
                self._paragraph(
                    self._about(
                        seat,
                        Message(
                            "The stock's last card{card} goes face down to seat {seat}.",
                        ),
                        Message(
                            "The stock's last card{card} goes face down to you.",
                        ),
                        card=f", {self._deck.cards[card].name}," if self._viewer is None else "",
                    )
                )
        if is_forced:
            self._lines[-1] += " " + said("(Your only move.)")

    def _about(self, seat: int, of_seat: Message, to_viewer: Message, **values: object) -> str:
        sentence = to_viewer if seat == self._viewer else of_seat
        return str(sentence.with_values(seat=seat_number(seat), **values))

    def _tell(self, seat: int, of_seat: Message, to_viewer: Message, **values: object) -> None:
        self._add(self._about(seat, of_seat, to_viewer, **values))

    def _about_several(
        self, seats: list[int], of_seats: Message, with_viewer: Message, **values: object
    ) -> str:
        rivals = [seat_number(seat) for seat in seats if seat != self._viewer]
        named = Message("seat {seats}", seats=rivals)
        if len(rivals) > 1:
            named = Message("seats {seats:and}", seats=rivals)
        sentence = with_viewer if self._viewer in seats else of_seats
        return str(sentence.with_values(seats=named, **values))

    def _add(self, line: str) -> None:
        self._lines.append(f"  {line}")

    def _paragraph(self, line: str) -> None:
        self._lines += ["", line]

    def _value(self, card: int) -> Decimal:
        return self._deck.cards[card].values[self._attribute]

    def _cards(self, cards: list[int]) -> str:
        """Cards by element, highest first: `fire: Imp 7, Newt 2; air: Moth 3`."""
        by_element: dict[str, list[str]] = {}
        for card in sorted(cards, key=lambda card: (-self._value(card), card)):
            text = f"{self._labels[card]} {exact(self._value(card))}"
            by_element.setdefault(self._deck.cards[card].element, []).append(text)
        return "; ".join(f"{name}: {', '.join(texts)}" for name, texts in by_element.items())

    def _tell_roll(self, leader: int, face: int) -> None:
        attribute = self._deck.die[face - 1]
        self._attribute = self._deck.attributes.index(attribute)
        self._hands_are_due = True
        self._tie_is_told = False
        self._pot_size = 0
        self._round += 1
        self._paragraph(
            self._about(
                leader,
                Message("Round {round}. Seat {seat} rolls {face}: {attribute}."),
                Message("Round {round}. You roll {face}: {attribute}."),
                round=self._round,
                face=face,
                attribute=attribute,
            )
        )

    def show_hands(self) -> None:
        """Once a round, when the draws are done."""
        if not self._hands_are_due:
            return
        self._hands_are_due = False
        game = self.game
        players = game.setup.players
        if not game.in_round:
            self._add(said("Nobody can fill a hand, so this round is not played."))
            return
        if self._viewer_drew:
            self._add(said("You draw {cards}.", cards=self._cards(self._viewer_drew)))
            self._viewer_drew = []
        for step in range(players):
            seat = (game.leader + step) % players
            cards = self._cards(game.hands[seat])
            if self._viewer is not None:
                if seat not in game.in_round:
                    self._tell(
                        seat,
                        Message("Seat {seat} sits out."),
                        Message("You sit out."),
                    )
            elif seat in game.in_round:
                self._add(said("Seat {seat} holds {cards}", seat=seat, cards=cards))
            elif cards:
                self._add(
                    said(
                        "Seat {seat} sits out, holding {cards}",
                        seat=seat,
                        cards=cards,
                    )
                )

    def _tell_lay(self, seat: int, cards: list[int], before: Decimal) -> None:
        self._pot_size += len(cards)
        values = sorted(map(self._value, cards), reverse=True)
        first, *added = [before, *values] if before else values
        after = self.game.totals[seat]
        adds_up = before + sum(values) == after  # A variant may give the cards other values.
        self._tell(
            seat,
            Message("Seat {seat} lays {cards}. Total {total}."),
            Message("You lay {cards}. Total {total}."),
            cards=self._cards(cards),
            total=_working(first, "+", added, after) if added and adds_up else exact(after),
        )

    def _tell_fold(self, seat: int, card: int) -> None:
        self._pot_size += 1
        self._tell(
            seat,
            Message("Seat {seat} folds {card} face down.")
            if self._viewer is None
            else Message("Seat {seat} folds a card face down."),
            Message("You fold {card} face down."),
            card=self._deck.cards[card].name,
        )

    def _tell_tie(self, seats: list[int], total: Decimal) -> None:
        if not self._tie_is_told:
            self._tie_is_told = True
            line = self._about_several(
                seats,
                Message("{seats} tie at {total}."),
                Message("You and {seats} tie at {total}."),
                total=total,
            )
            self._add(line[0].upper() + line[1:])

    def _tell_tiebreak(self, seat: int, card: int, before: Decimal) -> None:
        self._pot_size += 1
        after = self.game.totals[seat]
        total = _working(before, "-", [before - after], after)
        if self.game.setup.variant:
            why = said("which counts as the variant says")
            total = exact(after)
        elif self._deck.cards[card].element == self.game.laid_elements[seat]:
            why = self._about(
                seat,
                Message("their element"),
                Message("your element"),
            )
            total = _working(before, "+", [after - before], after)
        elif self.game.setup.rules.tie_penalty == "die":
            why = said("another element, so the die's number counts")
        else:
            why = said("another element")
        self._tell(
            seat,
            Message("Tie-break: seat {seat} draws {card}, {why}. Total {total}."),
            Message("Tie-break: you draw {card}, {why}. Total {total}."),
            card=self._cards([card]),
            why=why,
            total=total,
        )

    def _tell_win(self, event: Event) -> None:
        game = self.game
        due = self._due.pop()
        if event != due:
            raise input_error(
                "record.other_event_due",
                "The rules call for {due} here, not {event}.",
                due=str(due),
                event=str(event),
            )
        _, seat = due
        if len(game.in_round) > 1:
            self._tell_tie(game.in_round, game.totals[game.in_round[0]])
            if not game.setup.variant:
                self._add(said("No tied player can draw, so the first in turn order wins."))
        stock = said("Stock: {count}.", count=len(game.stock))
        self._tell(
            seat,
            Message(
                "story.wins_round",
                "Seat {seat} wins {count:,} card. Piles: {piles}. {stock}",
                "Seat {seat} wins {count:,} cards. Piles: {piles}. {stock}",
            ),
            Message(
                "story.you_win_round",
                "You win {count:,} card. Piles: {piles}. {stock}",
                "You win {count:,} cards. Piles: {piles}. {stock}",
            ),
            count=self._pot_size,
            piles=[len(pile) for pile in game.piles],
            stock=None if self._full_game_is_told else stock,
        )
        if self._viewer is not None and not self._lines_until_viewer_lost:
            has_cards = game.hands[self._viewer] or game.piles[self._viewer]
            if game.own_piles and not game.over and not has_cards:
                self._lines_until_viewer_lost = len(self._lines)

    def finish(self) -> None:
        self.show_hands()
        game = self.game
        if self._due or not game.over:
            raise input_error("record.unfinished", "The record stops before its game is over.")
        if self._lines_until_viewer_lost:  # Thousands of rounds may have followed.
            del self._lines[self._lines_until_viewer_lost :]
            self._paragraph(said("You have no cards left. The others play on without you."))
        scores = [
            score
            if self._viewer is None
            else self._about(
                seat,
                Message("{score} for seat {seat}"),
                Message("{score} for you"),
                score=score,
            )
            for seat, score in enumerate(game.scores)
        ]
        self._paragraph(
            said(
                "story.scores",
                "Scores after {count:,} round: {scores}. {result}",
                "Scores after {count:,} rounds: {scores}. {result}",
                count=game.rounds,
                scores=scores,
                result=self._result(),
            )
        )

    def _result(self) -> str:
        game = self.game
        match game.winners:
            case []:
                return said("Unfinished: it reached the limit on rounds.")
            case [winner]:
                result = self._about(
                    winner,
                    Message("Seat {seat} {name} wins the game."),
                    Message("You win the game."),
                    name=(self._names and self._viewer is None and f"({self._names[winner]})")
                    or None,
                )
            case winners:
                result = self._about_several(
                    winners,
                    Message("A drawn game between {seats}."),
                    Message("A drawn game between you and {seats}."),
                )
        is_cut_short = game.own_piles and max(game.scores) < len(self._deck)
        if is_cut_short and not game.setup.variant:
            return said("That was the last round, so the cards are counted.") + " " + result
        return result


def _working(first: Decimal, sign: str, others: list[Decimal], result: Decimal) -> str:
    """Such as `3 + 2 + (-1) = 4`."""
    terms = [f"({exact(term)})" if term < 0 else exact(term) for term in others]
    return f" {sign} ".join([exact(first), *terms]) + f" = {exact(result)}"
