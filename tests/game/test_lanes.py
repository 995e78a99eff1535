"""The lane engine must play the scalar engine's games, and keep the same notes on them."""

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

import cardsim
from cardsim._engine.lanes import rounds, state
from cardsim._engine.lanes.state import MOVE_ROOM
from cardsim._engine.scalar import rounds as scalar_rounds
from cardsim._engine.scalar.setups import GameSetup
from cardsim._game.rules import MAX_HAND_SIZE, MAX_PLAYERS
from cardsim._running.plan import make_plan
from cardsim._running.play.lane_table import LaneTable, lane_table
from cardsim._running.play.table import Keep, Table
from cardsim._running.play.work import choose_table
from cardsim._strategies.builtin.in_lanes import IN_LANES
from tests.game.test_against_reference import SEEDS
from tests.generators import quick_and_thorough, repeatable, setups
from tests.support import DECK_60

EVERYTHING = Keep(details=True, moves=True, card_stats=True)
ADDRESSES = {"note", "uses", "units"}
# Bits and slots. Each shape is compiled apart, and the first two run every line of the lanes.
SHAPES = [
    (16, 5),
    (32, 8),
    pytest.param(16, 8, marks=pytest.mark.integration),
    pytest.param(32, 5, marks=pytest.mark.integration),
]

FRACTIONS = st.sampled_from([0, 0.3, 1])
FACTORS = st.sampled_from([0, 0.6, 1, 1.7, 10])
STRATEGIES = {
    "random": st.just("random"),
    "greedy": st.just("greedy"),
    "tactician": st.builds(
        "tactician:nerve={}:full_nerve={}:kinship={}".format, FACTORS, FACTORS, FACTORS
    ),
    "thrifty": st.builds("thrifty:avoids_ties={}".format, st.booleans()),
    "child": st.builds("child:whim={}:attention={}".format, FRACTIONS, FRACTIONS),
}


@pytest.fixture(
    params=[
        pytest.param(bits, marks=[] if bits == state.register_bits() else pytest.mark.integration)
        for bits in (128, 256, 512)
    ]
)
def every_width(request, monkeypatch):
    """LLVM splits a vector that is wider than the processor's."""
    monkeypatch.setattr(state, "register_bits", lambda: request.param)


def columns(chunk, plan):
    by_name = {"moves": chunk.moves, "uses": chunk.uses}
    for records in (chunk.outcomes, chunk.details, chunk.game_stats):
        for name in () if records is None else set(records.dtype.names) - ADDRESSES:
            by_name[records.dtype.names[0], name] = column = records[name]
            if name == "opening":  # A hand is a set, which the engines list in different orders.
                hands = column.reshape(-1, MAX_PLAYERS, MAX_HAND_SIZE)
                hands[:, : plan.players, : plan.rules.hand_size].sort()
    return {name: np.asarray(column).tolist() for name, column in by_name.items()}


def assert_same(plan, games, keep=EVERYTHING):
    played = lane_table(plan).play(games, keep)
    ours, theirs = columns(played, plan), columns(Table(plan).play(games, keep), plan)
    assert [name for name in theirs if ours[name] != theirs[name]] == []
    return played


def test_every_strategy_in_lanes_is_compared_here():
    assert {kind.__name__.lower() for kind in IN_LANES} == set(STRATEGIES)


def test_each_verb_of_the_rules_has_its_twin():
    verbs = {name for name, value in vars(scalar_rounds).items() if _is_from(value, scalar_rounds)}
    # These serve search, or drawing one card at a time.
    scalar_only = {
        "win_share",
        "empty_hands",
        "put_in_hand",
        "_put_in_slot",
        "_await_draw",
        "_await_tiebreak",
    }
    assert {name for name in verbs if not _is_from(vars(rounds).get(name), rounds)} == scalar_only


def _is_from(function, module):
    return getattr(function, "__module__", None) == module.__name__


