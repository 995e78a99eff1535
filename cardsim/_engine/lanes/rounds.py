"""The rules a second time: each verb of `scalar/rounds.py`, under its name, for every lane at once.

The games go through each round together. Where a step does not apply to a game, it changes nothing
in that lane. Step numbers are those of docs/rules.md.
"""

# mypy: warn-return-any=False

from collections.abc import Callable, Iterator
from typing import Any

from cardsim._game import MAX_PLAYERS, STEP

from ..compiling.vectors import (
    Items,
    Value,
    Variable,
    bit,
    call,
    count_to,
    in_any,
    lanes_where,
    least,
    number,
    repeat,
    spilled,
    spread,
    total,
    when,
    where,
)
from ..scalar.state import MAX_ROUND_TURNS, NO_ELEMENT, PASS
from . import chance, details
from .details import are_several, highest_seats, played_slots, score
from .legal import Offer, no_target
from .state import FOLD, MOVE_ROOM, Games, clear

# From the legal moves and the strategy's own numbers to its move.
Chooser = Callable[[Offer, Items], Value]


def play_rounds(games: Games) -> None:
    """Until the driver has something to do. Short games end close together, so they all wait."""
    new_game(games)
    goes_on = Variable(number(1))
    with repeat(lambda: goes_on != 0):
        was_live = games.is_live != 0
        roll(games)
        draw(games)
        begin_turns(games)
        _play_laps(games)
        _end_laps(games)
        _settle(games)
        _win(games)
        is_over = was_live & (games.is_live == 0)
        with when(is_over):
            winners(games, is_over)
        needs_driver = in_any(games.move_count > MOVE_ROOM - MAX_ROUND_TURNS)
        needs_driver |= in_any(is_over) & (games.setup.mode_full != 0)
        needs_driver |= Items(games.signal, 64)[0] != 0
        goes_on.set((in_any(games.is_live != 0) & ~needs_driver).to(64))


def new_game(games: Games) -> None:
    is_new = games.is_new != 0
    clear(
        games,
        is_new,
        "is_new",
        "rounds",
        "tied_rounds",
        "turns",
        "decisions",
        "leader",
        "own_piles",
    )
    games.stock_size = where(is_new, games.setup.cards, games.stock_size)
    for player in games.each_player():
        clear(player, is_new, "slots", "pile_size", "out_after")
    with when(games.keeps_details != 0):
        details.start_details(games, is_new)


def _in_turn_order(games: Games) -> Iterator[tuple[Value, Value]]:
    """Each seat and where it is its turn. This goes twice round, and a game joins at its leader."""
    players = games.setup.players
    for place in count_to(2 * players - 1):
        seat = where(place < players, place, place - players)
        yield seat, (games.leader <= place) & (games.leader > place - players)


# Steps 1 and 2: the roll and the draws.


def roll(games: Games) -> None:
    games.die_key += STEP
    games.face = chance.below(games.die_key, games.setup.faces)  # From 0.
    games.target = no_target(games)
    games.in_round = games.passed = games.tiebreak_laps = games.pot_size = games.shown_count = 0
    games.round_turns = games.round_decisions = 0
    for player in games.each_player():
        player.total = 0
        player.element = NO_ELEMENT
        player.dealt = player.slots


def draw(games: Games) -> None:
    """Into the lowest free slots."""
    setup = games.setup
    is_live = games.is_live != 0
    own_piles = games.own_piles != 0

    def free_slots(player: Any) -> list[Value]:
        return games.by_slot(where(is_live, ~player.slots & setup.first_fold - 1, 0))

    for player in games.each_player():
        player.due = total(free_slots(player))
    _plan_draws(games)
    for seat, player in games.seats():
        drawn = spread(0)
        filled = []
        cards = player.cards
        held = player.slots
        for slot, is_free in enumerate(free_slots(player)):
            filled.append(is_free & (drawn < player.due))
            card = games.stock_start + player.top - drawn
            cards[slot] = where(filled[slot] & ~own_piles, card, cards[slot])
            drawn += filled[slot]
            held |= where(filled[slot], 1 << slot, 0)
        player.cards = cards
        player.slots = held
        with when(own_piles):
            wanted = [is_filled & own_piles for is_filled in filled]
            chance.take_from_pile(games, seat, wanted, player.items("cards"))
        faces_up = chance.turned_up(games, player.cards)
        player.cards, player.elements, player.values, player.worths = faces_up


