"""The game, its states and what a seat sees of them, as OpenSpiel knows them.

Cards are named by number, never by a rival's slot.
"""

import base64
import functools
import json
import math
import random
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyspiel

from cardsim._common import Data, Message, input_error, whole_number
from cardsim._deck_io import DeckLike, as_deck, sample_deck
from cardsim._engine import (
    FACE_DOWN,
    FACE_UP,
    HAND,
    MAX_ROUND_TURNS,
    NO_CARD,
    PILE,
    STOCK,
    GameSetup,
    WatchedGame,
)
from cardsim._engine.scalar import events
from cardsim._game import (
    FRACTION_STEPS,
    GAME_SWITCHES,
    LARGEST_NUMBER,
    MAX_PLAYERS,
    MIN_PLAYERS,
    Deck,
    Rules,
    deck_from_data,
    deck_to_data,
    table_size,
    with_switches,
    without_match,
)

from .resampling import Sightings, name_hidden_cards


@functools.lru_cache(maxsize=2**16)
def _words(packed: int) -> str:
    kind, seat, detail = events.unpack(packed)
    if kind == events.LAID_MORE:
        return f"+{detail}"
    if kind == events.ROLLED:
        return f"\nroll {detail}"
    words = f", {seat} {events.EVENT_NAMES[kind]}"
    if kind in (events.PASSED, events.WON):
        return words
    return f"{words} {'?' if detail == NO_CARD else detail}"


def log_text(log: Iterable[int]) -> str:
    """A line for each round, such as `roll 2, 0 draw 7, 1 draw ?, 0 lay 3+7, 1 fold ?, 0 pass`."""
    return "".join(map(_words, log))


class HistoryObserver:
    """The information state: every event as the seat saw it. It has no tensor."""

    def __init__(self) -> None:
        self.tensor = None
        self.dict: Data = {}

    def set_from(self, state: Any, player: int) -> None:
        pass

    def string_from(self, state: Any, player: int) -> str:
        return f"seat {player}{log_text(state.position.log_seen_by(player))}"


class TableObserver:
    """The observation: the table as it stands, and where the seat can tell that cards may be."""

    def __init__(self, start: WatchedGame) -> None:
        setup = start.setup
        players = setup.players
        cards = len(setup.deck)
        by_seat = (first + seat for first in (HAND, PILE, FACE_DOWN) for seat in range(players))
        self._places = [STOCK, FACE_UP, *by_seat]
        self._largest_value = max(1, int(np.abs(setup.values).max())) / setup.deck.scale
        shapes = {
            **dict.fromkeys(("seat", "mover", "leader", "in_round", "totals"), (players,)),
            **dict.fromkeys(("hand_sizes", "pile_sizes"), (players,)),
            **dict.fromkeys(("stock_size", "own_piles"), (1,)),
            "face": (len(setup.deck.die),),
            "laid_elements": (players, len(setup.deck.elements)),
            "hand": (setup.rules.hand_size, cards),
            "possible_places": (len(self._places), cards),
        }
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: Any, player: int) -> None:
        position: WatchedGame = state.position
        parts = self.dict
        deck = position.setup.deck
        self.tensor.fill(0)
        parts["seat"][player] = parts["leader"][position.leader] = 1
        if position.mover is not None:
            parts["mover"][position.mover] = 1
        parts["in_round"][position.in_round] = 1
        parts["totals"][:] = [float(total) / self._largest_value for total in position.totals]
        parts["hand_sizes"][:] = [len(hand) / len(parts["hand"]) for hand in position.hands]
        parts["pile_sizes"][:] = [len(pile) / len(deck) for pile in position.piles]
        parts["stock_size"][0] = len(position.stock) / len(deck)
        parts["own_piles"][0] = position.own_piles
        if position.face:
            parts["face"][position.face - 1] = 1
        for seat, element in enumerate(position.laid_elements):
            if element is not None and position.face:
                parts["laid_elements"][seat, deck.elements.index(element)] = 1
        for slot, card in enumerate(position.slots(player)):
            if card != NO_CARD:
                parts["hand"][slot, card] = 1
        parts["possible_places"][:] = position.possible_places(player)[self._places]

    def string_from(self, state: Any, player: int) -> str:
        position: WatchedGame = state.position
        slots = " ".join("-" if card == NO_CARD else str(card) for card in position.slots(player))
        this_round = log_text(position.log_seen_by(player)).rpartition("\n")[2]
        return (
            f"seat {player}, hand {slots}, leader {position.leader}, stock {len(position.stock)}, "
            f"hands {[len(hand) for hand in position.hands]}, "
            f"piles {[len(pile) for pile in position.piles]}\n{this_round}"
        )


_PRINTED_RULES = {name: switch.default for name, switch in GAME_SWITCHES.items()}
DEFAULTS = {"deck": "", "players": 2, **_PRINTED_RULES}
_PACKED = "packed:"


def to_parameters(deck: Deck, rules: Rules, players: int) -> Data:
    """OpenSpiel saves a game as its parameters, so they hold the whole deck and not a path."""
    return {name: getattr(rules, name) for name in GAME_SWITCHES} | {
        "deck": "" if deck == sample_deck() else _packed(deck),
        "players": players,
        "max_rounds": min(rules.max_rounds, LARGEST_NUMBER),
    }


def from_parameters(given: Data) -> tuple[Deck, Rules, int]:
    """OpenSpiel fills in the defaults, so only a switch that differs can overrule a house rule."""
    switches = DEFAULTS | given
    source = switches.pop("deck")
    players = switches.pop("players")
    deck = _unpacked(source) if source.startswith(_PACKED) else as_deck(source or None)
    changed = {name: value for name, value in switches.items() if value != _PRINTED_RULES[name]}
    return deck, with_switches(without_match(deck._rules_for(players)), changed), players


