"""Advice does what it says, and following it comes to an end."""

import json
import shlex
from pathlib import Path
from unittest import mock

import pytest

import cardsim
from cardsim._common.errors import input_error
from cardsim._design.report import advice
from tests.design.decks import placeholder_rows, tiered
from tests.design.report.decks import rebuilt
from tests.support import cli

pytestmark = pytest.mark.usefixtures("folder")


def run(command):
    ran = cli(*shlex.split(command)[1:], "--json")
    assert ran.code == 0, ran.err
    return json.loads(ran.out)


def by_code(report):
    return {finding["code"]: finding for finding in report["findings"]}


@pytest.fixture(scope="module")
def applied(tmp_path_factory):
    """A deck with a placeholder and a pasted card, its report, and the folder with the plan."""
    folder = tmp_path_factory.mktemp("applied")
    (folder / "deck.csv").write_text(
        "\n".join(",".join(map(str, row)) for row in placeholder_rows())
    )
    goals = {"players": (2, 3), "minutes": (9, 14), "cards": (30, 34), "legendary": ["Card 35"]}
    report = cardsim.report(folder / "deck.csv", games=60_000, apply=folder / "new.toml", **goals)
    return report, folder


def test_the_plan_is_size_then_rules_then_edits_and_the_headline_begins_with_it(applied):
    report, _ = applied
    summary = report.summary()
    assert summary["plan"]["steps"] == ["size", "rules", "edits"]
    codes = [finding["code"] for finding in summary["findings"]]
    assert codes[:2] == ["report.wrong_size", "report.shorter_than_goal"]
    for shown in (str(report).split("\n\n")[0], report.html.split('class="verdict')[1][:300]):
        assert "The deck has 36 cards" in shown
    for shown in (str(report), report.html):
        assert "it has the numbers of another tier" in shown
        assert "so it gets new values: " in shown


def test_the_plan_mends_causes_and_leaves_the_tank_alone(applied):
    report, _ = applied
    edits = report.summary()["plan"]["edits"]
    searched = [edit for edit in edits if edit["attribute"] not in ("luck", "copies")]
    assert "Rat" in {edit["card"] for edit in searched}
    assert not any(edit["card"] == "Card 3" and edit["attribute"] == "armour" for edit in searched)
    checks = report.summary()["plan"]["checks"]
    for name in ("cards", "minutes", "faces"):
        assert checks[name] == {"before": "missed", "after": "met"}
    assert {"sitting_out", "real_choices", "still_open", "unfinished", "even_cards"} < checks.keys()


def test_what_is_applied_is_the_plan_with_all_that_the_designer_said(applied):
    report, folder = applied
    saved = cardsim.load_deck(folder / "new.toml")
    assert saved == report.deck
    for table in report.summary()["plan"]["tables"]:
        assert vars(saved._rules_for(table["players"])) == table["rules"]
    description = (folder / "new.toml").read_text()
    for line in ('cards = "30..34"', 'legendary = [\n    "Card 35"', 'minutes = "9..14"'):
        assert line in description
    with pytest.raises(cardsim.InputError, match="already exists"):
        report.apply(folder / "new.toml")


@pytest.mark.integration
def test_a_report_leads_with_what_is_out_of_place_and_its_command_carries_out_its_plan():
    tiered()
    flags = "--players 2..2 --games 300000 --allow values,elements"
    report = run(f"cardsim report --deck tiered.csv {flags}")
    cards, elements = report["findings"][:2]
    assert cards["code"] == "report.cards_out_of_place"
    assert "Upstart is too strong for its tier; Relic" in cards["headline"]
    assert "Card 17" not in cards["headline"]
    assert "Shade is too weak" in elements["headline"]
    assert run(cards["command"])["plan"] == report["plan"]
    assert {edit["new"] for edit in report["plan"]["edits"] if edit["kind"] == "element"} == {
        "Shade"
    }
    second = run(cards["then"])
    for name, check in report["plan"]["checks"].items():
        assert second["plan"]["checks"][name]["before"] == check["after"]
    spreads = [side["card_effects"][0]["tier_spread"]["value"] for side in (report, second)]
    assert spreads[1] < spreads[0] / 2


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


@pytest.mark.integration
def test_a_plan_can_be_carried_out_with_more_strategies_than_the_smallest_table_seats():
    cardsim.save_deck(cardsim.random_deck(20), "deck.csv")
    cli("deck", "deck.csv", "--players", "2..3", "--cards", 21, "--out", "a.toml")
    report = run(
        "cardsim report --deck a.toml --players 3 --strategies greedy,random,tactician --games 300"
    )
    run(by_code(report)["report.wrong_size"]["command"])
    assert len(cardsim.load_deck("deck-balanced.toml")) == 21


def test_a_flat_attribute_gets_new_values():
    deck = rebuilt(cardsim.random_deck(40), values=lambda _, card: [5, *card.values[1:]])
    cardsim.save_deck(deck, "flat.csv")
    die = ",".join(deck.attributes)
    report = run(f"cardsim report --deck flat.csv --die {die} --players 2..2 --games 2000")
    flat = by_code(report)["report.flat_attribute"]
    run(flat["command"])
    assert "report.flat_attribute" not in by_code(run(flat["then"]))


def test_too_few_games_are_called_that_and_nothing_is_advised_from_them():
    report = cardsim.report(players=(2, 3), games=100)
    assert {"report.unclear_cards", "report.too_few_games"} < by_code(report.summary()).keys()
    assert not any(
        finding["advice"] or finding["command"] for finding in report.summary()["findings"]
    )
    assert "(too few games)" in " ".join(str(report).split())
    assert "No problem" not in str(report)
    assert "so near the limit" not in str(report)


def test_a_game_that_leaves_players_out_is_a_problem_and_a_match_takes_its_place():
    capped = cardsim.Rules(mode="full", at_cap="count", max_rounds=32)
    report = cardsim.report(players=(5, 5), minutes=(15, 25), rules=capped, games=2000).summary()
    assert report["plan"]["checks"]["sitting_out"] == {"before": "missed", "after": "met"}
    (table,) = report["plan"]["tables"]
    assert cardsim.Rules(**table["rules"] | {"match": 1}) == cardsim.Rules()


def test_an_old_deck_file_is_never_overwritten_by_a_plan():
    tiered()
    before = Path("tiered.csv").read_bytes()
    ran = cli("report", "--deck", "tiered.csv", "--apply", "tiered.toml", "--games", "1e12")
    assert "already exists" in ran.err
    assert Path("tiered.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("shape", "goals"),
    [
        ({"cards": 36, "seed": 1}, ""),
        ({"cards": 48, "high": 4, "seed": 2}, "--players 3..5 --cards 44"),
        ({"cards": 30, "elements": 2, "seed": 3}, "--players 2..4 --minutes 8..11"),
    ],
)
@pytest.mark.integration
def test_following_the_advice_comes_to_an_end(shape, goals):
    cardsim.save_deck(cardsim.random_deck(**shape), "deck.csv")
    reports = [run(f"cardsim report --deck deck.csv --games 20000 {goals}")]
    while advised := [finding for finding in reports[-1]["findings"] if finding["advice"]]:
        assert len(reports) < 5, "the advice does not end"
        run(advised[0]["command"])
        reports.append(run(advised[0]["then"]))
    assert len(reports) > 1
    missed = {"report.shorter_than_goal", "report.longer_than_goal", "report.wrong_size"}
    assert not missed & by_code(reports[-1]).keys()