def _plan_draws(games: Games) -> None:
    """Cut what each player is `due` to what is left to draw, and say where in the stock it lies."""
    own_piles = games.own_piles != 0
    for seat, has_turn in _in_turn_order(games):
        player = games.player(seat)
        due = least(player.due, where(own_piles, player.pile_size, games.stock_size))
        player.top = where(has_turn, games.stock_size - 1, player.top)
        player.due = where(has_turn, due, player.due)
        games.stock_size -= where(has_turn & ~own_piles, due, 0)


def begin_turns(games: Games) -> None:
    setup = games.setup
    everyone_plays = (games.own_piles != 0) | (setup.ending_hands != 0)
    for seat, player in games.seats():
        is_full = player.slots == setup.first_fold - 1
        has_drawn = player.slots != player.dealt
        takes_part = where(setup.last_round_full_hand != 0, is_full, has_drawn)
        is_in = where(everyone_plays, player.slots != 0, takes_part) & (games.is_live != 0)
        games.in_round |= where(is_in, bit(seat), 0)
        player.dealt = player.slots
    games.entrants = games.in_round
    games.rounds += games.in_round != 0


# Steps 3 to 6: the laps.


def _play_laps(games: Games) -> None:
    """The turn goes round the table from seat 0, and each game joins in at its leader."""
    games.place = games.seat = 0
    with repeat(lambda: games.in_round & ~games.passed != 0):
        for group in count_to(games.group_count):
            games.group = group
            with when(_is_to_move(games)):
                numbers = games.items("turn_numbers")[group]
                call(games.items("turn_functions")[group], games.address, numbers)
        games.place += 1
        games.seat = where(games.seat + 1 < games.setup.players, games.seat + 1, 0)


def _is_to_move(games: Games) -> Value:
    is_waiting = (games.in_round & ~games.passed).has(games.seat) & (games.leader <= games.place)
    return is_waiting & (games.player(games.seat).group == games.group)


def take_turn(games: Games, choose: Chooser, numbers: Items) -> None:
    """One seat's turn, wherever this strategy has it. Later laps and forced passes cost less."""
    player = games.player(games.seat)
    moves = _is_to_move(games)
    any_first_lap = in_any(moves & (player.element == NO_ELEMENT))
    with when(any_first_lap):
        offer = Offer(games, player, may_be_first_lap=True)
        play(games, offer, moves, choose(offer, numbers))
    with when(~any_first_lap):
        offer = Offer(games, player, may_be_first_lap=False)
        can_any_lay = in_any(moves & offer.can_lay)
        with when(can_any_lay):
            play(games, offer, moves, choose(offer, numbers))
        with when(~can_any_lay):
            _end_turn(games, player, moves, lays=moves & 0, folds=moves & 0)


def play(games: Games, offer: Offer, moves: Value, move: Value) -> None:
    """Make a move, which must be legal, in the lanes where the seat `moves`."""
    player = offer.player
    move = where(moves, move, PASS)
    decides = moves & offer.is_decision()
    folds = move >= FOLD
    laid = where(folds, 0, move)
    added = spread(0)
    element = player.element
    for slot, (value, slot_element) in enumerate(zip(player.values, player.elements, strict=True)):
        added += where(laid.has(slot), value, 0)
        element = where(laid.has(slot), slot_element, element)
    player.total += added
    player.element = element
    player.slots &= ~move
    games.target = where(laid != 0, player.total, games.target)
    games.round_decisions += decides
    _end_turn(games, player, moves, laid != 0, folds)
    with when(games.setup.mode_full != 0):
        put_in_pot(games, player, move)
    with when(games.moves != 0):
        _keep_move(games, decides, move)