@pytest.mark.parametrize(("bits", "slots"), SHAPES)
def test_any_deck_switches_and_line_up(bits, slots, every_width, monkeypatch):
    modes, fits = set(), state._fits
    # Few of these decks would need the wide lanes.
    monkeypatch.setattr(
        state, "_fits", lambda shape, *more: shape.bits == bits and fits(shape, *more)
    )
    hand_sizes = st.integers(1, 5) if slots == 5 else st.integers(6, MAX_HAND_SIZE)

    @settings(repeatable, max_examples=100)
    @given(setups(hand_size=hand_sizes), st.data(), SEEDS, st.sampled_from(["rotate", "fixed"]))
    def compare(setup, data, seed, seats):
        lineup = [data.draw(st.one_of(*STRATEGIES.values())) for _ in range(setup.players)]
        plan = make_plan(lineup, setup.deck, setup.rules, seed, seats)
        assume(table := lane_table(plan))
        first = data.draw(st.sampled_from([0, 7, 10**14]))
        keep = data.draw(st.sampled_from([EVERYTHING, EVERYTHING, Keep()]))
        assert_same(plan, range(first, first + 2 * table.shape.width + 5), keep)
        assert (table.shape.bits, table.shape.slots) == (bits, slots)
        modes.add(plan.rules.mode)

    compare()
    assert modes == {"short", "full"}


@pytest.mark.parametrize("lineup", ["greedy,random", "tactician,child,thrifty,random,greedy"])
@pytest.mark.parametrize("mode", ["short", "full"])
def test_whole_games_on_a_deck_of_real_size(lineup, mode, every_width):
    plan = make_plan(lineup, DECK_60, cardsim.Rules(mode=mode), 3, "rotate")
    played = assert_same(plan, range(100 if mode == "full" else 2000))
    assert mode == "short" or played.outcomes["decisions"].max() > MOVE_ROOM


@pytest.mark.parametrize("hand_size", [8, pytest.param(5, marks=pytest.mark.integration)])
def test_the_largest_deck(hand_size):
    rules = cardsim.Rules(hand_size=hand_size)
    plan = make_plan("tactician,random", cardsim.random_deck(4096), rules, 0, "rotate")
    assert_same(plan, range(40))


@pytest.mark.parametrize(
    ("bits", "hand_size"), [*SHAPES, (16, 1), pytest.param(32, 1, marks=pytest.mark.integration)]
)
@quick_and_thorough("size", 24, 200)
@pytest.mark.parametrize("signs", [(1,), (-1,), (1, -1)])
def test_no_sum_wraps_at_the_largest_values_that_lanes_take(bits, hand_size, size, signs):
    """Equal cards give the largest sums, and tie-breaks that go on until the odd one is drawn."""

    def plan_with(value):
        cards = [
            cardsim.Card(f"c{n}", "usual" if n else "odd", (value * signs[n % len(signs)],))
            for n in range(size)
        ]
        deck, rules = cardsim.Deck(cards, attributes=["a"]), cardsim.Rules(hand_size=hand_size)
        return make_plan("greedy,tactician,thrifty", deck, rules, 0, "rotate")

    fits, too_large = 1, min(2**bits, 10**9)
    while too_large - fits > 1:
        middle = (fits + too_large) // 2
        table = lane_table(plan_with(middle))
        is_taken = table is not None and table.shape.bits <= bits
        fits, too_large = (middle, too_large) if is_taken else (fits, middle)
    assert lane_table(plan_with(fits)).shape.bits == bits
    assert_same(plan_with(fits), range(600))


@pytest.mark.parametrize(
    ("switch", "rules"),
    [("laps=one", cardsim.Rules(laps="one")), ("hand_size", cardsim.Rules(hand_size=4))],
)
def test_a_switch_that_lanes_do_not_know_is_left_to_the_scalar_engine(switch, rules, monkeypatch):
    def table_for(rules):
        plan = make_plan("greedy,random", None, rules, 0, "rotate")
        return choose_table(plan, Keep(), 1000, 1000)

    monkeypatch.setenv("CARDSIM_ENGINE", "lanes")
    assert isinstance(table_for(rules), LaneTable)
    monkeypatch.setattr(state, "KNOWN_SWITCHES", state.KNOWN_SWITCHES - {switch})
    assert isinstance(table_for(rules), Table)
    assert isinstance(table_for(cardsim.Rules()), LaneTable)


def test_lanes_refuse_a_new_value_of_a_switch_that_they_know():
    setup = GameSetup(cardsim.sample_deck(), cardsim.Rules(laps="one"), 2)
    assert state.shape_for(setup, 0)
    vars(setup.rules)["laps"] = "two"
    assert state.shape_for(setup, 0) is None
