"""Playing one game alone: again, to get its record or see a failure; or live, with a person."""

import contextlib
import dataclasses
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeGuard

from cardsim._common import InputError, Message, in_language, sentences
from cardsim._common.messages import language
from cardsim._deck_io import DeckLike, Reading, save_deck
from cardsim._engine import decode
from cardsim._game import Overrides, Rules, RulesLike
from cardsim._strategies import (
    SUFFIX,
    BaseStrategy,
    Forecaster,
    Greedy,
    Lineup,
    Master,
    Move,
    Random,
    Strategy,
    Trained,
    View,
    make_strategy,
)

from ..parallel.dispatch import play_in_chunks
from ..plan import Plan, Script, Seats, Settings, game_number, make_plan
from ..play.seated_strategies import Adviser, view_of
from ..play.table import ChunkPlayer, GameFailedError, Keep, Table
from ..play.work import Work
from ..variants import VariantLike
from .record import Record, record_of, records_in, tell

# Their play is part of the rules' promise, so their games can be had again from the seed alone.
# Any other strategy's moves are kept, since its code may change or be gone.
_BASELINES = {"Greedy": Greedy, "Random": Random}
_HINT_ROUNDS = 20_000  # About a third of a second.


def needs_moves(plan: Plan) -> bool:
    is_baseline = all(type(strategy) in _BASELINES.values() for strategy in plan.strategies)
    return bool(plan.variant or not is_baseline) and plan.games_in_match == 1


def replay_game(plan: Plan, game: int) -> Record:
    game = game_number(game)
    work = Work(plan, lambda chunk: next(records_in(plan, chunk)), Keep(logs=True))
    (record,) = play_in_chunks(work, range(game, game + 1))
    return record


def plan_of(settings: Settings, script: Script | None) -> Plan:
    """It plays the run's games with no code of the user's: by the script, or else by baselines."""
    strategies = tuple(
        Greedy() if script else _BASELINES[entrant.class_name]() for entrant in settings.entrants
    )
    fields = {field.name: getattr(settings, field.name) for field in dataclasses.fields(Settings)}
    return Plan(
        **fields, strategies=strategies, deck_flags=None, overrides=Overrides(), script=script
    )


def replay(
    strategies: Lineup,
    game: int = 0,
    *,
    seed: int = 0,
    deck: DeckLike = None,
    rules: RulesLike = None,
    seats: Seats = "rotate",
    variant: VariantLike = None,
    lang: str | None = None,
) -> Record:
    """Play one game of a run again, alone. Games are numbered from 0; the rest is as `simulate`.

    `variant` is what `simulate` takes as `game`. If a strategy fails in the usual game, the
    error tells the game up to that point.
    """
    with in_language(lang):
        plan = make_plan(strategies, deck, rules, seed, seats, variant=variant)
        try:
            return replay_game(plan, game)._in_language(language())
        except GameFailedError as failure:
            if plan.variant:
                raise
            so_far = record_of(plan, failure.game, failure.log, failure.seating)
            failure.message = Message(
                "running.failed_replay",
                "{failure}\n{advice}",
                in_python="{failure}\nThe game so far:\n\n{story}",
                **failure.message.values,
                story=tell(so_far, is_whole=False),
            )
            raise


def advise_from_copies(failure: GameFailedError) -> None:
    """If a game's deck or a trained player has no file, as when a job made it, save them first."""
    plan = failure.plan
    if not plan or (plan.deck_flags is not None and not any(map(_is_unsaved, plan.strategies))):
        return
    lineup = list(plan.strategies)
    failure.with_advice(None)
    with contextlib.suppress(OSError, InputError):
        folder = Path(tempfile.mkdtemp(prefix="cardsim-failure-"))
        save_deck(plan.deck, deck := folder / "deck.json")
        for place, strategy in enumerate(lineup):
            if _is_unsaved(strategy):
                path = folder / f"player-{place}{SUFFIX}"
                path.write_text(strategy.file_text(), "utf-8")
                lineup[place] = make_strategy(str(path))
        # The file has no house rules, so the command must name every switch.
        saved = Reading(plan.deck.with_rules(Rules()), flags=("--deck", str(deck)))
        copy = make_plan(lineup, saved, plan.rules, plan.seed, plan.seats, variant=plan.variant)
        if copy.games_per_deal == plan.games_per_deal:
            where = Message(
                "That game's deck, and any trained player that had no file, are saved in {folder}.",
                folder=folder,
            )
            failure.with_advice(sentences(where, copy.how_to_replay(failure.game)))


def _is_unsaved(strategy: BaseStrategy) -> TypeGuard[Trained]:
    return isinstance(strategy, Trained) and bool(strategy.by_mode) and not strategy._found_as


class Person(Strategy):
    """Holds the person's seat, and has all that a seat can know kept for the hints."""

    needs_history = True
    _found_as = "person"

    def choose(self, view: View) -> Move:
        raise AssertionError("a live game stops before it asks the person")


class LiveGame:
    """Game 0 of a plan with fixed seats, one of which holds a `Person`."""

    def __init__(self, plan: Plan, hints: BaseStrategy) -> None:
        self._plan = plan
        self._hints = hints
        self._log_position = 0
        self._seat = [type(strategy) for strategy in plan.strategies].index(Person)
        self._player = ChunkPlayer(Table(plan), range(1), Keep(logs=True))
        self._teller = record_of(plan, 0, (), range(plan.players))._teller(self._seat)
        self._position = self._teller.game
        self.adviser = Adviser(hints, self._position.setup)

    def next_decision(self) -> View | None:
        """Play on to the person's next decision; None if the game ends first."""
        try:
            is_asked = self._player.play_until_asked(self._seat)
        except GameFailedError as failure:
            # Replaying the game would need the person's moves.
            failure.with_advice(None)
            raise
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
            forecaster = Forecaster(network, game)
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
