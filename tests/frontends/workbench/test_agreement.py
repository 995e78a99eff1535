"""`report`, `fit`, `balance` and the workbench are one search, and a plain run confirms it."""

import random
import re

import pytest

import cardsim
from tests.design.report.decks import rebuilt
from tests.support import cli


def generated(seed):
    """A description with random goals, of a deck with up to two spoiled cards."""
    chance = random.Random(seed)
    size, elements = chance.choice([36, 48, 60]), chance.choice([3, 4])
    faults = {chance.randrange(size): [chance.choice([1, 12])] * 6 for _ in range(seed % 3)}
    deck = cardsim.random_deck(size, elements=elements, seed=seed)
    cardsim.save_deck(rebuilt(deck, values=lambda n, card: faults.get(n, card.values)), "deck.csv")
    fewest, minutes = chance.randint(2, 4), chance.choice([8, 12, 20])
    players = [fewest, fewest + chance.randint(0, 2)]
    goals = {"players": players, "minutes": [minutes, 1.5 * minutes]}
    if seed % 4 == 3:
        goals["cards"] = [size - 4, size - 4]
    flags = [
        word for name, (low, high) in goals.items() for word in (f"--{name}", f"{low}..{high}")
    ]
    assert cli("deck", "deck.csv", *flags, "--out", "game.toml").code == 0
    return goals


def in_the_workbench(tab, goals):
    """The deck after its first rules and all its suggestions."""
    tab.drop("deck.csv")
    for goal, ends in goals.items():
        tab.act("goals", "goal", goal=goal, end=list(map(str, ends)))
    tab.act("rules", "fit")
    first = tab.settled("rules")["text"].partition('id="use-fitted1')[2].partition("</form>")[0]
    tab.act("rules", "use", setting=re.findall(r'name="setting" value="(.*?)"', first))
    tab.act("suggestions", "ask", edits="", allow="values")
    tab.settled("suggestions")
    tab.decide("accept", "all")
    return tab.bench.draft.deck


@pytest.mark.integration
@pytest.mark.parametrize("seed", range(1, 21))
def test_every_tool_gives_the_same_plan(tab, seed):
    goals = generated(seed)
    report = cardsim.report("game.toml", apply="all.toml")
    plan = report.summary()["plan"]
    best = cardsim.fit("game.toml", out="ruled.toml").summary()["options"][0]
    assert (best["switches"], best["tables"]) == (plan["switches"], plan["tables"])
    assert cardsim.balance("ruled.toml").summary()["edits"] == plan["edits"]
    drafted = in_the_workbench(tab, goals)
    assert drafted.cards == report.deck.cards

    for table in plan["tables"]:
        players = table["players"]
        assert vars(drafted._rules_for(players)) == table["rules"]
        played = cardsim.simulate(["tactician"] * players, 2000, deck="all.toml", seed=9)
        minutes = played.lengths().loc["minutes", "mean"]["value"]
        assert minutes == pytest.approx(table["minutes"], rel=0.05)


def test_a_timed_game_sets_the_pace_and_new_rules_leave_it(no_games, tab):
    cardsim.save_deck(cardsim.sample_deck(), "deck.csv")
    tab.drop("deck.csv")

    def pace():
        return tab.bench.draft.intent.seconds_per_turn

    tab.act("goals", "goal", goal="timed", end=["2", ""])
    assert pace() is None
    tab.act("goals", "goal", goal="timed", end=["2", "12"])
    deck = tab.bench.draft.deck
    timed = pace()
    tab.act("rules", "set", switch="hand_size", value="4")
    assert pace() == timed
    played = cardsim.simulate(["tactician"] * 2, 2000, deck=deck)
    assert played.lengths(timed).loc["minutes", "mean"]["value"] == pytest.approx(12, rel=0.02)
