"""Playing one game of a run again, to get its record."""

import dataclasses
from collections.abc import Iterable, Iterator

from cardsim._contract.base import BaseStrategy, Strategy
from cardsim._contract.plain_view import Move, View
from cardsim._errors import whole_number
from cardsim._running.plan import MAX_GAMES, Plan, Settings
from cardsim._running.pool import play_in_chunks
from cardsim._running.records import Record, record_of, records_in
from cardsim._running.story import tell
from cardsim._running.table import GameFailedError, Keep
from cardsim._running.work import Work
from cardsim._strategies.baseline import Greedy, Random

# Their play is part of the rules' promise, so their games can be had again from the seed alone.
# Any other strategy's moves are kept, since its code may change or be gone.
_BASELINES = {"Greedy": Greedy, "Random": Random}


def needs_moves(plan: Plan) -> bool:
    return any(type(strategy) not in _BASELINES.values() for strategy in plan.strategies)


def replay_game(plan: Plan, game: int) -> Record:
    game = whole_number("The game's number", game, 0, MAX_GAMES - 1)
    work = Work(plan, lambda chunk: next(records_in(plan, chunk)), Keep(logs=True))
    (record,) = play_in_chunks(work, range(game, game + 1), jobs=1)
    return record


def told_until(plan: Plan, failure: GameFailedError) -> str:
    """The game in which a strategy failed, as far as it went."""
    assert failure.game is not None
    assert failure.log is not None
    partial = record_of(plan, failure.game, failure.seating, failure.log.tolist())
    return tell(partial, is_whole=False)


def replay_kept_game(settings: Settings, game: int, moves: Iterable[int] | None) -> Record:
    """No code of the user's is run: `moves` are the game's decisions, or None for baselines."""
    strategies: list[BaseStrategy]
    if moves is None:
        strategies = [_BASELINES[entrant.class_name]() for entrant in settings.entrants]
    else:
        strategies = [_Scripted(iter(moves))] * settings.players
    fields = {field.name: getattr(settings, field.name) for field in dataclasses.fields(Settings)}
    return replay_game(Plan(**fields, strategies=tuple(strategies), deck_flags=None), game)


class _Scripted(Strategy):
    shared = ("script",)
    counts_cards = False

    def __init__(self, script: Iterator[int]) -> None:
        self.script = script

    def choose(self, view: View) -> Move:
        return {move.number: move for move in view.legal_moves}[next(self.script)]
