"""Weighing moves with the networks, playing a round out by them, and judging the game after it."""

import math

from cardsim._engine import (
    MAX_ROUND_TURNS,
    OVER,
    ROLL,
    Ints,
    Reals,
    State,
    Stream,
    added_up,
    as_int64s,
    call,
    compiled,
    drawable,
    exp,
    forced_move,
    fraction,
    is_legal,
    larger,
    legal_move,
    load,
    never_inline,
    put,
    repeated,
    smaller,
    store,
)
from cardsim._engine.scalar import chance, rounds

from ..heuristics import greedy_move
from .features import (
    clock_of,
    corrected,
    describe_game,
    describe_move,
    describe_position,
    lead_of,
    lead_over_the_rest,
    rough_odds,
    strongest_rival,
    swing_of,
)
from .hands import describe_cards
from .layers import (
    ELEMENTS,
    FACES,
    KEPT,
    MOVE,
    OUTLOOK,
    POSITION,
    Workspace,
    output,
    squashed,
    take_common,
    take_option,
)
from .notes import Notes, catch_up

# Who plays a seat when a round is played out. Any other number is a compiled strategy's memory.
NETWORK = 0
GREEDY = 1
# No round logs more events than this, beside its tie-break draws.
ROUND_EVENTS = 2 * MAX_ROUND_TURNS


@compiled
def features_of(work: Workspace, state: State, index: int) -> Reals:
    """Of a move that has been weighed."""
    return work.rest + (state.setup.first_fold * KEPT + index * MOVE)


@compiled
def weigh_moves(work: Workspace, notes: Notes, state: State) -> int:
    """List and score the legal moves in `work`. Returns the index of the best."""
    never_inline()
    catch_up(notes, work.tables, state)
    describe_position(work, notes, state)
    take_common(work.player, work.units, work.common, POSITION)
    best = 0
    work.move_count = state.offer.move_count
    for index in range(work.move_count):
        work.moves[index] = legal_move(state.offer, index)
        row = features_of(work, state, index)
        describe_move(work, notes, state, work.moves[index], row)
        take_option(work.player, work.units, row, POSITION, MOVE)
        work.scores[index] = output(work.player, work.units, 0)
        best = index if work.scores[index] > work.scores[best] else best
    return best


@compiled
def chance_after(work: Workspace, state: State, index: int) -> float:
    """The mover's chance of winning after a move that has been weighed."""
    take_common(work.chance, work.units, work.common, POSITION)
    take_option(work.chance, work.units, features_of(work, state, index), POSITION, MOVE)
    return corrected(rough_odds(work.tables, state, state.seat), output(work.chance, work.units, 0))


@compiled
def varied_choice(work: Workspace, best: int, temperature: float, stream: Stream) -> int:
    """A move that scores `temperature` less than another is chosen 1/e times as often."""
    never_inline()
    chosen = best
    total = 0.0
    for index in range(work.move_count if temperature > 0 else 0):
        weight = exp((work.scores[index] - work.scores[best]) / temperature)
        total += weight
        chosen = index if fraction(stream) * total < weight else chosen
    return chosen


@compiled
def next_move(work: Workspace, notes: Notes, state: State, player: int, temperature: float) -> int:
    if state.offer.move_count == 1:
        return forced_move(state.offer)
    chance.begin_decision(state)
    if player == GREEDY:
        return greedy_move(state)
    if player == NETWORK:
        best = weigh_moves(work, notes, state)
        return work.moves[varied_choice(work, best, temperature, state.decision_stream)]
    move = call(as_int64s(player)[0], as_int64s(player), state)
    if not is_legal(state.offer, move):
        raise ValueError("it chose a move that is not legal")
    return move


@compiled
def play_on(state: State, move: int) -> bool:
    """Make a move, and any draws that it leads to. Returns whether the round goes on."""
    never_inline()
    rounds.play(state, move)
    while chance.is_chance(state) and state.step != ROLL:
        chance.resolve(state, chance.random_outcome(state))
    return state.step != ROLL and state.step != OVER


@compiled
def finish_round(
    work: Workspace, notes: Notes, state: State, move: int, players: Ints, temperature: float
) -> None:
    never_inline()
    while play_on(state, move):
        move = next_move(work, notes, state, players[state.seat], temperature)


# Judging a game between rounds, with every hand in sight: in training, and in sampled worlds.

# The judge is told which of the first few rivals of a pool it faces. The network itself is none.
KINDS = 5
ITSELF = -1
CARDS = 10.0  # The unit in which it gives a change of lead.
_CARD_IN_FULL_GAME = 0.01


