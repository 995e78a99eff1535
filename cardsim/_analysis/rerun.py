"""Playing a run's games again: by their moves, to list the decisions; or with today's code."""

import itertools
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from cardsim._common import AnyArray, AnyFunction, Data, Flags, InputError, Message, input_error
from cardsim._document import Document, Result
from cardsim._engine import NO_CARD, PASS, SITUATIONS
from cardsim._game import Deck, card_labels
from cardsim._measure import WIN, Rows, joined, rows_of, wins_by_seat
from cardsim._requests import JobOptions
from cardsim._running import (
    Chunk,
    Entrant,
    Keep,
    Plan,
    Runner,
    Script,
    Settings,
    VariantLike,
    Work,
    class_fingerprint,
    fingerprint,
    job,
    make_plan,
    plan_of,
    play_in_chunks,
)
from cardsim._strategies import (
    BaseStrategy,
    Lineup,
    as_lineup,
    as_strategy,
    as_text,
    in_units,
    labelled,
)

if TYPE_CHECKING:
    from pandas import DataFrame

_COMPARED = ("decisions", "turns", "rounds", "winners", "scores")
_CODE_CHANGED = Message("rerun.code", "The code or data of {name} has changed.")


def _played(settings: Settings, script: Script | None, games: range, keep: Keep) -> Iterable[Chunk]:
    return play_in_chunks(Work(plan_of(settings, script), lambda chunk: chunk, keep), games)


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
    settings: Settings, scripted: Iterable[Script], other_moves: AnyArray | None = None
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
    deck = settings.deck
    counts = games["decisions"]
    game = np.repeat(np.arange(len(counts)), counts)
    seat = logged["seat"]
    hands = logged["hand"][:, : settings.rules.hand_size]
    attribute_of_face = np.array([deck.attributes.index(name) for name in deck.die])
    named: AnyFunction = pd.Categorical.from_codes

    def described(moves: AnyArray, prefix: str = "") -> Data:
        # A lay's number has a bit for each slot of the hand. After the lays comes a fold for each.
        moves = moves.astype(np.int64)
        first_fold = 1 << hands.shape[1]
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
        "target": in_units(logged["target"], deck.scale),
        "best_total": in_units(logged["best_total"], deck.scale),
        "lead": logged["lead"],
        "stock_size": logged["stock_size"],
        "choices": logged["choices"],
        **described(logged["move"]),
        "total": in_units(logged["total"], deck.scale),
        "reserve": logged["reserve"],
        "won_round": logged["won_round"].astype(bool),
        "win": wins_by_seat(games)[seat, game] / WIN,
    }
    if other_moves is not None:
        columns |= described(other_moves, "other_")
    return pd.DataFrame(columns, copy=False)


def _card_names(cards: AnyArray, deck: Deck) -> NDArray[np.object_]:
    """For each row a tuple of names, in the deck's order."""
    labels = np.array([*map(str.__str__, card_labels(deck))], object)
    ordered = np.sort(cards, axis=1)
    sizes = (cards != NO_CARD).sum(axis=1)
    names = np.empty(len(cards), object)
    names.fill(())
    # All the rows of one size at once, since there may be millions.
    for size in range(1, cards.shape[1] + 1):
        rows = np.flatnonzero(sizes == size)
        tuples = zip(*labels[ordered[rows, -size:].T].tolist(), strict=True)
        names[rows] = np.fromiter(tuples, object)
    return names


@dataclass(frozen=True, repr=False)
class Rerun(Result):
    """Whether a run played again as it did. It is true if every game was the same."""

    games: int
    #: How many games were not the same, and the number of the first.
    differing: int
    first_differing: int | None
    #: What is known to have changed in the strategies, whether or not it changed a game.
    changes: list[Message]

    def __bool__(self) -> bool:
        return not self.differing

    def _document(self) -> Document:
        if self:
            same = Message(
                "Every game was the same, of {games:,} played again.",
                games=self.games,
            )
            return [[same, *self.changes]]
        different = Message(
            "Games that differ: {differing:,} of {games:,}. The first is game {first:,}.",
            differing=self.differing,
            games=self.games,
            first=self.first_differing,
        )
        unexplained = Message(
            "No change to a strategy is on record. One, or a variant, may use random numbers of "
            "its own, or a file or library that has changed; or the changelog lists a change to a "
            "built-in one; or the run was stored without its strategies' fingerprints.",
        )
        return [[different, *(self.changes or [unexplained])]]


@dataclass
class RerunRequest(JobOptions):
    settings: Settings
    parts: Iterable[Rows]
    games: int
    strategies: Lineup | None
    game: VariantLike = None


