"""The records that hold a game, split by who may see them."""

from cardsim._game import MAX_HAND_SIZE, MAX_PLAYERS, Rules, switch_numbers

from ..compiling import (
    LOW_SLOTS,
    LOW_SUBSETS,
    Array,
    Int8s,
    Int16s,
    Int32s,
    Ints,
    Reals,
    Struct,
    UInt8s,
    compiled,
    copy_bytes,
    elsewhere,
    inline,
    pointer_to,
    struct_of,
)
from .streams import ReadyStream, Stream

NO_CARD = -1  # An empty slot, or a card that the viewer has not seen.
NO_ELEMENT = -1

# A move is a number: 0 passes, a set of slots lays their cards, and `first_fold + slot` folds.
PASS = 0
MOVE_WORDS = ((1 << MAX_HAND_SIZE) + MAX_HAND_SIZE + 63) // 64
# Every card of every hand is laid singly, and all the rivals pass after each.
MAX_ROUND_TURNS = MAX_PLAYERS * MAX_HAND_SIZE * MAX_PLAYERS + 8

# What a game waits for. All but TURN and OVER are chance steps.
ROLL, DRAW, TIEBREAK, LAST_CARD, TURN, OVER = range(6)

# An entry of `Public.round_log` is `seat + ROUND_LOG_SEATS * cards laid`; a fold has FOLD_ENTRY.
ROUND_LOG_SEATS = 8
FOLD_ENTRY = MAX_HAND_SIZE + 1

NOBODY = -1
DEEPEST_TIE = 4  # Longer tie-breaks are counted with this depth.
# The rounds after which it is noted who is in front: each of the first 16, then ever fewer.
CHECKPOINTS = (*range(1, 17), 20, *(size << shift for shift in range(9) for size in (24, 32)))


# A field for each number that `switch_numbers` gives, so a new switch needs no line here.
_Switches = struct_of("Switches", {}, switch_numbers(Rules()))


class Setup(_Switches):  # type: ignore[misc, valid-type]
    """The deck and the rules, shared by all games. Values are whole: scaled by `scale`."""

    players: int
    cards: int
    card_words: int  # How many 64-bit words a set of cards takes.
    faces: int
    scale: int
    state_size: int  # In bytes, with the bags.
    bag_size: int  # In cards.
    first_fold: int
    # Tables by card. Each has an entry at index NO_CARD, so an empty slot needs no test.
    values: Ints  # [faces, cards + 1]
    worths: Ints  # The sum over the die's faces.
    elements: Int16s
    new_stock: Int16s  # 0, 1, 2, ...
    attributes: Ints  # By face, from 0.


class Player(Struct):
    """What everyone can see of one seat."""

    total: int
    element: int  # Laid this round, or NO_ELEMENT.
    held: int
    pile_size: int


class Public(Struct):
    """What everyone at the table can see. Sets of seats are bits."""

    setup: Setup = elsewhere(Setup)
    values: Ints  # By card, for the face rolled.
    step: int
    seat: int  # Who moves or draws next.
    leader: int
    face: int  # From 1.
    target: int
    entrants: int  # In when the round began.
    in_round: int
    tiebreak_laps: int
    to_fill: int  # The slots that step 2 has yet to fill: a byte for each seat, the leader's first.
    to_draw: int  # In this lap of a tie-break.
    unmoved: int  # In, and still to move in the first lap.
    passed: int  # Since the last card was laid.
    own_piles: int  # 1 once the short game is over and the full game has begun.
    stock_size: int
    pot_size: int  # The pot is every card played this round.
    rounds: int
    tied_rounds: int
    turns: int
    round_turns: int
    players: Array[Player] = inline(MAX_PLAYERS)
    round_log: UInt8s = inline(MAX_ROUND_TURNS)


class Hand(Struct):
    """A card stays in its slot until it is played; a drawn card takes the lowest free slot."""

    slots: int  # The set of those in use.
    cards: Int16s = inline(MAX_HAND_SIZE)
    elements: Int16s = inline(MAX_HAND_SIZE)


class Offer(Struct):
    """The legal moves of the seat to move. The sums are only set if it has a card to play."""

    move_count: int
    lay_count: int
    legal: Ints = inline(MOVE_WORDS)  # A set of moves.
    low_sums: Ints = inline(LOW_SUBSETS)  # By subset of the first five slots.
    high_sums: Ints = inline(1 << (MAX_HAND_SIZE - LOW_SLOTS))  # And of the rest.


class Clue(Struct):
    """A forced fold: no set from the seat's first `drawn` cards still in hand reached `target`."""

    face: int
    target: int
    drawn: int


class Clues(Struct):
    """One seat's latest forced folds, in a ring. Each fold costs a card, so older ones are void."""

    drawn: int  # Cards that the seat has drawn into its hand in this game.
    count: int
    ring: Array[Clue] = inline(MAX_HAND_SIZE)


