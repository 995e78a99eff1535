"""The seeded driver: it advances each game until it ends or needs something from Python."""

from cardsim._game import DEALS, MAX_HAND_SIZE, MAX_PLAYERS, SEATINGS, STRATEGIES

from ..compiling import (
    CACHE_LINE,
    Array,
    Int8s,
    Int16s,
    Ints,
    Kernel,
    Struct,
    UInt16s,
    address_of,
    as_int64s,
    call,
    compiled,
    copy_bytes,
    count,
    elsewhere,
    inline,
    lowest,
    never_inline,
    prefetch,
    slots_of,
)
from . import chance, rounds
from .details import keeps_details, note_standing, start_details
from .knowledge import CLUE_COLUMNS, PLACES, Observation, is_watched, look, recall
from .legal import forced_move, is_legal, legal_move, situation_of, sum_of
from .state import (
    OVER,
    PASS,
    STATE_SIZE,
    Setup,
    State,
    Watch,
    as_card_stats,
    as_details,
    as_state,
    as_watch,
    score,
)
from .streams import Stream, below, branch

# What a slot is doing. Python deals with WAITING and what follows it.
IDLE, PLAYING, ANSWERED, WAITING, LOG_FULL, MOVES_FULL, LOGGED, ILLEGAL, SIGNALLED = range(9)
IN_PYTHON = -1
MOVE_BITS = 16
# Between two turns come at most a deck's worth of tie-break draws, and then this many events.
LOG_MARGIN = 128
_FETCHED_BAG_BYTES = 320
_FETCHED_KNOWLEDGE_BYTES = 384


class Outcome(Struct):
    """How one game went."""

    rounds: int
    tied_rounds: int
    turns: int
    decisions: int
    winners: int  # A set of seats.
    scores: Int16s = inline(MAX_PLAYERS)
    seating: Int8s = inline(MAX_PLAYERS)  # By seat: the place in the line-up.


class Slot(Struct):
    """Room for one game at a time."""

    status: int
    game: int
    mover: int  # The place in the line-up of the strategy that was last asked.
    move: int  # And its answer.
    state: State = elsewhere(State)
    watch: Watch = elsewhere(Watch)
    memory: int  # The address of the compiled strategies' memory for this game.
    stream: Stream
    seating: Ints = inline(MAX_PLAYERS)


class BaseJob(Struct):
    """What the drivers of both engines are told: the games to play, and where records go."""

    setup: Setup = elsewhere(Setup)
    seed: int
    first_game: int
    rotates: int
    deals_per_order: int
    games_per_deal: int
    outcomes: Array[Outcome]  # Null in a run without end.
    details: int  # The address of a zeroed `Details` for each game, or 0.
    details_size: int
    game_stats: int  # The address of a `CardStats` for each game, or 0.
    card_stats_size: int
    move_count: int
    move_capacity: int  # 0 if moves are not kept.


class Job(BaseJob):
    """Games `first_game` to `end_game` - 1 of a run. Sets of strategies are bits."""

    next_game: int
    end_game: int
    keeps_logs: int  # If set, a finished game waits as LOGGED for Python to read its log.
    asks_forced_moves: int  # If set, a turn with one legal move is put to the strategy too.
    counting: int
    remembering: int
    signal: Ints  # Another thread sets [0] to pause the games.
    # Each decision, as `game - first_game << MOVE_BITS | move`, unless the capacity is 0.
    moves: Ints
    slots: Array[Slot]
    slot_count: int
    current_slot: int  # Tells where an exception came from.
    fresh_memory: int  # The address of what `Slot.memory` holds when a game starts.
    memory_size: int
    # Where each strategy's part of the memory starts, or IN_PYTHON. It starts with its function.
    offsets: Ints = inline(MAX_PLAYERS + 1)
    # The set of situations in which a strategy after the line-up's last plays for its first.
    stand_in: int
    # If given, each decision is still asked and stored, but the script's move is the one made.
    script: UInt16s
    script_starts: Ints  # For each game, and then the end.
    # Null, or memory that starts with a function of itself and the slot.
    starter: Ints  # It sets up a new game.
    logger: Ints  # It sees every turn, and the game's end.


