"""A run's moves, and the table of decisions that comes of playing its games again by them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.scalar.legal import SITUATIONS
from cardsim._engine.scalar.state import NO_CARD, PASS
from cardsim._game.deck import Deck, card_labels
from cardsim._measure.rows import WIN, Rows, joined, rows_of, wins_by_seat
from cardsim._running.parallel.dispatch import play_in_chunks
from cardsim._running.plan import Script, Settings
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.records.replaying import plan_of

if TYPE_CHECKING:
    from pandas import DataFrame


def _played(settings: Settings, script: Script | None, games: range, keep: Keep) -> Iterable[Chunk]:
    return play_in_chunks(Work(plan_of(settings, script), lambda chunk: chunk, keep), games, jobs=1)


def scripts(settings: Settings, parts: Iterator[Rows], games: range) -> Iterator[Script]:
    """The moves of consecutive games. All the parts but the last must be of one size."""
    first_part = next(parts)
    if "moves" not in first_part:  # Only `greedy` and `random` played, and they never change.
        for chunk in _played(settings, None, games, Keep(moves=True)):
            rows = rows_of(chunk, settings.players)
            yield Script.of(chunk.first_game, rows["decisions"], rows["moves"])
        return
    size = len(first_part["decisions"])
    all_parts = itertools.chain([first_part], parts)
    for first_game, rows in zip(range(0, games.stop, size), all_parts, strict=False):
        start = max(0, games.start - first_game)
        if start < size:
            counts = rows["decisions"][start : games.stop - first_game]
            moves = rows["moves"][rows["decisions"][:start].sum() :][: counts.sum()]
            yield Script.of(first_game + start, counts, moves)


def decisions_frame(
    settings: Settings, scripted: Iterable[Script], other_moves: NDArray[Any] | None = None
) -> "DataFrame":
    """`other_moves`, one for each decision, are described in columns that begin with "other_"."""
    import pandas as pd

    chunks = [
        chunk
        for script in scripted
        for chunk in _played(settings, script, script.games, Keep(decisions=True))
    ]
    games = joined([rows_of(chunk, settings.players) for chunk in chunks])
    logged = np.concatenate([chunk.decisions for chunk in chunks])
    deck, counts = settings.deck, games["decisions"]
    game, seat = np.repeat(np.arange(len(counts)), counts), logged["seat"]
    hands = logged["hand"][:, : settings.rules.hand_size]
    attribute_of_face = np.array([deck.attributes.index(name) for name in deck.die])

    def named(codes: NDArray[Any], names: Iterable[str]) -> Any:
        return pd.Categorical.from_codes(codes, pd.Index(names))

    def in_units(name: str) -> Any:
        return logged[name] if deck.scale == 1 else logged[name] / deck.scale

    def described(moves: NDArray[Any], prefix: str = "") -> dict[str, Any]:
        # A lay's number has a bit for each slot of the hand. After the lays comes a fold for each.
        moves, first_fold = moves.astype(np.int64), 1 << hands.shape[1]
        slots = np.where(moves < first_fold, moves, 1 << np.maximum(0, moves - first_fold))
        is_played = slots[:, None] >> np.arange(hands.shape[1]) & 1 == 1
        kinds = np.where(moves == PASS, 2, moves >= first_fold)
        return {
            prefix + "move": moves,
            prefix + "kind": named(kinds, ["lay", "fold", "pass"]),
            prefix + "cards": _card_names(np.where(is_played, hands, NO_CARD), deck),
            prefix + "card_count": is_played.sum(axis=1),
        }

    columns = {
        "game": chunks[0].first_game + game,
        "decision": np.arange(len(game)) - (np.cumsum(counts) - counts)[game],
        "seat": seat,
        "strategy": named(games["seating"][seat, game], settings.labels),
        "round": logged["round"],
        "situation": named(logged["situation"], SITUATIONS),
        "attribute": named(attribute_of_face[logged["face"] - 1], deck.attributes),
        "hand": _card_names(hands, deck),
        "target": in_units("target"),
        "best_total": in_units("best_total"),
        "lead": logged["lead"],
        "stock_size": logged["stock_size"],
        "choices": logged["choices"],
        **described(logged["move"]),
        "total": in_units("total"),
        "reserve": logged["reserve"],
        "won_round": logged["won_round"].astype(bool),
        "win": wins_by_seat(games)[seat, game] / WIN,
    }
    if other_moves is not None:
        columns |= described(other_moves, "other_")
    return pd.DataFrame(columns, copy=False)


def _card_names(cards: NDArray[Any], deck: Deck) -> NDArray[np.object_]:
    """For each row a tuple of names, in the deck's order."""
    labels = np.array([*map(str.__str__, card_labels(deck))], object)
    ordered, sizes = np.sort(cards, axis=1), (cards != NO_CARD).sum(axis=1)
    names = np.empty(len(cards), object)
    names.fill(())
    # All the rows of one size at once, since there may be millions.
    for size in range(1, cards.shape[1] + 1):
        rows = np.flatnonzero(sizes == size)
        tuples = zip(*labels[ordered[rows, -size:].T].tolist(), strict=True)
        names[rows] = np.fromiter(tuples, object)
    return names
