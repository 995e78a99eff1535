"""The contract checks that every strategy should pass, for users' own as for the built-in."""

import dataclasses
import random
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

import cloudpickle

from cardsim._common.errors import InputError, StrategyError, describe_exception, whole_number
from cardsim._common.messages import Message
from cardsim._deck_io.loading import DeckLike, open_deck
from cardsim._deck_io.reading.reader import Reading
from cardsim._game.deck import Card, Deck
from cardsim._game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, changed_switches, one_switch_away
from cardsim._running.parallel.dispatch import play_in_chunks
from cardsim._running.plan import Plan, make_plan
from cardsim._running.play.table import GameFailedError, Keep
from cardsim._running.play.work import Work
from cardsim._strategies.api.base import BaseStrategy
from cardsim._strategies.lookup import StrategyLike, as_strategy

_SWITCHED = (
    Rules(hand_size=1),
    Rules(hand_size=3, concede="any-time", tie_penalty="die"),
    Rules(hand_size=8, ending="hands", count_hands=True),
    Rules(laps="one", last_round="full-hand"),
)
_AWKWARD_VALUES = ("-3, -0.5, 0, 0.1, 0.2, 0.3, 250", "-2000, -7, -2", "0")
_FULL_GAME = Rules(mode="full", max_rounds=60)
# A check's name, and its problem if it failed.
Attempt = tuple[str, Message | None]


class Check(NamedTuple):
    """`problem` says what went wrong and how to see it again; it is None if the check passed."""

    name: str
    problem: str | None

    @property
    def passed(self) -> bool:
        return self.problem is None


def check_strategy(
    strategy: StrategyLike, *, deck: DeckLike = None, games: int = 24
) -> list[Check]:
    """Try a strategy at many kinds of table, `games` games at each.

    Without a deck it must cope with the sample deck and with decks of awkward values.
    """
    found = run_checks(strategy, deck, games)
    return [Check(name, None if problem is None else str(problem)) for name, problem in found]


def run_checks(strategy: StrategyLike, deck: DeckLike, games: int) -> Iterator[Attempt]:
    games = whole_number(Message("common.number_of_games", "The number of games"), games, 2)
    tables = _Tables(as_strategy(strategy), open_deck(deck), games)
    tables.plan()  # A deck too small for any game is bad input, not a failed check.
    name, problem = _attempt("plays a two-player game", tables.play)
    yield name, problem
    if problem:
        return
    yield _attempt("plays at tables of 3 to 6", tables.play_table_sizes)
    yield _attempt("plays the full game", lambda: tables.play(rules=_FULL_GAME))
    yield _attempt("plays under every switch", tables.play_switches)
    if deck is None:
        yield _attempt("plays with negative, zero and decimal values", tables.play_awkward_decks)
    yield _attempt("plays the same games again, alone or in a batch", tables.compare_repeats)
    yield _attempt("can be sent to worker processes", tables.send)


def _attempt(name: str, check: Callable[[], object]) -> Attempt:
    try:
        check()
    except (StrategyError, InputError) as problem:
        return name, problem.message
    return name, None


@dataclasses.dataclass
class _Tables:
    strategy: BaseStrategy
    reading: Reading
    games: int

    def plan(self, players: int = 2, rules: Rules | None = None, deck: Deck | None = None) -> Plan:
        lineup: list[StrategyLike] = [self.strategy, "random", self.strategy, *["greedy"] * 3]
        return make_plan(
            lineup[:players], self.reading if deck is None else deck, rules, 0, "rotate"
        )

    def play(self, players: int = 2, rules: Rules | None = None, deck: Deck | None = None) -> None:
        rules = rules or Rules()
        if len(deck or self.reading.deck) < players * rules.hand_size:
            return
        try:
            _logs(self.plan(players, rules, deck), range(self.games))
        except GameFailedError as error:
            default = Message("research.default_rules", "default rules")
            switches = changed_switches(rules, Rules(mode=rules.mode)) or default
            table = {"count": players, "mode": rules.mode, "switches": switches}
            told = Message(
                "research.check_failed",
                "{count} player, {mode} game, {switches}. {failure}\n{advice}",
                "{count} players, {mode} game, {switches}. {failure}\n{advice}",
                **table,
                **error.message.values,
            )
            raise StrategyError(told) from None

    def play_table_sizes(self) -> None:
        for players in range(MIN_PLAYERS + 1, MAX_PLAYERS + 1):
            self.play(players)

    def play_switches(self) -> None:
        # A switch that is not among these is tried on its own.
        tried = {each for rules in _SWITCHED for each in changed_switches(rules)}
        others = [*one_switch_away(Rules()), *one_switch_away(_FULL_GAME)]
        untried = [each for each in others if not tried & {*changed_switches(each)}]
        for rules in (*_SWITCHED, *untried):
            self.play(rules=rules)

    def play_awkward_decks(self) -> None:
        choose = random.Random(0).choice
        for texts in _AWKWARD_VALUES:
            values = [Decimal(text) for text in texts.split(", ")]
            cards = [
                Card(
                    f"Card {n}",
                    choose("AAABBC"),
                    [choose(values) for _ in self.reading.deck.attributes],
                )
                for n in range(23)
            ]
            try:
                self.play(deck=Deck(cards, self.reading.deck.attributes, name="awkward deck"))
            except StrategyError as error:
                # No command can make this deck, so its values take the place of any other advice.
                advice = Message(
                    "research.awkward_deck",
                    "The deck had {count} card, with the values {values}. If the strategy is "
                    "meant for one deck only, check it with that deck.",
                    "The deck had {count} cards, with the values {values}. If the strategy is "
                    "meant for one deck only, check it with that deck.",
                    count=len(cards),
                    values=values,
                )
                told = error.message
                if "advice" in told.values:
                    told = told.with_values(advice=advice)
                else:
                    told = Message(
                        "strategy.failed", "{failure}\n{advice}", failure=told, advice=advice
                    )
                raise StrategyError(told) from None

    def compare_repeats(self) -> None:
        plan = self.plan()
        together = _logs(plan, range(self.games))
        for game in reversed(range(self.games)):
            if [together[game]] != _logs(plan, range(game, game + 1)):
                raise StrategyError(
                    Message(
                        "research.not_repeatable",
                        "Game {game} went differently when played alone. Take random numbers only "
                        "from the view, keep memory only on self, and in a batch strategy let no "
                        "game's move depend on another game.",
                        game=game,
                    )
                )

    def send(self) -> None:
        try:
            cloudpickle.loads(cloudpickle.dumps(self.strategy))
        except Exception as problem:
            told = Message(
                "research.cannot_pickle",
                "{cause}. Make what cannot be pickled in prepare().",
                cause=describe_exception(problem),
            )
            raise StrategyError(told) from problem


def _logs(plan: Plan, games: range) -> list[object]:
    work = Work(plan, lambda chunk: chunk.logs or [], Keep(logs=True))
    return [log.tolist() for logs in play_in_chunks(work, games, 1, len(games)) for log in logs]
