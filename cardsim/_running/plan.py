"""Everything that decides the games of a run, checked once; and how slow those games are."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from cardsim._common import (
    AnyArray,
    Data,
    Message,
    Numbers,
    check_choice,
    input_error,
    notify_once,
    shell_command,
    whole_number,
)
from cardsim._deck_io import DeckLike, Reading, open_deck
from cardsim._game import (
    Deck,
    Overrides,
    Rules,
    RulesLike,
    as_overrides,
    changed_switches,
    check_table,
    checked_seed,
    describe_rules,
    game_named,
    games_in_match,
    one_game,
    without_match,
)
from cardsim._strategies import (
    BaseStrategy,
    Ismcts,
    Lineup,
    Master,
    Response,
    as_lineup,
    attributes_of,
    name_of,
    own_name,
    parameter_values,
)

from .variants import Variant, VariantLike, as_variant

Seats = Literal["rotate", "fixed"]

MAX_GAMES = 10**15
USUAL_CARDS = 60
_USUAL_ROUNDS = 13
_FULL_GAME_LENGTH = 35
_SLOWNESS = {"compiled": 1, "batch": 6, "network": 60, "plain": 80}
WHOLE_MATCHES = Message("Here a whole match counts as one game.")


@dataclass(frozen=True)
class Entrant:
    """A strategy as a stored run describes it."""

    name: str
    class_name: str
    kind: str
    parameters: Data
    source: str | None = None  # The name that makes it, if it was made from one.
    code: str | None = None  # Its fingerprint, once it is stored.


class Start(Protocol):
    """How games begin, in place of a plain deal."""

    @property
    def log_size(self) -> int:
        """How many events lie behind them. With any, they are not whole games."""

    def memory(self, settings: "Settings") -> list[Any]:
        """For one thread: the driver's `starter`, and then all that must be kept alive with it."""


class StandIn(NamedTuple):
    """It plays for the first of the line-up, in a set of situations."""

    strategy: BaseStrategy
    situations: int


class Script(NamedTuple):
    """Moves to make in consecutive games, whatever the strategies choose."""

    first_game: int
    starts: Numbers  # In `moves`, of each game; and then the end.
    moves: NDArray[np.uint16]

    @classmethod
    def of(cls, first_game: int, decisions: AnyArray, moves: AnyArray) -> "Script":
        starts = np.concatenate([[0], np.cumsum(decisions, dtype=np.int64)])
        if starts[-1] != len(moves):
            raise ValueError("the stored moves are not those of these games")
        return cls(first_game, starts, np.ascontiguousarray(moves, np.uint16))

    @property
    def games(self) -> range:
        return range(self.first_game, self.first_game + len(self.starts) - 1)


@dataclass(frozen=True)
class Settings:
    """What was run, as plain data."""

    entrants: tuple[Entrant, ...]
    deck: Deck
    rules: Rules
    seed: int
    seats: Seats
    games_per_deal: int
    start: Start | None = field(default=None, kw_only=True)
    variant: Variant | None = field(default=None, kw_only=True)

    @property
    def players(self) -> int:
        return len(self.entrants)

    @property
    def names(self) -> list[str]:
        return [entrant.name for entrant in self.entrants]

    @property
    def labels(self) -> list[str]:
        return labels_of(self.names)

    @property
    def games_in_match(self) -> int:
        """Where it is over 1, each of a run's games is a whole match."""
        return games_in_match(self.rules, self.players)

    @property
    def begins_as_usual(self) -> bool:
        """If not, another seat than 0 may lead first."""
        return not (self.variant or self.start)

    def check_single_games(self) -> None:
        if self.games_in_match > 1:
            raise input_error(
                "running.matches_not_games",
                "Only single games have records, replays and tables of decisions, and this run is "
                "of matches. For those, make a run with the rule match=1.",
            )

    def check_whole_games(self) -> None:
        if self.start and self.start.log_size:
            raise input_error(
                "position.not_whole",
                "Games played on from a position are not whole games. They give win_rates(), "
                "margins(), games and decisions(), but no records or other tables.",
            )


def refuse_variant(variant: object) -> None:
    if variant:
        raise input_error(
            "game.needs_usual_rules",
            "Positions, given hands, reviews and tables of decisions need the usual rules, so they "
            "cannot be had for the variant {name}.",
            name=variant,
        )


