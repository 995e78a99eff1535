"""Who sits at the table when a deck is studied, and for how many games."""

import dataclasses
from collections.abc import Iterable

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._deck_io.intent import Intent, intent_of, with_intent
from cardsim._deck_io.loading import DeckLike, open_deck
from cardsim._deck_io.reading.reader import Reading
from cardsim._game.deck import Deck
from cardsim._game.rules import (
    Rules,
    RulesLike,
    table_size,
)
from cardsim._running.costs import USUAL_CARDS, cost_of, is_capped
from cardsim._running.plan import MAX_GAMES, MAX_SEED, Plan, Settings, make_plan
from cardsim._strategies.lookup import Lineup, StrategyLike, as_lineup

JUDGE = "tactician"
FEWEST_GAMES = 100
# Default numbers of games are meant for this many cards, and fall as games get longer or slower.
_PATIENCE = 2.5
_WIDEST_REACH, _POINT, _LONG_PATIENCE = 4, 0.01, 25
# Far from any seed that a person would type.
_SEED_STRIDE = 2**40 + 1

Players = StrategyLike | Lineup


def named_players(strategies: Players) -> list[StrategyLike]:
    return [*as_lineup(strategies)] if isinstance(strategies, Iterable) else [strategies]


def table_plan(
    strategies: Players, players: int | None, deck: DeckLike, rules: RulesLike, seed: int
) -> Plan:
    """The last strategy named fills the seats that are left."""
    if not (named := named_players(strategies)):
        raise input_error(
            "design.no_strategy", "Name at least one strategy, such as {example}.", example=JUDGE
        )
    deck = open_deck(deck)
    if players is None:
        players = max(intent_of(deck.deck).tables[0], len(named))
    players = table_size(players)
    if len(named) > players:
        raise input_error(
            "design.too_many_strategies",
            "{count} strategies are named for {players} players. Name fewer, or seat more.",
            count=len(named),
            players=players,
        )
    lineup = named + named[-1:] * (players - len(named))
    return make_plan(lineup, deck, rules, seed, "rotate")


def intended(deck: DeckLike, asked: Intent) -> Reading:
    reading = open_deck(deck)
    return dataclasses.replace(reading, deck=with_intent(reading.deck, asked))


def tables_meant(plan: Plan) -> list[int]:
    """The numbers of players in the deck's goal, or else all to whom it can be dealt."""
    intent = intent_of(plan.deck)
    return [n for n in intent.tables if intent.players or seats_enough(plan, n)]


def with_deck(plan: Plan, deck: Deck) -> Plan:
    """For a deck that is big enough for the table."""
    return dataclasses.replace(plan, deck=deck, deck_flags=None)


def on_other_deals(plan: Plan, number: int = 1) -> Plan:
    """For a search, so that it shares no deal with the check of what it finds."""
    return dataclasses.replace(plan, seed=(plan.seed + number * _SEED_STRIDE) % MAX_SEED)


def reseated(plan: Plan, strategies: Players, players: int | None = None) -> Plan:
    players = players or plan.players
    table = table_plan(strategies, players, plan.given_deck, plan.rules_for(players), plan.seed)
    return dataclasses.replace(table, overrides=plan.overrides)


def with_rules(plan: Plan, players: int, rules: Rules) -> Plan:
    """The same strategies at a table of this size."""
    return table_plan(plan.strategies[:players], players, plan.given_deck, rules, plan.seed)


def skill_plan(plan: Plan) -> Plan:
    """The reward for skill is the win share of one competent player among random ones."""
    return reseated(plan, [JUDGE, "random"])


def seats_enough(plan: Plan, players: int) -> bool:
    return players * plan.rules_for(players).hand_size <= len(plan.deck)


def is_mixed(plan: Settings) -> bool:
    return len(set(plan.names)) > 1


def games_for(plan: Plan, games: int | None, usual: int, per_card: bool = False) -> int:
    """`games` if given. Otherwise `usual`, or as many as take a few times as long as those would.

    With `per_card`, a bigger deck gets more games, as each of its cards is dealt less often.
    """
    if games is not None:
        return whole_number(
            Message("common.number_of_games", "The number of games"), games, FEWEST_GAMES, MAX_GAMES
        )
    size, cost = len(plan.deck) / USUAL_CARDS, cost_of(plan)
    wanted = usual * min(max(1, size) if per_card else 1, _PATIENCE / cost)
    return max(FEWEST_GAMES, int(float(f"{wanted:.2g}")))


def is_brief(plan: Settings) -> bool:
    """Whether games end before the deal can be forgotten."""
    return plan.rules.mode == "short" or (
        is_capped(plan.rules) and plan.rules.max_rounds <= 2 * len(plan.deck)
    )


def made_brief(plan: Plan) -> Plan:
    return (
        plan
        if is_brief(plan)
        else dataclasses.replace(plan, rules=dataclasses.replace(plan.rules, mode="short"))
    )


def games_to_judge_cards(plan: Plan, games: int | None, usual: int) -> int:
    """By default, enough to know each effect to within a point, unless that takes minutes."""
    found = games_for(plan, games, usual, per_card=True)
    dealt = plan.players * plan.rules.hand_size / len(plan.deck)
    needed = (_WIDEST_REACH / _POINT) ** 2 * (plan.players - 1) / plan.players**2 / dealt
    if games is None and cost_of(plan) <= len(plan.deck) / USUAL_CARDS:
        return max(found, int(float(f"{min(needed, usual * _LONG_PATIENCE / cost_of(plan)):.2g}")))
    return found


def describe_strategies(plan: Settings) -> Message:
    if is_mixed(plan):
        return Message("design.seats_rotated", "{strategies}, seats rotated", strategies=plan.names)
    return Message("design.in_every_seat", "{strategy} in every seat", strategy=plan.names[0])


def describe_table(plan: Settings) -> Message:
    seated = describe_strategies(plan)
    return (
        seated
        if is_mixed(plan)
        else Message("design.table", "{count} players, {seated}", count=plan.players, seated=seated)
    )


def describe_games(plan: Settings, games: int) -> Message:
    return Message(
        "design.games",
        "{count:,} game, {table}, seed {seed}",
        "{count:,} games, {table}, seed {seed}",
        count=games,
        table=describe_table(plan),
        seed=plan.seed,
    )


def settings_data(plan: Settings, games: int) -> dict[str, object]:
    return {
        "games": games,
        "seed": plan.seed,
        "players": plan.players,
        "strategies": [{"name": name} for name in plan.names],
        "deck": {"name": plan.deck.name, "cards": len(plan.deck)},
        "rules": dict(vars(plan.rules)),
    }
