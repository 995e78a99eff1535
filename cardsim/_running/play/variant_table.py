"""Playing a variant. Its own class keeps the rules, and an engine's state follows each game.

So every kind of strategy sees the game as it always does, and the figures are counted as ever.
"""

import copy
import dataclasses
import json
import zlib

import numpy as np

from cardsim._common import CancelledError, Message, StrategyError, WordedError, describe_exception
from cardsim._engine import (
    BETWEEN,
    MAX_ROUND_TURNS,
    USUAL_OFFER,
    GameSetup,
    address,
    attach_log,
    value_table,
)
from cardsim._engine.scalar import following
from cardsim._game import MAX_HAND_SIZE
from cardsim._rulebook.game import Game
from cardsim._rulebook.mirror import Steps, cannot_follow, follow, show_values
from cardsim._rulebook.pieces import Choice, cards_of, check_answer, seat_bits
from cardsim._strategies import cards_by_face, move_shapes, without_decorator

from ..plan import Plan
from ..variants import overridden
from .seated_strategies import MisplayError, overseen, raised
from .table import NO_SIGNAL, Chunk, ChunkPlayer, Keep, Signal, Table, heed

# A variant that changes nothing else has the usual laps.
_BETWEEN_LAPS = {"next_leader", "break_tie", "is_over", "score"}


class VariantTable(Table):
    def __init__(self, plan: Plan) -> None:
        # A decorated strategy has the cards' printed values compiled into it.
        lineup = [without_decorator(one) if one._sources else one for one in plan.strategies]
        super().__init__(dataclasses.replace(plan, strategies=tuple(lineup)))
        self.plan = plan
        self.slots = 1
        self.fewest_games = 1

    def play(
        self, games: range, keep: Keep, signal: Signal = NO_SIGNAL, time_limit: float | None = None
    ) -> Chunk:
        # The cards' values change as the games go on, so no two chunks may share them.
        table = copy.copy(self)
        plan = self.plan
        table.setup = GameSetup(plan.deck, plan.rules, plan.players)
        table.setup.variant = self.setup.variant
        player = _VariantPlayer(table, games, keep, signal)
        return overseen(player.play, plan.everyone, player.doing, time_limit)


class _VariantPlayer(ChunkPlayer):
    def __init__(self, table: Table, games: range, keep: Keep, signal: Signal) -> None:
        super().__init__(table, games, keep._replace(logs=False, moves=False), signal)
        self._games = games
        self._state = address(self._states)
        self._job_address = address(self._job)
        self._printed = value_table(table.plan.deck)
        assert table.plan.variant
        self._variant = table.plan.variant.cls
        self._has_usual_laps = overridden(self._variant) <= _BETWEEN_LAPS
        if keep.logs or keep.moves:
            self._chunk.stories = np.empty(len(games), object)

    def play(self) -> Chunk:
        for number in self._games:
            if self._signal[0]:
                heed(self._signal)
            try:
                self._play_game(number)
            except MisplayError as misplay:
                raise self._failure(misplay) from misplay.__cause__
            except CancelledError:
                raise
            except Exception as problem:
                failure = Message(
                    "game.variant_failed",
                    "The variant {name} failed in game {game}: {problem}",
                    name=self._table.setup.variant,
                    game=number,
                    problem=problem.message
                    if isinstance(problem, WordedError)
                    else Message(
                        "{problem}. Check what is returned by {methods:and}. A set_up must "
                        "call super().set_up(), and use no name that Game has.",
                        problem=describe_exception(problem),
                        methods=sorted(overridden(self._variant)),
                    ),
                )
                raise StrategyError(failure, number) from problem
        return self._chunk

    def _play_game(self, number: int) -> None:
        plan = self._table.plan
        deal = number // plan.games_per_deal
        game = self._variant(plan.players, plan.deck, plan.rules, plan.seed, deal)
        # A generator that lacks its `all` would pass for True.
        check_answer("go_together", game.go_together(cards_of(plan.deck)[:1]))
        following.begin(self._job_address)
        steps = Steps(game._history, plan.deck.scale)
        told = 0
        while True:
            news = steps.of_events(game.events[told:])
            told = len(game.events)
            while self._logs and len(self._logs[0]) < MAX_HAND_SIZE * told + MAX_ROUND_TURNS:
                self._logs[0] = attach_log(self._watches[0], np.tile(self._logs[0], 2))
            if game.over:
                break
            if self._has_usual_laps:
                moves = self._play_laps(game, news)
                steps.of_events(game.events[told : told + moves])  # The engine has made these.
                told += moves
            else:
                game.play(self._decide(game, news))
        # In the full game, a player may have gone out in the last round.
        news += BETWEEN, 0, game.rounds, game.own_piles, *Steps.of_scores(game.scores)
        follow(self._state, news)
        self._store(game, number - self._games.start)

    def _play_laps(self, game: Game, news: list[int]) -> int:
        """The engine finds the legal moves, which is far quicker. Returns how many were made."""
        follow(
            self._state,
            [*news, *Steps.of_turn(game, game.mover, []), USUAL_OFFER, game.mover, 0, 0],
        )
        shapes = move_shapes(game.rules.hand_size)
        first_turn = game.turns
        rounds = game.rounds
        while game.rounds == rounds and not game.over:
            if not following.play(self._state, move := self._ask()):
                raise MisplayError(0, self._illegal_move(0))
            kind, take = shapes[move]
            cards = take(tuple(game._slots[game.mover]))
            total = game.totals[game.mover]
            for card in cards if kind == "lay" else ():
                total += game.value(card, game.mover)
            game._move(Choice(kind, cards, total))
        return game.turns - first_turn

    def _decide(self, game: Game, news: list[int]) -> Choice:
        if type(game).value is not Game.value:
            setup = self._table.setup
            setup.values[:, 1:] = self._printed
            show_values(setup, game, game.mover)
            cards_by_face(setup).clear()
        turn = Steps.of_turn(game, game.mover, game.choices)
        follow(self._state, news + turn)
        move = self._ask()
        numbers = turn[6::4]  # The detail of each step but the first.
        if move not in numbers:
            raise MisplayError(0, self._illegal_move(0))
        return game.choices[numbers.index(move)]

    def _ask(self) -> int:
        try:
            move = following.ask(self._job_address)
        except Exception as problem:
            raise MisplayError(0, raised(problem)) from problem
        if move == following.NOT_COMPILED:
            self._tend_paused_slots()
            return int(self._slots["move"][0])
        return move

    def _store(self, game: Game, row: int) -> None:
        chunk = self._chunk
        players = game.players
        if self._states["players"]["pile_size"][0, :players].tolist() != list(map(len, game.piles)):
            raise cannot_follow()
        following.end(self._job_address)
        outcome = chunk.outcomes[row]
        outcome["tied_rounds"] = game.tied_rounds
        outcome["scores"][:players] = game.scores
        outcome["winners"] = seat_bits(game.winners)
        if chunk.details is not None:
            chunk.details["ties_by_turn_order"][row] = game.ties_by_turn_order
        if chunk.stories is not None:
            story = json.dumps([game.events, game._history], default=float)
            chunk.stories[row] = zlib.compress(story.encode(), 1)
