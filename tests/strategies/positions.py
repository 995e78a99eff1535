"""Positions to look at, and the three views of one."""

import functools
import inspect
import random

import numba
import numpy as np

from cardsim._engine.compiling.jit import compile_function
from cardsim._engine.compiling.structs import reinterpret_as
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._strategies.api.batch_view import BatchView
from cardsim._strategies.api.columns import Columns
from cardsim._strategies.api.compiled_view import VIEW_TYPE
from cardsim._strategies.api.observations import Observations
from cardsim._strategies.api.plain_view import View

_as_view = reinterpret_as(VIEW_TYPE)


def decisions(deck, rules, players, seed, limit=40):
    """A random game that keeps every seat's knowledge, paused at up to `limit` decisions."""
    choose = random.Random(seed)
    game = WatchedGame(deck, rules, players)
    while not game.over and limit:
        events = game.legal_events()
        if events[0][0] in ("lay", "fold", "pass") and len(events) > 1 and choose.random() < 0.5:
            limit -= 1
            yield game, events[0][1]
        game.apply(choose.choice(events))


def replayed(game, events):
    again = WatchedGame(game.setup.deck, game.setup.rules, game.setup.players)
    for event in events:
        if event[0] != "win":
            again.apply(event)
    return again


def sights(game):
    log = game._log[: game._watch["log_size"]]
    return Observations(game.setup, np.array([game.address]), True, [log])


def plain_view(game):
    return View(Columns(sights(game)), 0)


def batch_facts(game):
    """Everything that a batch view offers, as lists."""
    view = BatchView(sights(game))
    names = [name for name in vars(BatchView) if not name.startswith("_")]
    members = {name: getattr(view, name) for name in names}
    for_all_games = ("is_lay", "is_fold", "move_slots")
    return {
        name: (value if name in for_all_games else value[0]).tolist()
        for name, value in members.items()
        if not callable(value)
    }


def _read_compiled_view(address):
    view = _as_view(address)
    seats, slots, cards = range(view.players), range(view.slot_count), range(view.deck_size)
    moves = range(view.first_fold + view.slot_count)
    return (
        (view.seat, view.leader, view.round, view.face, view.attribute, view.own_piles),
        (view.stock_size, view.pot_size, view.opens, view.target, view.move_count),
        [
            (view.total(s), view.laid_element(s), view.in_round(s), view.hand_size(s),
             view.pile_size(s))
            for s in seats
        ],
        [(view.card(s), view.element(s), view.value(s), view.worth(s)) for s in slots],
        [(view.is_legal(m), view.total_after(m), view.is_lay(m), view.is_fold(m)) for m in moves],
        [(view.maybe_in_stock(card), view.is_located(card)) for card in cards],
        [view.maybe_in_hand(seat, card) for seat in seats for card in cards],
        [view.maybe_in_pile(seat, card) for seat in seats for card in cards],
        [view.forced_fold(seat, age) for seat in seats for age in slots],
        [view.turn(index) for index in range(view.turn_count)],
        [view.played(index) for index in range(view.pot_size)],
        [view.event(index) for index in range(view.event_count)],
    )  # fmt: skip


@functools.cache
def _view_reader():
    """Cached as a kernel is. Numba works out what it returns."""
    key = inspect.getsource(_read_compiled_view)
    return compile_function(
        _read_compiled_view, numba.core.typing.signature(None, numba.int64), key
    )


def compiled_facts(game):
    """What a compiled view offers, in the form of `batch_facts`."""
    first, second, seats, slots, moves, cards, hands, piles, folds, turns, played, events = (
        _view_reader().call(game.address)
    )
    players, size = game.setup.players, game.setup.rules.hand_size

    def named(names, values):
        return dict(zip(names.split(), values, strict=True))

    def columns(names, rows):
        return named(names, map(list, zip(*rows, strict=True)))

    return {
        **named("seat leader round face attribute own_piles", first),
        **named("stock_size pot_size opens target move_count", second),
        **columns("totals laid_elements in_round hand_sizes pile_sizes", seats),
        **columns("cards elements values worths", slots),
        **columns("legal total_after is_lay is_fold", moves),
        **columns("maybe_in_stock is_located", cards),
        "maybe_in_hand": np.reshape(hands, (players, -1)).tolist(),
        "maybe_in_pile": np.reshape(piles, (players, -1)).tolist(),
        "forced_folds": np.reshape(folds, (players, size, 3)).tolist(),
        "turns": [list(turn) for turn in turns],
        "played": played + [-1] * (players * size - len(played)),
        "history": [list(event) for event in events],
    }
