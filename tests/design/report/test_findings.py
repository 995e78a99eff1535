"""The report's figures agree with plain runs, and its findings blame the right thing."""

import itertools
import json

import pytest

import cardsim
from cardsim._design.report.about_play import source_of
from cardsim._measure.goals import FEW_TIES
from tests.design.decks import identical
from tests.design.report.decks import rebuilt
from tests.measure.made_up import trial_with


@pytest.fixture(scope="module")
def sample():
    return cardsim.report(games=10_000, seed=3).summary()


def found(summary, topic, level="problem"):
    return [f for f in summary["findings"] if (f["topic"], f["level"]) == (topic, level)]


def ends(row):
    return pytest.approx((row["low"], row["high"]))


def test_figures_are_those_of_a_plain_run(sample):
    table = sample["tables"][2]["deck"]
    results = cardsim.simulate(["tactician"] * 4, games=table["games"], seed=3)
    assert table["seats"] == [
        {key: seat[key] for key in ("win_share", "low", "high")}
        for seat in results.summary()["seats"]
    ]
    minutes = results.lengths().loc["minutes", "mean"]["value"]
    assert table["minutes"]["value"] == pytest.approx(minutes)
    leaders = results.leader_chances()
    assert [row["after_round"] for row in table["comebacks"]] == list(leaders.index)
    for row in table["comebacks"]:
        leader = leaders.loc[row["after_round"]]
        assert row["value"] == pytest.approx(1 - leader["win_share"])
        assert (1 - leader["high"], 1 - leader["low"]) == ends(row)


def test_cards_are_measured_at_every_table_as_cards_does(sample):
    assert [run["players"] for run in sample["card_effects"]] == [2, 3, 4, 5, 6]
    assert sample["card_effects"][2] == cardsim.cards(players=4, games=10_000, seed=3).summary()


def test_a_switch_changes_what_two_plain_runs_differ_by(sample):
    games = sample["tables"][0]["deck"]["games"]
    before, after = (
        cardsim.simulate(["tactician"] * 2, games=games, seed=3, rules=rules).games["rounds"].mean()
        for rules in (cardsim.Rules(), cardsim.Rules(hand_size=4))
    )
    switches = {each["rule"]: each for each in sample["switches"] if each["players"] == 2}
    assert switches["hand_size=4"]["changes"]["rounds"]["value"] == pytest.approx(after - before)
    assert switches["hand_size=4"]["verdict"] == "matters"
    assert switches["last_round=full-hand"]["verdict"] != "matters"


def test_a_short_game_for_six_is_blamed_on_the_rules_with_a_remedy_that_works(sample):
    finding = found(sample, "length")[0]
    assert finding["source"] == "rules"
    assert "a match of" in finding["advice"]
    assert sample["plan"]["checks"]["rounds"] == {"before": "missed", "after": "met"}
    assert not found(sample, "cards")
    assert any("full game" in each["headline"] for each in found(sample, "length", "note"))


@pytest.mark.integration
def test_planted_faults_are_blamed_on_the_deck_worst_first():
    deck = rebuilt(
        cardsim.random_deck(19, high=2),
        values=lambda number, card: [50] * 6 if number == 7 else card.values,
    )
    summary = cardsim.report(deck, games=4000, players=(2, 2)).summary()
    (cards,) = found(summary, "cards")
    assert "C8 is too strong" in cards["headline"]
    assert cards["source"] == "deck"
    ties = [each for each in found(summary, "ties") if "Rounds" in each["headline"]]
    assert "deck" in {each["source"] for each in ties}
    problems = [finding for finding in summary["findings"] if finding["level"] == "problem"]
    for _, of_one_step in itertools.groupby(
        problems, lambda finding: (finding["advice"] or "")[:6]
    ):
        severities = [finding["severity"] for finding in of_one_step]
        assert severities == sorted(severities, reverse=True)
    assert summary["findings"][0]["level"] == "problem"


@pytest.mark.parametrize(
    ("deck", "neutral", "source"),
    [
        ((0.3, 0.29, 0.31), (0.05, 0.04, 0.06), "deck"),
        ((0.3, 0.29, 0.31), (0.3, 0.29, 0.31), "rules"),
        ((0.16, 0.155, 0.165), (0.145, 0.14, 0.149), "deck"),
        ((0.6, 0.59, 0.61), (0.3, 0.29, 0.31), "both"),
        ((0.2, 0.16, 0.24), (0.14, 0.1, 0.18), "unclear"),
    ],
)
def test_the_neutral_deck_decides_the_source(deck, neutral, source):
    trials = trial_with(tied_rounds=deck), trial_with(tied_rounds=neutral)
    assert source_of(FEW_TIES, *trials) == source


@pytest.fixture(scope="module")
def all_alike():
    return json.loads(json.dumps(cardsim.report(identical(16), games=200).summary()))


def test_ties_that_only_this_deck_has_are_blamed_on_it_and_the_worst_that_has_a_cure_comes_first(
    all_alike,
):
    assert "deck" in {finding["source"] for finding in found(all_alike, "ties")}
    problems = [finding for finding in all_alike["findings"] if finding["level"] == "problem"]
    assert problems == all_alike["findings"][: len(problems)]
    order = [(not finding["advice"], -finding["severity"]) for finding in problems]
    assert order == sorted(order)


def test_json_has_codes_beside_the_sentences(all_alike):
    data = all_alike
    by_code = {finding["code"]: finding for finding in data["findings"]}
    small = by_code["report.deck_too_small"]
    assert small["headline"] == "The deck is too small for more than 3 players."
    assert small["detail"].endswith("For 6 players it needs at least 30 cards.")
    assert by_code["report.flat_attribute"]["detail"].startswith("Every card has the same value")
    assert len(data["reading"]) == len(data["reading_codes"])


@pytest.mark.integration
def test_games_that_never_finish_pass_nothing():
    rules = cardsim.Rules(mode="full", max_rounds=1)
    summary = cardsim.report(cardsim.random_deck(14), games=100, rules=rules).summary()
    assert any("do not finish" in each["headline"] for each in found(summary, "length"))
    assert {each["topic"] for each in summary["findings"] if each["level"] == "fine"} <= {
        "elements"
    }


SMALL = cardsim.random_deck(16)


@pytest.mark.parametrize(
    ("deck", "options", "tables"),
    [
        (
            cardsim.random_deck(2, elements=1, attributes=1),
            {"rules": cardsim.Rules(hand_size=1)},
            [2],
        ),
        (SMALL.with_rules(cardsim.Rules(mode="full", ending="hands", hand_size=8)), {}, [2]),
        *(
            pytest.param(*case, marks=pytest.mark.integration)
            for case in [
                (SMALL, {}, [2, 3]),
                (cardsim.random_deck(10, elements=1, attributes=1), {}, [2]),
                (
                    cardsim.random_deck(12, elements=12),
                    {"rules": cardsim.Rules(max_rounds=50)},
                    [2],
                ),
                (cardsim.random_deck(10, low=3, high=3), {}, [2]),
                (
                    SMALL.with_cards(*SMALL.cards[:3]),
                    {"strategies": "greedy,random,tactician"},
                    [2, 3],
                ),
            ]
        ),
    ],
)
def test_awkward_decks_get_a_whole_report(deck, options, tables):
    report = cardsim.report(deck, games=200, **options)
    summary = json.loads(json.dumps(report.summary(), allow_nan=False))
    assert [table["players"] for table in summary["tables"]] == tables
    assert f"too small for more than {tables[-1]} players" in str(report)
    assert "nan" not in report.html.split("</style>")[1].split("<script>")[0]
