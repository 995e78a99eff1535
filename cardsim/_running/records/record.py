"""Game records: JSON Lines, one game a line, each line complete in itself."""

import functools
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cardsim._common import (
    Data,
    InputError,
    Message,
    PathLike,
    about,
    check_format,
    explaining_read_errors,
    input_error,
    refusing_damage,
    said,
    speaking,
    whole_number,
)
from cardsim._deck_io import DeckLike, as_deck
from cardsim._document import Document, Result
from cardsim._engine import Event, WatchedGame, decode, members
from cardsim._game import Deck, Rules, deck_from_data, deck_to_data, one_game, with_switches

from ..plan import Plan, Settings, describe_game, refuse_variant
from ..play.table import Chunk
from ..positions.position import Position
from .story import Retold, Teller

FORMAT = 2  # Only a variant's games need it. All others are written in format 1.
_REQUIRED = {
    "format": int,
    "players": int,
    "rules": dict,
    "events": list,
    "scores": list,
    "winners": list,
}


@dataclass(frozen=True, repr=False)
class Record(Result):
    """One game, event by event. `print(record)` tells it as text. Lists are by seat."""

    deck: Deck
    rules: Rules
    players: int
    events: list[Event]
    scores: list[int]
    winners: list[int]
    game: int | None = None
    seed: int | None = None
    strategies: list[str] | None = None
    variant: str | None = None  # Its name, unless the rules were the usual ones.
    _history: Any = None  # What the variant decided in each round.

    def __str__(self) -> str:
        with speaking(self._language):
            return tell(self)

    def _document(self) -> Document:
        """Only a line, since a story can have thousands."""
        return [f"<Record of game {self.game}: scores {self.scores}, winners {self.winners}>"]

    def _title(self, seed: int | None = None) -> str:
        title = said("A game")
        if self.game is not None:
            title = said("Game {number}", number=self.game)
        if seed is not None:
            title = said("{game} of seed {seed}", game=title, seed=seed)
        return f"{title}: {self.deck.name}, {describe_game(self.rules, self.variant)}"

    def _at_start(self) -> WatchedGame:
        refuse_variant(self.variant)
        return WatchedGame(self.deck, self.rules, self.players)

    def _teller(self, viewer: int | None = None) -> Teller:
        game = Retold(self) if self.variant else self._at_start()
        return Teller(game, self._title(self.seed), self.strategies, viewer)

    def position(self, decision: int) -> Position:
        """The game at one of its decisions, counted from 0, as the player to move saw it."""
        wanted = whole_number(Message("The decision's number"), decision, 0)
        count = 0
        for position in self._positions():
            if count == wanted:
                return position
            count += 1
        raise input_error(
            "position.no_such_decision",
            "There is no decision {decision}. They count from 0, and this game has {count:,}.",
            decision=wanted,
            count=count,
        )

    def _positions(self) -> Iterator[Position]:
        game = self._at_start()
        for move in game.follow(self.events):
            yield Position._of(game, game.action_of(move))._in_language(self._language)

    def to_json(self) -> str:
        """The game as one line of a record file."""
        return _line(self, _compact(deck_to_data(self.deck)))


def tell(record: Record, is_whole: bool = True) -> str:
    """The game as text. A record that breaks the rules or misstates its result is refused."""
    teller = record._teller()
    for number, event in enumerate(record.events, 1):
        try:
            teller.follow(event)
        except InputError as problem:
            raise input_error(
                "record.wrong_event",
                "The record is wrong at event {number}. {problem}",
                number=number,
                problem=problem.message,
            ) from None
    teller.show_hands()
    if is_whole:
        teller.finish()
        game = teller.game
        if (game.scores, game.winners) != (record.scores, record.winners):
            raise input_error(
                "record.wrong_result",
                "The record gives the scores {scores} and winners {winners}, but its events lead "
                "to {true_scores} and {true_winners}. Is the deck the right one?",
                scores=str(record.scores),
                winners=str(record.winners),
                true_scores=str(game.scores),
                true_winners=str(game.winners),
            )
    return "\n".join(teller.take_lines())


def _compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def _line(record: Record, deck_json: str) -> str:
    fields: Data = {
        "format": FORMAT if record.variant else 1,
        "game": record.game,
        "seed": record.seed,
        "players": record.players,
        "strategies": record.strategies,
        "scores": record.scores,
        "winners": record.winners,
        "rules": vars(record.rules),
        "events": record.events,
    }
    if record.variant:
        fields |= {"variant": record.variant, "history": record._history}
    return f'{_compact(fields)[:-1]},"deck":{deck_json}}}'


