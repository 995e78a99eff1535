"""A run's decisions as a table. Its games are played again by their moves."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cardsim._engine.scalar.situations import SITUATIONS
from cardsim._engine.scalar.state import NO_CARD, PASS
from cardsim._game.deck import Deck, card_labels
from cardsim._measure.rows import WIN, rows_of, wins_by_seat
from cardsim._running.parallel.dispatch import play_in_chunks
from cardsim._running.plan import Script, Settings
from cardsim._running.play.table import Chunk, Keep
from cardsim._running.play.work import Work
from cardsim._running.records.replaying import plan_of


def decisions_frame(
    settings: Settings, scripted: Iterable[Script], other_moves: NDArray[Any] | None = None
) -> pd.DataFrame:
    chunks: list[Chunk] = []
    for script in scripted:
        work: Work[Chunk] = Work(
            plan_of(settings, script), lambda chunk: chunk, Keep(decisions=True)
        )
        chunks += play_in_chunks(work, script.games, jobs=1)
    whole = Chunk(chunks[0].first_game, np.concatenate([chunk.outcomes for chunk in chunks]))
    games, deck = rows_of(whole, settings.players), settings.deck
    counts = games["decisions"]
    found = [chunk.decisions for chunk in chunks if chunk.decisions is not None]

    def column(name: str) -> NDArray[Any]:
        return np.concatenate([each[name] for each in found])

    def in_units(name: str) -> NDArray[Any]:
        return column(name) if deck.scale == 1 else column(name) / deck.scale

    game, seat = np.repeat(np.arange(len(counts)), counts), column("seat")
    hands = column("hand")[:, : settings.rules.hand_size]
    attributes = np.array([deck.attributes.index(name) for name in deck.die])
    columns = {
        "game": whole.first_game + game,
        "decision": np.arange(len(game)) - (np.cumsum(counts) - counts)[game],
        "seat": seat,
        "strategy": _categories(games["seating"][seat, game], settings.labels),
        "round": column("round"),
        "situation": _categories(column("situation"), SITUATIONS),
        "attribute": _categories(attributes[column("face") - 1], deck.attributes),
        "hand": _names(hands, deck),
        "target": in_units("target"),
        "best_total": in_units("best_total"),
        "lead": column("lead"),
        "stock_size": column("stock_size"),
        "choices": column("choices"),
        **_move_columns(column("move"), hands, deck),
        "total": in_units("total"),
        "reserve": column("reserve"),
        "won_round": column("won_round").astype(bool),
        "win": wins_by_seat(games)[seat, game] / WIN,
    }
    if other_moves is not None:
        columns |= {
            f"other_{n}": each for n, each in _move_columns(other_moves, hands, deck).items()
        }
    return pd.DataFrame(columns, copy=False)


def _move_columns(moves: NDArray[Any], hands: NDArray[Any], deck: Deck) -> dict[str, Any]:
    moves, first_fold = moves.astype(np.int64), 1 << hands.shape[1]
    slots = np.where(moves < first_fold, moves, 1 << np.maximum(0, moves - first_fold))
    is_played = slots[:, None] >> np.arange(hands.shape[1]) & 1 == 1
    return {
        "move": moves,
        "kind": _categories(
            np.where(moves == PASS, 2, moves >= first_fold), ("lay", "fold", "pass")
        ),
        "cards": _names(np.where(is_played, hands, NO_CARD), deck),
        "card_count": is_played.sum(axis=1),
    }


def _categories(codes: NDArray[Any], names: Sequence[str]) -> Any:
    return pd.Categorical.from_codes(codes, pd.Index(names))


def _names(cards: NDArray[Any], deck: Deck) -> NDArray[np.object_]:
    """For each row a tuple of names, in the deck's order."""
    labels = np.array([*map(str.__str__, card_labels(deck))], object)
    ordered, sizes = np.sort(cards, axis=1), (cards != NO_CARD).sum(axis=1)
    names = np.empty(len(cards), object)
    names.fill(())
    for size in range(1, cards.shape[1] + 1):
        rows = np.flatnonzero(sizes == size)
        tuples = zip(*labels[ordered[rows, -size:].T].tolist(), strict=True)
        names[rows] = np.fromiter(tuples, object, len(rows))
    return names
