"""One seeded game that stops at each decision of one seat, for a person to make it."""

from collections.abc import Callable

from cardsim._engine.scalar.events import decode
from cardsim._running.plan import Plan
from cardsim._running.play.adviser import Adviser, view_of
from cardsim._running.play.table import ChunkPlayer, GameFailedError, Keep, Table
from cardsim._running.records.record import Record, record_of, records_in
from cardsim._strategies.api.base import BaseStrategy, Strategy
from cardsim._strategies.api.plain_view import Move, View
from cardsim._strategies.builtin.master import Master
from cardsim._strategies.builtin.network.chances import Forecaster

_HINT_ROUNDS = 20_000  # About a third of a second.


class Person(Strategy):
    """Holds the person's seat, and has all that a seat can know kept for the hints."""

    needs_history = True
    _found_as = "person"

    def choose(self, view: View) -> Move:
        raise AssertionError("a live game stops before it asks the person")


class LiveGame:
    """Game 0 of a plan with fixed seats, one of which holds a `Person`."""

    def __init__(self, plan: Plan, hints: BaseStrategy) -> None:
        self._plan, self._hints, self._log_position = plan, hints, 0
        self._seat = [type(strategy) for strategy in plan.strategies].index(Person)
        self._player = ChunkPlayer(Table(plan), range(1), Keep(logs=True))
        self._teller = record_of(plan, 0, range(plan.players), ())._teller(self._seat)
        self._position = self._teller.game
        self.adviser = Adviser(hints, self._position.setup)

    def next_decision(self) -> View | None:
        """Play on to the person's next decision; None if the game ends first."""
        try:
            is_asked = self._player.play_until_asked(self._seat)
        except GameFailedError as failure:
            # Replaying the game would need the person's moves.
            raise failure.with_advice(None) from failure
        log = self._player.log(0)
        for event in decode(log[self._log_position :].tolist()):
            self._teller.follow(event)
        self._log_position = len(log)
        if not is_asked:
            self._teller.finish()
            return None
        self._teller.show_hands()
        self._position.seed_decision(self._player.decision_seed)
        return view_of(self._position)

    def news(self) -> list[str]:
        """What the person has seen happen since the last call."""
        return self._teller.take_lines()

    def hint(self) -> Move:
        return self.adviser.advise(self._position)

    def chances(self) -> Callable[[], dict[Move, float]]:
        """A function for any thread: the person's chance of winning after each move, best first."""
        network = self._hints if isinstance(self._hints, Master) else Master()
        game = self._position.copy()

        def judge() -> dict[Move, float]:
            moves = view_of(game).legal_moves
            forecaster = Forecaster(network.weights_for(game.setup.rules.mode), game)
            worlds = forecaster.worlds_within(_HINT_ROUNDS, len(moves))
            by_world = forecaster.chances_after([move.number for move in moves], worlds, 0)
            chances = zip(moves, by_world.mean(axis=0).tolist(), strict=True)
            return dict(sorted(chances, key=lambda pair: -pair[1]))

        return judge

    def play(self, move: Move) -> None:
        self._player.answer(move.number)

    def record(self) -> Record:
        """The whole game, hidden cards included, once it is over."""
        return next(records_in(self._plan, self._player.play()))