@Kernel
def play_games(job: Job) -> int:
    """Advance every slot as far as it can go. Returns how many now need Python."""
    paused = 0
    for index in range(job.slot_count):
        job.current_slot = index
        slot = job.slots[index]
        if index + 1 < job.slot_count:
            _fetch_ahead(job.slots[index + 1].state, job.slots[index + 1].watch)
        while slot.status < WAITING:
            if slot.status == IDLE:
                if job.next_game == job.end_game:
                    break
                start_game(job, slot)
            slot.status = _advance(job, slot)
        paused += slot.status != IDLE
    return paused


@compiled
def _fetch_ahead(state: State, watch: Watch) -> None:
    """Thousands of games do not fit in the fast cache, and waiting for each costs a third more."""
    for offset in range(0, STATE_SIZE + _FETCHED_BAG_BYTES, CACHE_LINE):
        prefetch(address_of(state) + offset)
    if address_of(watch):
        prefetch(address_of(watch))
        for offset in range(0, _FETCHED_KNOWLEDGE_BYTES, CACHE_LINE):
            prefetch(address_of(watch.knowledge) + offset)


@compiled
def start_game(job: Job, slot: Slot) -> None:
    never_inline()
    slot.game = job.next_game
    slot.status = PLAYING
    job.next_game += 1
    seat_players(job, slot.game, slot.seating, slot.stream)
    if address_of(slot.watch):
        watch = slot.watch
        watch.counting = watch.remembering = 0
        for seat in range(job.setup.players):
            watch.counting |= (job.counting >> slot.seating[seat] & 1) << seat
            watch.remembering |= (job.remembering >> slot.seating[seat] & 1) << seat
    rounds.new_game(slot.state, job.setup, slot.watch)
    deal_key, strategies_key = game_keys(job.seed, slot.game, job.games_per_deal)
    chance.seed_streams(slot.state, deal_key, strategies_key)
    _call_hook(job.starter, slot)
    index = slot.game - job.first_game
    start_details(slot.state, as_details(job.details + index * job.details_size))
    slot.state.card_stats = as_card_stats(job.game_stats + index * job.card_stats_size)
    copy_bytes(slot.memory, job.fresh_memory, job.memory_size)


@compiled
def _call_hook(hook: Ints, slot: Slot) -> None:
    if address_of(hook):
        call(hook[0], hook, slot)


