"""What the networks make of a position, for Python code."""

import numpy as np
from numpy.typing import NDArray

from cardsim._engine.compiling import (
    Array,
    Int32s,
    Kernel,
    Struct,
    address,
    address_of,
    allocate,
    copy_bytes,
    elsewhere,
    filled,
)
from cardsim._engine.scalar.state import State
from cardsim._engine.scalar.stepping import WatchedGame
from cardsim._strategies.builtin.network.layers import workspace_at, workspace_size
from cardsim._strategies.builtin.network.notes import Notes, notes_size
from cardsim._strategies.builtin.network.playing import chance_after, weigh_moves
from cardsim._strategies.builtin.network.searching import (
    Search,
    begin_search,
    new_search,
    next_world,
    try_move,
)
from cardsim._strategies.builtin.network.tables import tables_of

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
    moves: Array[int]
    move_count: int
    chances: Array[float]  # [worlds, moves]
    where: Int32s  # If given, it gets the last world.


@Kernel
def guess_by_reading(question: _Question, seen: State) -> None:
    """Weigh the moves, then guess worlds from how the rivals play, and try the moves in each."""
    search, chances = question.search, question.chances
    if not question.is_weighed:
        work = workspace_at(question.memory, question.tables, question.weights)
        best = weigh_moves(work, question.notes, seen)
        question.best, question.chance = work.moves[best], chance_after(work, seen, best)
        search.work, search.notes, question.is_weighed = work, question.notes, 1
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

    def __init__(self, weights: NDArray[np.float32], game: WatchedGame) -> None:
        deck, rules, players = game.setup.deck, game.setup.rules, game.setup.players
        self._game = game
        self._arrays = {
            "memory": allocate(np.uint8, workspace_size(rules.hand_size, len(deck))),
            "tables": tables_of(deck, rules.hand_size),
            "weights": weights,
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

    def chances_after(self, moves: list[int], worlds: int, seed: int) -> NDArray[np.float64]:
        """[worlds, moves]: the mover's, judged at the end of the round in guessed worlds."""
        numbers, chances = np.array(moves, np.int64), np.empty((worlds, len(moves)))
        question = self.question(
            worlds=worlds, moves=numbers, move_count=len(moves), chances=chances
        )
        state = self._game.copy_of_state(seed)
        guess_by_reading(address(question), address(state))
        return chances