@compiled
def judge(work: Workspace, state: State, seat: int, kind: int) -> tuple[float, float]:
    """The seat's chance of winning, and the lead that it can expect.

    The features are left in `work.common`.
    """
    never_inline()
    if state.step == OVER:
        return rounds.win_share(state, seat), float(lead_of(state, seat))
    _describe_outlook(work, state, seat, kind)
    take_common(work.judge, work.units, work.common, 0)
    take_option(work.judge, work.units, work.common, 0, OUTLOOK)
    chance = corrected(rough_odds(work.tables, state, seat), output(work.judge, work.units, 0))
    return chance, lead_of(state, seat) + CARDS * output(work.judge, work.units, 1)


@compiled
def merit(state: State, chance: float, lead: float, card_worth: float) -> float:
    """In points. The lead tells moves apart where the game is as good as won or lost."""
    return 100 * (chance + lead * (_CARD_IN_FULL_GAME if state.setup.mode_full else card_worth))


@compiled
def _count_draws(work: Workspace, state: State, seat: int) -> float:
    """Fill `work.supply` from where the seat draws. Returns how good those cards are."""
    never_inline()
    bag = chance.source(state, seat)
    size = drawable(state, seat)
    worth = 0.0
    store(work.supply, repeated(0.0, ELEMENTS))
    for index in range(size):
        work.supply[state.setup.elements[bag[index]] & ELEMENTS - 1] += 1
        worth += work.tables.cards[bag[index]].worth - work.tables.mean_worth
    store(work.supply, load(work.supply, ELEMENTS) * (1 / max(1, size)))
    return 8 * worth / (size + 2)


@compiled
def _describe_outlook(work: Workspace, state: State, seat: int, kind: int) -> None:
    setup = state.setup
    rival = strongest_rival(state, seat)
    lead = lead_of(state, seat)
    players = setup.players
    slots = setup.hand_size
    clock = clock_of(state)
    own_draws = their_draws = _count_draws(work, state, seat)
    row = describe_cards(work, state.hands[seat], state.hands[seat].slots, slots, work.common)
    own_sets = load(work.best_sets, FACES)
    if state.own_piles:
        their_draws = _count_draws(work, state, rival)
    row = describe_cards(work, state.hands[rival], state.hands[rival].slots, slots, row)
    ahead = own_sets - load(work.best_sets, FACES)
    shares = load(work.tables.face_shares, FACES)
    edge = added_up(ahead * shares)
    wins = added_up(smaller(larger(ahead * 3.0, -1.0), 1.0) * shares)
    draws = before = 0
    for offset in range(players):
        drawer = (state.leader + offset) % players
        before = draws if drawer == seat else before
        draws += slots - state.players[drawer].held
    mine = slots - state.players[seat].held
    theirs = slots - state.players[rival].held
    leads = state.leader == seat
    left = clock - draws
    swing = swing_of(clock)
    ending = exp(-clock / (2.0 * players))
    is_last = 1.0 * (left <= 1)
    alone = leads and clock <= mine
    shut_out = clock <= before

    row = put(
        row,
        (
            1,
            squashed(lead * swing / 2),
            squashed(lead / 10),
            lead / setup.cards,
            squashed(lead / 2) * ending,
            squashed(lead / 5) * ending,
            ending,
            2 * swing,
            math.sqrt(min(2.0, clock / 50)),
            leads,
            state.leader == rival,
            alone,
            shut_out,
            left <= 0,
            left == 1,
            left == 2,
            left == 3,
            left == 4,
            left == 5,
            left == 6,
            left == 7,
            squashed(left / 4),
            is_last * squashed(lead / 3),
            is_last * edge,
            alone * squashed(lead + 2.0),
            shut_out * squashed(lead - 2.0),
            is_last * wins,
        ),
    )
    own_few = 3 / (3 + drawable(state, seat))
    their_few = 3 / (3 + drawable(state, rival))
    row = put(
        row,
        (
            5 * edge * swing,
            5 * wins * swing,
            (theirs - mine) * swing,
            (6 * leads - 3) * swing,
            own_draws,
            their_draws,
            lead_over_the_rest(state, seat) * swing,
            (seat - state.leader) % players / players,
            draws / (slots * players),
            own_few,
            their_few,
            squashed(min(0, left) / 3),
            kind == 0,
            kind == 1,
            kind == 2,
            kind == 3,
            kind >= KINDS - 1,
        ),
    )
    describe_game(work.tables, state, row)