def _packed(deck: Deck) -> str:
    """Free of the commas, brackets and equals signs that OpenSpiel's game strings are split at."""
    content = zlib.compress(json.dumps(deck_to_data(deck)).encode())
    return _PACKED + base64.urlsafe_b64encode(content).decode().rstrip("=")


def _unpacked(text: str) -> Deck:
    try:
        content = base64.urlsafe_b64decode(text.removeprefix(_PACKED) + "==")
        return deck_from_data(json.loads(zlib.decompress(content)))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise input_error(
            "openspiel.damaged_deck",
            "The packed deck in this game's parameters is damaged. Give the path of a deck file "
            "instead.",
        ) from None


_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)
# OpenSpiel doubles a game's length to count its chance steps too, in 32 bits.
_LONGEST_GAME = 2**30 - 1

GAME_TYPE = pyspiel.GameType(
    short_name="cardsim",
    long_name="cardsim's elemental card game",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=DEFAULTS,
)


def load_game(deck: DeckLike = None, rules: Rules | None = None, players: int = 2) -> Any:
    """The `pyspiel.Game` for this table. `deck` and `rules` are as in `cardsim.simulate`."""
    deck = as_deck(deck)
    return SpielGame(to_parameters(deck, without_match(deck._rules_for(players, rules)), players))


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, parameters: Data | None = None) -> None:
        deck, rules, players = from_parameters(parameters or {})
        players = table_size(players)
        self.start = WatchedGame(deck, rules, players)
        # Every round of the short game uses up a card, and no round draws more than the deck.
        rounds = len(deck) + (rules.max_rounds if rules.mode == "full" else 0)
        info = pyspiel.GameInfo(
            num_distinct_actions=self.start.setup.first_fold + rules.hand_size,
            max_chance_outcomes=max(len(deck), len(deck.die) + 1),
            num_players=players,
            min_utility=-1 / (players - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(rounds * max(MAX_ROUND_TURNS, len(deck) + 1), _LONGEST_GAME),
        )
        super().__init__(GAME_TYPE, info, to_parameters(deck, rules, players))

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielGame, (self.get_parameters(),)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def make_py_observer(
        self, iig_obs_type: Any = None, params: Any = None
    ) -> HistoryObserver | TableObserver:
        if isinstance(iig_obs_type, dict):  # OpenSpiel's C++ leaves out a type that it lacks.
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        is_one_seat = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if params or not (kind.public_info and is_one_seat):
            raise input_error(
                "openspiel.bad_observer",
                "cardsim's observers show all that one seat sees, and take no parameters. Ask for "
                "public_info=True and private_info=SINGLE_PLAYER.",
            )
        return HistoryObserver() if kind.perfect_recall else TableObserver(self.start)

    def imagine(self, evidence: Sightings, seed: int) -> "SpielState":
        """A state that agrees with what one seat saw, played from the start with a random deal."""
        hidden_cards = name_hidden_cards(evidence, random.Random(seed))
        state = self.new_initial_state()
        for index, event in enumerate(evidence.events):
            if event[0] != "win":
                named = [*event[:2], hidden_cards[index]] if index in hidden_cards else event
                state.apply_action(state.position.action_of(named))
        return state


@functools.lru_cache(maxsize=4)
def _evidence_in(setup: GameSetup, seen_log: tuple[int, ...]) -> Sightings:
    """A search resamples one information state many times."""
    return Sightings(setup, events.decode(seen_log))


class SpielState(pyspiel.State):  # type: ignore[misc]
    """A forced move is a node like any other: skipping it would tell rivals that it was forced."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        # Shared until the first action, since every clone starts as a new state.
        self.position = game.start
        self._player = _CHANCE

    def __reduce__(self) -> tuple[Any, ...]:
        return _after, (self.get_game(), self.history())

    def __str__(self) -> str:
        return log_text(self.position.log.tolist()).lstrip()

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def _legal_actions(self, player: int) -> list[int]:
        return self.position.actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        outcomes = self.position.actions()
        return [(outcome, 1 / len(outcomes)) for outcome in outcomes]

    def _apply_action(self, action: int) -> None:
        position = self.position = self.position if self.move_number() else self.position.copy()
        if not position.take(action):
            raise input_error(
                "openspiel.illegal_action",
                "The action {action} is not legal here. Choose one of [{legal}].",
                action=action,
                legal=position.actions(),
            )
        mover = position.mover
        self._player = mover if mover is not None else _TERMINAL if position.over else _CHANCE

    def _action_to_string(self, player: int, action: int) -> str:
        if player != self._player or action not in self.position.actions():
            return f"action {action}"
        kind, *details = self.position.event_of(action)
        if kind == "lay":
            return f"lay {'+'.join(map(str, details[1]))}"
        return "pass" if kind == "pass" else f"{kind} {details[-1]}"

    def returns(self) -> list[float]:
        """The win share, moved and scaled so that an even share is 0 and a sole win is 1."""
        winners = self.position.winners
        players = self.position.setup.players
        if not winners:
            return [0.0] * players
        return [
            (players * (seat in winners) / len(winners) - 1) / (players - 1)
            for seat in range(players)
        ]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """It depends only on what the player has seen, and on one number from the sampler."""
        seat = whole_number(Message("The player"), player, 0, self.num_players() - 1)
        game: SpielGame = self.get_game()
        evidence = _evidence_in(game.start.setup, self.position.log_seen_by(seat))
        return game.imagine(evidence, int(sampler() * FRACTION_STEPS))


def _after(game: SpielGame, history: Sequence[int]) -> SpielState:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


pyspiel.register_game(GAME_TYPE, SpielGame)
