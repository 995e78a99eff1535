"""Games in which the network tries out its moves, and what they teach.

At each decision the plausible moves are each played to the end of the round, on the same deal,
and the judge says how they turned out. Then one of them is really made.
"""

import math

from cardsim._engine import (
    OVER,
    Array,
    Float32s,
    Ints,
    Kernel,
    Setup,
    State,
    Stream,
    Struct,
    Watch,
    address_of,
    below,
    compiled,
    copy_bytes,
    elsewhere,
    exp,
    fill_bytes,
    fraction,
    game_keys,
    inline,
    never_inline,
)
from cardsim._engine.scalar import chance, rounds
from cardsim._game import MAX_PLAYERS
from cardsim._strategies import (
    CARDS,
    HAND,
    ITSELF,
    MOVE,
    NETWORK,
    OUTLOOK,
    POSITION,
    RIVAL,
    ROUND_EVENTS,
    Notes,
    Workspace,
    begin_guessing,
    describe_guess,
    guess_hand,
    judge,
    lead_of,
    merit,
    rough_odds,
    workspace_at,
)
from cardsim._strategies.builtin.network import playing

HANDS = 4  # The reader has to pick the true hand from this many.
MOST_TRIALS = 8  # For one decision.
_READ_SHARE = 0.3  # Of the decisions.


class Decision(Struct):
    features: Float32s = inline(POSITION)
    trials: int
    odds: float
    is_self_play: int


class Trial(Struct):
    features: Float32s = inline(MOVE)
    move: int
    chance: float
    merit: float


class Outlook(Struct):
    """A game between rounds. `chance` and `gain` are the judge's, until hindsight corrects them."""

    features: Float32s = inline(OUTLOOK)
    seat: int
    odds: float
    lead: int
    chance: float
    gain: float  # The change of lead to come, in units of CARDS.


class Reading(Struct):
    features: Float32s = inline(RIVAL)
    hands: Float32s = inline(HANDS * HAND)  # The true one first.


class Rival(Struct):
    memory: int  # The address of what it starts a game with.
    size: int
    counts_cards: int


class Practice(Struct):
    """Some games at one table. They stop early if any kind of lesson might overflow `capacity`."""

    setup: Setup = elsewhere(Setup)
    rivals: Array[Rival]
    kinds: Ints  # By game: the rival, or ITSELF.
    games: int
    seed: int
    most_rounds: int
    temperature: float
    card_worth: float
    hindsight: float  # How much of a round's correction reaches the round before: TD's lambda.
    patience: float  # What a card gained a round later is worth.
    stop: Ints  # Another thread sets [0].
    # The addresses for a `Workspace`.
    memory: int
    tables: int
    weights: int
    # One block holds the state, watch, notes and seats, so that a trial is undone by one copy.
    state: State = elsewhere(State)
    watch: Watch = elsewhere(Watch)
    notes: Notes = elsewhere(Notes)
    seats: int
    seat_size: int
    block_size: int
    saved: int
    # The lessons, and how many there are of each kind.
    capacity: int
    decisions: Array[Decision]
    trials: Array[Trial]
    outlooks: Array[Outlook]
    readings: Array[Reading]
    decisions_count: int
    trials_count: int
    outlooks_count: int
    readings_count: int
    # The game in play.
    kind: int
    players: Ints = inline(MAX_PLAYERS)
    stream: Stream


@Kernel
def play(practice: Practice) -> None:
    work = workspace_at(practice.memory, practice.tables, practice.weights)
    state = practice.state
    for game in range(practice.games):
        _start_game(practice, game)
        first = practice.outlooks_count
        while state.step != OVER and state.rounds < practice.most_rounds and _may_go_on(practice):
            _note_outlooks(practice, work)
            _play_round(practice, work)
        for seat in range(practice.setup.players):
            if practice.players[seat] == NETWORK:
                _look_back(practice, work, seat, first)


@compiled
def _may_go_on(practice: Practice) -> bool:
    watch = practice.watch
    has_log = watch.log_size + 2 * (ROUND_EVENTS + practice.setup.cards) < watch.log_capacity
    most = max(practice.trials_count, practice.outlooks_count, practice.readings_count)
    return (
        has_log and most + ROUND_EVENTS * MOST_TRIALS < practice.capacity and not practice.stop[0]
    )


