"""Advice does what it says, and following it comes to an end."""

import json
import shlex
from unittest import mock

import pytest
from cardsim._design.judging.trials import Trial, play_trials
from cardsim._design.measuring.lineups import table_plan

import cardsim
from cardsim._measure.estimates import Estimate
from cardsim._running.runner import Runner
from tests.design.decks import tiered
from tests.design.report.decks import rebuilt
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def run(command):
    ran = cli(*shlex.split(command)[1:], "--json")
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def by_code(report):
    return {each["code"]: each for each in report["findings"]}


@pytest.mark.integration
def test_a_report_leads_with_what_is_out_of_place_and_its_edits_are_those_of_its_command():
    tiered()
    report = run("cardsim report --deck tiered.csv --players 2..2 --games 300000")
    cards, elements = report["findings"][:2]
    assert cards["code"] == "report.cards_out_of_place"
    assert "Upstart is too strong for its tier; Relic" in cards["headline"]
    assert "Card 17" not in cards["headline"]
    assert "Shade is weak because it is small" in elements["detail"]
    made = run(cards["command"])
    assert made["findings"][0] in cards["advice"]
    moves = [edit for edit in made["edits"] if edit["kind"] == "element"]
    assert moves
    assert all(
        f"{each['card']} from {each['old']} to Shade" in elements["advice"] for each in moves
    )
    left = [
        c
        for c in run(cards["then"])["card_effects"][0]["cards"]
        if c["tier_verdict"] in ("strong", "weak")
    ]
    assert f" to {len(left)}." in cards["advice"]


def test_a_card_that_is_meant_to_stand_out_is_not_blamed():
    tiered()
    cli("deck", "tiered.csv", "--legendary", "Upstart", "--players", 2, "--out", "a.toml")
    first = run("cardsim report --deck a.toml --games 30000")["findings"][0]
    assert "Relic" in first["headline"]
    assert "Upstart" not in first["headline"]


def test_a_flat_attribute_is_taken_off_the_die():
    deck = rebuilt(cardsim.random_deck(40), values=lambda _, card: [5, *card.values[1:]])
    cardsim.save_deck(deck, "flat.csv")
    die = ",".join(deck.attributes)
    report = run(f"cardsim report --deck flat.csv --die {die} --players 2..2 --games 5000")
    assert "report.flat_attribute" not in by_code(
        run(by_code(report)["report.flat_attribute"]["command"])
    )


def test_nothing_is_advised_from_too_few_games():
    report = cardsim.report(players=(2, 3), games=100).summary()
    assert "report.unclear_cards" in by_code(report)
    assert not any(each["advice"] or each["command"] for each in report["findings"])


def followed(command):
    """The reports that a designer sees who always takes the first advice."""
    reports = [run(command)]
    while advised := [each for each in reports[-1]["findings"] if each["advice"]]:
        assert len(reports) < 10, "the advice does not end"
        result = run(advised[0]["command"])
        reports.append(run(advised[0]["then"]) if advised[0]["then"] else result)
    return reports


@pytest.mark.parametrize(
    ("shape", "goals"),
    [
        ({"cards": 36, "seed": 1}, ""),
        pytest.param(
            {"cards": 48, "high": 4, "seed": 2},
            "--players 3..5 --cards 44",
            marks=pytest.mark.integration,
        ),
        ({"cards": 30, "elements": 2, "seed": 3}, "--players 2..4 --minutes 8..11"),
    ],
)
@pytest.mark.integration
def test_following_the_advice_comes_to_an_end(shape, goals):
    cardsim.save_deck(cardsim.random_deck(shape.pop("cards"), **shape), "deck.csv")
    reports = followed(f"cardsim report --deck deck.csv --games 20000 {goals}")
    assert len(reports) > 1
    missed = {"report.shorter_than_goal", "report.longer_than_goal", "report.wrong_size"}
    assert not missed & by_code(reports[-1]).keys()


@pytest.mark.integration
@pytest.mark.parametrize("seed", range(2))
def test_it_comes_to_an_end_with_tiers_and_many_games(seed):
    tiered(seed=seed)
    first, *_, last = followed("cardsim report --deck tiered.csv --players 2..4 --games 300000")
    spreads = [each["card_effects"][0]["tier_spread"]["value"] for each in (first, last)]
    assert spreads[1] < spreads[0] / 2


def test_a_game_that_is_a_little_longer_has_about_as_many_comebacks():
    deck = cardsim.sample_deck()
    plan = table_plan("tactician", 3, deck, None, 0)
    (trial,) = play_trials(Runner(1, lambda now: None), [(plan, 20_000)], with_skill=False)

    def comebacks(rounds):
        with mock.patch.object(Trial, "figure", return_value=Estimate(rounds, rounds, rounds)):
            return trial.halfway_comebacks.value

    assert comebacks(8) - comebacks(10) > 0.03
    assert comebacks(8.98) == pytest.approx(comebacks(9.02), abs=0.002)
