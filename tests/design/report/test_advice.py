"""Advice does what it says, and following it comes to an end."""

import json
import shlex
from unittest import mock

import pytest

import cardsim
from cardsim._common.errors import input_error
from cardsim._design.report import advice
from cardsim._measure import metrics
from cardsim._measure.goals import FEW_DRAWS, FEW_TIES, Goal
from tests.design.decks import tiered
from tests.design.report.decks import rebuilt
from tests.measure.made_up import trial_with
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
    assert "Shade is too weak" in elements["headline"]
    made = run(cards["command"])
    assert made["findings"][0] in cards["advice"]
    assert {edit["new"] for edit in made["edits"] if edit["kind"] == "element"} == {"Shade"}
    left = [
        c
        for c in run(cards["then"])["card_effects"][0]["cards"]
        if c["tier_verdict"] in ("strong", "weak")
    ]
    assert f" to {len(left)}." in cards["advice"]


def test_a_card_that_is_meant_to_stand_out_is_not_blamed():
    deck = rebuilt(
        cardsim.random_deck(30), values=lambda number, card: [50] * 6 if number < 2 else card.values
    )
    cardsim.save_deck(deck, "deck.csv")
    cli("deck", "deck.csv", "--legendary", "C1", "--players", 2, "--out", "a.toml")
    refusal = input_error("test.refused", "Nothing may be edited.")
    with mock.patch.object(advice, "balanced", side_effect=refusal):
        report = run("cardsim report --deck a.toml --games 2000")
    finding = by_code(report)["report.uneven_cards"]
    assert [card["verdict"] for card in report["card_effects"][0]["cards"][:2]] == ["strong"] * 2
    assert "C2 is too strong" in finding["headline"]
    assert (finding["advice"], finding["detail"][-22:]) == (None, "Nothing may be edited.")


def test_the_tolerance_reaches_the_search_for_edits_and_its_commands():
    deck = rebuilt(
        cardsim.random_deck(20, attributes=2),
        values=lambda number, card: card.values if number else [20, 20],
    )
    cardsim.save_deck(deck, "deck.csv")
    with mock.patch.object(advice, "balanced", wraps=advice.balanced) as search:
        report = run("cardsim report --deck deck.csv --players 2..2 --games 5000 --tolerance 0.025")
    assert 0.025 in search.call_args.args
    assert "--tolerance 0.025" in report["findings"][0]["command"]
    assert "--tolerance 0.025" in report["findings"][0]["then"]


@pytest.mark.parametrize(
    "goals",
    [
        pytest.param("--players 2..3 --minutes 12..14", marks=pytest.mark.integration),
        "--players 6..6",
    ],
)
def test_report_and_fit_advise_the_same_rules(goals):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    report = run(f"cardsim report --deck deck.csv {goals} --games 2000")
    saving = next(finding["command"] for finding in report["findings"] if finding["command"])
    run(saving)
    games = report["tables"][0]["deck"]["games"]
    best = run(f"cardsim fit --deck deck.csv {goals} --games {games}")["options"][0]
    assert best["switches"]
    for table in best["tables"]:
        assert (
            vars(cardsim.load_deck("deck-rules.toml")._rules_for(table["players"]))
            == table["rules"]
        )


def test_edits_for_a_smaller_table_name_only_the_strategies_that_sit_at_it():
    cardsim.save_deck(cardsim.random_deck(20), "deck.csv")
    cli("deck", "deck.csv", "--players", "2..3", "--cards", 21, "--out", "a.toml")
    smaller = property(lambda evidence: evidence.card_runs[-1])
    with mock.patch.object(advice.Evidence, "telling_run", smaller):
        report = run(
            "cardsim report --deck a.toml --players 3 --strategies greedy,random,tactician "
            "--games 300"
        )
    assert run(by_code(report)["report.wrong_size"]["command"])["edits"]


def test_a_flat_attribute_is_taken_off_the_die():
    deck = rebuilt(cardsim.random_deck(40), values=lambda _, card: [5, *card.values[1:]])
    cardsim.save_deck(deck, "flat.csv")
    die = ",".join(deck.attributes)
    report = run(f"cardsim report --deck flat.csv --die {die} --players 2..2 --games 2000")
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


def test_following_the_advice_ends_with_the_length_that_was_wanted():
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    first, *_, last = followed(
        "cardsim report --deck deck.csv --games 1000 --players 2..2 --minutes 2..3"
    )
    assert "report.longer_than_goal" in by_code(first)
    assert "report.length_as_wanted" in by_code(last)


OWN_LENGTH = Goal(metrics.MINUTES, 10, 20, is_own=True)


def playing(ties, draws, minutes):
    figures = {"tied_rounds": ties, "drawn_games": draws, "minutes": minutes}
    return {2: trial_with(**{name: (x, 0.99 * x, 1.01 * x) for name, x in figures.items()})}


@pytest.mark.parametrize(
    ("before", "after", "is_progress"),
    [
        ((0.3, 0.05, 15), (0.1, 0.05, 15), True),
        ((0.3, 0.05, 15), (0.2, 0.05, 15), True),  # The miss is halved.
        ((0.3, 0.05, 15), (0.28, 0.05, 15), False),
        ((0.3, 0.05, 15), (0.1, 0.2, 15), False),  # One miss for another.
        ((0.3, 0.2, 15), (0.1, 0.05, 30), False),  # A goal is lost for two usual limits.
        ((0.1, 0.05, 30), (0.3, 0.2, 15), True),
    ],
)
def test_advice_must_be_a_step_that_cannot_be_advised_back(before, after, is_progress):
    goals, before, after = [FEW_TIES, FEW_DRAWS, OWN_LENGTH], playing(*before), playing(*after)
    assert advice.is_progress(goals, before, after) == is_progress
    assert not (is_progress and advice.is_progress(goals, after, before))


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
