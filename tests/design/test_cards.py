import json

import pytest

import cardsim
from tests.design.decks import ATTRIBUTES, identical, planted, renamed
from tests.support import DECK_60, cli


def test_identical_cards_are_never_flagged():
    for games in (300, 100_000):
        found = cardsim.cards(identical(), games=games)
        assert not {"strong", "weak"} & {*found.cards()["verdict"], *found.elements()["verdict"]}
    assert set(found.cards()["verdict"]) == {"fine"}
    assert found.summary()["spread"]["low"] == 0
    assert set(found.faces()["verdict"]) == {"flat"}


def test_a_monster_and_a_dud_are_found_and_explained():
    cards = cardsim.cards(planted(), games=150_000).cards()
    flagged = cards[cards["verdict"].isin(["strong", "weak"])]
    assert flagged["verdict"].to_dict() == {"Monster": "strong", "Dud": "weak"}
    assert "among the highest" in cards.loc["Monster", "reason"]
    assert "among the lowest" in cards.loc["Dud", "reason"]
    assert cards.loc["Dud", "beaten_by"]
    assert not cards.loc["Monster", "beaten_by"]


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


@pytest.mark.parametrize("lineup", ["greedy", "greedy,random,random"])
def test_intervals_cover_the_truth(lineup):
    deck = cardsim.random_deck(20, seed=1)
    deck = deck.with_cards(*deck.cards[:10], *deck.cards[:3])
    truth = cardsim.cards(deck, strategies=lineup, games=400_000, seed=999).summary()
    cards_covered, spreads_covered = [], []
    for seed in range(60):
        found = cardsim.cards(deck, strategies=lineup, games=3000, seed=seed, jobs=1).summary()
        pairs = zip(found["cards"][:20], truth["cards"], strict=False)
        cards_covered += [card["low"] <= true["effect"] <= card["high"] for card, true in pairs]
        spread = found["spread"]
        spreads_covered.append(spread["low"] <= truth["spread"]["value"] <= spread["high"])
    assert 0.93 <= sum(cards_covered) / len(cards_covered) <= 0.975
    assert sum(spreads_covered) >= 54


@pytest.mark.parametrize("players", [2, 4])
def test_the_sample_deck_is_even(players):
    found = cardsim.cards(players=players, games=600_000 // (players // 2))
    cards = found.cards()
    assert not {"strong", "weak"} & set(cards["verdict"])
    assert cards["effect"].abs().max() < 0.02
    assert ((cards["high"] - cards["low"]) / 2 < 0.005).all()
    characters = [frozenset(each) for each in found.elements()["high_in"]]
    assert all(characters)
    assert len(set(characters)) == 4


def test_the_full_game_says_what_became_of_the_deal():
    found = cardsim.cards(rules=cardsim.Rules(mode="full"), games=300)
    assert found.summary()["finding_codes"][-1] == "cards.too_few_full_games"
    found = cardsim.cards(rules=cardsim.Rules(mode="full"), games=3000, tolerance=0.2)
    assert found.summary()["finding_codes"][-1] == "cards.deal_washed_out"
    capped = cardsim.cards(rules=cardsim.Rules(mode="full", max_rounds=1), games=300)
    assert "No game was finished" in str(capped)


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
    found = cardsim.cards(renamed(cardsim.sample_deck(), names), games=200)
    assert all(name in str(found) for name in names[:4])
    assert "\x1b" not in str(found)
    assert "<script>" not in found._repr_html_()
    from matplotlib.figure import Figure

    ax = cardsim.plots.card_effects(found, Figure((8, 16)).subplots())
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