def labels_of(names: list[str]) -> list[str]:
    """The names, numbered where one appears several times: greedy#1, greedy#2."""
    totals = Counter(names)
    numbers = {name: itertools.count(1) for name in names}
    return [f"{name}#{next(numbers[name])}" if totals[name] > 1 else name for name in names]


@dataclass(frozen=True)
class Plan(Settings):
    """Game n is a pure function of a plan and n."""

    strategies: tuple[BaseStrategy, ...]
    # The flags that give this deck on the command line; None if it was made in Python.
    deck_flags: tuple[str, ...] | None
    overrides: Overrides  # Of the deck's house rules.
    stand_in: StandIn | None = None
    script: Script | None = None
    # For how long the players keep their order round the table; 0 is for ever.
    deals_per_order: int = 1

    @cached_property
    def of_games(self) -> "Plan":
        """That of the single games which its matches are made of."""
        if self.games_in_match == 1:
            return self
        is_fixed = self.seats == "fixed"
        return replace(
            self,
            rules=one_game(self.rules),
            seats="rotate",
            games_per_deal=self.players if is_fixed else self.games_per_deal,
            deals_per_order=0 if is_fixed else self.games_in_match,
        )

    @property
    def everyone(self) -> tuple[BaseStrategy, ...]:
        return (*self.strategies, self.stand_in.strategy) if self.stand_in else self.strategies

    @property
    def is_usual(self) -> bool:
        return not (self.start or self.stand_in or self.script)

    def rules_for(self, players: int) -> Rules:
        """House rules may differ with the size of the table."""
        return (
            self.rules if players == self.players else self.deck._rules_for(players, self.overrides)
        )

    @property
    def given_deck(self) -> Reading:
        """For another plan with the same deck."""
        return Reading(self.deck, flags=self.deck_flags)

    def flags(self, variant_flag: str = "--game") -> list[str] | None:
        """The command-line flags that make this plan, if any can."""
        sources = [entrant.source or "" for entrant in self.entrants]
        variant = [variant_flag, self.variant.source or ""] if self.variant else []
        if self.deck_flags is None or not all(sources + variant):
            return None
        flags = ["--strategies", ",".join(sources), *self.deck_flags, *variant]
        flags += rule_flags(changed_switches(self.rules, self.deck._rules_for(self.players)))
        if self.seats == "fixed":
            flags += ["--seats", "fixed"]
        return [*flags, "--seed", str(self.seed)]

    def how_to_replay(self, game: int) -> Message:
        call = Message(
            "running.replay_in_python",
            "To see it again: cardsim.replay(strategies, game={game}, seed={seed}), with the same "
            "strategies ({names}), deck, rules ({rules}) and seats ({seats})",
            game=game,
            seed=self.seed,
            seats=self.seats,
            names=self.names,
            rules=describe_game(self.rules, self.variant),
        )
        if not (flags := self.flags("--variant")):
            return call
        return Message(
            "running.how_to_replay",
            "To see it again: {command}",
            in_python="{call}",
            command=shell_command(["cardsim", "replay", *flags, "--game", str(game)]),
            call=call,
        )


def rule_flags(settings: Iterable[str]) -> list[str]:
    flags = []
    for setting in settings:
        name, _, value = setting.partition("=")
        flags += ["--mode", value] if name == "mode" else ["--rule", setting]
    return flags


def checked_games(games: object, fewest: int = 1, most: int = MAX_GAMES) -> int:
    what = Message("common.number_of_games", "The number of games")
    return whole_number(what, games, fewest, most)


