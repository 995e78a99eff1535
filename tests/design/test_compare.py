import json

import pytest

import cardsim
from tests.design.decks import planted, renamed
from tests.support import DECK_60, cli


def test_a_deck_against_itself_shows_no_change():
    found = cardsim.compare(DECK_60, DECK_60, games=3000)
    for table in (found.measures(), found.cards()):
        assert set(table["verdict"]) == {"no detectable change"}
        assert (table["difference"] == 0).all()
        assert (table["low"] < table["high"]).all()
    assert "No detectable change" in str(found)


@pytest.mark.parametrize("runs", [16, pytest.param(40, marks=pytest.mark.integration)])
def test_a_reordered_deck_is_seldom_called_different(runs):
    deck = cardsim.random_deck(24, seed=4)
    backwards = cardsim.Deck(deck.cards[::-1], deck.attributes)
    found = [
        cardsim.compare(
            deck, backwards, strategies="random", games=1000, seed=seed, jobs=1
        ).summary()
        for seed in range(runs)
    ]
    assert sum(summary["changed"] for summary in found) <= runs / 8
    covered = [card["low"] < 0 < card["high"] for summary in found for card in summary["cards"]]
    assert 0.92 < sum(covered) / len(covered) < 0.98


def test_figures_are_those_of_plain_runs_and_pairing_tightens_them():
    found = cardsim.compare(changes={"count_hands": True}, games=5000).measures()
    runs = [
        cardsim.simulate(["tactician"] * 2, 5000, rules=cardsim.Rules(count_hands=counts))
        for counts in (False, True)
    ]
    seats = [run.win_rates("seat").loc[0] for run in runs]
    row = found.loc["first_seat"]
    assert [row["before"], row["after"]] == [seat["win_share"] for seat in seats]
    assert row["high"] - row["low"] < (seats[0]["high"] - seats[0]["low"]) / 2
    assert found.loc["rounds", "before"] == runs[0].summary()["rounds"]["mean"]


def test_a_typed_edit_is_seen_in_its_card(folder):
    cardsim.save_deck(renamed(planted(), ["Mr. A=B"]), "deck.csv")
    edits = [f"--set=monster.{name}=1" for name in ("strength", "speed", "magic")]
    words = ["compare", "deck.csv", *edits, "--set", "Mr. A=B.speed=6.5", "--games", 20_000]
    found = json.loads(cli(*words, "--json").out)
    edited = {card["name"]: card["verdict"] for card in found["cards"] if card["edited"]}
    assert edited == {"Monster": "lower", "Mr. A=B": "no detectable change"}
    assert "Monster.speed 14 to 1" in cli(*words[:-1], 100).out


def test_rule_sets_can_be_the_two_sides():
    found = json.loads(
        cli("compare", "laps=many", "laps=one,hand_size=4", "--games=2000", "--json").out
    )
    in_python = cardsim.compare(
        cardsim.Rules(), cardsim.Rules(laps="one", hand_size=4), games=2000
    ).summary()
    assert found == in_python
    assert found["b"]["rules"]["hand_size"] == 4
    assert found["changed"]
    assert found["finding_codes"][:2] == ["compare.changed", "compare.measure_changed"]


def test_the_page_shows_the_edit_and_never_takes_a_files_place(folder):
    words = ["compare", "--set", "Pyjama Bat.speed=1", "--games", 100, "--page", "change.html"]
    assert cli(*words).code == 0
    page = (folder / "change.html").read_text("utf-8")
    assert all(text in page for text in ("before and after", "The edits", "Pyjama Bat"))
    assert "already exists" in cli(*words).err
    assert (folder / "change.html").read_text("utf-8") == page


def test_decks_with_nothing_in_common_can_be_compared():
    found = cardsim.compare(DECK_60, cardsim.sample_deck(), changes={"players": 3}, games=300)
    assert found.cards().empty
    assert "3 players" in str(found)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name both A and B"),
        (["--set", "Turnip Night.speed=3"], "Did you mean 'Turnip Knight'"),
        (["--set", "Turnip Knight.sped=3"], "Did you mean 'speed'"),
        (["--set", "Turnip Knight.speed=7,500"], "such as 8 or 7.5"),
        (["--set", "lap=one"], "Did you mean 'laps'"),
        (["--set", "laps"], "NAME=VALUE"),
        (["--set", "greedy:x=1"], "not at the table"),
        (["--set", "tactician:nerve=-1"], "from 0 to 10"),
        (["greedy", "random"], "cardsim run --strategies"),
        (["--strategies=greedy", "--strategies", "random"], "--strategies once"),
        (["a.csv", "b.csv"], "no deck file a.csv"),
    ],
)
def test_bad_input(words, message):
    ran = cli("compare", *words)
    assert ran.code == 2
    assert message in ran.err


def test_tables_of_different_sizes_are_compared_beyond_an_even_share():
    deck = cardsim.sample_deck()
    found = cardsim.compare(deck, deck.without("Pyjama Bat"), changes={"players": 4}, games=4000)
    assert found.measures().loc["first_seat", ["before", "after"]].abs().max() < 0.03
    assert "Only in A: Pyjama Bat" in str(found)


def test_a_keyboards_apostrophe_finds_a_typographic_one():
    deck = renamed(cardsim.sample_deck(), ["В’юн"])
    assert "В’юн.speed 6 to 2.5" in str(
        cardsim.compare(deck, changes={"в'юн.speed": "2,5"}, games=100)
    )
