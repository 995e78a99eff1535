"""Where each part of an observation lies. docs/integrations.md says what the parts mean."""

import math

import numpy as np

from cardsim._engine.compiling.structs import Array, Struct, array_elsewhere
from cardsim._game.deck import Deck
from cardsim._game.rules import Rules

# Trained policies depend on every entry's place and meaning. Any change to either moves this.
OBSERVATION_VERSION = 1


def parts(deck: Deck, rules: Rules, players: int) -> dict[str, slice]:
    slots, faces, elements, cards = rules.hand_size, len(deck.die), len(deck.elements), len(deck)
    shapes = {
        "face": (faces,),
        "opens": (),
        "own_piles": (),
        "target": (),
        "stock_size": (),
        "pot_size": (),
        "leader": (players,),
        "to_move": (players,),
        "in_round": (players,),
        "unmoved": (players,),
        "passed": (players,),
        "totals": (players,),
        "hand_sizes": (players,),
        "pile_sizes": (players,),
        "laid_elements": (players, elements),
        "held": (slots,),
        "values": (slots,),
        "values_by_face": (slots, faces),
        "elements": (slots, elements),
        "face_up": (cards,),
        "maybe_in_stock": (cards,),
        "maybe_in_hand": (players, cards),
        "maybe_in_pile": (players, cards),
    }
    found, start = {}, 0
    for name, shape in shapes.items():
        found[name] = slice(start, start + math.prod(shape))
        start = found[name].stop
    return found


class Starts(Struct):
    """Where each part starts, for compiled code."""

    face: int
    opens: int
    own_piles: int
    target: int
    stock_size: int
    pot_size: int
    leader: int
    to_move: int
    in_round: int
    unmoved: int
    passed: int
    totals: int
    hand_sizes: int
    pile_sizes: int
    laid_elements: int
    held: int
    values: int
    values_by_face: int
    elements: int
    face_up: int
    maybe_in_stock: int
    maybe_in_hand: int
    maybe_in_pile: int


class Layout(Struct):
    """All that is needed to write the observations of one table."""

    size: int
    moves: int
    players: int
    slots: int
    faces: int
    elements: int
    cards: int
    starts: Starts
    values: Array[float] = array_elsewhere(np.float32)  # [cards, faces], from -1 to 1.
    total_units: Array[float] = array_elsewhere(np.float64)  # By face: the total that reads 1.
    # [256, 8]: the bits of each byte, as an observation and as a mask holds them.
    byte_floats: Array[float] = array_elsewhere(np.float32)
    byte_flags: Array[int] = array_elsewhere(np.int8)
