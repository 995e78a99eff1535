"""The start and end of a decision, its legal moves, and asking another strategy."""

from cardsim._engine import (
    CACHE_LINE,
    PASS,
    State,
    address_of,
    as_floats,
    as_int64s,
    call,
    compiled,
    copy_bytes,
    count,
    fill_bytes,
    legal_move,
    lowest,
    never_inline,
    sum_of,
)

from ...api.mixed import draw_move
from .containers import extra, find, item, new_tuple, set_item, size
from .heap import (
    DICT,
    KEPT,
    LIST,
    STACK_BYTES,
    WORD,
    Head,
    Heap,
    allocate,
    bits_of,
    is_number,
    keep_memory,
    kind_of,
    release,
    shift_references,
    thing_of,
)

_HEAD_BYTES = Head.dtype.itemsize
_HEAP_BYTES = Heap.dtype.itemsize
_MOVE_NUMBER = 3


@compiled
def begin(heap: Heap, head: Head, state: State) -> None:
    fill_bytes(heap, 0, _HEAP_BYTES)
    heap.head = head
    heap.state = state
    heap.constants = head.constants
    heap.kept = address_of(head) + _HEAD_BYTES
    _point_at(heap, heap.kept)  # Each game has a copy of the memory.
    heap.free, heap.end = address_of(heap) + _HEAP_BYTES, address_of(heap) + STACK_BYTES


@compiled
def _point_at(heap: Heap, address: int) -> None:
    head = heap.head
    distance = address - head.last_address
    if distance != 0:
        head.last_address = address
        shift_references(as_int64s(heap.kept), head.used // WORD, KEPT, distance)


@compiled
def legal_moves(heap: Heap, by_face: float, examples: float) -> float:
    """`by_face` has the cards for each face, and `examples` are a pass, a lay and a fold."""
    if is_number(heap.moves):
        _make_moves(heap, by_face, examples)
    return heap.moves


@compiled
def _make_moves(heap: Heap, by_face: float, examples: float) -> None:
    never_inline()
    state = heap.state
    laid = state.players[state.seat].total
    heap.moves = new_tuple(heap, state.offer.move_count)
    for index in range(state.offer.move_count):
        number = legal_move(state.offer, index)
        is_fold = number >= state.setup.first_fold
        slots = 1 << (number - state.setup.first_fold) if is_fold else number
        total = laid + sum_of(state.offer, PASS if is_fold else slots)
        played = _cards_in(heap, slots, by_face)
        example = item(examples, (number != PASS) + is_fold)
        move = new_tuple(heap, 4)
        thing_of(move).shape = thing_of(example).shape
        set_item(move, 0, item(example, 0))
        set_item(move, 1, played)
        set_item(move, 2, total / state.setup.scale)
        set_item(move, _MOVE_NUMBER, number)
        set_item(heap.moves, index, move)


@compiled
def hand(heap: Heap, by_face: float) -> float:
    if is_number(heap.hand):
        state = heap.state
        heap.hand = _cards_in(heap, state.hands[state.seat].slots, by_face)
    return heap.hand


@compiled
def _cards_in(heap: Heap, slots: int, by_face: float) -> float:
    state = heap.state
    cards = item(by_face, state.face - 1)
    chosen = new_tuple(heap, count(slots))
    for index in range(count(slots)):
        set_item(chosen, index, item(cards, state.hands[state.seat].cards[lowest(slots)]))
        slots &= slots - 1
    return chosen


@compiled
def lays_or_folds(heap: Heap, moves: float, are_folds: float) -> float:
    offer = heap.state.offer
    first = offer.legal[0] & 1
    length = offer.lay_count
    if are_folds:
        first += length
        length = offer.move_count - first
    some = new_tuple(heap, length)
    thing_of(some).kind = LIST
    for index in range(length):
        set_item(some, index, item(moves, first + index))
    return some


@compiled
def ask(heap: Heap, fresh: int, length: int) -> int:
    """As when it is asked from Python, it starts each answer with a fresh memory."""
    memory = as_int64s(allocate(heap, length + CACHE_LINE) + CACHE_LINE & -CACHE_LINE)
    copy_bytes(memory, fresh, length)
    return call(memory[0], memory, heap.state)


@compiled
def _number_of(move: float, moves: float) -> int:
    never_inline()
    # Moves lie between the start of their tuple and the last of them. Any other needs a search.
    first = bits_of(moves)
    last = bits_of(item(moves, size(moves) - 1))
    is_among = first < bits_of(move) <= last < first + STACK_BYTES and thing_of(move).shape
    if not is_among and find(moves, move) < 0:
        raise TypeError("choose must return one of view.legal_moves, or a dict of probabilities")
    return int(item(move, _MOVE_NUMBER))


@compiled
def finish(heap: Heap, answer: float, moves: float) -> int:
    """Returns the number of the move."""
    state = heap.state
    head = heap.head
    if kind_of(answer) >= DICT:
        length = state.setup.first_fold + state.setup.hand_size
        probabilities = as_floats(allocate(heap, WORD * length))
        fill_bytes(probabilities, 0, WORD * length)
        for index in range(size(answer)):
            number = _number_of(item(answer, index), moves)
            probabilities[number] = item(extra(answer), index)
        number = draw_move(probabilities, length, state, head.probabilities)
    else:
        number = _number_of(answer, moves)
    if heap.is_changed:
        head.used = keep_memory(heap, head.capacity)
    # Whoever asks for the probabilities also looks whether the memory has changed.
    if address_of(head.probabilities):
        _point_at(heap, 0)
    release(heap)
    return number