@job(RerunRequest)
def rerun(runner: Runner, request: RerunRequest) -> Rerun:
    old = request.settings
    lineup = _lineup(old, request.strategies)
    plan = make_plan(
        [*map(labelled, lineup, old.names)],
        old.deck,
        old.rules,
        old.seed,
        old.seats,
        plays_matches=True,
        variant=request.game or _variant_again(old),
    )
    plan = replace(plan, games_per_deal=old.games_per_deal, start=old.start)
    runner.expect(request.games)
    done = 0
    differing = 0
    first_differing = None
    for rows in request.parts:
        games = range(done, done + len(rows["rounds"]))
        work = Work(
            plan,
            lambda chunk: rows_of(chunk, plan.players),
            Keep(moves=bool({"moves", "stories"} & rows.keys())),
        )
        with runner.play([(work, games)]) as chunks:
            differs = _differs(rows, joined([played.digest for played in chunks]))
        if not differing and differs.any():
            first_differing = games[differs.argmax()]
        done = games.stop
        differing += int(differs.sum())
    changes = [*itertools.chain(*map(_changes, old.entrants, plan.entrants, lineup))]
    if (
        old.variant
        and plan.variant
        and old.variant.code not in (None, class_fingerprint(plan.variant.cls))
    ):
        changes.append(_CODE_CHANGED.with_values(name=old.variant))
    # A strategy with several seats has its changes told once.
    return Rerun(request.games, differing, first_differing, list(dict.fromkeys(changes)))


def _variant_again(settings: Settings) -> VariantLike:
    if not settings.variant or isinstance(settings, Plan):
        return settings.variant
    if not settings.variant.source:
        raise input_error(
            "rerun.no_variant",
            "The variant {name} has no file to be found in. Pass it in: rerun(game={name}).",
            name=settings.variant,
        )
    return settings.variant.source


def _lineup(settings: Settings, given: Lineup | None) -> list[BaseStrategy]:
    if given is None or isinstance(given, Mapping):
        by_name = given or {}
        if by_name.keys() <= set(settings.names):
            return [
                as_strategy(by_name[name]) if name in by_name else _found_again(settings, place)
                for place, name in enumerate(settings.names)
            ]
    elif len(lineup := as_lineup(given)) == settings.players:
        return lineup
    raise input_error(
        "rerun.lineup",
        "Give a strategy for each player in order, or a dict whose keys are among these names: "
        "{names}.",
        names=settings.names,
    )


def _found_again(settings: Settings, place: int) -> BaseStrategy:
    if isinstance(settings, Plan):  # A run that was never loaded still has its strategies.
        return settings.strategies[place]
    entrant = settings.entrants[place]
    problem = None
    # The first release stored neither a source nor a fingerprint.
    if source := entrant.source if entrant.code else entrant.name:
        try:
            return as_strategy(source)
        except InputError as error:
            problem = error.message
    raise input_error(
        "rerun.not_found",
        "The strategy {name} cannot be made from its name. {problem} Pass it in: "
        "rerun({{{name!r}: strategy}}).",
        name=entrant.name,
        problem=problem,
    )


def _differs(old: Rows, new: Rows) -> Flags:
    """By game. Moves line up, and so can be compared, only where all else is the same."""
    differs = np.asarray(np.vstack([old[name] != new[name] for name in _COMPARED]).any(axis=0))
    if "stories" in old:
        stories = zip(old["stories"], new["stories"], strict=True)
        differs |= [zlib.decompress(was) != zlib.decompress(is_now) for was, is_now in stories]
    if "moves" in old:
        old_moves, new_moves = (
            rows["moves"][(~differs).repeat(rows["decisions"])] for rows in (old, new)
        )
        game_of_move = np.flatnonzero(~differs).repeat(old["decisions"][~differs])
        differs[game_of_move[old_moves != new_moves]] = True
    return differs


def _changes(old: Entrant, new: Entrant, strategy: BaseStrategy) -> Iterator[Message]:
    if old.class_name != new.class_name or (old.code and old.code != fingerprint(strategy)):
        yield _CODE_CHANGED.with_values(name=old.name)
    for parameter in sorted(old.parameters.keys() & new.parameters):
        was = as_text(old.parameters[parameter])
        is_now = as_text(new.parameters[parameter])
        if was != is_now:
            yield Message(
                "rerun.parameter",
                "The parameter {parameter} of {name} was {old}, and is now {new}.",
                name=old.name,
                parameter=parameter,
                old=was,
                new=is_now,
            )