@compiled
def game_keys(seed: int, game: int, games_per_deal: int) -> tuple[int, int]:
    """For the deal, which its games share, and for the strategies of this game."""
    deal_key = branch(branch(seed, DEALS), game // games_per_deal)
    return deal_key, branch(branch(seed, STRATEGIES), game)


@compiled
def seat_players(job: BaseJob, game: int, seating: Ints, stream: Stream) -> None:
    """A few deals share a random order round the table, which is moved on a seat each game."""
    players = job.setup.players
    if not job.rotates:
        for seat in range(players):
            seating[seat] = seat
        return
    cycle, shift = divmod(game, players)
    stream.counter = branch(branch(job.seed, SEATINGS), cycle // max(1, job.deals_per_order))
    for entry in range(players):
        position = below(stream, entry + 1) if job.deals_per_order else entry
        seating[(entry + shift) % players] = seating[(position + shift) % players]
        seating[(position + shift) % players] = entry


@compiled
def _advance(job: Job, slot: Slot) -> int:
    state = slot.state
    while True:
        chance.take_steps(state)
        if state.step == OVER:
            _call_hook(job.logger, slot)
            if address_of(job.outcomes):
                store_outcome(job, slot)
            return LOGGED if job.keeps_logs else IDLE
        if job.signal[0] and slot.status != ANSWERED:
            return SIGNALLED
        if is_watched(state) and log_is_nearly_full(state):
            return LOG_FULL

        if state.offer.move_count == 1 and not job.asks_forced_moves:
            move = forced_move(state.offer)
        else:
            if slot.status == ANSWERED:
                slot.status = PLAYING
            else:
                # Every slot may yet bring an answer that must be stored.
                if 0 < job.move_capacity <= job.move_count + job.slot_count:
                    return MOVES_FULL
                chance.begin_decision(state)
                slot.mover = slot.seating[state.seat]
                if job.stand_in and slot.mover == 0 and job.stand_in >> situation_of(state) & 1:
                    slot.mover = job.setup.players
                if job.offsets[slot.mover] == IN_PYTHON:
                    return WAITING
                memory = as_int64s(slot.memory + job.offsets[slot.mover])
                slot.move = call(memory[0], memory, state)
            move = slot.move
            if not is_legal(state.offer, move):
                return ILLEGAL
            if job.move_capacity:
                job.moves[job.move_count] = slot.game - job.first_game << MOVE_BITS | move
                job.move_count += 1
            if address_of(job.script):
                move = _scripted_move(job, slot)
        if address_of(job.logger):
            slot.move = move
            _call_hook(job.logger, slot)
        rounds.play(state, move)


@compiled
def _scripted_move(job: Job, slot: Slot) -> int:
    never_inline()
    starts = job.script_starts + (slot.game - job.first_game)
    index = starts[0] + slot.state.decisions
    if index >= starts[1] or not is_legal(slot.state.offer, job.script[index]):
        raise ValueError("the stored moves are not those of this game")
    return job.script[index]


@compiled
def log_is_nearly_full(state: State) -> bool:
    watch = state.watch
    return 0 < watch.log_capacity < watch.log_size + state.setup.cards + LOG_MARGIN


@compiled
def store_outcome(job: Job, slot: Slot) -> None:
    state = slot.state
    outcome = job.outcomes[slot.game - job.first_game]
    if keeps_details(state):
        note_standing(state)  # The stock's last card can still change the lead.
    outcome.rounds = state.rounds
    outcome.tied_rounds = state.tied_rounds
    outcome.turns = state.turns
    outcome.decisions = state.decisions
    outcome.winners = rounds.winners(state)
    for seat in range(job.setup.players):
        outcome.scores[seat] = score(state, seat)
        outcome.seating[seat] = slot.seating[seat]


@Kernel
def look_at_games(
    states: Ints,
    count: int,
    observations: Array[Observation],
    places: Ints,
    clues: Ints,
) -> None:
    """Copy out the views of the states at these addresses; knowledge too, unless `places` is 0."""
    for row in range(count):
        state = as_state(states[row])
        if row + 1 < count:
            _fetch_ahead(as_state(states[row + 1]), as_watch(0))
        look(state, observations[row])
        if address_of(places):
            setup = state.setup
            clues_per_row = setup.players * setup.hand_size * CLUE_COLUMNS
            recall(
                state,
                places + row * setup.card_words * PLACES,
                clues + row * clues_per_row,
            )


@Kernel
def draw_numbers(streams: Array[Stream], limits: Ints, count: int) -> None:
    """Replace each limit by a number below it, from that row's stream."""
    for row in range(count):
        limits[row] = below(streams[row], limits[row])


# The logger that writes down every decision of some games, one game at a time.


class Decision(Struct):
    round: int
    seat: int
    situation: int
    face: int
    target: int
    best_total: int
    choices: int
    lead: int
    stock_size: int
    move: int
    total: int
    reserve: int
    won_round: int
    hand: Int16s = inline(MAX_HAND_SIZE)


class Logger(Struct):
    function: int
    rows: Array[Decision]
    count: int
    settled: int  # The rows whose round is over.
    round: int


@Kernel
def note_turn(logger: Logger, slot: Slot) -> None:
    state = slot.state
    # Every round has a turn, so the leader is still the winner of the last round seen.
    if state.step == OVER or state.rounds != logger.round:
        for index in range(logger.settled, logger.count):
            logger.rows[index].won_round = logger.rows[index].seat == state.leader
        logger.settled = logger.count
        logger.round = state.rounds
    if state.step != OVER and state.offer.move_count > 1:
        _describe(logger.rows[logger.count], state, slot.move)
        logger.count += 1


@compiled
def _describe(row: Decision, state: State, move: int) -> None:
    seat = state.seat
    setup = state.setup
    offer = state.offer
    hand = state.hands[seat]
    player = state.players[seat]
    row.round, row.seat, row.situation = state.rounds, seat, situation_of(state)
    row.face = state.face
    row.target = state.target
    row.stock_size = state.stock_size
    row.choices = offer.move_count
    row.move = move
    copy_bytes(row.hand, hand.cards, 2 * MAX_HAND_SIZE)

    row.lead = setup.cards
    for rival in range(setup.players):
        if rival != seat:
            row.lead = min(row.lead, score(state, seat) - score(state, rival))
    for index in range(offer.move_count):
        option = legal_move(offer, index)
        total = player.total + sum_of(offer, option if option < setup.first_fold else PASS)
        row.best_total = total if index == 0 else max(row.best_total, total)
        row.total = total if option == move else row.total
    if move < setup.first_fold:
        element = player.element if move == PASS else hand.elements[lowest(move)]
        row.reserve = count(slots_of(hand.elements, element) & hand.slots & ~move)
