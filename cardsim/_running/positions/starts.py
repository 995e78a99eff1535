"""Games that begin from a position, or with a given opening hand."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cardsim._common import input_error
from cardsim._engine import Guess, WatchedGame, as_seen_by, filled
from cardsim._engine.search import starts
from cardsim._requests import SimulateRequest
from cardsim._strategies import Forecaster, Lineup, Master, as_lineup, guess_by_reading

from ..plan import Plan, Settings, make_plan, refuse_variant
from ..variants import as_variant
from .position import CardPicker, Position


@dataclass(frozen=True)
class OpeningHand:
    cards: tuple[int, ...]
    log_size = 0

    def memory(self, settings: Settings) -> list[Any]:
        hand = filled(
            starts.GivenHand, function=starts.deal_given_hand.address, count=len(self.cards)
        )
        hand["cards"][0, : len(self.cards)] = sorted(self.cards)
        return [hand]


@dataclass(frozen=True, eq=False)
class FromPosition:
    game: WatchedGame
    first_moves: tuple[int, ...] = ()
    reader: Master | None = None  # The network that guesses the rivals' hands.

    @property
    def log_size(self) -> int:
        return len(self.game.log)

    def memory(self, settings: Settings) -> list[Any]:
        game = self.game
        seen = self.game.copy_of_state()
        log = np.ascontiguousarray(as_seen_by(game.log, game.mover or 0), np.int32)
        first_moves = np.array(self.first_moves, np.int64) if self.first_moves else None
        where, places, movable = np.zeros((3, len(settings.deck)), np.int32)
        forecaster = self.reader and Forecaster(self.reader, game)
        if forecaster:
            guesser = guess_by_reading
            guessing = forecaster.question(worlds=1, where=where)
        else:
            guesser = starts.guess_evenly
            guessing = filled(Guess, where=where, places=places, movable=movable)
        worlds = filled(
            starts.Worlds,
            function=starts.start_in_world.address,
            seen=seen,
            log=log,
            log_size=len(log),
            first_moves=first_moves,
            seed=settings.seed,
            games_per_deal=settings.games_per_deal,
            guesser=guesser.address,
            guessing=guessing,
            where=where,
        )
        return [worlds, seen, log, first_moves, guessing, where, forecaster]


def plan_from(request: SimulateRequest) -> Plan:
    start = request.start
    variant = as_variant(request.game)
    if start is not None:
        refuse_variant(variant)
    if isinstance(start, Position):
        if request.deck is not None or request.rules is not None:
            raise input_error(
                "position.has_own_table",
                "A position has its own deck and rules. Leave out deck and rules here.",
            )
        return plan_at(start, request.strategies, request.seed)
    plan = make_plan(
        request.strategies,
        request.deck,
        request.rules,
        request.seed,
        request.seats,
        start is None,
        variant,
    )
    if start is None:
        return plan
    cards = CardPicker(plan.deck).take(start)
    if not 0 < len(cards) <= plan.rules.hand_size:
        raise input_error(
            "position.hand_size",
            "An opening hand has 1 to {most} cards, not {given}.",
            most=plan.rules.hand_size,
            given=len(cards),
        )
    return dataclasses.replace(plan, start=OpeningHand(tuple(cards)))


def plan_at(position: Position, strategies: Lineup, seed: int) -> Plan:
    lineup = as_lineup(strategies)
    if len(lineup) not in (1, position.players):
        raise input_error(
            "position.lineup",
            "This position has {players} players. Give one strategy for all, or one for each seat "
            "in order, not {given}.",
            players=position.players,
            given=len(lineup),
        )
    lineup *= position.players // len(lineup)
    plan = make_plan(lineup, position.deck, position.rules, seed, "fixed")
    return dataclasses.replace(plan, start=FromPosition(position._game))


def trying(plan: Plan, moves: Sequence[int], reader: Master | None) -> Plan:
    """Each deal of a plan from a position is played once after each of these moves."""
    assert isinstance(plan.start, FromPosition)
    start = FromPosition(plan.start.game, tuple(moves), reader)
    return dataclasses.replace(plan, start=start, games_per_deal=len(moves))
