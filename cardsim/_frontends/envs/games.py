"""Games that go on for as long as they are stepped, with learners in some of the seats."""

import dataclasses
from typing import Literal, NoReturn, get_args

import numpy as np

from cardsim._common import Flags, Numbers, check_choice, input_error
from cardsim._document import Drawing, as_text
from cardsim._engine.scalar import driver
from cardsim._game import checked_seed
from cardsim._running import (
    MAX_GAMES,
    ChunkPlayer,
    Keep,
    MisplayError,
    Plan,
    Table,
    hand_table,
    move_in_words,
    seat_table,
)
from cardsim._strategies import BatchStrategy, BatchView, Columns, View

from .encoding import GOING_ON, TRUNCATED, Observer, Seen

OnIllegal = Literal["raise", "replace"]
LEARNER = 0  # The place in the line-up of a learner who plays against strategies.
RENDER_MODES = ("ansi", "human")


def as_actions(actions: object, *shape: int) -> Numbers:
    """An environment of one game takes a bare number, which has no shape."""
    numbers = np.asarray(actions)
    if numbers.shape != shape or numbers.dtype.kind not in "iu":
        raise input_error(
            "envs.bad_actions",
            "Give one whole move number for each game, shape {wanted}, not {given}.",
            wanted=str(shape),
            given=repr(numbers),
        )
    return numbers.astype(np.int64).ravel()


class Learner(BatchStrategy):
    """Holds a seat whose moves come from an environment's caller."""

    def choose(self, view: BatchView) -> NoReturn:
        raise AssertionError("an environment stops before it asks a learner")


class EndlessPlayer(ChunkPlayer):
    """Here a finished game keeps its slot until it is told to make way."""

    def __init__(self, table: Table, first_game: int, is_turn_based: bool) -> None:
        games = range(first_game, first_game + table.slots)
        super().__init__(table, games, Keep())
        self.slots = self._slots
        self._has_rivals = not isinstance(table.plan.strategies[-1], Learner)
        self._job["end_game"] = MAX_GAMES
        self._job["outcomes"] = 0
        self._job["keeps_logs"] = True  # This is what makes a finished game wait.
        self._job["asks_forced_moves"] = is_turn_based
        self._play_on()

    @property
    def is_waiting(self) -> Flags:
        return np.asarray(self._slots["status"] == driver.WAITING)

    def step(self, moves: Numbers, restarts: Flags | None = None) -> None:
        """Make a move in each waiting game, and begin new games in place of `restarts`."""
        status = self._slots["status"]
        self._slots["move"] = moves
        status[self.is_waiting] = driver.ANSWERED
        if restarts is not None:
            status[restarts] = driver.IDLE
        self._play_on()

    def _play_on(self) -> None:
        try:
            self._advance()
            while self._has_rivals:
                is_learners_turn = self.is_waiting & (self.slots["mover"] == LEARNER)
                if (is_learners_turn | (self.slots["status"] == driver.LOGGED)).all():
                    break
                self._tend_paused_slots(left_waiting=LEARNER)
                self._advance()
        except MisplayError as misplay:
            # Replaying the game would need the learner's moves.
            raise self._failure(misplay).with_advice(None) from misplay.__cause__
        self.next_game = int(self._job["next_game"][0])


