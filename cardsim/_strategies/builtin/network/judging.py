"""Judging a game between rounds, with every hand in sight: in training, and in sampled worlds."""

import math

from cardsim._engine.compiling.bits import count
from cardsim._engine.compiling.floats import (
    added_up,
    exp,
    larger,
    load,
    put,
    repeated,
    smaller,
    store,
)
from cardsim._engine.compiling.jit import compiled
from cardsim._engine.compiling.structs import Array, never_inline
from cardsim._engine.scalar import rounds
from cardsim._engine.scalar.state import OVER, State, drawable, pile, score, stock
from cardsim._strategies.builtin.network.features import (
    clock_of,
    corrected,
    describe_game,
    rough_odds,
    strongest_rival,
    swing_of,
)
from cardsim._strategies.builtin.network.hands import describe_cards
from cardsim._strategies.builtin.network.layers import OUTLOOK, output, take_common, take_option
from cardsim._strategies.builtin.network.mind import ELEMENTS, Mind
from cardsim._strategies.builtin.network.tables import FACES, squashed

# The judge is told which of the first few rivals of a pool it faces. The network itself is none.
KINDS, ITSELF = 5, -1
CARDS = 10.0  # The unit in which it gives a change of lead.
_CARD_IN_FULL_GAME = 0.01


@compiled
def lead_of(state: State, seat: int) -> int:
    return score(state, seat) - score(state, strongest_rival(state, seat))


@compiled
def judge(mind: Mind, state: State, seat: int, kind: int) -> tuple[float, float]:
    """The seat's chance of winning, and the lead that it can expect.

    The features are left in `mind.common`.
    """
    never_inline()
    if state.step == OVER:
        winners = rounds.winners(state)
        return (winners >> seat & 1) / max(1, count(winners)), float(lead_of(state, seat))
    _describe_outlook(mind, state, seat, kind)
    take_common(mind.judge, mind.units, mind.common, 0)
    take_option(mind.judge, mind.units, mind.common, 0, OUTLOOK)
    chance = corrected(rough_odds(state, seat), output(mind.judge, mind.units, 0))
    return chance, lead_of(state, seat) + CARDS * output(mind.judge, mind.units, 1)


@compiled
def merit(state: State, chance: float, lead: float, card_worth: float) -> float:
    """In points. The lead tells moves apart where the game is as good as won or lost."""
    return 100 * (chance + lead * (_CARD_IN_FULL_GAME if state.setup.mode_full else card_worth))


@compiled
def _count_draws(mind: Mind, state: State, seat: int) -> float:
    """Fill `mind.supply` from where the seat draws. Returns how good those cards are."""
    never_inline()
    bag, size, worth = (
        pile(state, seat) if state.own_piles else stock(state),
        drawable(state, seat),
        0.0,
    )
    store(mind.supply, repeated(0.0, ELEMENTS))
    for index in range(size):
        mind.supply[state.setup.elements[bag[index]] & ELEMENTS - 1] += 1
        worth += mind.tables.cards[bag[index]].worth - mind.tables.mean_worth
    store(mind.supply, load(mind.supply, ELEMENTS) * (1 / max(1, size)))
    return 8 * worth / (size + 2)


@compiled
def _describe_outlook(mind: Mind, state: State, seat: int, kind: int) -> None:
    setup, rival, lead = state.setup, strongest_rival(state, seat), lead_of(state, seat)
    players, slots, clock = setup.players, setup.hand_size, clock_of(state)
    own_draws = their_draws = _count_draws(mind, state, seat)
    row: Array[float] = describe_cards(
        mind, state.hands[seat], state.hands[seat].slots, slots, mind.common
    )
    own_sets = load(mind.best_sets, FACES)
    if state.own_piles:
        their_draws = _count_draws(mind, state, rival)
    row = describe_cards(mind, state.hands[rival], state.hands[rival].slots, slots, row)
    ahead, shares = own_sets - load(mind.best_sets, FACES), load(mind.tables.face_shares, FACES)
    edge, wins = (
        added_up(ahead * shares),
        added_up(smaller(larger(ahead * 3.0, -1.0), 1.0) * shares),
    )
    draws = together = before = 0
    for offset in range(players):
        other = (state.leader + offset) % players
        before = draws if other == seat else before
        draws += slots - state.players[other].held
        together += score(state, other) * (other != seat)
    mine, theirs = slots - state.players[seat].held, slots - state.players[rival].held
    leads, left, swing = state.leader == seat, clock - draws, swing_of(clock)
    ending, is_last = exp(-clock / (2.0 * players)), 1.0 * (left <= 1)
    alone, shut_out = leads and clock <= mine, clock <= before

    row = put(row, (1, squashed(lead * swing / 2), squashed(lead / 10), lead / setup.cards))
    row = put(row, (squashed(lead / 2) * ending, squashed(lead / 5) * ending, ending, 2 * swing))
    row = put(row, (math.sqrt(min(2.0, clock / 50)), leads, state.leader == rival, alone, shut_out))
    row = put(row, (left <= 0, left == 1, left == 2, left == 3, left == 4, left == 5, left == 6))
    row = put(row, (left == 7, squashed(left / 4), is_last * squashed(lead / 3), is_last * edge))
    row = put(row, (alone * squashed(lead + 2.0), shut_out * squashed(lead - 2.0), is_last * wins))
    row = put(
        row, (5 * edge * swing, 5 * wins * swing, (theirs - mine) * swing, (6 * leads - 3) * swing)
    )
    row = put(
        row, (own_draws, their_draws, (score(state, rival) - together / (players - 1)) * swing)
    )
    row = put(row, ((seat - state.leader) % players / players, draws / (slots * players)))
    own_few, their_few = 3 / (3 + drawable(state, seat)), 3 / (3 + drawable(state, rival))
    row = put(row, (own_few, their_few, squashed(min(0, left) / 3)))
    row = put(row, (kind == 0, kind == 1, kind == 2, kind == 3, kind >= KINDS - 1))
    describe_game(mind.tables, state, row)