@compiled
def _start_game(practice: Practice, game: int) -> None:
    never_inline()
    setup = practice.setup
    watch = practice.watch
    kind = practice.kinds[game]
    practice.kind = kind
    watch.counting = 0
    watch.remembering = -1
    fill_bytes(practice.notes, 0, practice.seats - address_of(practice.notes))
    deal_key, strategies_key = game_keys(practice.seed, game, 1)
    practice.stream.counter = strategies_key
    learner = below(practice.stream, setup.players)
    for seat in range(setup.players):
        practice.players[seat] = NETWORK
        if kind != ITSELF and seat != learner:
            rival = practice.rivals[kind]
            memory = practice.seats + seat * practice.seat_size
            copy_bytes(memory, rival.memory, rival.size)
            practice.players[seat] = memory
            watch.counting |= rival.counts_cards << seat
    rounds.new_game(practice.state, setup, watch)
    chance.seed_streams(practice.state, deal_key, strategies_key)


@compiled
def _play_round(practice: Practice, work: Workspace) -> None:
    state = practice.state
    chance.take_steps(state)
    goes_on = state.step != OVER
    while goes_on:
        player = practice.players[state.seat]
        if player == NETWORK and state.offer.move_count > 1:
            move = _study(practice, work)
        else:
            move = playing.next_move(work, practice.notes, state, player, 0.0)
        goes_on = playing.play_on(state, move)


@compiled
def _study(practice: Practice, work: Workspace) -> int:
    """Try out the mover's plausible moves. Returns the one to make."""
    state = practice.state
    notes = practice.notes
    temperature = practice.temperature
    best = playing.weigh_moves(work, notes, state)
    move = work.moves[playing.varied_choice(work, best, temperature, practice.stream)]
    trials = practice.trials + practice.trials_count
    count = 0
    for offset in range(work.move_count):
        index = (best + offset) % work.move_count
        likelihood = exp((work.scores[index] - work.scores[best]) / temperature)
        if count < MOST_TRIALS and fraction(practice.stream) < 0.04 + 2 * math.sqrt(likelihood):
            copy_bytes(trials[count].features, playing.features_of(work, state, index), 4 * MOVE)
            trials[count].move = work.moves[index]
            count += 1
    if fraction(practice.stream) < _READ_SHARE:
        _note_reading(practice, work)
    if count > 1:
        decision = practice.decisions[practice.decisions_count]
        seat = state.seat
        copy_bytes(decision.features, work.common, 4 * POSITION)
        decision.trials, decision.odds = count, rough_odds(work.tables, state, seat)
        decision.is_self_play = practice.kind == ITSELF
        practice.decisions_count += 1
        practice.trials_count += count
        copy_bytes(practice.saved, state, practice.block_size)
        for index in range(count):
            trial = trials[index]
            playing.finish_round(work, notes, state, trial.move, practice.players, temperature / 2)
            trial.chance, lead = judge(work, state, seat, practice.kind)
            trial.merit = merit(state, trial.chance, lead, practice.card_worth)
            copy_bytes(state, practice.saved, practice.block_size)
    return move


@compiled
def _note_reading(practice: Practice, work: Workspace) -> None:
    state = practice.state
    notes = practice.notes
    seat = work.rival
    reading = practice.readings[practice.readings_count]
    begin_guessing(work, notes, state, seat, reading.features)
    describe_guess(work, notes, state, seat, state.hands[seat], reading.hands)
    for index in range(1, HANDS):
        if not guess_hand(work, state, seat, practice.stream):
            return
        describe_guess(work, notes, state, seat, work.guess, reading.hands + index * HAND)
    practice.readings_count += 1


@compiled
def _note_outlooks(practice: Practice, work: Workspace) -> None:
    state = practice.state
    for seat in range(practice.setup.players):
        if practice.players[seat] == NETWORK:
            outlook = practice.outlooks[practice.outlooks_count]
            outlook.chance, lead = judge(work, state, seat, practice.kind)
            outlook.seat, outlook.odds = seat, rough_odds(work.tables, state, seat)
            outlook.lead = lead_of(state, seat)
            outlook.gain = (lead - outlook.lead) / CARDS
            copy_bytes(outlook.features, work.common, 4 * OUTLOOK)
            practice.outlooks_count += 1


@compiled
def _look_back(practice: Practice, work: Workspace, seat: int, first: int) -> None:
    """Correct each of a game's outlooks by those after it, from the last to the first."""
    wins, lead = judge(work, practice.state, seat, practice.kind)
    kept = practice.hindsight
    later_lead = lead_of(practice.state, seat)
    gain = (lead - later_lead) / CARDS
    for index in range(practice.outlooks_count - 1, first - 1, -1):
        outlook = practice.outlooks[index]
        if outlook.seat == seat:
            gain = (later_lead - outlook.lead) / CARDS + practice.patience * gain
            outlook.chance, wins = wins, kept * wins + (1 - kept) * outlook.chance
            outlook.gain, gain = gain, kept * gain + (1 - kept) * outlook.gain
            later_lead = outlook.lead
