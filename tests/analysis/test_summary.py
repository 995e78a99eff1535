from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st

import cardsim
from cardsim._common.formatting import percent
from cardsim._measure.totals import quantile


@given(st.lists(st.integers(1, 50), min_size=1), st.sampled_from([0, 0.5, 0.9, 1]))
def test_quantiles_are_numpys(numbers, fraction):
    assert quantile(Counter(numbers), fraction) == pytest.approx(np.quantile(numbers, fraction))


def test_win_shares_and_the_unfinished_share_add_up_to_one():
    rules = cardsim.Rules(mode="full", max_rounds=300)
    summary = cardsim.simulate(["greedy", "random", "random"], 1000, rules=rules).summary()
    assert 0.2 < summary["unfinished_rate"] < 0.9
    for group in ("strategies", "seats"):
        won = sum(each["win_share"] for each in summary[group])
        assert won + summary["unfinished_rate"] == pytest.approx(1)


def test_a_rare_event_never_prints_as_none():
    assert [percent(share) for share in (0, 1e-5, 0.5, 1 - 1e-5, 1)] == [
        "0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%",
    ]  # fmt: skip
