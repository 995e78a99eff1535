"""Information-set Monte Carlo tree search.

Each simulation plays in a world sampled to fit the view. The tree covers the rest of this round:
a node is all that the searcher would have seen by then, so it pools every world that looks alike.
The root's moves are tried in the same worlds and thinned by sequential halving; deeper nodes use
UCB1. Rivals, and the searcher beyond the tree, play by heuristics.
"""

import math
from typing import Any

import numpy as np

from cardsim._engine import (
    ALL_OUT,
    STRONGEST_ELEMENT,
    State,
    as_state,
    as_world,
    branch,
    compiled,
    count,
    legal_move,
)
from cardsim._engine.scalar import events
from cardsim._game import MAX_PLAYERS, Deck, Rules

from ..api.base import CompiledStrategy
from ..api.compiled_view import CompiledView, World
from ..api.parameters import parameter
from .heuristics import Tactician, greedy_move

# A node of the tree: its key, its visits, then each of its first moves' visits and rewards.
_NODES = 512
_NODE_MOVES = 8
_VISITS_BEFORE_EXPLORING = 24
_NO_NODE = -1
# In cards: what winning is worth beyond the lead, and how far UCB1 looks past the best mean.
_WIN_BONUS = 8.0
_EXPLORATION = 2.0
# How each sign multiplies the odds that a rival always lays its best set at once.
_ODDS_PER_LAY = 1.3
_ODDS_PER_BIG_OPENING = 4.0