def _end_turn(games: Games, player: Any, moves: Value, lays: Value, folds: Value) -> None:
    seat = where(moves, bit(games.seat), 0)
    games.in_round &= ~where(folds | (player.total < games.target), seat, 0)
    # With one lap, having moved is as good as having passed.
    games.passed = where(lays & (games.setup.laps_many != 0), 0, games.passed | seat)
    games.round_turns += moves


def put_in_pot(games: Games, player: Any, move: Value) -> None:
    """The order of the pot is that of the winner's pile, which only the full game draws from."""
    places = player.places_in_pot
    size = games.pot_size
    for slot, place in enumerate(places):
        places[slot] = where(move.has(slot), size, place)
        size += move.has(slot)
    player.places_in_pot = places
    games.pot_size = size


def _keep_move(games: Games, decides: Value, move: Value) -> None:
    """Under the number that the scalar engine gives it."""
    slot = total(where(move.has(slot), slot, 0) for slot in range(games.shape.slots))
    numbers = spilled(where(move >= FOLD, slot + games.setup.first_fold, move))
    kept = Items(games.moves, 16)
    counts = games.items("move_count")
    for lane in lanes_where([decides]):
        kept[lane * MOVE_ROOM + counts[lane]] = numbers[lane]
    games.move_count += decides


def _end_laps(games: Games) -> None:
    games.turns += games.round_turns
    games.decisions += games.round_decisions
    with when(games.setup.laps_one != 0):
        _keep_highest_totals(games)
    games.tied_rounds += are_several(games.in_round)


def _keep_highest_totals(games: Games) -> None:
    lowest = -16 * games.shape.far  # Below any total.
    _, seats = highest_seats(
        games, lambda seat, player: where(games.in_round.has(seat), player.total, lowest), lowest
    )
    games.in_round &= seats


def _settle(games: Games) -> None:
    """Step 6: laps of tie-break draws, for as long as one is needed and possible."""

    def is_due() -> Value:
        with_piles = total(
            where(player.pile_size > 0, bit(seat), 0) for seat, player in games.seats()
        )
        can_draw = where(games.own_piles != 0, with_piles & games.in_round, games.stock_size)
        return are_several(games.in_round) & (can_draw != 0)

    with repeat(is_due) as due:
        games.tiebreak_laps += due
        for seat, player in games.seats():
            player.due = due & games.in_round.has(seat)
        _plan_draws(games)
        for seat, player in games.seats():
            with when(player.due > 0):
                tiebreak(games, seat)
        for player in games.each_player():
            games.shown_count += player.due
        _keep_highest_totals(games)


def tiebreak(games: Games, seat: Value) -> None:
    setup = games.setup
    player = games.player(seat)
    own_piles = games.own_piles != 0
    draws = player.due > 0
    player.shown = where(draws & ~own_piles, games.stock_start + player.top, 0)
    with when(own_piles):
        chance.take_from_pile(games, seat, [draws & own_piles], player.items("shown"))
    (card,), (element,), (value,), _ = chance.turned_up(games, [player.shown])
    with when(setup.mode_full != 0):
        _put_shown_card_in_pot(games, seat, card, draws)
    penalty = where(setup.tie_penalty_die != 0, (games.face + 1) * setup.scale, value)
    gain = where(element == player.element, value, penalty * -1)
    player.total += where(draws, gain, 0)


def _put_shown_card_in_pot(games: Games, seat: Value, card: Value, lanes: Value) -> None:
    """After those of this lap that were drawn earlier in turn order."""
    own_turn = _turn_of(games, seat)
    earlier = total(
        (player.due > 0) & (_turn_of(games, drawer) < own_turn) for drawer, player in games.seats()
    )
    cards = spilled(card)
    places = spilled(games.shown_count + earlier)
    shown = games.first_bag(0)
    for lane in lanes_where([lanes]):
        shown[lane * games.bags_size + places[lane]] = cards[lane]


def _turn_of(games: Games, seat: Value) -> Value:
    return where(games.leader > seat, seat + MAX_PLAYERS, seat)


# Step 7, and what comes between rounds.


