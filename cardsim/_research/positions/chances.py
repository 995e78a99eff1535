"""`cardsim.win_chances`: how a recorded game looked to its players."""

from typing import TYPE_CHECKING

from cardsim._common.errors import input_error, whole_number
from cardsim._common.messages import Message
from cardsim._engine.watched_game import WatchedGame
from cardsim._running.records.record import Record
from cardsim._strategies.api.base import name_of
from cardsim._strategies.builtin.master import Master, built_in_master
from cardsim._strategies.builtin.network.chances import Forecaster
from cardsim._strategies.lookup import StrategyLike, as_strategy

if TYPE_CHECKING:
    import pandas as pd

_MOST_WORLDS, _ROUNDS = 500, 300_000  # The second is shared among a game's events.


def as_network(given: StrategyLike | None) -> Master:
    if given is None:
        return built_in_master()
    if not isinstance(network := as_strategy(given), Master):
        raise input_error(
            "research.not_a_network",
            "Only `master` or a trained network gives chances, not {name}.",
            name=name_of(network),
        )
    return network


def win_chances(
    record: Record, network: StrategyLike | None = None, *, worlds: int | None = None
) -> "pd.DataFrame":
    """A row for each decision: the `round`, the `seat` to move, and its `chance` of winning.

    The chance is judged from that seat's view alone, and supposes that everyone plays as well as
    `master` from there on. `network` is a trained one to ask in its place.

    The round is played out in so many `worlds`, or guesses at the hidden cards: by default up to
    500, and fewer in a long game. With 0 the network answers at a glance, which is far quicker and
    right on average, but can be well off in one position.
    """
    import pandas as pd

    if not isinstance(record, Record):
        raise input_error(
            "research.not_a_record",
            "The first argument must be the record of one game, as results.replay(0) or "
            "cardsim.read_records gives.",
        )
    judge = as_network(network)
    position = WatchedGame(record.deck, record.rules, record.players)
    forecaster = Forecaster(judge.weights_for(record.rules.mode), position)
    if worlds is None:
        worlds = min(
            _MOST_WORLDS, forecaster.worlds_within(_ROUNDS // max(1, len(record.events)), 1)
        )
    worlds = whole_number(Message("common.text", "{text}", text="worlds"), worlds, 0, 10**6)
    rows = [
        (position.round, position.mover, forecaster.chance(worlds))
        for _ in position.follow(record.events)
    ]
    return pd.DataFrame(rows, columns=["round", "seat", "chance"]).rename_axis("decision")