class Ismcts(CompiledStrategy):
    """Information-set Monte Carlo tree search, over worlds that fit what it knows and how each
    rival has been playing.
    """

    needs_history = True
    _reads_history_in_worlds = False  # Keeping it there would cost a tenth of the speed.

    simulations: int = parameter(1000, low=1, help="The budget for each decision.")
    depth: int = parameter(2, low=1, high=1000, help="How many rounds a simulation plays.")
    trust: float = parameter(
        40.0, low=0, help="The head start of the heuristic's move, in cards over all its worlds."
    )
    reads_rivals: bool = parameter(True, help="Whether to guess hands from how rivals play.")

    def prepare(self, deck: Deck, rules: Rules, players: int) -> None:
        self.heuristic = Tactician()
        self.guess = World()
        self.trial = World()
        moves = 2**rules.hand_size + rules.hand_size
        self.candidates = np.zeros(moves, np.int64)
        self.rewards = np.zeros(moves)
        self.keys = np.zeros(_NODES, np.int64)
        self.node_visits = np.zeros(_NODES, np.int64)
        self.move_visits = np.zeros((_NODES, _NODE_MOVES), np.int64)
        self.move_rewards = np.zeros((_NODES, _NODE_MOVES))
        self.path = np.zeros((2 * rules.hand_size * players, 2), np.int64)
        self.all_out_odds = np.ones(MAX_PLAYERS)
        self.events_read = self.have_laid = 0

    def choose(self, view: CompiledView) -> int:
        _study_rivals(self, view)
        for node in range(_NODES):
            self.node_visits[node] = 0
        alive = view.move_count
        # It comes first, so it wins when rewards are equal, and is tried however small the budget.
        favourite = self.heuristic.choose(view)
        for index in range(alive):
            self.candidates[index] = _node_move(as_state(view), index, favourite)
            self.rewards[index] = 0.0
        alive = min(alive, self.simulations)
        self.rewards[0] = self.trust

        budget = self.simulations
        while alive > 1 and budget >= alive:
            halvings = math.ceil(math.log2(alive))
            for _ in range(max(1, budget // (halvings * alive))):
                all_out = _sample(self, view)
                for index in range(alive):
                    self.rewards[index] += _simulate(self, view, self.candidates[index], all_out)
                budget -= alive
            _sort_by_reward(self, alive)
            alive = (alive + 1) // 2
        return int(self.candidates[0])


@compiled
def _sort_by_reward(search: Any, alive: int) -> None:
    moves = search.candidates
    rewards = search.rewards
    for index in range(1, alive):
        while index and rewards[index] > rewards[index - 1]:
            rewards[index], rewards[index - 1] = rewards[index - 1], rewards[index]
            moves[index], moves[index - 1] = moves[index - 1], moves[index]
            index -= 1


@compiled
def _study_rivals(search: Any, view: CompiledView) -> None:
    """One who has ever added to a lay keeps reserves; one who never does probably has none."""
    for index in range(search.events_read, view.event_count):
        kind, seat, _ = view.event(index)
        if kind == events.ROLLED:
            search.have_laid = 0
        elif kind == events.LAID:
            search.all_out_odds[seat] *= 0 if search.have_laid >> seat & 1 else _ODDS_PER_LAY
            search.have_laid |= 1 << seat
        elif kind == events.LAID_MORE and count(search.have_laid) == 1:
            search.all_out_odds[seat] *= _ODDS_PER_BIG_OPENING
        search.all_out_odds[seat] = min(search.all_out_odds[seat], 1000.0)
    search.events_read = view.event_count


@compiled
def _sample(search: Any, view: CompiledView) -> int:
    """Fill `guess`, and return the set of rivals that play all-out in it."""
    habits = as_world(search.guess).guess.habits
    all_out = 0
    if search.reads_rivals:
        for seat in range(view.players):
            odds = search.all_out_odds[seat]
            is_all_out = seat != view.seat and view.random() * (1 + odds) < odds
            habits[seat] = ALL_OUT if is_all_out else STRONGEST_ELEMENT
            all_out |= is_all_out << seat
    view.sample(search.guess)
    return all_out


@compiled
def _simulate(search: Any, view: CompiledView, first_move: int, all_out: int) -> float:
    trial = search.trial
    seat = view.seat
    steps = 0
    state = as_world(trial).state
    trial.copy_from(search.guess)
    trial.play(first_move)
    key = first_move
    while not trial.over and trial.round < view.round + search.depth:
        if all_out >> state.seat & 1:
            trial.play(greedy_move(state))
            continue
        move = search.heuristic.choose(trial.mover_view)
        if state.seat == seat and trial.round == view.round:
            key = _key_after(key, state)
            node = _find_node(search, key)
            if node != _NO_NODE:
                index = _select(search, node, state)
                search.path[steps, 0] = node
                search.path[steps, 1] = index
                move = _node_move(state, index, move)
                steps += 1
                key += move
        trial.play(move)

    reward = _reward(trial, view)
    for step in range(steps):
        node = search.path[step, 0]
        index = search.path[step, 1]
        search.node_visits[node] += 1
        search.move_visits[node, index] += 1
        search.move_rewards[node, index] += reward
    return reward


@compiled
def _key_after(key: int, state: State) -> int:
    """What the searcher has seen since its last decision, as far as it matters to the round."""
    seen = ((state.target << 6 ^ state.in_round) << 6) ^ state.pot_size
    return branch(key, seen)


@compiled
def _find_node(search: Any, key: int) -> int:
    """NO_NODE if its few places in the table are taken, in which case the tree stops here."""
    for probe in range(4):
        node = ((key >> 8) + probe) & (_NODES - 1)
        if search.node_visits[node] == 0:
            search.keys[node] = key
            for index in range(_NODE_MOVES):
                search.move_visits[node, index] = 0
                search.move_rewards[node, index] = 0.0
        if search.keys[node] == key:
            return node
    return _NO_NODE


@compiled
def _node_move(state: State, index: int, heuristic_move: int) -> int:
    """A node's move 0 is the heuristic's, which changes places with the first legal move."""
    if index == 0:
        return heuristic_move
    move = legal_move(state.offer, index)
    return legal_move(state.offer, 0) if move == heuristic_move else move


@compiled
def _select(search: Any, node: int, state: State) -> int:
    """UCB1, among moves that are let in one by one as the node is visited."""
    visits = search.node_visits[node]
    width = min(state.offer.move_count, _NODE_MOVES, 1 + visits // _VISITS_BEFORE_EXPLORING)
    if width == 1:
        return 0
    best_index = 0
    best_bound = -math.inf
    spread = math.log(visits)
    for index in range(width):
        tries = search.move_visits[node, index]
        if tries == 0:
            return index
        bound = search.move_rewards[node, index] / tries + _EXPLORATION * math.sqrt(spread / tries)
        if bound > best_bound:
            best_index = index
            best_bound = bound
    return best_index


@compiled
def _reward(trial: Any, view: CompiledView) -> float:
    """The lead over the rivals, in cards, counting the best of them double."""
    best = together = 0
    for seat in range(view.players):
        if seat != view.seat:
            best = max(best, trial.score(seat))
            together += trial.score(seat)
    lead = trial.score(view.seat) - (best + together) / view.players
    if trial.over:
        lead += _WIN_BONUS * (trial.win_share(view.seat) - 1 / view.players)
    return float(lead)
