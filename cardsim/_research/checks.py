"""The contract checks that every strategy should pass, for users' own as for the built-in."""

import random
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

import joblib

from cardsim._common import InputError, Message, StrategyError
from cardsim._deck_io import DeckLike, open_deck
from cardsim._game import (
    MAX_PLAYERS,
    Card,
    Deck,
    Rules,
    changed_switches,
    describe_rules,
    one_switch_away,
)
from cardsim._running import (
    GameFailedError,
    Keep,
    Plan,
    Work,
    checked_games,
    make_plan,
    play_in_chunks,
)
from cardsim._strategies import StrategyLike, as_strategy, refused_switches, without_decorator

_SHORT_GAME = Rules()
_FULL_GAME = Rules(mode="full", max_rounds=60)
_COMBINED_SWITCHES = (
    Rules(hand_size=1),
    Rules(hand_size=3, concede="any-time", tie_penalty="die"),
    Rules(hand_size=8, ending="hands", count_hands=True),
    Rules(laps="one", last_round="full-hand"),
)
_AWKWARD_VALUES = ("-3, -0.5, 0, 0.1, 0.2, 0.3, 250", "-2000, -7, -2", "0")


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
    outcomes = run_checks(strategy, deck, games)
    return [Check(name, str(problem) if problem else None) for name, problem in outcomes]


def run_checks(
    strategy: StrategyLike, deck: DeckLike, games: int
) -> Iterator[tuple[str, Message | None]]:
    """Each check's name, and its problem if it failed."""
    games = checked_games(games, 2)
    strategy = as_strategy(strategy)
    reading = open_deck(deck)
    lineup: list[StrategyLike] = [strategy, "random", strategy, "greedy", "greedy", "greedy"]
    # A deck too small for any game is bad input, not a failed check.
    duel = make_plan(lineup[:2], reading, _SHORT_GAME, 0, "rotate")

    def play(
        players: int = 2,
        rules: Rules = _SHORT_GAME,
        other_deck: Deck | None = None,
        **advice: Message,
    ) -> None:
        is_too_small = len(other_deck or reading.deck) < players * rules.hand_size
        if is_too_small or refused_switches(strategy, rules):
            return
        try:
            plan = make_plan(lineup[:players], other_deck or reading, rules, 0, "rotate")
            _logs(plan, range(games))
        except GameFailedError as error:
            problem = Message(
                "research.check_failed",
                "{count} player, {rules}. {failure}\n{advice}",
                "{count} players, {rules}. {failure}\n{advice}",
                count=players,
                rules=describe_rules(rules),
                **error.message.values | advice,
            )
            raise StrategyError(problem) from None

    def play_table_sizes() -> None:
        for players in range(3, MAX_PLAYERS + 1):
            play(players)

    def play_switches() -> None:
        tried = set()
        for rules in _COMBINED_SWITCHES:
            play(rules=rules)
            tried.update(changed_switches(rules))
        for rules in one_switch_away(_SHORT_GAME) + one_switch_away(_FULL_GAME):
            if tried.isdisjoint(changed_switches(rules)):
                play(rules=rules)

    def play_awkward_decks() -> None:
        choose = random.Random(0).choice
        attributes = reading.deck.attributes
        for listed in _AWKWARD_VALUES:
            values = [Decimal(text) for text in listed.split(", ")]
            cards = [
                Card(f"Card {number}", choose("AAABBC"), [choose(values) for _ in attributes])
                for number in range(23)
            ]
            # No command can make this deck, so its values take the place of how to replay a game.
            advice = Message(
                "research.awkward_deck",
                "The deck had the values {values}. If the strategy is meant for one deck only, "
                "check it with that deck.",
                values=values,
            )
            play(other_deck=Deck(cards, attributes, name="awkward deck"), advice=advice)

    def repeat_games() -> None:
        together = _logs(duel, range(games))
        for game in reversed(range(games)):
            if [together[game]] != _logs(duel, range(game, game + 1)):
                raise StrategyError(
                    Message(
                        "research.not_repeatable",
                        "Game {game} went differently when played alone. Take random numbers only "
                        "from the view, keep memory only on self, and in a batch strategy let no "
                        "game's move depend on another game.",
                        game=game,
                    )
                )

    def compare_forms() -> None:
        plain = without_decorator(strategy)
        for players, rules in ((2, _SHORT_GAME), (4, _FULL_GAME)):
            if len(reading.deck) < players * rules.hand_size:
                continue
            rivals = ["greedy"] * (players - 1)
            fast, slow = (
                _logs(make_plan([form, *rivals], reading, rules, 0, "rotate"), range(games))
                for form in (strategy, plain)
            )
            if differing := [game for game in range(games) if fast[game] != slow[game]]:
                raise StrategyError(
                    Message(
                        "research.forms_differ",
                        "At a table of {size} ({rules}), game {game} goes differently without "
                        "@cardsim.compiled. Take the decorator off, and trust that form.",
                        size=players,
                        rules=describe_rules(rules),
                        game=differing[0],
                    )
                )

    def send() -> None:
        with joblib.parallel_config("loky"):  # Or a compiled strategy would be given threads.
            _logs(duel, range(2), jobs=2)

    checks: dict[str, Callable[[], None]] = {
        "plays a two-player game": play,
        "plays at tables of 3 to 6": play_table_sizes,
        "plays the full game": lambda: play(rules=_FULL_GAME),
        "plays under every switch": play_switches,
        "plays with negative, zero and decimal values": play_awkward_decks,
        "plays the same games again, alone or in a batch": repeat_games,
        "can be sent to worker processes": send,
    }
    if strategy._sources:
        checks["plays the same games without its decorator"] = compare_forms
    for name, check in checks.items():
        if check is play_awkward_decks and deck is not None:
            continue
        try:
            check()
        except (StrategyError, InputError) as error:
            yield name, error.message
            if check is play:  # The others would all fail in the same way.
                return
        else:
            yield name, None


def _logs(plan: Plan, games: range, jobs: int = 1) -> list[object]:
    work = Work(plan, lambda chunk: chunk.logs or [], Keep(logs=True), chunk_size=len(games))
    return [log.tolist() for logs in play_in_chunks(work, games, jobs) for log in logs]
