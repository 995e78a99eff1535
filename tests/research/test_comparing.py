"""Disagreements, populations, a tournament of one against all, and tuning."""

import json
from typing import Literal

import pytest

import cardsim
from tests.support import BatchGreedy, PlainGreedy, cli


class MeekOpener(PlainGreedy):
    """`greedy`, except when opening."""

    def choose(self, view):
        is_opening = view.opens and sum(view.in_round) > 1
        return min(view.lays, key=lambda lay: lay.total) if is_opening else super().choose(view)


class AnswersAsLearned(cardsim.BatchStrategy):
    learned, tactician = map(cardsim.make_strategy, ("learned", "tactician"))

    def choose(self, view):
        is_first = view.laid_elements[range(len(view)), view.seat] < 0
        answers = (
            is_first
            & ~view.opens
            & (view.legal & view.is_lay).any(axis=1)
            & (view.in_round.sum(axis=1) > 1)
        )
        return answers * self.learned.choose(view) + ~answers * self.tactician.choose(view)


@pytest.mark.parametrize(("second", "players"), [("greedy", 2), (BatchGreedy, 3)])
def test_a_difference_in_one_situation_is_found_there_alone(second, players):
    found = cardsim.disagreements(MeekOpener, second, 120, players=players)
    table = found.situations()
    assert table.differ["opening"] > 0.9
    assert (table.differ.drop("opening").fillna(0) == 0).all()
    assert table.worth.drop("opening").tolist() == pytest.approx([0] * 4)
    assert table.worth["opening"] == found.edge[0] != 0
    row = found.decisions().query("differs").iloc[7]
    position = found.position(row.game, row.decision)
    assert (row.move, row.other_move) == (
        position.played,
        PlainGreedy().choose(position.view).number,
    )


def test_a_situations_worth_is_that_of_a_hybrid_written_for_it():
    found = cardsim.disagreements("learned", "tactician", 600, seed=3)
    hybrid = cardsim.simulate([AnswersAsLearned, "tactician"], 600, seed=3).win_rates()
    assert found.situations().worth["answering"] == pytest.approx(hybrid.win_share.iloc[0] - 0.5)
    assert "answering" in str(found)
    with pytest.raises(cardsim.InputError, match="two different"):
        cardsim.disagreements("greedy", "greedy")


def test_a_population_is_the_pooled_shares_of_its_tables():
    table = cardsim.population("tactician", "random", 1000, players=5).win_rates()
    assert table.index.tolist() == [1, 2, 3, 4]
    for seats, row in table.iterrows():
        results = cardsim.simulate(["tactician"] * seats + ["random"] * (5 - seats), 1000)
        pooled = results.win_rates("pooled")
        assert pooled.seats.to_dict() == {"tactician": seats, "random": 5 - seats}
        assert row.iloc[:6].tolist() == pytest.approx(
            pooled.iloc[:, :3].to_numpy().ravel().tolist()
        )
        assert row.win_share == pytest.approx(results.win_rates().win_share[:seats].mean())


@pytest.mark.integration
def test_pooled_intervals_cover_the_truth():
    lineup = "tactician,tactician,greedy,random"
    truth = cardsim.simulate(lineup, 200_000, seed=999).win_rates("pooled").win_share["tactician"]
    rows = [
        cardsim.simulate(lineup, 200, seed=seed).win_rates("pooled").iloc[0] for seed in range(100)
    ]
    assert 89 <= sum(row.low < truth < row.high for row in rows) <= 99


