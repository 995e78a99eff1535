import json

import pytest
from matplotlib.figure import Figure

import cardsim
from cardsim._design.effects.verdicts import DeckVerdicts, uneven
from cardsim._design.tables import with_deck
from cardsim._game.deck import with_intent
from cardsim._game.intent import Intent
from cardsim._measure.trials import Trial
from tests.design.decks import ATTRIBUTES, identical, planted, renamed
from tests.support import DECK_60, cli


def test_identical_cards_are_never_flagged():
    for games in (300, 100_000):
        found = cardsim.cards(identical(), games=games)
        assert not {"strong", "weak"} & {*found.cards()["verdict"], *found.elements()["verdict"]}
    assert set(found.cards()["verdict"]) == {"fine"}
    assert found.summary()["spread"]["low"] == 0
    assert set(found.faces()["verdict"]) == {"flat"}


@pytest.fixture(scope="module")
def with_faults():
    return cardsim.cards(planted(), games=40_000)


def test_a_monster_and_a_dud_are_found_and_explained(with_faults):
    cards = with_faults.cards()
    flagged = cards[cards["verdict"].isin(["strong", "weak"])]
    assert flagged["verdict"].to_dict() == {"Monster": "strong", "Dud": "weak"}
    assert "among the highest" in cards.loc["Monster", "reason"]
    assert "among the lowest" in cards.loc["Dud", "reason"]
    assert cards.loc["Dud", "beaten_by"]
    assert not cards.loc["Monster", "beaten_by"]


def test_json_has_codes_beside_the_sentences_and_frames_have_only_sentences(with_faults):
    data = json.loads(json.dumps(with_faults.summary()))
    assert data["finding_codes"][0] == "cards.verdicts"
    assert data["findings"][0].startswith("Of 60 different cards: 1 strong")
    monster, dud = data["cards"][3], data["cards"][40]
    assert monster["reason_codes"] == ["cards.high_values"]
    assert dud["reason_codes"] == ["cards.low_values", "cards.beaten"]
    assert ". No attribute is higher" in dud["reason"]
    for name in ("cards", "elements", "faces"):
        table = getattr(with_faults, name)()
        assert all(bool(row["reason"]) == bool(row["reason_codes"]) for row in data[name])
        assert list(table["reason"]) == [row["reason"] for row in data[name]]
        assert "reason_codes" not in table


def test_a_card_that_is_meant_to_stand_out_is_left_out_of_the_spread(with_faults):
    trial = with_faults._verdicts.trial
    deck = with_intent(trial.plan.deck, Intent.of(legendary=["Monster"]))
    verdicts = DeckVerdicts(Trial(with_deck(trial.plan, deck), trial.totals))
    assert [row.label for row in uneven(verdicts.cards)] == ["Dud"]
    assert verdicts.trial.cards.spread.high < trial.cards.spread.value


def test_a_small_element_is_weak_by_its_size_alone():
    cards = [cardsim.Card(f"c{n}", "rare" if n < 6 else f"e{n % 3}", [5] * 6) for n in range(60)]
    found = cardsim.cards(cardsim.Deck(cards, ATTRIBUTES), games=30_000)
    rare = found.elements().loc["rare"]
    assert rare["verdict"] == "weak"
    assert "6 cards" in rare["reason"]
    assert "values" not in found.cards().loc["c0", "reason"]


def test_faces_that_tie_or_repeat_another_are_named():
    deck = cardsim.load_deck(DECK_60)
    cards = [
        cardsim.Card(card.name, card.element, [a, 10 * a, 1 + (b > 9), b, *rest])
        for card in deck.cards
        for a, b, _, _, *rest in [card.values]
    ]
    faces = cardsim.cards(cardsim.Deck(cards, ATTRIBUTES), games=5000).faces()
    assert list(faces["verdict"]) == ["twin", "twin", "ties often", "fine", "fine", "fine"]
    assert faces.loc["strength", "same_as"] == ["speed"]
    assert faces.loc["speed", "margin"] == pytest.approx(10 * faces.loc["strength", "margin"], 0.1)