def _win(games: Games) -> None:
    setup = games.setup
    played = games.in_round != 0
    later = games.in_round & ~_seats_before(games.leader)
    seats = where(later != 0, later, games.in_round)
    for first in reversed(range(MAX_PLAYERS)):
        games.leader = where(seats.has(first), first, games.leader)
    pot_size = Variable(games.shown_count)
    holders = Variable(0)
    for player in games.each_player():
        pot_size.set(pot_size + total(played_slots(games, player)))
        holders.set(holders + (player.slots != 0))
    with when(setup.mode_full != 0):
        _move_pot_to_pile(games)
    _add_to_leaders_pile(games, pot_size)
    with when(games.keeps_details != 0):
        details.note_round(games, played)

    is_short = (games.is_live != 0) & (games.own_piles == 0)
    by_hands = setup.ending_hands != 0
    with when(is_last := is_short & played & ~by_hands & (games.stock_size == 1)):
        give_last_card(games, is_last)
    goes_on = played & ((games.stock_size > 0) | by_hands & (holders > 1))
    _end_short_game(games, is_short & ~goes_on)
    with when(setup.mode_full != 0):
        _go_on_with_full_game(games)


def _seats_before(seat: Value) -> Value:
    return total(where(seat > earlier, 1 << earlier, 0) for earlier in range(MAX_PLAYERS - 1))


def _leaders_pile_end(games: Games) -> Items:
    """By lane: how far into its bags the next card of the leader's pile goes."""
    end = Variable(0)
    for seat, player in games.seats():
        pile_end = player.pile_size + (seat + 1) * games.setup.bag_size
        end.set(where(games.leader == seat, pile_end, end))
    return spilled(end)


def _move_pot_to_pile(games: Games) -> None:
    ends = _leaders_pile_end(games)
    bags = games.first_bag(0)
    lane_size = games.bags_size
    for player in games.each_player():
        for place in lanes_where(played_slots(games, player)):
            lane = place & games.shape.width - 1
            in_pile = ends[lane] + player.items("places_in_pot")[place]
            bags[lane * lane_size + in_pile] = player.items("cards")[place]
    for lane in lanes_where([games.shown_count > 0]):
        shown = bags + lane * lane_size
        won = shown + ends[lane] + games.items("pot_size")[lane]
        for index in count_to(games.items("shown_count")[lane]):
            won[index] = shown[index]


def _add_to_leaders_pile(games: Games, cards: Value) -> None:
    for seat, player in games.seats():
        player.pile_size += where(games.leader == seat, cards, 0)


def give_last_card(games: Games, lanes: Value) -> None:
    with when(games.setup.mode_full != 0):
        ends = _leaders_pile_end(games)
        cards = spilled(*chance.turned_up(games, [games.stock_start])[0])
        for lane in lanes_where([lanes]):
            games.first_bag(0)[lane * games.bags_size + ends[lane]] = cards[lane]
    _add_to_leaders_pile(games, spread(lanes))
    games.stock_size -= lanes


def _end_short_game(games: Games, lanes: Value) -> None:
    is_full = games.setup.mode_full != 0
    games.own_piles |= lanes & is_full
    games.is_live = where(lanes & ~is_full, 0, games.is_live)


def _go_on_with_full_game(games: Games) -> None:
    setup = games.setup
    lanes = (games.is_live != 0) & (games.own_piles != 0)
    with when(games.keeps_details != 0):
        details.note_eliminations(games, lanes)
    best, _ = highest_seats(games, lambda seat, player: score(games, player), 0)
    is_over = (best == setup.cards) | (games.rounds >= setup.max_rounds)
    games.is_live = where(lanes & is_over, 0, games.is_live)


def winners(games: Games, lanes: Value) -> None:
    """The set of seats that won, in the lanes whose game is over. It is empty if unfinished."""
    setup = games.setup
    for player in games.each_player():
        player.score = where(lanes, score(games, player), player.score)
    needed = (setup.mode_full & setup.at_cap_unfinished) * setup.cards
    _, seats = highest_seats(games, lambda seat, player: player.score, needed)
    games.winners = where(lanes, seats, games.winners)
    with when(games.keeps_details != 0):
        details.note_standing(games, lanes)  # The stock's last card can still change the lead.