def record_of(
    plan: Settings,
    game: int,
    log: Any,
    seating: Sequence[int],
    scores: Sequence[int] = (),
    winners: int = 0,
) -> Record:
    """`log` is the engine's, or a variant's packed story."""
    names = plan.names
    events, history = json.loads(zlib.decompress(log)) if plan.variant else (decode(log), None)
    return Record(
        plan.deck,
        plan.rules,
        plan.players,
        events=events,
        scores=list(scores[: plan.players]),
        winners=members(winners),
        game=game,
        seed=plan.seed,
        strategies=[names[entry] for entry in seating[: plan.players]],
        variant=plan.variant.name if plan.variant else None,
        _history=history,
    )


def records_in(plan: Plan, chunk: Chunk) -> Iterator[Record]:
    logs = chunk.stories if plan.variant else (log.tolist() for log in chunk.logs or ())
    columns = (chunk.outcomes[name].tolist() for name in ("seating", "scores", "winners"))
    for game, row in enumerate(zip(logs, *columns, strict=True), chunk.first_game):
        yield record_of(plan, game, *row)


def record_lines(plan: Plan, chunk: Chunk) -> str:
    deck_json = _compact(deck_to_data(plan.deck))
    return "".join(_line(record, deck_json) + "\n" for record in records_in(plan, chunk))


def read_records(path: PathLike, deck: DeckLike = None) -> Iterator[Record]:
    """The games of a record file, one at a time. `deck` is for lines that do not hold theirs."""
    fallback = None if deck is None else as_deck(deck)
    for place, data in _read_lines(Path(path)):
        yield _parse(place, data, fallback)


def find_record(path: Path, game: int | None, deck: Deck | None) -> Record:
    """The game with this number, or the first. Lines without a number count from 0."""
    games = 0
    for place, data in _read_lines(path):
        number = games if data.get("game") is None else data["game"]
        if game in (None, number):
            record = _parse(place, data | {"game": number}, deck)
            if deck not in (None, record.deck):
                raise input_error(
                    "record.other_deck",
                    "{place} holds its own deck, which differs. Leave out {deck=}.",
                    place=place,
                )
            return record
        games += 1
    raise input_error(
        "record.no_such_game",
        "{path} has no game {game}. It holds {count:,} game, numbered from 0.",
        "{path} has no game {game}. It holds {count:,} games, numbered from 0.",
        path=path,
        game=game,
        count=games,
    )


def _read_lines(path: Path) -> Iterator[tuple[Message, Data]]:
    missing = Message(
        "record.no_file",
        "There is no record file or stored run {path}. Check the path.",
        in_python="There is no record file {path}. Check the path.",
        path=path,
    )
    with explaining_read_errors(path, missing), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            place = Message("record.line", "{path}, line {line}", path=path, line=number)
            try:
                data = json.loads(line)
            except (ValueError, RecursionError):
                data = None
            if not isinstance(data, dict):
                raise input_error(
                    "record.not_a_record",
                    "{place} is not a game record. A record file, as written by `cardsim run "
                    "--record`, has one whole JSON object on each line, in UTF-8.",
                    in_python=(
                        "{place} is not a game record. A record file, as written by "
                        "cardsim.simulate(record=...), has one whole JSON object on each line, in "
                        "UTF-8."
                    ),
                    place=place,
                )
            yield place, data


@functools.lru_cache(maxsize=4)
def _deck_from_json(text: str) -> Deck:
    """The lines of a file usually repeat one deck, which is slow to check."""
    return deck_from_data(json.loads(text))


def _parse(place: Message, data: Data, deck: Deck | None) -> Record:
    """`deck` is for a line that holds none."""
    if isinstance(data.get("format"), int):
        check_format(place, data["format"], FORMAT)
    for key, kind in _REQUIRED.items():
        if not isinstance(data.get(key), kind):
            raise input_error(
                "record.bad_key",
                "{place} is not a whole game record: {key!r} is missing or damaged.",
                place=place,
                key=key,
            )
    for event in data["events"]:
        if not (isinstance(event, list) and event):
            raise input_error(
                "record.not_an_event",
                "{place}: {given} is not an event.",
                place=place,
                given=repr(event),
            )
    bad_deck = Message(
        "record.bad_deck", "{place} is not a whole game record: its deck is damaged.", place=place
    )
    with refusing_damage(bad_deck), about(place):
        if data.get("deck") is not None:
            deck = _deck_from_json(json.dumps(data["deck"]))
        rules = one_game(with_switches(Rules(), data["rules"]))
    if deck is None:
        raise input_error(
            "record.no_deck",
            "{place} does not hold its deck. Give the deck with {deck=}.",
            place=place,
        )
    names: Any = data.get("strategies")
    has_names = isinstance(names, list) and len(names) == data["players"]
    fields: Data = {
        key: data.get(key)
        for key in ("players", "events", "scores", "winners", "game", "seed", "variant")
    }
    fields["_history"] = data.get("history")
    return Record(deck, rules, **fields, strategies=list(map(str, names)) if has_names else None)