def test_verdicts_follow_the_joint_intervals_and_more_games_settle_them():
    few = cardsim.cards(DECK_60, games=20_000).cards()
    assert (few["joint_low"] < few["low"]).all()
    for card in few.itertuples():
        inside = card.joint_low >= -0.02 and card.joint_high <= 0.02
        beyond = card.joint_low > 0.02 or card.joint_high < -0.02
        assert (card.verdict == "unclear") == (not inside and not beyond)
    unclear = few[few["verdict"] == "unclear"]
    assert (unclear["games_to_settle"] > 20_000).all()
    soon = unclear.index[unclear["games_to_settle"] <= 150_000]
    more = cardsim.cards(DECK_60, games=150_000, seed=1).cards()
    assert (more.loc[soon, "verdict"] != "unclear").mean() > 0.6


@pytest.mark.parametrize(
    "lineup", ["greedy", pytest.param("greedy,random,random", marks=pytest.mark.integration)]
)
def test_intervals_cover_the_truth(lineup):
    deck = cardsim.random_deck(20, seed=1)
    deck = deck.with_cards(*deck.cards[:10], *deck.cards[:3])

    def figures(games, seed):
        found = cardsim.cards(deck, strategies=lineup, games=games, seed=seed, jobs=1)
        return found._verdicts.trial.cards

    truth = figures(400_000, seed=999)
    cards_covered, spreads_covered = [], []
    for seed in range(60):
        found = figures(3000, seed)
        pairs = zip(found.effects(), truth.effects(), strict=True)
        cards_covered += [card.low <= true.value <= card.high for card, true in pairs]
        spreads_covered.append(found.spread.low <= truth.spread.value <= found.spread.high)
    assert 0.93 <= sum(cards_covered) / len(cards_covered) <= 0.975
    assert sum(spreads_covered) >= 54


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.integration)])
def test_the_sample_deck_is_even(players):
    found = cardsim.cards(players=players, games=300_000)
    cards = found.cards()
    assert not {"strong", "weak"} & set(cards["verdict"])
    assert cards["effect"].abs().max() < 0.02
    assert ((cards["high"] - cards["low"]) / 2 < 0.005).all()
    characters = [frozenset(each) for each in found.elements()["high_in"]]
    assert all(characters)
    assert len(set(characters)) == 4


@pytest.mark.parametrize(
    "longer",
    [{"mode": "full"}, {"match": 5}, {"mode": "full", "at_cap": "count", "max_rounds": 40}],
)
def test_a_longer_game_never_clears_a_card(longer):
    short, long = (
        cardsim.cards(planted(), rules=rules, games=30_000).cards()
        for rules in (None, cardsim.Rules(**longer))
    )
    assert long.loc["Monster", "verdict"] == "strong"
    assert long["effect"].equals(short["effect"])


def test_json_lists_every_copy_in_the_decks_order(folder):
    deck = cardsim.random_deck(12, seed=2)
    deck = cardsim.Deck([deck.cards[0], *deck.cards], deck.attributes)
    cardsim.save_deck(deck, "deck.csv")
    cards = json.loads(cli("cards", "--deck", "deck.csv", "--games", 500, "--json").out)["cards"]
    assert [card["name"] for card in cards] == [card.name for card in deck.cards]
    assert cards[0] == cards[1]
    assert {"effect", "low", "high", "verdict"} <= cards[0].keys()


def test_cards_that_were_never_dealt_are_unclear():
    found = cardsim.cards(cardsim.random_deck(600), games=100)
    never = [card for card in found.summary()["cards"] if card["effect"] is None]
    assert {card["verdict"] for card in never} == {"unclear"}
    assert "unknown" in str(found)
    json.dumps(found.summary(), allow_nan=False)


def test_names_stay_text(folder):
    names = ["<script>", "=1+1", "[red]", "$x^$", "a\x1b[2J"]
    found = cardsim.cards(renamed(cardsim.random_deck(10), names), games=200)
    assert all(name in str(found) for name in names[:4])
    assert "\x1b" not in str(found)
    assert "<script>" not in found._repr_html_()
    ax = cardsim.plots.card_effects(found, Figure((6, 6)).subplots())
    ax.figure.savefig("cards.png")
    assert "$x^$" in [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--tolerance", 2], "For 2 points, give 0.02"),
        (["deck.csv"], "cardsim cards --deck my-cards.xlsx"),
        (["--games", 5], "from 100"),
        (["--players", 7], "from 2 to 6"),
        (["--players", 2, "--strategies", "greedy,random,child"], "3 strategies are named"),
    ],
)
def test_bad_flags(flags, message):
    ran = cli("cards", *flags)
    assert ran.code == 2
    assert message in ran.err
