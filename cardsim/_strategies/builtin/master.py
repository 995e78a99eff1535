"""The strongest built-in strategy, and its chances of winning. Its parts are in `network`."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardsim._common import Floats
from cardsim._engine import (
    Int32s,
    Ints,
    Kernel,
    Reals,
    State,
    Struct,
    WatchedGame,
    address,
    address_of,
    allocate,
    as_state,
    call,
    compiled,
    copy_bytes,
    elsewhere,
    filled,
)
from cardsim._game import Deck, Rules

from ..api.compiled_view import CompiledView
from ..api.parameters import parameter
from .network.layers import split, tables_of, workspace_at, workspace_size, zero_weights
from .network.notes import Notes, as_notes, notes_in_world, notes_size
from .network.playing import chance_after, weigh_moves
from .network.searching import (
    Search,
    as_search,
    begin_search,
    new_search,
    next_world,
    search_moves,
    try_move,
)
from .trained import Trained

_STORED = np.dtype("<f2")


@compiled
def best_move(master: Any, view: CompiledView) -> int:
    view.event_count  # noqa: B018 (It raises where there is no history to take notes from.)
    state = as_state(view)
    notes = as_notes(master.notes.ctypes.data)
    work = workspace_at(
        master.work.ctypes.data, master.tables.ctypes.data, master.weights.ctypes.data
    )
    if state.sampled:
        spare = as_notes(master.spare_notes.ctypes.data)
        notes = notes_in_world(notes, spare, len(master.notes), work.tables, state)
    move = work.moves[weigh_moves(work, notes, state)]
    if master.search:
        view.is_located(0)  # It raises where cards are not counted.
        search = as_search(master.room.ctypes.data)
        search.work = work
        search.notes = notes
        search.budget = master.search
        move = call(master.searcher, search, view)
    return move


class Master(Trained):
    """A small neural network, and the strongest built-in that does not search. With search, it
    is stronger still, above all in the full game.
    """

    needs_history = True
    shared = ("by_mode", "tables", "weights")

    search: int = parameter(
        0,
        low=0,
        help="The most rounds that it plays out for a decision, in worlds that it guesses.",
    )

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self.weights = self.weights_for(rules.mode)
        self.tables = self.tables_for(deck, rules)
        self.work = np.zeros(workspace_size(rules.hand_size, len(deck)), np.uint8)
        self.notes = np.zeros(notes_size(len(deck), players), np.uint8)
        self.spare_notes = self.notes.copy()
        self.counts_cards = self.search > 0  # type: ignore[misc]
        # The search is called by address, so that only those who use it wait for it to compile.
        self.searcher = search_moves.address if self.search else 0
        self.room = new_search(deck, rules, players) if self.search else np.zeros(1, np.uint8)

    @property
    def _searches(self) -> bool:
        return self.search > 0

    def tables_for(self, deck: Deck, rules: Rules) -> NDArray[np.uint8]:
        return tables_of(deck, rules.hand_size, is_first_format=self.format == 1)

    def choose(self, view: CompiledView) -> int:
        return best_move(self, view)

    @staticmethod
    def file_kind() -> str:
        return "network"

    @staticmethod
    def weights_from(data: Any) -> NDArray[np.float32]:
        weights = zero_weights()
        for network, layers in split(weights).items():
            for name, layer in layers.items():
                stored = base64.b64decode(data[network][name], validate=True)
                layer[:] = np.frombuffer(stored, _STORED).reshape(layer.shape)
        if not np.isfinite(weights).all():
            raise ValueError
        return weights

    @staticmethod
    def weights_as_data(weights: NDArray[np.float32]) -> Any:
        """Each layer is its rows of 16-bit floats, in Base64."""
        return {
            network: {
                name: base64.b64encode(layer.astype(_STORED).tobytes()).decode()
                for name, layer in layers.items()
            }
            for network, layers in split(weights).items()
        }


# What the networks make of a position, for Python code.

_FEWEST_WORLDS = 30


class _Question(Struct):
    memory: int
    tables: int
    weights: int
    notes: Notes = elsewhere(Notes)
    search: Search = elsewhere(Search)
    is_weighed: int
    best: int
    chance: float
    worlds: int
    moves: Ints
    move_count: int
    chances: Reals  # [worlds, moves]
    where: Int32s  # If given, it gets the last world.


@Kernel
def guess_by_reading(question: _Question, seen: State) -> None:
    """Weigh the moves, then guess worlds from how the rivals play, and try the moves in each."""
    search = question.search
    chances = question.chances
    if not question.is_weighed:
        work = workspace_at(question.memory, question.tables, question.weights)
        best = weigh_moves(work, question.notes, seen)
        question.best = work.moves[best]
        question.chance = chance_after(work, seen, best)
        search.work = work
        search.notes = question.notes
        question.is_weighed = 1
        begin_search(search, seen)
    for world in range(question.worlds):
        next_world(search, seen, True)
        for index in range(question.move_count):
            chance, _ = try_move(search, seen, question.moves[index])
            chances[world * question.move_count + index] = chance
    if address_of(question.where):
        copy_bytes(question.where, search.guess.where, 4 * seen.setup.cards)


class Forecaster:
    """Follows one game as it goes on, with separate notes for each seat."""

    def __init__(self, network: Master, game: WatchedGame) -> None:
        deck = game.setup.deck
        rules = game.setup.rules
        players = game.setup.players
        self._game = game
        self._arrays = {
            "memory": allocate(np.uint8, workspace_size(rules.hand_size, len(deck))),
            "tables": network.tables_for(deck, rules),
            "weights": network.weights_for(rules.mode),
            "search": new_search(deck, rules, players),
        }
        self._notes = [allocate(np.uint8, notes_size(len(deck), players)) for _ in range(players)]

    def question(self, **fields: object) -> NDArray[np.void]:
        """With one world and `where`, it is what `guess_by_reading` needs."""
        assert self._game.mover is not None
        return filled(_Question, **self._arrays, notes=self._notes[self._game.mover], **fields)

    def chance(self, worlds: int) -> float:
        """The mover's, if everyone plays on as the network would. With no worlds, at a glance."""
        question = self.question()
        guess_by_reading(address(question), self._game.address)
        if worlds:
            return float(self.chances_after([int(question["best"][0])], worlds, 0).mean())
        return float(question["chance"][0])

    def worlds_within(self, rounds: int, moves: int) -> int:
        """How many take about as long as playing out so many rounds at the usual table."""
        setup = self._game.setup
        size = max(1, len(setup.deck) / 200) * (setup.players - 1)
        return max(_FEWEST_WORLDS, int(rounds / (moves + 3) / size))

    def chances_after(self, moves: list[int], worlds: int, seed: int) -> Floats:
        """[worlds, moves]: the mover's, judged at the end of the round in guessed worlds."""
        numbers = np.array(moves, np.int64)
        chances = np.empty((worlds, len(moves)))
        question = self.question(
            worlds=worlds, moves=numbers, move_count=len(moves), chances=chances
        )
        game = self._game.copy()
        game.seed_decision(seed)
        guess_by_reading(address(question), game.address)
        return chances