def make_plan(
    strategies: Lineup,
    deck: DeckLike,
    rules: RulesLike,
    seed: int,
    seats: Any,  # Checked here.
    plays_matches: bool = False,
    variant: VariantLike = None,
) -> Plan:
    """Unless it `plays_matches`, it is of single games whatever the rule `match` says."""
    check_choice("seats", seats, get_args(Seats))
    seed = checked_seed(seed)
    reading = open_deck(deck)
    deck = reading.deck
    overrides = as_overrides(rules)
    lineup = tuple(as_lineup(strategies))
    rules = deck._rules_for(len(lineup), overrides)
    rules = rules if plays_matches else without_match(rules)
    check_table(deck, rules, len(lineup))

    for strategy in lineup:
        if isinstance(strategy, Response) and not _has_its_rival(strategy, lineup):
            notify_once(
                Message(
                    "running.rival_absent",
                    "`response` is aimed at {name}, which is not at its table. To aim it at "
                    "another, write response:to=NAME.",
                    name=strategy.to,
                )
            )

    # Rotating a line-up of identical strategies would only play the same game again.
    shares_deals = seats == "rotate" and not all(
        _are_alike(lineup[0], strategy) for strategy in lineup
    )
    return Plan(
        entrants=tuple(map(_entrant, lineup)),
        strategies=lineup,
        deck=deck,
        rules=rules,
        seed=seed,
        seats=seats,
        games_per_deal=len(lineup) if shares_deals else 1,
        deck_flags=reading.flags,
        overrides=overrides,
        variant=as_variant(variant),
    )


def _has_its_rival(response: Response, lineup: tuple[BaseStrategy, ...]) -> bool:
    return own_name(response.rival) in map(own_name, lineup)


def _entrant(strategy: BaseStrategy) -> Entrant:
    kind = type(strategy)
    source = own_name(strategy) if strategy._found_as else None
    return Entrant(name_of(strategy), kind.__name__, kind._kind, parameter_values(strategy), source)


def _are_alike(first: BaseStrategy, second: BaseStrategy) -> bool:
    try:
        return type(first) is type(second) and attributes_of(first) == attributes_of(second)
    except Exception:  # Arrays and models have no plain equality.
        return False


def describe_game(rules: Rules, variant: object, varied: Sequence[str] = ()) -> Message:
    switches = describe_rules(rules, varied)
    if not variant:
        return switches
    if not changed_switches(rules):
        switches = game_named(rules)
    return Message("game.variant", "{rules}, variant {name}", rules=switches, name=variant)


def describe_deck(plan: Settings, varied: Sequence[str] = ()) -> Message:
    return Message(
        "design.deck",
        "{name} ({count:,} card), {rules}",
        "{name} ({count:,} cards), {rules}",
        name=plan.deck.name,
        count=len(plan.deck),
        rules=describe_game(plan.rules, plan.variant, varied),
    )


def count_of_games(plan: Settings, count: int) -> Message:
    if plan.games_in_match == 1:
        return Message("run.games", "{count:,} game", "{count:,} games", count=count)
    return Message(
        "run.matches",
        "{count:,} match of {games} games",
        "{count:,} matches of {games} games",
        count=count,
        games=plan.games_in_match,
    )


def cost_of(plan: Plan) -> float:
    """Of a game, against a short one with the usual number of cards."""
    return length_of(plan.deck, plan.rules) * plan.games_in_match * slowness_of(plan)


def slowness_of(plan: Plan) -> int:
    """Of its slowest strategy, against a simple compiled one."""
    return max(_SLOWNESS["plain"] if plan.variant else 1, *map(_slowness, plan.everyone))


def length_of(deck: Deck, rules: Rules) -> float:
    length = size = len(deck) / USUAL_CARDS
    if rules.mode == "full":
        length *= _FULL_GAME_LENGTH * size
    if is_capped(rules):
        length = min(length, max(size, rules.max_rounds / _USUAL_ROUNDS))
    return length


def _slowness(strategy: BaseStrategy) -> int:
    if isinstance(strategy, Master):
        return _SLOWNESS["network"] + strategy.search
    return strategy.simulations if isinstance(strategy, Ismcts) else _SLOWNESS[strategy._kind]


def is_capped(rules: Rules) -> bool:
    """Whether games are meant to be stopped, and their cards counted."""
    return rules.mode == "full" and rules.at_cap == "count"


def games_to_play(plan: Plan, games: int | None, usual: int, patience: float) -> int:
    """`games` if given. Otherwise `usual`, or as many as take `patience` times what those would."""
    if games is not None:
        return checked_games(games, 1, MAX_GAMES // 1000)
    return max(100, int(float(f"{usual * min(1, patience / cost_of(plan)):.2g}")))


def game_number(given: object, games: int = MAX_GAMES) -> int:
    return whole_number(Message("The game's number"), given, 0, games - 1)
