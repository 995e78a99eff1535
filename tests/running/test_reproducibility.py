"""Game n is a pure function of the seed, n, the deck, the rules and the strategies."""

from collections import Counter

import numpy as np
import pytest

import cardsim
from cardsim._running.plan import make_plan
from cardsim._running.play.table import Keep, Table
from cardsim._running.records.record import records_in
from tests.support import BatchRandom, PlainGreedy, PlainRandom, python, same_games

FULL = cardsim.Rules(mode="full", max_rounds=40)


@pytest.mark.integration
def test_classes_from_a_notebook_reach_the_workers():
    script = """
import cardsim
def last(view):
    return view.move_count - 1
class Plain(cardsim.Strategy):
    index: int = cardsim.parameter(0, high=1)
    def choose(self, view):
        return view.legal_moves[self.index]
class Compiled(cardsim.CompiledStrategy):
    def choose(self, view):
        return view.move(last(view))
one, two = (cardsim.simulate([Plain(index=1), Compiled], 200, jobs=jobs) for jobs in (1, 2))
print(one.games.equals(two.games), *two.win_rates().index)
"""
    assert python("-c", script).out == "True Plain:index=1 Compiled\n"


def test_a_game_alone_equals_that_game_in_a_batch(tmp_path):
    lineup = ["greedy", BatchRandom, PlainRandom]
    cardsim.simulate(lineup, 40, seed=9, rules=FULL, record=tmp_path / "games.jsonl")
    records = list(cardsim.read_records(tmp_path / "games.jsonl"))
    assert len(records) == 40
    # The first deal's three rotations, a game in the middle, and the last, whose deal is cut short.
    for number in (0, 1, 2, 22, 39):
        assert cardsim.replay(lineup, number, seed=9, rules=FULL) == records[number]


def chance_of(record):
    """The rolls, and the order of the stock, as far as every short game shows them."""
    rolls = [event[1] for event in record.events if event[0] == "roll"]
    stock = [event[2] for event in record.events if event[0] in ("draw", "tiebreak", "last-card")]
    return tuple(rolls[:4]), tuple(stock)


def test_deals_and_seeds_really_differ():
    deals = Counter()
    for seed in (0, 1, 2**63 - 1):
        plan = make_plan("greedy,random", None, None, seed, "rotate")
        deals.update(
            map(chance_of, records_in(plan, Table(plan).play(range(1000), Keep(logs=True))))
        )
    assert list(deals.values()) == [2] * 1500
    # Every card turns up everywhere in the stock about equally often.
    stocks = np.array([stock for _, stock in deals])
    counts = np.array([np.bincount(column, minlength=60) for column in stocks.T])
    assert ((counts - 25) ** 2 / 25).sum() == pytest.approx(60 * 59, abs=4 * 85)


def test_no_strategy_or_rule_changes_the_deal():
    class Wasteful(PlainRandom):
        def choose(self, view):
            move = super().choose(view)
            for _ in range(view.random_below(9)):
                view.random()
            return move

    assert same_games(
        *(cardsim.simulate([s, "greedy"], 60, rules=FULL) for s in (Wasteful, "random"))
    )
    other_rules = cardsim.Rules(hand_size=3, laps="one")
    assert chance_of(cardsim.replay(["greedy", "random"], 5)) == chance_of(
        cardsim.replay([Wasteful, PlainGreedy], 5, rules=other_rules)
    )


def seatings(lineup, games, **settings):
    table = cardsim.simulate(lineup, games, **settings).games
    codes = [table[f"strategy_{seat}"].cat.codes for seat in range(len(lineup))]
    return table["deal"].tolist(), np.column_stack(codes)


def test_each_deal_is_played_once_per_rotation_in_a_changing_order():
    deals, seats = seatings(["greedy", "greedy", "random", "random"], 4802)
    assert deals == [game // 4 for game in range(4802)]
    for offset in range(1, 4):
        assert (np.roll(seats[:4800:4], offset, axis=1) == seats[offset:4800:4]).all()
    orders = Counter(map(tuple, seats[::4]))
    assert len(orders) == 24
    assert 25 < min(orders.values()) <= max(orders.values()) < 80


def test_identical_strategies_and_fixed_seats_get_a_fresh_deal_every_game():
    deals, seats = seatings(["greedy"] * 3, 30)
    assert deals == list(range(30))
    assert (seats == seatings(["greedy", "random", "random"], 30)[1]).all()
    deals, seats = seatings(["greedy", "random"], 30, seats="fixed")
    assert deals == list(range(30))
    assert (seats == [0, 1]).all()