class Games:
    """A plan's games in their order, `count` at a time.

    If `is_turn_based`, every seat holds a `Learner`, who is asked even for forced moves.
    """

    def __init__(
        self,
        plan: Plan,
        count: int,
        on_illegal: OnIllegal,
        render_mode: str | None = None,
        is_turn_based: bool = False,
    ) -> None:
        check_choice("on_illegal", on_illegal, get_args(OnIllegal))
        check_choice("render_mode", render_mode, (*RENDER_MODES, None))
        self._on_illegal = on_illegal
        self._render_mode = render_mode
        self.observer = Observer(plan.deck, plan.rules, plan.players)
        self._table = Table(plan)
        self._is_turn_based = is_turn_based
        self._table.slots = count
        self._player: EndlessPlayer | None = None
        self._next_game = 0

    @property
    def seed(self) -> int:
        return self._table.plan.seed

    @property
    def player(self) -> EndlessPlayer:
        if self._player is None:
            raise input_error("envs.not_reset", "No game is being played. Call reset() first.")
        return self._player

    def reset(self, seed: int | None) -> None:
        """Begin at game 0 of a seed, or else at the first game not yet begun."""
        if seed is not None:
            seed = checked_seed(seed)
            self._table.plan = dataclasses.replace(self._table.plan, seed=seed)
            self._next_game = 0
        self._player = None
        self._player = EndlessPlayer(self._table, self._next_game, self._is_turn_based)
        self._next_game = self._player.next_game

    def step(self, actions: Numbers, restarts: Flags | None = None) -> None:
        """The actions are those of the player who was last observed."""
        player = self.player
        moves = self._legal_moves(actions)
        # If a strategy fails, the games are left half stepped and only a reset can go on.
        self._player = None
        player.step(moves, restarts)
        self._player = player
        self._next_game = player.next_game

    def _legal_moves(self, actions: Numbers) -> Numbers:
        """An action in a game that is not waiting for one may be anything."""
        moves = actions.clip(0, self.observer.moves - 1)
        is_legal = (moves == actions) & (self._masks[np.arange(len(moves)), moves] != 0)
        wrong = np.flatnonzero(self.player.is_waiting & ~is_legal)
        if len(wrong) and self._on_illegal == "raise":
            row = int(wrong[0])
            raise input_error(
                "envs.illegal_action",
                "The action {action} is illegal in environment {environment}; the legal ones "
                "are {legal:and 20}. Choose among those of the action mask, or make the "
                "environment "
                "with on_illegal='replace'.",
                action=int(actions[row]),
                environment=row,
                legal=np.flatnonzero(self._masks[row]).tolist(),
            )
        moves[wrong] = self._masks[wrong].argmax(axis=1)
        return moves

    def observe(self, entry: int) -> Seen:
        seen = self.observer.of_slots(self.player.slots, entry)
        self._masks = seen.masks.copy()  # The caller may write to the one handed out.
        return seen

    @property
    def numbers(self) -> Numbers:
        return np.array(self.player.slots["game"], np.int64)

    def render(self, entry: int) -> str | None:
        """For a player who is to move, or whose game has ended. "human" prints the text."""
        if self._render_mode is None:
            raise input_error(
                "envs.no_render_mode",
                "To render, make the environment with render_mode='ansi' or 'human'.",
            )
        seen = self.observe(entry)
        if seen.standings[0] == GOING_ON:
            observations = self.player.look(False, False, np.zeros(1, np.intp))
            text = _drawn(View(Columns(observations), 0))
        elif seen.standings[0] == TRUNCATED:
            text = "The game is unfinished: it reached max_rounds."
        else:
            result = {0: "lost", 1: "won"}.get(seen.own_win_shares[0], "shared the win in")
            text = f"Seat {seen.seats[0]} has {result} the game."
        if self._render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def __reduce__(self) -> NoReturn:
        # The records hold addresses, so a copy would play in the original's memory.
        raise TypeError(
            "A cardsim environment cannot be copied or pickled. Pass a function that makes one."
        )


def _drawn(view: View) -> str:
    """As `cardsim play` draws it, and then the legal moves by their numbers."""
    stock = "" if view.own_piles else f" Stock: {view.stock_size}."
    target = "" if view.opens else f" Target: {view.target}."
    moves = [f"{move.number:5}  {move_in_words(move, view.deck)}" for move in view.legal_moves]
    return as_text(
        [
            f"Round {view.round}. Seat {view.leader} rolled {view.face}: {view.attribute}.{stock}",
            seat_table(view, [""] * view.players),
            f"Seat {view.seat} is to move.{target}",
            hand_table(view) if view.hand else None,
            Drawing(moves),
        ]
    )
