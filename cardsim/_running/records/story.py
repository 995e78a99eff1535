"""Telling a game as text, by stepping the engine through its record."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from cardsim._common.errors import InputError, input_error
from cardsim._common.formatting import exact
from cardsim._common.messages import Message, said
from cardsim._common.text import printable
from cardsim._engine.scalar.events import EVENT_NAMES, Event, as_seen_by, pack
from cardsim._engine.scalar.stepping import Game
from cardsim._game.deck import Deck, card_labels
from cardsim._game.rules import Rules, describe_rules

# What is said of a seat, and what is said to the person who sits in it.
_TO_VIEWER = {
    Message("story.seat_is", "Seat {seat}: {name}"): Message("story.you_are", "Seat {seat}: you"),
    Message("story.rolls", "Round {round}. Seat {seat} rolls {face}: {attribute}."): Message(
        "story.you_roll", "Round {round}. You roll {face}: {attribute}."
    ),
    Message(
        "story.last_card", "The stock's last card{card} goes face down to seat {seat}."
    ): Message("story.your_last_card", "The stock's last card{card} goes face down to you."),
    Message("story.sits_out", "Seat {seat} sits out."): Message(
        "story.you_sit_out", "You sit out."
    ),
    Message("story.lays", "Seat {seat} lays {cards}. Total {total}."): Message(
        "story.you_lay", "You lay {cards}. Total {total}."
    ),
    Message("story.folds", "Seat {seat} folds {card} face down."): Message(
        "story.you_fold", "You fold {card} face down."
    ),
    Message("story.passes", "Seat {seat} passes."): Message("story.you_pass", "You pass."),
    Message("story.passes_out", "Seat {seat} passes, and is out."): Message(
        "story.you_pass_out", "You pass, and are out."
    ),
    Message(
        "story.tiebreak", "Tie-break: seat {seat} draws {card}, {why}. Total {total}."
    ): Message("story.your_tiebreak", "Tie-break: you draw {card}, {why}. Total {total}."),
    Message("story.own_element", "their element"): Message("story.your_element", "your element"),
    Message(
        "story.wins_round",
        "Seat {seat} wins {count:,} card. Piles: {piles}. {stock}",
        "Seat {seat} wins {count:,} cards. Piles: {piles}. {stock}",
    ): Message(
        "story.you_win_round",
        "You win {count:,} card. Piles: {piles}. {stock}",
        "You win {count:,} cards. Piles: {piles}. {stock}",
    ),
    Message("story.wins_game", "Seat {seat} {name} wins the game."): Message(
        "story.you_win_game", "You win the game."
    ),
    Message("story.score", "{score} for seat {seat}"): Message(
        "story.your_score", "{score} for you"
    ),
}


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
                "record.wrong_event",
                "The record is wrong at event {number}. {problem}",
                number=number,
                problem=problem.message,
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

        title = str(
            (
                Message("story.a_game", "A game")
                if record.game is None
                else Message("story.game", "Game {number}")
            ).with_values(number=record.game)
        )
        if record.seed is not None:
            title = said("story.of_seed", "{game} of seed {seed}", game=title, seed=record.seed)
        self.lines = [f"{title}: {self._deck.name}, {describe_rules(record.rules)}"]
        for seat, name in enumerate(record.strategies or ()):
            self.lines.append(
                self._of(seat, Message("story.seat_is", "Seat {seat}: {name}"), name=name)
            )

    def follow(self, event: Event) -> None:
        if self._due:
            if event != self._due[0]:
                raise input_error(
                    "record.other_event_due",
                    "The rules call for {due} here, not {event}.",
                    due=str(self._due[0]),
                    event=str(event),
                )
            self._tell_win(self._due.pop()[1])
            return
        game = self._game
        if not (isinstance(event, list) and event):
            raise input_error("record.not_an_event", "{given} is not an event.", given=repr(event))
        if event[0] != "draw":
            self.show_hands()
        if event[0] == "roll" and game.own_piles and not self._full_game_is_told:
            self._full_game_is_told = True
            self.lines += [
                "",
                said(
                    "story.short_game_over",
                    "The short game is over. Draws now come from each player's own pile.",
                ),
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
            self.lines += [
                "",
                self._of(
                    subject,
                    Message(
                        "story.last_card",
                        "The stock's last card{card} goes face down to seat {seat}.",
                    ),
                    card=card,
                ),
            ]
        elif kind == "tiebreak":
            self._tell_tiebreak(subject, detail[0], totals, in_round)
        elif kind != "draw":
            self._tell_move(kind, subject, detail, totals[subject])
            if is_forced:
                self.lines[-1] += " " + said("story.only_move", "(Your only move.)")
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

    def _of(self, seat: int, wording: Message, **values: object) -> str:
        return str(
            (_TO_VIEWER[wording] if seat == self._viewer else wording).with_values(
                seat=seat, **values
            )
        )

    def _add(self, line: str) -> None:
        self.lines.append(f"  {line}")

    def _of_several(
        self, seats: list[int], wording: Message, with_viewer: Message, **values: object
    ) -> str:
        rivals = [seat for seat in seats if seat != self._viewer]
        named = str(
            (
                Message("story.seats", "seats {seats:and}")
                if len(rivals) > 1
                else Message("story.seat", "seat {seats}")
            ).with_values(seats=rivals)
        )
        return str(
            (with_viewer if self._viewer in seats else wording).with_values(seats=named, **values)
        )

    def _value(self, card: int) -> Decimal:
        return self._deck.cards[card].values[self._attribute]

    def _cards(self, cards: Iterable[int]) -> str:
        """Cards by element, highest first: `fire: Imp 7, Newt 2; air: Moth 3`."""
        by_element: dict[str, list[str]] = {}
        for number in sorted(cards, key=lambda card: (-self._value(card), card)):
            card = self._deck.cards[number]
            text = f"{self._labels[number]} {exact(self._value(number))}"
            by_element.setdefault(card.element, []).append(text)
        return "; ".join(f"{name}: {', '.join(texts)}" for name, texts in by_element.items())

    def _tell_roll(self, leader: int, face: int) -> None:
        attribute = self._deck.die[face - 1]
        self._attribute = self._deck.attributes.index(attribute)
        self._hands_are_due, self._tie_is_told, self._pot_size = True, False, 0
        number = self._rounds_told + 1
        self.lines += [
            "",
            self._of(
                leader,
                Message("story.rolls", "Round {round}. Seat {seat} rolls {face}: {attribute}."),
                round=number,
                face=face,
                attribute=attribute,
            ),
        ]

    def show_hands(self) -> None:
        """Once a round, when the draws are done."""
        if not self._hands_are_due:
            return
        self._hands_are_due = False
        game, players = self._game, self._record.players
        if not game.in_round:
            self._add(
                said("story.nobody_plays", "Nobody can fill a hand, so this round is not played.")
            )
            return
        if self._viewer_drew:
            self._add(
                said("story.you_draw", "You draw {cards}.", cards=self._cards(self._viewer_drew))
            )
            self._viewer_drew = []
        hands = game.hands
        for seat in [(game.leader + step) % players for step in range(players)]:
            if self._viewer is not None:
                if seat not in game.in_round:
                    self._add(self._of(seat, Message("story.sits_out", "Seat {seat} sits out.")))
            elif seat in game.in_round:
                self._add(
                    said(
                        "story.holds",
                        "Seat {seat} holds {cards}",
                        seat=seat,
                        cards=self._cards(hands[seat]),
                    )
                )
            elif hands[seat]:
                self._add(
                    said(
                        "story.holds_out",
                        "Seat {seat} sits out, holding {cards}",
                        seat=seat,
                        cards=self._cards(hands[seat]),
                    )
                )

    def _tell_move(self, kind: str, seat: int, detail: Event, before: Decimal) -> None:
        if kind == "lay":
            self._pot_size += len(detail[0])
            values = sorted(map(self._value, detail[0]), reverse=True)
            terms = [before, *values] if before else values
            total = exact(self._game.totals[seat])
            working = f"{_sum_text(terms)} = {total}" if len(terms) > 1 else total
            self._add(
                self._of(
                    seat,
                    Message("story.lays", "Seat {seat} lays {cards}. Total {total}."),
                    cards=self._cards(detail[0]),
                    total=working,
                )
            )
        elif kind == "fold":
            self._pot_size += 1
            wording = (
                Message("story.folds", "Seat {seat} folds {card} face down.")
                if self._is_seen(kind, seat)
                else Message("story.folds_unseen", "Seat {seat} folds a card face down.")
            )
            self._add(self._of(seat, wording, card=self._deck.cards[detail[0]].name))
        else:
            is_out = before < self._game.target
            self._add(
                self._of(
                    seat,
                    Message("story.passes_out", "Seat {seat} passes, and is out.")
                    if is_out
                    else Message("story.passes", "Seat {seat} passes."),
                )
            )

    def _tell_tie(self, seats: list[int], total: Decimal) -> None:
        if not self._tie_is_told:
            self._tie_is_told = True
            line = self._of_several(
                seats,
                Message("story.tie", "{seats} tie at {total}."),
                Message("story.your_tie", "You and {seats} tie at {total}."),
                total=total,
            )
            self._add(line[0].upper() + line[1:])

    def _tell_tiebreak(self, seat: int, card: int, before: list[Decimal], tied: list[int]) -> None:
        self._tell_tie(tied, before[seat])
        self._pot_size += 1
        after = self._game.totals[seat]
        if self._deck.cards[card].element == self._game.laid_elements[seat]:
            why = self._of(seat, Message("story.own_element", "their element"))
            sign, amount = "+", after - before[seat]
        else:
            by_die = self._record.rules.tie_penalty == "die"
            why = str(
                Message("story.other_element_by_die", "another element, so the die's number counts")
                if by_die
                else Message("story.other_element", "another element")
            )
            sign, amount = "-", before[seat] - after
        total = f"{exact(before[seat])} {sign} {_term(amount)} = {exact(after)}"
        self._add(
            self._of(
                seat,
                Message(
                    "story.tiebreak", "Tie-break: seat {seat} draws {card}, {why}. Total {total}."
                ),
                card=self._cards([card]),
                why=why,
                total=total,
            )
        )

    def _tell_win(self, seat: int) -> None:
        game = self._game
        self._rounds_told += 1
        if len(game.in_round) > 1:
            self._tell_tie(game.in_round, game.totals[seat])
            self._add(
                said(
                    "story.cannot_draw", "No tied player can draw, so the first in turn order wins."
                )
            )
        piles = [len(pile) for pile in game.piles]
        stock = (
            None
            if self._full_game_is_told
            else said("story.stock", "Stock: {count}.", count=len(game.stock))
        )
        self._add(
            self._of(
                seat,
                Message(
                    "story.wins_round",
                    "Seat {seat} wins {count:,} card. Piles: {piles}. {stock}",
                    "Seat {seat} wins {count:,} cards. Piles: {piles}. {stock}",
                ),
                count=self._pot_size,
                piles=piles,
                stock=stock,
            )
        )
        if self._viewer is not None and self._lines_until_viewer_lost is None:
            has_cards = game.hands[self._viewer] or game.piles[self._viewer]
            if game.own_piles and not game.over and not has_cards:
                self._lines_until_viewer_lost = len(self.lines)

    def finish(self, record: GameLog) -> None:
        """`record` is the whole game, which a game told as it is played lacks at the start."""
        self.show_hands()
        game = self._game
        if self._due or not game.over:
            raise input_error("record.unfinished", "The record stops before its game is over.")
        if (game.scores, game.winners) != (record.scores, record.winners):
            raise input_error(
                "record.wrong_result",
                "The record gives the scores {scores} and winners {winners}, but its events lead "
                "to {true_scores} and {true_winners}. Is the deck the right one?",
                scores=str(record.scores),
                winners=str(record.winners),
                true_scores=str(game.scores),
                true_winners=str(game.winners),
            )
        if self._lines_until_viewer_lost is not None:  # Thousands of rounds may have followed.
            self.lines[self._lines_until_viewer_lost :] = [
                "",
                said(
                    "story.you_are_out", "You have no cards left. The others play on without you."
                ),
            ]
        if not game.winners:
            result = said("story.unfinished", "Unfinished: it reached max_rounds.")
        elif len(game.winners) > 1:
            result = self._of_several(
                game.winners,
                Message("story.drawn", "A drawn game between {seats}."),
                Message("story.your_draw", "A drawn game between you and {seats}."),
            )
        else:
            name = f"({record.strategies[game.winners[0]]})" if record.strategies else None
            result = self._of(
                game.winners[0],
                Message("story.wins_game", "Seat {seat} {name} wins the game."),
                name=name,
            )
        if game.winners and game.own_piles and max(game.scores) < len(self._deck):
            counted = said("story.counted", "That was the last round, so the cards are counted.")
            result = f"{counted} {result}"
        scores = [
            score
            if self._viewer is None
            else self._of(seat, Message("story.score", "{score} for seat {seat}"), score=score)
            for seat, score in enumerate(game.scores)
        ]
        self.lines += [
            "",
            said(
                "story.scores",
                "Scores after {count:,} round: {scores}. {result}",
                "Scores after {count:,} rounds: {scores}. {result}",
                count=game.rounds,
                scores=scores,
                result=result,
            ),
        ]


def _term(value: Decimal) -> str:
    return f"({exact(value)})" if value < 0 else exact(value)


def _sum_text(terms: list[Decimal]) -> str:
    return " + ".join([exact(terms[0]), *map(_term, terms[1:])])
