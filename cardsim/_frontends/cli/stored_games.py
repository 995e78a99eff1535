"""Finding one game in a stored run or a record file."""

from pathlib import Path
from typing import TYPE_CHECKING

from cardsim._common.errors import input_error
from cardsim._deck_io.reading.choices import DeckFile

if TYPE_CHECKING:
    from cardsim._running.records.record import Record


def stored_game(source: Path, game: int | None, deck: DeckFile) -> "Record":
    from cardsim._deck_io.loading import as_deck
    from cardsim._running.records.record import find_record

    if not source.is_dir():
        return find_record(source, game, as_deck(deck) if deck.flags else None)
    from cardsim._research.saving import load
    from cardsim._research.tournaments.result import Tournament

    if deck.flags:
        raise input_error(
            "cli.has_own_deck",
            "{path} holds its own deck. Leave out {flag}.",
            path=source,
            flag=deck.flags[0],
        )
    stored = load(source)
    if isinstance(stored, Tournament):
        raise input_error(
            "cli.replay_of_tournament",
            "{path} is a tournament, which keeps no single games. In its place give one table's "
            "--strategies, with the same deck, rules and --seed {seed}.",
            path=source,
            seed=stored.seed,
        )
    return stored.replay(game or 0)
