"""Playing one game of a run again, to get its record."""

import dataclasses

from cardsim._common.errors import StrategyError, in_language, whole_number
from cardsim._common.messages import Message, language
from cardsim._deck_io.loading import DeckLike
from cardsim._game.rules import Overrides, RulesLike
from cardsim._running.parallel.dispatch import play_in_chunks
from cardsim._running.plan import MAX_GAMES, Plan, Script, Seats, Settings, make_plan
from cardsim._running.play.table import GameFailedError, Keep
from cardsim._running.play.work import Work
from cardsim._running.records.record import Record, record_of, records_in, tell
from cardsim._strategies.builtin.baseline import Greedy, Random
from cardsim._strategies.lookup import Lineup

# Their play is part of the rules' promise, so their games can be had again from the seed alone.
# Any other strategy's moves are kept, since its code may change or be gone.
_BASELINES = {"Greedy": Greedy, "Random": Random}


def needs_moves(plan: Plan) -> bool:
    return any(type(strategy) not in _BASELINES.values() for strategy in plan.strategies)


def replay_game(plan: Plan, game: int) -> Record:
    game = whole_number(Message("running.game_number", "The game's number"), game, 0, MAX_GAMES - 1)
    work = Work(plan, lambda chunk: next(records_in(plan, chunk)), Keep(logs=True))
    (record,) = play_in_chunks(work, range(game, game + 1), jobs=1)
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
    lang: str | None = None,
) -> Record:
    """Play one game of a run again, alone. Games are numbered from 0; the rest is as `simulate`.

    If a strategy fails, the error tells the game up to that point.
    """
    with in_language(lang):
        plan = make_plan(strategies, deck, rules, seed, seats)
        try:
            return replay_game(plan, game)._spoken_in(language())
        except GameFailedError as failure:
            so_far = record_of(plan, int(game), failure.seating, failure.log)
            with_story = Message(
                "running.failed_replay",
                "{failure}\n{advice}",
                in_python="{failure}\nThe game so far:\n\n{story}",
                **failure.message.values,
                story=tell(so_far, is_whole=False),
            )
            raise StrategyError(with_story, failure.game) from failure.__cause__