def test_one_against_all_plays_only_the_first_strategys_tables(folder, monkeypatch):
    monkeypatch.setattr(cardsim.Tournament, "_plots", lambda *_: [])  # Other tests draw them.
    lineup = {"mine": "tactician", "a": "greedy", "b": "random"}
    league = cardsim.tournament(lineup, 300, players=3, one_against_all=True, out="league")
    alone = [
        cardsim.simulate(["tactician", rival, rival], 300).win_rates("pooled").win_share
        for rival in ("greedy", "random")
    ]
    shares = league.win_rates().win_share.tolist()
    assert shares == pytest.approx(
        [(alone[0].iloc[0] + alone[1].iloc[0]) / 2, alone[0].iloc[1], alone[1].iloc[1]]
    )
    assert {*league.win_matrix().index} == {
        ("mine", "a"),
        ("mine", "b"),
        ("a", "mine"),
        ("b", "mine"),
    }
    assert league.ratings().notna().all(axis=None)
    assert cardsim.load("league").summary() == league.summary()
    with pytest.raises(cardsim.InputError, match="one against all"):
        cardsim.tournament(lineup, 300, players=3, out="league", resume=True)


class Tunable(cardsim.CompiledStrategy):
    """Plays as `tactician` at its best, and at random the more that its parameters are off."""

    level: float = cardsim.parameter(1.0, low=0, high=4)
    steps: int = 2
    careful: bool = False
    style: Literal["wild", "calm"] = "wild"
    unused: float = 5.0
    note: str = ""

    def prepare(self, deck, rules, players):
        self.base = cardsim.make_strategy("tactician")
        self.whim = 0.3 * abs(self.level - 2) + 0.1 * abs(self.steps - 4)
        self.whim += 0.1 * (not self.careful) + 0.1 * (self.style == "wild")

    def choose(self, view):
        return (
            view.move(view.random_below(view.move_count))
            if view.random() < self.whim
            else self.base.choose(view)
        )


@pytest.mark.integration
def test_tuning_finds_a_known_best_and_leaves_alone_what_has_no_effect():
    mine = Tunable()
    tuning = cardsim.tune(mine, "greedy", games=1000)
    best, gain = tuning.strategy, tuning.summary()["gain"]
    assert (best.steps, best.careful, best.style, best.unused) == (4, True, "calm", 5.0)
    assert best.level == pytest.approx(2, abs=0.15)
    assert mine.level == 1
    new, old = (
        cardsim.simulate([each, "greedy"], 40_000).win_rates().win_share.iloc[0]
        for each in (best, mine)
    )
    assert gain["low"] - 0.006 < new - old < gain["high"] + 0.006


def test_a_gain_that_is_only_noise_is_not_recommended():
    found = [
        cardsim.tune(
            "tactician", parameters=["nerve"], games=40, generations=3, seed=seed
        ).summary()
        for seed in range(12)
    ]
    assert any(each["parameters"][0]["after"] != 0.85 for each in found)
    assert sum(each["strategy"] != "tactician" for each in found) <= 1


def test_the_command_names_a_strategy_that_can_be_run():
    flags = (
        "--against",
        "greedy,random",
        "--parameters",
        "nerve=0.5..9",
        "--games",
        400,
        "--generations",
        6,
        "--json",
    )
    one, other = (
        cli("tune", "tactician:nerve=3,kinship=1", *flags, "--jobs", n).out for n in (1, 2)
    )
    name = json.loads(one)["strategy"]
    assert one == other
    assert cli("run", "--strategies", f"{name},greedy", "--games", 2).code == 0
    assert (cardsim.make_strategy(name).kinship, cardsim.make_strategy(name).nerve < 1.3) == (
        1,
        True,
    )


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("greedy", "no parameter to tune"),
        ("tactician --parameters nerv", "Did you mean 'nerve'"),
        ("tactician --parameters nerve=2..1", "lower value to a higher"),
        ("tactician --parameters nerve=a", "lower value to a higher"),
        ("tactician --parameters nerve=0..11", "from 0 to 10"),
        ("thrifty --parameters avoids_ties=0..1", "Only a number"),
    ],
)
def test_what_cannot_be_tuned_is_explained(words, told):
    ran = cli("tune", *words.split())
    assert (ran.code, told in ran.err) == (2, True)