class Watch(Struct):
    """What is kept about a game's past, if anybody asked for it."""

    counting: int  # The seats whose knowledge is kept up to date.
    remembering: int  # The seats that may read the log.
    log: Int32s
    log_size: int
    log_capacity: int  # 0 if no log is kept.
    # A sampled world's log goes on from so many events of the real game, as one seat saw them.
    past: int  # The address of that game's `Watch`.
    past_size: int
    sampler: int
    clues: Array[Clues] = inline(MAX_PLAYERS)
    # [viewers, card_words, places]: for each viewer, the set of cards that may be at each place.
    knowledge: Ints = inline(0)


class Details(Struct):
    """How one game unfolded."""

    short_rounds: int
    last_round_alone: int  # 1 if only one player was in the short game's last round.
    lead_changes: int
    ties_by_turn_order: int
    ties_by_depth: Int32s = inline(DEEPEST_TIE + 1)  # By laps of tie-break draws.
    out_after: Int32s = inline(MAX_PLAYERS)  # The round; 0 if never eliminated.
    in_front: Int8s = inline(len(CHECKPOINTS))
    by_attribute: Int32s = inline(0)  # [attributes, 2]: rounds, and tied rounds.


class CardStats(Struct):
    """The part that the cards played in one game."""

    note: int  # The address of the function that fills this in.
    uses: Ints  # [cards, USES], shared by many games.
    units: Reals  # By attribute: what margins are counted in.
    opening: Int16s = inline(MAX_PLAYERS * MAX_HAND_SIZE)  # The first hands.
    # [attributes, 2]: rounds in which several players laid, and the sum of their margins.
    by_attribute: Ints = inline(0)


class State(Public):
    """A whole game. It holds no address of its own parts, so a copy of its bytes is a copy."""

    watch: Watch = elsewhere(Watch)  # Null if nothing is kept.
    details: Details = elsewhere(Details)  # Likewise.
    card_stats: CardStats = elsewhere(CardStats)  # Only ever kept along with the details.
    last_in_front: int
    next_checkpoint: int
    sampled: int  # 1 in a world that a strategy searches in.
    decisions: int  # Not public: whether a rival had a choice tells of its hand.
    hands: Array[Hand] = inline(MAX_PLAYERS)
    offer: Offer
    die_stream: ReadyStream
    stock_stream: ReadyStream
    pile_streams: Array[ReadyStream] = inline(MAX_PLAYERS)
    strategy_keys: Ints = inline(MAX_PLAYERS)
    decision_stream: Stream
    follows: int  # 1 if a variant's own code decides what comes after the laps.
    bonuses: Ints = inline(MAX_PLAYERS)  # By how much a variant's scores exceed the usual.
    seen_pot: Int16s = inline(MAX_PLAYERS * MAX_HAND_SIZE)  # Room for a view's use.
    # [2 + players, bag_size]: the pot, the stock and each pile. A draw takes a random member
    # of a bag, so nothing is ever shuffled.
    bags: Int16s = inline(0)


as_card_stats = pointer_to(CardStats)
as_details = pointer_to(Details)
as_state = pointer_to(State)
as_watch = pointer_to(Watch)

PUBLIC_SIZE = Public.dtype.itemsize
STATE_SIZE = State.dtype.itemsize
HAND_SIZE_IN_BYTES = Hand.dtype.itemsize
OFFER_SIZE = Offer.dtype.itemsize


@compiled
def pot(state: State) -> Ints:
    return state.bags


@compiled
def stock(state: State) -> Ints:
    return state.bags + state.setup.bag_size


@compiled
def pile(state: State, seat: int) -> Ints:
    return state.bags + (2 + seat) * state.setup.bag_size


@compiled
def add_to_pile(state: State, seat: int, card: int) -> None:
    pile(state, seat)[state.players[seat].pile_size] = card
    state.players[seat].pile_size += 1


@compiled
def clear_hand(hand: Hand) -> None:
    hand.slots = 0
    for slot in range(MAX_HAND_SIZE):
        hand.cards[slot] = NO_CARD
        hand.elements[slot] = NO_ELEMENT


@compiled
def values_on(setup: Setup, face: int) -> Ints:
    """By card. Faces count from 1."""
    return setup.values + (face - 1) * (setup.cards + 1)


@compiled
def drawable(state: State, seat: int) -> int:
    """How many cards there are where this seat draws from."""
    return state.players[seat].pile_size if state.own_piles else state.stock_size


@compiled
def score(state: State, seat: int) -> int:
    player = state.players[seat]
    hand_counts: int = state.setup.mode_full | state.setup.count_hands
    return player.pile_size + player.held * hand_counts


@compiled
def turn_at(state: State, index: int) -> tuple[int, int, bool]:
    """A move of this round: its seat, how many cards it put in the pot, and whether it folded."""
    entry, seat = divmod(state.round_log[index], ROUND_LOG_SEATS)
    return seat, 1 if entry == FOLD_ENTRY else entry, entry == FOLD_ENTRY


@compiled
def copy_state(target: State, source: State) -> None:
    copy_bytes(target, source, source.setup.state_size)
